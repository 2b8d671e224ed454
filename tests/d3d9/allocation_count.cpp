// Replaces the global operator new. The array and nothrow forms call these two.
#include "tests/d3d9/watched_device.h"

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::size_t> allocations = 0;

void* counted(void* memory) {
    if (memory == nullptr)
        std::abort();
    ++allocations;
    return memory;
}

} // namespace

std::size_t meshc::testing::allocation_count() {
    return allocations;
}

void* operator new(std::size_t size) {
    return counted(std::malloc(size > 0 ? size : 1));
}

void* operator new(std::size_t size, std::align_val_t alignment) {
    return counted(_aligned_malloc(size > 0 ? size : 1, static_cast<std::size_t>(alignment)));
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
    _aligned_free(memory);
}

void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    _aligned_free(memory);
}
