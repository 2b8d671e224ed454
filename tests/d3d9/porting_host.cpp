// Uses the runtime's helpers for games that come from D3DX, and prints a line of JSON for each action:
//
//     porting_host ACTION...
//
//     guard PACK ordinary|pure     what a StateGuard leaves of the pack's drawing and of random states
//     d3dx FILE PICTURE            draws a .x file with a DrawSubset loop
//     subsets PACK PICTURE MODE    the same with draw_subset; MODE is one of ordinary, pure, table and shader
//     textures FOLDER PACK PACK    loads two packs through one TextureCache, then unloads them
#include "tests/d3d9/bare_device.h"
#include "tests/d3d9/watched_device.h"

#include <meshc/runtime.h>

#include <d3dx9.h>

#include <algorithm>
#include <array>
#include <optional>
#include <random>

namespace {

namespace runtime = meshc::runtime;
using meshc::testing::allocation_count;
using meshc::testing::require;
using meshc::testing::snapshot;
using meshc::testing::Snapshot;
using meshc::testing::WatchedDevice;
using runtime::ComPtr;
using runtime::Receive;

constexpr UINT picture_side = 96;

/// One line of JSON, which is printed when the object goes.
class Report {
public:
    ~Report() { std::printf("{%s}\n", members_.c_str()); }
    void add(const std::string& key, const std::string& text) { add_json(key, '"' + text + '"'); }
    void add(const std::string& key, std::size_t number) { add_json(key, std::to_string(number)); }

private:
    void add_json(const std::string& key, const std::string& json) {
        members_ += (members_.empty() ? "\"" : ",\"") + key + "\":" + json;
    }

    std::string members_;
};

WatchedDevice::Kind kind_named(const std::string& name) {
    return name == "pure" ? WatchedDevice::Kind::pure : WatchedDevice::Kind::ordinary;
}

/// Gives the device its initial states. It fails if a state block is alive.
void reset(IDirect3DDevice9& device) {
    // Under Wine 8, a light that is on at Reset takes up one of the eight active places for good.
    for (DWORD index = 0; index < 8; ++index)
        device.LightEnable(index, FALSE);
    D3DPRESENT_PARAMETERS parameters = meshc::testing::present_parameters(picture_side);
    require(device.Reset(&parameters), "reset the device");
}

runtime::DevicePack load(IDirect3DDevice9& device, const std::string& path) {
    runtime::DevicePack loaded;
    require(runtime::load_pack(device, path, loaded));
    return loaded;
}

ComPtr<ID3DXBuffer> assemble(std::string_view source) {
    ComPtr<ID3DXBuffer> code;
    require(D3DXAssembleShader(source.data(), static_cast<UINT>(source.size()), nullptr, nullptr, 0, Receive(code),
                               nullptr),
            "assemble a shader");
    return code;
}

/// It takes positions through the transposed matrix in c0 to c3, and gives them the colour in c4.
ComPtr<IDirect3DVertexShader9> create_vertex_shader(IDirect3DDevice9& device) {
    const auto code = assemble("vs_1_1\n dcl_position v0\n m4x4 oPos, v0, c0\n mov oD0, c4\n");
    ComPtr<IDirect3DVertexShader9> shader;
    require(device.CreateVertexShader(static_cast<const DWORD*>(code->GetBufferPointer()), Receive(shader)),
            "create a shader");
    return shader;
}

/// Sets states of every kind to seeded random values, as a game or the runtime might. Nothing is drawn under them.
class Scrambler {
public:
    Scrambler(IDirect3DDevice9& device, unsigned seed) : device_(device), random_(seed) {
        require(device.CreateTexture(1, 1, 1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED, Receive(texture_), nullptr),
                "create a texture");
        require(device.CreateVertexBuffer(1024, 0, 0, D3DPOOL_MANAGED, Receive(vertices_), nullptr), "create vertices");
        require(device.CreateIndexBuffer(6, 0, D3DFMT_INDEX16, D3DPOOL_MANAGED, Receive(indices_), nullptr),
                "create indices");
        const std::array<D3DVERTEXELEMENT9, 2> elements = {
            {{1, 0, D3DDECLTYPE_FLOAT4, 0, D3DDECLUSAGE_POSITION, 0}, D3DDECL_END()}};
        require(device.CreateVertexDeclaration(elements.data(), Receive(declaration_)), "create a declaration");
        vertex_shader_ = create_vertex_shader(device);
        const auto code = assemble("ps_1_1\n mov r0, v0\n");
        require(device.CreatePixelShader(static_cast<const DWORD*>(code->GetBufferPointer()), Receive(pixel_shader_)),
                "create a shader");
    }

