// Simplifies a surface by half-edge collapses, cheapest first: each moves a point onto one of its neighbours. Unlike
// meshoptimizer's simplifier, it weighs attributes, may collapse across seams, and records where every vertex went.
#pragma once

#include "lib/process/quadric.h"

namespace meshc {

/// A normal, a UV, two numbers derived from the colour, and 0. They are scaled so that equal changes cost the same.
using WedgeValues = AttributeQuadric::Values;

/// Triangles over shared points. A wedge is the set of corners at one point that have equal attributes.
struct WedgeSurface {
    Array<Vec3> points;      ///< Within about 1 of the origin.
    Array<float> importance; ///< Of each point, from 0 to 1. A point of importance 1 never moves.

    Array<Index> wedge_points;
    Array<Index> wedge_islands; ///< Wedges of one island have one material and no UV seam between them.
    Array<WedgeValues> wedge_values;

    Array<Index> corner_wedges; ///< Three per triangle.
    Array<Index> triangle_uses; ///< How many times each triangle is drawn.
};

/// The state of a partly simplified surface. A copy can be simplified further without affecting the original.
struct Simplification {
    const WedgeSurface* surface = nullptr;
    std::uint64_t triangle_count = 0; ///< Remaining triangles, each counted once per use.
    float area = 0;                   ///< Of the original surface.

    // The remaining triangles.
    Array<Index> triangles; ///< Their indices in the surface, ascending.
    Array<Index> corner_points;
    Array<Index> corner_wedges;

    Array<Index> point_remap; ///< For each point, the one that it was collapsed onto, or itself.
    Array<Index> wedge_remap; ///< The same for wedges. One that lost its triangles before its point moved stays.
    Groups wedges_by_point;
    Array<Quadric> point_quadrics;
    Array<AttributeQuadric> wedge_quadrics;
};

/// Computes the initial quadrics. The surface must outlive the result.
Simplification start_simplifying(const WedgeSurface& surface);

/// Collapses edges until at most `target_count` triangles remain, which must be positive, or no point can move. It
/// never removes the last triangle.
///
/// `max_errors` is empty for no limit. Otherwise it has a distance for each point, which the estimated error of that
/// point's collapse must not exceed; a negative one locks the point.
void simplify(Simplification& state, std::uint64_t target_count, std::span<const float> max_errors = {});

/// The step from a remaining point to the position that minimises its quadric.
Vec3 best_step(const Simplification& state, Index point);

} // namespace meshc
