// Farthest-first traversal. Each key has a gap: its distance from the nearest value that its node or morph has at rest
// or in a chosen pose. The next pose is taken at the moment whose keys have the largest gaps.
#include "lib/compile/levels/pose_choice.h"

#include "formats/scene/clip_error.h"
#include "formats/scene/trs.h"

#include <algorithm>
#include <array>

namespace meshc {
namespace {

// A gap of 1 is about a radian, a limb's length, a doubling of scale, or a morph's whole weight.
constexpr float min_key_gap = 0.05F;
constexpr float max_key_gap = 1e6F; ///< Keeps the sums of squares finite.

/// The length of a typical limb, as a share of the skeleton's diagonal.
constexpr double limb_share = 0.2;

/// Tracks need not have their keys at the same times. Keys in the same one of this many equal intervals of a clip count
/// as one moment.
constexpr std::size_t intervals_per_clip = 32;

/// What the motion of each node does to the model.
struct NodeInfluence {
    std::vector<bool> moves_something; ///< There is a joint or an object at or below it.
    std::vector<bool> moves_everything;
    double skeleton_size = 1; ///< The diagonal of the nodes that move something, or 1 if they coincide.
};

/// For each node, how many of the marked nodes are at or below it.
std::vector<Index> count_marked_below(const std::vector<Node>& nodes, const std::vector<bool>& is_marked) {
    std::vector<Index> counts(is_marked.begin(), is_marked.end());
    for (Index node = count_of(nodes); node-- > 0;)
        if (nodes[node].parent != no_index)
            counts[nodes[node].parent] += counts[node];
    return counts;
}

NodeInfluence find_node_influence(const std::vector<Node>& nodes, const Rig& rig) {
    std::vector<bool> is_joint(nodes.size());
    for (const Joint& joint : rig.joints)
        is_joint[joint.node] = true;
    std::vector<bool> is_carrier = is_joint;
    for (Index node = 0; node < nodes.size(); ++node)
        if (!nodes[node].objects.empty())
            is_carrier[node] = true;

    // A skin does not follow the node that holds it, which often lies outside the skeleton. So in a model with joints,
    // a node that has all of them below it moves the whole.
    const std::vector<bool>& is_in_whole = rig.joints.empty() ? is_carrier : is_joint;
    const auto whole_count = static_cast<Index>(std::count(is_in_whole.begin(), is_in_whole.end(), true));
    const std::vector<Index> whole_below = count_marked_below(nodes, is_in_whole);
    const std::vector<Index> carriers_below = count_marked_below(nodes, is_carrier);
    const std::vector<Transform> frames = model_transforms(nodes);

    NodeInfluence influence;
    Box skeleton;
    for (Index node = 0; node < nodes.size(); ++node) {
        influence.moves_something.push_back(carriers_below[node] > 0);
        influence.moves_everything.push_back(whole_below[node] == whole_count);
        if (is_carrier[node])
            skeleton.add(Vec3(frames[node][3]));
    }
    if (!skeleton.empty() && skeleton.min != skeleton.max)
        influence.skeleton_size = glm::length(Vec3d(skeleton.size()));
    return influence;
}

bool can_deform(const Track& track, const NodeInfluence& influence) {
    if (track.property == pack::Property::weight)
        return true;
    const bool is_rigid = track.property != pack::Property::scale;
    if (is_rigid && influence.moves_everything[track.target])
        return false;
    return influence.moves_something[track.target];
}

LocalPose rest_local_pose(const std::vector<Node>& nodes, const Rig& rig) {
    LocalPose pose;
    for (const Node& node : nodes)
        pose.motions.push_back(to_motion(node.local));
    pose.is_moved.resize(nodes.size());
    for (const Morph& morph : rig.morphs)
        pose.morph_weights.push_back(morph.rest_weight);
    return pose;
}

LocalPose local_pose_at(const Clip& clip, float time, const LocalPose& rest) {
    LocalPose pose = rest;
    for (const Track& track : clip.tracks) {
        const pack::Float4 value = sample_keys(track.keys, track.property, time);
        if (track.property == pack::Property::weight) {
            pose.morph_weights[track.target] = value[0];
        } else {
            pose.motions[track.target][static_cast<std::size_t>(track.property)] = value;
            pose.is_moved[track.target] = true;
        }
    }
    return pose;
}

/// The value that a pose has for a track's node or morph, in the form of a key's.
pack::Float4 value_in_pose(const LocalPose& pose, const Track& track) {
    if (track.property == pack::Property::weight)
        return {pose.morph_weights[track.target], 0, 0, 0};
    return pose.motions[track.target][static_cast<std::size_t>(track.property)];
}

struct ClipMoment {
    float time = 0;
    float score = 0; ///< The sum over the tracks of the largest squared gap near this time.
};

/// The gaps of the keys of one clip.
class ClipGaps {
public:
    ClipGaps(const Clip& clip, const NodeInfluence& influence, const TrackUnits& units) : duration_(clip.duration) {
        for (const Track& track : clip.tracks)
            if (can_deform(track, influence))
                tracks_.push_back({.track = &track,
                                   .unit = units.of(track.property, track.target),
                                   .gaps = std::vector<float>(track.keys.size(), max_key_gap)});
    }

