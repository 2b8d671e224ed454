// Uses the runtime in the ways that a game may and meshview does not, and saves a picture in meshview's first view.
// The pack is in the caller's memory, the device is reset between two frames, and the camera is right-handed.
// It prints the draw calls and the state changes of a frame, and the first instance's level.
//
//     embedding_host PACK FILE.png SIZE [NAME=NUMBER]...
//
// The settings, of which a flag is on if it is not 0:
//
//     shaders, types, streams, index, primitives, texture    replace one of the device's caps; see `weakened_caps`
//     level, blend, fade, variant                            set that field of each instance
//     instances    how many to draw
//     mirrored     flag: mirror every other instance
//     lift         move the first node up by this much
//     tolerance    choose levels by this error in pixels
//     distance     of the camera, as a multiple of the first view's
//     lamps        flag: a point light and a spotlight replace the directional lights
//     fog          flag: turn fog on
//     ex           flag: use a Direct3D 9Ex device
//     own          flag: draw under the host's own states, and draw its own vertices
#include "cli/meshview/camera.h"
#include "cli/meshview/errors.h"
#include "cli/meshview/screenshot.h"
#include "cli/meshview/window.h"

#include <meshc/runtime.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace {

using namespace meshc;
using runtime::ComPtr;
using view::check;

constexpr D3DCOLOR magenta = D3DCOLOR_XRGB(255, 0, 255);
constexpr D3DCOLOR half_transparent_green = D3DCOLOR_ARGB(128, 0, 255, 0);

const D3DMATRIX negate_z = runtime::to_d3d({{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 0}}});

std::map<std::wstring, float> settings;

void parse_setting(const std::wstring& argument) {
    const std::size_t equals = argument.find('=');
    const std::wstring name = argument.substr(0, equals);
    settings[name] = std::stof(argument.substr(equals + 1));
}

float float_setting(const wchar_t* name, float fallback = 0) {
    return settings.contains(name) ? settings[name] : fallback;
}

DWORD integer_setting(const wchar_t* name, DWORD fallback = 0) {
    return settings.contains(name) ? static_cast<DWORD>(settings[name]) : fallback;
}

bool flag_setting(const wchar_t* name) {
    return integer_setting(name) != 0;
}

ComPtr<IDirect3DDevice9> create_ex_device(HWND window, UINT size) {
    ComPtr<IDirect3D9Ex> direct3d;
    check(Direct3DCreate9Ex(D3D_SDK_VERSION, runtime::Receive(direct3d)), "start Direct3D 9Ex");
    D3DPRESENT_PARAMETERS parameters = view::present_parameters(window, size, size);
    ComPtr<IDirect3DDevice9Ex> device;
    check(direct3d->CreateDeviceEx(D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING,
                                   &parameters, nullptr, runtime::Receive(device)),
          "create a Direct3D 9Ex device");
    return device;
}

D3DCAPS9 weakened_caps(IDirect3DDevice9& device) {
    D3DCAPS9 caps{};
    check(device.GetDeviceCaps(&caps), "read the device's caps");
    caps.VertexShaderVersion = D3DVS_VERSION(integer_setting(L"shaders", 3), 0);
    caps.DeclTypes = integer_setting(L"types", caps.DeclTypes);
    caps.MaxStreams = integer_setting(L"streams", caps.MaxStreams);
    caps.MaxVertexIndex = integer_setting(L"index", caps.MaxVertexIndex);
    caps.MaxPrimitiveCount = integer_setting(L"primitives", caps.MaxPrimitiveCount);
    caps.MaxTextureWidth = integer_setting(L"texture", caps.MaxTextureWidth);
    return caps;
}

D3DLIGHT9 orange_point_light() {
    D3DLIGHT9 light{};
    light.Type = D3DLIGHT_POINT;
    light.Diffuse = {1, 0.5F, 0, 1};
    light.Specular = {1, 1, 1, 1};
    light.Position = {-2, 1, 2};
    light.Range = 3;
    light.Attenuation0 = 0.2F;
    light.Attenuation1 = 0.1F;
    light.Attenuation2 = 0.1F;
    return light;
}

D3DLIGHT9 blue_spotlight() {
    D3DLIGHT9 light{};
    light.Type = D3DLIGHT_SPOT;
    light.Diffuse = {0, 0.5F, 1, 1};
    light.Specular = {1, 1, 1, 1};
    light.Position = {2, 0, 2};
    light.Direction = {-1, 0, -1};
    light.Range = 9;
    light.Falloff = 2;
    light.Attenuation0 = 1;
    light.Theta = 0.2F;
    light.Phi = 0.7F;
    return light;
}

/// The first view's scene, with Z negated.
runtime::Scene right_handed_scene(const pack::Model& model, UINT size) {
    const view::Orbit orbit{.distance = float_setting(L"distance", 1)};
    runtime::Scene scene = view::first_scene(model, size, size, orbit);
    scene.view = runtime::multiply(runtime::multiply(negate_z, scene.view), negate_z);
    scene.projection = runtime::multiply(negate_z, scene.projection);
    for (D3DLIGHT9& light : scene.lights)
        light.Direction.z = -light.Direction.z;
    if (flag_setting(L"lamps"))
        scene.lights = {orange_point_light(), blue_spotlight()};
    return scene;
}

