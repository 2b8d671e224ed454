#include "cli/meshview/viewer.h"

#include "cli/meshview/errors.h"

#include <cstdio>
#include <utility>

namespace meshc::view {
namespace {

constexpr int field_side = 32;
constexpr float field_spacing = 2.2F; ///< In the model's radii.

/// Steps through 0 to count - 1, and `pack::none` between rounds.
std::uint32_t next_or_none(std::uint32_t index, std::uint32_t count) {
    return index + 1 < count ? index + 1 : pack::none;
}

std::string place(std::uint32_t index, std::uint32_t count) {
    return std::to_string(index) + " of 0-" + std::to_string(count - 1);
}

/// In the file system's own ticks, or 0 if there is no such file. MinGW's `last_write_time` counts whole seconds, and
/// would miss the second of two quick builds.
std::uint64_t write_time(const std::filesystem::path& path) {
    HANDLE file =
        CreateFileW(path.c_str(), FILE_READ_ATTRIBUTES, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                    OPEN_EXISTING, 0, nullptr);
    if (file == INVALID_HANDLE_VALUE) // NOLINT(performance-no-int-to-ptr): the system's macro
        return 0;
    FILETIME time{};
    GetFileTime(file, nullptr, nullptr, &time);
    CloseHandle(file);
    return std::uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime;
}

} // namespace

Viewer::Viewer(IDirect3DDevice9& device, const Options& options)
    : device_(device), options_(options), renderer_(device) {
    load();
    instance_.level = options.level;
    for (std::uint32_t index = model().clips.count; index-- > 0;)
        if (options.clip == loaded_.records.text(loaded_.records.clips[model().clips][index].name) ||
            (clip_ == pack::none && options.clip == std::to_string(index)))
            clip_ = index;
    if (!options.clip.empty() && clip() == nullptr)
        throw UsageError("the model has no clip '" + options.clip + "'");
    time_ = options.time.value_or(0);
    playing_ = !options.time;
    for (const char key : options.keys)
        press(key);
}

void Viewer::load() {
    loaded_time_ = write_time(options_.pack);
    runtime::DevicePack fresh;
    check(runtime::load_pack(device_, options_.pack, fresh));
    if (fresh.records.models.empty())
        throw std::runtime_error("the pack has no model");
    std::filesystem::path folder = options_.texture_folder.empty()
                                       ? std::filesystem::absolute(options_.pack).parent_path()
                                       : options_.texture_folder;
    runtime::Status status = runtime::load_external_textures(device_, folder, fresh);
    while (!status.ok() && options_.texture_folder.empty() && folder.has_relative_path())
        status = runtime::load_external_textures(device_, folder = folder.parent_path(), fresh);
    if (!status.ok())
        std::fprintf(stderr, "%s: warning: %s; name its folder with --texture-path\n", to_utf8(options_.pack).c_str(),
                     status.message.c_str());

    loaded_ = std::move(fresh);
    instance_.model = std::min(instance_.model, loaded_.records.models.size() - 1);
    instance_.level = std::min(instance_.level, model().levels.count - 1);
    instance_.variant = instance_.variant < model().variants.count ? instance_.variant : pack::none;
    instance_.only_part = pack::none;
}

bool Viewer::tick() {
    const auto now = std::chrono::steady_clock::now();
    const float elapsed = std::chrono::duration<float>(now - std::exchange(last_tick_, now)).count();
    const bool moves = playing_ && clip() != nullptr && clip()->duration > 0;
    if (moves)
        time_ = std::fmod(time_ + elapsed, clip()->duration);
    if (const std::uint64_t written = write_time(options_.pack); written == loaded_time_ || written == 0)
        return moves;
    try {
        load();
        reload_fault_.clear();
    } catch (const std::runtime_error& fault) {
        reload_fault_ = fault.what();
    }
    return true;
}

pack::Table<pack::Part> Viewer::parts() const {
    return loaded_.records
        .parts[loaded_.records.levels[model().levels][std::min(instance_.level, model().levels.count - 1)].parts];
}

bool Viewer::press(char key) {
    switch (std::tolower(static_cast<unsigned char>(key))) {
    case 'w': wireframe_ = !wireframe_; break;
    case 'n': normals_ = !normals_; break;
    case 'b': bounds_ = !bounds_; break;
    case 'h': help_ = !help_; break;
    case 'f': orbit_.distance = (field_ = !field_) ? 4 : 1; break;
    case 'r': orbit_ = {}; break;
    case 'p': instance_.only_part = next_or_none(instance_.only_part, parts().size()); break;
    case 'v': instance_.variant = next_or_none(instance_.variant, model().variants.count); break;
    case 'c': clip_ = next_or_none(clip_, model().clips.count); break;
    case ' ': playing_ = !playing_; break;
    case 's': cpu_skinning_ = !cpu_skinning_; break;
    case 'l':
        instance_.level = (instance_.level + 1) % model().levels.count;
        instance_.only_part = pack::none;
        break;
    case 'm': instance_ = {(instance_.model + 1) % loaded_.records.models.size()}; break;
    case '+': zoom(1); break;
    case '-': zoom(-1); break;
    case '<': turn(-30, 0); break;
    case '>': turn(30, 0); break;
    default: return false;
    }
    return true;
}

void Viewer::turn(int pixels_right, int pixels_down) {
    orbit_.angles.yaw -= static_cast<float>(pixels_right) / 100;
    orbit_.angles.pitch = std::clamp(orbit_.angles.pitch + static_cast<float>(pixels_down) / 100, -1.57F, 1.57F);
}

void Viewer::zoom(float steps_in) {
    orbit_.distance = std::clamp(orbit_.distance * std::pow(0.85F, steps_in), 0.02F, 100.0F);
}

std::uint64_t Viewer::draw_field(const runtime::Scene& scene, float height) {
    std::vector<runtime::Instance> instances(std::size_t{field_side} * field_side, instance_);
    std::uint64_t triangles = 0;
    for (int at = 0; at < field_side * field_side; ++at) {
        runtime::Instance& instance = instances[static_cast<std::size_t>(at)];
        const int column = at % field_side - field_side / 2, row = at / field_side - field_side / 2;
        instance.world.m[3][0] = static_cast<float>(column) * field_spacing * model().bounds.radius;
        instance.world.m[3][2] = static_cast<float>(row) * field_spacing * model().bounds.radius;
        runtime::choose_level(loaded_, scene, height, 1, instance);
        triangles += loaded_.records.levels[model().levels][instance.level].triangle_count;
    }
    check(renderer_.draw(loaded_, instances.data(), instances.size()));
    return triangles;
}

void Viewer::draw_character() {
    runtime::Character character{instance_};
    if (clip() != nullptr)
        runtime::apply_frame(loaded_, pack::sample_clip(loaded_.records, model(), clip(), time_), character);
    check(characters_.draw(loaded_, character, cpu_skinning_ ? runtime::Skinning::cpu : runtime::Skinning::shader));
}

void Viewer::draw_guides() {
    std::vector<LineVertex> lines;
    if (bounds_)
        add_box(model().bounds, D3DCOLOR_XRGB(255, 255, 0), lines);
    for (std::uint32_t index = 0; index < parts().size(); ++index) {
        if (bounds_ && index == instance_.only_part)
            add_box(parts()[index].bounds, D3DCOLOR_XRGB(255, 128, 0), lines);
        if (normals_ && (instance_.only_part == pack::none || index == instance_.only_part))
            add_normals(loaded_.records, model(), parts()[index], lines);
    }
    draw_lines(renderer_.states(), instance_.world, lines);
}

std::string Viewer::describe(std::uint64_t triangles, std::uint32_t draw_calls) const {
    const pack::Pack& records = loaded_.records;
    std::string text = std::to_string(triangles) + " triangles, " + std::to_string(draw_calls) + " draw calls\n";
    if (!reload_fault_.empty())
        text += "Cannot reload: " + reload_fault_ + "\n";
    if (!help_)
        return text + "H\tkeys";
    const std::string part = instance_.only_part == pack::none
                                 ? "all " + std::to_string(parts().size())
                                 : place(instance_.only_part, parts().size()) + ", " +
                                       records.text(records.materials[parts()[instance_.only_part].material].name);
    return text + "M\tmodel: " + records.text(model().name) +
           "\nL\tlevel: " + (field_ ? "by distance" : place(instance_.level, model().levels.count)) +
           "\nP\tpart: " + part + "\nV\tvariant: " +
           (instance_.variant == pack::none
                ? "none"
                : records.text(records.variants[model().variants][instance_.variant].name)) +
           "\nC\tclip: " + (clip() == nullptr ? "none" : records.text(clip()->name)) +
           "; space pauses\nS\tskinning: " + (cpu_skinning_ ? "CPU" : "shader") +
           "\nW N B\twireframe, normals, bounds\nF\tfield of instances\nDrag\torbit; wheel zooms; R resets\nH\thide "
           "these keys";
}

void Viewer::draw(bool with_text) {
    D3DVIEWPORT9 viewport{};
    device_.GetViewport(&viewport);
    pack::Model framed = model();
    framed.bounds = clip() != nullptr ? clip()->bounds : model().bounds;
    const runtime::Scene scene = first_scene(framed, viewport.Width, viewport.Height, orbit_,
                                             field_ ? field_side * field_spacing * model().bounds.radius : 0);
    instance_.world = runtime::to_d3d(pack::first_view::world(model()));
    clear_picture(device_);
    check(device_.BeginScene(), "begin a scene");
    renderer_.begin(scene);
    device_.SetRenderState(D3DRS_FILLMODE, wireframe_ ? D3DFILL_WIREFRAME : D3DFILL_SOLID);
    if (!field_)
        draw_character();
    const std::uint64_t triangles = field_ ? draw_field(scene, static_cast<float>(viewport.Height))
                                           : loaded_.records.levels[model().levels][instance_.level].triangle_count;
    device_.SetRenderState(D3DRS_FILLMODE, D3DFILL_SOLID);
    draw_guides();
    if (with_text)
        panel_.draw(renderer_.states(), describe(triangles, renderer_.draw_calls));
    device_.EndScene();
}

} // namespace meshc::view