    /// Narrows the gaps of the keys that are nearer to this pose than to any before it.
    void cover(const LocalPose& pose) {
        for (auto& [track, unit, gaps] : tracks_) {
            const pack::Float4 value = value_in_pose(pose, *track);
            for (std::size_t key = 0; key < gaps.size(); ++key) {
                const double distance = key_distance(track->property, track->keys[key].value, value);
                if (distance <= min_key_gap * unit)
                    gaps[key] = 0;
                else if (distance < gaps[key] * unit)
                    gaps[key] = static_cast<float>(distance / unit);
            }
        }
    }

    /// The time of the key with the widest gap, in the interval with the highest score. The score is 0 if no key has a
    /// gap.
    ClipMoment least_covered_moment() const {
        std::array<ClipMoment, intervals_per_clip> moments{};
        std::array<float, intervals_per_clip> widest_gaps{};
        for (const auto& [track, unit, gaps] : tracks_) {
            std::array<float, intervals_per_clip> track_gaps{};
            for (std::size_t key = 0; key < gaps.size(); ++key) {
                const float time = track->keys[key].time;
                const std::size_t interval = interval_of(time);
                track_gaps[interval] = std::max(track_gaps[interval], gaps[key]);
                if (gaps[key] > widest_gaps[interval]) {
                    widest_gaps[interval] = gaps[key];
                    moments[interval].time = time;
                }
            }
            for (std::size_t interval = 0; interval < intervals_per_clip; ++interval)
                moments[interval].score += track_gaps[interval] * track_gaps[interval];
        }
        return *std::ranges::max_element(moments, {}, &ClipMoment::score);
    }

private:
    struct TrackGaps {
        const Track* track;
        double unit;             ///< The distance between values that makes a gap of 1.
        std::vector<float> gaps; ///< For each key.
    };

    std::size_t interval_of(float time) const {
        if (time <= 0)
            return 0;
        if (time >= duration_)
            return intervals_per_clip - 1;
        return static_cast<std::size_t>(double{time} / duration_ * intervals_per_clip);
    }

    float duration_;
    std::vector<TrackGaps> tracks_;
};

std::vector<LocalPose> choose_clip_poses(const std::vector<Node>& nodes, const Rig& rig, Index max_count) {
    if (rig.clips.empty())
        return {};
    const NodeInfluence influence = find_node_influence(nodes, rig);
    const TrackUnits units(nodes, find_clip_scales(nodes.size(), rig.clips), limb_share * influence.skeleton_size);
    std::vector<ClipGaps> clip_gaps;
    for (const Clip& clip : rig.clips)
        clip_gaps.emplace_back(clip, influence, units);

    const LocalPose rest = rest_local_pose(nodes, rig);
    std::vector<LocalPose> poses;
    while (poses.size() < max_count) {
        ClipMoment best;
        Index best_clip = no_index;
        for (Index clip = 0; clip < clip_gaps.size(); ++clip) {
            clip_gaps[clip].cover(poses.empty() ? rest : poses.back());
            const ClipMoment moment = clip_gaps[clip].least_covered_moment();
            if (moment.score > best.score) {
                best = moment;
                best_clip = clip;
            }
        }
        if (best_clip == no_index)
            break;
        poses.push_back(local_pose_at(rig.clips[best_clip], best.time, rest));
    }
    return poses;
}

/// A game may set these from its own code, as for a face.
std::vector<Index> morphs_without_tracks(const Rig& rig) {
    std::vector<bool> has_track(rig.morphs.size());
    for (const Clip& clip : rig.clips)
        for (const Track& track : clip.tracks)
            if (track.property == pack::Property::weight)
                has_track[track.target] = true;
    std::vector<Index> morphs;
    for (Index morph = 0; morph < has_track.size(); ++morph)
        if (!has_track[morph])
            morphs.push_back(morph);
    return morphs;
}

} // namespace

std::vector<LocalPose> choose_poses(const std::vector<Node>& nodes, const Rig& rig, Index max_count) {
    const std::vector<Index> morphs = morphs_without_tracks(rig);
    const Index reserved_count = std::min(count_of(morphs), max_count / 3);
    std::vector<LocalPose> poses = choose_clip_poses(nodes, rig, max_count - reserved_count);

    // If there are more morphs than poses, they share them. Neighbours in a list are often opposites, so they do not.
    const Index first = count_of(poses);
    const Index count = std::min(count_of(morphs), max_count - first);
    if (count == 0)
        return poses;
    poses.resize(first + count, rest_local_pose(nodes, rig));
    for (Index index = 0; index < morphs.size(); ++index) {
        float& weight = poses[first + index % count].morph_weights[morphs[index]];
        weight = weight > 0.5F ? 0 : 1; // The end of its range that is farther from rest.
    }
    return poses;
}

} // namespace meshc