    void scramble() {
        set_render_states();
        set_textures();
        set_transforms_and_lights();
        set_shaders();
        set_geometry();
    }

private:
    DWORD below(DWORD limit) { return static_cast<DWORD>(random_() % limit); }
    float fraction() { return static_cast<float>(below(256)) / 256; }

    template <class Object>
    Object* or_null(const ComPtr<Object>& object) {
        return below(3) > 0 ? object.get() : nullptr;
    }

    void set_render_states() {
        for (const auto state : {D3DRS_ZWRITEENABLE, D3DRS_ALPHATESTENABLE, D3DRS_ALPHABLENDENABLE, D3DRS_LIGHTING,
                                 D3DRS_FOGENABLE, D3DRS_RANGEFOGENABLE, D3DRS_SPECULARENABLE, D3DRS_NORMALIZENORMALS})
            device_.SetRenderState(state, below(2));
        for (const auto state : {D3DRS_CULLMODE, D3DRS_SRCBLEND, D3DRS_DESTBLEND, D3DRS_FOGVERTEXMODE,
                                 D3DRS_FOGTABLEMODE, D3DRS_ALPHAFUNC})
            device_.SetRenderState(state, 1 + below(3));
        for (const auto state : {D3DRS_AMBIENT, D3DRS_TEXTUREFACTOR, D3DRS_FOGCOLOR, D3DRS_FOGSTART, D3DRS_FOGEND})
            device_.SetRenderState(state, below(1U << 30));
    }

    void set_textures() {
        for (const DWORD sampler : {0, 8, 9, 10}) {
            device_.SetTexture(sampler, or_null(texture_));
            device_.SetSamplerState(sampler, D3DSAMP_ADDRESSU, 1 + below(3));
            device_.SetSamplerState(sampler, D3DSAMP_MINFILTER, 1 + below(2));
        }
        for (DWORD stage = 0; stage < 3; ++stage) {
            device_.SetTextureStageState(stage, D3DTSS_COLOROP, 1 + below(4));
            device_.SetTextureStageState(stage, D3DTSS_TEXCOORDINDEX, below(8));
        }
    }

    void set_transforms_and_lights() {
        for (const auto transform : {D3DTS_WORLD, D3DTS_VIEW, D3DTS_PROJECTION, D3DTS_TEXTURE0}) {
            D3DXMATRIX matrix;
            device_.SetTransform(transform, D3DXMatrixRotationY(&matrix, fraction()));
        }
        D3DMATERIAL9 material{};
        material.Power = fraction();
        device_.SetMaterial(&material);
        for (DWORD index = 0; index < 8; ++index) {
            if (below(2) == 0)
                continue; // Some lights stay undefined.
            D3DLIGHT9 light{};
            light.Type = D3DLIGHT_DIRECTIONAL;
            light.Direction = {fraction(), 1, 0};
            device_.SetLight(index, &light);
            device_.LightEnable(index, static_cast<BOOL>(below(2)));
        }
    }

