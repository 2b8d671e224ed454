#include "formats/packing/decode.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/pack/deform.h"
#include "formats/packing/conventions.h"
#include "formats/packing/semantics.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace meshc::pack {
namespace {

/// Strips and fans as plain lists.
Array<Index> unroll(Primitive primitive, const Array<Index>& stored) {
    if (primitive == Primitive::point_list || primitive == Primitive::line_list ||
        primitive == Primitive::triangle_list)
        return stored;
    Array<Index> list;
    for (Index at = 0; at < primitives_made(primitive, count_of(stored)); ++at) {
        if (primitive == Primitive::line_strip)
            list.insert(list.end(), {stored[at], stored[at + 1]});
        else if (primitive == Primitive::triangle_fan)
            list.insert(list.end(), {stored[0], stored[at + 1], stored[at + 2]});
        else
            list.insert(list.end(), {stored[at], stored[at + 1 + at % 2], stored[at + 2 - at % 2]});
    }
    return list;
}

/// Renumbers `indices` to count only the values that occur, and gives those, in rising order.
Array<Index> compact(Array<Index>& indices) {
    if (indices.empty())
        return {};
    const auto [lowest, highest] = std::minmax_element(indices.begin(), indices.end());
    const Index first = *lowest;
    Array<Index> numbers(*highest - first + 1, no_index);
    for (const Index index : indices)
        numbers[index - first] = 0;
    Array<Index> used;
    for (Index offset = 0; offset < numbers.size(); ++offset) {
        if (numbers[offset] != no_index) {
            numbers[offset] = count_of(used);
            used.push_back(first + offset);
        }
    }
    for (Index& index : indices)
        index = numbers[index - first];
    return used;
}

Vertices read_vertices(const Pack& pack, const Model& model, const Part& part, const Variant* variant,
                       const Array<Index>& used) {
    Vertices vertices;
    for (const Attribute& attribute : pack.attributes[model.attributes]) {
        const AttributeReader reader(pack, model, part, attribute.semantic, attribute.set, variant);
        if (!reader || reader.attribute != &attribute)
            continue;
        const ConventionChange change(model.flags, attribute.semantic);
        const Float4 fallback = {
            0, 0, 0, attribute.semantic == Semantic::tangent || attribute.semantic == Semantic::color ? 1.0F : 0};
        const auto read = [&](Index vertex) { return change(std::bit_cast<Vec4>(reader(vertex, fallback))); };
        if (attribute.semantic == Semantic::position && attribute.set == 0) {
            for (const Index vertex : used)
                vertices.positions.emplace_back(read(vertex));
        } else if (const std::optional<ChannelKind> kind = channel_kind(attribute.semantic)) {
            Channel& channel = vertices.channels.emplace_back(*kind, attribute.set, used.size());
            for (Index at = 0; at < used.size(); ++at)
                channel.put(at, read(used[at]));
        }
    }
    return vertices;
}

void read_rig(const Pack& pack, const Model& model, const Part& part, const Array<Index>& used, Channels& channels) {
    erase_channels(channels, {ChannelKind::weights, ChannelKind::joints});
    const AttributeReader weights(pack, model, part, Semantic::weights), joints(pack, model, part, Semantic::joints);
    for (Index at = 0; part.joints.count > 0 && at < used.size(); ++at) {
        const Vec4 local = glm::clamp(glm::round(std::bit_cast<Vec4>(joints(used[at]))), 0.0F,
                                      static_cast<float>(part.joints.count - 1));
        ensure_channel(channels, ChannelKind::joints, 0, used.size())
            .put(at, local + static_cast<float>(part.joints.first));
        ensure_channel(channels, ChannelKind::weights, 0, used.size())
            .put(at, std::bit_cast<Vec4>(read_weights(weights, used[at])));
    }
    const ConventionChange change(model.flags, Semantic::position);
    for (const MorphStream& stream : pack.morph_streams[part.morph_streams]) {
        for (const auto& [kind, field] : {std::pair{ChannelKind::morph_position, &MorphVertex::position},
                                          {ChannelKind::morph_normal, &MorphVertex::normal}}) {
            Channel& channel = ensure_channel(channels, kind, stream.morph, used.size());
            for (Index at = 0; at < used.size(); ++at)
                channel.put(at, change({std::bit_cast<Vec3>(read_morph(pack, stream, used[at]).*field), 0}));
        }
    }
}

void deform(const Deformer& deformer, const Model& model, const Array<Index>& used, Vertices& vertices) {
    const Vec3 hand = ConventionChange(model.flags, Semantic::position).factor; // The deformer works on what is stored.
    Channel* const normals = find_channel(vertices.channels, ChannelKind::normal);
    for (Index at = 0; at < used.size(); ++at) {
        const Vec3 normal = normals != nullptr ? normals->as<Vec3>()[at] : Vec3(0);
        const MorphVertex moved = deformer(
            used[at], {std::bit_cast<Float3>(vertices.positions[at] * hand), std::bit_cast<Float3>(normal * hand)});
        vertices.positions[at] = std::bit_cast<Vec3>(moved.position) * hand;
        if (normals != nullptr)
            normals->as<Vec3>()[at] = unit_or_up(std::bit_cast<Vec3>(moved.normal) * hand);
    }
}

void drop_folded_triangles(DecodedPart& part) {
    const Array<Vec3>& positions = part.vertices.positions;
    Array<Index> kept;
    for (std::size_t at = 0; at < part.indices.size(); at += 3) {
        const Index a = part.indices[at], b = part.indices[at + 1], c = part.indices[at + 2];
        if (are_apart(positions[a], positions[b], positions[c]))
            kept.insert(kept.end(), {a, b, c});
    }
    const Array<Index> used = compact(kept);
    part.vertices = gather(part.vertices, used);
    part.indices = std::move(kept);
}

void reverse_triangles(DecodedPart& part) {
    for (std::size_t at = 0; part.corners_per_primitive == 3 && at < part.indices.size(); at += 3)
        std::swap(part.indices[at + 1], part.indices[at + 2]);
}

} // namespace

