// Casts rays at a model, through a bounding volume hierarchy. Standard C++17.
#pragma once

#include "formats/pack/triangles.h"

#include <limits>
#include <optional>

namespace meshc::pack {

/// The points `origin + distance * direction`, for distances from 0 to `max_distance`, both included.
struct Ray {
    Float3 origin{};
    Float3 direction{}; ///< Of any length but 0. Distances are in multiples of that length.
    float max_distance = (std::numeric_limits<float>::max)();
};

struct RayHit {
    float distance;
    Float3 position;        ///< In the ray's space.
    Float3 normal;          ///< Of the triangle's front face, whichever side was hit. A unit vector in the ray's space.
    std::uint32_t part;     ///< An index into `pack.parts`.
    std::uint32_t material; ///< An index into `pack.materials`. As with `find_material`, it is never a split copy.
    std::uint32_t subset;   ///< See `Pack::subset_of`.
    Triangle triangle;      ///< As `read_triangles` gives it, in model space.
    float u;                ///< The weight of the triangle's corner 1. That of corner 0 is 1 - u - v.
    float v;                ///< The weight of its corner 2.
};

/// A copy of the triangles of one level in one pose. It does not refer to the pack once it is built.
///
/// A cast gives the nearest hit, as a loop of D3DXIntersectTri would: either side of a triangle counts, and so do its
/// edges. Of equally near hits it gives the first in drawing order. It allocates nothing, and threads may cast at once.
class RayCaster {
public:
    /// A shared mesh counts once for each use, so a small pack can draw more triangles than memory holds.
    static constexpr std::uint32_t max_triangles = 1U << 24;

    RayCaster() = default;
    /// `pose` and `morph_weights` are as for `read_triangles`. `level` is counted from the model's finest.
    RayCaster(const Pack& pack, const Model& model, std::uint32_t level = 0, const Pose& pose = {},
              const std::vector<float>& morph_weights = {});

    /// False if the model has no such level, or the level draws more than `max_triangles`. Every ray then misses.
    bool ok() const { return is_built_; }

    /// The ray is in model space. One that is not finite misses.
    std::optional<RayHit> cast(const Ray& ray) const;

    /// The ray is in world space, where `world` places the model. The matrix may scale, shear and mirror.
    std::optional<RayHit> cast(const Ray& ray, const Matrix& world) const;

private:
    /// A leaf has `count` entries of `order_`, from `first` on. Any other node has a count of 0, and two children: the
    /// next node, and node `first`.
    struct TreeNode {
        std::array<Float3, 2> box; ///< The lowest corner, then the highest.
        std::uint32_t first;
        std::uint32_t count;
    };

    struct PartEntry {
        std::uint32_t end; ///< Its triangles come before this one of `triangles_`.
        std::uint32_t part;
        std::uint32_t material;
        std::uint32_t subset;
    };

    class Builder;
    class Search;

    std::vector<Triangle> triangles_; ///< In drawing order.
    std::vector<PartEntry> parts_;
    std::vector<std::uint32_t> order_; ///< Indices into `triangles_`, leaf by leaf.
    std::vector<TreeNode> nodes_;      ///< The root comes first. Empty if there are no triangles.
    bool is_built_ = false;
};

} // namespace meshc::pack