    void set_shaders() {
        device_.SetVertexShader(or_null(vertex_shader_));
        device_.SetPixelShader(or_null(pixel_shader_));
        const std::array<float, 4> floats = {fraction(), 1, 2, 3};
        device_.SetVertexShaderConstantF(below(256), floats.data(), 1);
        device_.SetPixelShaderConstantF(below(32), floats.data(), 1);
        const std::array<int, 4> integers = {static_cast<int>(below(255)), 0, 1, 0};
        device_.SetVertexShaderConstantI(0, integers.data(), 1);
        device_.SetPixelShaderConstantI(0, integers.data(), 1);
    }

    void set_geometry() {
        if (below(2) == 0)
            device_.SetFVF(D3DFVF_XYZRHW | D3DFVF_TEX1 * below(3));
        else
            device_.SetVertexDeclaration(or_null(declaration_));
        for (UINT stream = 0; stream < 4; ++stream)
            device_.SetStreamSource(stream, or_null(vertices_), 4 * below(16), 16 + 4 * below(8));
        device_.SetStreamSourceFreq(0, below(2) == 0 ? 1 : D3DSTREAMSOURCE_INDEXEDDATA | (1 + below(9)));
        device_.SetStreamSourceFreq(1, below(2) == 0 ? 1 : D3DSTREAMSOURCE_INSTANCEDATA | 1U);
        device_.SetIndices(or_null(indices_));
    }

    IDirect3DDevice9& device_;
    std::mt19937 random_;
    ComPtr<IDirect3DTexture9> texture_;
    ComPtr<IDirect3DVertexBuffer9> vertices_;
    ComPtr<IDirect3DIndexBuffer9> indices_;
    ComPtr<IDirect3DVertexDeclaration9> declaration_;
    ComPtr<IDirect3DVertexShader9> vertex_shader_;
    ComPtr<IDirect3DPixelShader9> pixel_shader_;
};

/// The game's sun.
D3DLIGHT9 sunlight() {
    D3DLIGHT9 light{};
    light.Type = D3DLIGHT_DIRECTIONAL;
    light.Diffuse = {0.75F, 0.75F, 0.75F, 1};
    light.Direction = {0, 0, 1};
    return light;
}

/// Draws the pack once alone, and once instanced.
void render(IDirect3DDevice9& device, const runtime::DevicePack& loaded) {
    D3DXMATRIX moved;
    D3DXMatrixTranslation(&moved, 0.1F, 0, 0);
    const std::array<runtime::Instance, 2> instances = {{{0, moved}, {0, moved}}};
    runtime::Renderer renderer(device);
    device.BeginScene();
    renderer.begin({moved, moved, {0.25F, 0.25F, 0.25F}, {sunlight(), sunlight()}});
    require(renderer.draw(loaded, instances[0]));
    require(renderer.draw(loaded, instances.data(), instances.size()));
    device.EndScene();
}

/// Runs `change` under a guard, and gives the first state that the guard did not restore.
template <class Change>
std::string left_by_guard(IDirect3DDevice9& device, WatchedDevice::Kind kind, Change change) {
    const Snapshot before = snapshot(device);
    std::optional<runtime::StateGuard> guard;
    const auto watched_step = [&](auto step) {
        const WatchedDevice watched(device, kind);
        const std::size_t allocations = allocation_count();
        step();
        require(allocation_count() == allocations ? S_OK : E_FAIL, "do without operator new");
        require(watched.refused_calls() == 0 ? S_OK : E_FAIL, "do without the calls that a pure device refuses");
    };
    watched_step([&] { require(guard.emplace(device).status()); });
    change();
    require(snapshot(device).first_difference(before).empty() ? E_FAIL : S_OK, "see the change");
    watched_step([&] { guard.reset(); });
    return snapshot(device).first_difference(before);
}

/// Seed 0 leaves the outer guard the device's initial states: no lights, and no vertex declaration.
std::string left_by_nested_guards(IDirect3DDevice9& device, WatchedDevice::Kind kind, unsigned seed) {
    Scrambler game(device, seed);
    Scrambler outer(device, seed + 100);
    Scrambler inner(device, seed + 200);
    if (seed > 0)
        game.scramble();
    std::string left_by_inner;
    const std::string left_by_outer = left_by_guard(device, kind, [&] {
        outer.scramble();
        left_by_inner = left_by_guard(device, kind, [&] { inner.scramble(); });
    });
    return left_by_inner + left_by_outer;
}

void try_guard(IDirect3DDevice9& device, const std::string& path, WatchedDevice::Kind kind, Report& report) {
    const runtime::DevicePack loaded = load(device, path);
    report.add("left by drawing", left_by_guard(device, kind, [&] { render(device, loaded); }));

    constexpr unsigned seed_count = 8;
    std::string left;
    for (unsigned seed = 0; seed < seed_count; ++seed) {
        reset(device);
        left += left_by_nested_guards(device, kind, seed);
    }
    report.add("left by random states", left);

    ComPtr<IDirect3DStateBlock9> recorded;
    device.BeginStateBlock();
    report.add("while recording", runtime::StateGuard(&device).status().message);
    device.EndStateBlock(Receive(recorded));
    report.add("without a device", runtime::StateGuard(nullptr).status().message);
}

constexpr std::array<D3DCOLORVALUE, 6> subset_colors = {
    {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}, {1, 1, 0, 1}, {0, 1, 1, 1}, {1, 0, 1, 1}}};

