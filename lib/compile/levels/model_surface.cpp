#include "lib/compile/levels/model_surface.h"

#include "formats/support/system/parallel.h"
#include "lib/process/disjoint_sets.h"
#include "lib/process/weld.h"

namespace meshc {
namespace {

/// Makes a wedge of each vertex of each block.
void add_blocks(const IndexedMesh& mesh, Index number, Index uses, ModelSurface& model) {
    WedgeSurface& surface = model.surface;
    Renumbering renumbering(mesh.vertices.size());
    for (const Block& block : mesh.levels[0].blocks) {
        const Index first_wedge = count_of(model.wedge_vertices);
        const std::size_t first_corner = surface.corner_wedges.size();
        surface.corner_wedges.resize(first_corner + block.indices.size());
        for (std::size_t at = 0; at < block.indices.size(); ++at)
            surface.corner_wedges[first_corner + at] = first_wedge + renumbering(block.indices[at]);
        append(model.wedge_vertices, renumbering.finish());
        model.wedge_meshes.resize(model.wedge_vertices.size(), number);
        surface.triangle_uses.resize(surface.corner_wedges.size() / 3, uses);
        model.stretches.push_back(
            {number, block.material, count_of(model.wedge_vertices), count_of(surface.triangle_uses)});
    }
}

WedgeValues values_of(const Channel* normals, const Channel* uvs, const Channel* colors, Index vertex) {
    constexpr float most_uv = 1e4F; // Keeps the quadrics finite.
    const Vec4 normal = normals != nullptr ? normals->get(vertex) : Vec4(0);
    const Vec4 uv = uvs != nullptr ? glm::clamp(uvs->get(vertex), -most_uv, most_uv) * ModelSurface::uv_scale : Vec4(0);
    const Vec4 color =
        colors != nullptr ? glm::clamp(colors->get(vertex), 0.0F, 1.0F) * ModelSurface::color_scale : Vec4(0);
    // No two pure colours, opaque or clear, get the same pair.
    return {normal.x,
            normal.y,
            normal.z,
            uv.x,
            uv.y,
            color.r + 0.4F * color.b - 0.3F * color.a,
            color.g - 0.6F * color.b + 0.8F * color.a};
}

/// Joins equal positions, except that a mesh with several uses is joined only to itself.
void make_points(std::span<const IndexedMesh> meshes, std::span<const PlacedMesh> placed, ModelSurface& model) {
    WedgeSurface& surface = model.surface;
    const std::size_t count = model.wedge_vertices.size();
    Array<Vec3> positions(count);
    Channels owners{Channel(ChannelKind::importance, 0, count)};
    parallel_for(count, [&](Index wedge) {
        const Index mesh = model.wedge_meshes[wedge];
        positions[wedge] = meshes[mesh].vertices.positions[model.wedge_vertices[wedge]];
        owners[0].values[wedge] = placed[mesh].uses.size() > 1 ? static_cast<float>(mesh) : -1;
    });
    surface.wedge_points = first_equal_points(positions, owners);
    std::vector<Transform> frames;
    for (const PlacedMesh& mesh : placed)
        frames.push_back(largest_use(mesh));

    Box box;
    const Array<Index> first_wedges = number_firsts(surface.wedge_points);
    for (const Index wedge : first_wedges)
        box.add(transform_point(frames[model.wedge_meshes[wedge]], positions[wedge]));
    model.size = box.empty() ? 1 : std::max(static_cast<float>(glm::length(Vec3d(box.size()))), 1e-30F);
    Transform to_surface(glm::dmat3(1.0 / model.size));
    to_surface[3] = {Vec3d(box.center()) / -double{model.size}, 1};
    for (const Transform& frame : frames)
        model.frames.push_back(to_surface * frame);
    surface.points.resize(first_wedges.size());
    parallel_for(first_wedges.size(), [&](Index point) {
        surface.points[point] =
            transform_point(model.frames[model.wedge_meshes[first_wedges[point]]], positions[first_wedges[point]]);
    });
}

/// Wedges are of one island if a triangle joins them, or if they differ only in their normals.
void find_islands(ModelSurface& model) {
    WedgeSurface& surface = model.surface;
    DisjointSets islands(surface.wedge_points.size());
    for (std::size_t corner = 0; corner < surface.corner_wedges.size(); corner += 3) {
        islands.join(surface.corner_wedges[corner], surface.corner_wedges[corner + 1]);
        islands.join(surface.corner_wedges[corner], surface.corner_wedges[corner + 2]);
    }
    constexpr int most_compared = 16;
    Array<Index> latest_at(surface.points.size(), no_index), previous(surface.wedge_points.size());
    Index wedge = 0;
    for (const ModelSurface::Stretch& stretch : model.stretches) {
        for (const Index first = wedge; wedge < stretch.end_wedge; ++wedge) {
            Index other = previous[wedge] = std::exchange(latest_at[surface.wedge_points[wedge]], wedge);
            const WedgeValues& values = surface.wedge_values[wedge];
            for (int tries = 0; other != no_index && other >= first && tries < most_compared;
                 other = previous[other], ++tries)
                if (std::equal(values.begin() + 3, values.end(), surface.wedge_values[other].begin() + 3))
                    islands.join(wedge, other);
        }
    }
    for (wedge = 0; wedge < surface.wedge_points.size(); ++wedge)
        surface.wedge_islands.push_back(islands.find(wedge));
}

} // namespace

Transform largest_use(const PlacedMesh& placed) {
    const auto size = [](const Use& use) {
        return squared_length(use.transform[0]) + squared_length(use.transform[1]) + squared_length(use.transform[2]);
    };
    return std::max_element(placed.uses.begin(), placed.uses.end(),
                            [&](const Use& a, const Use& b) { return size(a) < size(b); })
        ->transform;
}

ModelSurface make_model_surface(std::span<const IndexedMesh> meshes, std::span<const PlacedMesh> placed,
                                const std::vector<bool>& kept_materials) {
    ModelSurface model;
    for (Index mesh = 0; mesh < meshes.size(); ++mesh)
        if (meshes[mesh].corners_per_primitive == 3)
            add_blocks(meshes[mesh], mesh, count_of(placed[mesh].uses), model);
    make_points(meshes, placed, model);

    WedgeSurface& surface = model.surface;
    surface.importance.assign(surface.points.size(), 0);
    surface.wedge_values.resize(model.wedge_vertices.size());
    Index wedge = 0;
    for (const ModelSurface::Stretch& stretch : model.stretches) {
        const Channels& channels = meshes[stretch.mesh].vertices.channels;
        const Channel *normals = find_channel(channels, ChannelKind::normal),
                      *uvs = find_channel(channels, ChannelKind::uv);
        const Channel *colors = find_channel(channels, ChannelKind::color),
                      *painted = find_channel(channels, ChannelKind::importance);
        const bool kept = kept_materials[stretch.material];
        for (; wedge < stretch.end_wedge; ++wedge) {
            const Index vertex = model.wedge_vertices[wedge];
            surface.wedge_values[wedge] = values_of(normals, uvs, colors, vertex);
            float& importance = surface.importance[surface.wedge_points[wedge]];
            importance = std::max(importance, kept ? 1 : painted != nullptr ? painted->values[vertex] : 0);
        }
    }
    find_islands(model);
    return model;
}

} // namespace meshc
