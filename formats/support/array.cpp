#include "formats/support/array.h"

#include "formats/support/assert.h"
#include "formats/support/system/os.h"
#include "formats/support/system/parallel.h"

namespace meshc {
namespace {

constexpr std::size_t large_array_bytes = std::size_t{1} << 20;

} // namespace

void* allocate_array(std::size_t bytes) {
    if (bytes < large_array_bytes)
        return ::operator new(bytes);
    return os::allocate_pages(bytes);
}

void free_array(void* memory, std::size_t bytes) noexcept {
    if (bytes < large_array_bytes)
        ::operator delete(memory);
    else
        os::free_pages(memory, bytes);
}

Array<Index> numbers_below(std::size_t count) {
    Array<Index> numbers(count);
    parallel_for(count, [&](Index number) { numbers[number] = number; });
    return numbers;
}

Array<Index> remapped(std::span<const Index> indices, std::span<const Index> map) {
    MESHC_ASSERT(indices.empty() || !map.empty());
    Array<Index> result(indices.size());
    parallel_for(indices.size(), [&](Index at) { result[at] = map[indices[at]]; });
    return result;
}

} // namespace meshc
