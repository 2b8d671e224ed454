#include "lib/process/barycentric.h"
#include "lib/process/depth_views.h"
#include "tests/unit/shapes.h"

namespace meshc::test {
namespace {

/// A box from `-half` to `half`, facing outward, as seen in a frame 4 units wide.
DepthViews views_of_box(Vec3 half, Index view_count) {
    Array<Vec3> points;
    for (Index corner = 0; corner < 8; ++corner)
        points.push_back(half * (2.0F * Vec3(corner & 1, (corner >> 1) & 1, corner >> 2) - 1.0F));
    Occluders box;
    for (const auto& [a, b, c, d] : std::vector<std::array<Index, 4>>{
             {0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}})
        append(box.corner_points, std::array{a, b, c, a, c, d});
    box.is_two_sided.assign(12, false);
    return {points, box, {.center = Vec3(0), .diameter = 4, .side = 201}, view_count};
}

} // namespace

TEST_CASE("depth views: in the mean view, a convex body covers a quarter of its area") {
    for (const Index view_count : {few_views, all_views}) {
        const auto pixels = static_cast<double>(views_of_box({1, 0.5F, 0.25F}, view_count).covered_pixel_count());
        CHECK(pixels / view_count / (50 * 50) == doctest::Approx(7.0 / 4).epsilon(0.03));
    }
}

TEST_CASE("depth views: no two look from nearly the same side") {
    for (Index view = 0; view < all_views; ++view)
        for (Index other = 0; other < view; ++other)
            CHECK(glm::dot(view_direction(view), view_direction(other)) < (view < few_views ? 0.45F : 0.8F));
}

TEST_CASE("depth views: a box shows its faces, hides its inside, and has things stand out in front of it") {
    const DepthViews views = views_of_box(Vec3(1), all_views);
    Random random(2);
    for (int trial = 0; trial < 50; ++trial) {
        const Vec3 inside(random.between(-0.8F, 0.8F), random.between(-0.8F, 0.8F), random.between(-0.8F, 0.8F));
        const Vec3 on_top(inside.x, 1, inside.z);
        CHECK(views.exposure(inside) == 0);
        CHECK(views.exposure(on_top) == 1);
        for (Index view = 0; view < all_views; ++view) {
            CHECK(!views.stands_out(view, on_top));
            if (std::abs(view_direction(view).y) > 0.2F)
                CHECK(views.sees(view, on_top) == (view_direction(view).y > 0));
            if (view_direction(view).y > 0.2F)
                CHECK(views.stands_out(view, on_top + Vec3(0, 0.2F, 0)));
        }
    }
}

TEST_CASE("depth views: a pole stands alone, and the middle of a plate does not") {
    const DepthViews pole = views_of_box({0.02F, 1, 0.02F}, few_views);
    const DepthViews plate = views_of_box({1, 0.02F, 1}, few_views);
    for (Index view = 0; view < few_views; ++view) {
        CHECK(pole.stands_alone(view, Vec3(0)));
        if (std::abs(view_direction(view).y) > 0.4F)
            CHECK(!plate.stands_alone(view, Vec3(0)));
    }
}

TEST_CASE("depth views: triangles that overlap very much are drawn with fewer pixels") {
    const Array<Vec3> points = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    const auto side_for = [&](std::size_t count) {
        Occluders stack{.corner_points = {}, .is_two_sided = std::vector<bool>(count)};
        for (std::size_t triangle = 0; triangle < count; ++triangle)
            append(stack.corner_points, numbers_below(3));
        return frame_around(points, stack, fine_view_side).side;
    };
    CHECK(side_for(10) == fine_view_side);
    CHECK(side_for(10'000) < 32);
}

TEST_CASE("barycentric: no place on a triangle is nearer than the one that the nearest weights give") {
    Random random(5);
    for (int trial = 0; trial < 200; ++trial) {
        const Vec3 first = random.point();
        const Vec3 second = trial % 10 == 0 ? 2.0F * first : random.point();
        const Vec3 place = 2.0F * random.point();
        const Vec3 weights = nearest_weights(place, first, second);
        REQUIRE(glm::all(glm::greaterThanEqual(weights, Vec3(0))));
        REQUIRE(weights.x + weights.y + weights.z == doctest::Approx(1));
        const float least = glm::distance(first * weights.y + second * weights.z, place);
        for (int u = 0; u <= 8; ++u)
            for (int v = 0; u + v <= 8; ++v)
                REQUIRE(least <= glm::distance((first * float(u) + second * float(v)) / 8.0F, place) + 1e-5F);
    }
}

} // namespace meshc::test
