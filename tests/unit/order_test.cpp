#include "lib/process/chunks.h"
#include "lib/process/order.h"
#include "tests/unit/shapes.h"

#include <meshoptimizer.h>

#include <algorithm>

namespace meshc::test {
namespace {

using Corners = std::array<Index, 3>;

std::span<Corners> as_triangles(Array<Index>& indices) {
    return {reinterpret_cast<Corners*>(indices.data()), indices.size() / 3};
}

/// Shuffles the triangles, orders them, and compares with meshoptimizer's order of the whole.
void check_order(const Mesh& mesh, OrderMethod method, Random& random) {
    Block block{0, mesh.corner_points};
    const std::span<Corners> triangles = as_triangles(block.indices);
    for (std::size_t at = 1; at < triangles.size(); ++at)
        std::swap(triangles[at], triangles[random.below(at + 1)]);
    Array<Index> peer = block.indices;
    meshopt_optimizeVertexCache(peer.data(), peer.data(), peer.size(), mesh.points.size());
    order_for_cache(std::array{&block}, mesh.points, {.method = method});

    const auto misses = [&](const Array<Index>& indices) {
        return meshopt_analyzeVertexCache(indices.data(), indices.size(), mesh.points.size(), 16, 0, 0).acmr;
    };
    CHECK(misses(block.indices) < 1.02F * misses(peer));
    std::sort(as_triangles(block.indices).begin(), as_triangles(block.indices).end());
    std::sort(as_triangles(peer).begin(), as_triangles(peer).end());
    CHECK(block.indices == peer);
}

} // namespace

TEST_CASE("order: a part that is cut into chunks keeps its triangles, and hits the cache as often") {
    Random random(3);
    check_order(make_land(190, random), OrderMethod::fifo, random);
}

TEST_CASE("order: so does a fan") {
    Random random(4);
    Mesh fan = make_mesh({Vec3(0), Vec3(1)}, {});
    for (Index point = 2; point < 1500; ++point) {
        fan.points.push_back(random.point());
        append(fan.corner_points, Corners{0, point - 1, point});
    }
    check_order(fan, OrderMethod::fifo, random);
    check_order(fan, OrderMethod::adaptive, random);
}

TEST_CASE("order: chunks are compact, and of a bounded size even where the triangles coincide") {
    Random random(5);
    const Mesh land = make_land(33, random);
    Array<Index> indices = land.corner_points;
    const std::vector<std::span<Index>> chunks = split_into_chunks(indices, land.points, 128);
    CHECK(chunks.size() == 16);
    for (const std::span<Index> chunk : chunks) {
        const Vec3 size = box_of(gather(land.points, chunk)).size();
        CHECK(size.x + size.z < 24); // A square has 16, and a strip of whole rows 34.
    }

    std::size_t index_count = 0;
    for (const std::span<Index> chunk : split_into_chunks(indices, Array<Vec3>(land.points.size(), Vec3(1)), 128)) {
        CHECK(chunk.size() <= 3 * 256);
        index_count += chunk.size();
    }
    CHECK(index_count == indices.size());
}

} // namespace meshc::test
