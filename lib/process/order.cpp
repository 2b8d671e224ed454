// A large block is split into spatially compact chunks, which are ordered independently and in parallel. The splits
// depend only on the geometry, never on the number of threads.
#include "lib/process/order.h"

#include "formats/support/assert.h"
#include "formats/support/system/parallel.h"

#include <meshoptimizer.h>

#include <array>

namespace meshc {
namespace {

/// Large enough that the splits add under 1 % to the cache misses.
constexpr std::size_t max_triangles_per_chunk = 65536;

/// Each task needs a table as large as the vertex pool, so their number is bounded.
constexpr std::size_t max_tasks = 32;

constexpr unsigned fifo_cache_size = 16;

/// The factor by which ordering for overdraw may increase the cache misses.
constexpr float overdraw_threshold = 1.05F;

struct Triangle {
    Index a, b, c;
};
static_assert(sizeof(Triangle) == 3 * sizeof(Index), "index lists are viewed as triangles");

using Chunk = std::span<Triangle>;

struct SplitPlane {
    int axis;
    float position;
};

/// Estimates the longest axis and the median along it, from the first corners of a sample of the triangles.
SplitPlane choose_split_plane(Chunk triangles, std::span<const Vec3> positions) {
    constexpr std::size_t sample_count = 1021; // A prime, so that the samples do not follow the rows of a grid.
    std::vector<Vec3> samples(sample_count);
    for (std::size_t sample = 0; sample < sample_count; ++sample) {
        const Triangle& triangle = triangles[sample * triangles.size() / sample_count];
        samples[sample] = positions[triangle.a];
    }

    const int axis = box_of(samples).longest_axis();
    const auto median = samples.begin() + sample_count / 2;
    std::nth_element(samples.begin(), median, samples.end(), [&](Vec3 a, Vec3 b) { return a[axis] < b[axis]; });
    return {.axis = axis, .position = (*median)[axis]};
}

/// Halves the triangles recursively until each part is small enough, and appends the parts to `chunks`.
void split_into_chunks(Chunk triangles, std::span<const Vec3> positions, std::vector<Chunk>& chunks) {
    if (triangles.size() <= max_triangles_per_chunk) {
        chunks.push_back(triangles);
        return;
    }

    const SplitPlane plane = choose_split_plane(triangles, positions);
    const auto is_below = [&](const Triangle& triangle) { return positions[triangle.a][plane.axis] < plane.position; };
    std::size_t below_count = move_to_front(triangles, is_below);

    // The split is uneven when many first corners lie on the plane, as those of a fan do.
    const std::size_t eighth = triangles.size() / 8;
    const bool is_uneven = below_count < eighth || below_count > 7 * eighth;
    if (is_uneven)
        below_count = triangles.size() / 2;

    const std::array<Chunk, 2> halves = {triangles.first(below_count), triangles.subspan(below_count)};
    std::array<std::vector<Chunk>, 2> results;
    parallel_tasks(2, [&](Index half) { split_into_chunks(halves[half], positions, results[half]); });
    append(chunks, results[0]);
    append(chunks, results[1]);
}

/// The time of the adaptive methods is quadratic in the number of triangles at a vertex. So the centre of a large fan
/// gets a separate local index in each triangle, and the rim decides their order. `vertices` maps local indices to the
/// pool.
void split_high_valence_vertices(std::span<Index> local_indices, Array<Index>& vertices) {
    constexpr Index max_valence = 128;
    Array<Index> valences(vertices.size(), 0);
    for (const Index index : local_indices)
        ++valences[index];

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

void order_chunk(Chunk triangles, std::span<const Vec3> positions, OrderGoals goals, Renumbering& renumbering) {
    // With local indices, meshoptimizer's tables are as large as the chunk rather than the pool.
    const std::span<Index> indices(reinterpret_cast<Index*>(triangles.data()), 3 * triangles.size());
    Array<Index> local_indices(indices.size());
    for (std::size_t at = 0; at < indices.size(); ++at)
        local_indices[at] = renumbering(indices[at]);
    Array<Index> vertices = renumbering.finish();
    if (goals.method != OrderMethod::fifo)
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
    std::vector<Chunk> chunks;
    for (Block* block : blocks) {
        MESHC_ASSERT(!block->indices.empty());
        MESHC_ASSERT(block->indices.size() % 3 == 0);
        const Chunk triangles(reinterpret_cast<Triangle*>(block->indices.data()), block->triangle_count());
        split_into_chunks(triangles, positions, chunks);
    }

    const std::size_t worthwhile_tasks = positions.size() / items_per_task + 1;
    const std::size_t task_count = std::min({chunks.size(), max_tasks, worthwhile_tasks});
    parallel_tasks(task_count, [&](std::size_t task) {
        Renumbering renumbering(positions.size());
        for (std::size_t chunk = task; chunk < chunks.size(); chunk += task_count)
            order_chunk(chunks[chunk], positions, goals, renumbering);
    });
}

} // namespace meshc
