// A planted race between two tasks of our own loops. If ThreadSanitizer lets it pass, it would miss a real one too.
#include "formats/support/system/parallel.h"

#include <thread>

int main() {
    const meshc::ThreadBudget threads(2);
    std::atomic<meshc::Index> step = 0;
    volatile meshc::Index unguarded = 0;
    // The steps are relaxed, so they order nothing. They keep the tasks on two threads, and their writes from falling
    // in one instant, when the sanitizer can miss them.
    const auto wait_for = [&](meshc::Index wanted) {
        while (step.load(std::memory_order_relaxed) < wanted)
            std::this_thread::yield();
    };
    meshc::parallel_tasks(2, [&](meshc::Index task) {
        wait_for(task);
        unguarded = task;
        step.fetch_add(1, std::memory_order_relaxed);
        wait_for(2);
    });
}
