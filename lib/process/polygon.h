// Measurements of one polygon, as Metasequoia makes them.
#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// The two ways to cut a quad into triangles.
struct QuadCuts {
    /// Cosine of the angle between the two triangles, for the cuts 0-2 and 1-3.
    float flatness_02;
    float flatness_13;
    /// The sum of the flatter pair's unit normals.
    Vec3 normal_sum;
};

inline QuadCuts measure_quad(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    const Vec3 abc = triangle_normal(a, b, c), acd = triangle_normal(a, c, d);
    const Vec3 bcd = triangle_normal(b, c, d), bda = triangle_normal(b, d, a);
    const float flatness_02 = glm::dot(abc, acd), flatness_13 = glm::dot(bcd, bda);
    return {flatness_02, flatness_13, flatness_02 > flatness_13 ? abc + acd : bcd + bda};
}

/// Twice the polygon's area, along its normal.
Vec3d area_vector(const Mesh& mesh, Index face);

/// The unit normal that smoothing starts from; zero for a face with no area.
Vec3 face_normal(const Mesh& mesh, Index face);

/// The angle inside the face at this corner, in radians: over pi where the face is concave.
float corner_angle(const Mesh& mesh, Index face, Index corner, Vec3 normal);

} // namespace meshc
