#include "lib/inspect/cache_misses.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/decode.h"

namespace meshc {
namespace {

constexpr Index cache_size = 16;

/// The clock ticks once per miss, so a vertex stays in the cache for `cache_size` ticks after it is loaded.
Index cache_misses(const pack::Pack& pack, const pack::Part& part) {
    Index clock = cache_size; // So that a load time of 0 has already expired.
    Array<Index> load_times(part.vertex_span, 0);
    for (const Index index : pack::stored_indices(pack, part)) {
        Index& load_time = load_times[index - part.min_index];
        if (clock - load_time >= cache_size) {
            ++clock;
            load_time = clock;
        }
    }
    return clock - cache_size;
}

} // namespace

std::uint64_t cache_misses(const pack::Pack& pack) {
    std::uint64_t misses = 0;
    for (const pack::Model& model : pack.models) {
        const pack::Level& finest = pack.levels[model.levels.first];
        for (const pack::Part& part : pack.parts[finest.parts])
            if (pack::is_triangles(part.primitive))
                misses += cache_misses(pack, part);
    }
    return misses;
}

} // namespace meshc