Array<Index> stored_indices(const Pack& pack, const Part& part) {
    Array<Index> indices(static_cast<std::size_t>(corners_read(part.primitive, part.primitive_count)));
    for (Index at = 0; at < indices.size(); ++at) {
        indices[at] = part.index_buffer == none ? at : 0;
        if (part.index_buffer != none) {
            const IndexBuffer& buffer = pack.index_buffers[part.index_buffer];
            std::memcpy(&indices[at], pack.bytes(buffer) + std::size_t{part.start_index + at} * buffer.index_size,
                        buffer.index_size);
        }
    }
    return indices;
}

DecodedPart decode_part(const Pack& pack, const Model& model, const Part& part, const Variant* variant,
                        const Moment* moment) {
    DecodedPart decoded;
    decoded.corners_per_primitive = static_cast<Index>(corners_read(part.primitive, 1));
    decoded.indices = unroll(part.primitive, stored_indices(pack, part));
    const Array<Index> used = compact(decoded.indices);
    decoded.vertices = read_vertices(pack, model, part, variant, used);
    const bool is_rigged = part.joints.count > 0 || part.morph_streams.count > 0;
    if (moment == nullptr)
        read_rig(pack, model, part, used, decoded.vertices.channels);
    else if (is_rigged)
        deform(Deformer(pack, model, part, moment->pose, moment->morph_weights), model, used, decoded.vertices);
    if (part.joints.count == 0)
        decoded.transform = node_transform(
            model, part_matrix(pack, model, part, moment != nullptr && model.clips.count > 0 ? moment->pose : Pose{}));
    if (is_triangles(part.primitive))
        drop_folded_triangles(decoded);
    if ((model.flags & Model::flipped_winding) != 0)
        reverse_triangles(decoded);
    return decoded;
}

Moment moment_of(const Pack& pack, const Model& model, const Clip* clip, float time) {
    const Frame frame = sample_clip(pack, model, clip, time);
    return {pose_of(pack, model, frame), frame.morph_weights};
}

void apply_transform(const Transform& transform, DecodedPart& part) {
    meshc::apply_transform(transform, part.vertices.positions);
    meshc::apply_transform(transform, part.vertices.channels);
    if (is_mirroring(transform))
        reverse_triangles(part);
}

DecodedPart decode_in_model_space(const Pack& pack, const Model& model, const Part& part, const Variant* variant,
                                  const Moment* moment) {
    DecodedPart decoded = decode_part(pack, model, part, variant, moment);
    if (decoded.transform != identity_transform)
        apply_transform(std::exchange(decoded.transform, identity_transform), decoded);
    return decoded;
}

} // namespace meshc::pack
