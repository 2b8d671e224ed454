#include "formats/export/glb_rig.h"

#include "formats/pack/animation.h"
#include "formats/packing/conventions.h"
#include "formats/packing/names.h"
#include "formats/support/assert.h"

#include <algorithm>
#include <bit>
#include <set>

namespace meshc {
namespace {

/// Weights are multiples of 1/255, so one below this is only the rounding error of the layout that stores them.
constexpr float min_exported_weight = 1e-3F;

/// The keys of one animated property of one glTF node.
struct GlbTrack {
    Index node = 0;
    std::string_view path; ///< glTF's name for the property.
    std::vector<float> times{};
    std::vector<float> values{};
    Index width = 1; ///< Floats per element of the values' accessor.
};

void add_track(const GlbTrack& track, Json& animation, GlbFile& file) {
    Json channel;
    channel["sampler"] = animation["channels"].size();
    channel["target"]["node"] = track.node;
    channel["target"]["path"] = track.path;
    animation["channels"].push_back(std::move(channel));

    Json sampler;
    sampler["input"] = file.add_floats(track.times, 1);
    sampler["output"] = file.add_floats(track.values, track.width);
    animation["samplers"].push_back(std::move(sampler));
}

/// A translation, rotation or scale, in right-handed space.
GlbTrack transform_track(const pack::Pack& pack, const pack::Model& model, const pack::Track& track, Index first_node) {
    MESHC_ASSERT(track.property != pack::Property::weight);
    GlbTrack result{.node = first_node + track.target, .path = pack::name_of(track.property)};
    result.width = track.property == pack::Property::rotation ? 4 : 3;
    for (const pack::Key& key : pack.keys[track.keys]) {
        pack::Float4 value = key.value;
        if ((model.flags & pack::Model::right_handed) == 0)
            value = pack::flip_handedness(track.property, value);
        result.times.push_back(key.time);
        append(result.values, std::span(value).first(result.width));
    }
    return result;
}

/// glTF keys all the morph weights of a mesh together, so each is sampled wherever any has a key.
std::vector<GlbTrack> weight_tracks(const pack::Pack& pack, const pack::Model& model, const pack::Clip& clip,
                                    const MorphsByNode& morphs_by_node) {
    std::set<float> times;
    for (const pack::Track& track : pack.tracks[clip.tracks])
        if (track.property == pack::Property::weight)
            for (const pack::Key& key : pack.keys[track.keys])
                times.insert(key.time);
    if (times.empty())
        return {};

    std::vector<GlbTrack> tracks;
    for (const auto& [node, morphs] : morphs_by_node)
        tracks.push_back({.node = node, .path = "weights", .times = {times.begin(), times.end()}});
    for (const float time : times) {
        const pack::Frame frame = pack::sample_clip(pack, model, &clip, time);
        for (GlbTrack& track : tracks)
            for (const Index morph : morphs_by_node.at(track.node))
                track.values.push_back(frame.morph_weights[morph]);
    }
    return tracks;
}

} // namespace

Index GlbSkin::index_of(const pack::Joint& joint, GlbFile& file) {
    const auto [entry, is_new] = indices_.try_emplace({joint.node, joint.inverse_bind}, count_of(nodes_));
    if (!is_new)
        return entry->second;

    // A skin may name each node once, so a second matrix for a node is bound to a new child of it.
    Index node = first_node_ + joint.node;
    if (std::find(nodes_.begin(), nodes_.end(), node) != nodes_.end()) {
        const Index child = file.add("nodes", Json::object());
        file.add_child(node, child);
        node = child;
    }
    nodes_.push_back(node);

    const glm::mat4 inverse_bind(with_z_negated(pack::node_transform(model_, joint.inverse_bind)));
    append(inverse_binds_, std::bit_cast<std::array<float, 16>>(inverse_bind));
    return entry->second;
}

void GlbSkin::adopt(Channel& joints, Channel& weights, GlbFile& file) {
    MESHC_ASSERT(joints.values.size() == weights.values.size() && !pack_.joints.empty());
    for (std::size_t slot = 0; slot < joints.values.size(); ++slot) {
        const Index record = std::min(static_cast<Index>(joints.values[slot]), pack_.joints.size() - 1);
        joints.values[slot] = static_cast<float>(index_of(pack_.joints[record], file));
        if (weights.values[slot] < min_exported_weight) { // glTF wants joint 0 in an unused slot.
            weights.values[slot] = 0;
            joints.values[slot] = 0;
        }
    }
    for (Vec4& row : weights.as<Vec4>()) {
        if (row == Vec4(0))
            row = Vec4(1, 0, 0, 0);
        else
            row /= row.x + row.y + row.z + row.w;
    }
}

Index GlbSkin::write(GlbFile& file) const {
    MESHC_ASSERT(!empty() && inverse_binds_.size() == 16 * nodes_.size());
    Json skin;
    skin["joints"] = nodes_;
    skin["inverseBindMatrices"] = file.add_floats(inverse_binds_, 16);
    return file.add("skins", std::move(skin));
}

void add_glb_clips(const pack::Pack& pack, const pack::Model& model, Index first_node,
                   const MorphsByNode& morphs_by_node, GlbFile& file) {
    for (const pack::Clip& clip : pack.clips[model.clips]) {
        Json animation;
        animation["name"] = pack.text(clip.name);
        animation["channels"] = Json::array();
        for (const pack::Track& track : pack.tracks[clip.tracks])
            if (track.property != pack::Property::weight)
                add_track(transform_track(pack, model, track, first_node), animation, file);
        for (const GlbTrack& track : weight_tracks(pack, model, clip, morphs_by_node))
            add_track(track, animation, file);
        if (!animation["channels"].empty())
            file.add("animations", std::move(animation));
    }
}

} // namespace meshc
