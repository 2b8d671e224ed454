#include "lib/runtime/renderer.h"

#include "lib/runtime/caps.h"
#include "lib/runtime/fixed_function.h"
#include "lib/runtime/geometry.h"
#include "lib/runtime/shaders/plain.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <string>
#include <utility>

namespace meshc::runtime {
namespace {

using PartCallback = std::function<Status(const PartDraw&)>;

Status index_out_of_range(const char* kind, std::uint32_t index, std::uint32_t count) {
    std::string message = "there is no " + std::string(kind) + ' ' + std::to_string(index);
    if (count == 0)
        message += "; there are none";
    else
        message += "; the last is " + std::to_string(count - 1);
    return {E_INVALIDARG, message};
}

Status check_instance(const pack::Pack& records, const Instance& instance) {
    if (instance.model >= records.models.size())
        return index_out_of_range("model", instance.model, records.models.size());
    const pack::Model& model = records.models[instance.model];
    if (instance.level >= model.levels.count)
        return index_out_of_range("level", instance.level, model.levels.count);
    if (instance.variant != pack::none && instance.variant >= model.variants.count)
        return index_out_of_range("variant", instance.variant, model.variants.count);
    if (!instance.pose.empty() && instance.pose.size() != model.nodes.count)
        return {E_INVALIDARG, "a pose needs a matrix for each node of the model"};
    return {};
}

/// Calls `draw_part` for the parts of one level that the instance shows. The instance has passed `check_instance`.
Status for_each_part_of_level(const DevicePack& loaded, const Instance& instance, std::uint32_t level, float blend,
                              float opacity, const PartCallback& draw_part) {
    const pack::Pack& records = loaded.records;
    const pack::Model& model = records.models[instance.model];
    assert(level < model.levels.count);
    const pack::Table<pack::Level> levels = records.levels[model.levels];
    const pack::Table<pack::Part> parts = records.parts[levels[level].parts];
    const pack::Variant* variant = nullptr;
    if (instance.variant != pack::none)
        variant = &records.variants[model.variants][instance.variant];

    Status status;
    for (std::uint32_t index = 0; index < parts.size(); ++index) {
        if (instance.only_part != pack::none && instance.only_part != index)
            continue;
        const pack::Part& part = parts[index];
        const pack::Matrix part_to_model = pack::part_matrix(records, model, part, instance.pose);
        const D3DMATRIX world = multiply(to_d3d(part_to_model), instance.world);
        status = draw_part({loaded, model, part, variant, world, blend, opacity});
        if (!status.ok())
            break;
    }
    return status;
}

/// Draws the instance's level and the next. The one that `blend` is closer to stays opaque while the other fades in
/// or out over it, so that nothing shows through.
Status cross_fade_levels(const DevicePack& loaded, const Instance& instance, float blend,
                         const PartCallback& draw_part) {
    const bool closer_to_own_level = blend < 0.5F;
    const std::uint32_t opaque_level = closer_to_own_level ? instance.level : instance.level + 1;
    const std::uint32_t fading_level = closer_to_own_level ? instance.level + 1 : instance.level;
    const float opacity = 2 * (std::min)(blend, 1 - blend); // 1 halfway, where the two levels swap roles.

    Status status = for_each_part_of_level(loaded, instance, opaque_level, /*blend=*/0, /*opacity=*/1, draw_part);
    if (!status.ok())
        return status;
    if (opacity > 0)
        return for_each_part_of_level(loaded, instance, fading_level, /*blend=*/0, opacity, draw_part);
    return {};
}

/// The cull mode that removes back faces. Each change of handedness on the way to the screen reverses the winding.
D3DCULL back_face_culling(const Scene& scene, const pack::Model& model, const D3DMATRIX& world) {
    const bool stored_right_handed = (model.flags & pack::Model::right_handed) != 0;
    const bool stored_counter_clockwise = (model.flags & pack::Model::flipped_winding) != 0;
    const bool camera_right_handed = mirrors(scene.view) != is_right_handed(scene.projection);
    const bool model_right_handed = mirrors(world) != stored_right_handed;
    const bool seen_mirrored = camera_right_handed != model_right_handed;
    const bool front_is_clockwise = seen_mirrored == stored_counter_clockwise;
    return front_is_clockwise ? D3DCULL_CCW : D3DCULL_CW;
}

/// How many pixels one unit of the model covers, at the point of its bounding sphere that is nearest to the camera.
float projected_pixels_per_unit(const pack::Bounds& bounds, const D3DMATRIX& world, const Scene& scene,
                                float viewport_height) {
    const D3DMATRIX model_to_view = multiply(world, scene.view);
    float max_scale = 0;
    float center_depth = model_to_view.m[3][2];
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto& row = model_to_view.m[axis];
        max_scale = (std::max)(max_scale, std::hypot(row[0], row[1], row[2]));
        center_depth += bounds.center[axis] * row[2];
    }
    const float nearest_depth = std::abs(center_depth) - max_scale * bounds.radius;

