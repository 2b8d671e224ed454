#include "lib/runtime/shader_constants.h"

#include "lib/runtime/fog.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstddef>

namespace meshc::runtime::detail {
namespace {

using pack::Float4;

static_assert(offsetof(CommonConstants, world) == registers::world * sizeof(Float4));
static_assert(offsetof(CommonConstants, position) == registers::position * sizeof(Float4));
static_assert(offsetof(CommonConstants, uv) == registers::uv * sizeof(Float4));
static_assert(offsetof(CommonConstants, blend) == registers::blend * sizeof(Float4));
static_assert(offsetof(CommonConstants, lights) == registers::lights * sizeof(Float4));
static_assert(register_count<CommonConstants> == registers::first_free);
static_assert(map_uv_register + register_count<MapUvConstants> == extra_register);
static_assert(extra_register + register_count<ExtraConstants> == 256, "shader model 2 has no more");

/// The pixel shader takes a directional light to be this far away. Its square still fits a 24-bit float.
constexpr float directional_light_distance = 1e9F;

Float4 rgb_of(const D3DCOLORVALUE& color) {
    return {color.r, color.g, color.b, 0};
}

Float4 modulate(const Float4& a, const Float4& b) {
    return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]};
}

Float4 spot_cone(const D3DLIGHT9& light) {
    constexpr float min_cosine_span = 1e-6F; // Equal cones give a hard edge, not a division by zero.
    const float outer_cosine = std::cos(light.Phi / 2);
    const float inner_cosine = std::cos(light.Theta / 2);
    const float cosine_span = (std::max)(inner_cosine - outer_cosine, min_cosine_span);

    const D3DVECTOR& axis = light.Direction;
    const float scale = -1 / (cosine_span * std::hypot(axis.x, axis.y, axis.z));
    return {axis.x * scale, axis.y * scale, axis.z * scale, -outer_cosine / cosine_span};
}

/// The shader has one formula for all three types of light. A term that a type lacks is set to have no effect.
LightConstants light_constants(const D3DLIGHT9& light) {
    LightConstants constants{};
    if (light.Type == D3DLIGHT_DIRECTIONAL) {
        constants.position = {-light.Direction.x, -light.Direction.y, -light.Direction.z, 0};
        constants.attenuation = {1, 0, 0, FLT_MAX};
    } else {
        constants.position = {light.Position.x, light.Position.y, light.Position.z, 1};
        constants.attenuation = {light.Attenuation0, light.Attenuation1, light.Attenuation2, light.Range};
    }

    float falloff = 1;
    constants.cone = {0, 0, 0, 1};
    if (light.Type == D3DLIGHT_SPOT) {
        falloff = light.Falloff;
        constants.cone = spot_cone(light);
    }

    constants.diffuse = {light.Diffuse.r, light.Diffuse.g, light.Diffuse.b, falloff};
    constants.specular = rgb_of(light.Specular);
    return constants;
}

/// The scene's ambient light and the directional lights'. That of the others varies with distance.
Float4 uniform_ambient_light(const Scene& scene) {
    Float4 ambient = {scene.ambient[0], scene.ambient[1], scene.ambient[2], 0};
    for (UINT index = 0; index < light_count_of(scene); ++index) {
        const D3DLIGHT9& light = scene.lights[index];
        if (light.Type != D3DLIGHT_DIRECTIONAL)
            continue;
        ambient[0] += light.Ambient.r;
        ambient[1] += light.Ambient.g;
        ambient[2] += light.Ambient.b;
    }
    return ambient;
}

/// From the stored vertex colour, or from white if there is none, to the diffuse colour.
ScaleAndOffset color_constants(const Shading& shading) {
    const Surface& surface = shading.surface;
    const Float4& color = shading.inputs.color ? surface.material->vertex_tint : surface.material->lighting.diffuse;
    auto [scale, offset] = restoring(shading.inputs.color, {1, 1, 1, 1});
    scale = modulate(scale, color);
    offset = modulate(offset, color);

    if (surface.flat) {
        scale = {0, 0, 0, scale[3]};
        offset = {1, 1, 1, offset[3]};
    }
    if (ignores_own_alpha(surface)) {
        scale[3] = 0;
        offset[3] = 1;
    }
    scale[3] *= fade_of(surface);
    offset[3] *= fade_of(surface);
    return {scale, offset};
}

UvConstants uv_constants(const pack::AttributeReader& uv, bool flipped_v) {
    Inputs inputs;
    inputs.uv = uv;
    inputs.flipped_v = flipped_v;
    const auto [u, v] = uv_rows(inputs);
    return {{u[0], u[1], u[2], u[3]}, {v[0], v[1], v[2], v[3]}, {u[4], v[4], 0, 0}};
}

/// Puts the first three components of a light's value in its own component of three registers.
void set_light_lane(const Float4& value, UINT light, UINT light_count, std::array<Float4, 3>& lanes) {
    for (std::size_t component = 0; component < lanes.size(); ++component)
        lanes[component][light_count - 1 - light] = value[component];
}

Float4 light_position_from_eye(const LightConstants& light, const Float4& eye) {
    const auto [x, y, z, w] = light.position;
    if (w != 0)
        return {x - eye[0], y - eye[1], z - eye[2], 0};
    const float length = std::hypot(x, y, z);
    const float scale = length > 0 ? directional_light_distance / length : 0;
    return {x * scale, y * scale, z * scale, 0};
}

} // namespace

std::array<Float4, 4> columns_of(const D3DMATRIX& matrix) {
    std::array<Float4, 4> columns;
    for (std::size_t column = 0; column < columns.size(); ++column)
        columns[column] = {matrix.m[0][column], matrix.m[1][column], matrix.m[2][column], matrix.m[3][column]};
    return columns;
}

