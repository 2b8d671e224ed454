// A large block is cut into compact chunks that are ordered apart, on all threads. Where the cuts fall depends only
// on the geometry.
#include "lib/process/order.h"

#include "formats/support/system/parallel.h"

#include <meshoptimizer.h>

namespace meshc {
namespace {

/// Large enough that the cuts add under 1 % of cache misses.
constexpr std::size_t most_triangles_a_chunk = 1 << 16;
/// Each task needs a table as large as the pool of vertices, so there are only so many.
constexpr std::size_t most_tasks = 32;

struct Triangle {
    Index a, b, c;
};

/// Halves the triangles across their longest axis until the halves are small enough.
void cut_into_chunks(std::span<Triangle> triangles, std::span<const Vec3> positions,
                     std::vector<std::span<Triangle>>& chunks) {
    if (triangles.size() <= most_triangles_a_chunk) {
        chunks.push_back(triangles);
        return;
    }
    constexpr std::size_t sample_count = 1021;
    std::vector<Vec3> samples;
    Box box;
    for (std::size_t sample = 0; sample < sample_count; ++sample)
        box.add(samples.emplace_back(positions[triangles[sample * triangles.size() / sample_count].a]));
    const int axis = box.longest_axis();
    const auto middle = samples.begin() + sample_count / 2;
    std::nth_element(samples.begin(), middle, samples.end(), [&](Vec3 a, Vec3 b) { return a[axis] < b[axis]; });
    const float median = (*middle)[axis];

    std::size_t low_count =
        move_to_front(triangles, [&](const Triangle& each) { return positions[each.a][axis] < median; });
    if (low_count < triangles.size() / 8 || low_count > triangles.size() / 8 * 7)
        low_count = triangles.size() / 2; // Many triangles start in one plane, as those of a fan do.

    std::array<std::vector<std::span<Triangle>>, 2> halves;
    parallel_tasks(2, [&](Index half) {
        cut_into_chunks(half == 0 ? triangles.first(low_count) : triangles.subspan(low_count), positions, halves[half]);
    });
    append(chunks, halves[0]);
    append(chunks, halves[1]);
}

/// meshoptimizer takes time by the square of the triangles at a vertex. So the hub of a large fan gets a new number
/// for each triangle, and the rim decides their order.
void split_hubs(std::span<Index> local, Array<Index>& vertices) {
    constexpr Index most_uses = 128;
    Array<Index> uses(vertices.size(), 0);
    for (const Index vertex : local)
        ++uses[vertex];
    for (Index& vertex : local)
        if (uses[vertex] > most_uses)
            vertices.push_back(Index{vertices[std::exchange(vertex, count_of(vertices))]});
}

void order_chunk(std::span<Triangle> triangles, std::span<const Vec3> positions, OrderGoals goals,
                 Renumbering& renumbering) {
    const std::span<Index> indices(&triangles[0].a, 3 * triangles.size());
    Array<Index> local(indices.size());
    for (std::size_t at = 0; at < indices.size(); ++at)
        local[at] = renumbering(indices[at]);
    Array<Index> vertices = renumbering.finish();
    split_hubs(local, vertices);
    if (goals.long_strips)
        meshopt_optimizeVertexCacheStrip(indices.data(), local.data(), local.size(), vertices.size());
    else
        meshopt_optimizeVertexCache(indices.data(), local.data(), local.size(), vertices.size());
    if (goals.less_overdraw)
        meshopt_optimizeOverdraw(indices.data(), indices.data(), indices.size(), &gather(positions, vertices)[0].x,
                                 vertices.size(), sizeof(Vec3), 1.05F);
    for (Index& index : indices)
        index = vertices[index];
}

} // namespace

void order_for_cache(std::span<Block* const> blocks, std::span<const Vec3> positions, OrderGoals goals) {
    std::vector<std::span<Triangle>> chunks;
    for (Block* block : blocks)
        cut_into_chunks({reinterpret_cast<Triangle*>(block->indices.data()), block->triangle_count()}, positions,
                        chunks);

    const std::size_t task_count = std::min({chunks.size(), most_tasks, positions.size() / items_per_task + 1});
    parallel_tasks(task_count, [&](std::size_t task) {
        Renumbering renumbering(positions.size());
        for (std::size_t chunk = task; chunk < chunks.size(); chunk += task_count)
            order_chunk(chunks[chunk], positions, goals, renumbering);
    });
}

} // namespace meshc
