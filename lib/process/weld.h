#pragma once

#include "formats/scene/channel.h"

namespace meshc {

/// Whether rows `a` and `b` are equal in every channel.
inline bool equal_rows(const Channels& channels, Index a, Index b) {
    for (const Channel& channel : channels)
        for (Index component = 0; component < channel.width; ++component)
            if (channel.row(a)[component] != channel.row(b)[component])
                return false;
    return true;
}

/// For each point, the first one that has the same position and the same rows in `channels`.
Array<Index> first_equal_points(std::span<const Vec3> points, const Channels& channels = {});

/// Given each item's first equal, numbers those firsts from 0 and puts the numbers in their place. Gives the firsts.
Array<Index> number_firsts(std::span<Index> firsts);

/// `map[index]` for each index.
Array<Index> remapped(std::span<const Index> indices, std::span<const Index> map);

} // namespace meshc