    // Clip-space w is the depth under a perspective projection, and 1 under an orthographic one.
    constexpr float min_w = 1e-20F; // For a camera inside the sphere, which then gets the finest level.
    const auto& projection = scene.projection.m;
    const float w = std::abs(projection[2][3]) * nearest_depth + projection[3][3];
    return max_scale * std::abs(projection[1][1]) * viewport_height / 2 / (std::max)(w, min_w);
}

} // namespace

void choose_level(const DevicePack& loaded, const Scene& scene, float viewport_height, float tolerance,
                  Instance& instance) {
    if (instance.model >= loaded.records.models.size())
        return;
    const pack::Model& model = loaded.records.models[instance.model];
    const float pixels_per_unit = projected_pixels_per_unit(model.bounds, instance.world, scene, viewport_height);
    const pack::LevelChoice choice = pack::choose_level(loaded.records, model, pixels_per_unit, tolerance);
    instance.level = choice.level;
    instance.blend = choice.blend;
}

Renderer::Renderer(IDirect3DDevice9& device, const D3DCAPS9* caps)
    : states_(device), caps_(caps != nullptr ? *caps : caps_of(device)) {}

void Renderer::begin(const Scene& scene) {
    scene_ = scene;
    draw_calls = 0;
    bound_fixed_material_ = {};
    states_.changes = 0;
    states_.forget();
    states_.device.SetPixelShader(nullptr);
    bind_fixed_scene(states_, scene);
}

bool Renderer::can_geomorph(const DevicePack& loaded, const Instance& instance) const {
    assert(instance.model < loaded.records.models.size());
    if (instance.always_fade || !has_shaders())
        return false;
    const pack::Model& model = loaded.records.models[instance.model];
    return loaded.records.find_attribute(model, pack::Semantic::next_position) != nullptr;
}

Status Renderer::for_each_part(const DevicePack& loaded, const Instance& instance, const PartCallback& draw_part) {
    Status status = check_instance(loaded.records, instance);
    if (!status.ok())
        return status;

    const pack::Model& model = loaded.records.models[instance.model];
    const bool has_next_level = instance.level + 1 < model.levels.count;
    const float blend = has_next_level ? std::clamp(instance.blend, 0.0F, 1.0F) : 0;
    if (blend == 0 || can_geomorph(loaded, instance))
        return for_each_part_of_level(loaded, instance, instance.level, blend, /*opacity=*/1, draw_part);
    return cross_fade_levels(loaded, instance, blend, draw_part);
}

Status Renderer::draw(const DevicePack& loaded, const Instance& instance) {
    return for_each_part(loaded, instance, [this](const PartDraw& draw) { return draw_part(draw); });
}

