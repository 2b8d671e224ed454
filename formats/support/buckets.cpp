#include "formats/support/buckets.h"

#include "formats/support/system/parallel.h"

#include <numeric>

namespace meshc {
namespace {

/// Each slice has a table of all the buckets, so their number is bounded.
constexpr std::size_t max_slices = 128;

} // namespace

Buckets::Buckets(std::span<const Index> keys, std::uint64_t key_count, std::size_t max_size) : key_count_(key_count) {
    MESHC_ASSERT(max_size > 0);
    const std::uint64_t last_key = std::max<std::uint64_t>(key_count, 1) - 1;
    while (last_key >> shift_ >= max_size)
        ++shift_;
    size_ = static_cast<Index>(last_key >> shift_) + 1;

    slices_.resize(std::min({range_count(keys.size()), max_slices, std::size_t{size_}}));
    const auto slice_start = [&](std::uint64_t slice) {
        return static_cast<Index>(slice * keys.size() / slices_.size());
    };
    parallel_tasks(slices_.size(), [&](Index slice) {
        slices_[slice] = make_slice(keys, {.begin = slice_start(slice), .end = slice_start(slice + 1)});
    });

    items_before_.assign(size_ + 1, 0);
    for (const Slice& slice : slices_)
        for (Index bucket = 0; bucket < size_; ++bucket)
            items_before_[bucket + 1] += slice.item_counts[bucket];
    std::partial_sum(items_before_.begin(), items_before_.end(), items_before_.begin());
}

std::size_t Buckets::size_for(std::size_t item_count) {
    // With more buckets, more of a mesh's faces lie across two, and break up the runs.
    constexpr std::size_t max_size = 64;
    return std::clamp<std::size_t>(item_count / items_per_task, 1, max_size);
}

std::size_t Buckets::key_count(Index bucket) const {
    return static_cast<std::size_t>(std::min(std::uint64_t{1} << shift_, key_count_ - first_key(bucket)));
}

Array<Buckets::Run> Buckets::runs_of(Index bucket) const {
    Array<Run> runs;
    for (const Slice& slice : slices_)
        runs.insert(runs.end(), slice.runs.data() + slice.starts[bucket], slice.runs.data() + slice.starts[bucket + 1]);
    return runs;
}

Array<Buckets::Run> Buckets::find_runs(std::span<const Index> keys, Run items) const {
    if (size_ == 1)
        return {items};
    // Two keys share a bucket if they differ only in these bits.
    const auto low_bits = static_cast<Index>((std::uint64_t{1} << shift_) - 1);
    Array<Run> runs;
    for (Index begin = items.begin; begin < items.end; begin = runs.back().end) {
        const Index first = keys[begin];
        const auto is_elsewhere = [=](Index key) { return (key ^ first) > low_bits; };
        const Index* const end = std::find_if(keys.data() + begin + 1, keys.data() + items.end, is_elsewhere);
        runs.push_back({.begin = begin, .end = static_cast<Index>(end - keys.data())});
    }
    return runs;
}

Buckets::Slice Buckets::make_slice(std::span<const Index> keys, Run items) const {
    const Array<Run> runs = find_runs(keys, items);
    Slice slice{
        .runs = Array<Run>(runs.size()), .starts = Array<Index>(size_ + 1, 0), .item_counts = Array<Index>(size_, 0)};
    for (const Run run : runs) {
        const Index bucket = bucket_of(keys[run.begin]);
        ++slice.starts[bucket + 1];
        slice.item_counts[bucket] += run.end - run.begin;
    }
    std::partial_sum(slice.starts.begin(), slice.starts.end(), slice.starts.begin());
    Array<Index> cursors = slice.starts;
    for (const Run run : runs) {
        const Index slot = cursors[bucket_of(keys[run.begin])]++;
        slice.runs[slot] = run;
    }
    return slice;
}

} // namespace meshc
