// Draws the scenes of a script, each in one of the runtime's ways, and saves their pictures.
//
//     scene_host SCRIPT SIZE
//
// Each line of the script is a command of `Script::run` with its numbers. tests/d3d9/scene_script.py writes them.
// For each picture, it draws two frames. It prints the allocations of the first, then the draw calls, the device calls,
// the allocations and the status message of the second.
#include "cli/meshview/camera.h"
#include "cli/meshview/errors.h"
#include "cli/meshview/screenshot.h"
#include "cli/meshview/window.h"
#include "lib/runtime/caps.h"
#include "lib/runtime/shaders/instanced.h"
#include "lib/runtime/shaders/plain.h"
#include "lib/runtime/shaders/skinned.h"
#include "tests/d3d9/watched_device.h"

#include <meshc/runtime.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <deque>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace {

using namespace meshc;
using view::check;

template <class Value>
Value read(std::istream& words) {
    Value value{};
    if (!(words >> value))
        throw std::runtime_error("a command lacks an argument");
    return value;
}

/// For a struct or an array that has only floats, from `first` on.
template <class Floats>
Floats read_floats(std::istream& words, std::size_t first = 0) {
    std::array<float, sizeof(Floats) / sizeof(float)> values{};
    for (std::size_t index = first; index < values.size(); ++index)
        values[index] = std::stof(read<std::string>(words)); // Unlike a stream, it reads "nan".
    return std::bit_cast<Floats>(values);
}

struct Actor {
    const runtime::DevicePack* loaded;
    runtime::Character character{};
    const pack::Clip* clip = nullptr;
    float time = 0;
};

class Script {
public:
    explicit Script(IDirect3DDevice9& device) : device_(device) { renderer_.emplace(device); }

    void run(const std::string& command, std::istream& words) {
        if (!set_scene(command, words) && !set_device(command, words) && !set_actor(command, words))
            throw std::runtime_error("unknown command " + command);
    }

private:
    bool set_scene(const std::string& command, std::istream& words) {
        if (command == "first-view") {
            const pack::Model& model = pack_at(words).records.models[0];
            D3DVIEWPORT9 viewport{};
            device_.GetViewport(&viewport);
            scene_ = view::first_scene(model, viewport.Width, viewport.Height, {});
        } else if (command == "camera") {
            scene_ = {read_floats<D3DMATRIX>(words), read_floats<D3DMATRIX>(words), read_floats<pack::Float3>(words)};
        } else if (command == "light") {
            const auto type = static_cast<D3DLIGHTTYPE>(read<int>(words));
            scene_.lights.push_back(read_floats<D3DLIGHT9>(words, 1));
            scene_.lights.back().Type = type;
        } else if (command == "fog") {
            scene_.fog = {static_cast<D3DFOGMODE>(read<int>(words)),
                          read<D3DCOLOR>(words),
                          read<float>(words),
                          read<float>(words),
                          read<float>(words),
                          read<bool>(words)};
        } else if (command == "tolerance") {
            list_.tolerance = read<float>(words);
        } else if (command == "error-measure") {
            list_.error_measure = static_cast<pack::ErrorMeasure>(read<int>(words));
        } else {
            return false;
        }
        return true;
    }

    bool set_device(const std::string& command, std::istream& words) {
        if (command == "pack") {
            check(runtime::load_pack(device_, read<std::string>(words), packs_.emplace_back()));
        } else if (command == "caps") { // It starts a new renderer and list.
            D3DCAPS9 caps = runtime::caps_of(device_);
            caps.VertexShaderVersion = D3DVS_VERSION(read<DWORD>(words), 0);
            caps.PixelShaderVersion = D3DPS_VERSION(read<DWORD>(words), 0);
            caps.MaxStreams = read<DWORD>(words);
            renderer_.emplace(device_, &caps);
            list_ = {};
        } else if (command == "pure") {
            is_pure_ = read<bool>(words);
        } else if (command == "state") {
            const auto state = static_cast<D3DRENDERSTATETYPE>(read<int>(words));
            game_states_[state] = read<DWORD>(words);
        } else if (command == "states-off") {
            game_states_.clear();
        } else if (command == "shot") {
            const auto way = read<std::string>(words);
            shoot(way, read<std::string>(words));
        } else {
            return false;
        }
        return true;
    }

    bool set_actor(const std::string& command, std::istream& words) {
        if (command == "actor") {
            actors_.push_back({&pack_at(words)});
            return true;
        }
        Actor& actor = actors_.at(actors_.size() - 1);
        runtime::Instance& instance = actor.character.instance;
        const std::map<std::string, std::function<void()>> commands = {
            {"world", [&] { instance.world = read_floats<D3DMATRIX>(words); }},
            {"level", [&] { words >> instance.level; }},
            {"blend", [&] { words >> instance.blend; }},
            {"fade", [&] { words >> instance.always_fade; }},
            {"tint", [&] { instance.tint = read_floats<pack::Float4>(words); }},
            {"flat", [&] { words >> instance.flat; }},
            {"cull", [&] { instance.cull = static_cast<runtime::Cull>(read<int>(words)); }},
            {"subset", [&] { words >> instance.subset; }},
            {"colors",
             [&] {
                 instance.overrides.push_back({read<std::uint32_t>(words), read_floats<D3DMATERIAL9>(words)});
             }},
            {"texture",
             [&] {
                 instance.overrides.push_back({read<std::uint32_t>(words), {}, texture_at(words)});
             }},
            {"time",
             [&] {
                 actor.clip = &actor.loaded->records.clips[0];
                 words >> actor.time;
             }},
        };
        if (!commands.contains(command))
            return false;
        commands.at(command)();
        return true;
    }

