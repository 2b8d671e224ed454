#include "formats/fbx/omissions.h"

namespace meshc::fbx {
namespace {

/// The owners' names take the place of the braces.
std::string_view message_of(Omission omission) {
    switch (omission) {
    case Omission::nurbs: return "left out the NURBS or patches of {}; convert them to polygons";
    case Omission::line: return "left out the splines or lines of {}; convert them to polygons";
    case Omission::subdivision:
        return "left out the subdivision of {}, and kept the control mesh; apply it before export";
    case Omission::hole: return "left out the hole flags of {}, so those faces are drawn; delete them";
    case Omission::geometry_cache: return "left out the geometry cache of {}; use bones or blend shapes";
    case Omission::constraint: return "left out the constraints of {}; bake the animation on export";
    case Omission::transform_limit: return "left out the transform limits of {}; bake the animation on export";
    case Omission::dual_quaternion_skin:
        return "left out the dual-quaternion skinning of {}; its weights blend linearly";
    case Omission::extra_skin: return "left out all but the first skin of {}";
    case Omission::cluster_mode: return "left out the additive mode of the bones of {}; their weights are normalised";
    case Omission::texture_layer:
        return "left out all but the first image of the layered or mixed texture {}; bake it to one";
    case Omission::procedural_texture:
        return "left out the texture {}, for which the file names no image; bake it to one";
    case Omission::animation_layer:
        return "left out the animation layer {}, whose blend mode is not known; merge the layers";
    case Omission::key_velocity: return "left out the key velocities of {}; bake the animation on export";
    case Omission::bad_key: return "left out keys or slopes of {} that are out of order or not finite";
    case Omission::animated_visibility: return "left out the animated visibility of {}; animate the scale instead";
    case Omission::animated_material: return "left out the animation of the material or texture {}";
    case Omission::animated_geometry: return "left out the animated geometric transform of {}";
    }
    return {};
}

} // namespace

void Omissions::report(bool wants_only_clips) const {
    for (const auto& [omission, owners] : owners_) {
        if (wants_only_clips && omission < Omission::constraint)
            continue;
        std::set<std::string> names;
        for (const Index owner : owners)
            names.insert(document_.name_of(document_.elements[owner]));
        document_.diagnostics.warn("fbx-left-out",
                                   fmt::format(fmt::runtime(message_of(omission)), quoted_names(names)));
    }
}

} // namespace meshc::fbx
