#include "cli/meshview/viewer.h"

#include "cli/meshview/errors.h"
#include "formats/support/system/console.h"
#include "formats/support/system/disk.h"
#include "formats/support/system/windows_calls.h"
#include "formats/unpack/unpack.h"
#include "lib/runtime/read_file.h"

#include <algorithm>
#include <cassert>
#include <cctype>
#include <cmath>
#include <utility>
#include <vector>

namespace meshc::view {
namespace {

constexpr int field_side = 32;             ///< Instances per row and per column.
constexpr float field_spacing = 2.2F;      ///< In the model's radii.
constexpr float field_orbit_distance = 4;  ///< As a multiple of the first view's.
constexpr float field_pixel_tolerance = 1; ///< For choosing each instance's level of detail.

constexpr float drag_pixels_per_radian = 100;
constexpr int drag_pixels_per_key = 30;
constexpr float max_pitch = 1.57F; ///< Just short of looking straight down or up.
constexpr float distance_ratio_per_zoom_step = 0.85F;
constexpr float min_orbit_distance = 0.02F;
constexpr float max_orbit_distance = 100;

constexpr D3DCOLOR model_bounds_color = D3DCOLOR_XRGB(255, 255, 0);
constexpr D3DCOLOR part_bounds_color = D3DCOLOR_XRGB(255, 128, 0);

/// Cycles through 0 to count - 1, then `pack::none`, then 0 again.
std::uint32_t next_or_none(std::uint32_t index, std::uint32_t count) {
    const std::uint32_t next = index == pack::none ? 0 : index + 1;
    return next < count ? next : pack::none;
}

/// Such as "1 triangle" or "2 triangles".
std::string counted(std::uint64_t count, const std::string& noun) {
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

/// Such as "2 of 0-4".
std::string index_label(std::uint32_t index, std::uint32_t count) {
    return std::to_string(index) + " of 0-" + std::to_string(count - 1);
}

/// A viewer that was built without meshc::unpack refuses a compressed pack, as a game does.
runtime::DevicePack load_any_pack(IDirect3DDevice9& device, const std::filesystem::path& path) {
    std::vector<unsigned char> file;
    check(runtime::detail::read_file(path, file));
#ifdef MESHVIEW_UNPACKS
    const pack::Status status = pack::unpack(file, /*max_size=*/file.max_size());
    if (!status.ok())
        throw std::runtime_error(status.message.data());
#endif
    runtime::DevicePack loaded;
    check(runtime::load_pack(device, file.data(), file.size(), loaded));
    loaded.file = std::move(file); // The bytes keep their address, so the records stay valid.
    return loaded;
}

/// The index of the first clip with this name, or else of the clip with this number, or else `pack::none`.
std::uint32_t find_clip_index(const pack::Pack& records, const pack::Model& model, const std::string& name_or_number) {
    const pack::Table<pack::Clip> clips = records.clips[model.clips];
    for (std::uint32_t index = 0; index < clips.size(); ++index) {
        if (name_or_number == records.text(clips[index].name))
            return index;
    }
    for (std::uint32_t index = 0; index < clips.size(); ++index) {
        if (name_or_number == std::to_string(index))
            return index;
    }
    return pack::none;
}

/// Looks in --texture-path if it is given. Otherwise it looks in the pack's folder, then in each folder above.
runtime::Status search_external_textures(IDirect3DDevice9& device, const Options& options,
                                         const std::filesystem::path& pack_path, runtime::DevicePack& loaded) {
    if (!options.texture_folder.empty())
        return runtime::load_external_textures(device, os::extended_path(options.texture_folder), loaded);

    // Windows resolves `..` as far as the root of the drive or the network share.
    std::wstring folder = os::full_path_name(pack_path / "..");
    for (;;) {
        runtime::Status status = runtime::load_external_textures(device, os::extended_path(folder), loaded);
        std::wstring parent = os::full_path_name(folder + L"\\..");
        if (status.ok() || parent.size() >= folder.size())
            return status;
        folder = std::move(parent);
    }
}

} // namespace

Viewer::Viewer(IDirect3DDevice9& device, const Options& options, LiveBuild* build)
    : device_(device), options_(options), build_(build), pack_path_(build != nullptr ? build->pack() : options.file),
      renderer_(device) {
    load();
    instance_.level = options.level; // Drawing reports a level that the model lacks.

    if (!options.clip.empty()) {
        clip_index_ = find_clip_index(loaded_.records, model(), options.clip);
        if (clip() == nullptr)
            throw UsageError("the model has no clip '" + options.clip + "'");
    }
    clip_time_ = options.time.value_or(0);
    playing_ = !options.time.has_value();

    for (const char key : options.keys)
        press(key);
}

pack::Table<pack::Part> Viewer::parts() const {
    const pack::Table<pack::Level> levels = loaded_.records.levels[model().levels];
    const std::uint32_t level = std::min(instance_.level, levels.size() - 1);
    return loaded_.records.parts[levels[level].parts];
}

const pack::Clip* Viewer::clip() const {
    const pack::Table<pack::Clip> clips = loaded_.records.clips[model().clips];
    return clip_index_ < clips.size() ? &clips[clip_index_] : nullptr;
}

std::uint32_t Viewer::triangle_count(std::uint32_t level) const {
    const pack::Table<pack::Level> levels = loaded_.records.levels[model().levels];
    assert(level < levels.size());
    return levels[level].triangle_count;
}

/// A failure leaves the pack that was loaded before.
void Viewer::load() {
    loaded_write_time_ = os::status_of(pack_path_).write_time;
    runtime::DevicePack fresh = load_any_pack(device_, os::extended_path(pack_path_));
    if (fresh.records.models.empty())
        throw std::runtime_error("the pack has no model");
    const runtime::Status status = search_external_textures(device_, options_, pack_path_, fresh);
    if (!status.ok())
        os::write(os::Stream::error, {{os::from_utf16(options_.file.native()) + ": warning: " + status.message +
                                       "; name its folder with --texture-path\n"}});
    loaded_ = std::move(fresh);

    // Keep the user's choices, as far as the new pack has them.
    instance_.model = std::min(instance_.model, loaded_.records.models.size() - 1);
    instance_.level = std::min(instance_.level, model().levels.count - 1);
    if (instance_.variant >= model().variants.count)
        instance_.variant = pack::none;
    instance_.only_part = pack::none;
}

bool Viewer::tick() {
    const bool advanced = advance_clip();
    const bool rebuilt = build_ != nullptr && build_->poll();
    const bool reloaded = reload_if_changed();
    return advanced || rebuilt || reloaded;
}

bool Viewer::advance_clip() {
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<float> elapsed = now - last_tick_;
    last_tick_ = now;

    const bool is_animating = playing_ && clip() != nullptr && clip()->duration > 0;
    if (is_animating)
        clip_time_ = std::fmod(clip_time_ + elapsed.count(), clip()->duration);
    return is_animating;
}

bool Viewer::reload_if_changed() {
    const os::FileStatus status = os::status_of(pack_path_);
    if (status.kind != os::FileKind::file || status.write_time == loaded_write_time_)
        return false;
    try {
        const os::InputFile readable(pack_path_); // While another program locks the file, this is tried again.
        load();
        reload_error_.clear();
    } catch (const std::runtime_error& error) {
        reload_error_ = error.what();
    }
    return true;
}

bool Viewer::press(char key) {
    switch (std::tolower(static_cast<unsigned char>(key))) {
    case 'w': show_wireframe_ = !show_wireframe_; break;
    case 'n': show_normals_ = !show_normals_; break;
    case 'b': show_bounds_ = !show_bounds_; break;
    case 'h': show_help_ = !show_help_; break;
    case 'f': toggle_field(); break;
    case 'r': orbit_ = {}; break;
    case 'p': instance_.only_part = next_or_none(instance_.only_part, parts().size()); break;
    case 'v': instance_.variant = next_or_none(instance_.variant, model().variants.count); break;
    case 'c': clip_index_ = next_or_none(clip_index_, model().clips.count); break;
    case ' ': playing_ = !playing_; break;
    case 's': cpu_skinning_ = !cpu_skinning_; break;
    case 'l': show_next_level(); break;
    case 'm': show_next_model(); break;
    case '+': zoom(1); break;
    case '-': zoom(-1); break;
    case '<': rotate(-drag_pixels_per_key, 0); break;
    case '>': rotate(drag_pixels_per_key, 0); break;
    default: return false;
    }
    return true;
}

void Viewer::toggle_field() {
    show_field_ = !show_field_;
    orbit_.distance = show_field_ ? field_orbit_distance : 1;
}

void Viewer::show_next_level() {
    instance_.level = (instance_.level + 1) % model().levels.count;
    instance_.only_part = pack::none;
}

void Viewer::show_next_model() {
    const std::uint32_t next_model = (instance_.model + 1) % loaded_.records.models.size();
    instance_ = {.model = next_model}; // The level, variant and part belonged to the previous model.
}

void Viewer::rotate(int pixels_right, int pixels_down) {
    pack::first_view::Angles& angles = orbit_.angles;
    angles.yaw -= static_cast<float>(pixels_right) / drag_pixels_per_radian;
    angles.pitch += static_cast<float>(pixels_down) / drag_pixels_per_radian;
    angles.pitch = std::clamp(angles.pitch, -max_pitch, max_pitch);
}

void Viewer::zoom(float steps) {
    const float distance = orbit_.distance * std::pow(distance_ratio_per_zoom_step, steps);
    orbit_.distance = std::clamp(distance, min_orbit_distance, max_orbit_distance);
}

void Viewer::prepare_for_reset() {
    renderer_.prepare_for_reset();
}

runtime::Scene Viewer::make_scene(const D3DVIEWPORT9& viewport) const {
    pack::Model framed = model();
    if (clip() != nullptr)
        framed.bounds = clip()->bounds; // So that the model stays in view throughout the clip.
    float scene_radius = 0;
    if (show_field_)
        scene_radius = field_side * field_spacing * model().bounds.radius;
    return first_scene(framed, viewport.Width, viewport.Height, orbit_, scene_radius);
}

std::uint64_t Viewer::draw_character() {
    runtime::Character character{.instance = instance_};
    if (clip() != nullptr) {
        const pack::Frame frame = pack::sample_clip(loaded_.records, model(), clip(), clip_time_);
        runtime::apply_frame(loaded_, frame, character);
    }
    const runtime::Skinning skinning = cpu_skinning_ ? runtime::Skinning::cpu : runtime::Skinning::shader;
    check(characters_.draw(loaded_, character, skinning));
    return triangle_count(instance_.level);
}

std::uint64_t Viewer::draw_field(const runtime::Scene& scene, float viewport_height) {
    constexpr int half_side = field_side / 2;
    const float radius = model().bounds.radius;
    std::vector<runtime::Instance> instances;
    instances.reserve(std::size_t{field_side} * field_side);
    std::uint64_t triangles = 0;
    for (int row = -half_side; row < half_side; ++row) {
        for (int column = -half_side; column < half_side; ++column) {
            runtime::Instance instance = instance_;
            instance.world.m[3][0] = static_cast<float>(column) * field_spacing * radius;
            instance.world.m[3][2] = static_cast<float>(row) * field_spacing * radius;
            runtime::choose_level(loaded_, scene, viewport_height, field_pixel_tolerance, instance,
                                  pack::ErrorMeasure::visible);
            triangles += triangle_count(instance.level);
            instances.push_back(std::move(instance));
        }
    }
    check(renderer_.draw(loaded_, instances.data(), instances.size()));
    return triangles;
}

/// Draws the bounding boxes and the normals, if they are turned on.
void Viewer::draw_guides() {
    std::vector<LineVertex> lines;
    if (show_bounds_)
        add_box(model().bounds, model_bounds_color, lines);

    const pack::Table<pack::Part> level_parts = parts();
    for (std::uint32_t index = 0; index < level_parts.size(); ++index) {
        const bool is_chosen = index == instance_.only_part;
        const bool is_visible = is_chosen || instance_.only_part == pack::none;
        if (show_bounds_ && is_chosen)
            add_box(level_parts[index].bounds, part_bounds_color, lines);
        if (show_normals_ && is_visible)
            add_normals(loaded_.records, model(), level_parts[index], lines);
    }
    draw_lines(renderer_.states(), instance_.world, lines);
}

void Viewer::draw(bool with_text) {
    D3DVIEWPORT9 viewport{};
    device_.GetViewport(&viewport);
    const runtime::Scene scene = make_scene(viewport);
    instance_.world = runtime::to_d3d(pack::first_view::world(model()));

    clear_frame(device_);
    check(device_.BeginScene(), "begin a scene");
    renderer_.begin(scene);

    device_.SetRenderState(D3DRS_FILLMODE, show_wireframe_ ? D3DFILL_WIREFRAME : D3DFILL_SOLID);
    std::uint64_t triangles = 0;
    if (show_field_)
        triangles = draw_field(scene, static_cast<float>(viewport.Height));
    else
        triangles = draw_character();
    device_.SetRenderState(D3DRS_FILLMODE, D3DFILL_SOLID);

    draw_guides();
    if (with_text)
        panel_.draw(renderer_.states(), panel_text(triangles, renderer_.draw_calls));
    device_.EndScene();
}

std::string Viewer::part_label() const {
    const pack::Table<pack::Part> level_parts = parts();
    if (instance_.only_part == pack::none)
        return "all " + std::to_string(level_parts.size());
    const pack::Material& material = loaded_.records.materials[level_parts[instance_.only_part].material];
    return index_label(instance_.only_part, level_parts.size()) + ", " + loaded_.records.text(material.name);
}

std::string Viewer::variant_label() const {
    if (instance_.variant == pack::none)
        return "none";
    const pack::Table<pack::Variant> variants = loaded_.records.variants[model().variants];
    return loaded_.records.text(variants[instance_.variant].name);
}

/// A line for each key, with the current value of what it changes.
std::string Viewer::key_help() const {
    const std::string model_name = loaded_.records.text(model().name);
    const std::string level = show_field_ ? "by distance" : index_label(instance_.level, model().levels.count);
    const std::string clip_name = clip() == nullptr ? "none" : loaded_.records.text(clip()->name);
    const std::string skinning = cpu_skinning_ ? "CPU" : "shader";

    std::string text;
    text += "M\tmodel: " + model_name + "\n";
    text += "L\tlevel: " + level + "\n";
    text += "P\tpart: " + part_label() + "\n";
    text += "V\tvariant: " + variant_label() + "\n";
    text += "C\tclip: " + clip_name + "; space pauses\n";
    text += "S\tskinning: " + skinning + "\n";
    text += "W N B\twireframe, normals, bounds\n";
    text += "F\tfield of instances\n";
    text += "Drag\torbit; wheel zooms; R resets\n";
    text += "H\thide these keys";
    return text;
}

std::string Viewer::panel_text(std::uint64_t triangles, std::uint32_t draw_calls) const {
    std::string text = counted(triangles, "triangle") + ", " + counted(draw_calls, "draw call") + "\n";
    if (build_ != nullptr && !build_->error().empty())
        text += "Cannot compile: " + build_->error() + "\n";
    if (!reload_error_.empty())
        text += "Cannot reload: " + reload_error_ + "\n";
    if (show_help_)
        text += key_help();
    else
        text += "H\tkeys";
    return text;
}

} // namespace meshc::view
