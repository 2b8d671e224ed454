// Each `check` gives the rule that its record breaks, or null. It may rely on the sections checked before it.
#include "formats/pack/validate.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/pack/precise_vector.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace meshc::pack {
namespace {

constexpr const char* bad_name = "its name lies outside the strings";
constexpr const char* not_finite = "it holds a number that is not finite";

constexpr std::uint32_t max_mip_count = 15; // Of a texture of `max_texture_side`.
constexpr std::uint32_t max_uv_sets = 8;

bool finite(float value) {
    return std::isfinite(value);
}

template <class T, std::size_t count>
bool finite(const std::array<T, count>& values) {
    return std::all_of(values.begin(), values.end(), [](const T& value) { return finite(value); });
}

bool finite(const Bounds& bounds) {
    return finite(bounds.min) && finite(bounds.max) && finite(bounds.center) && finite(bounds.radius);
}

bool finite(const Lighting& lighting) {
    return finite(lighting.diffuse) && finite(lighting.ambient) && finite(lighting.specular) &&
           finite(lighting.emissive) && finite(lighting.power);
}

const char* check_data(const Pack& pack, std::uint32_t offset, std::uint32_t size) {
    if (size == 0 || offset % section_alignment != 0 || !pack.data.holds({offset, size}))
        return "its bytes are empty, misaligned or outside the data section";
    return nullptr;
}

const char* check(const Pack& pack, const VertexBuffer& buffer) {
    return check_data(pack, buffer.offset, buffer.size);
}

const char* check(const Pack& pack, const IndexBuffer& buffer) {
    if ((buffer.index_size != 2 && buffer.index_size != 4) || buffer.size % buffer.index_size != 0)
        return "it is not a whole number of 2-byte or 4-byte indices";
    return check_data(pack, buffer.offset, buffer.size);
}

const char* check(const Pack& pack, const Declaration& declaration) {
    const auto [first, count] = declaration.elements;
    if (count == 0 || count > max_elements || !pack.elements.holds({first, count + 1}))
        return "it needs 1 to 64 elements and a terminator, inside their section";
    const Element* elements = &pack.elements[first];
    if (std::memcmp(&elements[count], &end_of_elements, sizeof(Element)) != 0)
        return "its elements do not end in D3DDECL_END";
    if (declaration.stream_count > max_streams || declaration.stream_count != elements[count - 1].stream + 1U)
        return "its stream count does not match its elements";
    for (std::uint32_t index = 0; index < count; ++index) {
        const Element& element = elements[index];
        if (const char* rule = broken_element_rule(elements, index))
            return rule;
        if (element.offset + element_size(element.type) > declaration.strides[element.stream])
            return "an element reaches past its stream's stride";
    }
    for (std::uint32_t stream = 0; stream < declaration.stream_count; ++stream)
        if (declaration.strides[stream] == 0 || declaration.strides[stream] % 4 != 0)
            return "a stride is not a positive multiple of 4";
    if (declaration.fvf != fvf_code(elements, count, declaration.strides[0]))
        return "its FVF code does not match its elements";
    return nullptr;
}

const char* check(const Pack& pack, const Texture& texture) {
    if (texture.name >= pack.strings.size())
        return bad_name;
    if (texture.storage > TextureStorage::named)
        return "its storage is unknown";
    if (texture.storage == TextureStorage::named)
        return nullptr;

    const bool is_dxt = texture.format == TextureFormat::dxt1 || texture.format == TextureFormat::dxt5;
    if (!is_dxt && texture.format != TextureFormat::a8r8g8b8 && texture.format != TextureFormat::x8r8g8b8)
        return "its format is unknown";
    const auto [shorter, longer] = std::minmax(texture.width, texture.height);
    const bool has_whole_blocks = shorter % 4 == 0 && longer % 4 == 0;
    if (shorter == 0 || longer > max_texture_side || (is_dxt && !has_whole_blocks))
        return "its sides must be 1 to 16384, and multiples of 4 for DXT";
    if (texture.mip_count == 0 || texture.mip_count > max_mip_count || (longer >> (texture.mip_count - 1)) == 0)
        return "its mip count does not suit its size";
    if (texture.storage == TextureStorage::external)
        return nullptr;

    if (texture.size != chain_size(texture.format, texture.width, texture.height, texture.mip_count))
        return "its size is not that of its mips";
    return check_data(pack, texture.offset, texture.size);
}

const char* check(const Pack& pack, const TextureSlot& slot) {
    const auto known = [](Wrap wrap) { return wrap >= Wrap::repeat && wrap <= Wrap::clamp; };
    if (slot.texture >= pack.textures.size())
        return "its texture does not exist";
    if (!known(slot.wrap_u) || !known(slot.wrap_v) || slot.uv_set >= max_uv_sets)
        return "its wrap mode or UV set is unknown";
    return nullptr;
}

const char* check(const Pack& pack, const Material& material) {
    if (material.name >= pack.strings.size())
        return bad_name;
    if (!finite(material.lighting) || !finite(material.vertex_tint))
        return not_finite;
    if (material.blend > Blend::blended || material.alpha_reference > 255)
        return "its blend mode or alpha reference is unknown";
    return pack.slots.holds(material.slots) ? nullptr : "its texture slots do not exist";
}

const char* check(const Pack& pack, const SlotSampler& sampler) {
    if (pack.samplers.size() != pack.slots.size())
        return "there must be one for each texture slot, or none";
    const bool is_known = sampler.filter == Filter::point || sampler.filter == Filter::linear;
    return is_known ? nullptr : "its filter is unknown";
}

const char* check(const Pack& pack, const EmissiveMap& map) {
    if (pack.emissive_maps.size() != pack.materials.size())
        return "there must be one for each material, or none";
    return finite(map.factor) ? nullptr : not_finite;
}

const char* check_split(const Pack& pack, std::uint32_t index) {
    if (pack.splits.size() != pack.materials.size())
        return "there must be one for each material, or none";
    const MaterialSplit& split = pack.splits[index];
    if (split.first == none)
        return nullptr;
    if (split.first > index)
        return "its first material comes after it";
    const MaterialSplit& first = pack.splits[split.first];
    if (first.first != split.first || first.source_number != split.source_number)
        return "its first material is not the first of the same source material";
    return nullptr;
}

const char* check_subsets(const Pack& pack, std::uint32_t index) {
    if (pack.subsets.size() != pack.models.size())
        return "there must be one for each model, or none";
    const Range row = pack.subsets[index].materials;
    if (!pack.materials.holds(row))
        return "its materials do not exist";
    const Range previous = index > 0 ? pack.subsets[index - 1].materials : Range{0, 0};
    if (row.first < previous.first + previous.count)
        return "its materials do not follow those of the model before";
    return nullptr;
}

/// Whether the determinant is negative. That of a singular matrix may be so by rounding, hence the tolerance.
bool mirrors(const Matrix& matrix) {
    constexpr double tolerance = 1e-5; // Relative to the product of the axes' lengths.
    double scale = 1;
    for (std::size_t axis = 0; axis < 3; ++axis)
        scale *= std::hypot(double{matrix[axis][0]}, double{matrix[axis][1]}, double{matrix[axis][2]});
    return detail::determinant(matrix) < -tolerance * scale;
}

const char* check(const Pack& /*pack*/, const Matrix& matrix) {
    if (!finite(matrix))
        return not_finite;
    return mirrors(matrix) ? "it mirrors, which would turn its part inside out" : nullptr;
}

const char* check(const Pack& pack, const Node& node) {
    if (node.name >= pack.strings.size())
        return bad_name;
    return finite(node.local) && finite(node.inverse_rest) ? nullptr : not_finite;
}

const char* check(const Pack& /*pack*/, const Attribute& attribute) {
    if (attribute.component_count == 0 || attribute.first_component + attribute.component_count > 4)
        return "its components lie outside the element";
    return finite(attribute.scale) && finite(attribute.offset) && finite(attribute.error) ? nullptr : not_finite;
}

const char* check(const Pack& pack, const BufferSwap& swap) {
    const Table<VertexBuffer>& buffers = pack.vertex_buffers;
    if (swap.from >= buffers.size() || swap.to >= buffers.size() || buffers[swap.from].size != buffers[swap.to].size)
        return "it does not name two vertex buffers of one size";
    return nullptr;
}

const char* check(const Pack& pack, const Variant& variant) {
    if (variant.name >= pack.strings.size())
        return bad_name;
    return pack.swaps.holds(variant.swaps) ? nullptr : "its buffer swaps do not exist";
}

const char* check(const Pack& /*pack*/, const Joint& joint) {
    return finite(joint.inverse_bind) ? nullptr : not_finite;
}

const char* check(const Pack& pack, const Morph& morph) {
    if (morph.name >= pack.strings.size())
        return bad_name;
    return finite(morph.rest_weight) ? nullptr : not_finite;
}

const char* check(const Pack& /*pack*/, const Key& key) {
    return finite(key.time) && finite(key.value) ? nullptr : not_finite;
}

const char* check(const Pack& pack, const Track& track) {
    if (track.property > Property::weight || track.keys.count == 0 || !pack.keys.holds(track.keys))
        return "its property is unknown, or its keys do not exist";
    const Table<Key> keys = pack.keys[track.keys];
    for (std::uint32_t key = 1; key < keys.size(); ++key)
        if (keys[key].time <= keys[key - 1].time)
            return "its keys' times do not rise";
    return nullptr;
}

const char* check(const Pack& pack, const Clip& clip) {
    if (clip.name >= pack.strings.size())
        return bad_name;
    if (!finite(clip.duration) || !finite(clip.bounds))
        return not_finite;
    return pack.tracks.holds(clip.tracks) ? nullptr : "its tracks do not exist";
}

const char* check(const Pack& /*pack*/, const SparseVertex& vertex) {
    return finite(vertex.offset.position) && finite(vertex.offset.normal) ? nullptr : not_finite;
}

const char* check_sparse_stream(const Pack& pack, std::uint32_t index) {
    const Range range = pack.sparse_streams[index].vertices;
    if (!pack.sparse_vertices.holds(range))
        return "its vertices do not exist";
    const Range previous = index > 0 ? pack.sparse_streams[index - 1].vertices : Range{0, 0};
    if (range.first < previous.first + previous.count)
        return "its vertices do not follow those of the stream before";
    const Table<SparseVertex> vertices = pack.sparse_vertices[range];
    for (std::uint32_t vertex = 1; vertex < vertices.size(); ++vertex)
        if (vertices[vertex].index <= vertices[vertex - 1].index)
            return "its vertices' indices do not rise";
    return nullptr;
}

const char* check_morph_streams(const Pack& pack, const Part& part) {
    if (!pack.joints.holds(part.joints) || !pack.morph_streams.holds(part.morph_streams))
        return "its joints or morph streams do not exist";
    const std::uint64_t size = (std::uint64_t{part.min_index} + part.vertex_span) * sizeof(MorphVertex);
    for (const MorphStream& stream : pack.morph_streams[part.morph_streams]) {
        if (stream.is_sparse()) {
            if (stream.offset >= pack.sparse_streams.size())
                return "a sparse morph stream does not exist";
        } else if (stream.buffer >= pack.vertex_buffers.size() || stream.offset % 4 != 0 ||
                   stream.offset + size > pack.vertex_buffers[stream.buffer].size) {
            return "a morph stream is misaligned, or runs past the end of its buffer";
        }
    }
    return nullptr;
}

const char* check_streams(const Pack& pack, const Part& part) {
    const Declaration& declaration = pack.declarations[part.declaration];
    if (!pack.streams.holds(part.streams) || part.streams.count != declaration.stream_count)
        return "it needs one stream for each of its declaration's";
    const std::uint64_t vertex_end = std::uint64_t{part.base_vertex} + part.min_index + part.vertex_span;
    for (std::uint32_t index = 0; index < part.streams.count; ++index) {
        const Stream& stream = pack.streams[part.streams.first + index];
        if (stream.buffer >= pack.vertex_buffers.size() || stream.stride != declaration.strides[index] ||
            stream.offset % 4 != 0)
            return "a stream has a wrong buffer, offset or stride";
        if (stream.offset + vertex_end * stream.stride > pack.vertex_buffers[stream.buffer].size)
            return "its vertex span runs past the end of a buffer";
    }
    return check_morph_streams(pack, part);
}

const char* check(const Pack& pack, const Part& part) {
    const bool matrix_is_valid = part.matrix == none || part.matrix < pack.matrices.size();
    if (part.material >= pack.materials.size() || part.declaration >= pack.declarations.size() || !matrix_is_valid)
        return "its material, declaration or matrix does not exist";
    if (part.primitive < Primitive::point_list || part.primitive > Primitive::triangle_fan)
        return "its primitive type is unknown";
    if (part.primitive_count == 0 || part.vertex_span == 0)
        return "it draws nothing";
    if (!finite(part.bounds))
        return not_finite;

    const std::uint64_t corners = corners_read(part.primitive, part.primitive_count);
    if (part.index_buffer == none) {
        if (part.min_index != 0 || part.start_index != 0 || part.vertex_span != corners)
            return "without indices, its span must be just the vertices that it draws";
    } else {
        if (part.primitive == Primitive::point_list)
            return "Direct3D cannot draw indexed points";
        if (part.index_buffer >= pack.index_buffers.size())
            return "its index buffer does not exist";
        const IndexBuffer& buffer = pack.index_buffers[part.index_buffer];
        if (part.start_index + corners > buffer.size / buffer.index_size)
            return "its indices run past the end of their buffer";
    }
    return check_streams(pack, part);
}

template <class Index>
bool indices_within_span(const unsigned char* buffer, const Part& part) {
    const auto* indices = reinterpret_cast<const Index*>(buffer) + part.start_index;
    const auto count = static_cast<std::size_t>(corners_read(part.primitive, part.primitive_count));
    // No branch and no early exit, so that the loop vectorises. An index below `min_index` wraps to a large number.
    std::uint32_t outside = 0;
    for (std::size_t corner = 0; corner < count; ++corner)
        outside |= indices[corner] - part.min_index >= part.vertex_span ? 1U : 0U;
    return outside == 0;
}

bool same_indices(const Part& a, const Part& b) {
    return a.index_buffer == b.index_buffer && a.start_index == b.start_index && a.primitive == b.primitive &&
           a.primitive_count == b.primitive_count && a.min_index == b.min_index && a.vertex_span == b.vertex_span;
}

/// `previous` has passed. The uses of a shared mesh follow one another, so their indices are read once.
const char* check_indices(const Pack& pack, const Part& part, const Part* previous) {
    if (part.index_buffer == none || (previous != nullptr && same_indices(part, *previous)))
        return nullptr;
    const IndexBuffer& buffer = pack.index_buffers[part.index_buffer];
    const bool within = buffer.index_size == 2 ? indices_within_span<std::uint16_t>(pack.bytes(buffer), part)
                                               : indices_within_span<std::uint32_t>(pack.bytes(buffer), part);
    return within ? nullptr : "an index lies outside its vertex span";
}

const char* check(const Pack& pack, const Level& level) {
    if (!finite(level.error) || level.error < 0)
        return "its error is negative or not finite";
    return pack.parts.holds(level.parts) ? nullptr : "its parts do not exist";
}

const char* check(const Pack& pack, const VisibleError& visible) {
    if (pack.visible_errors.size() != pack.levels.size())
        return "there must be one for each level, or none";
    return finite(visible.error) && visible.error >= 0 ? nullptr : "it is negative or not finite";
}

const char* check_levels(const Pack& pack, const Model& model) {
    const Attribute* position = pack.find_attribute(model, Semantic::position);
    float error = 0;
    for (const Level& level : pack.levels[model.levels]) {
        if (level.error < error)
            return "its levels' errors do not rise";
        error = level.error;
        for (const Part& part : pack.parts[level.parts]) {
            if (part.node != none && part.node >= model.nodes.count)
                return "a part's node does not exist";
            if (position == nullptr || pack.find_element(pack.declarations[part.declaration], *position) == nullptr)
                return "a part has no positions";
            for (const Joint& joint : pack.joints[part.joints])
                if (joint.node >= model.nodes.count)
                    return "a joint's node does not exist";
            for (const MorphStream& stream : pack.morph_streams[part.morph_streams])
                if (stream.morph >= model.morphs.count)
                    return "a part's morph does not exist";
        }
    }
    return nullptr;
}

const char* check_visible_errors(const Pack& pack, const Model& model) {
    for (std::uint32_t level = 1; level < model.levels.count; ++level)
        if (pack.visible_error(model, level) < pack.visible_error(model, level - 1))
            return "its levels' visible errors fall";
    return nullptr;
}

const char* check(const Pack& pack, const Model& model) {
    if (model.name >= pack.strings.size())
        return bad_name;
    if (!finite(model.bounds) || !finite(model.ambient))
        return not_finite;
    if (!pack.nodes.holds(model.nodes) || !pack.attributes.holds(model.attributes) ||
        !pack.variants.holds(model.variants) || !pack.levels.holds(model.levels) || model.levels.count == 0)
        return "its nodes, attributes, variants or levels do not exist";
    for (std::uint32_t index = 0; index < model.nodes.count; ++index) {
        const std::uint32_t parent = pack.nodes[model.nodes.first + index].parent;
        if (parent != none && parent >= index)
            return "a node comes before its parent";
    }
    if (!pack.morphs.holds(model.morphs) || !pack.clips.holds(model.clips))
        return "its morphs or clips do not exist";
    for (const Clip& clip : pack.clips[model.clips]) {
        for (const Track& track : pack.tracks[clip.tracks]) {
            const Range targets = track.property == Property::weight ? model.morphs : model.nodes;
            if (track.target >= targets.count)
                return "a track's target does not exist";
        }
    }
    if (const char* rule = check_levels(pack, model))
        return rule;
    return check_visible_errors(pack, model);
}

/// Keeps the first failure. After one it checks nothing more, since later checks rely on earlier ones.
class Validator {
public:
    explicit Validator(const Pack& pack) : pack_(pack) {}

