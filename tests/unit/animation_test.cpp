#include "formats/pack/animation.h"

#include <doctest/doctest.h>

#include <cmath>

using namespace meshc::pack;

namespace {

Float4 turn_about_z(float radians) {
    return {0, 0, std::sin(radians / 2), std::cos(radians / 2)};
}

} // namespace

TEST_CASE("a rotation turns evenly, and the short way whichever sign its keys have") {
    Float4 opposite = turn_about_z(2);
    for (float& component : opposite)
        component = -component;
    for (const Float4& end : {turn_about_z(2), opposite}) {
        const Matrix matrix = to_matrix({Float4{}, mix(Property::rotation, turn_about_z(0), end, 0.25F), {1, 1, 1, 0}});
        CHECK(matrix[0][0] == doctest::Approx(std::cos(0.5)));
        CHECK(matrix[0][1] == doctest::Approx(std::sin(0.5)));
    }
}

TEST_CASE("blending two frames mixes each motion and morph weight") {
    const Frame from{{{Float4{2, 0, 0, 0}, turn_about_z(0), {1, 1, 1, 0}}}, {true}, {0}};
    const Frame to{{{Float4{6, 0, 0, 0}, turn_about_z(1), {5, 5, 5, 0}}}, {true}, {1}};
    const Frame mixed = blend(from, to, 0.25F);
    const Float3 moved = transform_point(to_matrix(mixed.motions[0]), {1, 0, 0});
    CHECK(moved[0] == doctest::Approx(3 + 2 * std::cos(0.25)));
    CHECK(moved[1] == doctest::Approx(2 * std::sin(0.25)));
    CHECK(mixed.morph_weights[0] == doctest::Approx(0.25));
}
