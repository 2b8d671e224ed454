#pragma once

#include "formats/support/system/parallel.h"

namespace meshc {

/// Calls `body(begin, end)` on bands of rows that together cover 0 to `row_count`, on several threads.
template <class Body>
void parallel_rows(Index row_count, Index texels_per_row, const Body& body) {
    constexpr Index texels_per_task = 1 << 17; // Enough that they outweigh starting a thread.
    const Index rows_per_task = std::max<Index>(texels_per_task / std::max<Index>(texels_per_row, 1), 1);
    parallel_tasks((row_count + rows_per_task - 1) / rows_per_task, [&](Index task) {
        const Index begin = task * rows_per_task;
        body(begin, std::min(begin + rows_per_task, row_count));
    });
}

} // namespace meshc
