#include "lib/compile/rig.h"

#include "formats/scene/trs.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/layout/choose_layout.h"
#include "lib/process/rig_stages.h"

#include <bit>
#include <set>

namespace meshc {
namespace {

using pack::Property;

float difference(Property property, const pack::Float4& a, const pack::Float4& b) {
    const auto p = std::bit_cast<Vec4>(a), q = std::bit_cast<Vec4>(b);
    // Between near quaternions, the angle in radians is twice the distance.
    return property == Property::rotation ? 2 * std::min(glm::distance(p, q), glm::distance(p, -q))
                                          : glm::distance(p, q);
}

/// Douglas and Peucker's way: keeps the key that is reproduced worst, and goes on at each side of it.
void reduce_keys(float tolerance, Track& track) {
    const std::vector<pack::Key> all = std::move(track.keys);
    std::vector<bool> kept(all.size());
    for (std::vector<std::pair<std::size_t, std::size_t>> spans{{0, all.size() - 1}}; !spans.empty();) {
        const auto [first, last] = spans.back();
        spans.pop_back();
        kept[first] = kept[last] = true;
        std::pair<float, std::size_t> worst{tolerance, 0};
        for (std::size_t key = first + 1; key < last; ++key) {
            const float share = (all[key].time - all[first].time) / (all[last].time - all[first].time);
            if (const float error =
                    difference(track.property, pack::mix(track.property, all[first].value, all[last].value, share),
                               all[key].value);
                error > worst.first)
                worst = {error, key};
        }
        // Past this length, halving keeps the work from growing with its square.
        if (const std::size_t cut = last - first > 256 ? (first + last) / 2 : worst.second; worst.second != 0)
            spans.insert(spans.end(), {{first, cut}, {cut, last}});
    }
    track.keys.clear();
    for (std::size_t key = 0; key < all.size(); ++key)
        if (kept[key])
            track.keys.push_back(all[key]);
    if (track.keys.size() == 2 && difference(track.property, track.keys[0].value, track.keys[1].value) <= tolerance / 2)
        track.keys.pop_back();
}

void add_resting_tracks(const std::vector<Node>& nodes, std::vector<Clip>& clips) {
    const auto nodes_of = [](const Clip& clip, std::set<Index>& moved) {
        for (const Track& track : clip.tracks)
            if (track.property != Property::weight)
                moved.insert(track.target);
    };
    std::set<Index> all;
    for (const Clip& clip : clips)
        nodes_of(clip, all);
    for (Clip& clip : clips) {
        std::set<Index> own;
        nodes_of(clip, own);
        for (const Index node : all)
            for (std::size_t property = 0; property < 3 && !own.contains(node); ++property)
                clip.tracks.push_back(
                    {static_cast<Property>(property), node, {{0, to_motion(nodes[node].local)[property]}}});
    }
}

} // namespace

void drop_rig_unless_kept(const Settings& settings, Scene& scene, Diagnostics& diagnostics) {
    Rig& rig = scene.rig;
    const bool needs_skin = !rig.joints.empty() || (settings.merge && !rig.clips.empty());
    if (!settings.is_static && (!needs_skin || influences_per_vertex(settings) > 0))
        return;
    if (!settings.is_static)
        diagnostics.warn(
            "rig-left-out",
            "the layout has no blendindices, so the bones, morphs and clips are left out; add them, or pass --static");
    const std::vector<Transform> frames = model_transforms(scene.nodes);
    std::vector<Transform> joints;
    for (const Joint& joint : rig.joints)
        joints.push_back(frames[joint.node] * joint.inverse_bind);
    for (Object& object : scene.objects)
        if (!rig.joints.empty() || !rig.morphs.empty())
            bake_pose(rig.morphs, joints, object.mesh);
    rig = {};
}

std::vector<Vec3> joint_places(const Scene& scene) {
    std::vector<Vec3> places;
    for (const Joint& joint : scene.rig.joints)
        places.emplace_back(inverse_or_identity(joint.inverse_bind)[3]);
    return places;
}

void transform_rig(const Transform& root, const std::vector<Node>& nodes, Rig& rig) {
    if (root == identity_transform)
        return;
    for (Joint& joint : rig.joints)
        joint.inverse_bind *= inverse_or_identity(root);
    const Trs change = to_trs(root);
    for (Clip& clip : rig.clips) {
        for (Track& track : clip.tracks) {
            if (track.property == Property::weight || nodes[track.target].parent != no_index)
                continue;
            for (pack::Key& key : track.keys) {
                const auto old = std::bit_cast<Vec4>(key.value);
                const glm::quat turn = glm::quat(change.rotation) * glm::quat(old.w, old.x, old.y, old.z);
                key.value = std::bit_cast<pack::Float4>(
                    track.property == Property::rotation ? Vec4(turn.x, turn.y, turn.z, turn.w)
                    : track.property == Property::scale  ? old * static_cast<float>(change.scale.x)
                                                         : Vec4(transform_point(root, old), 0));
            }
        }
    }
}

void reduce_clips(const Settings& settings, const std::vector<Node>& nodes, std::span<const PlacedMesh> meshes,
                  Rig& rig) {
    if (rig.clips.empty())
        return;
    add_resting_tracks(nodes, rig.clips);
    Box box;
    for (const PlacedMesh& placed : meshes)
        for (const Vec3 point : placed.mesh.points)
            box.add(transform_point(placed.uses[0].transform, point));
    const double size = box.empty() ? 0 : glm::length(Vec3d(box.size()));
    const std::vector<Transform> frames = model_transforms(nodes);
    // A turn or a scale moves nothing farther than its change times the model's size.
    const auto tolerance_of = [&](const Track& track) {
        if (track.property == Property::weight || track.property == Property::rotation)
            return settings.clip_tolerance;
        const Node& node = nodes[track.target];
        const double parent_scale = node.parent == no_index ? 1 : glm::length(frames[node.parent][0]);
        return settings.clip_tolerance *
               (track.property == Property::scale ? glm::length(node.local[0]) : size / std::max(parent_scale, 1e-30));
    };
    parallel_tasks(rig.clips.size(), [&](Index clip) {
        for (Track& track : rig.clips[clip].tracks)
            reduce_keys(static_cast<float>(tolerance_of(track)), track);
    });
}

} // namespace meshc
