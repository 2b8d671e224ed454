// Draws the faces of one material under the game's own states, as ID3DXMesh::DrawSubset does.
#pragma once

#include "lib/runtime/device_pack.h"

#include <cstdint>
#include <utility>
#include <vector>

namespace meshc::runtime {

/// Draws the parts of a level whose material is in this subset (see `Pack::subset_of`), as they are stored: at rest, or
/// in the bind pose. It leaves the vertex declaration, stream sources and indices changed, and no other state.
/// A subset without parts draws nothing, and is no error.
///
/// It fails where the game's states would draw the wrong picture: for a quantised layout under fixed function, and for
/// a shared mesh under a vertex shader, which would ignore the matrix that places it.
Status draw_subset(IDirect3DDevice9& device, const DevicePack& loaded, std::uint32_t subset, std::uint32_t model = 0,
                   std::uint32_t level = 0);

/// `draw_subset` looks at every part of the level. For a model with hundreds of materials, this table finds a subset's
/// parts by binary search instead. `loaded` must stay where it is, and unchanged, for as long as the table is used.
class SubsetTable {
public:
    explicit SubsetTable(const DevicePack& loaded);

    /// The same as `draw_subset`.
    Status draw(IDirect3DDevice9& device, std::uint32_t subset, std::uint32_t model = 0, std::uint32_t level = 0) const;

private:
    using Entry = std::pair<std::uint32_t, std::uint32_t>; ///< A subset, and the index of a part in it.

    const DevicePack* loaded_;
    std::vector<Entry> entries_; ///< Sorted.
};

} // namespace meshc::runtime
