#include "formats/pack/triangles.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/pack/deform.h"
#include "formats/pack/index_reader.h"
#include "formats/pack/precise_vector.h"

#include <algorithm>
#include <optional>

namespace meshc::pack {
namespace {

/// Gives a part's vertices in model space.
class PosedPositions {
public:
    PosedPositions(const Pack& pack, const Model& model, const Part& part, const Pose& pose, const Pose& bones,
                   const std::vector<float>& morph_weights)
        : stored_(pack, model, part, Semantic::position) {
        const bool is_skinned = part.joints.count > 0;
        if (detail::is_deformable(part))
            deformer_.emplace(pack, model, part, bones, morph_weights);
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
    return detail::TriangleReader(pack, model, pose, morph_weights).read(part);
}

void detail::TriangleReader::complete_deformation() {
    if (is_complete_)
        return;
    set_rest_pose(pack_, model_, bones_);
    std::copy_n(pose_.begin(), (std::min)(pose_.size(), bones_.size()), bones_.begin());

    const Table<Morph> morphs = pack_.morphs[model_.morphs];
    for (std::uint32_t morph = 0; morph < morphs.size(); ++morph)
        all_weights_.push_back(morph < morph_weights_.size() ? morph_weights_[morph] : morphs[morph].rest_weight);
    is_complete_ = true;
}

std::vector<Triangle> detail::TriangleReader::read(const Part& part) {
    if (!is_triangles(part.primitive))
        return {};
    if (is_deformable(part))
        complete_deformation();
    const IndexReader indices(pack_, part);
    const PosedPositions positions(pack_, model_, part, pose_, bones_, all_weights_);

    // Each of these three turns the cross product of the stored corners over.
    const bool is_right_handed = (model_.flags & Model::right_handed) != 0;
    const bool is_flipped = (model_.flags & Model::flipped_winding) != 0;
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
