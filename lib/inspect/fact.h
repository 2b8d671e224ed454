#pragma once

#include "formats/pack/records.h"

#include <string>
#include <vector>

namespace meshc {

/// One named value of a pack: a line of `dump`, and a unit of comparison for `diff`.
struct Fact {
    std::string name;
    std::string text{};           ///< Compared exactly.
    std::vector<float> numbers{}; ///< Compared within the tolerance.
    bool compared = true;         ///< False for what follows from other facts, or says only how things are stored.
    bool is_default = false;      ///< A subject that lacks the fact means the same.
};

template <std::size_t count>
Fact vector_fact(const std::string& name, const std::array<float, count>& values) {
    return {.name = name, .numbers = {values.begin(), values.end()}};
}

inline Fact matrix_fact(std::string name, const pack::Matrix& matrix) {
    Fact fact{.name = std::move(name)};
    for (const pack::Float3& row : matrix)
        fact.numbers.insert(fact.numbers.end(), row.begin(), row.end());
    return fact;
}

} // namespace meshc
