// Morphs and skins a part's vertices on the CPU. Standard C++17.
#pragma once

#include "formats/pack/animation.h"
#include "formats/pack/attribute_reader.h"

namespace meshc::pack {

/// A layout with fewer than four weights leaves out the last one, which is what remains of 1.
Float4 read_weights(const AttributeReader& weights, std::uint32_t index);

MorphVertex read_morph(const Pack& pack, const MorphStream& stream, std::uint32_t index);

/// A part in a pose. A skinned one comes out in model space; any other still needs `part_matrix`.
class Deformer {
public:
    /// `pose` and `morph_weights` have an entry for each node and morph of the model.
    Deformer(const Pack& pack, const Model& model, const Part& part, const Pose& pose,
             const std::vector<float>& morph_weights);

    /// `rest` is the vertex as it is stored at `index`. The normal that comes out is not of unit length.
    MorphVertex operator()(std::uint32_t index, MorphVertex rest) const;

private:
    const Pack& pack_;
    AttributeReader weights_, joints_;
    std::vector<Matrix> matrices_;
    std::vector<std::pair<MorphStream, float>> morphs_;
};

} // namespace meshc::pack
