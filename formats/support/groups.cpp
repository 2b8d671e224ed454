#include "formats/support/groups.h"

#include "formats/support/buckets.h"
#include "formats/support/system/parallel.h"

namespace meshc {
namespace {

/// Sets the starts and the members of one bucket's keys.
void sort_bucket(std::span<const Index> keys, const Buckets& buckets, Index bucket, Groups& groups) {
    const Index first_key = buckets.first_key(bucket);
    Array<Index> cursors(buckets.key_count(bucket), 0);
    const Array<Buckets::Run> runs = buckets.runs_of(bucket);
    for (const Buckets::Run run : runs)
        for (Index member = run.begin; member < run.end; ++member)
            ++cursors[keys[member] - first_key];

    Index start = buckets.items_before(bucket);
    for (Index& cursor : cursors) {
        const Index count = cursor;
        cursor = start;
        start += count;
    }
    std::copy(cursors.begin(), cursors.end(), groups.starts.begin() + first_key);

    for (const Buckets::Run run : runs) {
        for (Index member = run.begin; member < run.end; ++member) {
            const Index slot = cursors[keys[member] - first_key]++;
            groups.members[slot] = member;
        }
    }
}

} // namespace

Groups group_by(std::span<const Index> keys, std::size_t key_count) {
    const Buckets buckets(keys, key_count, Buckets::size_for(keys.size()));
    Groups groups{.starts = Array<Index>(key_count + 1), .members = Array<Index>(keys.size())};
    parallel_tasks(buckets.size(), [&](Index bucket) { sort_bucket(keys, buckets, bucket, groups); });
    groups.starts.back() = count_of(keys);
    return groups;
}

} // namespace meshc
