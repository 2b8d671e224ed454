// Morphs and skins a part's vertices on the CPU. Standard C++17.
#pragma once

#include "formats/pack/animation.h"
#include "formats/pack/attribute_reader.h"

namespace meshc::pack {

/// A vertex's skin weights. A layout that stores fewer than four leaves out the last, which is 1 minus the others.
Float4 read_weights(const AttributeReader& weights, std::uint32_t index);

/// What a morph adds to the vertex at `index`, at full weight. Values that are not finite become 0.
MorphVertex read_morph(const Pack& pack, const MorphStream& stream, std::uint32_t index);

/// Adds `weight` times `read_morph` to `sums[i]`, for each index `indices.first + i`. The indices must lie within the
/// part's span. For a sparse stream, it visits only the vertices that move.
void add_morph(const Pack& pack, const MorphStream& stream, float weight, Range indices, MorphVertex* sums);

/// Poses a part's vertices. A skinned part comes out in model space; any other still needs `part_matrix`.
class Deformer {
public:
    /// `pose` and `morph_weights` have an entry for each node and morph of the model.
    Deformer(const Pack& pack, const Model& model, const Part& part, const Pose& pose,
             const std::vector<float>& morph_weights);

    /// For reuse: call `reset` before anything else.
    Deformer() = default;
    /// Like the constructor, but it keeps the memory that it has.
    void reset(const Pack& pack, const Model& model, const Part& part, const Pose& pose,
               const std::vector<float>& morph_weights);
    /// After this, `reset` allocates nothing for a part with no more joints or morphs.
    void reserve(std::size_t joint_count, std::size_t morph_count);

    /// `rest` is the vertex as it is stored at `index`. The normal that comes out is not of unit length.
    MorphVertex operator()(std::uint32_t index, MorphVertex rest) const;

    /// Skins a direction of the vertex at `index`, such as its tangent. Morphs do not change it.
    Float3 skin_direction(std::uint32_t index, const Float3& direction) const;

private:
    struct ActiveMorph {
        MorphStream stream;
        float weight; ///< Not 0.
    };

    const Pack* pack_ = nullptr;
    AttributeReader weights_;
    AttributeReader joints_;
    std::vector<Matrix> palette_; ///< Empty if the part is not skinned.
    std::vector<ActiveMorph> morphs_;
};

namespace detail {

inline bool is_deformable(const Part& part) {
    return part.joints.count > 0 || part.morph_streams.count > 0;
}

} // namespace detail
} // namespace meshc::pack
