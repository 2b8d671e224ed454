#include "lib/process/triangulate.h"
#include "tests/unit/shapes.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace meshc::test {
namespace {

using Outline = std::vector<Vec2>;

Mesh one_face(const std::vector<Vec3>& points) {
    std::vector<Index> corners(points.size());
    std::iota(corners.begin(), corners.end(), 0);
    return make_mesh(points, {corners});
}

/// From each starting corner, in three planes and both ways round: the outline's area, and no triangle reversed.
void check_outline(Outline outline) {
    double area = 0;
    for (std::size_t at = 0; at < outline.size(); ++at) {
        const glm::dvec2 a = outline[at], b = outline[(at + 1) % outline.size()];
        area += a.x * b.y - a.y * b.x;
    }
    for (std::size_t start = 0; start < std::min<std::size_t>(outline.size(), 24); ++start) {
        std::rotate(outline.begin(), outline.begin() + 1, outline.end());
        for (int plane = 0; plane < 6; ++plane) {
            Vec3 u(0), v(0);
            u[plane % 3] = 1;
            v[(plane + 1) % 3] = plane < 3 ? 1 : -1;
            std::vector<Vec3> points;
            for (const Vec2 corner : outline)
                points.push_back(corner.x * u + corner.y * v);
            const Array<Index> corners = triangulate(one_face(points));
            REQUIRE(corners.size() == 3 * (outline.size() - 2));
            double covered = 0;
            for (std::size_t at = 0; at < corners.size(); at += 3)
                covered +=
                    glm::length(area_vector(points[corners[at]], points[corners[at + 1]], points[corners[at + 2]]));
            REQUIRE(covered == doctest::Approx(std::abs(area)).epsilon(1e-9));
        }
    }
}

Outline comb(int teeth) {
    Outline outline{{0, 0}, {2 * teeth - 1, 0}};
    for (int x = 2 * teeth - 1; x > 0; x -= 2) {
        outline.insert(outline.end(), {{x, 9}, {x - 1, 9}});
        if (x > 1)
            outline.insert(outline.end(), {{x - 1, 1}, {x - 2, 1}});
    }
    return outline;
}

std::set<Index> shared_corners(const std::vector<Vec3>& quad) {
    std::set<Index> seen, shared;
    for (const Index corner : triangulate(one_face(quad)))
        if (!seen.insert(corner).second)
            shared.insert(corner);
    return shared;
}

} // namespace

TEST_CASE("triangulate: concave quads, L, U and comb shapes") {
    check_outline({{0, 0}, {4, 0}, {1, 1}, {0, 4}});
    check_outline({{0, 0}, {9, 1}, {0, 2}, {8, 1}});
    check_outline({{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}});
    check_outline(comb(2));
    check_outline(comb(30));
}

TEST_CASE("triangulate: corners on a diagonal or along a side") {
    check_outline({{0, 0}, {2, 0}, {2, 2}, {1, 1}, {0, 2}});
    check_outline({{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {3, 2}, {0, 2}, {0, 1}});
    check_outline({{0, 0}, {1, 0}, {2, 0}, {1, 1}});
}

TEST_CASE("triangulate: a face bridged to its holes") {
    check_outline({{0, 0}, {6, 0}, {6, 6}, {0, 6}, {0, 0}, {2, 2}, {2, 4}, {4, 4}, {4, 2}, {2, 2}});
    check_outline({{0, 0},
                   {9, 0},
                   {7, 1},
                   {5, 1},
                   {5, 3},
                   {7, 3},
                   {7, 1},
                   {9, 0},
                   {9, 4},
                   {0, 4},
                   {0, 0},
                   {1, 1},
                   {1, 3},
                   {3, 3},
                   {3, 1},
                   {1, 1}});
    check_outline({{0, 0},
                   {9, 0},
                   {9, 4},
                   {0, 4},
                   {0, 0},
                   {1, 1},
                   {1, 3},
                   {3, 3},
                   {5, 3},
                   {7, 3},
                   {7, 1},
                   {5, 1},
                   {5, 3},
                   {3, 3},
                   {3, 1},
                   {1, 1}});
}

TEST_CASE("triangulate: a spiral") {
    Outline outer, inner;
    for (int step = 0; step < 80; ++step) {
        const float angle = static_cast<float>(step) * 0.3F;
        outer.push_back((5 + angle) * Vec2(std::cos(angle), std::sin(angle)));
        inner.push_back((2 + angle) * Vec2(std::cos(angle), std::sin(angle)));
    }
    outer.insert(outer.end(), inner.rbegin(), inner.rend());
    check_outline(outer);
}

TEST_CASE("triangulate: random stars and skylines") {
    Random random(3);
    for (Index round = 0; round < 25; ++round) {
        const Index count = 5 + random.below(20);
        Outline star, skyline{{count, 0}};
        for (Index corner = 0; corner < count; ++corner) {
            const float angle = 2 * pi * static_cast<float>(corner) / static_cast<float>(count);
            star.push_back(random.between(0.1F, 1) * Vec2(std::cos(angle), std::sin(angle)));
            const Index height = 1 + random.below(3); // Few heights, so that many corners line up or coincide.
            skyline.insert(skyline.end(), {{count - corner, height}, {count - corner - 1, height}});
        }
        skyline.emplace_back(0, 0);
        check_outline(star);
        check_outline(skyline);
    }
}

TEST_CASE("triangulate: an outline that crosses itself still gets its triangles") {
    Random random(4);
    for (Index count = 5; count < 60; ++count) {
        std::vector<Vec3> points(count);
        for (Vec3& point : points)
            point = glm::round(random.point() * 3.0F);
        const Array<Index> corners = triangulate(one_face(points));
        CHECK(corners.size() == 3 * (count - 2));
        CHECK(std::set(corners.begin(), corners.end()).size() == count);
    }
}

TEST_CASE("triangulate: a bent quad takes the flatter cut, and a planar one the shorter") {
    // Along 0-2 the halves meet at 90 degrees; along 1-3, at 28.
    CHECK(shared_corners({{0, -4, 0}, {1, 0, 1}, {0, 4, 0}, {-1, 0, 1}}) == std::set<Index>{1, 3});
    CHECK(shared_corners({{1, 0, 1}, {0, 4, 0}, {-1, 0, 1}, {0, -4, 0}}) == std::set<Index>{0, 2});
    CHECK(shared_corners({{0, -4, 0}, {1, 0, 0}, {0, 4, 0}, {-1, 0, 0}}) == std::set<Index>{1, 3});
}

} // namespace meshc::test
