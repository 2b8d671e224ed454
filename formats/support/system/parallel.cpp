#include "formats/support/system/parallel.h"

#include <mutex>
#include <system_error>
#include <thread>

namespace meshc {
namespace {

/// Threads that the budget in force may still start.
thread_local std::atomic<int>* spare_threads = nullptr;

bool take_thread(std::atomic<int>& spare) {
    int count = spare.load();
    while (count > 0 && !spare.compare_exchange_weak(count, count - 1)) {
    }
    return count > 0;
}

/// Hands out tasks in rising order, and keeps the failure of the lowest.
class TaskQueue {
public:
    TaskQueue(std::size_t count, const std::function<void(Index)>& task) : count_(count), task_(task) {}

    void drain() {
        for (std::size_t index = next_++; index < count_; index = next_++) {
            try {
                task_(static_cast<Index>(index));
            } catch (...) {
                const std::scoped_lock lock(mutex_);
                if (!failure_ || index < failed_index_) {
                    failure_ = std::current_exception();
                    failed_index_ = index;
                }
                next_ = count_;
            }
        }
    }

    void rethrow() const {
        if (failure_)
            std::rethrow_exception(failure_);
    }

private:
    std::size_t count_;
    const std::function<void(Index)>& task_;
    std::atomic<std::size_t> next_ = 0;
    std::mutex mutex_;
    std::exception_ptr failure_;
    std::size_t failed_index_ = 0;
};

} // namespace

ThreadBudget::ThreadBudget(unsigned threads) : spare_(static_cast<int>(threads) - 1), outer_(spare_threads) {
    spare_threads = &spare_;
}

ThreadBudget::~ThreadBudget() {
    spare_threads = outer_;
}

void parallel_tasks(std::size_t count, const std::function<void(Index)>& task) {
    TaskQueue queue(count, task);
    std::atomic<int>* const spare = spare_threads;
    std::vector<std::jthread> helpers;
    try {
        while (helpers.size() + 1 < count && spare != nullptr && take_thread(*spare)) {
            helpers.emplace_back([&] {
                spare_threads = spare;
                queue.drain();
                ++*spare;
            });
        }
    } catch (const std::system_error&) {
        // The system has no more threads to give; those that did start do the work.
    }
    queue.drain();
    if (!helpers.empty()) {
        ++*spare; // While this thread waits, a nested loop may use its place.
        helpers.clear();
        --*spare;
    }
    queue.rethrow();
}

} // namespace meshc
