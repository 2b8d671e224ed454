#include "formats/pack/triangles.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/pack/deform.h"
#include "formats/pack/index_reader.h"
#include "formats/pack/precise_vector.h"

#include <algorithm>
#include <optional>

namespace meshc::pack {
namespace {

Pose with_every_node(const Pack& pack, const Model& model, const Pose& pose) {
    if (pose.size() >= model.nodes.count)
        return pose;
    Pose whole = to_model_space(pack, model, rest_pose(pack, model));
    std::copy(pose.begin(), pose.end(), whole.begin());
    return whole;
}

std::vector<float> with_every_morph(const Pack& pack, const Model& model, std::vector<float> weights) {
    const Table<Morph> morphs = pack.morphs[model.morphs];
    for (auto morph = static_cast<std::uint32_t>(weights.size()); morph < morphs.size(); ++morph)
        weights.push_back(morphs[morph].rest_weight);
    return weights;
}

/// Gives a part's vertices in model space.
class PosedPositions {
public:
    PosedPositions(const Pack& pack, const Model& model, const Part& part, const Pose& pose,
                   const std::vector<float>& morph_weights)
        : stored_(pack, model, part, Semantic::position) {
        const bool is_skinned = part.joints.count > 0;
        if (is_skinned || part.morph_streams.count > 0) {
            const Pose bones = is_skinned ? with_every_node(pack, model, pose) : Pose();
            deformer_.emplace(pack, model, part, bones, with_every_morph(pack, model, morph_weights));
        }
        if (!is_skinned)
            matrix_ = part_matrix(pack, model, part, pose);
    }

    Float3 operator()(std::uint32_t index) const {
        const Float4 stored = stored_(index);
        Float3 position = {stored[0], stored[1], stored[2]};
        if (deformer_)
            position = (*deformer_)(index, {position, {}}).position;
        return transform_point(matrix_, position);
    }

    bool is_mirrored() const { return detail::determinant(matrix_) < 0; }

private:
    AttributeReader stored_;
    std::optional<Deformer> deformer_;
    Matrix matrix_ = identity;
};

bool has_three_finite_corners(const Triangle& triangle) {
    const auto& [a, b, c] = triangle.positions;
    const bool are_distinct = a != b && b != c && c != a;
    return are_distinct && detail::is_finite(a) && detail::is_finite(b) && detail::is_finite(c);
}

} // namespace

std::vector<Triangle> read_triangles(const Pack& pack, const Model& model, const Part& part, const Pose& pose,
                                     const std::vector<float>& morph_weights) {
    if (!is_triangles(part.primitive))
        return {};
    const IndexReader indices(pack, part);
    const PosedPositions positions(pack, model, part, pose, morph_weights);

    // Each of these three turns the cross product of the stored corners over.
    const bool is_right_handed = (model.flags & Model::right_handed) != 0;
    const bool is_flipped = (model.flags & Model::flipped_winding) != 0;
    const bool faces_backward = (is_right_handed != is_flipped) != positions.is_mirrored();

    std::vector<Triangle> triangles;
    triangles.reserve(part.primitive_count);
    for (std::uint32_t number = 0; number < part.primitive_count; ++number) {
        Triangle triangle{{}, indices.triangle(number), number};
        if (faces_backward)
            std::swap(triangle.indices[1], triangle.indices[2]);
        for (std::size_t corner = 0; corner < 3; ++corner)
            triangle.positions[corner] = positions(triangle.indices[corner]);
        if (has_three_finite_corners(triangle))
            triangles.push_back(triangle);
    }
    return triangles;
}

} // namespace meshc::pack
