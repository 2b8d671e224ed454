// Sorting and numbering, at sizes that are shared out among threads. Each is compared with a plain loop.
#include "formats/support/groups.h"
#include "formats/support/renumbering.h"
#include "formats/support/system/parallel.h"
#include "tests/unit/shapes.h"

namespace meshc::test {
namespace {

/// Keys that mostly rise, as a mesh's do, with some from anywhere.
Array<Index> drifting_keys(Index count, Index key_count, Random& random) {
    Array<Index> keys(count);
    for (Index item = 0; item < count; ++item) {
        const std::size_t nearby = std::size_t{item} * key_count / count + random.below(40);
        keys[item] = random.below(10) == 0 ? random.below(key_count) : static_cast<Index>(nearby % key_count);
    }
    return keys;
}

} // namespace

TEST_CASE("parallel: groups hold the numbers that have their key, in order") {
    const ThreadBudget threads(3);
    Random random(1);
    for (const auto& [count, key_count] : {std::pair{0U, 0U}, {0U, 3U}, {50U, 1U}, {34'000U, 2U}, {50'000U, 9'001U}}) {
        const Array<Index> keys = drifting_keys(count, key_count, random);
        std::vector<Array<Index>> expected(key_count);
        for (Index item = 0; item < count; ++item)
            expected[keys[item]].push_back(item);

        const Groups groups = group_by(keys, key_count);
        REQUIRE(groups.size() == key_count);
        for (Index key = 0; key < key_count; ++key)
            REQUIRE(Array<Index>(groups[key].begin(), groups[key].end()) == expected[key]);
    }
}

TEST_CASE("parallel: vertices are renumbered in the order of their first use") {
    constexpr Index pool_size = 20'000;
    const ThreadBudget threads(3);
    Random random(2);
    Renumbering renumbering(pool_size);
    for (const Index count : {40'000U, 100U}) {
        Array<Index> vertices = drifting_keys(count, pool_size, random);
        Array<Index> numbers(pool_size, no_index), expected, used;
        for (const Index vertex : vertices) {
            if (numbers[vertex] == no_index) {
                numbers[vertex] = count_of(used);
                used.push_back(vertex);
            }
            expected.push_back(numbers[vertex]);
        }
        renumbering.renumber(std::span(vertices).first(7));
        renumbering.renumber(std::span(vertices).subspan(7));
        CHECK(vertices == expected);
        CHECK(renumbering.finish() == used);
    }
}

} // namespace meshc::test
