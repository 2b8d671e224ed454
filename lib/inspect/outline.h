// What a pack means, as a tree of named facts: `dump` prints it, and `diff` compares two.
#pragma once

#include "formats/pack/reader.h"
#include "lib/inspect/fact.h"
#include "lib/inspect/part_contents.h"

#include <functional>
#include <string>
#include <vector>

namespace meshc {

/// A material, model, node, level, part, clip or variant.
struct Subject {
    std::string title; ///< No sibling has the same.
    std::vector<Fact> facts{};
    std::vector<Subject> children{};
    /// Set only for a part, so that one part at a time is in memory. Valid for as long as the pack is.
    std::function<PartContents()> decode{};
};

/// The materials, then the models. Draws that share a node, a material and a kind of primitive are one part here,
/// however they were split.
/// A track within `tolerance` of its target's rest is marked as a default.
std::vector<Subject> outline_of(const pack::Pack& pack, float tolerance = 0);

} // namespace meshc
