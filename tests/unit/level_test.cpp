#include "formats/pack/level_choice.h"
#include "lib/process/quadric.h"
#include "lib/process/simplify.h"
#include "lib/process/surface_distance.h"
#include "tests/unit/shapes.h"

namespace meshc::test {

TEST_CASE("levels: the coarsest one within the tolerance is chosen, and blends into the next") {
    const std::array<pack::Level, 3> levels = {{{0, {}, 0, 0}, {1, {}, 0, 0}, {4, {}, 0, 0}}};
    pack::Pack pack;
    pack.levels = {reinterpret_cast<const unsigned char*>(levels.data()), 3, sizeof(pack::Level)};
    pack::Model model{};
    model.levels = {0, 3};
    const auto choice = [&](float pixels_per_unit, float tolerance) {
        const auto [level, blend] = pack::choose_level(pack, model, pixels_per_unit, tolerance);
        return static_cast<float>(level) + blend;
    };
    CHECK(choice(100, 2) == 0);
    CHECK(choice(2, 1.75F) == 0.5F);
    CHECK(choice(2, 2) == 1);
    CHECK(choice(1, 3.75F) == 1.75F);
    CHECK(choice(0, 1) == 2);
}

TEST_CASE("levels: a quadric gives the same errors after it moves to another origin") {
    Random random(6);
    AttributeQuadric first{}, second{};
    const Vec3 gradient = random.point(), step = random.point(), place = random.point();
    first.squares.add_square(gradient, 2);
    first.squares.area = 2;
    first.add_gradient(0, 2.0F * gradient);
    second.merge(first, step, {3}, {5});
    const float miss = 7 - (3 + glm::dot(gradient, place));
    CHECK(first.error(place, {3}, {7}) == doctest::Approx(2 * miss * miss));
    CHECK(second.error(place - step, {5}, {7}) == doctest::Approx(2 * miss * miss));
}

TEST_CASE("levels: the nearest place on a triangle is on its face, an edge or a corner") {
    const NearSurface triangle({{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}, {0, 1, 2});
    CHECK(near(triangle.nearest({1, 1, 5}), {1, 1, 0}));
    CHECK(near(triangle.nearest({3, 3, 1}), {2, 2, 0}));
    CHECK(near(triangle.nearest({9, -1, 0}), {4, 0, 0}));
    const NearSurface tent({{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {1, 1, 3}}, {0, 1, 3, 1, 2, 3, 2, 0, 3});
    CHECK(NearSurface::distances_between(triangle, tent).worst == doctest::Approx(3));
}

TEST_CASE("levels: the search for the nearest place agrees with trying every triangle") {
    Random random(9);
    const Mesh land = make_land(12, random);
    const NearSurface surface(land.points, land.corner_points);
    for (int trial = 0; trial < 40; ++trial) {
        const Vec3 place = 5.0F + 7.0F * random.point();
        float least = 99;
        for (Index corner = 0; corner < land.corner_count(); corner += 3) {
            const NearSurface one({land.position(corner), land.position(corner + 1), land.position(corner + 2)},
                                  {0, 1, 2});
            least = std::min(least, glm::distance(one.nearest(place), place));
        }
        REQUIRE(glm::distance(surface.nearest(place), place) == doctest::Approx(least));
    }
}

TEST_CASE("levels: both stages meet the count and keep a land facing up") {
    for (const Index side : {30U, 240U}) {
        Random random(side);
        const Mesh land = make_land(side, random);
        const std::size_t points = land.points.size();
        WedgeSurface surface{.points = land.points,
                             .importance = Array<float>(points, 0),
                             .poses = {},
                             .wedge_points = numbers_below(points),
                             .wedge_islands = Array<Index>(points, 0),
                             .wedge_values = Array<WedgeValues>(points, WedgeValues{}),
                             .corner_wedges = land.corner_points,
                             .triangle_styles = Array<TriangleStyle>(land.face_count(), TriangleStyle{})};
        for (Vec3& point : surface.points)
            point /= static_cast<float>(side);
        const Visibility visibility(surface);
        const Cards cards;
        Simplification state = start_simplifying(surface, visibility, cards);
        const Index goal = land.face_count() * (side == 30 ? 3 : 5) / 9;
        simplify(state, goal);
        CHECK(state.triangles.size() == state.triangle_count);
        CHECK(goal - state.triangle_count <= 1);

        double seen_from_above = 0;
        for (std::size_t corner = 0; corner < state.corner_points.size(); corner += 3) {
            const auto at = [&](std::size_t more) { return surface.points[state.corner_points[corner + more]]; };
            seen_from_above += std::abs(area_vector(at(0), at(1), at(2)).y) / 2;
        }
        CHECK(seen_from_above == doctest::Approx(std::pow(1 - 1.0 / side, 2)).epsilon(1e-5));

        const NearSurface full(surface.points, land.corner_points), reduced(surface.points, state.corner_points);
        CHECK(NearSurface::distances_between(full, reduced, state.point_remap).worst ==
              NearSurface::distances_between(full, reduced).worst);
    }
}

} // namespace meshc::test
