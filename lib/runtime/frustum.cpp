#include "lib/runtime/frustum.h"

#include <array>
#include <cstddef>

namespace meshc::runtime::detail {
namespace {

/// Dotted with a position in clip space, each is negative outside: -w <= x <= w, -w <= y <= w and 0 <= z <= w.
constexpr std::array<pack::Float4, 6> clip_planes = {
    {{1, 0, 0, 1}, {-1, 0, 0, 1}, {0, 1, 0, 1}, {0, -1, 0, 1}, {0, 0, 1, 0}, {0, 0, -1, 1}}};

/// Of the plane, taken back through the matrix, the factor of one of x, y, z and 1.
double plane_factor(const pack::Float4& plane, const D3DMATRIX& to_clip, std::size_t row) {
    double sum = 0;
    for (std::size_t column = 0; column < plane.size(); ++column)
        sum += double{to_clip.m[row][column]} * plane[column];
    return sum;
}

} // namespace

PlaneSet planes_that_exclude(const pack::Bounds& bounds, float margin, const D3DMATRIX& to_clip) {
    PlaneSet planes = 0;
    for (std::size_t index = 0; index < clip_planes.size(); ++index) {
        // The value at the corner that lies furthest inside.
        double innermost = plane_factor(clip_planes[index], to_clip, 3);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double factor = plane_factor(clip_planes[index], to_clip, axis);
            innermost += factor * (factor > 0 ? bounds.max[axis] + margin : bounds.min[axis] - margin);
        }
        if (innermost < 0)
            planes |= 1U << index;
    }
    return planes;
}

} // namespace meshc::runtime::detail
