#pragma once

#include "cli/meshview/camera.h"
#include "cli/meshview/live_build.h"
#include "cli/meshview/options.h"
#include "cli/meshview/overlay.h"
#include "lib/runtime/character.h"

#include <chrono>
#include <cstdint>
#include <string>

namespace meshc::view {

/// A pack, and how the user has chosen to look at it. Its functions throw on failure.
class Viewer {
public:
    /// `build` makes the pack, and is null if the options name one.
    Viewer(IDirect3DDevice9& device, const Options& options, LiveBuild* build);

    /// Acts on a typed character. Returns whether a redraw is needed.
    bool press(char key);
    /// Advances the clip, and reloads the pack if its file has changed. Returns whether a redraw is needed.
    bool tick();

    /// Orbits the camera as a mouse drag of this many pixels does.
    void rotate(int pixels_right, int pixels_down);
    /// In steps of the mouse wheel; positive is closer.
    void zoom(float steps);

    void draw(bool with_text);
    void prepare_for_reset();

private:
    const pack::Model& model() const { return loaded_.records.models[instance_.model]; }
    /// Those of the chosen level.
    pack::Table<pack::Part> parts() const;
    /// Null if none is chosen.
    const pack::Clip* clip() const;
    std::uint32_t triangle_count(std::uint32_t level) const;

    void load();
    bool advance_clip();
    bool reload_if_changed();

    void toggle_field();
    void show_next_level();
    void show_next_model();

    runtime::Scene make_scene(const D3DVIEWPORT9& viewport) const;
    /// These two return the number of triangles in the levels that they drew.
    std::uint64_t draw_character();
    std::uint64_t draw_field(const runtime::Scene& scene, float viewport_height);
    void draw_guides();

    std::string part_label() const;
    std::string variant_label() const;
    std::string key_help() const;
    std::string panel_text(std::uint64_t triangles, std::uint32_t draw_calls) const;

    IDirect3DDevice9& device_;
    Options options_;
    LiveBuild* build_;
    std::filesystem::path pack_path_;
    runtime::Renderer renderer_;
    runtime::CharacterRenderer characters_{renderer_};
    TextPanel panel_;

    runtime::DevicePack loaded_;
    std::chrono::system_clock::time_point loaded_write_time_; ///< Of the pack's file, at the last attempt to load it.
    std::string reload_error_;                                ///< Empty unless that attempt failed.

    runtime::Instance instance_;
    Orbit orbit_;

    std::uint32_t clip_index_ = pack::none;
    float clip_time_ = 0; ///< In seconds.
    std::chrono::steady_clock::time_point last_tick_ = std::chrono::steady_clock::now();
    bool playing_ = true;
    bool cpu_skinning_ = false;

    bool show_wireframe_ = false;
    bool show_normals_ = false;
    bool show_bounds_ = false;
    bool show_field_ = false; ///< A square grid of instances, each at the level of detail for its distance.
    bool show_help_ = true;
};

} // namespace meshc::view