    const runtime::DevicePack& pack_at(std::istream& words) const { return packs_.at(read<std::size_t>(words)); }

    /// The first texture of a pack, or null for the number -1.
    IDirect3DTexture9* texture_at(std::istream& words) const {
        const int index = read<int>(words);
        return index < 0 ? nullptr : packs_.at(static_cast<std::size_t>(index)).textures.at(0).get();
    }

    void animate(Actor& actor) {
        if (actor.clip == nullptr)
            return;
        const pack::Pack& records = actor.loaded->records;
        pack::set_frame(records, records.models[0], actor.clip, actor.time, frame_);
        runtime::apply_frame(*actor.loaded, frame_, actor.character);
    }

    /// Recolours each part through the renderer's steps, with one material that it changes in place.
    runtime::Status draw_by_steps(const Actor& actor, pack::Material& material) {
        return renderer_->for_each_part(*actor.loaded, actor.character.instance, [&](const runtime::PartDraw& draw) {
            runtime::Shading shading = runtime::shading_of(draw.loaded, draw.model, draw.part, draw.variant, 1);
            material = *shading.surface.material;
            material.lighting.diffuse = draw.appearance.tint;
            shading.surface.material = &material;
            renderer_->bind_fixed_function({draw.loaded, draw.model, draw.part, nullptr, draw.world, 0, 1}, shading);
            runtime::bind_geometry(renderer_->states(), draw.loaded, draw.part);
            return renderer_->submit(draw.loaded, draw.part);
        });
    }