bool Renderer::suits_fixed_function(const PartDraw& draw) const {
    if (draw.blend != 0)
        return false; // Only the shaders can geomorph.

    // Only a layout that has an FVF code is safe on every driver. Others are tried where there is no choice.
    const pack::Pack& records = draw.loaded.records;
    const bool has_fvf = records.declarations[draw.part.declaration].fvf != 0;
    if (!has_fvf && has_shaders())
        return false;

    const Shading shading = shading_of(draw.loaded, draw.model, draw.part, draw.variant, /*opacity=*/1);
    return runtime::suits_fixed_function(records, draw.part, shading.inputs);
}

Status Renderer::draw_part(const PartDraw& draw) {
    if (suits_fixed_function(draw)) {
        const Shading shading = shading_of(draw.loaded, draw.model, draw.part, draw.variant, draw.opacity);
        bind_fixed_function(draw, shading);
        bind_geometry(states_, draw.loaded, draw.part, draw.variant);
    } else {
        Status status = bind_shader(draw, plain_shader);
        if (!status.ok())
            return status;
    }
    return submit(draw.loaded, draw.part);
}

void Renderer::bind_common_states(const PartDraw& draw, const Shading& shading) {
    bind_surface(states_, shading.surface, back_face_culling(scene_, draw.model, draw.world));
    const bool has_highlights = shading.inputs.normal && shines(*shading.surface.material);
    states_.set(D3DRS_SPECULARENABLE, has_highlights ? TRUE : FALSE);
}

void Renderer::bind_fixed_function(const PartDraw& draw, const Shading& shading) {
    bind_common_states(draw, shading);
    states_.set_shader(nullptr);
    states_.device.SetTransform(D3DTS_WORLD, &draw.world);

    const MaterialKey key{shading.surface.material, shading.inputs.uv.attribute, draw.part.declaration, draw.opacity};
    if (key == bound_fixed_material_)
        return;
    bound_fixed_material_ = key;
    bind_fixed_material(states_, scene_, shading);
}

Status Renderer::bind_shader(const PartDraw& draw, const DWORD* shader, const std::vector<Feed>& extra_feeds,
                             bool from_base_vertex) {
    const pack::Pack& records = draw.loaded.records;
    const Shading shading = shading_of(draw.loaded, draw.model, draw.part, draw.variant, draw.opacity);
    const pack::AttributeReader next_position(records, draw.model, draw.part, pack::Semantic::next_position);
    const pack::AttributeReader next_normal(records, draw.model, draw.part, pack::Semantic::next_normal);

    bound_fixed_material_ = {}; // The shaders use other texture stage states.
    bind_common_states(draw, shading);
    std::vector<Feed> feeds = bind_shader_material(states_, scene_, draw.loaded, shading, next_position, next_normal);
    if (from_base_vertex) {
        for (Feed& feed : feeds)
            feed.stream_offset += draw.part.base_vertex * feed.stride;
    }
    feeds.insert(feeds.end(), extra_feeds.begin(), extra_feeds.end());

    const float geomorph_blend = next_position ? draw.blend : 0.0F;
    const float unlit = shading.inputs.normal ? 0.0F : 1.0F;
    const pack::Float4 blend_register = {geomorph_blend, unlit, 0, 0};
    states_.device.SetVertexShaderConstantF(registers::blend, blend_register.data(), 1);
    set_matrix(states_.device, registers::world, draw.world, affine_column_count);
    return shaders_.bind(states_, caps_, shader, std::move(feeds), shader_stream_count_);
}

Status Renderer::submit(const DevicePack& loaded, const pack::Part& part) {
    if (part.index_buffer != pack::none) {
        assert(part.index_buffer < loaded.index_buffers.size());
        states_.set_indices(loaded.index_buffers[part.index_buffer].get());
    }
    ++draw_calls;
    const HRESULT result = runtime::submit(states_.device, part);
    return status_of(result, "draw a part");
}

} // namespace meshc::runtime
