// Uses the runtime in the ways that a game may and meshview does not, and saves a picture in meshview's first view.
// The pack is in the caller's memory, the device is reset between two frames, and the camera is right-handed.
// It prints the draw calls and the state changes of a frame, and the first instance's level.
//
//     embedding_host PACK FILE.png SIZE [NAME=NUMBER]...
#include "cli/meshview/camera.h"
#include "cli/meshview/errors.h"
#include "cli/meshview/screenshot.h"
#include "cli/meshview/window.h"
#include "lib/runtime/caps.h"
#include "lib/runtime/geometry.h"
#include "lib/runtime/renderer.h"

#include <cstdio>
#include <fstream>
#include <iterator>
#include <span>

namespace {

using namespace meshc;
using runtime::ComPtr;
using view::check;

std::map<std::wstring, float> settings;

float number(const wchar_t* name, float fallback = 0) {
    return settings.contains(name) ? settings[name] : fallback;
}

DWORD whole(const wchar_t* name, DWORD fallback = 0) {
    return settings.contains(name) ? static_cast<DWORD>(settings[name]) : fallback;
}

ComPtr<IDirect3DDevice9> create_ex_device(HWND window, UINT size) {
    ComPtr<IDirect3D9Ex> direct3d;
    ComPtr<IDirect3DDevice9Ex> device;
    D3DPRESENT_PARAMETERS parameters = view::presentation(window, size, size);
    check(Direct3DCreate9Ex(D3D_SDK_VERSION, runtime::Receive(direct3d)), "start Direct3D 9Ex");
    check(direct3d->CreateDeviceEx(D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING,
                                   &parameters, nullptr, runtime::Receive(device)),
          "create a Direct3D 9Ex device");
    return device;
}

D3DCAPS9 weakened_caps(IDirect3DDevice9& device) {
    D3DCAPS9 caps = runtime::caps_of(device);
    caps.VertexShaderVersion = D3DVS_VERSION(whole(L"shaders", 3), 0);
    caps.DeclTypes = whole(L"types", caps.DeclTypes);
    caps.MaxStreams = whole(L"streams", caps.MaxStreams);
    caps.MaxVertexIndex = whole(L"index", caps.MaxVertexIndex);
    caps.MaxPrimitiveCount = whole(L"primitives", caps.MaxPrimitiveCount);
    caps.MaxTextureWidth = whole(L"texture", caps.MaxTextureWidth);
    return caps;
}

const D3DMATRIX mirror = runtime::to_d3d({{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 0}}});

/// The first view's with Z negated.
runtime::Scene right_handed_scene(const pack::Model& model, UINT size) {
    runtime::Scene scene = view::first_scene(model, size, size, {{}, number(L"distance", 1)});
    scene.view = runtime::multiply(runtime::multiply(mirror, scene.view), mirror);
    scene.projection = runtime::multiply(mirror, scene.projection);
    for (D3DLIGHT9& light : scene.lights)
        light.Direction.z = -light.Direction.z;
    if (whole(L"lamps") != 0) {
        scene.lights[0] = {
            D3DLIGHT_POINT, {1, 0.5F, 0, 1}, {1, 1, 1, 1}, {}, {-2, 1, 2}, {}, 3, 0, 0.2F, 0.1F, 0.1F, 0, 0};
        scene.lights[1] = {
            D3DLIGHT_SPOT, {0, 0.5F, 1, 1}, {1, 1, 1, 1}, {}, {2, 0, 2}, {-1, 0, -1}, 9, 2, 1, 0, 0, 0.2F, 0.7F};
    }
    return scene;
}

/// One instance, or a square of them within the model's bounds, of unlike shapes and every other one mirrored.
std::vector<runtime::Instance> make_instances(const runtime::DevicePack& loaded, const runtime::Scene& scene,
                                              UINT size) {
    const pack::Model& model = loaded.records.models[0];
    const DWORD count = whole(L"instances", 1), side = static_cast<DWORD>(std::ceil(std::sqrt(count)));
    std::vector<runtime::Instance> instances(
        count, {0, {}, whole(L"level"), number(L"blend"), whole(L"fade") != 0, whole(L"variant", pack::none)});
    for (DWORD at = 0; at < count; ++at) {
        runtime::Instance& instance = instances[at];
        const float scale = 1 / static_cast<float>(side), reach = model.bounds.radius;
        const auto place = [&](DWORD step) { return reach * (static_cast<float>(2 * step + 1) * scale - 1); };
        const pack::Matrix placed = {{{whole(L"mirrored") * at % 2 == 0 ? scale : -scale, 0, 0},
                                      {0, scale / static_cast<float>(1 + at % 3), 0},
                                      {0, 0, scale},
                                      {place(at % side), place(at / side), 0}}};
        instance.world =
            runtime::multiply(runtime::to_d3d(pack::multiply(pack::first_view::world(model), placed)), mirror);
        if (settings.contains(L"lift")) {
            pack::Pose locals = pack::rest_pose(loaded.records, model);
            locals[0][3][1] += number(L"lift");
            instance.pose = pack::to_model_space(loaded.records, model, locals);
        }
        if (settings.contains(L"tolerance"))
            runtime::choose_level(loaded, scene, static_cast<float>(size), number(L"tolerance"), instance);
    }
    return instances;
}