/// Looks along +Z at a square 12 units wide. The world matrix turns and moves, so that the order of matrices shows.
void set_game_states(IDirect3DDevice9& device) {
    D3DXMATRIX world;
    D3DXMatrixRotationZ(&world, D3DX_PI / 2);
    world._41 = 1;
    D3DXMATRIX projection;
    D3DXMatrixOrthoLH(&projection, 12, 12, -1, 1);
    projection._41 = -1.0F / picture_side; // Direct3D 9 samples a pixel at its top left corner.
    projection._42 = 1.0F / picture_side;
    device.SetTransform(D3DTS_WORLD, &world);
    device.SetTransform(D3DTS_PROJECTION, &projection);
    D3DXMATRIX transposed = world * projection;
    device.SetVertexShaderConstantF(0, *D3DXMatrixTranspose(&transposed, &transposed), 4);

    const D3DLIGHT9 sun = sunlight();
    device.SetLight(0, &sun);
    device.LightEnable(0, TRUE);
}

void set_game_material(IDirect3DDevice9& device, const D3DCOLORVALUE& color) {
    D3DMATERIAL9 material{};
    material.Diffuse = color;
    device.SetMaterial(&material);
    device.SetVertexShaderConstantF(4, &color.r, 1);
}

void save_picture(IDirect3DDevice9& device, const std::string& path) {
    ComPtr<IDirect3DSurface9> target;
    ComPtr<IDirect3DSurface9> copy;
    require(device.GetRenderTarget(0, Receive(target)), "get the target");
    require(device.CreateOffscreenPlainSurface(picture_side, picture_side, D3DFMT_X8R8G8B8, D3DPOOL_SYSTEMMEM,
                                               Receive(copy), nullptr),
            "create a surface");
    require(device.GetRenderTargetData(target.get(), copy.get()), "read the picture");
    require(D3DXSaveSurfaceToFileA(path.c_str(), D3DXIFF_BMP, copy.get(), nullptr, nullptr), "save the picture");
}

/// A game's loop over subsets, each in its colour. `draw` takes a subset, and returns a Status.
template <class Draw>
void draw_in_loop(IDirect3DDevice9& device, WatchedDevice::Kind kind, Report& report, Draw draw) {
    set_game_states(device);
    set_game_material(device, subset_colors.back());
    const Snapshot before = snapshot(device);
    device.Clear(0, nullptr, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, 0, 1, 0);
    device.BeginScene();
    {
        const WatchedDevice watched(device, kind);
        const std::size_t allocations = allocation_count();
        runtime::Status status;
        for (DWORD subset = 0; subset < subset_colors.size() && status.ok(); ++subset) {
            set_game_material(device, subset_colors[subset]);
            status = draw(subset);
        }
        const std::size_t allocated = allocation_count() - allocations;
        report.add("allocations", allocated);
        report.add("error", status.message);
        report.add("draws", watched.draw_calls());
        report.add("creations", watched.create_calls());
        report.add("refused", watched.refused_calls());
    }
    device.EndScene();

    // These are what DrawSubset changes. Our packs have up to two streams.
    device.SetVertexDeclaration(nullptr);
    for (const UINT stream : {0, 1})
        device.SetStreamSource(stream, nullptr, 0, 0);
    device.SetIndices(nullptr);
    report.add("changed", snapshot(device).first_difference(before));
}

