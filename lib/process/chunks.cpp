#include "lib/process/chunks.h"

#include "formats/support/buckets.h"
#include "formats/support/system/parallel.h"

#include <bit>

namespace meshc {
namespace {

/// A complete k-d tree, whose leaves each hold an equal share of some sample points.
class SampleTree {
public:
    /// `leaf_count` is a power of two.
    SampleTree(Array<Vec3> samples, Index leaf_count) : planes_(leaf_count), cells_(leaf_count) {
        constexpr float infinity = std::numeric_limits<float>::infinity();
        split(1, {.min = Vec3(-infinity), .max = Vec3(infinity)}, samples);
    }

    Index leaf_of(Vec3 point) const {
        const Index leaf_count = count_of(planes_);
        Index node = 1;
        while (node < leaf_count) {
            const Plane& plane = planes_[node];
            node = 2 * node + (point[plane.axis] < plane.position ? 0 : 1);
        }
        return node - leaf_count;
    }

    /// Whether `leaf_of` gives this leaf. It is quicker.
    bool is_in_leaf(Vec3 point, Index leaf) const {
        const Box& cell = cells_[leaf];
        return glm::all(glm::greaterThanEqual(point, cell.min)) && glm::all(glm::lessThan(point, cell.max));
    }

private:
    struct Plane {
        int axis = 0;
        float position = 0;
    };

    void split(Index node, const Box& cell, std::span<Vec3> samples) {
        if (node >= planes_.size()) {
            cells_[node - planes_.size()] = cell;
            return;
        }
        const int axis = box_of(samples).longest_axis();
        const std::size_t half = samples.size() / 2;
        // Samples that tie are ordered too, so that each half is the same whatever the standard library.
        const auto sort_key = [axis](Vec3 point) { return std::array{point[axis], point.x, point.y, point.z}; };
        std::nth_element(samples.begin(), samples.begin() + static_cast<std::ptrdiff_t>(half), samples.end(),
                         [&](Vec3 a, Vec3 b) { return sort_key(a) < sort_key(b); });
        const float position = samples[half][axis];
        planes_[node] = {.axis = axis, .position = position};

        Box below = cell;
        Box above = cell;
        below.max[axis] = position;
        above.min[axis] = position;
        split(2 * node, below, samples.first(half));
        split(2 * node + 1, above, samples.subspan(half));
    }

    std::vector<Plane> planes_; ///< The root is node 1, and the children of node n are 2n and 2n + 1.
    std::vector<Box> cells_;    ///< The space of each leaf.
};

/// The first corners of some of the triangles. They are spaced by the golden ratio, so as not to follow a grid's rows.
Array<Vec3> sample_first_corners(std::span<const Index> indices, std::span<const Vec3> positions, Index count) {
    constexpr std::uint32_t golden_ratio = 0x9E3779B9; // 2^32 divided by it.
    const std::uint64_t triangle_count = indices.size() / 3;
    Array<Vec3> samples(count);
    for (Index sample = 0; sample < count; ++sample) {
        const std::uint32_t fraction = sample * golden_ratio;
        const auto triangle = static_cast<std::size_t>((fraction * triangle_count) >> 32);
        samples[sample] = positions[indices[3 * triangle]];
    }
    return samples;
}

/// For each triangle, the leaf that holds its first corner.
Array<Index> find_leaves(std::span<const Index> indices, std::span<const Vec3> positions, Index leaf_count) {
    constexpr Index samples_per_leaf = 64;
    const SampleTree tree(sample_first_corners(indices, positions, samples_per_leaf * leaf_count), leaf_count);
    Array<Index> leaves(indices.size() / 3);
    parallel_ranges(leaves.size(), [&](Index begin, Index end) {
        Index leaf = 0; // A triangle is usually in the same one as the last.
        for (std::size_t triangle = begin; triangle < end; ++triangle) {
            const Vec3 point = positions[indices[3 * triangle]];
            if (!tree.is_in_leaf(point, leaf))
                leaf = tree.leaf_of(point);
            leaves[triangle] = leaf;
        }
    });
    return leaves;
}

} // namespace

std::vector<std::span<Index>> split_into_chunks(Array<Index>& indices, std::span<const Vec3> positions,
                                                std::size_t target_size) {
    MESHC_ASSERT(indices.size() % 3 == 0 && target_size > 0);
    const std::size_t triangle_count = indices.size() / 3;
    if (triangle_count <= target_size)
        return {indices};

    const auto leaf_count = static_cast<Index>(std::bit_ceil((triangle_count + target_size - 1) / target_size));
    const Buckets leaves(find_leaves(indices, positions, leaf_count), leaf_count, leaf_count);
    Array<Index> sorted(indices.size());
    parallel_tasks(leaves.size(), [&](Index leaf) {
        Index* next = sorted.data() + std::size_t{3} * leaves.items_before(leaf);
        for (const Buckets::Run run : leaves.runs_of(leaf))
            next = std::copy_n(&indices[std::size_t{3} * run.begin], std::size_t{3} * (run.end - run.begin), next);
    });
    indices = std::move(sorted);

    // A leaf is too large when many first corners coincide, as those of a fan do.
    std::vector<std::span<Index>> chunks;
    for (Index leaf = 0; leaf < leaves.size(); ++leaf) {
        const std::size_t end = leaves.items_before(leaf + 1);
        for (std::size_t first = leaves.items_before(leaf); first < end; first += 2 * target_size)
            chunks.push_back(std::span(indices).subspan(3 * first, 3 * std::min(2 * target_size, end - first)));
    }
    return chunks;
}

} // namespace meshc
