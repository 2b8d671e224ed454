// One way into each parser of our own. libFuzzer and the unit tests both use them.
#pragma once

#include <span>
#include <string_view>

namespace meshc::fuzz {

struct Target {
    std::string_view name; ///< Also that of its folders in testdata/seeds and testdata/findings.
    /// Throws an Error for input that is refused. Any other way of failing is a fault.
    void (*run)(std::string_view input);
};

std::span<const Target> targets();

/// Whether the input got through. The target sees a copy of exactly its size, so that a sanitizer notices an overrun.
bool accepts(const Target& target, std::string_view input);

} // namespace meshc::fuzz
