// In a pack, what a clip does not move is at rest. A player of glTF or .x may instead leave it where the last clip put
// it. So an exported clip also holds at rest whatever the model's other clips move.
#pragma once

#include "formats/pack/animation.h"
#include "formats/support/array.h"
#include "formats/support/diagnostics.h"

#include <map>

namespace meshc {

/// Holds grow as the clips times what they move. A model gets them if they number at most this, over all its clips, or
/// at most eight times the nodes or morphs that its clips store.
struct HoldAllowance {
    std::uint64_t nodes;
    std::uint64_t morphs;
};

class RestHolds {
public:
    RestHolds(const pack::Pack& pack, const pack::Model& model, HoldAllowance allowance);

    /// The nodes that the clip must hold, each with its rest transform in the pack's own conventions.
    std::map<Index, pack::detail::ShearedMotion> nodes_of(const pack::Clip& clip) const;
    std::vector<Index> morphs_of(const pack::Clip& clip) const;

    /// False if the allowance was too small. The clips then hold no nodes, or no morphs.
    bool holds_all_nodes() const { return holds_all_nodes_; }
    bool holds_all_morphs() const { return holds_all_morphs_; }

private:
    const pack::Pack& pack_;
    std::map<Index, pack::detail::ShearedMotion> nodes_; ///< Those that any clip moves.
    std::vector<Index> morphs_;
    bool holds_all_nodes_ = true;
    bool holds_all_morphs_ = true;
};

/// Whether its motion alone is visibly another transform.
bool has_shear(const pack::detail::ShearedMotion& transform);

void warn_of_missing_holds(const pack::Pack& pack, const pack::Model& model, Diagnostics& diagnostics);

} // namespace meshc
