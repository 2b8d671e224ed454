#include "formats/export/glb_file.h"

#include "formats/pack/animation.h"
#include "formats/packing/conventions.h"
#include "formats/packing/names.h"

#include <bit>
#include <set>

namespace meshc {
namespace {

void add_channel(std::span<const float> times, std::span<const float> values, Index width, const Json& target,
                 Json& animation, GlbFile& file) {
    const Index input = file.add_floats(times, 1, false), output = file.add_floats(values, width, false);
    animation["channels"].push_back({{"sampler", animation["channels"].size()}, {"target", target}});
    animation["samplers"].push_back({{"input", input}, {"output", output}});
}

void add_node_track(const pack::Pack& pack, const pack::Model& model, const pack::Track& track, Index first_node,
                    Json& animation, GlbFile& file) {
    const Index width = track.property == pack::Property::rotation ? 4 : 3;
    std::vector<float> times, values;
    for (const pack::Key& key : pack.keys[track.keys]) {
        times.push_back(key.time);
        const pack::Float4 value =
            (model.flags & pack::Model::right_handed) != 0 ? key.value : pack::in_other_hand(track.property, key.value);
        append(values, std::span(value).first(width));
    }
    add_channel(times, values, width, {{"node", first_node + track.target}, {"path", pack::name_of(track.property)}},
                animation, file);
}

} // namespace

void GlbSkin::adopt(Channel& joints, Channel& weights, GlbFile& file) {
    for (std::size_t at = 0; at < joints.values.size(); ++at) {
        const pack::Joint& joint =
            pack_.joints[std::min(static_cast<Index>(joints.values[at]), pack_.joints.size() - 1)];
        const auto [entry, is_new] = numbers_.try_emplace({joint.node, joint.inverse_bind}, count_of(nodes_));
        if (is_new) {
            Index node = first_node_ + joint.node;
            if (std::find(nodes_.begin(), nodes_.end(), node) != nodes_.end()) { // A skin names each node once.
                const Index child = file.add("nodes", Json::object());
                file.root["nodes"][std::exchange(node, child)]["children"].push_back(child);
            }
            nodes_.push_back(node);
            append(inverse_binds_, std::bit_cast<std::array<float, 16>>(
                                       glm::mat4(with_z_negated(pack::node_transform(model_, joint.inverse_bind)))));
        }
        weights.values[at] = weights.values[at] < 1e-3F ? 0 : weights.values[at];
        joints.values[at] = weights.values[at] == 0 ? 0 : static_cast<float>(entry->second);
    }
    for (Vec4& row : weights.as<Vec4>())
        row = row == Vec4(0) ? Vec4(1, 0, 0, 0) : row / (row.x + row.y + row.z + row.w);
}

Index GlbSkin::write(GlbFile& file) const {
    const Index matrices = file.add_floats(inverse_binds_, 16, false);
    return file.add("skins", {{"joints", nodes_}, {"inverseBindMatrices", matrices}});
}

void add_clips(const pack::Pack& pack, const pack::Model& model, Index first_node,
               const std::map<Index, std::vector<Index>>& morphs_of_nodes, GlbFile& file) {
    for (const pack::Clip& clip : pack.clips[model.clips]) {
        Json animation = {{"name", pack.text(clip.name)}, {"channels", Json::array()}};
        std::set<float> weight_times; // glTF keys all the weights of a mesh together.
        for (const pack::Track& track : pack.tracks[clip.tracks]) {
            if (track.property != pack::Property::weight)
                add_node_track(pack, model, track, first_node, animation, file);
            else
                for (const pack::Key& key : pack.keys[track.keys])
                    weight_times.insert(key.time);
        }
        std::map<Index, std::vector<float>> weights;
        for (const float time : weight_times) {
            const pack::Frame frame = pack::sample_clip(pack, model, &clip, time);
            for (const auto& [node, morphs] : morphs_of_nodes)
                for (const Index morph : morphs)
                    weights[node].push_back(frame.morph_weights[morph]);
        }
        for (const auto& [node, values] : weights)
            add_channel(std::vector(weight_times.begin(), weight_times.end()), values, 1,
                        {{"node", node}, {"path", "weights"}}, animation, file);
        if (!animation["channels"].empty())
            file.add("animations", animation);
    }
}

} // namespace meshc
