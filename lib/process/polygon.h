// Measurements of one polygon, as Metasequoia makes them.
#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// Compares the two ways to cut a quad into triangles: along the diagonal from corner 0 to 2, or from 1 to 3.
struct QuadCuts {
    /// For each cut, the cosine of the angle between its two triangles' normals.
    float flatness_02;
    float flatness_13;
    /// The sum of the two unit normals of the flatter cut.
    Vec3 normal_sum;
};

/// The cuts of the quads among the faces from `begin` up to `end`, in order.
Array<QuadCuts> measure_quads(const Mesh& mesh, Index begin, Index end);

/// The unit normals that smoothing starts from, for the faces from `begin` up to `end`. Zero for a face with no area.
Array<Vec3> face_normals(const Mesh& mesh, Index begin, Index end);

/// The `interior_angle` at each corner of the mesh. `flat_normals` has the normal of each corner's face.
Array<float> corner_angles(const Mesh& mesh, std::span<const Vec3> flat_normals);

} // namespace meshc
