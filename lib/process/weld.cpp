#include "lib/process/weld.h"

#include "formats/support/assert.h"
#include "formats/support/buckets.h"
#include "formats/support/system/parallel.h"
#include "lib/process/contracts.h"

#include <bit>
#include <cstring>

namespace meshc {
namespace {

/// Points are shared out among hash tables that fit the processor's cache.
constexpr std::size_t points_per_table = 8192;
constexpr std::size_t max_tables = 512;

/// A point with this many distinct corners has them matched through a hash table, rather than pair by pair.
constexpr Index max_corners_to_scan = 24;

template <class Row>
bool equal_rows(const float* values, std::size_t a, std::size_t b) {
    const auto* const rows = reinterpret_cast<const Row*>(values);
    // Most rows that are compared have the same bits, which is quicker to find.
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): rows that differ in bits are compared by value too
    return std::memcmp(&rows[a], &rows[b], sizeof(Row)) == 0 || rows[a] == rows[b];
}

inline bool equal_rows(const Channels& channels, Index a, Index b) {
    for (const Channel& channel : channels) {
        const float* const values = channel.values.data();
        bool are_equal = false;
        switch (channel.width) {
        case 1: are_equal = equal_rows<float>(values, a, b); break;
        case 2: are_equal = equal_rows<Vec2>(values, a, b); break;
        case 3: are_equal = equal_rows<Vec3>(values, a, b); break;
        default: are_equal = equal_rows<Vec4>(values, a, b);
        }
        if (!are_equal)
            return false;
    }
    return true;
}

/// Multiplicative hashing. The product's high half is the better mixed, so it is folded into the low half.
std::uint64_t hash_float(std::uint64_t hash, float value) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15; // 2^64 divided by it.
    const float canonical = value + 0.0F;                      // Turns -0 into 0, which it equals.
    const std::uint64_t product = (hash ^ std::bit_cast<std::uint32_t>(canonical)) * golden_ratio;
    return product ^ (product >> 32);
}

Array<Index> hash_points(std::span<const Vec3> points, const Channels& channels) {
    Array<Index> hashes(points.size());
    parallel_for(points.size(), [&](Index point) {
        std::uint64_t hash = hash_float(0, points[point].x);
        hash = hash_float(hash, points[point].y);
        hash = hash_float(hash, points[point].z);
        for (const Channel& channel : channels)
            for (const float value : std::span(channel.row(point), channel.width))
                hash = hash_float(hash, value);
        hashes[point] = static_cast<Index>(hash);
    });
    return hashes;
}

/// Sets `firsts` for those of a bucket's points that equal an earlier one, through a hash table with linear probing.
void match_points(std::span<const Vec3> points, const Channels& channels, std::span<const Index> hashes,
                  const Buckets& buckets, Index bucket, std::span<Index> firsts) {
    struct Slot {
        Index hash = 0;
        Index point = no_index;
    };
    // The hashes are far apart in memory, and a loop of their own lets the processor load many at once.
    std::vector<Slot> members;
    members.reserve(buckets.item_count(bucket));
    for (const Buckets::Run run : buckets.runs_of(bucket))
        for (Index point = run.begin; point < run.end; ++point)
            members.push_back({.hash = hashes[point], .point = point});

    std::vector<Slot> table(std::bit_ceil(3 * members.size() + 1)); // So empty that most points need one probe.
    const std::size_t slot_mask = table.size() - 1;
    for (const Slot& member : members) {
        const Index hash = member.hash;
        const Index point = member.point;
        const auto holds_other_point = [&](const Slot& slot) {
            if (slot.point == no_index)
                return false;
            return slot.hash != hash || points[slot.point] != points[point] || !equal_rows(channels, slot.point, point);
        };
        std::size_t slot = hash & slot_mask;
        while (holds_other_point(table[slot]))
            slot = (slot + 1) & slot_mask;
        if (table[slot].point == no_index)
            table[slot] = member;
        else
            firsts[point] = table[slot].point;
    }
}

/// For each of a range of points, a linked list of its distinct corners, newest first.
class DistinctCorners {
public:
    explicit DistinctCorners(std::size_t point_count) : heads_(point_count) {}

    Index count_at(Index point) const { return heads_[point].length; }

    void add(Index point, Index corner) {
        Link& head = heads_[point];
        if (head.length > 0) {
            older_links_.push_back(head);
            head.older = count_of(older_links_) - 1;
        }
        head.corner = corner;
        ++head.length;
    }

