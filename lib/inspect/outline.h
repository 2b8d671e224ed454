// What a pack means, as a tree of named facts: `dump` prints it, and `diff` compares two.
#pragma once

#include "formats/packing/decode.h"

#include <functional>

namespace meshc {

struct Fact {
    std::string name;
    std::string text{};           ///< Compared exactly.
    std::vector<float> numbers{}; ///< Compared within the tolerance.
    bool compared = true;         ///< False for what follows from other facts, or says only how things are stored.
};

struct Subject {
    std::string title; ///< No sibling has the same.
    std::vector<Fact> facts{};
    std::vector<Subject> children{};
    /// Set for a part: its primitives, in model space. Valid for as long as the pack is.
    std::function<pack::DecodedPart()> geometry{};
};

/// Draws that share a node, a material and a kind of primitive are one part here, however they were split.
std::vector<Subject> outline_of(const pack::Pack& pack);

/// "normal", "uv0".
std::string name_of(const Channel& channel);

} // namespace meshc
