// A skinned vertex is a weighted mean of where its joints would each put it. So it lies within the hull of the
// boxes that the joints carry, each round the vertices that it moves.
#include "lib/compile/assemble/clip_bounds.h"

#include "formats/packing/conventions.h"
#include "formats/scene/trs.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/assemble/bounds.h"

#include <set>

namespace meshc {
namespace {

constexpr float samples_a_second = 60;
constexpr float most_even_samples = 4096;

/// Points that move with a node, in its space.
struct Carried {
    Index node;
    Array<Vec3> corners;
};

/// The least and the greatest weight of each morph.
std::vector<Vec2> weight_ranges(const Rig& rig, const Clip& clip) {
    std::vector<Vec2> ranges;
    for (const Morph& morph : rig.morphs)
        ranges.emplace_back(morph.rest_weight);
    for (const Track& track : clip.tracks)
        for (const pack::Key& key :
             track.property == pack::Property::weight ? track.keys : std::span<const pack::Key>{})
            ranges[track.target] = {std::min(ranges[track.target].x, key.value[0]),
                                    std::max(ranges[track.target].y, key.value[0])};
    return ranges;
}

Box reach_of(const Vertices& vertices, Index vertex, const std::vector<Vec2>& weights) {
    Box box{vertices.positions[vertex], vertices.positions[vertex]};
    for (const Channel& channel : vertices.channels) {
        if (channel.kind == ChannelKind::morph_position) {
            const Vec3 low = channel.as<Vec3>()[vertex] * weights[channel.set].x,
                       high = channel.as<Vec3>()[vertex] * weights[channel.set].y;
            box = {box.min + glm::min(low, high), box.max + glm::max(low, high)};
        }
    }
    return box;
}

std::vector<Carried> carried_boxes(const CompiledModel& model, const Clip& clip) {
    const std::vector<Vec2> weights = weight_ranges(model.rig, clip);
    const std::vector<Transform> frames = model_transforms(model.nodes);
    std::vector<Carried> carried;
    const auto carry = [&](Index node, const Transform& into_node, const Box& box) {
        if (!box.empty())
            apply_transform(into_node, carried.emplace_back(Carried{node, corners_of(box)}).corners);
    };
    std::vector<Box> of_joints(model.rig.joints.size());
    for (const CompiledMesh& mesh : model.meshes) {
        const Channel* joints = find_channel(mesh.vertices.channels, ChannelKind::joints);
        Box rigid;
        for (Index vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
            const Box reach = reach_of(mesh.vertices, vertex, weights);
            for (Index slot = 0; slot < 4; ++slot)
                (joints != nullptr ? of_joints[static_cast<Index>(joints->row(vertex)[slot])] : rigid).add(reach);
        }
        for (const Use& use : mesh.uses)
            carry(use.node,
                  use.node == no_index ? use.transform : inverse_or_identity(frames[use.node]) * use.transform, rigid);
    }
    for (Index joint = 0; joint < of_joints.size(); ++joint)
        carry(model.rig.joints[joint].node, model.rig.joints[joint].inverse_bind, of_joints[joint]);
    return carried;
}

std::vector<Transform> frames_at(const std::vector<Node>& nodes, const Clip& clip, float time) {
    std::map<Index, pack::Motion> motions;
    for (const Track& track : clip.tracks)
        if (track.property != pack::Property::weight)
            motions[track.target][static_cast<std::size_t>(track.property)] =
                sample_keys(track.keys, track.property, time);
    std::vector<Transform> frames;
    for (const Node& node : nodes) {
        const auto motion = motions.find(count_of(frames));
        const Transform local =
            motion != motions.end() ? pack::to_transform(pack::to_matrix(motion->second)) : node.local;
        frames.push_back(node.parent == no_index ? local : frames[node.parent] * local);
    }
    return frames;
}

Box box_through(const CompiledModel& model, const Clip& clip) {
    std::set<float> times{0};
    for (const Track& track : clip.tracks)
        for (const pack::Key& key : track.keys)
            times.insert(key.time);
    const auto steps = static_cast<int>(std::clamp(clip.duration * samples_a_second, 32.0F, most_even_samples));
    for (int step = 0; step < steps; ++step)
        times.insert(clip.duration * static_cast<float>(step) / static_cast<float>(steps));

    const std::vector<Carried> carried = carried_boxes(model, clip);
    Array<Vec3> earlier(8 * carried.size());
    Box box;
    for (const float time : times) {
        const std::vector<Transform> frames = frames_at(model.nodes, clip, time);
        for (std::size_t at = 0; at < earlier.size(); ++at) {
            const auto& [node, corners] = carried[at / 8];
            const Vec3 place = node == no_index ? corners[at % 8] : transform_point(frames[node], corners[at % 8]);
            // Between two samples, an arc of up to half a turn strays no more than half its chord.
            const float stray = time == 0 ? 0 : glm::distance(place, earlier[at]) / 2;
            box.add(Box{place - stray, place + stray});
            box.add(time == 0 ? Box{} : Box{earlier[at] - stray, earlier[at] + stray});
            earlier[at] = place;
        }
    }
    return box;
}

} // namespace

std::vector<Box> clip_boxes(const CompiledModel& model) {
    std::vector<Box> boxes(model.rig.clips.size());
    parallel_tasks(boxes.size(), [&](Index clip) { boxes[clip] = box_through(model, model.rig.clips[clip]); });
    return boxes;
}

} // namespace meshc