CommonConstants scene_constants(const Scene& scene) {
    CommonConstants constants{};
    constants.view_projection = columns_of(multiply(scene.view, scene.projection));
    const pack::Float3 eye = eye_of(scene.view);
    constants.eye_and_specular_power = {eye[0], eye[1], eye[2], 0};
    for (UINT index = 0; index < light_count_of(scene); ++index)
        constants.lights[index] = light_constants(scene.lights[index]);
    return constants;
}

void add_shading(const Scene& scene, const Shading& shading, const pack::AttributeReader& next_position,
                 const pack::AttributeReader& next_normal, CommonConstants& constants) {
    const Inputs& inputs = shading.inputs;
    constants.position = restoring(inputs.position);
    constants.next_position = restoring(next_position);
    constants.normal = restoring(inputs.normal, {0, 1, 0, 0}); // The shader normalises it, so it must not be zero.
    constants.next_normal = restoring(next_normal); // If absent it is zero, and blending to that keeps the direction.
    constants.color = color_constants(shading);
    constants.uv = uv_constants(inputs.uv, inputs.flipped_v);
    if (!inputs.normal)
        return;

    const pack::Lighting& lighting = shading.surface.material->lighting;
    constants.eye_and_specular_power[3] = lighting.power;
    constants.ambient_and_emissive = modulate(uniform_ambient_light(scene), lighting.ambient);
    for (std::size_t channel = 0; channel < 3; ++channel)
        constants.ambient_and_emissive[channel] += lighting.emissive[channel];
    for (LightConstants& light : constants.lights)
        light.specular = modulate(light.specular, lighting.specular);
}

Float4 blend_register(const PartDraw& draw, const PartInputs& inputs, const Look& look, Side side) {
    const float geomorph_blend = inputs.next_position ? draw.blend : 0.0F;
    const float unlit = look.is_lit() ? 0.0F : 1.0F;
    const float normal_sign = side == Side::back ? -1.0F : 1.0F;
    return {geomorph_blend, unlit, normal_sign, 0};
}

void set_light_loop(IDirect3DDevice9& device, UINT light_count) {
    // The count, the first register and the step.
    const std::array<int, 4> loop = {static_cast<int>(light_count), registers::lights, register_count<LightConstants>};
    device.SetVertexShaderConstantI(0, loop.data(), 1);
}

ExtraConstants extra_constants(const Scene& scene, const Fog& fog, ShaderKind kind, const D3DMATRIX& world,
                               const Look& look, const PartInputs& inputs) {
    ExtraConstants constants{};
    if (kind != ShaderKind::instanced) {
        constants.last_world_column = columns_of(world)[3];
        constants.tint = look.shading.surface.tint;
    }
    constants.vertex_color = restoring(look.shading.inputs.color, {1, 1, 1, 1});
    constants.depth_plane = columns_of(scene.view)[2];
    constants.fog = fog_terms(fog);
    constants.fog_by_range[0] = fog.by_range ? 1.0F : 0.0F;
    if (!look.is_lit())
        return constants;

    const pack::Lighting& lighting = look.shading.surface.material->lighting;
    constants.emissive = lighting.emissive;
    const UINT light_count = light_count_of(scene);
    for (UINT index = 0; index < light_count; ++index) {
        const D3DLIGHT9& light = scene.lights[index];
        const Float4 ambient = modulate(rgb_of(light.Ambient), lighting.ambient);
        if (light.Type != D3DLIGHT_DIRECTIONAL)
            set_light_lane(ambient, index, light_count, constants.light_ambient);
    }

    // Without a normal map the tangent stays 0, so that only the normal counts.
    if (look.maps[normal_map] != nullptr) {
        constants.tangent = restoring(inputs.tangent, {0, 0, 0, 1});
        constants.binormal = restoring(inputs.binormal);
    }
    return constants;
}

MapUvConstants map_uv_constants(const Look& look, const PartInputs& inputs) {
    MapUvConstants constants{};
    for (std::size_t map = 0; map < constants.size(); ++map) {
        const pack::AttributeReader& uv = inputs.maps[map].uv;
        constants[map] = uv_constants(uv, look.shading.inputs.flipped_v);
        constants[map].offset[2] = uv.element == inputs.diffuse.uv.element ? 1.0F : 0.0F;
    }
    return constants;
}

PixelConstants pixel_constants(const PartDraw& draw, const Look& look, const CommonConstants& common,
                               UINT light_count) {
    PixelConstants constants{};
    constants.light_positions[1].fill(directional_light_distance); // So that an unused light has a direction too.
    for (UINT index = 0; index < light_count; ++index) {
        const LightConstants& light = common.lights[index];
        const Float4 position = light_position_from_eye(light, common.eye_and_specular_power);
        set_light_lane(position, index, light_count, constants.light_positions);
        set_light_lane(light.diffuse, index, light_count, constants.light_diffuse);
        set_light_lane(light.specular, index, light_count, constants.light_specular);
    }

    const Surface& surface = look.shading.surface;
    const pack::Lighting& lighting = surface.material->lighting;
    if (look.maps[emissive_map] != nullptr) {
        const auto [red, green, blue] = draw.loaded.records.emissive_map_factor(draw.part.material);
        constants.emissive_and_min_alpha = {red, green, blue, 0};
    }
    constants.emissive_and_min_alpha[3] = ignores_own_alpha(surface) ? 1.0F : 0.0F;
    constants.specular_power = {lighting.power, -lighting.power / 2, 0, 0};
    return constants;
}

} // namespace meshc::runtime::detail
