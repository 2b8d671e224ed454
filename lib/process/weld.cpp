#include "lib/process/weld.h"

#include "formats/support/system/parallel.h"

#include <bit>

namespace meshc {
namespace {

std::uint64_t mix(std::uint64_t hash, float value) {
    hash = (hash ^ std::bit_cast<std::uint32_t>(value + 0.0F)) * 0x9E3779B97F4A7C15; // -0 hashes as 0.
    return hash ^ hash >> 32;
}

/// Matches the points whose hashes are `share` modulo `shares`, which is a power of two.
void match_share(std::span<const Vec3> points, const Channels& channels, std::span<const Index> hashes, Index share,
                 Index shares, std::span<Index> firsts) {
    Array<Index> members(points.size() + 1);
    std::size_t count = 0;
    for (Index point = 0; point < points.size(); ++point) {
        members[count] = point;
        count += (hashes[point] & (shares - 1)) == share ? 1 : 0;
    }

    constexpr std::size_t lookahead = 16;
    Array<Index> table(std::bit_ceil(count + count / 2 + 1), no_index);
    const std::size_t mask = table.size() - 1;
    const auto home = [&](std::size_t member) { return hashes[members[member]] >> std::countr_zero(shares) & mask; };
    for (std::size_t member = 0; member < count; ++member) {
        prefetch(&table[home(std::min(member + lookahead, count - 1))]);
        const Index point = members[member];
        std::size_t slot = home(member);
        while (table[slot] != no_index &&
               !(points[table[slot]] == points[point] && equal_rows(channels, table[slot], point)))
            slot = (slot + 1) & mask;
        if (table[slot] == no_index)
            table[slot] = point;
        firsts[point] = table[slot];
    }
}

} // namespace

Array<Index> first_equal_points(std::span<const Vec3> points, const Channels& channels) {
    Array<Index> hashes(points.size()), firsts(points.size());
    parallel_for(points.size(), [&](Index point) {
        std::uint64_t hash = mix(mix(mix(0, points[point].x), points[point].y), points[point].z);
        for (const Channel& channel : channels)
            for (const float value : std::span(channel.row(point), channel.width))
                hash = mix(hash, value);
        hashes[point] = static_cast<Index>(hash);
    });
    const Index shares = points.size() > 4 * items_per_task ? 2 : 1;
    parallel_tasks(shares, [&](Index share) { match_share(points, channels, hashes, share, shares, firsts); });
    return firsts;
}

Array<Index> number_firsts(std::span<Index> firsts) {
    Array<Index> kept(firsts.size());
    Index count = 0;
    for (Index item = 0; item < firsts.size(); ++item) { // With no branch, which would often be mispredicted.
        const Index first = std::exchange(firsts[item], count);
        firsts[item] = firsts[first];
        kept[count] = item;
        count += first == item ? 1 : 0;
    }
    kept.resize(count);
    return kept;
}

Array<Index> remapped(std::span<const Index> indices, std::span<const Index> map) {
    Array<Index> result(indices.size());
    parallel_for(indices.size(), [&](Index at) { result[at] = map[indices[at]]; });
    return result;
}

} // namespace meshc
