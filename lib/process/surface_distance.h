#pragma once

#include "formats/scene/box_tree.h"
#include "formats/support/groups.h"

#include <functional>

namespace meshc {

struct SurfaceDistances {
    float worst = 0;
    float visible = 0; ///< The same, with the distance at each place multiplied by how much the place shows.
};

/// How openly a position lies, from 0 to 1. `point` is one of the triangle that it is on.
using ExposureAt = std::function<float(Index point, Vec3 position)>;

/// A triangle surface with a spatial index, for nearest-point and distance queries.
class NearSurface {
public:
    /// `corners` has three indices into `points` per triangle.
    NearSurface(Array<Vec3> points, Array<Index> corners);

    bool empty() const { return corners_.empty(); }

    /// The position on the surface that is nearest to `position`. The surface must not be empty.
    Vec3 nearest(Vec3 position) const;

    /// The symmetric Hausdorff distances, sampled at points, triangle centres and edge midpoints. For very large
    /// surfaces they leave out the edges, and the centres of `full`. They are 0 if either surface is empty.
    ///
    /// The results are raised to `lower_bounds`. When taking a maximum, passing the largest so far saves time. Without
    /// `exposure_at`, everything shows.
    ///
    /// `remap` is optional and only saves time. It needs surfaces that number their points alike, and gives for each
    /// point a nearby one that `reduced` uses.
    static SurfaceDistances distances_between(const NearSurface& full, const NearSurface& reduced,
                                              std::span<const Index> remap = {}, const ExposureAt& exposure_at = {},
                                              SurfaceDistances lower_bounds = {});

    /// For each point of `reduced`, 1 if `distances_between` finds more than `max_distance` around it, else 0. Here
    /// `remap` is required.
    static Array<unsigned char> find_far_points(const NearSurface& full, const NearSurface& reduced,
                                                std::span<const Index> remap, float max_distance);

private:
    class DistanceQuery;

    /// Which positions of a surface are measured, besides its points.
    struct Sampling {
        bool triangle_centers;
        bool edge_midpoints;
    };
    struct SamplingPlan {
        Sampling full;
        Sampling reduced;
    };

    static SamplingPlan plan_sampling(const NearSurface& full, const NearSurface& reduced);

    Vec3 nearest_on_triangle(Index triangle, Vec3 position) const;

    /// Calls `visit(position, hint)` for each sample that belongs to the point. `hint` is a nearby point of `other`, or
    /// `no_index`.
    template <class Visit>
    void for_each_sample(Index point, const NearSurface& other, std::span<const Index> remap, Sampling sampling,
                         const Visit& visit) const;

    /// The largest distances from a sample to `other`, or `lower_bounds` where those are larger.
    SurfaceDistances max_distances_to(const NearSurface& other, std::span<const Index> remap, Sampling sampling,
                                      const ExposureAt& exposure_at, SurfaceDistances lower_bounds) const;

    /// Sets `flags[remap[p]]` for every point p of the triangles around a point with a sample too far from `other`.
    void flag_far_points(const NearSurface& other, std::span<const Index> remap, Sampling sampling, float max_distance,
                         std::span<unsigned char> flags) const;

    Array<Vec3> points_;
    Array<Index> corners_;
    Groups corners_by_point_;
    BoxTree tree_;
};

} // namespace meshc
