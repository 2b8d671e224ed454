#include "lib/compile/assemble/node_hulls.h"

#include "lib/compile/assemble/bounds.h"

#include <unordered_map>

namespace meshc {
namespace {

/// How far a track takes a morph's weight below and above its rest weight.
struct WeightSwing {
    float down = 0;
    float up = 0;
};

WeightSwing swing_of(const Track& track, float rest_weight) {
    WeightSwing swing;
    for (const pack::Key& key : track.keys) {
        swing.down = std::min(swing.down, key.value[0] - rest_weight);
        swing.up = std::max(swing.up, key.value[0] - rest_weight);
    }
    return swing;
}

void attach_box(const Box& box, Index node, const Transform& into_node, HullPoints& points) {
    if (box.empty())
        return;
    BoxCorners corners = corners_of(box);
    apply_transform(into_node, corners);
    append(points[node], corners);
}

} // namespace

void NodeHulls::read_morphs(Index mesh) {
    const Vertices& vertices = model_.meshes[mesh].vertices;
    Array<Vec3>& positions = rest_positions_[mesh];
    positions = vertices.positions;
    for (const Channel& channel : vertices.channels) {
        if (channel.kind != ChannelKind::morph_position)
            continue;
        MovedVertices moved{.mesh = mesh, .offsets = channel.as<Vec3>()};
        for (Index vertex = 0; vertex < vertices.size(); ++vertex) {
            if (moved.offsets[vertex] == Vec3(0))
                continue;
            positions[vertex] += moved.offsets[vertex] * model_.rig.morphs[channel.set].rest_weight;
            moved.vertices.push_back(vertex);
        }
        moved_[channel.set].push_back(std::move(moved));
    }
}

template <class BoxOf>
void NodeHulls::add_vertices(Index mesh, std::span<const Index> vertices, const BoxOf& box_of, Boxes& boxes) const {
    const Channel* joints = find_channel(model_.meshes[mesh].vertices.channels, ChannelKind::joints);
    if (joints == nullptr) {
        Box& mesh_box = boxes.rigid_meshes[mesh];
        for (const Index vertex : vertices)
            mesh_box.add(box_of(vertex));
        return;
    }
    for (const Index vertex : vertices) {
        const Box box = box_of(vertex);
        for (const float joint : std::span(joints->row(vertex), joints->width))
            boxes.joints[static_cast<Index>(joint)].add(box);
    }
}

NodeHulls::NodeHulls(const CompiledModel& model, std::span<const Transform> rest_frames)
    : model_(model), rest_frames_(rest_frames), rest_positions_(model.meshes.size()), moved_(model.rig.morphs.size()) {
    Boxes boxes;
    for (Index mesh = 0; mesh < model.meshes.size(); ++mesh) {
        read_morphs(mesh);
        const Array<Vec3>& positions = rest_positions_[mesh];
        const auto box_of = [&](Index vertex) { return Box{positions[vertex], positions[vertex]}; };
        add_vertices(mesh, numbers_below(positions.size()), box_of, boxes);
    }
    rest_points_ = corners_by_node(boxes);
}

HullPoints NodeHulls::morphed_by(const Clip& clip) const {
    // By mesh, then by vertex: every position that the weights can give it.
    std::map<Index, std::unordered_map<Index, Box>> reaches;
    for (const Track& track : clip.tracks) {
        if (track.property != pack::Property::weight)
            continue;
        const WeightSwing swing = swing_of(track, model_.rig.morphs[track.target].rest_weight);
        for (const MovedVertices& moved : moved_[track.target]) {
            std::unordered_map<Index, Box>& mesh_reaches = reaches[moved.mesh];
            for (const Index vertex : moved.vertices) {
                const Vec3 rest = rest_positions_[moved.mesh][vertex];
                const Vec3 offset = moved.offsets[vertex];
                Box& reach = mesh_reaches.try_emplace(vertex, Box{rest, rest}).first->second;
                reach.min += glm::min(offset * swing.down, offset * swing.up);
                reach.max += glm::max(offset * swing.down, offset * swing.up);
            }
        }
    }

    Boxes boxes; // They do not depend on the order in which vertices are added.
    for (const auto& [mesh, mesh_reaches] : reaches) {
        Array<Index> vertices;
        for (const auto& [vertex, reach] : mesh_reaches)
            vertices.push_back(vertex);
        const auto box_of = [&all = mesh_reaches](Index vertex) { return all.at(vertex); };
        add_vertices(mesh, vertices, box_of, boxes);
    }
    return corners_by_node(boxes);
}

HullPoints NodeHulls::corners_by_node(const Boxes& boxes) const {
    HullPoints points;
    for (const auto& [mesh, box] : boxes.rigid_meshes) {
        for (const Use& use : model_.meshes[mesh].uses) {
            Transform into_node = use.transform;
            if (use.node != no_index)
                into_node = inverse_or_identity(rest_frames_[use.node]) * use.transform;
            attach_box(box, use.node, into_node, points);
        }
    }
    for (const auto& [index, box] : boxes.joints) {
        const Joint& joint = model_.rig.joints[index];
        attach_box(box, joint.node, joint.inverse_bind, points);
    }
    return points;
}

} // namespace meshc
