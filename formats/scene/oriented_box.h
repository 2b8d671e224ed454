#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

namespace meshc {

/// A bounding box with axes of its own. It stays tight around long thin triangles that run in a similar direction,
/// whichever that is.
class OrientedBox {
public:
    OrientedBox() = default;

    /// Around some of a mesh's triangles; there must be one. `corners` has three indices into `points` per triangle.
    /// The box also contains every position on them after it is rounded to floats.
    OrientedBox(std::span<const Vec3> points, std::span<const Index> corners, std::span<const Index> triangles);

    /// 0 for a point inside.
    float distance_squared(Vec3 point) const {
        const Vec3d local = Vec3d(point) * axes_;
        const Vec3d outside = glm::max(min_ - local, local - max_);
        return static_cast<float>(squared_length(glm::max(outside, 0.0)));
    }

private:
    glm::dmat3 axes_{1}; ///< The columns are orthonormal.
    Vec3d min_{0};       ///< Along each of the axes.
    Vec3d max_{0};
};

} // namespace meshc
