#include "lib/inspect/cache_misses.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/decode.h"

namespace meshc {
namespace {

constexpr Index cache_size = 16;

Index cache_misses(const pack::Pack& pack, const pack::Part& part) {
    Index clock = cache_size;
    Array<Index> loaded_at(part.vertex_span, 0);
    for (const Index index : pack::stored_indices(pack, part))
        if (Index& loaded = loaded_at[index - part.min_index]; clock - loaded >= cache_size)
            loaded = ++clock;
    return clock - cache_size;
}

} // namespace

std::uint64_t cache_misses(const pack::Pack& pack) {
    std::uint64_t misses = 0;
    for (const pack::Model& model : pack.models)
        for (const pack::Part& part : pack.parts[pack.levels[model.levels.first].parts])
            misses += pack::is_triangles(part.primitive) ? cache_misses(pack, part) : 0;
    return misses;
}

} // namespace meshc
