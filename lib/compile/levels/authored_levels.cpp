#include "lib/compile/levels/authored_levels.h"

#include "formats/support/system/parallel.h"
#include "lib/compile/levels/geomorph.h"
#include "lib/compile/levels/level_nodes.h"
#include "lib/compile/levels/level_surfaces.h"
#include "lib/process/weld.h"

#include <algorithm>

namespace meshc {
namespace {

/// Sets each vertex's target to the nearest place on the next level.
void aim_at_surface(const NearSurface& next_level, Index layer, Vertices& vertices) {
    add_geomorph_layer(vertices, layer);
    if (next_level.empty())
        return;
    const std::span<Vec3> targets = find_channel(vertices.channels, ChannelKind::next_position, layer)->as<Vec3>();
    // A hub can have a vertex for each of its faces, and a search there must try all the faces of the next level's hub.
    const Array<Index> first_equals = first_equal_points(vertices.positions);
    parallel_for(targets.size(), [&](Index vertex) {
        if (first_equals[vertex] == vertex)
            targets[vertex] = next_level.nearest(vertices.positions[vertex]);
    });
    for (Index vertex = 0; vertex < targets.size(); ++vertex)
        targets[vertex] = targets[first_equals[vertex]];
}

bool is_moved_level(const IndexedMesh& mesh, Index level) {
    return level < mesh.levels.size() && !mesh.levels[level].moved.empty();
}

/// For the levels after which the mesh may end. `last_unmoved` is the last level that draws it as it is.
void aim_at_surfaces(std::span<const NearSurface> surfaces, Index last_unmoved, IndexedMesh& mesh) {
    for (Index level = last_unmoved; level < surfaces.size() - 1; ++level) {
        const bool is_last_moved = is_moved_level(mesh, level) && !is_moved_level(mesh, level + 1);
        if (level == last_unmoved || is_last_moved)
            aim_at_surface(surfaces[level + 1], level, mesh.vertices);
    }
}

/// Where the next level only moves the mesh's vertices, each one's target is known exactly.
void aim_at_moved_vertices(Index last_unmoved, IndexedMesh& mesh) {
    for (Index level = last_unmoved; level < mesh.levels.size() - 1; ++level) {
        add_geomorph_layer(mesh.vertices, level);
        const bool is_drawn = level == last_unmoved || is_moved_level(mesh, level);
        if (!is_drawn)
            continue;
        const Array<Index>& current = mesh.levels[level].moved;
        const Array<Index>& next = mesh.levels[level + 1].moved;
        for (Index vertex = 0; vertex < next.size(); ++vertex)
            aim_at_vertex(mesh.vertices, level, current.empty() ? vertex : current[vertex], next[vertex]);
    }
}

} // namespace

AuthoredLevels::AuthoredLevels(Scene& scene, std::vector<Scene> level_models) {
    std::vector<LevelNode> nodes = find_named_levels(scene);
    for (Scene& model : level_models)
        add_level_model(std::move(model), scene, nodes);

    for (const LevelNode& node : nodes) {
        const auto group = std::find(group_ranges_.begin(), group_ranges_.end(), node.range);
        placements_.push_back({node.original, static_cast<Index>(group - group_ranges_.begin())});
        if (group == group_ranges_.end())
            group_ranges_.push_back(node.range);
    }
}

std::vector<LevelRange> AuthoredLevels::ranges_of(std::span<const PlacedMesh> placed) const {
    std::vector<LevelRange> ranges;
    for (const PlacedMesh& mesh : placed)
        ranges.push_back(group_ranges_[mesh.group]);
    return ranges;
}

void AuthoredLevels::match_meshes(std::vector<PlacedMesh>& placed) {
    moved_meshes_ = find_moved_meshes(ranges_of(placed), placed);
}

Levels AuthoredLevels::build(std::span<const PlacedMesh> placed, std::vector<Array<Index>> corner_vertices,
                             bool geomorph, std::vector<IndexedMesh>& meshes) const {
    MESHC_ASSERT(placed.size() == meshes.size() && corner_vertices.size() == meshes.size());
    Levels levels(meshes.size());
    levels.mesh_ranges = ranges_of(placed);
    const Index level_count = count_levels(levels.mesh_ranges);
    if (level_count == 1)
        return Levels(meshes.size());

    levels.errors.resize(level_count);
    std::vector<NearSurface> at_rest;
    const LevelSurfaces surfaces(levels.mesh_ranges, placed, meshes);
    for (Index level = 0; geomorph && level < level_count; ++level)
        at_rest.push_back(surfaces.surface(level, ClipPoses(), no_index));

    for (const MovedMeshes& moved : moved_meshes_)
        share_indices(moved, levels, corner_vertices, meshes);

    if (geomorph) {
        levels.geomorph_layers = level_count;
        for (Index mesh = 0; mesh < meshes.size(); ++mesh) {
            if (placed[mesh].uses.size() > 1 || meshes[mesh].levels.empty())
                continue;
            aim_at_surfaces(at_rest, levels.mesh_ranges[mesh].last, meshes[mesh]);
            aim_at_moved_vertices(levels.mesh_ranges[mesh].last, meshes[mesh]);
        }
    }
    return levels;
}

void measure_authored_levels(const Settings& settings, const CompiledMaterials& materials, const ClipPoses& poses,
                             std::span<const PlacedMesh> placed, std::span<const IndexedMesh> meshes, Levels& levels) {
    const LevelSurfaces surfaces(levels.mesh_ranges, placed, meshes);
    const Occluders occluders = settings.lod_keep_hidden ? Occluders() : surfaces.occluders(materials);
    std::vector<SurfaceDistances> distances(levels.count());
    const auto measure_in = [&](Index pose) {
        const Array<Vec3> points = surfaces.points(0, poses, pose);
        const Index side = view_side_for(points.size()); // A surface has about as many points as triangles.
        const DepthViews views(points, occluders, frame_around(points, occluders, side), all_views);
        const auto exposure = [&](Index /*point*/, Vec3 position) { return views.exposure(position); };
        const NearSurface full = surfaces.surface(0, poses, pose);
        for (Index level = 1; level < levels.count(); ++level)
            distances[level] = NearSurface::distances_between(full, surfaces.surface(level, poses, pose), {}, exposure,
                                                              distances[level]);
    };
    measure_in(no_index);
    for (Index pose = 0; pose < poses.count(); ++pose)
        measure_in(pose);

    for (Index level = 1; level < levels.count(); ++level) {
        levels.errors[level] = std::max(levels.errors[level - 1], distances[level].worst);
        levels.visible_errors.push_back(std::max(levels.visible_errors.back(), distances[level].visible));
    }
}

} // namespace meshc
