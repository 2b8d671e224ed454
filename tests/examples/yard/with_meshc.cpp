// The yard, drawn with meshc from packs of the same .x files that with_d3dx.cpp loads.
#include "stage.h"

#include <meshc/runtime.h>

namespace pack = meshc::pack;
namespace runtime = meshc::runtime;

int main(int argc, char** argv) {
    IDirect3DDevice9* device = stage::create_device();
    if (device == nullptr)
        return stage::fail("there is no Direct3D 9 device");

    runtime::DevicePack ground;
    runtime::DevicePack knight;
    runtime::DevicePack sword;
    runtime::DevicePack glass;
    if (!runtime::load_pack(*device, "data/ground.meshpack", ground).ok() ||
        !runtime::load_pack(*device, "data/knight.meshpack", knight).ok() ||
        !runtime::load_pack(*device, "data/sword.meshpack", sword).ok() ||
        !runtime::load_pack(*device, "data/glass.meshpack", glass).ok())
        return stage::fail("cannot load the models");

    const pack::RayCaster ground_caster(ground.records, ground.records.models[0]);
    const pack::Pack& records = knight.records;
    const pack::Model& model = records.models[0];
    const std::uint32_t hand = pack::find_node(records, model, "hand");
    const std::uint32_t cloth = pack::find_material(records, model, "cloth");
    D3DMATERIAL9 hurt_cloth = runtime::colors_of(records.materials[cloth]);
    hurt_cloth.Emissive.r = 1;

    const runtime::Fog fog{D3DFOG_LINEAR, stage::sky, stage::fog_start, stage::fog_end};
    const runtime::Scene scene{
        stage::view, stage::projection, {stage::ambient, stage::ambient, stage::ambient}, {stage::sun()}, fog};
    runtime::Renderer renderer(*device);
    runtime::DrawList list;

    const auto add_with_shadow = [&](const runtime::DevicePack& loaded, runtime::Instance instance,
                                     const D3DMATRIX& shadow) {
        list.add(loaded, instance);
        instance.world = runtime::multiply(instance.world, shadow);
        instance.flat = true;
        instance.tint = {0, 0, 0, stage::shadow_alpha};
        list.add(loaded, instance);
    };

    return stage::run(*device, argc, argv, [&](float seconds) {
        pack::Pose pose = pack::rest_pose(records, model);
        for (const stage::Limb& limb : stage::limbs) {
            pack::Matrix& local = pose[pack::find_node(records, model, limb.name)];
            local = pack::multiply(runtime::to_pack(stage::swung(limb, seconds)), local);
        }
        pose = pack::to_model_space(records, model, pose);

        list.add(ground);
        list.add(glass, {0, stage::glass_world});
        for (const stage::Knight& each : stage::knights) {
            const std::optional<pack::RayHit> hit = ground_caster.cast({{each.x, 100, each.z}, {0, -1, 0}});
            if (!hit)
                continue;
            const auto [x, y, z] = hit->position;
            const D3DMATRIX shadow = runtime::shadow_matrix(stage::lamp, {x, y + stage::shadow_lift, z}, hit->normal);

            runtime::Instance body{0, stage::placed(x, y, z, each.heading)};
            body.pose = pose;
            if (each.is_hurt)
                body.overrides = {{cloth, hurt_cloth}};
            add_with_shadow(knight, body, shadow);
            const D3DMATRIX grip = runtime::to_d3d(pack::node_matrix(records, model, hand, pose));
            add_with_shadow(sword, {0, runtime::multiply(grip, body.world)}, shadow);
        }

        const runtime::StateGuard guard(device);
        if (const runtime::Status status = list.submit(renderer, scene); !status.ok())
            std::puts(status.message.c_str());
    });
}
