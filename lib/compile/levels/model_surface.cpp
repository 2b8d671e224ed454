#include "lib/compile/levels/model_surface.h"

#include "formats/support/system/parallel.h"
#include "lib/process/disjoint_sets.h"
#include "lib/process/weld.h"

#include <algorithm>

namespace meshc {
namespace {

// `WedgeValues` holds a unit normal, then a weighted UV, then a weighted colour reduced to two numbers.
constexpr std::size_t first_uv_value = 3;
constexpr float uv_weight = 20;
constexpr float color_weight = 4;
constexpr float max_wedge_uv = 1e4F; ///< Keeps the quadrics finite.

/// Keeps the transform into the surface's space finite.
constexpr float min_model_size = 1e-30F;

/// Bounds the time spent on a point with very many wedges.
constexpr int max_wedges_compared = 16;

/// Makes a wedge of each vertex of each block.
void add_mesh_wedges(const IndexedMesh& mesh, Index mesh_index, Index use_count, ModelSurface& model) {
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
        surface.triangle_uses.resize(surface.corner_wedges.size() / 3, use_count);
        model.blocks.push_back({.mesh = mesh_index,
                                .material = block.material,
                                .blend = block.blend,
                                .first_wedge = first_wedge,
                                .end_wedge = count_of(model.wedge_vertices),
                                .end_triangle = count_of(surface.triangle_uses)});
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
Array<Index> weld_wedges(std::span<const PlacedMesh> placed, std::span<const Vec3> positions, ModelSurface& model) {
    Array<Index>& wedge_points = model.surface.wedge_points;
    wedge_points = first_equal_points(positions);
    if (std::any_of(placed.begin(), placed.end(), is_instanced))
        separate_instanced_meshes(placed, model.wedge_meshes, wedge_points);
    return number_firsts(wedge_points);
}

float model_size_of(const Box& box) {
    if (box.empty())
        return 1;
    const auto diagonal = static_cast<float>(glm::length(Vec3d(box.size())));
    return std::max(diagonal, min_model_size);
}

/// Makes the points, in a space where the model is centred on the origin and has a diagonal of 1.
void make_points(std::span<const IndexedMesh> meshes, std::span<const PlacedMesh> placed, ModelSurface& model) {
    const Array<Vec3> positions = gather_wedge_positions(meshes, model);
    const Array<Index> first_wedges = weld_wedges(placed, positions, model);

    std::vector<Transform> mesh_to_model;
    for (const PlacedMesh& mesh : placed)
        mesh_to_model.push_back(largest_use(mesh));
    Box box;
    for (const Index wedge : first_wedges)
        box.add(transform_point(mesh_to_model[model.wedge_meshes[wedge]], positions[wedge]));
    model.size = model_size_of(box);

    Transform model_to_surface(glm::dmat3(1.0 / model.size));
    model_to_surface[3] = {Vec3d(box.center()) / -double{model.size}, 1};
    for (const Transform& transform : mesh_to_model)
        model.frames.push_back(model_to_surface * transform);

    Array<Vec3>& points = model.surface.points;
    points.resize(first_wedges.size());
    parallel_for(points.size(), [&](Index point) {
        const Index wedge = first_wedges[point];
        points[point] = transform_point(model.frames[model.wedge_meshes[wedge]], positions[wedge]);
    });
}

/// The channels of a mesh that go into `WedgeValues`. Each may be null.
struct WedgeChannels {
    const Channel* normals;
    const Channel* uvs;
    const Channel* colors;
};

/// No two colours whose components are all 0 or 1 get the same pair.
Vec2 color_as_two_values(Vec4 color) {
    return {color.r + 0.4F * color.b - 0.3F * color.a, color.g - 0.6F * color.b + 0.8F * color.a};
}

WedgeValues wedge_values_of(const WedgeChannels& channels, Index vertex) {
    Vec4 normal(0);
    if (channels.normals != nullptr)
        normal = channels.normals->get(vertex);
    Vec4 uv(0);
    if (channels.uvs != nullptr)
        uv = glm::clamp(channels.uvs->get(vertex), -max_wedge_uv, max_wedge_uv) * uv_weight;
    Vec2 color(0);
    if (channels.colors != nullptr)
        color = color_as_two_values(glm::clamp(channels.colors->get(vertex), 0.0F, 1.0F) * color_weight);
    return {normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y};
}

void fill_wedge_values(std::span<const IndexedMesh> meshes, ModelSurface& model) {
    Array<WedgeValues>& values = model.surface.wedge_values;
    values.resize(model.wedge_vertices.size());
    for (const ModelSurface::BlockRange& block : model.blocks) {
        const Channels& all = meshes[block.mesh].vertices.channels;
        const WedgeChannels channels{.normals = find_channel(all, ChannelKind::normal),
                                     .uvs = find_channel(all, ChannelKind::uv),
                                     .colors = find_channel(all, ChannelKind::color)};
        for (Index wedge = block.first_wedge; wedge < block.end_wedge; ++wedge)
            values[wedge] = wedge_values_of(channels, model.wedge_vertices[wedge]);
    }
}

/// A point is as important as the most important of its wedges.
void fill_importance(std::span<const IndexedMesh> meshes, const std::vector<bool>& kept_materials,
                     ModelSurface& model) {
    WedgeSurface& surface = model.surface;
    surface.importance.assign(surface.points.size(), 0);
    for (const ModelSurface::BlockRange& block : model.blocks) {
        MESHC_ASSERT(block.material < kept_materials.size());
        const bool is_kept = kept_materials[block.material];
        const Channel* painted = find_channel(meshes[block.mesh].vertices.channels, ChannelKind::importance);
        if (!is_kept && painted == nullptr)
            continue;
        for (Index wedge = block.first_wedge; wedge < block.end_wedge; ++wedge) {
            const float wedge_importance = is_kept ? 1 : painted->values[model.wedge_vertices[wedge]];
            float& point_importance = surface.importance[surface.wedge_points[wedge]];
            point_importance = std::max(point_importance, wedge_importance);
        }
    }
}

bool differ_only_in_normal(const WedgeValues& a, const WedgeValues& b) {
    return std::equal(a.begin() + first_uv_value, a.end(), b.begin() + first_uv_value);
}

/// Joins the wedges of one block at one point that differ only in their normals.
void join_across_hard_edges(const ModelSurface& model, DisjointSets& islands) {
    const WedgeSurface& surface = model.surface;
    // A linked list of the wedges at each point, latest first.
    Array<Index> latest_wedges(surface.points.size(), no_index);
    Array<Index> previous_wedges(surface.wedge_points.size());
    for (const ModelSurface::BlockRange& block : model.blocks) {
        for (Index wedge = block.first_wedge; wedge < block.end_wedge; ++wedge) {
            const Index point = surface.wedge_points[wedge];
            previous_wedges[wedge] = latest_wedges[point];
            latest_wedges[point] = wedge;

            Index other = previous_wedges[wedge];
            for (int compared = 0; compared < max_wedges_compared; ++compared) {
                if (other == no_index || other < block.first_wedge)
                    break;
                if (differ_only_in_normal(surface.wedge_values[wedge], surface.wedge_values[other]))
                    islands.join(wedge, other);
                other = previous_wedges[other];
            }
        }
    }
}

/// Wedges are in one island if a triangle joins them, or if they differ only in their normals.
void find_islands(ModelSurface& model) {
    WedgeSurface& surface = model.surface;
    DisjointSets islands(surface.wedge_points.size());
    for (std::size_t corner = 0; corner < surface.corner_wedges.size(); corner += 3) {
        islands.join(surface.corner_wedges[corner], surface.corner_wedges[corner + 1]);
        islands.join(surface.corner_wedges[corner], surface.corner_wedges[corner + 2]);
    }
    join_across_hard_edges(model, islands);
    for (Index wedge = 0; wedge < surface.wedge_points.size(); ++wedge)
        surface.wedge_islands.push_back(islands.find(wedge));
}

/// The sum over the three axes.
double squared_scale_of(const Use& use) {
    return squared_length(use.transform[0]) + squared_length(use.transform[1]) + squared_length(use.transform[2]);
}

} // namespace

Vec3 wedge_normal(const WedgeValues& values) {
    return {values[0], values[1], values[2]};
}

Vec2 wedge_uv(const WedgeValues& values) {
    return Vec2(values[first_uv_value], values[first_uv_value + 1]) / uv_weight;
}

Transform largest_use(const PlacedMesh& placed) {
    MESHC_ASSERT(!placed.uses.empty());
    const auto is_smaller = [](const Use& a, const Use& b) { return squared_scale_of(a) < squared_scale_of(b); };
    return std::max_element(placed.uses.begin(), placed.uses.end(), is_smaller)->transform;
}

ModelSurface make_model_surface(std::span<const IndexedMesh> meshes, std::span<const PlacedMesh> placed,
                                const std::vector<bool>& kept_materials) {
    MESHC_ASSERT(meshes.size() == placed.size());
    ModelSurface model;
    for (Index mesh = 0; mesh < meshes.size(); ++mesh)
        if (meshes[mesh].corners_per_primitive == 3)
            add_mesh_wedges(meshes[mesh], mesh, count_of(placed[mesh].uses), model);
    make_points(meshes, placed, model);
    fill_wedge_values(meshes, model);
    fill_importance(meshes, kept_materials, model);
    find_islands(model);
    return model;
}

} // namespace meshc
