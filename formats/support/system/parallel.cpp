#include "formats/support/system/parallel.h"

#include <mutex>
#include <system_error>
#include <thread>

namespace meshc {
namespace {

/// Threads that the budget in force may still start.
thread_local std::atomic<int>* spare_threads = nullptr;

/// The time that this thread has spent in loops, less the critical path of each.
thread_local double divisible_seconds = 0;

/// Takes one thread from the budget, unless none is left.
bool try_take_thread(std::atomic<int>& spare) {
    int count = spare.load();
    while (count > 0)
        if (spare.compare_exchange_weak(count, count - 1)) // A failure reloads `count`.
            return true;
    return false;
}

/// Hands out tasks in ascending order, and keeps the exception of the lowest one that fails.
class TaskQueue {
public:
    TaskQueue(std::size_t count, const std::function<void(Index)>& task) : count_(count), task_(task) {}

    /// Runs tasks until none is left. Several threads may call it at once.
    void drain() {
        double longest = 0;
        for (std::size_t index = next_++; index < count_; index = next_++) {
            const Stopwatch stopwatch;
            try {
                task_(static_cast<Index>(index));
            } catch (...) {
                record_failure(index, std::current_exception());
            }
            longest = std::max(longest, stopwatch.serial_seconds());
        }
        const std::scoped_lock lock(mutex_);
        longest_task_ = std::max(longest_task_, longest);
    }

    /// In seconds. Ask only once no thread is draining the queue.
    double longest_task() const { return longest_task_; }

    void rethrow() const {
        if (failure_)
            std::rethrow_exception(failure_);
    }

private:
    void record_failure(std::size_t index, std::exception_ptr failure) {
        const std::scoped_lock lock(mutex_);
        if (!failure_ || index < failed_index_) {
            failure_ = std::move(failure);
            failed_index_ = index;
        }
        next_ = count_; // No more tasks start.
    }

    std::size_t count_;
    const std::function<void(Index)>& task_;
    std::atomic<std::size_t> next_ = 0;
    std::mutex mutex_;
    std::exception_ptr failure_;
    std::size_t failed_index_ = 0;
    double longest_task_ = 0;
};

/// Starts up to `max_threads` threads that drain the queue, as far as the budget in force allows.
std::vector<std::jthread> start_threads(TaskQueue& queue, std::size_t max_threads) {
    std::vector<std::jthread> threads;
    std::atomic<int>* const spare = spare_threads;
    if (spare == nullptr)
        return threads;
    const auto work = [&queue, spare] {
        spare_threads = spare; // Nested loops draw on the same budget.
        queue.drain();
        ++*spare;
    };
    try {
        while (threads.size() < max_threads && try_take_thread(*spare))
            threads.emplace_back(work);
    } catch (const std::system_error&) {
        // The system has no more threads to give; those that did start do the work.
    }
    return threads;
}

} // namespace

ThreadBudget::ThreadBudget(unsigned threads) : spare_(static_cast<int>(threads) - 1), outer_(spare_threads) {
    spare_threads = &spare_;
}

ThreadBudget::~ThreadBudget() {
    spare_threads = outer_;
}

void parallel_tasks(std::size_t count, const std::function<void(Index)>& task) {
    if (count <= 1) {
        if (count == 1)
            task(0);
        return;
    }
    const Stopwatch stopwatch;
    const double divisible_before = divisible_seconds;
    TaskQueue queue(count, task);
    std::vector<std::jthread> threads = start_threads(queue, count - 1);
    queue.drain();
    if (!threads.empty()) {
        ++*spare_threads; // While this thread waits, a nested loop may start another.
        for (std::jthread& thread : threads)
            thread.join();
        --*spare_threads;
    }
    divisible_seconds = divisible_before + stopwatch.seconds() - queue.longest_task();
    queue.rethrow();
}

Stopwatch::Stopwatch() : start_(std::chrono::steady_clock::now()), divisible_at_start_(divisible_seconds) {}

double Stopwatch::seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

double Stopwatch::serial_seconds() const {
    return seconds() - (divisible_seconds - divisible_at_start_);
}

} // namespace meshc
