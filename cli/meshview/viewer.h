#pragma once

#include "cli/meshview/camera.h"
#include "cli/meshview/options.h"
#include "cli/meshview/overlay.h"
#include "lib/runtime/character.h"

#include <chrono>

namespace meshc::view {

/// A pack, and how the user has chosen to look at it. Its functions throw on failure.
class Viewer {
public:
    Viewer(IDirect3DDevice9& device, const Options& options);

    /// Each says whether the picture has changed.
    bool press(char key);
    bool tick();

    void turn(int pixels_right, int pixels_down);
    void zoom(float steps_in);

    void draw(bool with_text);
    void prepare_for_reset() {
        renderer_.prepare_for_reset();
        characters_.prepare_for_reset();
    }

private:
    void load();
    const pack::Model& model() const { return loaded_.records.models[instance_.model]; }
    pack::Table<pack::Part> parts() const;
    const pack::Clip* clip() const {
        return clip_ < model().clips.count ? &loaded_.records.clips[model().clips][clip_] : nullptr;
    }
    void draw_character();
    std::uint64_t draw_field(const runtime::Scene& scene, float height);
    void draw_guides();
    std::string describe(std::uint64_t triangles, std::uint32_t draw_calls) const;

    IDirect3DDevice9& device_;
    Options options_;
    runtime::Renderer renderer_;
    runtime::CharacterRenderer characters_{renderer_};
    runtime::DevicePack loaded_;
    std::uint64_t loaded_time_ = 0;
    std::string reload_fault_;
    runtime::Instance instance_;
    Orbit orbit_;
    TextPanel panel_;
    std::uint32_t clip_ = pack::none;
    float time_ = 0;
    std::chrono::steady_clock::time_point last_tick_ = std::chrono::steady_clock::now();
    bool playing_ = true, cpu_skinning_ = false;
    bool wireframe_ = false, normals_ = false, bounds_ = false, field_ = false, help_ = true;
};

} // namespace meshc::view
