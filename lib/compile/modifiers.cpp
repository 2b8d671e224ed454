#include "lib/compile/modifiers.h"

#include "formats/support/limits.h"
#include "lib/process/clean.h"
#include "lib/process/lathe.h"
#include "lib/process/mirror.h"
#include "lib/process/patch.h"
#include "lib/process/rig_stages.h"

#include <bit>

namespace meshc {
namespace {

double lathe_corners(const Lathe& lathe, double lines) {
    return lines * 4 * lathe.segments * ((lathe.front ? 1 : 0) + (lathe.back ? 1 : 0));
}

double patch_corners(const Patch& patch, double corners) {
    return std::ldexp(corners, 2 * static_cast<int>(std::min<Index>(patch.levels, 64)));
}

/// Leaves out a mirror's bridges, which are not known until its open edges are.
double expected_corners(const Object& object) {
    double lines = 0;
    for (Index face = 0; (object.lathe.front || object.lathe.back) && face < object.mesh.face_count(); ++face)
        lines += object.mesh.face_size(face) == 2 ? 1 : 0;
    const double corners = object.mesh.corner_count() - 2 * lines + lathe_corners(object.lathe, lines);
    return patch_corners(object.patch, std::ldexp(corners, std::popcount(object.mirror.axes)));
}

} // namespace

double check_modifiers(const Scene& scene, Diagnostics& diagnostics) {
    double corners = 0;
    for (const Object& object : scene.objects) {
        corners += expected_corners(object);
        limits::check_corners(corners, "the model, with its mirrors, lathes and patches,", object.line);
        if (object.patch.through_points && object.patch.levels > 0)
            diagnostics.warn("spline-patch",
                             "a spline patch is only approximated; for its exact shape, freeze it in Metasequoia",
                             object.line);
    }
    return corners;
}

Mesh apply_modifiers(std::span<const Vec3> joint_places, Object& object) {
    Mesh& mesh = object.mesh;
    remove_repeated_corners(mesh);
    apply_mirror(object.mirror, joint_places, mesh);
    Mesh loose = extract_faces(mesh, 2);
    if (object.lathe.front || object.lathe.back)
        apply_lathe(object.lathe, std::exchange(loose, {}), mesh);
    append_faces(loose, extract_faces(mesh, 1));
    if (loose.face_count() > 0) {
        loose.points = mesh.points;
        loose.point_channels = mesh.point_channels;
    }
    limits::check_corners(patch_corners(object.patch, mesh.corner_count()), "a patch", object.line);
    if (object.patch.levels > 0)
        with_spread_weights(mesh, [&] { apply_patch(object.patch, mesh); });
    return loose;
}

void add_loose_objects(std::vector<Mesh> loose, Scene& scene) {
    const Index first_unlit = count_of(scene.materials);
    for (Material material : std::vector(scene.materials)) {
        material.unlit = true;
        scene.materials.push_back(std::move(material));
    }
    std::vector<std::vector<Index>> added(loose.size());
    for (Index owner = 0; owner < loose.size(); ++owner) {
        for (const Index size : {2U, 1U}) {
            Object object{extract_faces(loose[owner], size), scene.objects[owner].in_model_space};
            if (object.mesh.face_count() == 0)
                continue;
            object.mesh.points = loose[owner].points;
            object.mesh.point_channels = loose[owner].point_channels;
            for (Index& material : object.mesh.face_materials)
                material += first_unlit;
            added[owner].push_back(count_of(scene.objects));
            scene.objects.push_back(std::move(object));
        }
    }
    for (Node& node : scene.nodes)
        for (const Index owner : std::vector(node.objects))
            append(node.objects, added[owner]);
}

} // namespace meshc
