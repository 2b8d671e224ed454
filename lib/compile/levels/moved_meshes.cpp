#include "lib/compile/levels/moved_meshes.h"

#include "formats/scene/skin.h"
#include "formats/support/groups.h"
#include "lib/process/blocks.h"
#include "lib/process/triangulate.h"
#include "lib/process/weld.h"

#include <algorithm>
#include <map>

namespace meshc {
namespace {

bool has_same_faces(const Mesh& a, const Mesh& b) {
    return is_skinned(a) == is_skinned(b) && a.corner_points == b.corner_points && a.face_starts == b.face_starts &&
           a.face_materials == b.face_materials;
}

bool can_share_indices(const PlacedMesh& placed) {
    return placed.uses.size() == 1 && placed.mesh.face_count() > 0 && placed.mesh.corners_per_primitive() == 3;
}

/// Whether neither the original nor a copy of it is drawn in any of these levels.
bool has_room_for(const MovedMeshes& moved, LevelRange range, std::span<const LevelRange> ranges) {
    const auto overlaps = [&](Index mesh) {
        return ranges[mesh].holds(range.first) || range.holds(ranges[mesh].first);
    };
    return !overlaps(moved.original) && std::none_of(moved.copies.begin(), moved.copies.end(), overlaps);
}

void cut_into_same_triangles(MovedMeshes& moved, std::vector<PlacedMesh>& placed) {
    Mesh& original = placed[moved.original].mesh;
    const Array<Index> triangles = triangulate(original);
    split_into_triangles(triangles, original);
    for (const Index copy : moved.copies)
        split_into_triangles(triangles, placed[copy].mesh);
    moved.faces.face_starts = original.face_starts;
    moved.faces.face_materials = original.face_materials;
    moved.faces.corner_points = original.corner_points;
}

/// `firsts` has, for each corner, the first one that is equal to it. This splits those sets, so that the corners of
/// each also have the same one of `vertices`.
void refine_by_vertices(std::span<const Index> vertices, Array<Index>& firsts) {
    MESHC_ASSERT(vertices.size() == firsts.size());
    const Groups sets = group_by(firsts, firsts.size());
    Array<Index> first_corners(firsts.size(), no_index); // Of each vertex, in the current set.
    for (Index set = 0; set < sets.size(); ++set) {
        for (const Index corner : sets[set]) {
            Index& first = first_corners[vertices[corner]];
            first = std::min(first, corner);
            firsts[corner] = first;
        }
        for (const Index corner : sets[set])
            first_corners[vertices[corner]] = no_index;
    }
}

} // namespace

std::vector<MovedMeshes> find_moved_meshes(std::span<const LevelRange> ranges, std::vector<PlacedMesh>& placed) {
    MESHC_ASSERT(ranges.size() == placed.size());
    std::map<Index, std::vector<MovedMeshes>> originals; // By node.
    for (Index mesh = 0; mesh < placed.size(); ++mesh)
        if (ranges[mesh].first == 0 && ranges[mesh].last != no_index && can_share_indices(placed[mesh]))
            originals[placed[mesh].uses[0].node].push_back({mesh});

    for (Index mesh = 0; mesh < placed.size(); ++mesh) {
        if (ranges[mesh].first == 0 || !can_share_indices(placed[mesh]))
            continue;
        for (MovedMeshes& candidate : originals[placed[mesh].uses[0].node]) {
            if (has_room_for(candidate, ranges[mesh], ranges) &&
                has_same_faces(placed[candidate.original].mesh, placed[mesh].mesh)) {
                candidate.copies.push_back(mesh);
                break;
            }
        }
    }

    std::vector<MovedMeshes> found;
    for (auto& [node, candidates] : originals)
        for (MovedMeshes& candidate : candidates)
            if (!candidate.copies.empty())
                found.push_back(std::move(candidate));
    for (MovedMeshes& moved : found)
        cut_into_same_triangles(moved, placed);
    return found;
}

void share_indices(const MovedMeshes& moved, const Levels& levels, std::span<const Array<Index>> corner_vertices,
                   std::vector<IndexedMesh>& meshes) {
    // Corners can share an index only if they share a vertex in the original and in every copy.
    const Array<Index>& original_vertices = corner_vertices[moved.original];
    Array<Index> shared_vertices(original_vertices.size(), 0);
    refine_by_vertices(original_vertices, shared_vertices);
    for (const Index copy : moved.copies)
        refine_by_vertices(corner_vertices[copy], shared_vertices);
    const Array<Index> vertex_corners = number_firsts(shared_vertices);

    IndexedMesh& original = meshes[moved.original];
    const Array<Index> triangles = numbers_below(shared_vertices.size());
    Deduplicated split{gather(original.vertices, remapped(vertex_corners, original_vertices)),
                       std::move(shared_vertices)};
    original.levels[0].blocks = group_by_material(moved.faces, triangles, split);
    original.vertices = std::move(split.vertices);

    for (const Index copy : moved.copies) {
        MeshLevel level;
        level.moved = remapped(vertex_corners, corner_vertices[copy]);
        for (Index& vertex : level.moved)
            vertex += original.vertices.size();
        append_vertices(original.vertices, meshes[copy].vertices);
        meshes[copy] = {};

        const LevelRange range = levels.mesh_ranges[copy];
        const Index end = std::min(range.last, levels.count() - 1) + 1;
        original.levels.resize(std::max<std::size_t>(original.levels.size(), end));
        std::fill(original.levels.begin() + range.first, original.levels.begin() + end, level);
    }
}

} // namespace meshc
