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

/// The form in which the level draws the mesh's triangles, or null.
const MeshLevel* form_in_level(const IndexedMesh& mesh, LevelRange finest_range, Index level) {
    const bool is_finest = finest_range.holds(level);
    const bool has_coarser_form = level > 0 && level < mesh.levels.size();
    if (mesh.corners_per_primitive != 3 || mesh.levels.empty() || (!is_finest && !has_coarser_form))
        return nullptr;
    return &mesh.levels[is_finest ? 0 : level];
}

/// Three vertices for each triangle of one of the mesh's forms.
Array<Index> corners_of_form(const IndexedMesh& mesh, const MeshLevel& form) {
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
    return {&largest_use(placed_[mesh]), 1};
}

template <class Visit>
void LevelSurfaces::for_each_use(Index level, const Visit& visit) const {
    Index first_point = 0;
    for (Index mesh = 0; mesh < meshes_.size(); ++mesh) {
        const MeshLevel* form = form_in_level(meshes_[mesh], mesh_ranges_[mesh], level);
        if (form == nullptr)
            continue;
        for (const Use& use : measured_uses(mesh)) {
            visit(meshes_[mesh], *form, use, first_point);
            first_point += meshes_[mesh].vertices.size();
        }
    }
}

Array<Vec3> LevelSurfaces::points(Index level, const ClipPoses& poses, Index pose) const {
    Array<Vec3> points;
    for_each_use(level, [&](const IndexedMesh& mesh, const MeshLevel& /*form*/, const Use& use, Index first_point) {
        if (pose != no_index) {
            append(points, poses.posed(pose, use, mesh.vertices.channels, mesh.vertices.positions));
            return;
        }
        append(points, mesh.vertices.positions);
        apply_transform(use.transform, std::span(points).subspan(first_point));
    });
    return points;
}

NearSurface LevelSurfaces::surface(Index level, const ClipPoses& poses, Index pose) const {
    Array<Index> corners;
    for_each_use(level, [&](const IndexedMesh& mesh, const MeshLevel& form, const Use& /*use*/, Index first_point) {
        for (const Index vertex : corners_of_form(mesh, form))
            corners.push_back(first_point + vertex);
    });
    return {points(level, poses, pose), std::move(corners)};
}

Occluders LevelSurfaces::occluders(const CompiledMaterials& materials) const {
    Occluders occluders;
    if (!has_every_use_)
        return occluders;
    for_each_use(0, [&](const IndexedMesh& mesh, const MeshLevel& form, const Use& /*use*/, Index first_point) {
        for (const Block& block : form.blocks) {
            const std::vector<bool> is_opaque =
                find_opaque_triangles(materials.blend_rules[block.material], mesh, block);
            for (Index triangle = 0; triangle < is_opaque.size(); ++triangle) {
                if (!is_opaque[triangle])
                    continue;
                for (Index corner = 3 * triangle; corner < 3 * triangle + 3; ++corner)
                    occluders.corner_points.push_back(first_point + block.indices[corner]);
                occluders.is_two_sided.push_back(materials.materials[block.material].is_two_sided());
            }
        }
    });
    return occluders;
}

} // namespace meshc
