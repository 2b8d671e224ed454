// What the draws of one part show, with nothing left that depends on how the part was split into them.
#pragma once

#include "formats/packing/decode.h"
#include "lib/inspect/fact.h"

#include <span>
#include <string>
#include <vector>

namespace meshc {

/// The distinct names of a list of records, by record number.
struct RankedNames {
    std::vector<std::string> names;
    std::vector<Index> ranks; ///< Each name's place in sorted order, which does not depend on the order in a file.
};

/// How a model's nodes and morphs are named and numbered in `dump` and `diff`.
struct RigNames {
    RankedNames nodes;
    RankedNames morphs;
};

struct PartContents {
    /// In model space. A joint is numbered by its node's rank, and a morph channel by its morph's.
    pack::DecodedPart geometry;
    /// The inverse bind matrix of each joint that moves a vertex.
    std::vector<Fact> joints;
};

/// Joins draws that have one kind of primitive. `variant` may be null.
///
/// A draw's palette and morph streams serve its whole run of vertices, which other levels and materials may share. So
/// the joints and morphs that move none of these draws' vertices are left out.
PartContents decode_draws(const pack::Pack& pack, const pack::Model& model, std::span<const pack::Part* const> draws,
                          const pack::Variant* variant, const RigNames& names);

} // namespace meshc
