#include "lib/compile/levels/level_builder.h"

#include "formats/support/system/parallel.h"
#include "lib/compile/layout/attribute_codec.h"
#include "lib/compile/layout/quantize.h"
#include "lib/compile/levels/geomorph.h"

namespace meshc {
namespace {

/// A fit that would move a unit normal farther than this rests on too little of the surface.
constexpr float max_normal_change = 0.5F;

Vec3 limit_normal_change(Vec3 change) {
    constexpr float epsilon = 1e-9F; // Avoids dividing by 0.
    return change * std::min(1.0F, max_normal_change / (glm::length(change) + epsilon));
}

/// Applies a fitted change to a vertex's normal and UV, and keeps its tangent frame perpendicular to the normal.
void apply_fitted_change(const WedgeValues& change, Index vertex, Channels& channels) {
    Vec3 normal(0);
    if (Channel* normals = find_channel(channels, ChannelKind::normal)) {
        Vec3& stored = normals->as<Vec3>()[vertex];
        normal = unit_or_up(stored + limit_normal_change(wedge_normal(change)));
        stored = normal;
    }
    if (Channel* uvs = find_channel(channels, ChannelKind::uv))
        uvs->as<Vec2>()[vertex] += wedge_uv(change);
    for (const ChannelKind kind : {ChannelKind::tangent, ChannelKind::binormal}) {
        Channel* directions = find_channel(channels, kind);
        if (directions == nullptr)
            continue;
        const Vec4 old = directions->get(vertex);
        const Vec3 direction(old);
        const Vec3 perpendicular = direction - normal * glm::dot(direction, normal);
        directions->put(vertex, {unit_or_up(perpendicular), old.w});
    }
}

/// The wedges at the corners of one of the surface's triangles.
std::span<const Index, 3> triangle_wedges(const WedgeSurface& surface, Index triangle) {
    return std::span<const Index, 3>(&surface.corner_wedges[3 * triangle], 3);
}

} // namespace

LevelBuilder::LevelBuilder(const Settings& settings, const Layout& layout, const ModelSurface& model,
                           std::span<const Plant> plants, std::vector<IndexedMesh>& meshes)
    : settings_(settings), layout_(layout), model_(model), meshes_(meshes),
      leaf_growth_(model.surface, settings.lod_kind == LodKind::index ? std::span<const Plant>() : plants),
      previous_vertices_(model.wedge_vertices),
      previous_triangles_(numbers_below(model.surface.triangle_styles.size())) {
    MESHC_ASSERT(model.frames.size() == meshes.size());
}

LevelFit LevelBuilder::shape_level(const Simplification& state, std::span<const float> max_errors) const {
    MESHC_ASSERT(state.surface == &model_.surface);
    LevelFit fit = settings_.lod_kind == LodKind::rebuilt ? fit_level(state) : LevelFit{model_.surface.points, {}};
    if (settings_.lod_kind == LodKind::index)
        return fit;
    leaf_growth_.grow(state.corner_points, max_errors, fit.positions);

    // Quantised positions can hold nothing outside the model's box.
    const pack::Attribute* attribute = layout_.find(pack::Semantic::position);
    MESHC_ASSERT(attribute != nullptr);
    if (!is_32_bit_float(layout_.element_of(*attribute).type)) {
        const Box box = box_of(model_.surface.points);
        for (Vec3& position : fit.positions)
            position = glm::clamp(position, box.min, box.max);
    }
    return fit;
}

void LevelBuilder::add_level(const Simplification& state, const LevelFit& fit) {
    MESHC_ASSERT(state.surface == &model_.surface && fit.positions.size() == model_.surface.points.size());
    Array<Index> level_vertices = assign_vertices(state, fit);
    for (IndexedMesh& mesh : meshes_)
        if (mesh.corners_per_primitive == 3)
            mesh.levels.emplace_back();
    if (settings_.lod_kind == LodKind::vertex)
        add_moves(state, level_vertices);
    else
        add_blocks(state, level_vertices);
    if (settings_.geomorph)
        add_geomorph_targets(level_vertices);
    previous_vertices_ = std::move(level_vertices);
    previous_triangles_ = state.triangles;
    ++level_count_;
}

/// The wedge that this one collapsed into. One that lost its triangles before its point moved was left behind, so it
/// takes the first wedge at the point's target.
Index LevelBuilder::target_wedge(const Simplification& state, Index wedge) const {
    const Array<Index>& wedge_points = model_.surface.wedge_points;
    const Index target_point = state.point_remap[wedge_points[wedge]];
    const Index target = state.wedge_remap[wedge];
    return wedge_points[target] == target_point ? target : model_.first_wedges[target_point];
}

/// The point's position in level 0, in the space of the meshes that have it.
Vec3 LevelBuilder::original_position(Index point) const {
    const Index wedge = model_.first_wedges[point];
    const IndexedMesh& mesh = meshes_[model_.wedge_meshes[wedge]];
    return mesh.vertices.positions[model_.wedge_vertices[wedge]];
}

/// Returns each wedge's vertex in the new level. Appends vertices to a mesh where it has none that will do.
Array<Index> LevelBuilder::assign_vertices(const Simplification& state, const LevelFit& fit) {
    const Index wedge_count = count_of(model_.wedge_vertices);
    // Geomorph targets differ from level to level, and only the index kind keeps them in layers.
    const bool needs_own_targets = settings_.lod_kind == LodKind::vertex && settings_.geomorph;
    const bool copies_vertices = settings_.lod_kind == LodKind::rebuilt || needs_own_targets;
    Array<Index> copies(settings_.lod_kind == LodKind::index ? 0 : wedge_count, no_index); // By target wedge.

    Array<Index> level_vertices(wedge_count);
    std::vector<NewVertex> added; // To the current mesh.
    for (Index wedge = 0; wedge < wedge_count; ++wedge) {
        const Index mesh = model_.wedge_meshes[wedge];
        const Index target = target_wedge(state, wedge);
        const Index point = model_.surface.wedge_points[target];
        const Index next_vertex = meshes_[mesh].vertices.size() + count_of(added);
        if (model_.wedge_meshes[target] != mesh) {
            // A mesh cannot use another's vertex, so the wedge takes its own attributes to the new position.
            added.push_back({.source_wedge = wedge, .point = point});
            level_vertices[wedge] = next_vertex;
        } else if (copies_vertices || fit.positions[point] != model_.surface.points[point]) {
            if (copies[target] == no_index) {
                added.push_back({.source_wedge = target, .point = point});
                copies[target] = next_vertex;
            }
            level_vertices[wedge] = copies[target];
        } else {
            level_vertices[wedge] = model_.wedge_vertices[target];
        }

        const bool is_last_of_mesh = wedge + 1 == wedge_count || model_.wedge_meshes[wedge + 1] != mesh;
        if (is_last_of_mesh) {
            append_new_vertices(fit, mesh, added);
            added.clear();
        }
    }
    return level_vertices;
}

void LevelBuilder::append_new_vertices(const LevelFit& fit, Index mesh, std::span<const NewVertex> added) {
    const WedgeSurface& surface = model_.surface;
    Vertices& mesh_vertices = meshes_[mesh].vertices;
    Array<Index> sources;
    for (const NewVertex& vertex : added)
        sources.push_back(model_.wedge_vertices[vertex.source_wedge]);
    Vertices vertices = gather(mesh_vertices, sources);

    const glm::dmat3 surface_to_mesh = model_.step_to_mesh(mesh);
    parallel_for(added.size(), [&](Index vertex) {
        const Index source = added[vertex].source_wedge;
        const Index point = added[vertex].point;
        // Only the step is converted, so that a point that has not moved keeps its exact position.
        const Vec3 step = fit.positions[point] - surface.points[point];
        vertices.positions[vertex] = original_position(point) + Vec3(surface_to_mesh * Vec3d(step));

        const bool is_source_at_point = surface.wedge_points[source] == point;
        if (settings_.lod_kind == LodKind::rebuilt && is_source_at_point && !surface.is_locked(point))
            apply_fitted_change(fit.wedge_changes[source], vertex, vertices.channels);
    });

    // The copied targets are those of the sources. A new vertex starts as its own target, in every layer.
    erase_channels(vertices.channels, {ChannelKind::next_position, ChannelKind::next_normal});
    snap_to_layout(layout_, vertices.positions, vertices.channels);
    if (settings_.geomorph)
        for (Index layer = 0; has_geomorph_layer(mesh_vertices, layer); ++layer)
            add_geomorph_layer(vertices, layer);
    append_vertices(mesh_vertices, vertices);
}

/// Gives the new level the triangles that remain.
void LevelBuilder::add_blocks(const Simplification& state, std::span<const Index> level_vertices) {
    auto first = state.triangles.begin();
    for (const ModelSurface::BlockRange& range : model_.blocks) {
        const auto end = std::lower_bound(first, state.triangles.end(), range.end_triangle);
        Block block{.material = range.material, .indices = {}, .blend = range.blend};
        for (const Index triangle : std::span(first, end))
            for (const Index wedge : triangle_wedges(model_.surface, triangle))
                block.indices.push_back(level_vertices[wedge]);
        if (!block.indices.empty())
            meshes_[range.mesh].levels.back().blocks.push_back(std::move(block));
        first = end;
    }
}

/// Gives the new level a replacement for each vertex of level 0, whose indices it shares.
void LevelBuilder::add_moves(const Simplification& state, std::span<const Index> level_vertices) {
    const auto set_move = [&](Index wedge) {
        Array<Index>& moved = meshes_[model_.wedge_meshes[wedge]].levels.back().moved;
        const Index vertex = model_.wedge_vertices[wedge];
        if (vertex >= moved.size())
            moved.resize(vertex + 1, 0);
        moved[vertex] = level_vertices[wedge];
    };
    for (Index wedge = 0; wedge < level_vertices.size(); ++wedge)
        set_move(wedge);
    // The wedges of two materials may share a vertex. One that still has a triangle goes last, so that it wins.
    for (const Index triangle : state.triangles)
        for (const Index wedge : triangle_wedges(model_.surface, triangle))
            set_move(wedge);
}

/// Makes the previous level's vertices morph into the new level's.
void LevelBuilder::add_geomorph_targets(std::span<const Index> level_vertices) {
    const Index layer = settings_.lod_kind == LodKind::index ? level_count_ - 1 : 0;
    for (IndexedMesh& mesh : meshes_)
        add_geomorph_layer(mesh.vertices, layer);
    const auto set_target = [&](Index wedge) {
        Vertices& vertices = meshes_[model_.wedge_meshes[wedge]].vertices;
        aim_at_vertex(vertices, layer, previous_vertices_[wedge], level_vertices[wedge]);
    };
    for (Index wedge = 0; wedge < level_vertices.size(); ++wedge)
        set_target(wedge);
    // Many wedges may share a vertex. Those that still had a triangle give the best target normal, so they go last.
    for (const Index triangle : previous_triangles_)
        for (const Index wedge : triangle_wedges(model_.surface, triangle))
            set_target(wedge);
}

} // namespace meshc
