// In the mesh of lines, line n has the corners 2n and 2n + 1: its ends 0 and 1.
#include "lib/process/lathe.h"
#include "formats/support/trigonometry.h"

#include "formats/support/assert.h"
#include "formats/support/groups.h"
#include "lib/process/contracts.h"

namespace meshc {
namespace {

/// A point this close to the axis lies on it. MQO documents keep four decimals.
constexpr double on_axis_distance = 0.0005;

/// The copies of one point around the axis, which are consecutive points of the swept mesh.
struct Ring {
    Index first = no_index;
    Index size = 0; ///< 1 for a point on the axis, and 0 for one that no line uses.

    Index at(Index step) const { return first + step % size; }
    bool is_on_axis() const { return size == 1; }
};

/// Finds the lines to reverse so that all those of a chain run the same way. A chain ends at any point that does not
/// have exactly two lines.
class LineAligner {
public:
    LineAligner(const Mesh& lines, std::size_t point_count)
        : lines_(lines), corners_by_point_(group_by(lines.corner_points, point_count)),
          order_(numbers_below(lines.corner_count())), visited_(lines.face_count()) {}

    /// For each corner of the aligned lines, the original corner.
    Array<Index> aligned_corners() {
        for (Index line = 0; line < lines_.face_count(); ++line)
            if (!visited_[line])
                align_chain(line);
        return std::move(order_);
    }

private:
    /// The first line keeps its direction.
    void align_chain(Index first_line) {
        visited_[first_line] = true;
        pending_.push_back(first_line);
        while (!pending_.empty()) {
            const Index line = pending_.back();
            pending_.pop_back();
            align_neighbour(line, 0);
            align_neighbour(line, 1);
        }
    }

    /// Aligns the line that continues the chain at this end of an aligned one.
    void align_neighbour(Index line, Index end) {
        const Index point = lines_.corner_points[order_[2 * line + end]];
        const std::span<const Index> corners = corners_by_point_[point];
        if (corners.size() != 2)
            return;
        for (const Index corner : corners) {
            const Index neighbour = corner / 2;
            if (visited_[neighbour])
                continue;
            visited_[neighbour] = true;
            pending_.push_back(neighbour);
            const bool meets_same_end = corner % 2 == end;
            if (meets_same_end)
                std::swap(order_[2 * neighbour], order_[2 * neighbour + 1]);
        }
    }

    const Mesh& lines_;
    Groups corners_by_point_;
    Array<Index> order_;
    std::vector<bool> visited_;
    std::vector<Index> pending_;
};

/// Without this, a two-sided surface would have a crease wherever the artist drew a line backwards.
void align_lines(Mesh& lines, std::size_t point_count) {
    const Array<Index> corners = LineAligner(lines, point_count).aligned_corners();
    lines.corner_points = remapped(corners, lines.corner_points);
    lines.corner_channels = gather(lines.corner_channels, corners);
}

/// Rotates by a number of segments, from the first of the other two axes towards the second.
Vec3 rotate_about_axis(const Lathe& lathe, Vec3 vector, Index steps) {
    const int first_axis = lathe.axis == 0 ? 1 : 0;
    const int second_axis = lathe.axis == 2 ? 1 : 2;
    // The direction is defined in the document's right-handed space, whose Z is the opposite of the mesh's.
    const double direction = second_axis == 2 ? -1 : 1;
    const auto [sine, cosine] = sine_cosine_of_degrees(direction * 360 * steps / lathe.segments);

    const double x = vector[first_axis];
    const double y = vector[second_axis];
    vector[first_axis] = static_cast<float>(x * cosine - y * sine);
    vector[second_axis] = static_cast<float>(x * sine + y * cosine);
    return vector;
}

Index ring_size(const Lathe& lathe, Vec3 position) {
    const double x = position[(lathe.axis + 1) % 3];
    const double y = position[(lathe.axis + 2) % 3];
    return std::sqrt(x * x + y * y) <= on_axis_distance ? 1 : lathe.segments;
}

/// Sets the points and point channels of `swept`. Returns the ring of each point of `mesh`.
std::vector<Ring> sweep_points(const Lathe& lathe, const Mesh& lines, const Mesh& mesh, Mesh& swept) {
    std::vector<Ring> rings(mesh.points.size());
    Array<Index> source_points;
    for (const Index point : lines.corner_points) {
        Ring& ring = rings[point];
        if (ring.size > 0)
            continue;
        ring = {.first = count_of(swept.points), .size = ring_size(lathe, mesh.points[point])};
        for (Index step = 0; step < ring.size; ++step) {
            swept.points.push_back(rotate_about_axis(lathe, mesh.points[point], step));
            source_points.push_back(point);
        }
    }

    swept.point_channels = gather(mesh.point_channels, source_points);
    for (Channel& channel : swept.point_channels) {
        if (channel.kind != ChannelKind::morph_position)
            continue;
        const std::span<Vec3> offsets = channel.as<Vec3>();
        for (Index point = 0; point < offsets.size(); ++point) {
            const Index step = point - rings[source_points[point]].first;
            offsets[point] = rotate_about_axis(lathe, offsets[point], step);
        }
    }
    return rings;
}

/// Sets the faces of `swept`. Each line gives a quad per segment, or a triangle if one of its ends is on the axis.
void sweep_faces(const Lathe& lathe, const Mesh& lines, std::span<const Ring> rings, Mesh& swept) {
    Array<Index> source_corners;
    const auto add_corner = [&](Index point, Index source_corner) {
        swept.corner_points.push_back(point);
        source_corners.push_back(source_corner);
    };

    for (Index line = 0; line < lines.face_count(); ++line) {
        const Index corner_a = 2 * line;
        const Index corner_b = 2 * line + 1;
        const Ring a = rings[lines.corner_points[corner_a]];
        const Ring b = rings[lines.corner_points[corner_b]];
        if (a.is_on_axis() && b.is_on_axis())
            continue;
        for (Index step = 0; step < lathe.segments; ++step) {
            add_corner(a.at(step), corner_a);
            add_corner(b.at(step), corner_b);
            if (!b.is_on_axis())
                add_corner(b.at(step + 1), corner_b);
            if (!a.is_on_axis())
                add_corner(a.at(step + 1), corner_a);
            swept.end_face(lines.face_materials[line]);
        }
    }
    swept.corner_channels = gather(lines.corner_channels, source_corners);
    erase_channels(swept.corner_channels, {ChannelKind::normal, ChannelKind::crease, ChannelKind::hard_edge});
}

} // namespace

void apply_lathe(const Lathe& lathe, Mesh lines, Mesh& mesh) {
    MESHC_ASSERT(lathe.axis >= 0 && lathe.axis < 3);
    MESHC_ASSERT(lathe.segments >= 3);
    MESHC_ASSERT(lines.corner_count() == 2 * lines.face_count());
    MESHC_ASSERT(array_sizes_agree(lines));
    MESHC_ASSERT(array_sizes_agree(mesh));

    if (lathe.front && lathe.back)
        align_lines(lines, mesh.points.size());
    Mesh swept;
    const std::vector<Ring> rings = sweep_points(lathe, lines, mesh, swept);
    sweep_faces(lathe, lines, rings, swept);

    if (lathe.front)
        append_mesh(mesh, swept);
    if (lathe.back) {
        reverse_faces(swept);
        append_mesh(mesh, swept);
    }
    MESHC_ASSERT(array_sizes_agree(mesh));
}

} // namespace meshc
