// .x and OBJ have no blend class, so the copies of a split material become one material again.
#pragma once

#include "formats/pack/reader.h"
#include "formats/support/array.h"

#include <vector>

namespace meshc {

struct JoinedMaterial {
    /// The copy in the clearest blend class, since only that keeps all of the alpha that the faces need.
    const pack::Material* record;
    bool was_split = false;
};

struct JoinedMaterials {
    std::vector<JoinedMaterial> list; ///< In the pack's order, without the copies.
    std::vector<Index> numbers;       ///< For each of the pack's materials, its place in `list`.
};

JoinedMaterials join_split_materials(const pack::Pack& pack);

} // namespace meshc