    /// Binds one of release 1.0's shaders, with inputs and constants that leave the vertices where they are.
    runtime::Status bind_released_shader(const std::string& way, const runtime::PartDraw& draw) {
        if (way == "released-plain")
            return renderer_->bind_shader(draw, runtime::plain_shader);

        std::vector<runtime::Feed> feeds;
        const std::array<pack::Float4, 4> identity_and_blend = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {}}};
        if (way == "released-instanced") {
            check(instance_data_.create(device_, DWORD{0}, sizeof identity_and_blend, 1));
            check(instance_data_.set(0, identity_and_blend.data(), 1));
            for (BYTE input = 0; input < 4; ++input) {
                const auto offset = static_cast<WORD>(input * sizeof(pack::Float4));
                feeds.push_back(
                    {D3DDECLUSAGE_TEXCOORD, static_cast<BYTE>(1 + input), instance_data_.get(), 0, 0, offset});
            }
            return renderer_->bind_shader(draw, runtime::instanced_shader, feeds);
        }

        const std::array<pack::Float4, 5> all_weight_on_bone_0 = {{{}, {}, {}, {1, 0, 0, 0}, {}}};
        device_.SetVertexShaderConstantF(runtime::registers::first_free, all_weight_on_bone_0[0].data(), 5);
        device_.SetVertexShaderConstantF(runtime::registers::first_free + 5, identity_and_blend[0].data(), 3);
        feeds = {{D3DDECLUSAGE_BLENDWEIGHT, 0}, {D3DDECLUSAGE_BLENDINDICES, 0}};
        for (BYTE morph = 2; morph < 6; ++morph)
            feeds.insert(feeds.end(), {{D3DDECLUSAGE_POSITION, morph}, {D3DDECLUSAGE_NORMAL, morph}});
        return renderer_->bind_shader(draw, runtime::skinned_shader, feeds);
    }

    /// Draws a copy of each part, which its pack has not resolved, through `draw_part` or `bind_shader`.
    runtime::Status draw_copies(const std::string& way, const Actor& actor) {
        return renderer_->for_each_part(*actor.loaded, actor.character.instance, [&](const runtime::PartDraw& draw) {
            const pack::Part part = draw.part;
            const runtime::PartDraw copy{draw.loaded, draw.model, part,         draw.variant,
                                         draw.world,  draw.blend, draw.opacity, draw.appearance};
            if (way == "copies")
                return renderer_->draw_part(copy);
            check(bind_released_shader(way, copy));
            return renderer_->submit(draw.loaded, part);
        });
    }

    runtime::Status draw_actor(const std::string& way, const Actor& actor, pack::Material& material) {
        if (way == "single" || way == "yellow-ambient")
            return renderer_->draw(*actor.loaded, actor.character.instance);
        if (way == "steps")
            return draw_by_steps(actor, material);
        if (way == "copies" || way.starts_with("released"))
            return draw_copies(way, actor);
        const runtime::Skinning skinning = way == "cpu" ? runtime::Skinning::cpu : runtime::Skinning::shader;
        return runtime::CharacterRenderer(*renderer_).draw(*actor.loaded, actor.character, skinning);
    }

    runtime::Status draw_list(const std::string& way, const runtime::Scene& scene) {
        for (const Actor& actor : actors_) {
            if (way == "list")
                list_.add(*actor.loaded, actor.character.instance);
            else
                list_.add_character(*actor.loaded, actor.character);
        }
        return list_.submit(*renderer_, scene);
    }

    runtime::Status draw(const std::string& way, const runtime::Scene& scene) {
        for (Actor& actor : actors_)
            animate(actor);
        if (way.ends_with("list"))
            return draw_list(way, scene);
        renderer_->begin(scene);
        if (way == "yellow-ambient")
            renderer_->states().set(D3DRS_AMBIENT, D3DCOLOR_XRGB(255, 255, 0));
        if (way == "array")
            return renderer_->draw(*actors_.at(0).loaded, instances_.data(), instances_.size());
        pack::Material material{};
        for (const Actor& actor : actors_)
            check(draw_actor(way, actor, material));
        return {};
    }

    void draw_and_count(const std::string& way, const runtime::Scene& scene, bool is_second) {
        using Kind = testing::WatchedDevice::Kind;
        const testing::WatchedDevice watched(device_, is_pure_ ? Kind::pure : Kind::ordinary);
        const std::size_t allocations_before = testing::allocation_count();
        const runtime::Status status = draw(way, scene);
        const std::size_t allocations = testing::allocation_count() - allocations_before + watched.create_calls();
        if (renderer_->draw_calls != watched.draw_calls())
            throw std::runtime_error("the renderer miscounts its draw calls");

        if (is_second)
            std::cout << watched.draw_calls() << ' ' << watched.calls() << ' ' << allocations << ' ' << status.message
                      << std::endl;
        else
            std::cout << allocations << ' ';
    }

    /// Also checks that a guard restores all that the frame has set.
    void draw_frame(const std::string& way, const runtime::Scene& scene, bool is_second) {
        const testing::Snapshot before = testing::snapshot(device_);
        draw_guarded(way, scene, is_second);
        const std::string changed = before.first_difference(testing::snapshot(device_));
        if (!changed.empty())
            throw std::runtime_error("the guard did not restore " + changed);
    }

    void draw_guarded(const std::string& way, const runtime::Scene& scene, bool is_second) {
        const runtime::StateGuard guard(device_);
        view::clear_frame(device_);
        for (const auto& [state, value] : game_states_)
            device_.SetRenderState(state, value);
        device_.BeginScene();

        draw_and_count(way, scene, is_second);
        if (!way.starts_with("released"))
            check_that_no_shader_is_left();
        device_.EndScene();
    }

    void check_that_no_shader_is_left() {
        runtime::ComPtr<IDirect3DVertexShader9> vertex_shader;
        runtime::ComPtr<IDirect3DPixelShader9> pixel_shader;
        UINT frequency = 0;
        device_.GetVertexShader(runtime::Receive(vertex_shader));
        device_.GetPixelShader(runtime::Receive(pixel_shader));
        device_.GetStreamSourceFreq(0, &frequency);
        if (vertex_shader || pixel_shader || frequency != 1)
            throw std::runtime_error("drawing left a shader bound, or instancing on");
    }

    /// Draws two frames and forgets the actors. The actors come in another order in the first.
    void shoot(const std::string& way, const std::string& file) {
        instances_.clear();
        for (Actor& actor : actors_) {
            animate(actor);
            instances_.push_back(actor.character.instance);
        }
        std::ranges::reverse(actors_);
        draw_frame(way, scene_, false);
        std::ranges::reverse(actors_);
        draw_frame(way, scene_, true);
        view::save_screenshot(device_, file);
        actors_.clear();
    }

    IDirect3DDevice9& device_;
    std::deque<runtime::DevicePack> packs_;
    std::optional<runtime::Renderer> renderer_;
    runtime::DrawList list_;
    runtime::Scene scene_;
    std::vector<Actor> actors_;
    std::vector<runtime::Instance> instances_;
    std::map<D3DRENDERSTATETYPE, DWORD> game_states_;
    pack::Frame frame_;
    runtime::VertexBuffer instance_data_;
    bool is_pure_ = false;
};

void run(const std::filesystem::path& script_path, UINT size) {
    HWND window = view::create_window(L"scene_host", size);
    const runtime::ComPtr<IDirect3DDevice9> device = view::create_device(window, size);
    Script script(*device);
    std::ifstream file(script_path);
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line);
        script.run(read<std::string>(words), words);
    }
}

} // namespace

int wmain(int count, wchar_t** arguments) {
    try {
        if (count != 3)
            throw std::runtime_error("usage: scene_host SCRIPT SIZE");
        run(arguments[1], static_cast<UINT>(std::stoul(arguments[2])));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