void draw_with_d3dx(IDirect3DDevice9& device, const std::string& path, Report& report) {
    ComPtr<ID3DXMesh> mesh;
    require(
        D3DXLoadMeshFromXA(path.c_str(), D3DXMESH_MANAGED, &device, nullptr, nullptr, nullptr, nullptr, Receive(mesh)),
        "load a mesh");
    draw_in_loop(device, WatchedDevice::Kind::ordinary, report,
                 [&](DWORD subset) { return runtime::status_of(mesh->DrawSubset(subset), "draw a subset"); });
}

void draw_with_meshc(IDirect3DDevice9& device, const std::string& path, const std::string& mode, Report& report) {
    const runtime::DevicePack loaded = load(device, path);
    const runtime::SubsetTable table(loaded);
    const auto draw = [&](DWORD subset, std::uint32_t model, std::uint32_t level) {
        if (mode == "table")
            return table.draw(device, subset, model, level);
        return runtime::draw_subset(device, loaded, subset, model, level);
    };
    if (mode == "shader")
        device.SetVertexShader(create_vertex_shader(device).get());
    draw_in_loop(device, kind_named(mode), report, [&](DWORD subset) { return draw(subset, 0, 0); });
    report.add("model 9", draw(0, 9, 0).message);
    report.add("level 9", draw(0, 0, 9).message);
}

void try_texture_cache(IDirect3DDevice9& device, const std::string& folder, const std::array<std::string, 2>& paths,
                       Report& report) {
    runtime::TextureCache cache(device, folder);
    std::array<runtime::DevicePack, 2> packs = {load(device, paths[0]), load(device, paths[1])};
    const WatchedDevice watched(device);
    report.add("first error", cache.load(packs[0]).message);
    report.add("second error", cache.load(packs[1]).message);
    report.add("created", watched.calls("CreateTexture"));

    std::size_t shared = 0;
    for (const auto& texture : packs[0].textures)
        shared += texture != nullptr && std::ranges::count(packs[1].textures, texture) > 0 ? 1 : 0;
    report.add("shared", shared);

    std::string sizes;
    for (runtime::DevicePack& loaded : packs) {
        cache.release_unused();
        sizes += std::to_string(cache.size()) + ' ';
        loaded = {};
    }
    cache.release_unused();
    report.add("held while unloading", sizes + std::to_string(cache.size()));
}

} // namespace

int main(int count, char** arguments) {
    const ComPtr<IDirect3DDevice9> device = meshc::testing::create_bare_device(picture_side);
    int next = 1;
    const auto take = [&] {
        require(next < count ? S_OK : E_INVALIDARG, "find an argument");
        return std::string(arguments[next++]);
    };
    while (next < count) {
        const std::string action = take();
        const std::string path = take();
        Report report;
        if (action == "guard") {
            try_guard(*device, path, kind_named(take()), report);
        } else if (action == "d3dx") {
            draw_with_d3dx(*device, path, report);
            save_picture(*device, take());
        } else if (action == "subsets") {
            const std::string picture = take();
            draw_with_meshc(*device, path, take(), report);
            save_picture(*device, picture);
        } else {
            require(action == "textures" ? S_OK : E_INVALIDARG, "know the action");
            try_texture_cache(*device, path, {take(), take()}, report);
        }
        reset(*device);
    }
    return 0;
}
