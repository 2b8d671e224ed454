#include "formats/scene/oriented_box.h"
#include "lib/process/surface_distance.h"
#include "tests/unit/shapes.h"

namespace meshc::test {
namespace {

/// Long thin triangles that follow no axis.
struct Slivers {
    Array<Vec3> points;
    Array<Index> corners;

    /// Points 0 and 1 are the ends of an axis, and the rest lie on a circle around its middle.
    explicit Slivers(Index sides) : points{{0, 0, 0}, {4, 4, 4}} {
        for (Index side = 0; side < sides; ++side) {
            const float angle = 2 * pi * static_cast<float>(side) / static_cast<float>(sides);
            points.emplace_back(2 + std::cos(angle), 2, 2 + std::sin(angle));
        }
    }

    /// Two cones on the circle.
    static Slivers spindle(Index sides) {
        Slivers shape(sides);
        for (Index side = 0; side < sides; ++side)
            for (const Index tip : {0U, 1U})
                append(shape.corners, std::array{tip, 2 + side, 2 + (side + 1) % sides});
        return shape;
    }

    /// Triangles that all share the axis.
    static Slivers pages(Index sides) {
        Slivers shape(sides);
        for (Index side = 0; side < sides; ++side)
            append(shape.corners, std::array{0U, 1U, 2 + side});
        return shape;
    }
};

/// Two units square, in the plane at this Z.
NearSurface square_at_depth(float z) {
    return {{{0, 0, z}, {2, 0, z}, {2, 2, z}, {0, 2, z}}, {0, 1, 2, 0, 2, 3}};
}

} // namespace

TEST_CASE("surface distance: an oriented box is tight around a slanted sliver, and around a line or a point") {
    const Array<Vec3> points = {{0, 0, 0}, {10, 10, 0}, {5, 5, 0.01F}};
    const Array<Index> corners = {0, 1, 2, 0, 1, 1, 1, 1, 1};
    const auto distance_squared = [&](Index triangle, Vec3 point) {
        return OrientedBox(points, corners, std::array{triangle}).distance_squared(point);
    };
    for (const Index triangle : {0U, 1U}) {
        CHECK(distance_squared(triangle, {3, 3, 0}) == 0);
        CHECK(distance_squared(triangle, {10, 0, 0}) == doctest::Approx(50));
        CHECK(distance_squared(triangle, {11, 11, 0}) == doctest::Approx(2));
    }
    CHECK(distance_squared(2, {10, 0, 0}) == doctest::Approx(100));
}

TEST_CASE("surface distance: among long thin triangles, the search agrees with trying each") {
    Random random(3);
    for (const Slivers& shape : {Slivers::spindle(300), Slivers::pages(300)}) {
        const NearSurface surface(shape.points, shape.corners);
        std::vector<NearSurface> triangles;
        for (std::size_t corner = 0; corner < shape.corners.size(); corner += 3)
            triangles.emplace_back(gather(shape.points, std::span(shape.corners).subspan(corner, 3)), numbers_below(3));

        for (int trial = 0; trial < 100; ++trial) {
            const Vec3 place = Vec3(random.between(-1, 5)) + random.point();
            float least = 99;
            for (const NearSurface& triangle : triangles)
                least = std::min(least, glm::distance(triangle.nearest(place), place));
            REQUIRE(glm::distance(surface.nearest(place), place) == least);
        }
        CHECK(surface.nearest({4, 4, 4}) == Vec3(4));
        CHECK(near(surface.nearest({5, 5, 5}), Vec3(4)));
    }
}

TEST_CASE("surface distance: the distances between surfaces are raised to the lower bounds") {
    const NearSurface square = square_at_depth(0);
    CHECK(NearSurface::distances_between(square, square_at_depth(3), {}, {}, {2, 2}).worst == 3);
    CHECK(NearSurface::distances_between(square, square_at_depth(3), {}, {}, {5, 1}).worst == 5);
    CHECK(NearSurface::distances_between(square, square_at_depth(3), {}, {}, {5, 1}).visible == 3);
    CHECK(NearSurface::distances_between(square, NearSurface({}, {}), {}, {}, {5, 4}).visible == 4);
}

TEST_CASE("surface distance: the visible distance weighs each place by its exposure") {
    const NearSurface ramp({{0, 0, 1}, {2, 0, 4}, {2, 2, 4}, {0, 2, 1}}, {0, 1, 2, 0, 2, 3});
    const auto distances_if_exposed_up_to = [&](float x) {
        const auto exposure = [&](Index /*point*/, Vec3 position) { return position.x <= x ? 1.0F : 0.0F; };
        return NearSurface::distances_between(square_at_depth(0), ramp, {}, exposure);
    };
    CHECK(distances_if_exposed_up_to(0).worst == 4);
    CHECK(distances_if_exposed_up_to(0).visible == 1);
    CHECK(distances_if_exposed_up_to(1).visible == 2.5F);
    CHECK(distances_if_exposed_up_to(-1).visible == doctest::Approx(0.04));
}

TEST_CASE("surface distance: points are far only beyond the given distance") {
    const auto far_points = [](float max_distance) {
        return NearSurface::find_far_points(square_at_depth(0), square_at_depth(3), numbers_below(4), max_distance);
    };
    CHECK(far_points(2.9F) == Array<unsigned char>(4, 1));
    CHECK(far_points(3.1F) == Array<unsigned char>(4, 0));
}

} // namespace meshc::test
