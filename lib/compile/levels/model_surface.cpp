#include "lib/compile/levels/model_surface.h"

#include "formats/support/renumbering.h"
#include "formats/support/system/parallel.h"
#include "formats/support/text.h"
#include "lib/compile/levels/posed_points.h"
#include "lib/compile/levels/wedge_values.h"
#include "lib/process/borders.h"
#include "lib/process/weld.h"

#include <glm/matrix.hpp>

#include <algorithm>

namespace meshc {
namespace {

/// Keeps the transform into the surface's space finite.
constexpr float min_model_size = 1e-30F;

/// Makes a wedge of each vertex of each block.
void add_mesh_wedges(const IndexedMesh& mesh, Index mesh_index, ModelSurface& model) {
    MESHC_ASSERT(!mesh.levels.empty());
    WedgeSurface& surface = model.surface;
    Renumbering renumbering(mesh.vertices.size());
    for (const Block& block : mesh.levels[0].blocks) {
        const Index first_wedge = count_of(model.wedge_vertices);
        const std::size_t first_corner = surface.corner_wedges.size();
        surface.corner_wedges.resize(first_corner + block.indices.size());
        for (std::size_t corner = 0; corner < block.indices.size(); ++corner)
            surface.corner_wedges[first_corner + corner] = first_wedge + renumbering(block.indices[corner]);
        append(model.wedge_vertices, renumbering.finish());
        model.wedge_meshes.resize(model.wedge_vertices.size(), mesh_index);
        model.blocks.push_back({.mesh = mesh_index,
                                .material = block.material,
                                .blend = block.blend,
                                .first_wedge = first_wedge,
                                .end_wedge = count_of(model.wedge_vertices),
                                .end_triangle = count_of(surface.corner_wedges) / 3});
    }
}

/// Each in its own mesh's space.
Array<Vec3> gather_wedge_positions(std::span<const IndexedMesh> meshes, const ModelSurface& model) {
    Array<Vec3> positions(model.wedge_vertices.size());
    parallel_for(positions.size(), [&](Index wedge) {
        const IndexedMesh& mesh = meshes[model.wedge_meshes[wedge]];
        positions[wedge] = mesh.vertices.positions[model.wedge_vertices[wedge]];
    });
    return positions;
}

bool is_instanced(const PlacedMesh& placed) {
    return placed.uses.size() > 1;
}

/// An instanced mesh is not in model space, so it must be welded only to itself. `first_equals` has the first wedge
/// with each wedge's coordinates; this narrows it to the first that is also in the same space.
void separate_instanced_meshes(std::span<const PlacedMesh> placed, std::span<const Index> wedge_meshes,
                               std::span<Index> first_equals) {
    // Both are indexed by the first wedge of all with some coordinates.
    Array<Index> firsts_in_model_space(first_equals.size(), no_index);
    Array<Index> firsts_in_latest_instanced(first_equals.size(), no_index);
    for (Index wedge = 0; wedge < first_equals.size(); ++wedge) {
        const Index mesh = wedge_meshes[wedge];
        if (is_instanced(placed[mesh])) {
            Index& first = firsts_in_latest_instanced[first_equals[wedge]];
            if (first == no_index || wedge_meshes[first] != mesh) // Each mesh's wedges are consecutive.
                first = wedge;
            first_equals[wedge] = first;
        } else {
            Index& first = firsts_in_model_space[first_equals[wedge]];
            if (first == no_index)
                first = wedge;
            first_equals[wedge] = first;
        }
    }
}

/// Makes one point of the wedges at each position. Returns the first wedge of each point.
Array<Index> weld_wedges(const SurfaceSource& source, std::span<const Vec3> positions, ModelSurface& model) {
    Array<Index>& wedge_points = model.surface.wedge_points;
    wedge_points = first_equal_points(positions);
    if (std::any_of(source.placed.begin(), source.placed.end(), is_instanced))
        separate_instanced_meshes(source.placed, model.wedge_meshes, wedge_points);
    separate_parting_wedges(model, source, wedge_points);
    return number_firsts(wedge_points);
}

float model_size_of(const Box& box) {
    if (box.empty())
        return 1;
    const auto diagonal = static_cast<float>(glm::length(Vec3d(box.size())));
    return std::max(diagonal, min_model_size);
}

/// Makes the points, in a space where the model is centred on the origin and has a diagonal of 1.
void make_points(const SurfaceSource& source, ModelSurface& model) {
    const Array<Vec3> positions = gather_wedge_positions(source.meshes, model);
    model.first_wedges = weld_wedges(source, positions, model);

    std::vector<Transform> mesh_to_model;
    for (const PlacedMesh& mesh : source.placed)
        mesh_to_model.push_back(largest_use(mesh).transform);
    Box box;
    for (const Index wedge : model.first_wedges)
        box.add(transform_point(mesh_to_model[model.wedge_meshes[wedge]], positions[wedge]));
    model.size = model_size_of(box);

    model.model_to_surface = Transform(glm::dmat3(1.0 / model.size));
    model.model_to_surface[3] = {Vec3d(box.center()) / -double{model.size}, 1};
    for (const Transform& transform : mesh_to_model)
        model.frames.push_back(model.model_to_surface * transform);

    Array<Vec3>& points = model.surface.points;
    points.resize(model.first_wedges.size());
    parallel_for(points.size(), [&](Index point) {
        const Index wedge = model.first_wedges[point];
        points[point] = transform_point(model.frames[model.wedge_meshes[wedge]], positions[wedge]);
    });
}

/// A point is as important as the most important of its wedges.
void fill_importance(const Settings& settings, const SurfaceSource& source, ModelSurface& model) {
    WedgeSurface& surface = model.surface;
    surface.importance.assign(surface.points.size(), 0);
    for (const ModelSurface::BlockRange& block : model.blocks) {
        const bool is_kept = matches_any_wildcards(settings.lod_keep, source.materials.materials[block.material].name);
        const Channel* painted = find_channel(source.meshes[block.mesh].vertices.channels, ChannelKind::importance);
        if (!is_kept && painted == nullptr)
            continue;
        for (Index wedge = block.first_wedge; wedge < block.end_wedge; ++wedge) {
            const float wedge_importance = is_kept ? 1 : painted->values[model.wedge_vertices[wedge]];
            float& point_importance = surface.importance[surface.wedge_points[wedge]];
            point_importance = std::max(point_importance, wedge_importance);
        }
    }
}

void lock_borders(WedgeSurface& surface) {
    const std::vector<bool> is_on_border = find_border_points(surface);
    for (Index point = 0; point < is_on_border.size(); ++point)
        if (is_on_border[point])
            surface.importance[point] = 1;
}

void fill_triangle_styles(const Settings& settings, const SurfaceSource& source, ModelSurface& model) {
    Array<TriangleStyle>& styles = model.surface.triangle_styles;
    styles.reserve(model.surface.corner_wedges.size() / 3);
    for (Index index = 0; index < source.meshes.size(); ++index) {
        const IndexedMesh& mesh = source.meshes[index];
        if (mesh.corners_per_primitive != 3)
            continue;
        for (const Block& block : mesh.levels[0].blocks) {
            TriangleStyle style{.material = block.material,
                                .uses = count_of(source.placed[index].uses),
                                .blend = static_cast<std::uint8_t>(block.blend),
                                .is_two_sided = source.materials.materials[block.material].is_two_sided()};
            for (const bool is_opaque :
                 find_opaque_triangles(source.materials.blend_rules[block.material], mesh, block)) {
                style.hides = is_opaque && !settings.lod_keep_hidden;
                styles.push_back(style);
            }
        }
    }
}

/// The sum over the three axes.
double squared_scale_of(const Transform& transform) {
    return squared_length(transform[0]) + squared_length(transform[1]) + squared_length(transform[2]);
}

} // namespace

const Use& largest_use(const PlacedMesh& placed) {
    MESHC_ASSERT(!placed.uses.empty());
    return *std::ranges::max_element(placed.uses, {}, [](const Use& use) { return squared_scale_of(use.transform); });
}

const Use& largest_use(const PlacedMesh& placed, const ClipPoses& poses, Index pose) {
    const auto squared_scale = [&](const Use& use) { return squared_scale_of(poses.placement(pose, use)); };
    // Rounding must not choose among uses of one size, or a mesh would jump from place to place.
    constexpr double min_squared_growth = 1.001;
    const Use& at_rest = largest_use(placed);
    const Use& in_pose = *std::ranges::max_element(placed.uses, {}, squared_scale);
    return squared_scale(in_pose) > min_squared_growth * squared_scale(at_rest) ? in_pose : at_rest;
}

glm::dmat3 ModelSurface::step_to_mesh(Index mesh) const {
    const glm::dmat3 linear(frames[mesh]);
    if (glm::determinant(linear) == 0)
        return glm::dmat3(0);
    return glm::inverse(linear);
}

ModelSurface make_model_surface(const Settings& settings, const SurfaceSource& source) {
    MESHC_ASSERT(source.meshes.size() == source.placed.size());
    ModelSurface model;
    for (Index mesh = 0; mesh < source.meshes.size(); ++mesh)
        if (source.meshes[mesh].corners_per_primitive == 3)
            add_mesh_wedges(source.meshes[mesh], mesh, model);
    fill_triangle_styles(settings, source, model);
    make_points(source, model);
    for (Index pose = 0; pose < source.pose_count; ++pose)
        model.surface.poses.push_back(posed_points(model, source, pose, model.surface.points));
    fill_wedge_values(source.meshes, model);
    find_islands(model);
    fill_importance(settings, source, model);
    if (settings.lod_lock_borders)
        lock_borders(model.surface);
    return model;
}

} // namespace meshc