/// Shrinks a model of this radius into one cell of a square grid that fills its bounds. Heights differ from cell to
/// cell, so that normals need more than the world matrix.
pack::Matrix grid_placement(DWORD cell, DWORD cells_per_side, float radius) {
    const float scale = 1 / static_cast<float>(cells_per_side);
    const auto cell_center = [&](DWORD step) { return radius * (static_cast<float>(2 * step + 1) * scale - 1); };
    const bool is_mirrored = flag_setting(L"mirrored") && cell % 2 == 1;
    const auto height_divisor = static_cast<float>(1 + cell % 3);

    pack::Matrix placement{};
    placement[0][0] = is_mirrored ? -scale : scale;
    placement[1][1] = scale / height_divisor;
    placement[2][2] = scale;
    placement[3] = {cell_center(cell % cells_per_side), cell_center(cell / cells_per_side), 0};
    return placement;
}

pack::Pose lifted_pose(const pack::Pack& records, const pack::Model& model, float lift) {
    pack::Pose locals = pack::rest_pose(records, model);
    pack::Float3& first_translation = locals[0][3];
    first_translation[1] += lift;
    return pack::to_model_space(records, model, locals);
}

/// One instance, or a grid of them within the model's bounds.
std::vector<runtime::Instance> make_instances(const runtime::DevicePack& loaded, const runtime::Scene& scene,
                                              UINT size) {
    const pack::Model& model = loaded.records.models[0];
    const DWORD count = integer_setting(L"instances", 1);
    const auto cells_per_side = static_cast<DWORD>(std::ceil(std::sqrt(count)));

    std::vector<runtime::Instance> instances;
    for (DWORD cell = 0; cell < count; ++cell) {
        const pack::Matrix placement = grid_placement(cell, cells_per_side, model.bounds.radius);
        const pack::Matrix left_handed_world = pack::multiply(pack::first_view::world(model), placement);
        // Initialised by position, as programs may: the order of the fields is part of the interface.
        runtime::Instance instance{0, // model
                                   runtime::multiply(runtime::to_d3d(left_handed_world), negate_z),
                                   integer_setting(L"level"),
                                   float_setting(L"blend"),
                                   flag_setting(L"fade"),
                                   integer_setting(L"variant", pack::none)};
        if (settings.contains(L"lift"))
            instance.pose = lifted_pose(loaded.records, model, float_setting(L"lift"));
        if (settings.contains(L"tolerance"))
            runtime::choose_level(loaded, scene, static_cast<float>(size), float_setting(L"tolerance"), instance);
        instances.push_back(instance);
    }
    return instances;
}

/// The model's geometry alone, under the host's own states: flat magenta.
void draw_under_own_states(runtime::DeviceStates& states, const runtime::DevicePack& loaded) {
    states.device.SetTransform(D3DTS_WORLD, &negate_z);
    states.set(D3DRS_TEXTUREFACTOR, magenta);
    states.set(0, D3DTSS_COLOROP, D3DTOP_SELECTARG1);
    states.set(0, D3DTSS_COLORARG1, D3DTA_TFACTOR);
    for (const pack::Part& part : loaded.records.parts) {
        runtime::bind_geometry(states, loaded, part);
        check(runtime::submit(states.device, part), "draw");
    }
}

struct OwnVertex {
    pack::Float4 position; ///< In pixels, already transformed.
    D3DCOLOR color;
};
constexpr UINT square_vertex_count = 4;

/// The corners of a square of 10 pixels, in one of a row of cells of 16 pixels along the top of the picture.
std::array<OwnVertex, square_vertex_count> square_in_cell(UINT cell) {
    constexpr UINT cell_size = 16;
    constexpr float margin = 2;
    constexpr float side = 10;
    const float left = static_cast<float>(cell_size * cell) + margin;
    const float right = left + side;
    const float top = margin;
    const float bottom = top + side;
    return {{{{left, top, 0, 1}, half_transparent_green},
             {{right, top, 0, 1}, half_transparent_green},
             {{right, bottom, 0, 1}, half_transparent_green},
             {{left, bottom, 0, 1}, half_transparent_green}}};
}

void check_that_bad_ranges_fail(IDirect3DDevice9& device, runtime::VertexBuffer& buffer) {
    const bool locked_past_end = static_cast<bool>(buffer.lock(buffer.size() - 3, 4));
    const bool drew_partial_triangle = buffer.draw(device, D3DPT_TRIANGLELIST, 0, 2).ok();
    if (locked_past_end || drew_partial_triangle)
        throw std::runtime_error("a bad range was accepted");
}

