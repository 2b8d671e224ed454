#include "lib/process/normal_groups.h"
#include "lib/process/polygon.h"
#include "lib/process/smooth.h"
#include "tests/unit/shapes.h"

#include <glm/trigonometric.hpp>

namespace meshc::test {
namespace {

Vec3 tilted(float degrees) {
    return {std::sin(glm::radians(degrees)), std::cos(glm::radians(degrees)), 0};
}

/// Triangles that share only point 0, with the normals `tilted` gives. Face f has corner 3f there.
Mesh blades(const std::vector<float>& degrees) {
    Mesh mesh = make_mesh({Vec3(0)}, {});
    for (const float angle : degrees) {
        const Index first = count_of(mesh.points);
        mesh.points.insert(mesh.points.end(), {Vec3(0, 0, 1), tilted(angle + 90)});
        mesh.corner_points.insert(mesh.corner_points.end(), {0, first, first + 1});
        mesh.end_face(0);
    }
    return mesh;
}

std::vector<Vec3> normals_of(Mesh mesh, const Smoothing& smoothing = {}) {
    smooth(smoothing, mesh);
    const std::span<Vec3> normals = find_channel(mesh.corner_channels, ChannelKind::normal)->as<Vec3>();
    return {normals.begin(), normals.end()};
}

void check_tilts(const std::vector<Vec3>& normals, const std::vector<float>& degrees) {
    for (std::size_t face = 0; face < degrees.size(); ++face)
        CHECK(near(normals[3 * face], tilted(degrees[face])));
}

} // namespace

TEST_CASE("smooth: faces are grouped greedily, so their order matters") {
    check_tilts(normals_of(blades({0, 50, 100})), {25, 25, 100});
    check_tilts(normals_of(blades({100, 50, 0})), {75, 75, 0});
}

TEST_CASE("smooth: the angle decides, and flat shading overrides it") {
    check_tilts(normals_of(blades({0, 59})), {29.5F, 29.5F});
    check_tilts(normals_of(blades({0, 60})), {0, 60});
    check_tilts(normals_of(blades({0, 170}), {.angle = 180}), {85, 85});
    check_tilts(normals_of(blades({0, 10}), {.flat = true, .angle = 180}), {0, 10});
}

TEST_CASE("smooth: a corner's angle is its weight only when asked") {
    Mesh mesh = blades({0, 40});
    mesh.points[4] = Vec3(0, 0, 1) + tilted(130); // The second face now spans 45 degrees, and the first 90.
    check_tilts(normals_of(mesh), {20});
    CHECK(near(normals_of(mesh, {.weight_by_corner_angle = true})[0], glm::normalize(2.0F * tilted(0) + tilted(40))));
}

TEST_CASE("smooth: a cube's corners are symmetric however its sides are cut") {
    const Mesh quads = make_cube();
    for (Index cuts = 0; cuts < 64; ++cuts) {
        Mesh mesh = make_mesh({quads.points.begin(), quads.points.end()}, {});
        for (Index face = 0; face < 6; ++face) {
            for (const Index half : {0U, 2U}) {
                for (Index corner = 0; corner < 3; ++corner)
                    mesh.corner_points.push_back(
                        quads.corner_points[4 * face + ((cuts >> face & 1) + half + corner) % 4]);
                mesh.end_face(0);
            }
        }
        const std::vector<Vec3> normals = normals_of(mesh, {.angle = 180, .weight_by_corner_angle = true});
        for (Index corner = 0; corner < mesh.corner_count(); ++corner)
            REQUIRE(near(normals[corner], glm::normalize(mesh.position(corner))));
    }
}

TEST_CASE("smooth: separate but equal points join only when asked") {
    Mesh mesh = blades({0, 40});
    mesh.corner_points[3] = count_of(mesh.points);
    mesh.points.emplace_back(0);
    check_tilts(normals_of(mesh), {0, 40});
    check_tilts(normals_of(mesh, {.join_equal_points = true}), {20, 20});
}

TEST_CASE("smooth: a face with no area gets a unit normal, and bends no other") {
    Mesh mesh = blades({30, 0});
    mesh.points[4] = Vec3(0, 0, 2);
    const std::vector<Vec3> normals = normals_of(mesh);
    check_tilts(normals, {30});
    for (const Vec3 normal : normals)
        CHECK(glm::length(normal) == doctest::Approx(1));
}

TEST_CASE("smooth: the grid of groups agrees with a plain search") {
    for (const float degrees : {2.0F, 5.0F, 11.0F}) {
        Random random(7);
        NormalGroups groups(degrees);
        std::vector<Vec3> sums;
        const auto min_cosine = static_cast<float>(std::cos(double{glm::radians(degrees)}));
        for (int face = 0; face < 900; ++face) {
            const Vec3 normal = glm::normalize(random.point() + Vec3(0, 0, 1.5F));
            Index expected = 0;
            while (expected < sums.size() && glm::dot(glm::normalize(sums[expected]), normal) < min_cosine)
                ++expected;
            sums.resize(std::max<std::size_t>(sums.size(), expected + 1), Vec3(0));
            sums[expected] += normal;
            REQUIRE(groups.add(normal, 1) == expected);
        }
        CHECK(sums.size() > 40);
    }
}

TEST_CASE("smooth: a corner's angle is right all the way round") {
    for (int degrees = 1; degrees < 360; ++degrees) {
        const auto angle = static_cast<float>(degrees);
        const std::vector<Vec3> points = {Vec3(0), 3.0F * tilted(0), 5.0F * tilted(angle / 2), tilted(angle)};
        const Mesh wedges = make_mesh(points, {{0, 1, 2, 3}, {0, 1, 3}, {1, 3, 0}, {3, 0, 1}});
        const Array<float> angles = corner_angles(wedges, std::vector<Vec3>(wedges.corner_count(), Vec3(0, 0, -1)));
        const auto radians = [](double value) { return doctest::Approx(glm::radians(value)).epsilon(1e-6); };
        REQUIRE(angles[0] == radians(degrees));
        for (const Index corner : {4U, 9U, 11U}) // A triangle has no reflex corner.
            REQUIRE(angles[corner] == radians(std::min(degrees, 360 - degrees)));
    }
}

} // namespace meshc::test
