// Draws 2,000 instances of the models of tests/examples/yard with a DrawSubset loop, then with a draw list. For each it
// prints the device calls and the draw calls of a frame.
//
//     count_calls FOLDER
//
// FOLDER has each model as a .x file and as a pack. Every instance is in view, so culling saves nothing. D3DX gets each
// model as one mesh, which is its best case; the draw list also poses the knights.
#include "tests/d3d9/bare_device.h"
#include "tests/d3d9/watched_device.h"

#include <meshc/runtime.h>

#include <d3dx9.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

using namespace meshc;
using runtime::ComPtr;
using runtime::Receive;
using testing::require;

constexpr std::array<const char*, 4> names = {"ground", "knight", "sword", "glass"};
constexpr std::size_t knight = 1;
constexpr std::size_t glass = 3;
constexpr int instance_count = 2000;
/// In percent: how many instances have each model, how many are recoloured, and how many are fading.
constexpr std::array<int, 4> model_shares = {20, 40, 25, 15};
constexpr unsigned recolored_share = 25;
constexpr unsigned fading_share = 2;
constexpr float field_radius = 100;

struct Model {
    runtime::DevicePack loaded;
    ComPtr<ID3DXMesh> mesh;
    std::vector<D3DMATERIAL9> materials;
    std::vector<ComPtr<IDirect3DTexture9>> textures;
};

struct Placed {
    std::size_t model;
    runtime::Instance instance;
};

Model load_model(IDirect3DDevice9& device, const std::string& folder, const std::string& name) {
    Model model;
    require(runtime::load_pack(device, folder + name + ".meshpack", model.loaded));
    ComPtr<ID3DXBuffer> buffer;
    DWORD count = 0;
    require(D3DXLoadMeshFromXA((folder + name + ".x").c_str(), D3DXMESH_MANAGED, &device, nullptr, Receive(buffer),
                               nullptr, &count, Receive(model.mesh)),
            "load a .x file");

    const auto* materials = static_cast<const D3DXMATERIAL*>(buffer->GetBufferPointer());
    model.textures.resize(count);
    for (DWORD index = 0; index < count; ++index) {
        model.materials.push_back(materials[index].MatD3D);
        if (const char* file = materials[index].pTextureFilename)
            require(D3DXCreateTextureFromFileA(&device, (folder + file).c_str(), Receive(model.textures[index])),
                    "load a texture");
    }
    return model;
}

pack::Pose striding_pose(const pack::Pack& records, float stride) {
    const pack::Model& model = records.models[0];
    pack::Pose pose = pack::rest_pose(records, model);
    pose[pack::find_node(records, model, "left_leg")][3][2] += stride;
    return pack::to_model_space(records, model, pose);
}

std::vector<Placed> place_instances(const std::vector<Model>& models) {
    std::mt19937 random(1);
    std::discrete_distribution<std::size_t> pick_model(model_shares.begin(), model_shares.end());
    std::uniform_real_distribution<float> coordinate(-field_radius, field_radius);

    std::vector<Placed> crowd(instance_count);
    for (auto& [model, instance] : crowd) {
        model = pick_model(random);
        instance.world.m[3][0] = coordinate(random);
        instance.world.m[3][1] = coordinate(random);
        instance.world.m[3][2] = coordinate(random);
        if (model == knight)
            instance.pose = striding_pose(models[model].loaded.records, coordinate(random) / field_radius);
        if (random() % 100 < recolored_share)
            instance.overrides = {{0, runtime::matte({1, 0, 0, model == glass ? 0.5F : 1})}};
        if (random() % 100 < fading_share)
            instance.tint[3] = 0.5F;
    }
    return crowd;
}

void draw_subsets(IDirect3DDevice9& device, const std::vector<Model>& models, const std::vector<Placed>& crowd) {
    for (const Placed& placed : crowd) {
        const Model& model = models[placed.model];
        device.SetTransform(D3DTS_WORLD, &placed.instance.world);
        for (DWORD subset = 0; subset < model.materials.size(); ++subset) {
            device.SetMaterial(&model.materials[subset]);
            device.SetTexture(0, model.textures[subset].get());
            require(model.mesh->DrawSubset(subset), "draw a subset");
        }
    }
}

runtime::Scene whole_field() {
    runtime::Scene scene;
    const float scale = 1 / (2 * field_radius);
    scene.projection = runtime::to_d3d({{{scale, 0, 0}, {0, scale, 0}, {0, 0, scale / 2}, {0, 0, 0.5F}}});
    D3DLIGHT9 sun{};
    sun.Type = D3DLIGHT_DIRECTIONAL;
    sun.Diffuse = {1, 1, 1, 1};
    sun.Direction = {0, 0, 1};
    scene.lights = {sun};
    return scene;
}

/// Counts the second frame.
template <class Draw>
void print_calls(IDirect3DDevice9& device, const char* name, Draw draw) {
    device.BeginScene();
    draw();
    const testing::WatchedDevice watched(device);
    draw();
    std::cout << watched.calls() << " calls and " << watched.draw_calls() << " draws by " << name << '\n';
    device.EndScene();
}

} // namespace

int main(int count, char** arguments) {
    require(count == 2 ? S_OK : E_INVALIDARG, "start without a folder");
    const ComPtr<IDirect3DDevice9> device = testing::create_bare_device(64);
    std::vector<Model> models;
    models.reserve(names.size());
    for (const char* name : names)
        models.push_back(load_model(*device, std::string(arguments[1]) + "/", name));
    const std::vector<Placed> crowd = place_instances(models);

    print_calls(*device, "D3DX", [&] { draw_subsets(*device, models, crowd); });

    runtime::Renderer renderer(*device);
    runtime::DrawList list;
    print_calls(*device, "meshc", [&] {
        for (const Placed& placed : crowd)
            list.add(models[placed.model].loaded, placed.instance);
        require(list.submit(renderer, whole_field()));
    });
}
