#include "formats/export/glb_rig.h"

#include "formats/packing/conventions.h"
#include "formats/support/assert.h"

#include <algorithm>
#include <bit>

namespace meshc {
namespace {

/// Weights are multiples of 1/255, so one below this is only the rounding error of the layout that stores them.
constexpr float min_exported_weight = 1e-3F;

} // namespace

Index GlbSkin::index_of(const pack::Joint& joint, GlbFile& file) {
    const auto [entry, is_new] = indices_.try_emplace({joint.node, joint.inverse_bind}, count_of(nodes_));
    if (!is_new)
        return entry->second;

    // A skin may name each node once, so a second matrix for a node is bound to a new child of it.
    Index node = first_node_ + joint.node;
    if (std::find(nodes_.begin(), nodes_.end(), node) != nodes_.end()) {
        const Index child = file.add("nodes", Json::object());
        file.add_child(node, child);
        node = child;
    }
    nodes_.push_back(node);

    const glm::mat4 inverse_bind(with_z_negated(pack::node_transform(model_, joint.inverse_bind)));
    append(inverse_binds_, std::bit_cast<std::array<float, 16>>(inverse_bind));
    return entry->second;
}

void GlbSkin::adopt(Channel& joints, Channel& weights, GlbFile& file) {
    MESHC_ASSERT(joints.values.size() == weights.values.size() && !pack_.joints.empty());
    for (std::size_t slot = 0; slot < joints.values.size(); ++slot) {
        const Index record = std::min(static_cast<Index>(joints.values[slot]), pack_.joints.size() - 1);
        joints.values[slot] = static_cast<float>(index_of(pack_.joints[record], file));
        if (weights.values[slot] < min_exported_weight) { // glTF wants joint 0 in an unused slot.
            weights.values[slot] = 0;
            joints.values[slot] = 0;
        }
    }
    for (Vec4& row : weights.as<Vec4>()) {
        if (row == Vec4(0))
            row = Vec4(1, 0, 0, 0);
        else
            row /= row.x + row.y + row.z + row.w;
    }
}

Index GlbSkin::write(GlbFile& file) const {
    MESHC_ASSERT(!empty() && inverse_binds_.size() == 16 * nodes_.size());
    Json skin;
    skin["joints"] = nodes_;
    skin["inverseBindMatrices"] = file.add_floats(inverse_binds_, 16);
    return file.add("skins", std::move(skin));
}

} // namespace meshc
