#include "lib/compile/levels/level_builder.h"

#include "formats/support/system/parallel.h"
#include "lib/compile/layout/quantize.h"
#include "lib/compile/levels/geomorph.h"

#include <glm/matrix.hpp>

namespace meshc {
namespace {

/// A fit that would move a unit normal farther than this rests on too little of the surface.
constexpr float most_turn = 0.5F;

/// Moves the normal, UV and tangent of a copied vertex to what fits the surface round it best.
void fit_values(const WedgeValues& change, Index vertex, Channels& channels) {
    Vec3 normal(0);
    if (Channel* normals = find_channel(channels, ChannelKind::normal)) {
        const Vec3 turn(change[0], change[1], change[2]);
        normal = normals->as<Vec3>()[vertex] =
            unit_or_up(normals->as<Vec3>()[vertex] + turn * std::min(1.0F, most_turn / (glm::length(turn) + 1e-9F)));
    }
    if (Channel* uvs = find_channel(channels, ChannelKind::uv))
        uvs->as<Vec2>()[vertex] += Vec2(change[3], change[4]) / ModelSurface::uv_scale;
    for (const ChannelKind kind : {ChannelKind::tangent, ChannelKind::binormal}) {
        if (Channel* directions = find_channel(channels, kind)) {
            const Vec4 old = directions->get(vertex);
            directions->put(vertex, {unit_or_up(Vec3(old) - normal * glm::dot(Vec3(old), normal)), old.w});
        }
    }
}

} // namespace

LevelBuilder::LevelBuilder(const Settings& settings, const Layout& layout, const ModelSurface& model,
                           std::vector<IndexedMesh>& meshes)
    : settings_(settings), layout_(layout), model_(model), meshes_(meshes), point_wedges_(model.surface.points.size()),
      latest_vertices_(model.wedge_vertices), latest_triangles_(numbers_below(model.surface.triangle_uses.size())) {
    for (Index wedge = count_of(model.wedge_vertices); wedge-- > 0;)
        point_wedges_[model.surface.wedge_points[wedge]] = wedge;
}

Array<Vec3> LevelBuilder::places_of(const Simplification& state) const {
    Array<Vec3> places = model_.surface.points;
    if (settings_.lod_kind != LodKind::rebuilt)
        return places;
    // Integer positions can hold nothing outside the model's box.
    const Box grid = box_of(places);
    const bool on_grid = layout_.element_of(*layout_.find(pack::Semantic::position)).type > pack::ElementType::float4;
    parallel_for(places.size(), [&](Index point) {
        if (state.point_fates[point] == point)
            places[point] += best_step(state, point);
        if (on_grid)
            places[point] = glm::clamp(places[point], grid.min, grid.max);
    });
    return places;
}

void LevelBuilder::add_level(const Simplification& state, const Array<Vec3>& places) {
    Array<Index> vertices(model_.wedge_vertices.size());
    assign_vertices(state, places, vertices);
    for (IndexedMesh& mesh : meshes_)
        if (mesh.corners_per_primitive == 3)
            mesh.levels.emplace_back();
    if (settings_.lod_kind == LodKind::vertex)
        add_moves(state, vertices);
    else
        add_blocks(state, vertices);
    if (settings_.geomorph)
        add_targets(vertices);
    latest_vertices_ = std::move(vertices);
    latest_triangles_ = state.triangles;
    ++level_count_;
}

/// Finds the vertex that stands for each wedge, and makes one where the pool has none that will do.
void LevelBuilder::assign_vertices(const Simplification& state, const Array<Vec3>& places, Array<Index>& vertices) {
    const WedgeSurface& surface = model_.surface;
    // A geomorph's targets differ from level to level. Only the index kind keeps them in layers.
    const bool all_new =
        settings_.lod_kind == LodKind::rebuilt || (settings_.lod_kind == LodKind::vertex && settings_.geomorph);
    Array<Index> made_for(all_new ? vertices.size() : 0, no_index);
    std::vector<NewVertex> added;
    for (Index wedge = 0; wedge < vertices.size(); ++wedge) {
        const Index mesh = model_.wedge_meshes[wedge], point = state.point_fates[surface.wedge_points[wedge]];
        Index fate = state.wedge_fates[wedge];
        fate = surface.wedge_points[fate] == point ? fate : point_wedges_[point];
        const bool is_foreign = model_.wedge_meshes[fate] != mesh;
        if (!is_foreign && (!all_new || made_for[fate] != no_index)) {
            vertices[wedge] = all_new ? made_for[fate] : model_.wedge_vertices[fate];
        } else {
            vertices[wedge] = meshes_[mesh].vertices.size() + count_of(added);
            added.push_back({wedge, is_foreign ? wedge : fate, point});
            if (!is_foreign)
                made_for[fate] = vertices[wedge];
        }
        if (wedge + 1 == vertices.size() || model_.wedge_meshes[wedge + 1] != mesh)
            append_new_vertices(state, places, mesh, std::exchange(added, {}));
    }
}

void LevelBuilder::append_new_vertices(const Simplification& state, const Array<Vec3>& places, Index mesh,
                                       std::span<const NewVertex> added) {
    Array<Index> sources;
    for (const NewVertex& vertex : added)
        sources.push_back(model_.wedge_vertices[vertex.source]);
    Vertices vertices = gather(meshes_[mesh].vertices, sources);
    const glm::dmat3 frame(model_.frames[mesh]),
        from_surface = glm::determinant(frame) != 0 ? glm::inverse(frame) : glm::dmat3(0);
    parallel_for(added.size(), [&](Index at) {
        const auto [wedge, source, point] = added[at];
        const Index there = point_wedges_[point];
        const Vec3 step = places[point] - model_.surface.points[point];
        vertices.positions[at] = meshes_[model_.wedge_meshes[there]].vertices.positions[model_.wedge_vertices[there]] +
                                 Vec3(from_surface * Vec3d(step));
        if (settings_.lod_kind == LodKind::rebuilt && model_.surface.wedge_points[source] == point &&
            model_.surface.importance[point] < 1)
            fit_values(state.wedge_quadrics[source].best_change(step), at, vertices.channels);
    });
    erase_channels(vertices.channels, {ChannelKind::next_position, ChannelKind::next_normal});
    snap_to_layout(layout_, vertices.positions, vertices.channels);
    if (settings_.geomorph)
        for (Index layer = 0;
             find_channel(meshes_[mesh].vertices.channels, ChannelKind::next_position, layer) != nullptr; ++layer)
            add_geomorph_layer(vertices, layer);
    append_vertices(meshes_[mesh].vertices, vertices);
}

void LevelBuilder::add_blocks(const Simplification& state, const Array<Index>& vertices) {
    auto triangle = state.triangles.begin();
    for (const ModelSurface::Stretch& stretch : model_.stretches) {
        Block block{stretch.material, {}};
        for (; triangle != state.triangles.end() && *triangle < stretch.end_triangle; ++triangle)
            for (Index corner = 3 * *triangle; corner < 3 * *triangle + 3; ++corner)
                block.indices.push_back(vertices[model_.surface.corner_wedges[corner]]);
        if (!block.indices.empty())
            meshes_[stretch.mesh].levels.back().blocks.push_back(std::move(block));
    }
}

void LevelBuilder::add_moves(const Simplification& state, const Array<Index>& vertices) {
    const auto move = [&](Index wedge) {
        Array<Index>& moved = meshes_[model_.wedge_meshes[wedge]].levels.back().moved;
        moved.resize(std::max<std::size_t>(moved.size(), model_.wedge_vertices[wedge] + 1), 0);
        moved[model_.wedge_vertices[wedge]] = vertices[wedge];
    };
    for (Index wedge = 0; wedge < vertices.size(); ++wedge)
        move(wedge);
    // Two materials' wedges may be one vertex. One that is still seen decides its values.
    for (const Index triangle : state.triangles)
        for (Index corner = 3 * triangle; corner < 3 * triangle + 3; ++corner)
            move(model_.surface.corner_wedges[corner]);
}

void LevelBuilder::add_targets(const Array<Index>& vertices) {
    const Index layer = settings_.lod_kind == LodKind::index ? level_count_ - 1 : 0;
    for (IndexedMesh& mesh : meshes_)
        add_geomorph_layer(mesh.vertices, layer);
    const auto aim = [&](Index wedge) {
        aim_at_vertex(meshes_[model_.wedge_meshes[wedge]].vertices, layer, latest_vertices_[wedge], vertices[wedge]);
    };
    for (Index wedge = 0; wedge < vertices.size(); ++wedge)
        aim(wedge);
    // Of the wedges that one vertex stood for, those that were still seen say best where its normal goes.
    for (const Index triangle : latest_triangles_)
        for (Index corner = 3 * triangle; corner < 3 * triangle + 3; ++corner)
            aim(model_.surface.corner_wedges[corner]);
}

} // namespace meshc