/// The model's geometry alone, under the host's own states: flat magenta.
void draw_under_own_states(runtime::DeviceStates& states, const runtime::DevicePack& loaded) {
    states.device.SetTransform(D3DTS_WORLD, &mirror);
    states.set(D3DRS_TEXTUREFACTOR, 0xFFFF00FF);
    states.set(0, D3DTSS_COLOROP, D3DTOP_SELECTARG1);
    states.set(0, D3DTSS_COLORARG1, D3DTA_TFACTOR);
    for (const pack::Part& part : loaded.records.parts) {
        runtime::bind_geometry(states, loaded, part);
        check(runtime::submit(states.device, part), "draw");
    }
}

/// In the top row, 16 pixels apart: each primitive type, in half-clear green.
void draw_own_vertices(runtime::DeviceStates& states) {
    struct Vertex {
        pack::Float4 position;
        D3DCOLOR color;
    };
    const D3DVERTEXELEMENT9 elements[] = {{0, 0, D3DDECLTYPE_FLOAT4, 0, D3DDECLUSAGE_POSITIONT, 0},
                                          {0, 16, D3DDECLTYPE_D3DCOLOR, 0, D3DDECLUSAGE_COLOR, 0},
                                          {0xFF, 0, D3DDECLTYPE_UNUSED, 0, 0, 0}};
    runtime::VertexBuffer buffer;
    check(buffer.create(states.device, elements, sizeof(Vertex), 24, runtime::VertexBuffer::Usage::dynamic));
    if (buffer.lock(21, 4) || buffer.draw(states.device, D3DPT_TRIANGLELIST, 0, 2).ok())
        throw std::runtime_error("a bad range was accepted");
    runtime::bind_overlay(states, nullptr);
    for (UINT type = 0; type < 6; ++type) {
        const auto left = static_cast<float>(16 * type + 2);
        const Vertex square[] = {{{left, 2, 0, 1}, 0x8000FF00},
                                 {{left + 10, 2, 0, 1}, 0x8000FF00},
                                 {{left + 10, 12, 0, 1}, 0x8000FF00},
                                 {{left, 12, 0, 1}, 0x8000FF00}};
        check(buffer.set(4 * type, square, 4));
        check(buffer.draw(states.device, static_cast<D3DPRIMITIVETYPE>(type + 1), 4 * type, 4));
    }
    states.device.SetStreamSource(0, nullptr, 0, 0);
}

void draw_frames(HWND window, IDirect3DDevice9& device, const std::vector<char>& bytes, UINT size) {
    const D3DCAPS9 caps = weakened_caps(device);
    runtime::DevicePack loaded;
    check(runtime::load_pack(device, bytes.data(), bytes.size(), loaded, &caps));
    runtime::Renderer renderer(device, &caps);
    const runtime::Scene scene = right_handed_scene(loaded.records.models[0], size);
    const std::vector<runtime::Instance> instances = make_instances(loaded, scene, size);
    for (int frame = 0; frame < 2; ++frame) {
        D3DPRESENT_PARAMETERS parameters = view::presentation(window, frame == 0 ? 8 : size, frame == 0 ? 8 : size);
        renderer.prepare_for_reset();
        check(device.Reset(&parameters), "reset the device");
        view::clear_picture(device);
        device.BeginScene();
        if (whole(L"fog") != 0) {
            device.SetRenderState(D3DRS_FOGENABLE, TRUE);
            device.SetRenderState(D3DRS_FOGCOLOR, 0xFF00FF);
        }
        renderer.begin(scene);
        if (whole(L"own") != 0) {
            draw_under_own_states(renderer.states(), loaded);
            draw_own_vertices(renderer.states());
        } else {
            check(renderer.draw(loaded, instances.data(), instances.size()));
        }
        device.EndScene();
    }
    std::printf("%u %u %u\n", renderer.draw_calls, renderer.states().changes, instances[0].level);
}

void run(const std::vector<std::wstring>& arguments) {
    const auto size = static_cast<UINT>(std::stoul(arguments.at(3)));
    for (const std::wstring& setting : std::span(arguments).subspan(4))
        settings[setting.substr(0, setting.find('='))] = std::stof(setting.substr(setting.find('=') + 1));
    std::ifstream file(std::filesystem::path(arguments[1]), std::ios::binary);
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});

    HWND window = view::create_window(L"embedding_host", size);
    ComPtr<IDirect3DDevice9> device = whole(L"ex") != 0 ? create_ex_device(window, 1) : view::create_device(window, 1);
    draw_frames(window, *device, bytes, size);
    view::save_screenshot(*device, arguments[2]);
    if (device.release()->Release() != 0)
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
