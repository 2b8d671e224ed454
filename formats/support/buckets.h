#pragma once

#include "formats/support/array.h"

namespace meshc {

/// Divides items among buckets, each for a range of consecutive keys. Items with equal keys share a bucket, so threads
/// can work on different buckets without locks, and a table for one bucket's keys stays in the processor's cache.
class Buckets {
public:
    /// Consecutive items of one bucket. In most meshes, neighbouring corners have similar keys, so runs are long.
    struct Run {
        Index begin;
        Index end;
    };

    /// Item n has `keys[n]`, which is below `key_count`. There are from 1 to `max_size` buckets.
    Buckets(std::span<const Index> keys, std::uint64_t key_count, std::size_t max_size);

    /// A `max_size` for the corners of a mesh, by their points.
    static std::size_t size_for(std::size_t item_count);

    Index size() const { return size_; }
    Index first_key(Index bucket) const { return static_cast<Index>(std::uint64_t{bucket} << shift_); }
    std::size_t key_count(Index bucket) const;

    /// How many items the earlier buckets have. For `size()`, it is the number of all items.
    Index items_before(Index bucket) const { return items_before_[bucket]; }
    Index item_count(Index bucket) const { return items_before_[bucket + 1] - items_before_[bucket]; }

    /// The bucket's items, in ascending order.
    Array<Run> runs_of(Index bucket) const;

private:
    /// The runs in one stretch of the items, sorted by bucket.
    struct Slice {
        Array<Run> runs;
        Array<Index> starts;      ///< Where each bucket's are.
        Array<Index> item_counts; ///< For each bucket.
    };

    Index bucket_of(Index key) const { return static_cast<Index>(std::uint64_t{key} >> shift_); }
    Array<Run> find_runs(std::span<const Index> keys, Run items) const;
    Slice make_slice(std::span<const Index> keys, Run items) const;

    std::uint64_t key_count_;
    int shift_ = 0;
    Index size_ = 1;
    std::vector<Slice> slices_;
    Array<Index> items_before_;
};

} // namespace meshc
