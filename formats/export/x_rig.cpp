#include "formats/export/x_rig.h"

#include "formats/export/rest_holds.h"
#include "formats/pack/animation.h"
#include "formats/packing/conventions.h"
#include "formats/packing/rest_tracks.h"
#include "formats/scene/trs.h"
#include "formats/support/groups.h"

#include <algorithm>
#include <bit>

namespace meshc {
namespace {

/// What D3DX assumes of a file that states none. The usual frame rates all divide it.
constexpr Index ticks_per_second = 4800;

/// About 50 MB of text. The format has no morphs.
constexpr HoldAllowance x_hold_allowance = {.nodes = 200'000, .morphs = 0};

constexpr std::string_view skin_templates = R"(template XSkinMeshHeader {
 <3cf169ce-ff7c-44ab-93c0-f78f62d172e2>
 WORD nMaxSkinWeightsPerVertex;
 WORD nMaxSkinWeightsPerFace;
 WORD nBones;
}
template SkinWeights {
 <6f0d123b-bad2-4167-a0d0-80224f25fabb>
 STRING transformNodeName;
 DWORD nWeights;
 array DWORD vertexIndices[nWeights];
 array FLOAT weights[nWeights];
 Matrix4x4 matrixOffset;
})";

constexpr std::string_view ticks_template = R"(template AnimTicksPerSecond {
 <9e415a43-7ba6-4a73-8743-b73d47e88476>
 DWORD AnimTicksPerSecond;
})";

/// As an AnimationKey numbers them.
enum class XKeyType : Index { rotation = 0, scale = 1, position = 2 };

struct XKey {
    std::int64_t tick;
    pack::Float4 value;
};

std::int64_t to_tick(float seconds) {
    constexpr double max_tick = std::numeric_limits<std::int32_t>::max();
    return static_cast<std::int64_t>(std::clamp(std::round(double{seconds} * ticks_per_second), 0.0, max_tick));
}

/// The track's keys at rising ticks, from 0 to the clip's end, since a set is as long as its keys.
std::vector<XKey> keys_at_ticks(const pack::Table<pack::Key>& keys, pack::Property property, float duration) {
    const std::vector<pack::Key> stored(keys.begin(), keys.end());
    const std::vector<pack::Key> timed = cut_keys(stored, property, duration);

    // Two keys in one tick make a step. The earlier moves back a tick, so that the step is over at its own time.
    std::vector<XKey> ticked;
    for (auto key = timed.rbegin(); key != timed.rend(); ++key) {
        const std::int64_t nearest = to_tick(key->time);
        const std::int64_t tick = ticked.empty() ? nearest : std::min(nearest, ticked.back().tick - 1);
        if (tick >= 0 && tick >= nearest - 1)
            ticked.push_back({tick, key->value});
    }
    std::reverse(ticked.begin(), ticked.end());
    return ticked;
}

/// A rotation key is w, x, y, z of the conjugate. Each takes the sign nearer to the one before, for programs that
/// interpolate without checking.
void convert_rotations(std::vector<XKey>& keys) {
    Vec4 previous(1, 0, 0, 0);
    for (XKey& key : keys) {
        const auto [x, y, z, w] = key.value;
        const Vec4 conjugate(w, -x, -y, -z);
        previous = glm::dot(conjugate, previous) < 0 ? -conjugate : conjugate;
        key.value = std::bit_cast<pack::Float4>(previous);
    }
}

void write_keys(XKeyType type, const std::vector<XKey>& keys, XWriter& writer) {
    const std::size_t width = type == XKeyType::rotation ? 4 : 3;
    writer.open("AnimationKey");
    writer.line().put(static_cast<Index>(type)).put(";");
    writer.counted_elements(keys.size(), [&](std::size_t index) {
        writer.put(static_cast<std::size_t>(keys[index].tick)).put(";").put(width).put(";");
        writer.put_floats({keys[index].value.data(), width}, ',').put(";");
    });
    writer.close();
}

void write_track(const pack::Model& model, pack::Property property, const pack::Table<pack::Key>& stored,
                 float duration, XWriter& writer) {
    std::vector<XKey> keys = keys_at_ticks(stored, property, duration);
    if ((model.flags & pack::Model::right_handed) != 0)
        for (XKey& key : keys)
            key.value = pack::flip_handedness(property, key.value);

    if (property == pack::Property::rotation) {
        convert_rotations(keys);
        write_keys(XKeyType::rotation, keys, writer);
    } else {
        write_keys(property == pack::Property::scale ? XKeyType::scale : XKeyType::position, keys, writer);
    }
}

void open_animation(std::string_view frame, XWriter& writer) {
    writer.open("Animation");
    writer.line().put("{ ").put(frame).put(" }");
}

/// Holds the root still, so that a clip that moves no node keeps its number and its length.
void write_still_animation(std::string_view root, float duration, XWriter& writer) {
    std::vector<XKey> keys{{0, {}}};
    if (to_tick(duration) > 0)
        keys.push_back({to_tick(duration), {}});
    open_animation(root, writer);
    write_keys(XKeyType::position, keys, writer);
    writer.close();
}

