#include "lib/process/dedup.h"
#include "lib/process/weld.h"
#include "tests/unit/shapes.h"

#include <map>
#include <set>

namespace meshc::test {

TEST_CASE("dedup: every corner keeps its values, and no two vertices are equal") {
    Random random(5);
    for (const Index point_count : {2U, 30U, 400U}) { // From hundreds of corners a point down to a few.
        Mesh mesh;
        for (Index point = 0; point < point_count; ++point)
            mesh.points.push_back(glm::round(random.point() * 2.0F)); // Has both zeros.
        Channel& uvs = mesh.corner_channels.emplace_back(ChannelKind::uv, 0, 900);
        std::set<std::array<float, 5>> distinct;
        for (Index corner = 0; corner < 900; ++corner) {
            mesh.corner_points.push_back(random.below(point_count));
            uvs.put(corner, Vec4(random.below(3), random.below(2), 0, 0));
            const Vec3 point = mesh.position(corner);
            distinct.insert({point.x, point.y, point.z, uvs.get(corner).x, uvs.get(corner).y});
        }

        const auto [vertices, corner_vertices] = deduplicate(mesh);
        CHECK(vertices.size() == distinct.size());
        for (Index corner = 0; corner < 900; ++corner) {
            REQUIRE(vertices.positions[corner_vertices[corner]] == mesh.position(corner));
            REQUIRE(vertices.channels[0].get(corner_vertices[corner]) == uvs.get(corner));
        }
    }
}

TEST_CASE("dedup: each of many points finds the first that equals it") {
    Random random(8);
    Array<Vec3> points;
    Array<Index> expected;
    std::map<Index, Index> firsts;
    for (Index point = 0; point < 70'000; ++point) {
        const Index place = random.below(30'000);
        points.emplace_back(place % 100, place / 100, 0);
        expected.push_back(firsts.emplace(place, point).first->second);
    }
    CHECK(first_equal_points(points) == expected);
}

TEST_CASE("dedup: each of many corners finds the first that equals it, at crowded points too") {
    constexpr Index point_count = 5000;
    constexpr Index corner_count = 34'000;
    Random random(9);
    Channels channels{Channel(ChannelKind::uv, 0, corner_count)};
    Array<Index> points, expected;
    std::map<std::pair<Index, Index>, Index> firsts;
    for (Index corner = 0; corner < corner_count; ++corner) {
        const bool is_crowded = corner % 10 == 0;
        const Index point = is_crowded ? random.below(8) * 700 : random.below(point_count);
        const Index u = random.below(is_crowded ? 20 + point / 350 : 3);
        points.push_back(point);
        channels[0].put(corner, Vec4(u, corner % 2 == 0 ? 0.0F : -0.0F, 0, 0));
        expected.push_back(firsts.emplace(std::pair(point, u), corner).first->second);
    }
    CHECK(first_equal_corners(points, point_count, channels) == expected);
}

} // namespace meshc::test
