#include "formats/packing/decode.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/pack/deform.h"
#include "formats/pack/index_reader.h"
#include "formats/packing/conventions.h"
#include "formats/packing/semantics.h"
#include "formats/support/assert.h"

#include <algorithm>
#include <bit>

namespace meshc::pack {
namespace {

/// The part's indices, with a strip or a fan converted to a list.
Array<Index> list_indices(const Pack& pack, const Part& part) {
    const bool is_list = part.primitive == Primitive::point_list || part.primitive == Primitive::line_list ||
                         part.primitive == Primitive::triangle_list;
    if (is_list)
        return stored_indices(pack, part);

    const IndexReader indices(pack, part);
    Array<Index> list;
    for (Index number = 0; number < part.primitive_count; ++number) {
        if (part.primitive == Primitive::line_strip)
            list.insert(list.end(), {indices(number), indices(number + 1)});
        else
            append(list, indices.triangle(number));
    }
    return list;
}

/// Renumbers `indices` from 0, skipping the values that do not occur. Returns the old values, in increasing order.
Array<Index> compact_indices(Array<Index>& indices) {
    if (indices.empty())
        return {};
    const auto [lowest, highest] = std::minmax_element(indices.begin(), indices.end());
    const Index min_index = *lowest;

    // Any value but `no_index` marks an entry as used.
    Array<Index> remap(*highest - min_index + 1, no_index);
    for (const Index index : indices)
        remap[index - min_index] = 0;

    Array<Index> used;
    for (Index offset = 0; offset < remap.size(); ++offset) {
        if (remap[offset] != no_index) {
            remap[offset] = count_of(used);
            used.push_back(min_index + offset);
        }
    }
    for (Index& index : indices)
        index = remap[index - min_index];
    return used;
}

/// The components that an attribute has when a layout does not store them.
Float4 default_components(Semantic semantic) {
    if (semantic == Semantic::tangent || semantic == Semantic::color)
        return {0, 0, 0, 1}; // A positive sign, or opaque.
    return {0, 0, 0, 0};
}

/// Vertex n of the result is the part's vertex at index `used[n]`.
Vertices read_vertices(const Pack& pack, const Model& model, const Part& part, const Variant* variant,
                       const Array<Index>& used) {
    Vertices vertices;
    for (const Attribute& attribute : pack.attributes[model.attributes]) {
        const AttributeReader reader(pack, model, part, attribute.semantic, attribute.set, variant);
        const bool repeats_earlier_attribute = reader.attribute != &attribute;
        if (!reader || repeats_earlier_attribute)
            continue;

        const ConventionChange convert(model.flags, attribute.semantic);
        const Float4 fallback = default_components(attribute.semantic);
        const auto read = [&](Index index) { return convert(std::bit_cast<Vec4>(reader(index, fallback))); };
        const std::optional<ChannelKind> kind = channel_kind(attribute.semantic);
        if (attribute.semantic == Semantic::position && attribute.set == 0) {
            for (const Index index : used)
                vertices.positions.emplace_back(read(index));
        } else if (kind) {
            Channel& channel = vertices.channels.emplace_back(*kind, attribute.set, used.size());
            for (Index vertex = 0; vertex < used.size(); ++vertex)
                channel.put(vertex, read(used[vertex]));
        }
    }
    MESHC_ASSERT(vertices.size() == used.size()); // `open` refuses a part without positions.
    return vertices;
}

/// Replaces the joints and weights as stored with indices into `pack.joints`, and all four weights.
void read_skin(const Pack& pack, const Model& model, const Part& part, const Array<Index>& used, Channels& channels) {
    erase_channels(channels, {ChannelKind::weights, ChannelKind::joints});
    if (part.joints.count == 0)
        return;

    const AttributeReader joint_reader(pack, model, part, Semantic::joints);
    const auto last_in_palette = static_cast<float>(part.joints.count - 1);
    Channel& joints = ensure_channel(channels, ChannelKind::joints, 0, used.size());
    for (Index vertex = 0; vertex < used.size(); ++vertex) {
        const auto stored = std::bit_cast<Vec4>(joint_reader(used[vertex]));
        const Vec4 in_palette = glm::clamp(glm::round(stored), 0.0F, last_in_palette);
        joints.put(vertex, in_palette + static_cast<float>(part.joints.first));
    }

    const AttributeReader weight_reader(pack, model, part, Semantic::weights);
    Channel& weights = ensure_channel(channels, ChannelKind::weights, 0, used.size());
    for (Index vertex = 0; vertex < used.size(); ++vertex)
        weights.put(vertex, std::bit_cast<Vec4>(read_weights(weight_reader, used[vertex])));
}

/// Adds a channel of position offsets and one of normal offsets for each morph stream.
void read_morph_channels(const Pack& pack, const Model& model, const Part& part, const Array<Index>& used,
                         Channels& channels) {
    const ConventionChange convert(model.flags, Semantic::position);
    for (const MorphStream& stream : pack.morph_streams[part.morph_streams]) {
        // Adding a channel may move the others, so the first is looked up only once both exist.
        ensure_channel(channels, ChannelKind::morph_position, stream.morph, used.size());
        Channel& normals = ensure_channel(channels, ChannelKind::morph_normal, stream.morph, used.size());
        Channel& positions = *find_channel(channels, ChannelKind::morph_position, stream.morph);
        for (Index vertex = 0; vertex < used.size(); ++vertex) {
            const MorphVertex offset = read_morph(pack, stream, used[vertex]);
            positions.put(vertex, convert(Vec4(std::bit_cast<Vec3>(offset.position), 0)));
            normals.put(vertex, convert(Vec4(std::bit_cast<Vec3>(offset.normal), 0)));
        }
    }
}

void deform_vertices(const Deformer& deformer, const Model& model, const Array<Index>& used, Vertices& vertices) {
    // The deformer works in the model's own handedness, so vectors are converted on the way in and out.
    const Vec3 signs = ConventionChange(model.flags, Semantic::position).factor;
    Channel* const normals = find_channel(vertices.channels, ChannelKind::normal);
    for (Index vertex = 0; vertex < used.size(); ++vertex) {
        const Vec3 normal = normals != nullptr ? normals->as<Vec3>()[vertex] : Vec3(0);
        const MorphVertex rest{.position = std::bit_cast<Float3>(vertices.positions[vertex] * signs),
                               .normal = std::bit_cast<Float3>(normal * signs)};
        const MorphVertex deformed = deformer(used[vertex], rest);
        vertices.positions[vertex] = std::bit_cast<Vec3>(deformed.position) * signs;
        if (normals != nullptr)
            normals->as<Vec3>()[vertex] = unit_or_up(std::bit_cast<Vec3>(deformed.normal) * signs);
    }
}

/// Skins a channel of tangents or binormals, which morphs do not change. `directions` may be null.
void skin_directions(const Deformer& deformer, const Model& model, const Array<Index>& used, Channel* directions) {
    if (directions == nullptr)
        return;
    const Vec3 signs = ConventionChange(model.flags, Semantic::position).factor;
    for (Index vertex = 0; vertex < used.size(); ++vertex) {
        const Vec4 rest = directions->get(vertex);
        const Float3 stored = std::bit_cast<Float3>(Vec3(rest) * signs);
        const Vec3 skinned = std::bit_cast<Vec3>(deformer.skin_direction(used[vertex], stored));
        directions->put(vertex, {unit_or_zero(skinned * signs), rest.w});
    }
}

/// From the space of the part's decoded vertices into model space.
Transform part_transform(const Pack& pack, const Model& model, const Part& part, const Moment* moment) {
    const bool is_skinned = part.joints.count > 0;
    if (is_skinned)
        return identity_transform;
    const bool is_animated = moment != nullptr && model.clips.count > 0;
    if (is_animated)
        return node_transform(model, part_matrix(pack, model, part, moment->pose));
    return node_transform(model, part_matrix(pack, model, part, {}));
}

/// Removes the triangles that have two corners in one place, and the vertices that only they used.
void remove_degenerate_triangles(DecodedPart& part) {
    MESHC_ASSERT(part.indices.size() % 3 == 0);
    const Array<Vec3>& positions = part.vertices.positions;
    Array<Index> kept;
    for (std::size_t corner = 0; corner < part.indices.size(); corner += 3) {
        const Index a = part.indices[corner];
        const Index b = part.indices[corner + 1];
        const Index c = part.indices[corner + 2];
        if (are_distinct(positions[a], positions[b], positions[c]))
            kept.insert(kept.end(), {a, b, c});
    }
    const Array<Index> used = compact_indices(kept);
    part.vertices = gather(part.vertices, used);
    part.indices = std::move(kept);
}

/// Leaves lines and points as they are.
void reverse_winding(DecodedPart& part) {
    if (part.corners_per_primitive != 3)
        return;
    MESHC_ASSERT(part.indices.size() % 3 == 0);
    for (std::size_t corner = 0; corner < part.indices.size(); corner += 3)
        std::swap(part.indices[corner + 1], part.indices[corner + 2]);
}

} // namespace

Array<Index> stored_indices(const Pack& pack, const Part& part) {
    const auto count = static_cast<std::size_t>(corners_read(part.primitive, part.primitive_count));
    const IndexReader reader(pack, part);
    Array<Index> indices(count);
    for (Index corner = 0; corner < count; ++corner)
        indices[corner] = reader(corner);
    return indices;
}

DecodedPart decode_part(const Pack& pack, const Model& model, const Part& part, const Variant* variant,
                        const Moment* moment) {
    DecodedPart decoded;
    decoded.corners_per_primitive = static_cast<Index>(corners_read(part.primitive, 1));
    decoded.indices = list_indices(pack, part);
    const Array<Index> used = compact_indices(decoded.indices);
    decoded.vertices = read_vertices(pack, model, part, variant, used);

    if (moment == nullptr) {
        read_skin(pack, model, part, used, decoded.vertices.channels);
        read_morph_channels(pack, model, part, used, decoded.vertices.channels);
    } else if (detail::is_deformable(part)) {
        const Deformer deformer(pack, model, part, moment->pose, moment->morph_weights);
        deform_vertices(deformer, model, used, decoded.vertices);
        for (const ChannelKind kind : {ChannelKind::tangent, ChannelKind::binormal})
            skin_directions(deformer, model, used, find_channel(decoded.vertices.channels, kind));
    }
    decoded.transform = part_transform(pack, model, part, moment);

    if (is_triangles(part.primitive))
        remove_degenerate_triangles(decoded);
    if ((model.flags & Model::flipped_winding) != 0)
        reverse_winding(decoded);
    return decoded;
}

Moment moment_of(const Pack& pack, const Model& model, const Clip* clip, float time) {
    const Frame frame = sample_clip(pack, model, clip, time);
    return {.pose = pose_of(pack, model, frame), .morph_weights = frame.morph_weights};
}

void apply_transform(const Transform& transform, DecodedPart& part) {
    meshc::apply_transform(transform, part.vertices.positions);
    meshc::apply_transform(transform, part.vertices.channels);
    if (is_mirroring(transform))
        reverse_winding(part);
}

DecodedPart decode_in_model_space(const Pack& pack, const Model& model, const Part& part, const Variant* variant,
                                  const Moment* moment) {
    DecodedPart decoded = decode_part(pack, model, part, variant, moment);
    if (decoded.transform != identity_transform) {
        apply_transform(decoded.transform, decoded);
        decoded.transform = identity_transform;
    }
    return decoded;
}

} // namespace meshc::pack
