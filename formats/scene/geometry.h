// Vector types, and the small measurements that many stages need.
#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <cmath>
#include <limits>
#include <span>

namespace meshc {

using Vec2 = glm::vec2;
using Vec3 = glm::vec3;
using Vec4 = glm::vec4;
using Vec3d = glm::dvec3;

/// Affine, for column vectors. Doubles, because chains of nodes multiply rounding errors.
using Transform = glm::dmat4;
inline const Transform identity_transform{1.0};

/// The unit vector, or zero for zero. Goes through doubles, so tiny and huge vectors keep their direction.
inline Vec3 unit_or_zero(Vec3d vector) {
    const double squared = glm::dot(vector, vector);
    return squared > 0 ? Vec3(vector * (1 / std::sqrt(squared))) : Vec3(0);
}

/// The unit vector, or +Y for zero.
inline Vec3 unit_or_up(Vec3d vector) {
    const Vec3 unit = unit_or_zero(vector);
    return unit == Vec3(0) ? Vec3(0, 1, 0) : unit;
}

/// Twice the triangle's area, along its outward normal.
inline Vec3d area_vector(Vec3d a, Vec3d b, Vec3d c) {
    return glm::cross(b - a, c - a);
}

/// Whether a triangle's three corners are all in different places.
inline bool are_distinct(Vec3 a, Vec3 b, Vec3 c) {
    return a != b && b != c && c != a;
}

inline Vec3 triangle_normal(Vec3 a, Vec3 b, Vec3 c) {
    return unit_or_zero(area_vector(a, b, c));
}

template <class Vector>
auto squared_length(Vector vector) {
    return glm::dot(vector, vector);
}

inline Vec3 transform_point(const Transform& transform, Vec3 point) {
    return transform * glm::dvec4(point, 1);
}

inline bool is_mirroring(const Transform& transform) {
    return glm::determinant(glm::dmat3(transform)) < 0;
}

/// Transforms normals, keeping them outward but not of unit length. Unlike the inverse transpose, it exists for a
/// singular transform too.
inline glm::dmat3 normal_transform(const Transform& transform) {
    const glm::dmat3 axes(transform);
    const glm::dmat3 cofactors(glm::cross(axes[1], axes[2]), glm::cross(axes[2], axes[0]),
                               glm::cross(axes[0], axes[1]));
    return is_mirroring(transform) ? -cofactors : cofactors;
}

/// Whether it takes all of space into a plane, a line or a point, but for rounding.
bool is_flattening(const Transform& transform);

/// For a transform that flattens space into a plane, it is right for the points of that plane. Identity for any other
/// that has no inverse, or none that floats can hold.
Transform inverse_or_identity(const Transform& transform);

/// The same transform in the space whose Z points the other way.
inline Transform with_z_negated(Transform transform) {
    transform[2] = -transform[2];
    for (int column = 0; column < 4; ++column)
        transform[column].z = -transform[column].z;
    return transform;
}

/// An axis-aligned bounding box. It starts empty.
struct Box {
    Vec3 min{std::numeric_limits<float>::max()};
    Vec3 max{std::numeric_limits<float>::lowest()};

    bool empty() const { return min.x > max.x; }
    Vec3 size() const { return max - min; }
    Vec3 center() const { return (min + max) * 0.5F; }

    void add(Vec3 point) {
        min = glm::min(min, point);
        max = glm::max(max, point);
    }

    void add(const Box& other) {
        min = glm::min(min, other.min);
        max = glm::max(max, other.max);
    }

    /// 0 for X, 1 for Y or 2 for Z; of equal ones, the first.
    int longest_axis() const {
        const Vec3 sides = size();
        if (sides.x >= sides.y && sides.x >= sides.z)
            return 0;
        return sides.y >= sides.z ? 1 : 2;
    }
};

inline Box box_of(std::span<const Vec3> points) {
    Box box;
    for (const Vec3 point : points)
        box.add(point);
    return box;
}

} // namespace meshc
