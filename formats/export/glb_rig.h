// Skins. `first_node` is the glTF node that stands for the model's node 0.
#pragma once

#include "formats/export/glb_file.h"
#include "formats/pack/reader.h"
#include "formats/scene/channel.h"

#include <map>
#include <utility>
#include <vector>

namespace meshc {

/// The joints of one glTF skin, gathered from the primitives of a mesh.
class GlbSkin {
public:
    GlbSkin(const pack::Pack& pack, const pack::Model& model, Index first_node)
        : pack_(pack), model_(model), first_node_(first_node) {}

    /// Renumbers a primitive's joints for this skin, and brings its weights within glTF's rules.
    void adopt(Channel& joints, Channel& weights, GlbFile& file);

    bool empty() const { return nodes_.empty(); }

    /// Adds the skin to the file, and returns its index.
    Index write(GlbFile& file) const;

private:
    /// The joint's index in this skin, to which it is added on first use.
    Index index_of(const pack::Joint& joint, GlbFile& file);

    const pack::Pack& pack_;
    const pack::Model& model_;
    Index first_node_;
    std::map<std::pair<Index, pack::Matrix>, Index> indices_; ///< By node and inverse bind matrix.
    std::vector<Index> nodes_;
    std::vector<float> inverse_binds_; ///< 16 for each joint.
};

} // namespace meshc
