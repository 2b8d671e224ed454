#include "formats/pack/deform.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstring>

namespace meshc::pack {
namespace {

void add_scaled(Float3& sum, const Float3& term, float weight) {
    for (std::size_t axis = 0; axis < 3; ++axis)
        sum[axis] += term[axis] * weight;
}

void add_scaled_offset(MorphVertex& sum, const MorphVertex& offset, float weight) {
    add_scaled(sum.position, offset.position, weight);
    add_scaled(sum.normal, offset.normal, weight);
}

/// The vertices of a sparse stream, from the first whose index is at least `min_index`.
Table<SparseVertex> sparse_vertices_from(const Pack& pack, const MorphStream& stream, std::uint32_t min_index) {
    const Table<SparseVertex> vertices = pack.sparse_vertices[pack.sparse_streams[stream.offset].vertices];
    const auto is_before = [&](const SparseVertex& vertex) { return vertex.index < min_index; };
    const auto first = std::partition_point(vertices.begin(), vertices.end(), is_before);
    const auto skipped = static_cast<std::uint32_t>(first - vertices.begin());
    return vertices[Range{skipped, vertices.size() - skipped}];
}

/// Rounds a blend index to an entry of the palette. `open` does not check vertex data, so it is clamped too.
std::size_t palette_index(float blend_index, std::size_t palette_size) {
    const auto last = static_cast<float>(palette_size - 1);
    return static_cast<std::size_t>(std::clamp(blend_index + 0.5F, 0.0F, last));
}

/// The weighted sum of a vertex's four matrices, as linear blend skinning uses.
Matrix blend_palette(const std::vector<Matrix>& palette, const Float4& joints, const Float4& weights) {
    Matrix blended{};
    for (std::size_t slot = 0; slot < joints.size(); ++slot) {
        const Matrix& matrix = palette[palette_index(joints[slot], palette.size())];
        for (std::size_t row = 0; row < blended.size(); ++row)
            add_scaled(blended[row], matrix[row], weights[slot]);
    }
    return blended;
}

} // namespace

Float4 read_weights(const AttributeReader& weights, std::uint32_t index) {
    Float4 values = weights(index);
    const std::size_t stored_count = weights ? weights.attribute->component_count : 0;
    if (stored_count < values.size())
        values[stored_count] = 1 - values[0] - values[1] - values[2];
    return values;
}

MorphVertex read_morph(const Pack& pack, const MorphStream& stream, std::uint32_t index) {
    if (stream.is_sparse()) {
        const Table<SparseVertex> listed = sparse_vertices_from(pack, stream, index);
        const bool is_listed = !listed.empty() && listed.front().index == index;
        return is_listed ? listed.front().offset : MorphVertex{};
    }

    const unsigned char* vertices = pack.bytes(pack.vertex_buffers[stream.buffer]) + stream.offset;
    std::array<float, 6> values;
    std::memcpy(values.data(), vertices + index * sizeof values, sizeof values);
    for (float& value : values)
        if (!std::isfinite(value))
            value = 0;
    return {{values[0], values[1], values[2]}, {values[3], values[4], values[5]}};
}

void add_morph(const Pack& pack, const MorphStream& stream, float weight, Range indices, MorphVertex* sums) {
    if (!stream.is_sparse()) {
        for (std::uint32_t at = 0; at < indices.count; ++at)
            add_scaled_offset(sums[at], read_morph(pack, stream, indices.first + at), weight);
        return;
    }
    for (const SparseVertex& vertex : sparse_vertices_from(pack, stream, indices.first)) {
        const std::uint32_t at = vertex.index - indices.first;
        if (at >= indices.count)
            break;
        add_scaled_offset(sums[at], vertex.offset, weight);
    }
}

Deformer::Deformer(const Pack& pack, const Model& model, const Part& part, const Pose& pose,
                   const std::vector<float>& morph_weights) {
    reset(pack, model, part, pose, morph_weights);
}

void Deformer::reserve(std::size_t joint_count, std::size_t morph_count) {
    palette_.reserve(joint_count);
    morphs_.reserve(morph_count);
}

void Deformer::reset(const Pack& pack, const Model& model, const Part& part, const Pose& pose,
                     const std::vector<float>& morph_weights) {
    pack_ = &pack;
    weights_ = AttributeReader(pack, model, part, Semantic::weights);
    joints_ = AttributeReader(pack, model, part, Semantic::joints);
    palette_.clear();
    for (const Joint& joint : pack.joints[part.joints])
        palette_.push_back(skin_matrix(joint, pose));

    morphs_.clear();
    for (const MorphStream& stream : pack.morph_streams[part.morph_streams]) {
        assert(stream.morph < morph_weights.size());
        const float weight = morph_weights[stream.morph];
        if (weight != 0)
            morphs_.push_back({stream, weight});
    }
}

MorphVertex Deformer::operator()(std::uint32_t index, MorphVertex rest) const {
    MorphVertex morphed = rest;
    for (const ActiveMorph& morph : morphs_)
        add_scaled_offset(morphed, read_morph(*pack_, morph.stream, index), morph.weight);
    if (palette_.empty())
        return morphed;

    const Matrix skin = blend_palette(palette_, joints_(index), read_weights(weights_, index));
    return {transform_point(skin, morphed.position), transform_direction(skin, morphed.normal)};
}

Float3 Deformer::skin_direction(std::uint32_t index, const Float3& direction) const {
    if (palette_.empty())
        return direction;
    return transform_direction(blend_palette(palette_, joints_(index), read_weights(weights_, index)), direction);
}

} // namespace meshc::pack
