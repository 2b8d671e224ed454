#include "formats/pack/animation.h"

#include <doctest/doctest.h>

#include <cmath>

using namespace meshc::pack;

namespace {

constexpr Float4 no_translation = {0, 0, 0, 0};
constexpr Float4 unit_scale = {1, 1, 1, 0};

Float4 rotation_about_z(float radians) {
    return {0, 0, std::sin(radians / 2), std::cos(radians / 2)};
}

} // namespace

TEST_CASE(
    "animation: a rotation is interpolated at constant speed along the shorter arc, whatever the sign of its keys") {
    Float4 opposite = rotation_about_z(2);
    for (float& component : opposite)
        component = -component;
    for (const Float4& end : {rotation_about_z(2), opposite}) {
        const Float4 rotation = mix(Property::rotation, rotation_about_z(0), end, 0.25F);
        const Matrix matrix = to_matrix({no_translation, rotation, unit_scale});
        CHECK(matrix[0][0] == doctest::Approx(std::cos(0.5)));
        CHECK(matrix[0][1] == doctest::Approx(std::sin(0.5)));
    }
}

TEST_CASE("animation: interpolation is as exact as a float, from no turn at all to half a turn") {
    for (const float radians : {0.0F, 1e-6F, 0.003F, 0.1F, 1.0F, 2.5F, 3.14159F}) {
        for (const float t : {0.0F, 0.01F, 0.3F, 0.5F, 0.9F, 1.0F}) {
            const Float4 mixed = mix(Property::rotation, rotation_about_z(1), rotation_about_z(1 + radians), t);
            const double half_angle = (1 + double{radians} * t) / 2;
            CHECK(std::abs(mixed[2] - std::sin(half_angle)) < 3e-7);
            CHECK(std::abs(mixed[3] - std::cos(half_angle)) < 3e-7);
        }
    }
}

TEST_CASE("animation: blending two frames mixes each motion and morph weight") {
    const Motion start = {Float4{2, 0, 0, 0}, rotation_about_z(0), unit_scale};
    const Motion end = {Float4{6, 0, 0, 0}, rotation_about_z(1), Float4{5, 5, 5, 0}};
    const Frame from{.motions = {start}, .moving = {true}, .morph_weights = {0}};
    const Frame to{.motions = {end}, .moving = {true}, .morph_weights = {1}};
    const Frame mixed = blend(from, to, 0.25F);
    const Float3 moved = transform_point(to_matrix(mixed.motions[0]), {1, 0, 0});
    CHECK(moved[0] == doctest::Approx(3 + 2 * std::cos(0.25)));
    CHECK(moved[1] == doctest::Approx(2 * std::sin(0.25)));
    CHECK(mixed.morph_weights[0] == doctest::Approx(0.25));
}
