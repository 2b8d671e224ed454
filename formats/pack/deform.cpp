#include "formats/pack/deform.h"

#include <algorithm>
#include <cstring>

namespace meshc::pack {
namespace {

void add_scaled(Float3& sum, const Float3& more, float weight) {
    for (std::size_t at = 0; at < 3; ++at)
        sum[at] += more[at] * weight;
}

} // namespace

Float4 read_weights(const AttributeReader& weights, std::uint32_t index) {
    Float4 read = weights(index);
    if (const std::size_t count = weights ? weights.attribute->component_count : 0; count < 4)
        read[count] = 1 - read[0] - read[1] - read[2];
    return read;
}

MorphVertex read_morph(const Pack& pack, const MorphStream& stream, std::uint32_t index) {
    std::array<float, 6> values;
    std::memcpy(values.data(), pack.bytes(pack.vertex_buffers[stream.buffer]) + stream.offset + index * sizeof values,
                sizeof values);
    for (float& value : values)
        value = std::isfinite(value) ? value : 0;
    return {{values[0], values[1], values[2]}, {values[3], values[4], values[5]}};
}

Deformer::Deformer(const Pack& pack, const Model& model, const Part& part, const Pose& pose,
                   const std::vector<float>& morph_weights)
    : pack_(pack), weights_(pack, model, part, Semantic::weights), joints_(pack, model, part, Semantic::joints),
      matrices_(skin_matrices(pack, part, pose)) {
    for (const MorphStream& stream : pack.morph_streams[part.morph_streams])
        if (morph_weights[stream.morph] != 0)
            morphs_.emplace_back(stream, morph_weights[stream.morph]);
}

MorphVertex Deformer::operator()(std::uint32_t index, MorphVertex rest) const {
    for (const auto& [stream, weight] : morphs_) {
        const MorphVertex offset = read_morph(pack_, stream, index);
        add_scaled(rest.position, offset.position, weight);
        add_scaled(rest.normal, offset.normal, weight);
    }
    if (matrices_.empty())
        return rest;
    const Float4 weights = read_weights(weights_, index), joints = joints_(index);
    Matrix blended{};
    for (std::size_t slot = 0; slot < 4; ++slot) {
        const auto joint =
            static_cast<std::size_t>(std::clamp(joints[slot] + 0.5F, 0.0F, static_cast<float>(matrices_.size() - 1)));
        for (std::size_t row = 0; row < 4; ++row)
            add_scaled(blended[row], matrices_[joint][row], weights[slot]);
    }
    return {transform_point(blended, rest.position),
            transform_point({blended[0], blended[1], blended[2], {}}, rest.normal)};
}

} // namespace meshc::pack
