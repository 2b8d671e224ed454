// Error quadrics (Garland and Heckbert 1997), and their form for attributes (Hoppe 1999). Each has its origin at its
// own point and values, which keeps floats precise however fine the mesh is.
#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

#include <array>

namespace meshc {
/// A weighted sum of squared linear functions of a step x: x·Ax + 2b·x + c.
struct Quadric {
    Vec3 diagonal; ///< Of A.
    Vec3 mixed;    ///< A's yz, zx and xy.
    Vec3 b;
    float c;
    float area; ///< Of the surface that it stands for.

    /// Adds `weight` times (direction·x)^2.
    void add_square(Vec3 direction, float weight) {
        diagonal += direction * direction * weight;
        mixed += Vec3(direction.y * direction.z, direction.z * direction.x, direction.x * direction.y) * weight;
    }

    Vec3 times(Vec3 x) const {
        return diagonal * x +
               Vec3(mixed.z * x.y + mixed.y * x.z, mixed.z * x.x + mixed.x * x.z, mixed.y * x.x + mixed.x * x.y);
    }

    float at(Vec3 x) const { return glm::dot(times(x) + 2.0F * b, x) + c; }

    /// Adds `other`, from whose origin this one's lies `step` away.
    void absorb(const Quadric& other, Vec3 step) {
        diagonal += other.diagonal;
        mixed += other.mixed;
        b += other.b + other.times(step);
        c += other.at(step);
        area += other.area;
    }
};

/// The error of some attributes, each of which should change by gradient·x + offset over a step x.
struct AttributeQuadric {
    using Values = std::array<float, 8>;

    Quadric squares;
    /// The sums, weighted by area, of each attribute's gradient along each axis, and of its offset. In this order the
    /// loops over the attributes become vector instructions.
    std::array<Values, 3> gradients;
    Values offsets;

    /// The change of one attribute over a step, times the area.
    float expected(std::size_t at, Vec3 step) const {
        return gradients[0][at] * step.x + gradients[1][at] * step.y + gradients[2][at] * step.z + offsets[at];
    }

    Vec3 gradient(std::size_t at) const { return {gradients[0][at], gradients[1][at], gradients[2][at]}; }

    void add_gradient(std::size_t at, Vec3 weighted) {
        for (int axis = 0; axis < 3; ++axis)
            gradients[axis][at] += weighted[axis];
    }

    /// The change of each attribute that has the least error.
    Values best_change(Vec3 step) const {
        Values change{};
        for (std::size_t at = 0; at < change.size() && squares.area > 0; ++at)
            change[at] = expected(at, step) / squares.area;
        return change;
    }

    float at(Vec3 step, const Values& from, const Values& to) const {
        Values terms;
#ifdef __GNUC__
#pragma GCC unroll 1 // Once unrolled, it would not be vectorised.
#endif
        for (std::size_t at = 0; at < terms.size(); ++at) {
            const float change = to[at] - from[at];
            terms[at] = change * (squares.area * change - 2 * expected(at, step));
        }
        return squares.at(step) +
               (((terms[0] + terms[4]) + (terms[2] + terms[6])) + ((terms[1] + terms[5]) + (terms[3] + terms[7])));
    }

    /// Adds `other`, whose origin has the values `from`, where this one's lies `step` away and has the values `to`.
    void absorb(const AttributeQuadric& other, Vec3 step, const Values& from, const Values& to) {
        const float error = squares.c + other.at(step, from, to);
        squares.absorb(other.squares, step);
        squares.c = error;
        for (std::size_t at = 0; at < offsets.size(); ++at) {
            const float change = to[at] - from[at];
            squares.b -= other.gradient(at) * change;
            offsets[at] += other.expected(at, step) - other.squares.area * change;
            add_gradient(at, other.gradient(at));
        }
    }
};

} // namespace meshc
