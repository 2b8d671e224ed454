#include "formats/image/dxt_flat.h"

#include "formats/support/assert.h"

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace meshc::dxt {
namespace {

/// Graphics cards interpolate a little differently, and the further apart the endpoints, the more that shows. So a
/// pair's cost is its error plus this share of its spread.
constexpr int spread_percent = 3;

struct FlatChoice {
    FlatEndpoints endpoints{};
    int cost = INT_MAX; ///< In hundredths of a byte's unit.
};

std::array<FlatEndpoints, 256> best_flat_endpoints(unsigned bits, unsigned steps) {
    constexpr int max_error = 4; // Every byte is this near to a 5-bit value.
    std::array<FlatChoice, 256> choices;
    for (unsigned first = 0; first < 1U << bits; ++first) {
        for (unsigned second = 0; second < 1U << bits; ++second) {
            const unsigned from = widen_to_byte(first, bits);
            const unsigned to = widen_to_byte(second, bits);
            const std::uint8_t value = interpolate(from, to, 1, steps);
            const int spread = std::abs(static_cast<int>(from) - static_cast<int>(to));
            for (int wanted = std::max(value - max_error, 0); wanted <= std::min(value + max_error, 255); ++wanted) {
                const int cost = 100 * std::abs(wanted - value) + spread_percent * spread;
                FlatChoice& choice = choices[static_cast<std::size_t>(wanted)];
                if (cost < choice.cost)
                    choice = {{static_cast<std::uint8_t>(from), static_cast<std::uint8_t>(to), value}, cost};
            }
        }
    }
    std::array<FlatEndpoints, 256> endpoints{};
    for (std::size_t wanted = 0; wanted < endpoints.size(); ++wanted)
        endpoints[wanted] = choices[wanted].endpoints;
    return endpoints;
}

FlatTable make_flat_table(unsigned steps) {
    FlatTable table{};
    for (std::size_t channel = 0; channel < table.size(); ++channel)
        table[channel] = best_flat_endpoints(endpoint_bits[channel], steps);
    return table;
}

} // namespace

const FlatTable& flat_table(unsigned steps) {
    MESHC_ASSERT(steps == 2 || steps == 3);
    static const FlatTable halves = make_flat_table(2);
    static const FlatTable thirds = make_flat_table(3);
    return steps == 2 ? halves : thirds;
}

} // namespace meshc::dxt