/// Draws a square's corners as each primitive type, one to a cell.
void draw_own_vertices(runtime::DeviceStates& states) {
    constexpr UINT primitive_type_count = D3DPT_TRIANGLEFAN - D3DPT_POINTLIST + 1;
    const D3DVERTEXELEMENT9 elements[] = {
        {0, offsetof(OwnVertex, position), D3DDECLTYPE_FLOAT4, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_POSITIONT, 0},
        {0, offsetof(OwnVertex, color), D3DDECLTYPE_D3DCOLOR, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_COLOR, 0},
        D3DDECL_END()};
    runtime::VertexBuffer buffer;
    check(buffer.create(states.device, elements, sizeof(OwnVertex), primitive_type_count * square_vertex_count,
                        runtime::VertexBuffer::Usage::dynamic));
    check_that_bad_ranges_fail(states.device, buffer);

    runtime::bind_overlay(states, nullptr);
    for (UINT cell = 0; cell < primitive_type_count; ++cell) {
        const auto type = static_cast<D3DPRIMITIVETYPE>(D3DPT_POINTLIST + cell);
        const UINT first_vertex = cell * square_vertex_count;
        check(buffer.set(first_vertex, square_in_cell(cell).data(), square_vertex_count));
        check(buffer.draw(states.device, type, first_vertex, square_vertex_count));
    }
    states.device.SetStreamSource(0, nullptr, 0, 0); // A dynamic buffer that stays bound would make Reset fail.
}

/// Windows skips such a stage and those after it, where Wine does not.
void check_that_no_stage_starts_with_a_missing_texture(IDirect3DDevice9& device) {
    for (DWORD stage = 0;; ++stage) {
        DWORD operation = D3DTOP_DISABLE;
        device.GetTextureStageState(stage, D3DTSS_COLOROP, &operation);
        if (operation == D3DTOP_DISABLE)
            return;
        DWORD first_argument = 0;
        device.GetTextureStageState(stage, D3DTSS_COLORARG1, &first_argument);
        ComPtr<IDirect3DBaseTexture9> texture;
        device.GetTexture(stage, runtime::Receive(texture));
        if (first_argument == D3DTA_TEXTURE && texture == nullptr)
            throw std::runtime_error("a stage's first argument is a missing texture");
    }
}

void draw_frames(HWND window, IDirect3DDevice9& device, const std::vector<char>& bytes, UINT size) {
    const D3DCAPS9 caps = weakened_caps(device);
    runtime::DevicePack loaded;
    check(runtime::load_pack(device, bytes.data(), bytes.size(), loaded, &caps));
    runtime::Renderer renderer(device, &caps);
    const runtime::Scene scene = right_handed_scene(loaded.records.models[0], size);
    const std::vector<runtime::Instance> instances = make_instances(loaded, scene, size);

    // The first frame is there to create the resources that the second Reset must cope with.
    constexpr UINT first_frame_size = 8;
    for (const UINT frame_size : {first_frame_size, size}) {
        D3DPRESENT_PARAMETERS parameters = view::present_parameters(window, frame_size, frame_size);
        renderer.prepare_for_reset();
        check(device.Reset(&parameters), "reset the device");

        view::clear_frame(device);
        device.BeginScene();
        if (flag_setting(L"fog")) {
            device.SetRenderState(D3DRS_FOGENABLE, TRUE);
            device.SetRenderState(D3DRS_FOGCOLOR, magenta);
        }
        renderer.begin(scene);
        if (flag_setting(L"own")) {
            draw_under_own_states(renderer.states(), loaded);
            draw_own_vertices(renderer.states());
        } else {
            check(renderer.draw(loaded, instances.data(), instances.size()));
        }
        check_that_no_stage_starts_with_a_missing_texture(device);
        device.EndScene();
    }
    std::printf("%u %u %u\n", renderer.draw_calls, renderer.states().changes, instances[0].level);
}

void run(const std::vector<std::wstring>& arguments) {
    const std::filesystem::path pack_path = arguments.at(1);
    const std::filesystem::path screenshot_path = arguments.at(2);
    const auto size = static_cast<UINT>(std::stoul(arguments.at(3)));
    for (const std::wstring& argument : std::span(arguments).subspan(4))
        parse_setting(argument);

    std::ifstream file(pack_path, std::ios::binary);
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});

    // The back buffer gets its real size from Reset.
    HWND window = view::create_window(L"embedding_host", size);
    ComPtr<IDirect3DDevice9> device =
        flag_setting(L"ex") ? create_ex_device(window, 1) : view::create_device(window, 1);
    draw_frames(window, *device, bytes, size);
    view::save_screenshot(*device, screenshot_path);

    // Each resource holds a reference to its device, so any that remains has been leaked.
    IDirect3DDevice9* const unowned_device = device.release();
    const ULONG remaining_references = unowned_device->Release();
    if (remaining_references != 0)
        throw std::runtime_error("something still holds the device");
}

} // namespace

int wmain(int count, wchar_t** arguments) {
    try {
        run({arguments, arguments + count});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
