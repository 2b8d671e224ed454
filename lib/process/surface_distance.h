#pragma once

#include "formats/scene/box_tree.h"

namespace meshc {

/// A triangle surface with a spatial index, for nearest-point and distance queries.
class NearSurface {
public:
    /// `corners` has three indices into `points` per triangle.
    NearSurface(Array<Vec3> points, Array<Index> corners);

    bool empty() const { return corners_.empty(); }

    /// The position on the surface that is nearest to `position`. The surface must not be empty.
    Vec3 nearest(Vec3 position) const;

    /// The distance from `position` to the surface, or infinity if that is empty. The search stops at the first
    /// triangle within `enough`, so a result of `enough` or less is only an upper bound, and must not reach a pack.
    float distance_to(Vec3 position, float enough) const;

    /// The symmetric Hausdorff distance, sampled at points, triangle centres and edge midpoints. For very large
    /// surfaces it leaves out the edges, and the centres of `full`. It is 0 if either surface is empty.
    ///
    /// The result is raised to `lower_bound`. When taking a maximum, passing the largest so far saves time.
    ///
    /// `remap` is optional and only saves time. It needs surfaces that number their points alike, and gives for each
    /// point a nearby one that `reduced` uses.
    static float distance_between(const NearSurface& full, const NearSurface& reduced,
                                  std::span<const Index> remap = {}, float lower_bound = 0);

    /// For each point of `reduced`, 1 if `distance_between` finds more than `max_distance` around it, else 0. Here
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

    /// The largest distance from a sample to `other`, or `lower_bound` if that is larger.
    float max_distance_to(const NearSurface& other, std::span<const Index> remap, Sampling sampling,
                          float lower_bound) const;

    /// Sets `flags[remap[p]]` for every point p of the triangles around a point with a sample too far from `other`.
    void flag_far_points(const NearSurface& other, std::span<const Index> remap, Sampling sampling, float max_distance,
                         std::span<unsigned char> flags) const;

    Array<Vec3> points_;
    Array<Index> corners_;
    Groups corners_by_point_;
    BoxTree tree_;
};

} // namespace meshc
