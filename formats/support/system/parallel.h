// Loops on several threads. Work is divided the same way whatever the thread count, so results never depend on it.
#pragma once

#include "formats/support/array.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <type_traits>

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

/// Times what its own thread does from its construction on, loops included.
class Stopwatch {
public:
    Stopwatch();

    double seconds() const;

    /// The critical path: what `seconds` would be with a core for every task. It counts all the time outside loops, and
    /// the longest task of each loop.
    double serial_seconds() const;

private:
    std::chrono::steady_clock::time_point start_;
    double divisible_at_start_;
};

/// Enough cheap items that they outweigh starting a thread.
inline constexpr std::size_t items_per_task = 16384;

inline std::size_t range_count(std::size_t item_count) {
    return (item_count + items_per_task - 1) / items_per_task;
}

/// Calls `body(piece)` for each of `count` pieces of work, which hold `item_count` cheap items in all. Neighbouring
/// pieces share a task if they are small on average, so a small job starts no thread.
template <class Body>
void parallel_pieces(std::size_t count, std::size_t item_count, const Body& body) {
    const std::size_t task_count = std::min(count, std::max<std::size_t>(range_count(item_count), 1));
    parallel_tasks(task_count, [&](std::uint64_t task) {
        for (std::uint64_t piece = task * count / task_count; piece < (task + 1) * count / task_count; ++piece)
            body(static_cast<Index>(piece));
    });
}

/// Calls `body(begin, end)` on ranges that together cover 0 to `count`. Range n begins at n times `items_per_task`.
template <class Body>
void parallel_ranges(std::size_t count, const Body& body) {
    parallel_tasks(range_count(count), [&](std::size_t task) {
        const std::size_t begin = task * items_per_task;
        const std::size_t end = std::min(begin + items_per_task, count);
        body(static_cast<Index>(begin), static_cast<Index>(end));
    });
}

/// As `parallel_ranges`, and returns the result of each range, in order.
template <class Body>
auto map_ranges(std::size_t count, const Body& body) {
    using Result = std::invoke_result_t<Body, Index, Index>;
    static_assert(!std::is_same_v<Result, bool>, "threads cannot share a std::vector<bool>");
    std::vector<Result> results(range_count(count));
    parallel_ranges(count, [&](Index begin, Index end) { results[begin / items_per_task] = body(begin, end); });
    return results;
}

/// Whether `test(item)` holds for any of many cheap items.
template <class Test>
bool parallel_any(std::size_t count, const Test& test) {
    std::atomic<bool> found = false;
    parallel_ranges(count, [&](Index begin, Index end) {
        if (found)
            return;
        Index item = begin;
        while (item < end && !test(item))
            ++item;
        if (item < end)
            found = true;
    });
    return found;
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
