#include "lib/runtime/cpu_skinning.h"

#include "formats/pack/precise_vector.h"

#include <cstddef>

namespace meshc::runtime::detail {
namespace {

using pack::AttributeReader;
using pack::ElementType;
using pack::Float3;
using pack::Float4;
using Uv = std::array<float, 2>;

/// The first stream, which fixed function can read.
struct DeformedVertex {
    pack::MorphVertex position_and_normal;
    D3DCOLOR color;
    Uv uv;
};
constexpr DWORD deformed_fvf = D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_DIFFUSE | D3DFVF_TEX1;

/// The second stream, for a part with maps.
struct MapInputs {
    Float4 tangent;
    std::array<Uv, map_roles.size()> uvs;
};

/// Describes one member of those vertices as a pack would.
struct DeformedInput {
    pack::Attribute attribute;
    pack::Element element;
};

constexpr DeformedInput describe(std::uint16_t stream, std::size_t offset, ElementType type, std::uint16_t components) {
    DeformedInput input{};
    input.attribute.component_count = components;
    input.attribute.scale = {1, 1, 1, 1};
    input.element.stream = stream;
    input.element.offset = static_cast<std::uint16_t>(offset);
    input.element.type = type;
    return input;
}

constexpr DeformedInput position_input = describe(0, offsetof(pack::MorphVertex, position), ElementType::float3, 3);
constexpr DeformedInput normal_input = describe(0, offsetof(pack::MorphVertex, normal), ElementType::float3, 3);
constexpr DeformedInput color_input = describe(0, offsetof(DeformedVertex, color), ElementType::d3dcolor, 4);
constexpr DeformedInput uv_input = describe(0, offsetof(DeformedVertex, uv), ElementType::float2, 2);
constexpr DeformedInput tangent_input = describe(1, offsetof(MapInputs, tangent), ElementType::float4, 4);
constexpr std::array<DeformedInput, map_roles.size()> map_uv_inputs = {
    describe(1, offsetof(MapInputs, uvs), ElementType::float2, 2),
    describe(1, offsetof(MapInputs, uvs) + sizeof(Uv), ElementType::float2, 2),
    describe(1, offsetof(MapInputs, uvs) + 2 * sizeof(Uv), ElementType::float2, 2),
};

/// It can be bound, but not read.
AttributeReader reader_of(const DeformedInput& input) {
    AttributeReader reader;
    reader.attribute = &input.attribute;
    reader.element = &input.element;
    return reader;
}

/// Every input that the deformed vertices have.
PartInputs all_deformed_inputs(bool with_maps) {
    PartInputs inputs;
    inputs.position = reader_of(position_input);
    inputs.normal = reader_of(normal_input);
    inputs.color = reader_of(color_input);
    inputs.diffuse.uv = reader_of(uv_input);
    inputs.has_maps = with_maps;
    if (!with_maps)
        return inputs;
    inputs.tangent = reader_of(tangent_input);
    for (std::size_t map = 0; map < inputs.maps.size(); ++map)
        inputs.maps[map].uv = reader_of(map_uv_inputs[map]);
    return inputs;
}

/// Those that the stored vertices have too, with the part's textures.
PartInputs deformed_inputs(const PartInputs& stored, bool with_maps) {
    PartInputs inputs = all_deformed_inputs(with_maps);
    if (!stored.normal)
        inputs.normal = {};
    if (!stored.color)
        inputs.color = {};
    if (!stored.diffuse.uv)
        inputs.diffuse.uv = {};
    inputs.diffuse.slot = stored.diffuse.slot;
    inputs.diffuse.filter = stored.diffuse.filter;
    for (std::size_t map = 0; with_maps && map < inputs.maps.size(); ++map) {
        inputs.maps[map].slot = stored.maps[map].slot;
        inputs.maps[map].filter = stored.maps[map].filter;
    }
    return inputs;
}

Float3 xyz_of(const Float4& value) {
    return {value[0], value[1], value[2]};
}

Uv uv_at(const AttributeReader& uvs, std::uint32_t index) {
    const Float4 value = uvs(index);
    return {value[0], value[1]};
}

/// A position or a normal, interpolated by `blend` towards its value in the next level of detail, if it has one.
Float3 geomorphed(const AttributeReader& current, const AttributeReader& next, std::uint32_t index, float blend) {
    const Float4 from = current(index);
    const Float4 to = next(index, from);
    return xyz_of(pack::mix(pack::Property::translation, from, to, blend));
}

DeformedVertex deformed_vertex(const PartInputs& inputs, const pack::Deformer& deform, std::uint32_t index,
                               float blend) {
    const Float3 position = geomorphed(inputs.position, inputs.next_position, index, blend);
    const Float3 normal = geomorphed(inputs.normal, inputs.next_normal, index, blend);
    const Float4 color = inputs.color(index, {1, 1, 1, 1});

    DeformedVertex vertex{};
    vertex.position_and_normal = deform(index, {position, normal});
    pack::encode_element(ElementType::d3dcolor, color, reinterpret_cast<unsigned char*>(&vertex.color));
    vertex.uv = uv_at(inputs.diffuse.uv, index);
    return vertex;
}

/// -1 if a stored binormal points against cross(normal, tangent), and otherwise 1.
float binormal_sign(const Float4& normal, const Float4& tangent, const Float4& binormal) {
    const double volume = pack::detail::determinant({xyz_of(binormal), xyz_of(normal), xyz_of(tangent), {}});
    return volume < 0 ? -1.0F : 1.0F;
}

MapInputs map_inputs_at(const PartInputs& inputs, const pack::Deformer& deform, std::uint32_t index) {
    const Float4 tangent = inputs.tangent(index, {0, 0, 0, 1});
    const Float3 skinned = deform.skin_direction(index, xyz_of(tangent));
    const float sign = tangent[3] * binormal_sign(inputs.normal(index), tangent, inputs.binormal(index));

    MapInputs vertex{};
    vertex.tangent = {skinned[0], skinned[1], skinned[2], sign};
    for (std::size_t map = 0; map < vertex.uvs.size(); ++map)
        vertex.uvs[map] = uv_at(inputs.maps[map].uv, index);
    return vertex;
}

/// Enough for any part of any level, so that a buffer does not grow as the model comes nearer.
std::uint32_t max_end_index(const pack::Pack& records, const pack::Model& model) {
    std::uint32_t end_index = 0;
    for (const pack::Level& level : records.levels[model.levels]) {
        for (const pack::Part& part : records.parts[level.parts]) {
            if (pack::detail::is_deformable(part))
                end_index = (std::max)(end_index, part.min_index + part.vertex_span);
        }
    }
    return end_index;
}

/// Writes `vertex_at(index)` for each of the part's indices, at that index. The buffer grows if it is too small.
template <class VertexAt>
Status fill_stream(DeviceStates& states, const PartDraw& draw, DWORD fvf, VertexAt vertex_at, VertexBuffer& buffer,
                   BoundStream& stream) {
    using Vertex = decltype(vertex_at(0));
    const pack::Part& part = draw.part;
    const std::uint32_t end_index = part.min_index + part.vertex_span;
    if (buffer.size() < end_index) {
        const std::uint32_t capacity = (std::max)(end_index, max_end_index(draw.loaded.records, draw.model));
        states.unbind(buffer.get());
        Status status = buffer.create(states.device, fvf, sizeof(Vertex), capacity, VertexBuffer::Usage::dynamic);
        if (!status.ok())
            return status;
    }
    const VertexBuffer::Lock lock = buffer.lock(0, buffer.size());
    if (!lock)
        return {D3DERR_INVALIDCALL, "cannot lock the buffer of deformed vertices"};

    auto* vertices = lock.as<Vertex>();
    for (std::uint32_t index = part.min_index; index < end_index; ++index)
        vertices[index] = vertex_at(index);
    stream = {buffer.get(), 0, sizeof(Vertex)};
    return {};
}

/// Gives the weighted sum of a part's sparse morphs at each index, in rising order. It works a block at a time, so
/// that it needs no memory from the heap.
class SparseMorphSums {
public:
    SparseMorphSums(const PartDraw& draw, const std::vector<float>& weights) : draw_(draw), weights_(weights) {}

