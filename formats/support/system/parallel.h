// Loops on several threads. Work is divided the same way whatever the thread count, so results never depend on it.
#pragma once

#include "formats/support/array.h"

#include <algorithm>
#include <atomic>
#include <functional>

namespace meshc {

/// While one lives, the loops that its thread starts, nested ones included, run on up to `threads` threads in all.
/// Without one they run on the caller's thread alone. No thread outlives the loop that started it.
class ThreadBudget {
public:
    explicit ThreadBudget(unsigned threads);
    ~ThreadBudget();
    ThreadBudget(const ThreadBudget&) = delete;
    ThreadBudget& operator=(const ThreadBudget&) = delete;

private:
    std::atomic<int> spare_;
    std::atomic<int>* outer_;
};

/// Calls `task(0)` to `task(count - 1)`. If some throw, the exception of the lowest is rethrown.
void parallel_tasks(std::size_t count, const std::function<void(Index)>& task);

/// Enough cheap items that they outweigh starting a thread.
inline constexpr std::size_t items_per_task = 16384;

/// Calls `body(begin, end)` on ranges that together cover 0 to `count`.
template <class Body>
void parallel_ranges(std::size_t count, const Body& body) {
    const std::size_t task_count = (count + items_per_task - 1) / items_per_task;
    parallel_tasks(task_count, [&](std::size_t task) {
        const std::size_t begin = task * items_per_task;
        const std::size_t end = std::min(begin + items_per_task, count);
        body(static_cast<Index>(begin), static_cast<Index>(end));
    });
}

/// Calls `body(item)` for each of many cheap items.
template <class Body>
void parallel_for(std::size_t count, const Body& body) {
    parallel_ranges(count, [&](Index begin, Index end) {
        for (Index item = begin; item < end; ++item)
            body(item);
    });
}

} // namespace meshc
