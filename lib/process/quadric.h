// Error quadrics (Garland and Heckbert 1997), and their extension to attributes (Hoppe 1999). Each quadric has its
// origin at its own point and attribute values, which keeps floats precise however fine the mesh is.
#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

#include <array>

namespace meshc {

/// A weighted sum of squared linear functions of a step x from the origin: x·Ax + 2b·x + c, where A is symmetric.
struct Quadric {
    Vec3 diagonal;     ///< A's xx, yy and zz.
    Vec3 off_diagonal; ///< A's yz, zx and xy.
    Vec3 b;
    float c;
    float area; ///< Of the surface that the quadric represents.

    /// Adds `weight` times (direction·x)^2.
    void add_square(Vec3 direction, float weight) {
        const Vec3 products(direction.y * direction.z, direction.z * direction.x, direction.x * direction.y);
        diagonal += direction * direction * weight;
        off_diagonal += products * weight;
    }

    /// Returns Ax.
    Vec3 multiply(Vec3 x) const {
        const float yz = off_diagonal.x;
        const float zx = off_diagonal.y;
        const float xy = off_diagonal.z;
        return diagonal * x + Vec3(xy * x.y + zx * x.z, xy * x.x + yz * x.z, zx * x.x + yz * x.y);
    }

    float error(Vec3 x) const { return glm::dot(multiply(x) + 2.0F * b, x) + c; }

    /// Whether its directions are all about the same: the squares of A's eigenvalues then sum to their sum's square.
    bool is_nearly_planar() const {
        const float trace = diagonal.x + diagonal.y + diagonal.z;
        return squared_length(diagonal) + 2 * squared_length(off_diagonal) > 0.9F * trace * trace;
    }

    /// Adds `other`. `step` leads from its origin to this one's.
    void merge(const Quadric& other, Vec3 step) {
        diagonal += other.diagonal;
        off_diagonal += other.off_diagonal;
        b += other.b + other.multiply(step);
        c += other.error(step);
        area += other.area;
    }
};

/// The error of a set of attributes, each of which is expected to change by gradient·x + offset over a step x.
struct AttributeQuadric {
    static constexpr std::size_t attribute_count = 8;
    using Values = std::array<float, attribute_count>;

    /// The sum of the squares of the expected changes.
    Quadric squares;
    /// Area-weighted sums, indexed by axis and then by attribute so that the loops over attributes are vectorised.
    std::array<Values, 3> gradients;
    /// Area-weighted sums.
    Values offsets;

    /// The expected change of one attribute over a step, times the area.
    float weighted_change(std::size_t attribute, Vec3 step) const {
        return gradients[0][attribute] * step.x + gradients[1][attribute] * step.y + gradients[2][attribute] * step.z +
               offsets[attribute];
    }

    Vec3 gradient(std::size_t attribute) const {
        return {gradients[0][attribute], gradients[1][attribute], gradients[2][attribute]};
    }

    void add_gradient(std::size_t attribute, Vec3 weighted_gradient) {
        for (int axis = 0; axis < 3; ++axis)
            gradients[axis][attribute] += weighted_gradient[axis];
    }

    /// The change of each attribute that minimises the error after a step.
    Values best_change(Vec3 step) const {
        Values change{};
        if (squares.area > 0) {
            for (std::size_t attribute = 0; attribute < attribute_count; ++attribute)
                change[attribute] = weighted_change(attribute, step) / squares.area;
        }
        return change;
    }

    /// The error of taking a step while the attributes change from `from`, their values at the origin, to `to`.
    float error(Vec3 step, const Values& from, const Values& to) const {
        Values terms;
#ifdef __GNUC__
#pragma GCC unroll 1 // Once unrolled, the loop would not be vectorised.
#endif
        for (std::size_t attribute = 0; attribute < attribute_count; ++attribute) {
            const float change = to[attribute] - from[attribute];
            terms[attribute] = change * (squares.area * change - 2 * weighted_change(attribute, step));
        }
        // This is the order in which vector instructions sum eight lanes.
        const float even_terms = (terms[0] + terms[4]) + (terms[2] + terms[6]);
        const float odd_terms = (terms[1] + terms[5]) + (terms[3] + terms[7]);
        return squares.error(step) + (even_terms + odd_terms);
    }

    /// Adds `other`. `step` leads from its origin, which has the values `from`, to this one's, which has `to`.
    void merge(const AttributeQuadric& other, Vec3 step, const Values& from, const Values& to) {
        const float error_at_origin = squares.c + other.error(step, from, to);
        squares.merge(other.squares, step);
        squares.c = error_at_origin;
        for (std::size_t attribute = 0; attribute < attribute_count; ++attribute) {
            const float change = to[attribute] - from[attribute];
            squares.b -= other.gradient(attribute) * change;
            offsets[attribute] += other.weighted_change(attribute, step) - other.squares.area * change;
            add_gradient(attribute, other.gradient(attribute));
        }
    }
};

} // namespace meshc