    /// The first of the point's corners that passes the test, or `no_index`.
    template <class Test>
    Index find(Index point, const Test& test) const {
        Link link = heads_[point];
        while (link.length > 0 && !test(link.corner))
            link = next_of(link);
        return link.corner;
    }

    template <class Visit>
    void for_each(Index point, const Visit& visit) const {
        for (Link link = heads_[point]; link.length > 0; link = next_of(link))
            visit(link.corner);
    }

private:
    struct Link {
        Index corner = no_index;
        Index older = no_index;
        Index length = 0; ///< Of the list from here on.
    };

    Link next_of(const Link& link) const { return link.length > 1 ? older_links_[link.older] : Link(); }

    std::vector<Link> heads_;
    std::vector<Link> older_links_;
};

/// The corners of points that have too many for pairs to be compared.
class CrowdedCorners {
public:
    /// Equal corners must come in ascending order.
    void add(Index point, Index corner) {
        corners_.push_back(corner);
        points_.emplace_back(point / 65536, point % 65536, 0); // Floats hold each half exactly.
    }

    /// Sets `firsts` for the corners, through a hash table.
    void match(const Channels& channels, std::span<Index> firsts) const {
        if (corners_.empty())
            return;
        const Array<Index> local_firsts = first_equal_points(points_, gather(channels, corners_));
        for (std::size_t at = 0; at < corners_.size(); ++at)
            firsts[corners_[at]] = corners_[local_firsts[at]];
    }

private:
    Array<Index> corners_;
    Array<Vec3> points_; ///< The number of each corner's point, in the form of a position.
};

/// Replaces the point of each of a bucket's corners with its first equal corner.
void match_corners(const Channels& channels, const Buckets& buckets, Index bucket, std::span<Index> corner_points) {
    const Index first_point = buckets.first_key(bucket);
    DistinctCorners distinct(buckets.key_count(bucket));
    CrowdedCorners crowded;
    for (const Buckets::Run run : buckets.runs_of(bucket)) {
        for (Index corner = run.begin; corner < run.end; ++corner) {
            const Index point = corner_points[corner] - first_point;
            if (distinct.count_at(point) == max_corners_to_scan) {
                crowded.add(point, corner);
                continue;
            }
            const Index equal = distinct.find(point, [&](Index other) { return equal_rows(channels, other, corner); });
            corner_points[corner] = equal == no_index ? corner : equal;
            if (equal != no_index)
                continue;
            distinct.add(point, corner);
            if (distinct.count_at(point) == max_corners_to_scan)
                distinct.for_each(point, [&](Index earlier) { crowded.add(point, earlier); });
        }
    }
    crowded.match(channels, corner_points);
}

} // namespace

Array<Index> first_equal_points(std::span<const Vec3> points, const Channels& channels) {
    MESHC_ASSERT(all_have_rows(channels, points.size()));
    constexpr std::uint64_t hash_count = std::uint64_t{1} << 32;
    const Array<Index> hashes = hash_points(points, channels);
    const std::size_t bucket_count = std::clamp<std::size_t>(points.size() / points_per_table, 1, max_tables);
    const Buckets buckets(hashes, hash_count, bucket_count);
    Array<Index> firsts = numbers_below(points.size());
    parallel_tasks(buckets.size(),
                   [&](Index bucket) { match_points(points, channels, hashes, buckets, bucket, firsts); });
    return firsts;
}

Array<Index> first_equal_corners(Array<Index> corner_points, std::size_t point_count, const Channels& channels) {
    MESHC_ASSERT(all_have_rows(channels, corner_points.size()));
    // Equal corners share a point, so each is compared only with the few others there.
    const Buckets buckets(corner_points, point_count, Buckets::size_for(corner_points.size()));
    parallel_tasks(buckets.size(), [&](Index bucket) { match_corners(channels, buckets, bucket, corner_points); });
    return corner_points;
}

Array<Index> number_firsts(std::span<Index> firsts) {
    // This has no branch, which would often be mispredicted. Every item is provisionally given the next index, then
    // takes that of its first equal: itself, or an earlier item that is already numbered.
    Array<Index> distinct(firsts.size());
    Index count = 0;
    for (Index item = 0; item < firsts.size(); ++item) {
        const Index first = firsts[item];
        firsts[item] = count;
        firsts[item] = firsts[first];
        distinct[count] = item;
        count += first == item ? 1 : 0;
    }
    distinct.resize(count);
    return distinct;
}

} // namespace meshc
