#include "formats/obj/objects.h"

#include "formats/scene/finite.h"
#include "formats/scene/origin.h"
#include "formats/support/limits.h"
#include "formats/support/system/parallel.h"

namespace meshc::obj {
namespace {

/// Whether any corner has this index.
bool any_corner_has(std::span<const Run> runs, Index Corner::*index) {
    for (const Run& run : runs)
        for (const Corner& corner : run.corners())
            if (corner.*index != no_index)
                return true;
    return false;
}

/// Calls `visit(run, corner, number)` for all the runs' corners, on all threads. `number` counts them from 0.
template <class Visit>
void for_each_corner(std::span<const Run> runs, const Visit& visit) {
    std::vector<Index> starts{0};
    for (const Run& run : runs)
        starts.push_back(starts.back() + count_of(run.corners()));
    parallel_ranges(starts.back(), [&](Index begin, Index end) {
        auto run = static_cast<std::size_t>(std::upper_bound(starts.begin(), starts.end(), begin) - starts.begin()) - 1;
        for (Index number = begin; number < end; ++run) {
            const std::span<const Corner> corners = runs[run].corners();
            const Index first = starts[run];
            for (const Index run_end = std::min(end, starts[run + 1]); number < run_end; ++number)
                visit(runs[run], corners[number - first], number);
        }
    });
}

/// Adds a corner channel whose rows are `value_of(run, corner)`.
template <class ValueOf>
void add_corner_channel(ChannelKind kind, std::span<const Run> runs, Mesh& mesh, const ValueOf& value_of) {
    using Vector = std::invoke_result_t<ValueOf, Run, Corner>;
    const std::span<Vector> rows = mesh.corner_channels.emplace_back(kind, 0, mesh.corner_count()).as<Vector>();
    for_each_corner(runs, [&](const Run& run, const Corner& corner, Index row) { rows[row] = value_of(run, corner); });
}

/// With V from the top of the image.
Vec2 to_pack_uv(Vec2 uv, const UvTransform& transform) {
    const Vec2 moved = glm::clamp(uv * transform.scale + transform.offset, -limits::coordinate, limits::coordinate);
    return {moved.x, 1 - moved.y};
}

} // namespace

ObjectBuilder::ObjectBuilder(const VertexLists& lists, std::span<const MaterialUse> materials, Diagnostics& diagnostics)
    : lists_(lists), materials_(materials), diagnostics_(diagnostics), local_points_(lists.points.size()) {}

Object ObjectBuilder::build(std::span<const Run> runs, std::string_view name) {
    Object object;
    object.smoothing = general_smoothing;
    add_faces(runs, object.mesh);
    const Array<Index> used_points = add_corners(runs, object.mesh);

    Array<Vec3d> points(used_points.size());
    parallel_for(points.size(), [&](Index point) { points[point] = lists_.points[used_points[point]]; });
    set_points(points, name, object, diagnostics_);
    add_channels(runs, used_points, object.mesh);
    return object;
}

void ObjectBuilder::add_faces(std::span<const Run> runs, Mesh& mesh) const {
    std::size_t face_count = 0;
    for (const Run& run : runs)
        face_count += run.face_count();
    mesh.face_starts.reserve(face_count + 1);
    mesh.face_materials.reserve(face_count);

    for (const Run& run : runs) {
        const Array<Index>& starts = run.piece->face_starts;
        const Index first_corner = mesh.face_starts.back();
        for (Index face = run.first_face; face < run.end_face; ++face)
            mesh.face_starts.push_back(first_corner + (starts[face + 1] - starts[run.first_face]));
        mesh.face_materials.insert(mesh.face_materials.end(), run.face_count(), materials_[run.material].material);
    }
}

/// Numbers the points in the order of their first use. Returns the file's index of each.
Array<Index> ObjectBuilder::add_corners(std::span<const Run> runs, Mesh& mesh) {
    Array<Index>& points = mesh.corner_points;
    points.resize(mesh.face_starts.back());
    for_each_corner(runs,
                    [&](const Run& /*run*/, const Corner& corner, Index number) { points[number] = corner.point; });
    local_points_.renumber(points);
    return local_points_.finish();
}

void ObjectBuilder::add_channels(std::span<const Run> runs, std::span<const Index> used_points, Mesh& mesh) const {
    if (!lists_.normals.empty() && any_corner_has(runs, &Corner::normal))
        add_corner_channel(ChannelKind::normal, runs, mesh, [&](const Run& /*run*/, const Corner& corner) {
            return corner.normal == no_index ? Vec3(0) : lists_.normals[corner.normal];
        });

    if (!lists_.uvs.empty() && any_corner_has(runs, &Corner::uv))
        add_corner_channel(ChannelKind::uv, runs, mesh, [&](const Run& run, const Corner& corner) {
            if (corner.uv == no_index)
                return Vec2(0);
            return to_pack_uv(lists_.uvs[corner.uv], materials_[run.material].uv_transform);
        });

    // Vertex colours take the place of the diffuse colour, so a vertex with none gets that.
    const auto has_color = [&](Index point) { return lists_.colors[point].r != no_color; };
    if (!lists_.colors.empty() && std::any_of(used_points.begin(), used_points.end(), has_color))
        add_corner_channel(ChannelKind::color, runs, mesh, [&](const Run& run, const Corner& corner) {
            if (has_color(corner.point))
                return lists_.colors[corner.point];
            return Vec4(glm::clamp(materials_[run.material].diffuse, 0.0F, 1.0F), 1);
        });
}

Index remove_unusable_faces(const VertexLists& lists, std::vector<Run>& runs) {
    const auto has_usable_point = [&](const Corner& corner) { return is_within_limit(lists.points[corner.point]); };
    std::vector<Run> kept;
    Index removed_count = 0;
    for (const Run& run : runs) {
        bool follows_kept_face = false;
        for (Index face = run.first_face; face < run.end_face; ++face) {
            const Run alone{run.piece, face, face + 1, run.material, run.smoothing_group};
            const std::span<const Corner> corners = alone.corners();
            const bool is_kept = std::all_of(corners.begin(), corners.end(), has_usable_point);
            if (!is_kept)
                ++removed_count;
            else if (follows_kept_face)
                ++kept.back().end_face;
            else
                kept.push_back(alone);
            follows_kept_face = is_kept;
        }
    }
    runs = std::move(kept);
    return removed_count;
}

} // namespace meshc::obj
