#include "lib/runtime/instance.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <string>

namespace meshc::runtime {
namespace {

Status index_out_of_range(const char* kind, std::uint32_t index, std::uint32_t count) {
    std::string message = "there is no " + std::string(kind) + ' ' + std::to_string(index);
    if (count == 0)
        message += "; there are none";
    else
        message += "; the last is " + std::to_string(count - 1);
    return {E_INVALIDARG, message};
}

Status check_overrides(const pack::Pack& records, const Instance& instance) {
    for (const MaterialOverride& replacement : instance.overrides) {
        if (replacement.material == pack::none)
            return {E_INVALIDARG, "an override's material is pack::none; check the name given to find_material"};
        if (replacement.material != every_material && replacement.material >= records.materials.size())
            return index_out_of_range("material", replacement.material, records.materials.size());
    }
    return {};
}

/// Clamps to the range 0 to 1. A NaN gives 0.
float saturate(float value) {
    return value > 0 ? (std::min)(value, 1.0F) : 0.0F;
}

Appearance appearance_of(const pack::Pack& records, const Instance& instance, const pack::Part& part) {
    Appearance appearance{instance.tint, instance.flat, instance.cull};
    appearance.tint[3] = saturate(instance.tint[3]);
    for (const MaterialOverride& replacement : instance.overrides) {
        const bool applies =
            replacement.material == every_material ||
            records.original_material(replacement.material) == records.original_material(part.material);
        if (applies && replacement.colors)
            appearance.colors = replacement.colors;
        if (applies && replacement.texture)
            appearance.texture = replacement.texture;
    }
    return appearance;
}

/// Calls `visit` for the parts of one level that the instance shows.
Status for_each_part_of_level(const DevicePack& loaded, const Instance& instance, std::uint32_t level, float blend,
                              float opacity, const detail::PartCallback& visit) {
    const pack::Pack& records = loaded.records;
    const pack::Model& model = records.models[instance.model];
    assert(level < model.levels.count);
    const pack::Table<pack::Level> levels = records.levels[model.levels];
    const pack::Table<pack::Part> parts = records.parts[levels[level].parts];

    for (std::uint32_t index = 0; index < parts.size(); ++index) {
        const pack::Part& part = parts[index];
        if (instance.only_part != pack::none && instance.only_part != index)
            continue;
        if (instance.subset != pack::none && instance.subset != records.subset_of(part.material))
            continue;
        PartDraw draw = detail::part_draw(loaded, instance, part);
        draw.blend = blend;
        draw.opacity = opacity;
        Status status = visit(draw);
        if (!status.ok())
            return status;
    }
    return {};
}

/// Draws the instance's level and the next. The one that `blend` is closer to stays opaque while the other fades in
/// or out over it, so that nothing shows through.
Status cross_fade_levels(const DevicePack& loaded, const Instance& instance, float blend,
                         const detail::PartCallback& visit) {
    const bool closer_to_own_level = blend < 0.5F;
    const std::uint32_t opaque_level = closer_to_own_level ? instance.level : instance.level + 1;
    const std::uint32_t fading_level = closer_to_own_level ? instance.level + 1 : instance.level;
    const float opacity = 2 * (std::min)(blend, 1 - blend); // 1 halfway, where the two levels swap roles.

    Status status = for_each_part_of_level(loaded, instance, opaque_level, /*blend=*/0, /*opacity=*/1, visit);
    if (!status.ok())
        return status;
    if (opacity > 0)
        return for_each_part_of_level(loaded, instance, fading_level, /*blend=*/0, opacity, visit);
    return {};
}

/// How many pixels one unit of the model covers, at the point of its bounding sphere that is nearest to the camera.
float projected_pixels_per_unit(const pack::Bounds& bounds, const D3DMATRIX& world, const Scene& scene,
                                float viewport_height) {
    const pack::Matrix model_to_view = detail::affine_near(multiply(world, scene.view), bounds.center);
    float max_scale = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const pack::Float3& row = model_to_view[axis];
        max_scale = (std::max)(max_scale, std::hypot(row[0], row[1], row[2]));
    }
    const float center_depth = pack::transform_point(model_to_view, bounds.center)[2];
    const float nearest_depth = std::abs(center_depth) - max_scale * bounds.radius;

    // Clip-space w is the depth under a perspective projection, and 1 under an orthographic one.
    constexpr float min_w = 1e-20F; // For a camera inside the sphere, which then gets the finest level.
    const auto& projection = scene.projection.m;
    const float w = std::abs(projection[2][3]) * nearest_depth + projection[3][3];
    return max_scale * std::abs(projection[1][1]) * viewport_height / 2 / (std::max)(w, min_w);
}

} // namespace

void choose_level(const DevicePack& loaded, const Scene& scene, float viewport_height, float tolerance,
                  Instance& instance, pack::ErrorMeasure measure) {
    if (instance.model >= loaded.records.models.size())
        return;
    const pack::Model& model = loaded.records.models[instance.model];
    const float pixels_per_unit = projected_pixels_per_unit(model.bounds, instance.world, scene, viewport_height);
    const pack::LevelChoice choice = pack::choose_level(loaded.records, model, pixels_per_unit, tolerance, measure);
    instance.level = choice.level;
    instance.blend = choice.blend;
}

void choose_level(const DevicePack& loaded, const Scene& scene, float viewport_height, float tolerance,
                  Instance& instance) {
    choose_level(loaded, scene, viewport_height, tolerance, instance, pack::ErrorMeasure::worst_distance);
}

namespace detail {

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
    return check_overrides(records, instance);
}

float level_blend(const pack::Pack& records, const Instance& instance) {
    const bool has_next_level = instance.level + 1 < records.models[instance.model].levels.count;
    return has_next_level ? saturate(instance.blend) : 0;
}

bool geomorphs(const pack::Pack& records, const Instance& instance, bool has_shaders) {
    if (instance.always_fade || !has_shaders)
        return false;
    return records.find_attribute(records.models[instance.model], pack::Semantic::next_position) != nullptr;
}

PartDraw part_draw(const DevicePack& loaded, const Instance& instance, const pack::Part& part) {
    const pack::Pack& records = loaded.records;
    const pack::Model& model = records.models[instance.model];
    const pack::Variant* variant = nullptr;
    if (instance.variant != pack::none)
        variant = &records.variants[model.variants][instance.variant];

    const pack::Matrix part_to_model = pack::part_matrix(records, model, part, instance.pose);
    const D3DMATRIX world = multiply(to_d3d(part_to_model), instance.world);
    const float blend = level_blend(records, instance);
    return {loaded, model, part, variant, world, blend, /*opacity=*/1, appearance_of(records, instance, part)};
}

Status for_each_part(const DevicePack& loaded, const Instance& instance, bool has_shaders, const PartCallback& visit) {
    const float blend = level_blend(loaded.records, instance);
    if (blend == 0 || geomorphs(loaded.records, instance, has_shaders))
        return for_each_part_of_level(loaded, instance, instance.level, blend, /*opacity=*/1, visit);
    return cross_fade_levels(loaded, instance, blend, visit);
}

} // namespace detail
} // namespace meshc::runtime
