// A clip follows only the nodes that it moves, and those below them. The rest of the model is bounded once for all
// clips.
#include "lib/compile/assemble/clip_bounds.h"

#include "formats/packing/conventions.h"
#include "formats/scene/trs.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/assemble/node_hulls.h"
#include "lib/compile/assemble/node_tree.h"

#include <map>
#include <set>

namespace meshc {
namespace {

// A clip is sampled at each key, and also at uniform steps.
constexpr float samples_per_second = 60;
constexpr float min_uniform_samples = 32;
constexpr float max_uniform_samples = 4096;

std::set<float> sample_times(const Clip& clip) {
    std::set<float> times{0};
    for (const Track& track : clip.tracks)
        for (const pack::Key& key : track.keys)
            times.insert(key.time);
    const float samples = std::clamp(clip.duration * samples_per_second, min_uniform_samples, max_uniform_samples);
    const auto steps = static_cast<int>(samples);
    for (int step = 0; step < steps; ++step)
        times.insert(clip.duration * static_cast<float>(step) / static_cast<float>(steps));
    return times;
}

/// Adds the path of a point between two samples. An arc of up to 180 degrees stays within half its chord's length of
/// the chord.
void add_arc(Vec3 from, Vec3 to, Box& box) {
    const float margin = glm::distance(to, from) / 2;
    box.add(Box{to - margin, to + margin});
    box.add(Box{from - margin, from + margin});
}

/// A reader poses with the floats that the pack stores, which round differently.
Box with_rounding_margin(const Box& box) {
    constexpr float fraction_of_reach = 2e-6F;
    if (box.empty())
        return box;
    const Vec3 reach = glm::max(glm::abs(box.min), glm::abs(box.max));
    const float margin = fraction_of_reach * std::max({reach.x, reach.y, reach.z});
    return {box.min - margin, box.max + margin};
}

/// A node that a clip moves, or that lies below one.
struct FollowedNode {
    Index node;
    Index parent;                         ///< Among the followed nodes; `no_index` if its parent is at rest.
    std::array<const Track*, 3> tracks{}; ///< By property; null if it only follows its parent.
    std::vector<Vec3> points{};           ///< Of its hull.
};

class ClipBounder {
public:
    explicit ClipBounder(const CompiledModel& model)
        : nodes_(model.nodes), rest_frames_(model_transforms(model.nodes)), order_(depth_first_order(model.nodes)),
          hulls_(model, rest_frames_), rest_boxes_(rest_boxes_by_place()) {}

    Box box_of_clip(const Clip& clip) const {
        std::map<Index, std::array<const Track*, 3>> tracks_by_place;
        for (const Track& track : clip.tracks)
            if (track.property != pack::Property::weight)
                tracks_by_place[order_.places[track.target]][static_cast<std::size_t>(track.property)] = &track;

        Box box;
        std::vector<FollowedNode> followed;
        Index end_place = 0; // Of the last subtree that is followed.
        for (const auto& [place, tracks] : tracks_by_place) {
            if (place >= end_place) {
                box.add(rest_boxes_.around(end_place, place));
                end_place = follow_subtree(place, followed);
            }
            followed[followed.size() - (end_place - place)].tracks = tracks;
        }
        box.add(rest_boxes_.around(end_place, nodes_.size() + 1));

        HullPoints morphed = hulls_.morphed_by(clip);
        for (FollowedNode& node : followed)
            if (const auto entry = morphed.extract(node.node))
                append(node.points, entry.mapped());
        for (const auto& [node, points] : morphed)
            box.add(rest_box(node, points));

        box.add(swept_box(clip, followed));
        return with_rounding_margin(box);
    }

private:
    const Transform& rest_frame(Index node) const { return node == no_index ? identity_transform : rest_frames_[node]; }

    Box rest_box(Index node, std::span<const Vec3> points) const {
        Box box;
        for (const Vec3 point : points)
            box.add(transform_point(rest_frame(node), point));
        return box;
    }

    /// One more comes last, for what has no node.
    std::vector<Box> rest_boxes_by_place() const {
        std::vector<Box> boxes(nodes_.size() + 1);
        for (const auto& [node, points] : hulls_.at_rest())
            boxes[node == no_index ? nodes_.size() : order_.places[node]] = rest_box(node, points);
        return boxes;
    }

    /// Returns the place after the subtree.
    Index follow_subtree(Index first_place, std::vector<FollowedNode>& followed) const {
        const Index first = count_of(followed);
        const Index end_place = first_place + order_.subtree_sizes[order_.nodes[first_place]];
        for (Index place = first_place; place < end_place; ++place) {
            FollowedNode node{.node = order_.nodes[place], .parent = no_index};
            if (place > first_place)
                node.parent = first + order_.places[nodes_[node.node].parent] - first_place;
            const auto points = hulls_.at_rest().find(node.node);
            if (points != hulls_.at_rest().end())
                node.points = points->second;
            followed.push_back(std::move(node));
        }
        return end_place;
    }

    Transform local_at(const FollowedNode& node, float time) const {
        if (node.tracks[0] == nullptr)
            return nodes_[node.node].local;
        pack::Motion motion{};
        for (std::size_t property = 0; property < motion.size(); ++property) {
            const Track* track = node.tracks[property];
            MESHC_ASSERT(track != nullptr);
            motion[property] = sample_keys(track->keys, track->property, time);
        }
        return pack::to_transform(pack::to_matrix(motion));
    }

    /// Contains the followed nodes' points throughout the clip.
    Box swept_box(const Clip& clip, std::span<const FollowedNode> followed) const {
        Box box;
        std::vector<Transform> frames(followed.size());
        Array<Vec3> positions;
        Array<Vec3> previous_positions;
        for (const float time : sample_times(clip)) {
            positions.clear();
            for (std::size_t index = 0; index < followed.size(); ++index) {
                const FollowedNode& node = followed[index];
                const bool parent_rests = node.parent == no_index;
                const Transform& parent = parent_rests ? rest_frame(nodes_[node.node].parent) : frames[node.parent];
                frames[index] = parent * local_at(node, time);
                for (const Vec3 point : node.points)
                    positions.push_back(transform_point(frames[index], point));
            }
            box.add(box_of(positions));
            for (std::size_t index = 0; index < previous_positions.size(); ++index)
                add_arc(previous_positions[index], positions[index], box);
            std::swap(positions, previous_positions);
        }
        return box;
    }

    const std::vector<Node>& nodes_;
    std::vector<Transform> rest_frames_;
    NodeOrder order_;
    NodeHulls hulls_;
    BoxRuns rest_boxes_; ///< In model space, by place.
};

} // namespace

std::vector<Box> clip_boxes(const CompiledModel& model) {
    if (model.rig.clips.empty())
        return {};
    const ClipBounder bounder(model);
    std::vector<Box> boxes(model.rig.clips.size());
    parallel_tasks(boxes.size(), [&](Index clip) { boxes[clip] = bounder.box_of_clip(model.rig.clips[clip]); });
    return boxes;
}

} // namespace meshc
