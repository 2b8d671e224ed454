#pragma once

#include "formats/scene/box_tree.h"

namespace meshc {

/// Triangles that can be asked how near they come to a point.
class NearSurface {
public:
    NearSurface(Array<Vec3> points, Array<Index> corners);

    bool empty() const { return corners_.empty(); }

    /// The nearest place on it. It must not be empty.
    Vec3 nearest(Vec3 point) const;

    /// How far either surface strays from the other, at most: the Hausdorff distance, taken at each point, at each
    /// triangle's centre and along each edge. Huge surfaces leave out the edges, and the centres of `full`.
    /// 0 if either is empty.
    ///
    /// `fates` only save time. Give them if the two number their points alike: for each, a point of `reduced` near it.
    static float distance_between(const NearSurface& full, const NearSurface& reduced,
                                  std::span<const Index> fates = {});

    /// For two that number their points alike: 1 for each point of `reduced` round which `distance_between` finds more
    /// than `limit`, else 0.
    static Array<unsigned char> strays(const NearSurface& full, const NearSurface& reduced,
                                       std::span<const Index> fates, float limit);

private:
    Vec3 nearest_on(Index triangle, Vec3 point) const;
    class Probe;
    enum class Samples { points, and_centers, and_edges };
    /// What is measured of the full surface, and of the reduced one.
    static std::pair<Samples, Samples> samples_for(const NearSurface& full, const NearSurface& reduced);
    /// Calls `visit(place, start)` for each place that belongs to the point.
    template <class Visit>
    void sample(Index point, const NearSurface& other, std::span<const Index> fates, Samples samples,
                const Visit& visit) const;
    float farthest_from(const NearSurface& other, std::span<const Index> fates, Samples samples, float at_least) const;

    Array<Vec3> points_;
    Array<Index> corners_;
    Groups corners_by_point_;
    BoxTree tree_;
};

} // namespace meshc