void write_hold(const pack::Model& model, std::string_view frame, const pack::Motion& rest, float duration,
                XWriter& writer) {
    open_animation(frame, writer);
    for (const pack::Property property : motion_properties) {
        const pack::Key key{.time = 0, .value = rest[static_cast<std::size_t>(property)]};
        write_track(model, property, pack::key_table({&key, 1}), duration, writer);
    }
    writer.close();
}

void write_animations(const pack::Pack& pack, const pack::Model& model, const pack::Clip& clip, const RestHolds& holds,
                      const XRigNames& names, XWriter& writer) {
    std::map<Index, std::vector<const pack::Track*>> tracks_by_node;
    for (const pack::Track& track : pack.tracks[clip.tracks])
        if (track.property != pack::Property::weight)
            tracks_by_node[model.nodes.first + track.target].push_back(&track);

    if (tracks_by_node.empty())
        write_still_animation(names.root, clip.duration, writer);
    for (const auto& [node, tracks] : tracks_by_node) {
        open_animation(names.frames[node], writer);
        for (const pack::Track* track : tracks)
            write_track(model, track->property, pack.keys[track->keys], clip.duration, writer);
        writer.close();
    }
    for (const auto& [node, rest] : holds.nodes_of(clip))
        if (!has_shear(rest)) // Keys cannot express shear, but the frame's own matrix does.
            write_hold(model, names.frames[model.nodes.first + node], rest.motion, clip.duration, writer);
}

void write_model_frames(const pack::Pack& pack, const pack::Model& model, const XRigNames& names, XWriter& writer) {
    const pack::Table<pack::Node> nodes = pack.nodes[model.nodes];
    const Index root = nodes.size();
    Array<Index> parents;
    for (const pack::Node& node : nodes)
        parents.push_back(node.parent == pack::none ? root : node.parent);
    const Groups children = group_by(parents, root + 1);

    // Depth first, without recursion. `no_index` stands for the end of a frame.
    std::vector<Index> pending(children[root].rbegin(), children[root].rend());
    while (!pending.empty()) {
        const Index node = pending.back();
        pending.pop_back();
        if (node == no_index) {
            writer.close();
            continue;
        }
        open_x_frame(names.frames[model.nodes.first + node], pack::node_transform(model, nodes[node].local), writer);
        pending.push_back(no_index);
        pending.insert(pending.end(), children[node].rbegin(), children[node].rend());
    }
}

} // namespace

void write_x_templates(const pack::Pack& pack, const XMesh& mesh, XWriter& writer) {
    if (!mesh.bones.empty())
        writer.line().put(skin_templates);
    if (!pack.clips.empty())
        writer.line().put(ticks_template);
}

void open_x_frame(std::string_view name, const Transform& transform, XWriter& writer) {
    writer.open("Frame", name);
    writer.open("FrameTransformMatrix");
    writer.line().put_matrix(transform);
    writer.close();
}

void write_x_frames(const pack::Pack& pack, const XRigNames& names, XWriter& writer) {
    for (const pack::Model& model : pack.models)
        write_model_frames(pack, model, names, writer);
}

void write_x_skin(const XMesh& mesh, const XRigNames& names, XWriter& writer) {
    if (mesh.bones.empty())
        return;
    writer.open("XSkinMeshHeader");
    writer.line().put(mesh.max_bones_per_vertex).put(";");
    writer.line().put(mesh.max_bones_per_face).put(";");
    writer.line().put(mesh.bones.size()).put(";");
    writer.close();

    for (const XBone& bone : mesh.bones) {
        writer.open("SkinWeights");
        writer.line().put("\"").put(bone.node == pack::none ? names.root : names.frames[bone.node]).put("\";");
        writer.counted_elements(bone.vertices.size(), [&](std::size_t index) { writer.put(bone.vertices[index]); });
        writer.line().put_floats(bone.weights, ',');
        writer.line().put_matrix(bone.offset);
        writer.close();
    }
}

void write_x_clips(const pack::Pack& pack, const XRigNames& names, XWriter& writer, Diagnostics& diagnostics) {
    if (pack.clips.empty())
        return;
    writer.open("AnimTicksPerSecond");
    writer.line().put(ticks_per_second).put(";");
    writer.close();

    for (const pack::Model& model : pack.models) {
        const RestHolds holds(pack, model, x_hold_allowance);
        if (!holds.holds_all_nodes())
            warn_of_missing_holds(pack, model, diagnostics);
        for (Index clip = model.clips.first; clip < model.clips.first + model.clips.count; ++clip) {
            writer.open("AnimationSet", names.clips[clip]);
            write_animations(pack, model, pack.clips[clip], holds, names, writer);
            writer.close();
        }
    }
}

} // namespace meshc
