// The simplifier's input.
#pragma once

#include "lib/process/quadric.h"

namespace meshc {

/// A vertex's attributes, scaled so that equal changes cost about the same: a unit normal, a UV, two numbers derived
/// from the colour, and one from the skin weights.
using WedgeValues = AttributeQuadric::Values;

inline constexpr std::size_t first_uv_value = 3;
inline constexpr float uv_value_scale = 20;

/// The normal in a wedge's values, or its change in a difference of them.
inline Vec3 wedge_normal(const WedgeValues& values) {
    return {values[0], values[1], values[2]};
}

inline void set_wedge_normal(WedgeValues& values, Vec3 normal) {
    values[0] = normal.x;
    values[1] = normal.y;
    values[2] = normal.z;
}

/// The UV, without the scale that it has there.
inline Vec2 wedge_uv(const WedgeValues& values) {
    return Vec2(values[first_uv_value], values[first_uv_value + 1]) / uv_value_scale;
}

/// The weights are barycentric.
inline WedgeValues interpolate_values(const WedgeValues& a, const WedgeValues& b, const WedgeValues& c, Vec3 weights) {
    WedgeValues values;
    for (std::size_t index = 0; index < values.size(); ++index)
        values[index] = a[index] * weights.x + b[index] * weights.y + c[index] * weights.z;
    return values;
}

/// How a triangle is drawn.
struct TriangleStyle {
    Index material = 0;
    Index uses = 1;            ///< How many times it is drawn.
    std::uint8_t blend = 0;    ///< Differs between the opaque, masked and blended triangles of one material.
    bool hides = true;         ///< What lies behind it cannot be seen. False for glass and cut-outs.
    bool is_two_sided = false; ///< Otherwise it is culled from behind.
};

/// Triangles over shared points. A wedge is the set of corners at one point that have equal attributes.
struct WedgeSurface {
    Array<Vec3> points;             ///< Within about 1 of the origin.
    Array<float> importance;        ///< Of each point, from 0 to 1. At 1 it is locked, and never moves.
    std::vector<Array<Vec3>> poses; ///< The points again, for each pose that the surface takes besides its rest pose.

    Array<Index> wedge_points;
    Array<Index> wedge_islands; ///< Wedges of one island have one material and no UV seam between them.
    Array<WedgeValues> wedge_values;

    Array<Index> corner_wedges; ///< Three per triangle.
    Array<TriangleStyle> triangle_styles;

    bool is_locked(Index point) const { return importance[point] >= 1; }
};

} // namespace meshc
