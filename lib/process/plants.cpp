#include "lib/process/plants.h"

#include "formats/scene/box_tree.h"
#include "formats/support/groups.h"
#include "lib/process/borders.h"
#include "lib/process/disjoint_sets.h"

#include <map>
#include <optional>

namespace meshc {
namespace {

constexpr std::size_t max_leaf_points = 32;
constexpr std::size_t min_foliage_leaves = 16;

/// A leaf's area, as seen along its normal, is at least this share of the whole.
constexpr float min_leaf_flatness = 0.7F;

/// Leaves are at an angle if the cosine between their normals is below this, which is about 25 degrees.
constexpr float max_crossing_cosine = 0.9F;

/// Bounds the search for a leaf's neighbour where many have one centre.
constexpr int max_compared_leaves = 64;

/// The points and the triangles of each connected piece, under its lowest point.
struct Pieces {
    Groups points;
    Groups triangles;
};

/// Nothing if there are too few to be foliage.
std::optional<Pieces> find_pieces(const WedgeSurface& surface) {
    const auto point_at = [&](std::size_t corner) { return surface.wedge_points[surface.corner_wedges[corner]]; };
    DisjointSets sets(surface.points.size());
    for (std::size_t corner = 0; corner < surface.corner_wedges.size(); corner += 3) {
        sets.join(point_at(corner), point_at(corner + 1));
        sets.join(point_at(corner), point_at(corner + 2));
    }
    Array<Index> point_pieces(surface.points.size());
    std::size_t piece_count = 0;
    for (Index point = 0; point < point_pieces.size(); ++point) {
        point_pieces[point] = sets.find(point);
        piece_count += point_pieces[point] == point ? 1 : 0;
    }
    if (piece_count < min_foliage_leaves)
        return std::nullopt;

    Array<Index> triangle_pieces(surface.triangle_styles.size());
    for (std::size_t triangle = 0; triangle < triangle_pieces.size(); ++triangle)
        triangle_pieces[triangle] = point_pieces[point_at(3 * triangle)];
    return Pieces{.points = group_by(point_pieces, point_pieces.size()),
                  .triangles = group_by(triangle_pieces, point_pieces.size())};
}

/// The piece as a leaf, if it is flat enough.
std::optional<Leaf> as_flat_leaf(const WedgeSurface& surface, std::span<const Index> points,
                                 std::span<const Index> triangles) {
    std::vector<Vec3> areas;
    for (const Index triangle : triangles) {
        const auto corner = [&](Index side) {
            return surface.points[surface.wedge_points[surface.corner_wedges[3 * triangle + side]]];
        };
        areas.emplace_back(area_vector(corner(0), corner(1), corner(2)));
    }
    const auto is_smaller = [](Vec3 a, Vec3 b) { return squared_length(a) < squared_length(b); };
    const Vec3 normal = unit_or_zero(*std::max_element(areas.begin(), areas.end(), is_smaller));
    float whole_area = 0;
    float seen_area = 0;
    for (const Vec3 area : areas) {
        whole_area += glm::length(area);
        seen_area += std::abs(glm::dot(area, normal));
    }
    if (seen_area <= min_leaf_flatness * whole_area)
        return std::nullopt;

    Vec3 sum(0);
    for (const Index point : points)
        sum += surface.points[point];
    return Leaf{.points = {points.begin(), points.end()},
                .center = sum / static_cast<float>(points.size()),
                .normal = normal,
                .material = surface.triangle_styles[triangles[0]].material};
}

bool is_foliage(std::span<const Leaf> leaves) {
    if (leaves.size() < min_foliage_leaves)
        return false;
    std::vector<Box> centers;
    for (const Leaf& leaf : leaves)
        centers.push_back({leaf.center, leaf.center});
    const BoxTree tree(centers);

    std::size_t crossing_count = 0;
    for (const Leaf& leaf : leaves) {
        const Leaf* nearest = &leaf;
        float nearest_squared = std::numeric_limits<float>::infinity();
        int compared = 0;
        tree.search(leaf.center, nearest_squared, [&](Index other) {
            const float squared = squared_length(leaves[other].center - leaf.center);
            if (&leaves[other] != &leaf && squared < nearest_squared) {
                nearest = &leaves[other];
                nearest_squared = squared;
            }
            return ++compared < max_compared_leaves ? nearest_squared : -1;
        });
        if (std::abs(glm::dot(leaf.normal, nearest->normal)) < max_crossing_cosine)
            ++crossing_count;
    }
    return 2 * crossing_count > leaves.size();
}

} // namespace

std::vector<Plant> find_plants(const WedgeSurface& surface) {
    const std::optional<Pieces> pieces = find_pieces(surface);
    if (!pieces)
        return {};
    const std::vector<bool> is_on_border = find_border_points(surface);

    std::map<Index, Plant> by_material;
    for (Index piece = 0; piece < pieces->points.size(); ++piece) {
        const std::span<const Index> points = pieces->points[piece];
        if (points.empty() || points.size() > max_leaf_points)
            continue;
        // The two sides of a bent card may be cut along different diagonals, and it is then closed.
        const bool is_open =
            std::any_of(points.begin(), points.end(), [&](Index point) { return is_on_border[point]; });
        if (!is_open && points.size() > max_card_points)
            continue;
        if (std::optional<Leaf> leaf = as_flat_leaf(surface, points, pieces->triangles[piece]))
            by_material[leaf->material].push_back(std::move(*leaf));
    }

    std::vector<Plant> plants;
    for (auto& [material, leaves] : by_material)
        if (is_foliage(leaves))
            plants.push_back(std::move(leaves));
    return plants;
}

} // namespace meshc
