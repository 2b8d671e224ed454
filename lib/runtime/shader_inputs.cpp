#include "lib/runtime/shader_inputs.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <cmath>
#include <string>
#include <tuple>

namespace meshc::runtime {
namespace {

using pack::Float4;

/// A scale, then an offset, as `restoring` gives them.
using ScaleAndOffset = std::array<Float4, 2>;

/// The registers from `registers::position` on.
struct AttributeConstants {
    ScaleAndOffset position;
    ScaleAndOffset next_position;
    ScaleAndOffset normal;
    ScaleAndOffset next_normal;
    ScaleAndOffset color;
};

/// The registers from `registers::uv` on.
struct UvConstants {
    Float4 u_factors;
    Float4 v_factors;
    Float4 offset;
};

/// The registers from `registers::eye` on.
struct EyeConstants {
    Float4 eye_and_specular_power;
    Float4 ambient_and_emissive;
};

/// One light's registers, from `registers::lights` on.
struct LightConstants {
    Float4 position;    ///< With w = 1. For a directional light, the direction towards it, with w = 0.
    Float4 attenuation; ///< The constant, linear and quadratic terms, then the range.
    Float4 cone;        ///< Dotted with (direction to the light, 1), it gives 0 at the outer cone and 1 at the inner.
    Float4 diffuse;     ///< With the cone's falloff exponent in w.
    Float4 specular;    ///< Already multiplied by the material's.
};

template <class Constants>
constexpr UINT register_count = sizeof(Constants) / sizeof(Float4);

static_assert(registers::position + register_count<AttributeConstants> == registers::uv);
static_assert(registers::uv + register_count<UvConstants> == registers::eye);
static_assert(registers::eye + register_count<EyeConstants> == registers::blend);
static_assert(registers::lights + register_count<LightConstants> * max_lights == registers::first_free);

template <class Constants>
void set_constants(IDirect3DDevice9& device, UINT first_register, const Constants& constants) {
    const auto* floats = reinterpret_cast<const float*>(&constants);
    device.SetVertexShaderConstantF(first_register, floats, register_count<Constants>);
}

Float4 modulate_rgb(const D3DCOLORVALUE& light, const Float4& color) {
    return {light.r * color[0], light.g * color[1], light.b * color[2], 0};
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
LightConstants light_constants(const D3DLIGHT9& light, const pack::Material& material) {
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
    constants.specular = modulate_rgb(light.Specular, material.lighting.specular);
    return constants;
}

/// The colour that does not depend on the normal. Of the lights' own ambient terms, only directional lights' count,
/// since the others vary with distance.
Float4 ambient_and_emissive(const Scene& scene, UINT light_count, const pack::Material& material) {
    D3DCOLORVALUE ambient{scene.ambient[0], scene.ambient[1], scene.ambient[2], 0};
    for (UINT index = 0; index < light_count; ++index) {
        const D3DLIGHT9& light = scene.lights[index];
        if (light.Type != D3DLIGHT_DIRECTIONAL)
            continue;
        ambient.r += light.Ambient.r;
        ambient.g += light.Ambient.g;
        ambient.b += light.Ambient.b;
    }

    Float4 color = modulate_rgb(ambient, material.lighting.ambient);
    for (std::size_t channel = 0; channel < 3; ++channel)
        color[channel] += material.lighting.emissive[channel];
    return color;
}

void set_lighting_constants(IDirect3DDevice9& device, const Scene& scene, const pack::Material& material, bool is_lit) {
    UINT light_count = 0;
    if (is_lit)
        light_count = static_cast<UINT>(std::min<std::size_t>(scene.lights.size(), max_lights));
    for (UINT index = 0; index < light_count; ++index) {
        const UINT first_register = registers::lights + register_count<LightConstants> * index;
        set_constants(device, first_register, light_constants(scene.lights[index], material));
    }

    // Register i0 drives the shader's loop over the lights: its count, its first register and its step.
    const std::array<int, 4> loop = {static_cast<int>(light_count), registers::lights, register_count<LightConstants>,
                                     0};
    device.SetVertexShaderConstantI(0, loop.data(), 1);

    const pack::Float3 eye = eye_of(scene.view);
    EyeConstants constants{};
    constants.eye_and_specular_power = {eye[0], eye[1], eye[2], material.lighting.power};
    if (is_lit)
        constants.ambient_and_emissive = ambient_and_emissive(scene, light_count, material);
    set_constants(device, registers::eye, constants);
}

/// From the stored vertex colour, or from white if there is none, to the diffuse colour.
ScaleAndOffset color_constants(const Shading& shading) {
    const pack::Material& material = *shading.surface.material;
    Float4 tint = shading.inputs.color ? material.vertex_tint : material.lighting.diffuse;
    tint[3] *= shading.surface.opacity;

    auto [scale, offset] = restoring(shading.inputs.color, {1, 1, 1, 1});
    for (std::size_t channel = 0; channel < tint.size(); ++channel) {
        scale[channel] *= tint[channel];
        offset[channel] *= tint[channel];
    }
    return {scale, offset};
}

UvConstants uv_constants(const Inputs& inputs) {
    const auto [u, v] = uv_rows(inputs);
    UvConstants constants{};
    constants.u_factors = {u[0], u[1], u[2], u[3]};
    constants.v_factors = {v[0], v[1], v[2], v[3]};
    constants.offset = {u[4], v[4], 0, 0};
    return constants;
}

/// The arguments of one SetStreamSource call.
struct ShaderStream {
    IDirect3DVertexBuffer9* buffer;
    UINT offset;
    UINT stride;
};

/// A vertex declaration, and the streams that it reads.
struct ShaderLayout {
    std::vector<ShaderStream> streams;
    std::vector<D3DVERTEXELEMENT9> elements; ///< They end in D3DDECL_END().
};

/// Shader model 2 has this many input registers.
constexpr std::size_t max_shader_inputs = 16;

/// One vertex, with a D3DCOLOR of zero for each of a shader's inputs.
Status create_zero_buffer(IDirect3DDevice9& device, VertexBuffer& buffer) {
    constexpr std::array<D3DCOLOR, max_shader_inputs> zeros{};
    constexpr DWORD no_fvf = 0;
    Status status = buffer.create(device, no_fvf, sizeof zeros, 1);
    if (!status.ok())
        return status;
    return buffer.set(0, zeros.data(), 1);
}

void point_missing_feeds_at_zeros(std::vector<Feed>& feeds, const VertexBuffer& zeros) {
    for (std::size_t index = 0; index < feeds.size(); ++index) {
        Feed& feed = feeds[index];
        if (feed.buffer != nullptr)
            continue;
        feed.buffer = zeros.get();
        feed.stream_offset = 0;
        feed.stride = 0; // Every vertex reads the same bytes.
        feed.offset = static_cast<WORD>(index * sizeof(D3DCOLOR));
        feed.type = D3DDECLTYPE_D3DCOLOR;
    }
}

/// The number of the stream that the feed reads.
WORD find_or_add_stream(std::vector<ShaderStream>& streams, const Feed& feed) {
    for (std::size_t number = 0; number < streams.size(); ++number) {
        const ShaderStream& stream = streams[number];
        if (stream.buffer == feed.buffer && stream.offset == feed.stream_offset && stream.stride == feed.stride)
            return static_cast<WORD>(number);
    }
    streams.push_back({feed.buffer, feed.stream_offset, feed.stride});
    return static_cast<WORD>(streams.size() - 1);
}

/// Feeds with the same source share a stream. Streams are numbered in the order of their first feeds.
ShaderLayout layout_of_feeds(const std::vector<Feed>& feeds) {
    ShaderLayout layout;
    for (const Feed& feed : feeds) {
        D3DVERTEXELEMENT9 element{};
        element.Stream = find_or_add_stream(layout.streams, feed);
        element.Offset = feed.offset;
        element.Type = feed.type;
        element.Method = D3DDECLMETHOD_DEFAULT;
        element.Usage = static_cast<BYTE>(feed.usage);
        element.UsageIndex = feed.usage_index;
        layout.elements.push_back(element);
    }

    // Direct3D wants the elements ordered by stream, then by offset.
    const auto precedes = [](const D3DVERTEXELEMENT9& a, const D3DVERTEXELEMENT9& b) {
        return std::tie(a.Stream, a.Offset) < std::tie(b.Stream, b.Offset);
    };
    std::sort(layout.elements.begin(), layout.elements.end(), precedes);
    layout.elements.push_back(D3DDECL_END());
    return layout;
}

Status check_shader_caps(const D3DCAPS9& caps, const ShaderLayout& layout) {
    if (caps.VertexShaderVersion < D3DVS_VERSION(2, 0))
        return {D3DERR_NOTAVAILABLE,
                "this needs shader model 2, which the device lacks; rebuild the pack with --layout fixed"};
    if (layout.streams.size() > caps.MaxStreams)
        return {
            D3DERR_NOTAVAILABLE,
            "the built-in shaders need more vertex streams than the device has; rebuild the pack with --layout fixed"};
    return {};
}

std::string declaration_key(const std::vector<D3DVERTEXELEMENT9>& elements) {
    return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(D3DVERTEXELEMENT9)};
}

} // namespace

Feed feed_of(const DevicePack& loaded, const pack::AttributeReader& input, D3DDECLUSAGE usage, BYTE usage_index) {
    Feed feed{usage, usage_index};
    if (!input)
        return feed;
    assert(input.stream.buffer < loaded.vertex_buffers.size());
    feed.buffer = loaded.vertex_buffers[input.stream.buffer].get();
    feed.stream_offset = input.stream.offset;
    feed.stride = input.stream.stride;
    feed.offset = input.element->offset;
    feed.type = static_cast<BYTE>(input.element->type);
    return feed;
}

std::array<Float4, 2> restoring(const pack::AttributeReader& input, const Float4& fallback) {
    Float4 scale{};
    Float4 offset = fallback;
    if (input) {
        for (std::size_t component = 0; component < input.attribute->component_count; ++component) {
            scale[component] = input.attribute->scale[component];
            offset[component] = input.attribute->offset[component];
        }
    }
    return {scale, offset};
}

void set_matrix(IDirect3DDevice9& device, UINT first_register, const D3DMATRIX& matrix, UINT column_count) {
    std::array<Float4, 4> columns;
    assert(column_count <= columns.size());
    for (std::size_t column = 0; column < columns.size(); ++column)
        columns[column] = {matrix.m[0][column], matrix.m[1][column], matrix.m[2][column], matrix.m[3][column]};
    device.SetVertexShaderConstantF(first_register, columns[0].data(), column_count);
}

std::vector<Feed> bind_shader_material(DeviceStates& states, const Scene& scene, const DevicePack& loaded,
                                       const Shading& shading, const pack::AttributeReader& next_position,
                                       const pack::AttributeReader& next_normal) {
    assert(shading.surface.material != nullptr);
    const Inputs& inputs = shading.inputs;
    AttributeConstants attributes{};
    attributes.position = restoring(inputs.position);
    attributes.next_position = restoring(next_position);
    attributes.normal = restoring(inputs.normal, {0, 1, 0, 0}); // The shader normalises it, so it must not be zero.
    attributes.next_normal = restoring(next_normal); // If absent it is zero, and blending to that keeps the direction.
    attributes.color = color_constants(shading);

    const bool is_lit = static_cast<bool>(inputs.normal);
    set_constants(states.device, registers::position, attributes);
    set_constants(states.device, registers::uv, uv_constants(inputs));
    set_matrix(states.device, registers::view_projection, multiply(scene.view, scene.projection), 4);
    set_lighting_constants(states.device, scene, *shading.surface.material, is_lit);
    bind_plain_stages(states, shading.surface.texture != nullptr);
    ignore_alpha_of_opaque_texture(states, shading.surface);

    return {
        feed_of(loaded, inputs.position, D3DDECLUSAGE_POSITION, 0), // v0
        feed_of(loaded, inputs.normal, D3DDECLUSAGE_NORMAL, 0),     // v1
        feed_of(loaded, inputs.color, D3DDECLUSAGE_COLOR, 0),       // v2
        feed_of(loaded, inputs.uv, D3DDECLUSAGE_TEXCOORD, 0),       // v3
        feed_of(loaded, next_position, D3DDECLUSAGE_POSITION, 1),   // v4
        feed_of(loaded, next_normal, D3DDECLUSAGE_NORMAL, 1),       // v5
    };
}

Status ShaderCache::bind(DeviceStates& states, const D3DCAPS9& caps, const DWORD* shader, std::vector<Feed> feeds,
                         UINT& stream_count) {
    if (zeros_.size() == 0) {
        Status status = create_zero_buffer(states.device, zeros_);
        if (!status.ok())
            return status;
    }
    point_missing_feeds_at_zeros(feeds, zeros_);
    const ShaderLayout layout = layout_of_feeds(feeds);
    Status status = check_shader_caps(caps, layout);
    if (!status.ok())
        return status;

    ComPtr<IDirect3DVertexShader9>& vertex_shader = shaders_[shader];
    ComPtr<IDirect3DVertexDeclaration9>& declaration = declarations_[declaration_key(layout.elements)];
    HRESULT result = S_OK;
    if (!vertex_shader)
        result = states.device.CreateVertexShader(shader, Receive(vertex_shader));
    if (SUCCEEDED(result) && !declaration)
        result = states.device.CreateVertexDeclaration(layout.elements.data(), Receive(declaration));

    states.set_shader(vertex_shader.get());
    states.set_declaration(declaration.get());
    stream_count = static_cast<UINT>(layout.streams.size());
    for (UINT number = 0; number < stream_count; ++number) {
        const ShaderStream& stream = layout.streams[number];
        states.set_stream(number, stream.buffer, stream.offset, stream.stride);
    }
    return status_of(result, "create a built-in shader");
}

} // namespace meshc::runtime
