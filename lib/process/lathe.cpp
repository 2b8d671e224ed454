#include "lib/process/lathe.h"

#include "lib/process/weld.h"

#include <numbers>

namespace meshc {
namespace {

/// A point this close to the axis lies on it. Documents keep four decimals.
constexpr double on_axis_distance = 0.0005;

/// A point's copies round the axis are consecutive points.
struct Ring {
    Index first = no_index;
    Index size = 0; ///< 1 on the axis.

    Index at(Index step) const { return first + step % size; }
};

/// Turns lines so that those in a chain all run one way. Otherwise a surface with both sides would have a crease
/// wherever the artist drew a line backwards.
void align_lines(Mesh& lines, std::size_t point_count) {
    const Groups ends = group_by(lines.corner_points, point_count);
    Array<Index> order = numbers_below(lines.corner_count());
    std::vector<bool> seen(lines.face_count());
    std::vector<Index> pending;
    for (Index start = 0; start < lines.face_count(); ++start) {
        for (pending.assign(seen[start] ? 0 : 1, start), seen[start] = true; !pending.empty();) {
            const Index line = pending.back();
            pending.pop_back();
            for (Index end = 0; end < 2; ++end) {
                const std::span<const Index> meeting = ends[lines.corner_points[order[2 * line + end]]];
                for (const Index other : meeting.size() == 2 ? meeting : meeting.first(0)) {
                    if (seen[other / 2])
                        continue;
                    seen[other / 2] = true;
                    pending.push_back(other / 2);
                    if (other % 2 == end)
                        std::swap(order[other], order[other ^ 1]);
                }
            }
        }
    }
    lines.corner_points = remapped(order, lines.corner_points);
    lines.corner_channels = gather(lines.corner_channels, order);
}

/// The turn leads from the first of the other two axes towards the second, in the document's right-handed space.
Vec3 turned(const Lathe& lathe, Vec3 vector, Index steps) {
    const int first = lathe.axis == 0 ? 1 : 0, second = lathe.axis == 2 ? 1 : 2;
    const double angle = (second == 2 ? -2 : 2) * std::numbers::pi * steps / lathe.segments, x = vector[first],
                 y = vector[second];
    vector[first] = static_cast<float>(x * std::cos(angle) - y * std::sin(angle));
    vector[second] = static_cast<float>(x * std::sin(angle) + y * std::cos(angle));
    return vector;
}

/// Adds the ring's points to `swept`, and the point that each copies to `sources`.
Ring sweep_point(const Lathe& lathe, Vec3 point, Index source, Mesh& swept, Array<Index>& sources) {
    const double radius = std::hypot(point[(lathe.axis + 1) % 3], point[(lathe.axis + 2) % 3]);
    const Ring ring{count_of(swept.points), radius <= on_axis_distance ? 1 : lathe.segments};
    for (Index step = 0; step < ring.size; ++step) {
        swept.points.push_back(turned(lathe, point, step));
        sources.push_back(source);
    }
    return ring;
}

Mesh sweep(const Lathe& lathe, const Mesh& lines, const Mesh& mesh) {
    Mesh swept;
    Array<Index> source_points, source_corners;
    std::vector<Ring> rings(mesh.points.size());
    for (const Index point : lines.corner_points)
        if (rings[point].size == 0)
            rings[point] = sweep_point(lathe, mesh.points[point], point, swept, source_points);

    for (Index line = 0; line < lines.face_count(); ++line) {
        const Ring a = rings[lines.corner_points[2 * line]], b = rings[lines.corner_points[2 * line + 1]];
        const auto add_corner = [&](Index point, Index end) {
            swept.corner_points.push_back(point);
            source_corners.push_back(2 * line + end);
        };
        for (Index step = 0; step < lathe.segments && a.size + b.size > 2; ++step) {
            add_corner(a.at(step), 0);
            add_corner(b.at(step), 1);
            if (b.size > 1)
                add_corner(b.at(step + 1), 1);
            if (a.size > 1)
                add_corner(a.at(step + 1), 0);
            swept.end_face(lines.face_materials[line]);
        }
    }
    swept.point_channels = gather(mesh.point_channels, source_points);
    for (Channel& channel : swept.point_channels)
        for (Index point = 0; channel.kind == ChannelKind::morph_position && point < channel.size(); ++point)
            channel.as<Vec3>()[point] =
                turned(lathe, channel.as<Vec3>()[point], point - rings[source_points[point]].first);
    swept.corner_channels = gather(lines.corner_channels, source_corners);
    erase_channels(swept.corner_channels, {ChannelKind::normal, ChannelKind::crease, ChannelKind::hard_edge});
    return swept;
}

} // namespace

void apply_lathe(const Lathe& lathe, Mesh lines, Mesh& mesh) {
    if (lathe.front && lathe.back)
        align_lines(lines, mesh.points.size());
    Mesh swept = sweep(lathe, lines, mesh);
    if (lathe.front)
        append_mesh(mesh, swept);
    if (lathe.back) {
        reverse_faces(swept);
        append_mesh(mesh, swept);
    }
}

} // namespace meshc
