#include "lib/runtime/renderer.h"

#include "lib/runtime/caps.h"
#include "lib/runtime/fixed_function.h"
#include "lib/runtime/geometry.h"
#include "lib/runtime/shaders/plain.h"

#include <utility>

namespace meshc::runtime {
namespace {

Status missing(const char* kind, std::uint32_t index, std::uint32_t count) {
    const std::string others = count == 0 ? "there are none" : "the last is " + std::to_string(count - 1);
    return {E_INVALIDARG, "there is no " + std::string(kind) + ' ' + std::to_string(index) + "; " + others};
}

Status check_instance(const pack::Pack& records, const Instance& instance) {
    if (instance.model >= records.models.size())
        return missing("model", instance.model, records.models.size());
    const pack::Model& model = records.models[instance.model];
    if (instance.level >= model.levels.count)
        return missing("level", instance.level, model.levels.count);
    if (instance.variant != pack::none && instance.variant >= model.variants.count)
        return missing("variant", instance.variant, model.variants.count);
    if (!instance.pose.empty() && instance.pose.size() != model.nodes.count)
        return {E_INVALIDARG, "a pose needs a matrix for each node of the model"};
    return {};
}

D3DCULL back_face_culling(const Scene& scene, const pack::Model& model, const D3DMATRIX& world) {
    const bool camera_right_handed = mirrors(scene.view) != is_right_handed(scene.projection);
    const bool model_right_handed = mirrors(world) != ((model.flags & pack::Model::right_handed) != 0);
    const bool seen_mirrored = camera_right_handed != model_right_handed;
    return seen_mirrored == ((model.flags & pack::Model::flipped_winding) != 0) ? D3DCULL_CCW : D3DCULL_CW;
}

} // namespace

void choose_level(const DevicePack& loaded, const Scene& scene, float viewport_height, float tolerance,
                  Instance& instance) {
    if (instance.model >= loaded.records.models.size())
        return;
    const pack::Model& model = loaded.records.models[instance.model];
    const D3DMATRIX to_view = multiply(instance.world, scene.view);
    float scale = 0, depth = to_view.m[3][2];
    for (std::size_t axis = 0; axis < 3; ++axis) {
        scale = std::max(scale, std::hypot(to_view.m[axis][0], to_view.m[axis][1], to_view.m[axis][2]));
        depth += model.bounds.center[axis] * to_view.m[axis][2];
    }
    // The w of the model's nearest point, which is 1 under an orthographic projection.
    const auto& projection = scene.projection.m;
    const float w = std::abs(projection[2][3]) * (std::abs(depth) - scale * model.bounds.radius) + projection[3][3];
    const float pixels_a_unit = scale * std::abs(projection[1][1]) * viewport_height / 2 / std::max(w, 1e-20F);
    const pack::LevelChoice choice = pack::choose_level(loaded.records, model, pixels_a_unit, tolerance);
    instance.level = choice.level;
    instance.blend = choice.blend;
}

Renderer::Renderer(IDirect3DDevice9& device, const D3DCAPS9* caps)
    : states_(device), caps_(caps != nullptr ? *caps : caps_of(device)) {}

void Renderer::begin(const Scene& scene) {
    scene_ = scene;
    draw_calls = states_.changes = 0;
    fixed_material_ = {};
    states_.forget();
    states_.device.SetPixelShader(nullptr);
    bind_fixed_scene(states_, scene);
}

bool Renderer::morphs(const DevicePack& loaded, const Instance& instance) const {
    return !instance.always_fade && has_shaders() &&
           loaded.records.find_attribute(loaded.records.models[instance.model], pack::Semantic::next_position) !=
               nullptr;
}

Status Renderer::for_each_part(const DevicePack& loaded, const Instance& instance,
                               const std::function<Status(const PartDraw&)>& draw_part) {
    const pack::Pack& records = loaded.records;
    if (Status status = check_instance(records, instance); !status.ok())
        return status;
    const pack::Model& model = records.models[instance.model];
    const pack::Variant* variant =
        instance.variant == pack::none ? nullptr : &records.variants[model.variants][instance.variant];
    const auto draw_level = [&](std::uint32_t level, float blend, float opacity) {
        const pack::Table<pack::Part> parts = records.parts[records.levels[model.levels][level].parts];
        Status status;
        for (std::uint32_t index = 0; index < parts.size() && status.ok() && opacity > 0; ++index)
            if (instance.only_part == pack::none || instance.only_part == index)
                status = draw_part(
                    {loaded, model, parts[index], variant,
                     multiply(to_d3d(pack::part_matrix(records, model, parts[index], instance.pose)), instance.world),
                     blend, opacity});
        return status;
    };

    const float blend = instance.level + 1 < model.levels.count ? std::clamp(instance.blend, 0.0F, 1.0F) : 0;
    if (blend == 0 || morphs(loaded, instance))
        return draw_level(instance.level, blend, 1);
    // One level stays solid while the other fades in or out over it, so that nothing shows through.
    const std::uint32_t solid = blend < 0.5F ? 0 : 1;
    const Status status = draw_level(instance.level + solid, 0, 1);
    return status.ok() ? draw_level(instance.level + 1 - solid, 0, 2 * std::min(blend, 1 - blend)) : status;
}

Status Renderer::draw(const DevicePack& loaded, const Instance& instance) {
    return for_each_part(loaded, instance, [this](const PartDraw& draw) { return draw_part(draw); });
}

bool Renderer::suits_fixed_function(const PartDraw& draw) const {
    // Only a layout that has an FVF code is safe on every driver. Others are tried where there is no choice.
    return draw.blend == 0 && (draw.loaded.records.declarations[draw.part.declaration].fvf != 0 || !has_shaders()) &&
           runtime::suits_fixed_function(draw.loaded.records, draw.part,
                                         shading_of(draw.loaded, draw.model, draw.part, draw.variant, 1).inputs);
}

Status Renderer::draw_part(const PartDraw& draw) {
    if (suits_fixed_function(draw)) {
        bind_fixed_function(draw, shading_of(draw.loaded, draw.model, draw.part, draw.variant, draw.opacity));
        bind_geometry(states_, draw.loaded, draw.part, draw.variant);
    } else if (Status status = bind_shader(draw, plain_shader); !status.ok()) {
        return status;
    }
    return submit(draw.loaded, draw.part);
}

void Renderer::bind_common(const PartDraw& draw, const Shading& shading) {
    const Surface& surface = shading.surface;
    bind_surface(states_, surface, back_face_culling(scene_, draw.model, draw.world));
    states_.set(D3DRS_SPECULARENABLE, shading.inputs.normal && shines(*surface.material) ? TRUE : FALSE);
}

void Renderer::bind_fixed_function(const PartDraw& draw, const Shading& shading) {
    bind_common(draw, shading);
    states_.set_shader(nullptr);
    states_.device.SetTransform(D3DTS_WORLD, &draw.world);
    const MaterialKey key(shading.surface.material, shading.inputs.uv.attribute, draw.part.declaration, draw.opacity);
    if (std::exchange(fixed_material_, key) != key)
        bind_fixed_material(states_, scene_, shading);
}

Status Renderer::bind_shader(const PartDraw& draw, const DWORD* shader, const std::vector<Feed>& more, bool from_base) {
    const Shading shading = shading_of(draw.loaded, draw.model, draw.part, draw.variant, draw.opacity);
    const auto target = [&](pack::Semantic semantic) {
        return pack::AttributeReader(draw.loaded.records, draw.model, draw.part, semantic);
    };
    const pack::AttributeReader next_position = target(pack::Semantic::next_position);
    fixed_material_ = {};
    bind_common(draw, shading);
    std::vector<Feed> feeds =
        bind_shader_material(states_, scene_, draw.loaded, shading, next_position, target(pack::Semantic::next_normal));
    for (Feed& feed : feeds)
        feed.stream_offset += from_base ? draw.part.base_vertex * feed.stride : 0;
    feeds.insert(feeds.end(), more.begin(), more.end());
    const pack::Float4 blend = {next_position ? draw.blend : 0, shading.inputs.normal ? 0.0F : 1, 0, 0};
    states_.device.SetVertexShaderConstantF(registers::blend, blend.data(), 1);
    set_matrix(states_.device, registers::world, draw.world, 3);
    return shaders_.bind(states_, caps_, shader, std::move(feeds), stream_count_);
}

Status Renderer::submit(const DevicePack& loaded, const pack::Part& part) {
    if (part.index_buffer != pack::none)
        states_.set_indices(loaded.index_buffers[part.index_buffer].get());
    ++draw_calls;
    return status_of(runtime::submit(states_.device, part), "draw a part");
}

} // namespace meshc::runtime
