// A large block is split into spatially compact chunks, which are ordered independently and in parallel. The splits
// depend only on the geometry, never on the number of threads.
#include "lib/process/order.h"

#include "formats/support/assert.h"
#include "formats/support/renumbering.h"
#include "formats/support/system/parallel.h"
#include "lib/process/chunks.h"

#include <meshoptimizer.h>

#include <mutex>

namespace meshc {
namespace {

/// Large enough that the splits add under 1 % to the cache misses, and small enough for the processor's own cache.
constexpr std::size_t triangles_per_chunk = 32768;

constexpr unsigned fifo_cache_size = 16;

/// The factor by which ordering for overdraw may increase the cache misses.
constexpr float overdraw_threshold = 1.05F;

/// Lends renumberings to tasks. Each has a table as large as the vertex pool, so no more are made than run at once.
class RenumberingStore {
public:
    explicit RenumberingStore(std::size_t pool_size) : pool_size_(pool_size) {}

    /// Sets a local index for each of the vertices, and returns the pool's vertex for each local index.
    Array<Index> renumber(std::span<const Index> vertices, std::span<Index> local_indices) {
        Renumbering renumbering = borrow();
        for (std::size_t at = 0; at < vertices.size(); ++at)
            local_indices[at] = renumbering(vertices[at]);
        Array<Index> used = renumbering.finish();
        const std::scoped_lock lock(mutex_);
        idle_.push_back(std::move(renumbering));
        return used;
    }

private:
    Renumbering borrow() {
        std::unique_lock lock(mutex_);
        if (idle_.empty()) {
            lock.unlock();
            return Renumbering(pool_size_);
        }
        Renumbering renumbering = std::move(idle_.back());
        idle_.pop_back();
        return renumbering;
    }

    std::size_t pool_size_;
    std::mutex mutex_;
    std::vector<Renumbering> idle_;
};

/// The FIFO method leaves the triangles around one vertex in any order, and the time of the others is quadratic in
/// their number. So the centre of a large fan gets a separate local index in each triangle, and the rim decides their
/// order. `vertices` maps local indices to the pool.
void split_high_valence_vertices(std::span<Index> local_indices, Array<Index>& vertices) {
    constexpr Index max_valence = 128;
    Array<Index> valences(vertices.size(), 0);
    for (const Index index : local_indices)
        ++valences[index];
    if (std::none_of(valences.begin(), valences.end(), [](Index valence) { return valence > max_valence; }))
        return;

    for (Index& index : local_indices) {
        if (valences[index] <= max_valence)
            continue;
        const Index vertex = vertices[index];
        index = count_of(vertices);
        vertices.push_back(vertex);
    }
}

void order_triangles(OrderMethod method, std::span<const Index> indices, std::size_t vertex_count, Index* ordered) {
    switch (method) {
    case OrderMethod::fifo:
        meshopt_optimizeVertexCacheFifo(ordered, indices.data(), indices.size(), vertex_count, fifo_cache_size);
        break;
    case OrderMethod::adaptive:
        meshopt_optimizeVertexCache(ordered, indices.data(), indices.size(), vertex_count);
        break;
    case OrderMethod::strips:
        meshopt_optimizeVertexCacheStrip(ordered, indices.data(), indices.size(), vertex_count);
        break;
    }
}

void order_chunk(std::span<Index> indices, std::span<const Vec3> positions, OrderGoals goals, RenumberingStore& store) {
    // With local indices, meshoptimizer's tables are as large as the chunk rather than the pool.
    Array<Index> local_indices(indices.size());
    Array<Index> vertices = store.renumber(indices, local_indices);
    split_high_valence_vertices(local_indices, vertices);

    order_triangles(goals.method, local_indices, vertices.size(), indices.data());
    if (goals.less_overdraw) {
        const Array<Vec3> local_positions = gather(positions, vertices);
        meshopt_optimizeOverdraw(indices.data(), indices.data(), indices.size(), &local_positions[0].x, vertices.size(),
                                 sizeof(Vec3), overdraw_threshold);
    }

    for (Index& index : indices)
        index = vertices[index];
}

} // namespace

void order_for_cache(std::span<Block* const> blocks, std::span<const Vec3> positions, OrderGoals goals) {
    std::vector<std::span<Index>> chunks;
    std::size_t index_count = 0;
    for (Block* block : blocks) {
        MESHC_ASSERT(!block->indices.empty());
        append(chunks, split_into_chunks(block->indices, positions, triangles_per_chunk));
        index_count += block->indices.size();
    }

    RenumberingStore store(positions.size());
    parallel_pieces(chunks.size(), index_count,
                    [&](Index chunk) { order_chunk(chunks[chunk], positions, goals, store); });
}

} // namespace meshc