    pack::MorphVertex operator()(std::uint32_t index) {
        if (index - block_.first >= block_.count)
            sum_block(index);
        return sums_[index - block_.first];
    }

private:
    static constexpr std::uint32_t block_size = 512;

    void sum_block(std::uint32_t first) {
        const pack::Pack& records = draw_.loaded.records;
        const std::uint32_t end_index = draw_.part.min_index + draw_.part.vertex_span;
        block_ = {first, (std::min)(block_size, end_index - first)};
        sums_.fill({});
        for (const pack::MorphStream& stream : records.morph_streams[draw_.part.morph_streams]) {
            const float weight = weights_[stream.morph];
            if (stream.is_sparse() && weight != 0)
                pack::add_morph(records, stream, weight, block_, sums_.data());
        }
    }

    const PartDraw& draw_;
    const std::vector<float>& weights_;
    pack::Range block_{};
    std::array<pack::MorphVertex, block_size> sums_{};
};

} // namespace

Status sum_sparse_morphs(PartRenderer& renderer, const PartDraw& draw, const std::vector<float>& morph_weights,
                         BoundStream& stream) {
    constexpr DWORD no_fvf = 0;
    SparseMorphSums sums(draw, morph_weights);
    return fill_stream(renderer.states, draw, no_fvf, std::ref(sums), renderer.characters.morph_sums, stream);
}

Status draw_skinned_on_cpu(PartRenderer& renderer, const PartDraw& draw, const Deformation& deformation) {
    const pack::Pack& records = draw.loaded.records;
    const PartInputs stored = inputs_of(records, draw.model, draw.part, draw.variant);
    const bool with_maps = stored.has_maps && renderer.has_pixel_shaders();
    CharacterMemory& memory = renderer.characters;
    memory.deformer.reset(records, draw.model, draw.part, deformation.pose, deformation.morph_weights);

    std::array<BoundStream, 2> streams;
    const auto vertex_at = [&](std::uint32_t at) { return deformed_vertex(stored, memory.deformer, at, draw.blend); };
    Status status = fill_stream(renderer.states, draw, deformed_fvf, vertex_at, memory.vertices, streams[0]);
    if (status.ok() && with_maps) {
        constexpr DWORD no_fvf = 0;
        const auto inputs_at = [&](std::uint32_t at) { return map_inputs_at(stored, memory.deformer, at); };
        status = fill_stream(renderer.states, draw, no_fvf, inputs_at, memory.map_inputs, streams[1]);
    }
    if (!status.ok())
        return status;

    ShaderLayouts& layouts = with_maps ? memory.layouts_with_maps : memory.layouts;
    if (layouts.plain.declaration == nullptr && renderer.has_shaders())
        plain_shader_inputs(all_deformed_inputs(with_maps)).build(renderer.states.device, layouts.plain);

    const PartBinding binding{&draw.model, deformed_inputs(stored, with_maps), &layouts};
    VertexSource source{binding};
    source.replacement = streams.data();
    source.replacement_fvf = deformed_fvf;
    return renderer.draw_from(draw, source);
}

} // namespace meshc::runtime::detail
