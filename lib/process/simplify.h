// Reduces a surface by moving points onto their neighbours, cheapest first. Unlike meshoptimizer's simplifier, it
// weighs attributes, treats no seam as a wall, and says where every vertex went.
#pragma once

#include "lib/process/quadric.h"

namespace meshc {

/// A normal, a UV, two numbers that stand for a colour, and 0. They are scaled so that equal changes are equally bad.
using WedgeValues = AttributeQuadric::Values;

/// Triangles over points. A wedge is what the corners at a point that agree in all their values share.
struct WedgeSurface {
    Array<Vec3> points;      ///< Within about 1 of the origin.
    Array<float> importance; ///< Of each point, from 0 to 1, at which it never moves.

    Array<Index> wedge_points;
    Array<Index> wedge_islands; ///< The same where one material and one stretch of texture run on.
    Array<WedgeValues> wedge_values;

    Array<Index> corner_wedges;
    Array<Index> triangle_uses; ///< How many times each triangle is drawn.
};

/// A surface on its way down. A copy goes on by itself.
struct Simplification {
    const WedgeSurface* surface = nullptr;
    std::uint64_t triangle_count = 0; ///< With every use.
    float area = 0;

    // Of the triangles that remain:
    Array<Index> triangles; ///< Their numbers in the surface, rising.
    Array<Index> corner_points;
    Array<Index> corner_wedges;

    Array<Index> point_fates; ///< The point that each one moved to, or itself.
    Array<Index> wedge_fates; ///< The same for wedges. One that lost its triangles first may stay behind.
    Groups wedges_by_point;
    Array<Quadric> point_quadrics;
    Array<AttributeQuadric> wedge_quadrics;
};

/// The surface must outlive the result.
Simplification start_simplifying(const WedgeSurface& surface);

/// Goes on until at most `goal` triangles remain, or only important points could move, or each move would take the
/// surface farther from where it was than about its point's `leeway`. A negative one holds the point still; with
/// none given, all are free. It never removes the last triangle.
void simplify(Simplification& state, std::uint64_t goal, std::span<const float> leeway = {});

/// The step that fits a remaining point best to the surface that it stands for.
Vec3 best_step(const Simplification& state, Index point);

} // namespace meshc
