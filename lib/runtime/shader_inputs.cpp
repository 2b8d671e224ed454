#include "lib/runtime/shader_inputs.h"

#include <algorithm>
#include <cfloat>

namespace meshc::runtime {
namespace {

using pack::Float4;

Float4 times(const D3DCOLORVALUE& light, const Float4& color) {
    return {light.r * color[0], light.g * color[1], light.b * color[2], 0};
}

std::array<Float4, 5> light_registers(const D3DLIGHT9& light, const pack::Material& material) {
    const auto [x, y, z] = light.Direction;
    std::array<Float4, 5> set = {{{-x, -y, -z, 0},
                                  {1, 0, 0, FLT_MAX},
                                  {0, 0, 0, 1},
                                  times(light.Diffuse, {1, 1, 1}),
                                  times(light.Specular, material.lighting.specular)}};
    set[3][3] = 1;
    if (light.Type != D3DLIGHT_DIRECTIONAL) {
        set[0] = {light.Position.x, light.Position.y, light.Position.z, 1};
        set[1] = {light.Attenuation0, light.Attenuation1, light.Attenuation2, light.Range};
    }
    if (light.Type == D3DLIGHT_SPOT) { // 0 at the outer cone and 1 at the inner.
        const float outer = std::cos(light.Phi / 2), span = std::max(std::cos(light.Theta / 2) - outer, 1e-6F),
                    scale = -1 / (span * std::hypot(x, y, z));
        set[2] = {x * scale, y * scale, z * scale, -outer / span};
        set[3][3] = light.Falloff;
    }
    return set;
}

void bind_lights(IDirect3DDevice9& device, const Scene& scene, const pack::Material& material, bool lit) {
    const auto count = lit ? static_cast<UINT>(std::min<std::size_t>(scene.lights.size(), max_lights)) : 0;
    D3DCOLORVALUE ambient{scene.ambient[0], scene.ambient[1], scene.ambient[2], 0};
    for (UINT index = 0; index < count; ++index) {
        const D3DLIGHT9& light = scene.lights[index];
        device.SetVertexShaderConstantF(registers::lights + 5 * index, light_registers(light, material)[0].data(), 5);
        if (light.Type == D3DLIGHT_DIRECTIONAL)
            ambient = {ambient.r + light.Ambient.r, ambient.g + light.Ambient.g, ambient.b + light.Ambient.b, 0};
    }
    const std::array<int, 4> loop = {static_cast<int>(count), registers::lights, 5, 0};
    device.SetVertexShaderConstantI(0, loop.data(), 1);

    const pack::Float3 eye = eye_of(scene.view);
    std::array<Float4, 2> terms = {{{eye[0], eye[1], eye[2], material.lighting.power}, {}}};
    for (std::size_t at = 0; lit && at < 3; ++at)
        terms[1][at] = times(ambient, material.lighting.ambient)[at] + material.lighting.emissive[at];
    device.SetVertexShaderConstantF(registers::eye, terms[0].data(), 2);
}

} // namespace

Feed feed_of(const DevicePack& loaded, const pack::AttributeReader& input, D3DDECLUSAGE usage, BYTE usage_index) {
    if (!input)
        return {usage, usage_index};
    return {usage,
            usage_index,
            loaded.vertex_buffers[input.stream.buffer].get(),
            input.stream.offset,
            input.stream.stride,
            input.element->offset,
            static_cast<BYTE>(input.element->type)};
}

std::array<Float4, 2> restoring(const pack::AttributeReader& input, const Float4& fallback) {
    std::array<Float4, 2> pair = {{{}, fallback}};
    for (std::size_t at = 0; input && at < input.attribute->component_count; ++at)
        std::tie(pair[0][at], pair[1][at]) = std::tie(input.attribute->scale[at], input.attribute->offset[at]);
    return pair;
}

void set_matrix(IDirect3DDevice9& device, UINT first_register, const D3DMATRIX& matrix, UINT columns) {
    std::array<Float4, 4> transposed;
    for (std::size_t column = 0; column < 4; ++column)
        transposed[column] = {matrix.m[0][column], matrix.m[1][column], matrix.m[2][column], matrix.m[3][column]};
    device.SetVertexShaderConstantF(first_register, transposed[0].data(), columns);
}

std::vector<Feed> bind_shader_material(DeviceStates& states, const Scene& scene, const DevicePack& loaded,
                                       const Shading& shading, const pack::AttributeReader& next_position,
                                       const pack::AttributeReader& next_normal) {
    const auto& [surface, inputs] = shading;
    std::array<Float4, 2> color = restoring(inputs.color, {1, 1, 1, 1});
    Float4 tint = inputs.color ? surface.material->vertex_tint : surface.material->lighting.diffuse;
    tint[3] *= surface.opacity;
    for (Float4& row : color)
        std::transform(row.begin(), row.end(), tint.begin(), row.begin(), std::multiplies<>());
    // With no normal to go to, a vertex keeps its own: blending towards zero would leave its direction alone.
    const std::array<std::array<Float4, 2>, 5> pairs = {restoring(inputs.position), restoring(next_position),
                                                        restoring(inputs.normal, {0, 1, 0, 0}), restoring(next_normal),
                                                        color};
    const auto [u, v] = uv_rows(inputs);
    const std::array<Float4, 3> uv = {{{u[0], u[1], u[2], u[3]}, {v[0], v[1], v[2], v[3]}, {u[4], v[4], 0, 0}}};
    states.device.SetVertexShaderConstantF(registers::position, pairs[0][0].data(), 10);
    states.device.SetVertexShaderConstantF(registers::uv, uv[0].data(), 3);
    set_matrix(states.device, registers::view_projection, multiply(scene.view, scene.projection), 4);
    bind_lights(states.device, scene, *surface.material, static_cast<bool>(inputs.normal));
    bind_plain_stages(states, surface.texture != nullptr);
    return {
        feed_of(loaded, inputs.position, D3DDECLUSAGE_POSITION),  feed_of(loaded, inputs.normal, D3DDECLUSAGE_NORMAL),
        feed_of(loaded, inputs.color, D3DDECLUSAGE_COLOR),        feed_of(loaded, inputs.uv, D3DDECLUSAGE_TEXCOORD),
        feed_of(loaded, next_position, D3DDECLUSAGE_POSITION, 1), feed_of(loaded, next_normal, D3DDECLUSAGE_NORMAL, 1)};
}

Status ShaderCache::bind(DeviceStates& states, const D3DCAPS9& caps, const DWORD* shader, std::vector<Feed> feeds,
                         UINT& stream_count) {
    constexpr std::array<float, 16> zeros{}; // One for each input. A stride of 0 repeats them for every vertex.
    if (zeros_.size() == 0) {
        if (Status status = zeros_.create(states.device, DWORD{0}, sizeof zeros, 1); !status.ok())
            return status;
        if (Status status = zeros_.set(0, &zeros, 1); !status.ok())
            return status;
    }

    std::vector<std::tuple<IDirect3DVertexBuffer9*, UINT, UINT>> streams;
    std::vector<D3DVERTEXELEMENT9> elements;
    for (Feed& feed : feeds) {
        if (feed.buffer == nullptr)
            feed = {feed.usage,          feed.usage_index, zeros_.get(), 0, 0, static_cast<WORD>(4 * elements.size()),
                    D3DDECLTYPE_D3DCOLOR};
        const std::tuple source(feed.buffer, feed.stream_offset, feed.stride);
        const auto stream = static_cast<WORD>(std::find(streams.begin(), streams.end(), source) - streams.begin());
        if (stream == streams.size())
            streams.push_back(source);
        elements.push_back(
            {stream, feed.offset, feed.type, D3DDECLMETHOD_DEFAULT, static_cast<BYTE>(feed.usage), feed.usage_index});
    }
    if (caps.VertexShaderVersion < D3DVS_VERSION(2, 0))
        return {D3DERR_NOTAVAILABLE,
                "this needs shader model 2, which the device lacks; rebuild the pack with --layout fixed"};
    if (streams.size() > caps.MaxStreams)
        return {
            D3DERR_NOTAVAILABLE,
            "the built-in shaders need more vertex streams than the device has; rebuild the pack with --layout fixed"};
    std::sort(elements.begin(), elements.end(),
              [](const auto& a, const auto& b) { return std::tie(a.Stream, a.Offset) < std::tie(b.Stream, b.Offset); });
    elements.push_back({0xFF, 0, D3DDECLTYPE_UNUSED, 0, 0, 0});

    auto& made_shader = shaders_[shader];
    auto& declaration =
        declarations_[{reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof elements[0]}];
    HRESULT result = made_shader ? S_OK : states.device.CreateVertexShader(shader, Receive(made_shader));
    if (SUCCEEDED(result) && !declaration)
        result = states.device.CreateVertexDeclaration(elements.data(), Receive(declaration));
    states.set_shader(made_shader.get());
    states.set_declaration(declaration.get());
    stream_count = 0;
    for (const auto& [buffer, offset, stride] : streams)
        states.set_stream(stream_count++, buffer, offset, stride);
    return status_of(result, "create a built-in shader");
}

} // namespace meshc::runtime
