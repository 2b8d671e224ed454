#include "lib/compile/levels/level_surfaces.h"

#include "lib/compile/levels/model_surface.h"

#include <algorithm>

namespace meshc {
namespace {

/// A small file can have millions of triangles in its instances. This bounds the time that those add.
constexpr std::uint64_t max_instanced_triangles = 100'000;

/// Of the meshes' finest forms, in all uses but one of each.
std::uint64_t count_instanced_triangles(std::span<const PlacedMesh> placed, std::span<const IndexedMesh> meshes) {
    std::uint64_t count = 0;
    for (Index mesh = 0; mesh < meshes.size(); ++mesh) {
        if (meshes[mesh].corners_per_primitive != 3 || meshes[mesh].levels.empty())
            continue;
        for (const Block& block : meshes[mesh].levels[0].blocks)
            count += std::uint64_t{block.triangle_count()} * (placed[mesh].uses.size() - 1);
    }
    return count;
}

/// Three vertices for each triangle that the level draws of the mesh.
Array<Index> corners_in_level(const IndexedMesh& mesh, LevelRange finest_range, Index level) {
    const bool is_finest = finest_range.holds(level);
    const bool has_coarser_form = level > 0 && level < mesh.levels.size();
    if (mesh.corners_per_primitive != 3 || mesh.levels.empty() || (!is_finest && !has_coarser_form))
        return {};
    const MeshLevel& form = mesh.levels[is_finest ? 0 : level];
    Array<Index> corners;
    for (const Block& block : form.moved.empty() ? form.blocks : mesh.levels[0].blocks)
        append(corners, block.indices);
    if (!form.moved.empty())
        return remapped(corners, form.moved);
    return corners;
}

} // namespace

LevelSurfaces::LevelSurfaces(std::span<const LevelRange> mesh_ranges, std::span<const PlacedMesh> placed,
                             std::span<const IndexedMesh> meshes)
    : mesh_ranges_(mesh_ranges), placed_(placed), meshes_(meshes),
      has_every_use_(count_instanced_triangles(placed, meshes) <= max_instanced_triangles) {
    MESHC_ASSERT(mesh_ranges.size() == meshes.size() && placed.size() == meshes.size());
}

std::span<const Use> LevelSurfaces::measured_uses(Index mesh) const {
    const std::vector<Use>& uses = placed_[mesh].uses;
    if (has_every_use_)
        return uses;
    return {std::ranges::find(uses, largest_use(placed_[mesh]), &Use::transform), 1};
}

template <class Place>
NearSurface LevelSurfaces::gather_level(Index level, const Place& place) const {
    Array<Vec3> points;
    Array<Index> corners;
    for (Index mesh = 0; mesh < meshes_.size(); ++mesh) {
        const Array<Index> mesh_corners = corners_in_level(meshes_[mesh], mesh_ranges_[mesh], level);
        if (mesh_corners.empty())
            continue;
        for (const Use& use : measured_uses(mesh)) {
            const Index first_point = count_of(points);
            append(points, place(use, meshes_[mesh].vertices));
            for (const Index vertex : mesh_corners)
                corners.push_back(first_point + vertex);
        }
    }
    return {std::move(points), std::move(corners)};
}

NearSurface LevelSurfaces::at_rest(Index level) const {
    return gather_level(level, [](const Use& use, const Vertices& vertices) {
        Array<Vec3> positions = vertices.positions;
        apply_transform(use.transform, positions);
        return positions;
    });
}

NearSurface LevelSurfaces::in_pose(Index level, const ClipPoses& poses, Index pose) const {
    return gather_level(level, [&](const Use& use, const Vertices& vertices) {
        return poses.posed(pose, use, vertices.channels, vertices.positions);
    });
}

} // namespace meshc
