// Small meshes and seeded numbers for the unit tests.
#pragma once

#include "formats/scene/mesh.h"

#include <doctest/doctest.h>

#include <array>
#include <numbers>
#include <random>

namespace meshc::test {

inline constexpr float pi = std::numbers::pi_v<float>;

/// The standard fixes the engine's numbers but not its distributions', so these are made by hand.
class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}

    Index below(std::size_t count) { return static_cast<Index>(engine_() % count); }
    float between(float low, float high) { return low + (high - low) * static_cast<float>(below(1 << 24)) / (1 << 24); }
    Vec3 point() { return {between(-1, 1), between(-1, 1), between(-1, 1)}; }

private:
    std::mt19937 engine_;
};

inline Mesh make_mesh(const std::vector<Vec3>& points, const std::vector<std::vector<Index>>& faces) {
    Mesh mesh;
    append(mesh.points, points);
    for (const std::vector<Index>& face : faces) {
        append(mesh.corner_points, face);
        mesh.end_face(0);
    }
    return mesh;
}

/// From -1 to 1, facing outward.
inline Mesh make_cube() {
    std::vector<Vec3> points(8);
    for (Index point = 0; point < 8; ++point)
        points[point] = 2.0F * Vec3(point & 1, point >> 1 & 1, point >> 2) - 1.0F;
    return make_mesh(points, {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}});
}

/// A bumpy square of `side` by `side` points, in triangles that face +Y.
inline Mesh make_land(Index side, Random& random) {
    Mesh mesh;
    for (Index point = 0; point < side * side; ++point) {
        mesh.points.emplace_back(point / side, random.between(0, 0.05F), point % side);
        if (point < side || point % side == 0)
            continue;
        for (const Index last : {point - 1, point - side}) {
            const Index across = point - side - 1;
            append(mesh.corner_points,
                   last == point - 1 ? std::array{across, point, last} : std::array{across, last, point});
            mesh.end_face(0);
        }
    }
    return mesh;
}

inline bool near(Vec3 a, Vec3 b, float tolerance = 1e-5F) {
    return glm::distance(a, b) <= tolerance;
}

} // namespace meshc::test