    template <class Record, class Check>
    void check_all(const char* kind, const Table<Record>& records, Check&& broken_rule) {
        if (!status.ok())
            return;
        for (std::uint32_t index = 0; index < records.size(); ++index) {
            if (const char* rule = broken_rule(index)) {
                status.fault = Fault::invalid;
                std::snprintf(status.message.data(), status.message.size(), "%s %u is invalid: %s", kind,
                              static_cast<unsigned>(index), rule);
                return;
            }
        }
    }

    template <class Record>
    void check_all(const char* kind, const Table<Record>& records) {
        check_all(kind, records, [&](std::uint32_t index) { return check(pack_, records[index]); });
    }

    Status status;

private:
    const Pack& pack_;
};

} // namespace

Status validate_records(const Pack& pack) {
    Validator validator(pack);
    validator.check_all("string byte", pack.strings, [&](std::uint32_t index) {
        const bool is_last = index + 1 == pack.strings.size();
        return is_last && pack.strings[index] != 0 ? "the last one must be NUL" : nullptr;
    });
    validator.check_all("vertex buffer", pack.vertex_buffers);
    validator.check_all("index buffer", pack.index_buffers);
    validator.check_all("declaration", pack.declarations);
    validator.check_all("texture", pack.textures);
    validator.check_all("texture slot", pack.slots);
    validator.check_all("sampler", pack.samplers);
    validator.check_all("material", pack.materials);
    validator.check_all("emissive map", pack.emissive_maps);
    validator.check_all("material split", pack.splits, [&](std::uint32_t index) { return check_split(pack, index); });
    validator.check_all("subset range", pack.subsets, [&](std::uint32_t index) { return check_subsets(pack, index); });
    validator.check_all("matrix", pack.matrices);
    validator.check_all("node", pack.nodes);
    validator.check_all("attribute", pack.attributes);
    validator.check_all("buffer swap", pack.swaps);
    validator.check_all("variant", pack.variants);
    validator.check_all("joint", pack.joints);
    validator.check_all("morph", pack.morphs);
    validator.check_all("sparse vertex", pack.sparse_vertices);
    validator.check_all("sparse stream", pack.sparse_streams,
                        [&](std::uint32_t index) { return check_sparse_stream(pack, index); });
    validator.check_all("key", pack.keys);
    validator.check_all("track", pack.tracks);
    validator.check_all("clip", pack.clips);
    validator.check_all("part", pack.parts);
    validator.check_all("part", pack.parts, [&](std::uint32_t index) {
        const Part* previous = index > 0 ? &pack.parts[index - 1] : nullptr;
        return check_indices(pack, pack.parts[index], previous);
    });
    validator.check_all("level", pack.levels);
    validator.check_all("visible error", pack.visible_errors);
    validator.check_all("model", pack.models);
    return validator.status;
}

} // namespace meshc::pack
