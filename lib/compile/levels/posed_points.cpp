#include "lib/compile/levels/posed_points.h"

#include "lib/process/weld.h"

namespace meshc {
namespace {

/// Wedges that part by less than this share of the model's size stay together, as the sides of a seam do when their
/// weights were rounded differently.
constexpr float max_parting = 0.001F;

/// Where each wedge lies in model space in a pose, if its point has taken a step at rest. `steps` is in the surface's
/// space, and may be empty.
Array<Vec3> posed_wedges(const ModelSurface& model, const SurfaceSource& source, Index pose,
                         std::span<const Vec3> steps) {
    Array<Vec3> wedge_positions(model.wedge_vertices.size());
    for (Index first = 0, end = 0; first < wedge_positions.size(); first = end) {
        const Index mesh = model.wedge_meshes[first];
        while (end < wedge_positions.size() && model.wedge_meshes[end] == mesh)
            ++end;
        const Vertices& vertices = source.meshes[mesh].vertices;
        Array<Vec3> positions = vertices.positions;
        if (!steps.empty()) {
            const glm::dmat3 surface_to_mesh = model.step_to_mesh(mesh);
            for (Index wedge = first; wedge < end; ++wedge) {
                const Index vertex = model.wedge_vertices[wedge];
                const Vec3 step = surface_to_mesh * Vec3d(steps[model.surface.wedge_points[wedge]]);
                positions[vertex] = vertices.positions[vertex] + step;
            }
        }
        const Use& use = largest_use(source.placed[mesh], source.poses, pose);
        const Array<Vec3> posed = source.poses.posed(pose, use, vertices.channels, positions);
        for (Index wedge = first; wedge < end; ++wedge)
            wedge_positions[wedge] = posed[model.wedge_vertices[wedge]];
    }
    return wedge_positions;
}

} // namespace

void separate_parting_wedges(const ModelSurface& model, const SurfaceSource& source, std::span<Index> first_equals) {
    if (source.pose_count == 0)
        return;
    std::vector<bool> parts(first_equals.size());
    Array<Vec3> paths(first_equals.size(), Vec3(0)); // Equal for wedges that move alike.
    for (Index pose = 0; pose < source.pose_count; ++pose) {
        const Array<Vec3> posed = posed_wedges(model, source, pose, {});
        const double tolerance = max_parting * glm::length(Vec3d(box_of(posed).size()));
        for (Index wedge = 0; wedge < posed.size(); ++wedge) {
            if (glm::distance(Vec3d(posed[wedge]), Vec3d(posed[first_equals[wedge]])) > tolerance)
                parts[wedge] = true;
            paths[wedge] += posed[wedge] / static_cast<float>(pose + 2);
        }
    }

    const Array<Index> first_on_path = first_equal_points(paths);
    const Array<Index> first_at_rest(first_equals.begin(), first_equals.end());
    for (Index wedge = 0; wedge < first_equals.size(); ++wedge) {
        const Index companion = first_on_path[wedge];
        if (parts[wedge])
            first_equals[wedge] =
                parts[companion] && first_at_rest[companion] == first_at_rest[wedge] ? companion : wedge;
    }
}

Array<Vec3> posed_points(const ModelSurface& model, const SurfaceSource& source, Index pose,
                         std::span<const Vec3> positions) {
    Array<Vec3> steps(positions.size());
    for (Index point = 0; point < steps.size(); ++point)
        steps[point] = positions[point] - model.surface.points[point];
    Array<Vec3> points = gather(posed_wedges(model, source, pose, steps), model.first_wedges);
    apply_transform(model.model_to_surface, points);
    return points;
}

} // namespace meshc
