// The normals are computed here, and then pass for the file's own. So `--smooth-angle` replaces them, and a corner
// that is left at zero is smoothed by angle later.
#include "formats/obj/smoothing.h"

#include "formats/support/groups.h"
#include "formats/support/system/parallel.h"

namespace meshc::obj {
namespace {

/// Below this share of their weights, the normals of a group have cancelled, as those of back-to-back faces do.
constexpr double min_mean_length = 1e-3;

/// Its angle. Of corners that repeat a position, the first has the whole angle.
double corner_weight(const Mesh& mesh, Index face, Index corner, Vec3d normal) {
    const Vec3 here = mesh.position(corner);
    const Vec3 previous = mesh.position(mesh.previous_corner(face, corner));
    if (previous == here)
        return 0;
    Index next = mesh.next_corner(face, corner);
    while (mesh.position(next) == here)
        next = mesh.next_corner(face, next);
    return interior_angle(previous, here, mesh.position(next), normal);
}

class GroupSmoother {
public:
    GroupSmoother(std::span<const Run> runs, Mesh& mesh)
        : mesh_(mesh), corner_faces_(faces_of_corners(mesh)), face_normals_(mesh.face_count()),
          normals_(ensure_channel(mesh.corner_channels, ChannelKind::normal, 0, mesh.corner_count()).as<Vec3>()) {
        face_groups_.reserve(mesh.face_count());
        for (const Run& run : runs)
            face_groups_.insert(face_groups_.end(), run.face_count(), run.smoothing_group);
        parallel_for(mesh.face_count(),
                     [&](Index face) { face_normals_[face] = unit_or_zero(area_vector(mesh, face)); });
    }

    /// `corners` are all those of one point, which it reorders.
    void smooth_point(std::span<Index> corners) const {
        std::sort(corners.begin(), corners.end(),
                  [&](Index a, Index b) { return std::pair(group_of(a), a) < std::pair(group_of(b), b); });
        while (!corners.empty()) {
            const std::uint64_t group = group_of(corners[0]);
            std::size_t count = 1;
            while (group != 0 && count < corners.size() && group_of(corners[count]) == group)
                ++count;
            share_normal(corners.first(count));
            corners = corners.subspan(count);
        }
    }

private:
    std::uint64_t group_of(Index corner) const { return face_groups_[corner_faces_[corner]]; }

    void share_normal(std::span<const Index> corners) const {
        const Vec3 normal = corners.size() == 1 ? face_normals_[corner_faces_[corners[0]]] : mean_normal(corners);
        for (const Index corner : corners)
            if (normals_[corner] == Vec3(0))
                normals_[corner] = normal;
    }

    Vec3 mean_normal(std::span<const Index> corners) const {
        Vec3d sum(0);
        double total_weight = 0;
        for (const Index corner : corners) {
            const Index face = corner_faces_[corner];
            const Vec3d normal = face_normals_[face];
            const double weight = corner_weight(mesh_, face, corner, normal);
            sum += weight * normal;
            total_weight += weight;
        }
        return glm::length(sum) > min_mean_length * total_weight ? unit_or_zero(sum) : Vec3(0);
    }

    const Mesh& mesh_;
    Array<Index> corner_faces_;
    Array<std::uint64_t> face_groups_;
    Array<Vec3> face_normals_;
    std::span<Vec3> normals_;
};

} // namespace

void apply_smoothing_groups(std::span<const Run> runs, Object& object) {
    if (std::all_of(runs.begin(), runs.end(), [](const Run& run) { return run.smoothing_group == 0; })) {
        object.smoothing.flat = true;
        return;
    }
    Mesh& mesh = object.mesh;
    if (!lacks_normals(mesh))
        return;
    const GroupSmoother smoother(runs, mesh);
    Groups by_point = group_by(mesh.corner_points, mesh.points.size());
    parallel_for(by_point.size(), [&](Index point) {
        smoother.smooth_point(std::span(by_point.members).subspan(by_point.starts[point], by_point[point].size()));
    });
}

} // namespace meshc::obj
