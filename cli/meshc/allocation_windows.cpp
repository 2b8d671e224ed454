// Holds a worker to --memory-limit. The standard library's other forms of `new` and `delete` call these.
#include "formats/support/system/worker.h"

#include <cstdlib>
#include <new>

void* operator new(std::size_t bytes) {
    void* const memory = meshc::os::is_within_memory_limit(bytes) ? std::malloc(bytes == 0 ? 1 : bytes) : nullptr;
    if (memory == nullptr)
        throw std::bad_alloc();
    return memory;
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
    std::free(memory);
}
