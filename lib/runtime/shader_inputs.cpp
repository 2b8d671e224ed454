#include "lib/runtime/shader_inputs.h"

#include "lib/runtime/shader_constants.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <string>

namespace meshc::runtime {
namespace {

using detail::StreamOrigin;
using pack::Float4;

/// Feeds with the same source share a stream, whose origin is the index of the first of them.
detail::LayoutBuilder layout_of_feeds(const std::vector<Feed>& feeds) {
    detail::LayoutBuilder builder;
    for (const Feed& feed : feeds) {
        if (feed.buffer == nullptr) {
            builder.add_zeros(feed.usage, feed.usage_index);
            continue;
        }
        const auto has_same_source = [&](const Feed& other) {
            return other.buffer == feed.buffer && other.stream_offset == feed.stream_offset &&
                   other.stride == feed.stride;
        };
        const auto first = std::find_if(feeds.begin(), feeds.end(), has_same_source) - feeds.begin();
        const StreamOrigin origin{StreamOrigin::Kind::extra, static_cast<std::uint8_t>(first)};
        builder.add(feed.usage, feed.usage_index, origin, feed.offset, feed.type);
    }
    return builder;
}

std::string layout_key(const detail::LayoutBuilder& builder) {
    return {reinterpret_cast<const char*>(builder.elements()), builder.element_count() * sizeof(D3DVERTEXELEMENT9)};
}

/// Sets the registers from `first` up to, but not including, `end`.
void set_registers(IDirect3DDevice9& device, const detail::CommonConstants& constants, UINT first, UINT end) {
    const auto* all = reinterpret_cast<const Float4*>(&constants);
    device.SetVertexShaderConstantF(first, all[first].data(), end - first);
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
    const std::array<Float4, 4> columns = detail::columns_of(matrix);
    assert(column_count <= columns.size());
    device.SetVertexShaderConstantF(first_register, columns[0].data(), column_count);
}

std::vector<Feed> bind_shader_material(DeviceStates& states, const Scene& scene, const DevicePack& loaded,
                                       const Shading& shading, const pack::AttributeReader& next_position,
                                       const pack::AttributeReader& next_normal) {
    assert(shading.surface.material != nullptr);
    const Inputs& inputs = shading.inputs;
    detail::CommonConstants constants = detail::scene_constants(scene);
    detail::add_shading(scene, shading, next_position, next_normal, constants);
    set_registers(states.device, constants, registers::view_projection, registers::world);
    set_registers(states.device, constants, registers::position, registers::blend);
    set_registers(states.device, constants, registers::lights, registers::first_free);
    detail::set_light_loop(states.device, inputs.normal ? detail::light_count_of(scene) : 0);
    detail::bind_shader_stages(states, shading.surface);

    return {
        feed_of(loaded, inputs.position, D3DDECLUSAGE_POSITION, 0), // v0
        feed_of(loaded, inputs.normal, D3DDECLUSAGE_NORMAL, 0),     // v1
        feed_of(loaded, inputs.color, D3DDECLUSAGE_COLOR, 0),       // v2
        feed_of(loaded, inputs.uv, D3DDECLUSAGE_TEXCOORD, 0),       // v3
        feed_of(loaded, next_position, D3DDECLUSAGE_POSITION, 1),   // v4
        feed_of(loaded, next_normal, D3DDECLUSAGE_NORMAL, 1),       // v5
    };
}

Status ShaderCache::bind(DeviceStates& states, const D3DCAPS9& caps, const DWORD* shader,
                         std::vector<Feed> feeds, // NOLINT(performance-unnecessary-value-param): a released signature
                         UINT& stream_count) {
    if (feeds.size() > pack::max_elements)
        return {E_INVALIDARG, "a declaration has at most 64 elements"};
    const detail::LayoutBuilder builder = layout_of_feeds(feeds);
    Status status = detail::check_shader_caps(caps, builder.stream_count());
    if (status.ok())
        status = detail::create_zero_vertex(states.device, zeros_);
    if (!status.ok())
        return status;

    ComPtr<IDirect3DVertexShader9>& vertex_shader = shaders_[shader];
    ComPtr<IDirect3DVertexDeclaration9>& declaration = declarations_[layout_key(builder)];
    HRESULT result = S_OK;
    if (!vertex_shader)
        result = states.device.CreateVertexShader(shader, Receive(vertex_shader));
    if (SUCCEEDED(result) && !declaration)
        result = states.device.CreateVertexDeclaration(builder.elements(), Receive(declaration));

    states.set_shader(vertex_shader.get());
    states.set_declaration(declaration.get());
    stream_count = builder.stream_count();
    for (UINT number = 0; number < stream_count; ++number) {
        const StreamOrigin origin = builder.stream(number);
        const Feed& feed = feeds[origin.index];
        if (origin.kind == StreamOrigin::Kind::zeros)
            states.set_stream(number, zeros_.get(), 0, 0);
        else
            states.set_stream(number, feed.buffer, feed.stream_offset, feed.stride);
    }
    return status_of(result, "create a shader");
}

namespace detail {

Status check_shader_caps(const D3DCAPS9& caps, UINT stream_count) {
    if (caps.VertexShaderVersion < D3DVS_VERSION(2, 0))
        return {D3DERR_NOTAVAILABLE,
                "this needs shader model 2, which the device lacks; rebuild the pack with --layout fixed"};
    if (stream_count > caps.MaxStreams || stream_count > pack::max_streams)
        return {
            D3DERR_NOTAVAILABLE,
            "the built-in shaders need more vertex streams than the device has; rebuild the pack with --layout fixed"};
    return {};
}

Status create_zero_vertex(IDirect3DDevice9& device, VertexBuffer& buffer) {
    if (buffer.size() > 0)
        return {};
    constexpr std::array<BYTE, LayoutBuilder::zero_vertex_size> zeros{};
    constexpr DWORD no_fvf = 0;
    Status status = buffer.create(device, no_fvf, sizeof zeros, 1);
    if (!status.ok())
        return status;
    return buffer.set(0, zeros.data(), 1);
}

} // namespace detail
} // namespace meshc::runtime
