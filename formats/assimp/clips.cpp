#include "formats/assimp/convert.h"
#include "formats/pack/animation.h"
#include "formats/packing/conventions.h"
#include "formats/scene/trs.h"
#include "formats/support/limits.h"

#include <set>

namespace meshc::assimp {
namespace {

using pack::Property;
using Keys = std::vector<pack::Key>;
using NodeKeys = std::array<Keys, 3>; ///< Indexed by `Property`.

/// What Assimp's documentation suggests where a file states no rate.
constexpr double default_ticks_a_second = 25;
/// A chain of helper nodes moves along curves between its keys, so it is sampled this much more finely.
constexpr int samples_a_key = 4;

/// Keys before time 0 are a run-up that is not played, but they decide the value at 0.
void cut_at_zero(Property property, Keys& keys) {
    if (keys[0].time >= 0)
        return;
    const pack::Key first{0, sample_keys(keys, property, 0)};
    std::erase_if(keys, [](const pack::Key& key) { return key.time <= 0; });
    keys.insert(keys.begin(), first);
}

class ClipConverter {
public:
    ClipConverter(const Source& source, const aiAnimation& from)
        : source_(source), from_(from),
          rate_(from.mTicksPerSecond > 0 ? from.mTicksPerSecond : default_ticks_a_second) {
        for (const aiNodeAnim* channel : std::span(from.mChannels, from.mNumChannels))
            channels_.emplace(channel->mNodeName.C_Str(), channel);
    }

    Clip convert(const std::vector<NodeOrigin>& origins, const NodeMorphs& node_morphs) {
        for (Index node = 0; node < origins.size(); ++node)
            add_node_tracks(node, origins[node]);
        for (const auto& [name, channel] : channels_)
            warn(fmt::format("a track for \"{}\", which is no node", source_.decode(channel->mNodeName)));
        for (const aiMeshMorphAnim* channel : std::span(from_.mMorphMeshChannels, from_.mNumMorphMeshChannels))
            add_weight_tracks(*channel, origins, node_morphs);
        if (from_.mNumMeshChannels > 0)
            warn("tracks that swap whole meshes");
        for (Track& track : clip_.tracks)
            cut_at_zero(track.property, track.keys);
        return std::move(clip_);
    }

private:
    void warn(const std::string& what) const {
        source_.diagnostics.warn(
            "rig-left-out", fmt::format("clip \"{}\" has {}; that is left out", source_.decode(from_.mName), what));
    }

    /// Leaves out a key that is no later than the one before.
    void add_key(double ticks, const pack::Float4& value, Keys& keys) {
        const auto time = static_cast<float>(ticks / rate_);
        for (const float number : {time, value[0], value[1], value[2], value[3]})
            if (!(std::abs(number) <= limits::coordinate))
                return warn("keys that are not finite");
        if (keys.empty() || time > keys.back().time)
            keys.push_back({time, value});
        clip_.duration = std::max(clip_.duration, time);
    }

    /// In left-handed space. What has no keys stays at rest.
    NodeKeys keys_of(const aiNodeAnim& channel, const aiNode& node) {
        NodeKeys keys;
        for (const aiVectorKey& key : std::span(channel.mPositionKeys, channel.mNumPositionKeys))
            add_key(key.mTime, {key.mValue.x, key.mValue.y, -key.mValue.z, 0}, keys[0]);
        for (const aiQuatKey& key : std::span(channel.mRotationKeys, channel.mNumRotationKeys)) {
            const Vec4 turn = glm::normalize(Vec4(-key.mValue.x, -key.mValue.y, key.mValue.z, key.mValue.w));
            add_key(key.mTime, {turn.x, turn.y, turn.z, turn.w}, keys[1]);
        }
        for (const aiVectorKey& key : std::span(channel.mScalingKeys, channel.mNumScalingKeys))
            add_key(key.mTime, {key.mValue.x, key.mValue.y, key.mValue.z, 0}, keys[2]);
        for (std::size_t property = 0; property < 3; ++property)
            if (keys[property].empty())
                keys[property] = {{0, to_motion(convert_transform(node.mTransformation))[property]}};
        return keys;
    }

    static NodeKeys sample_chain(const NodeOrigin& origin, const std::map<const aiNode*, NodeKeys>& moving) {
        std::set<float> times;
        for (const auto& [link, keys] : moving)
            for (const Keys& track : keys)
                for (std::size_t key = 0; key < track.size(); ++key)
                    for (int step = 0; step < (key == 0 ? 1 : samples_a_key); ++step)
                        times.insert(track[key].time - (step == 0 ? 0
                                                                  : (track[key].time - track[key - 1].time) *
                                                                        static_cast<float>(step) / samples_a_key));
        NodeKeys sampled;
        for (const float time : times) {
            Transform local = origin.before;
            for (const aiNode* link : origin.chain) {
                const auto keys = moving.find(link);
                pack::Motion motion{};
                for (std::size_t property = 0; keys != moving.end() && property < 3; ++property)
                    motion[property] = sample_keys(keys->second[property], static_cast<Property>(property), time);
                local *= keys != moving.end() ? pack::to_transform(pack::to_matrix(motion))
                                              : convert_transform(link->mTransformation);
            }
            for (std::size_t property = 0; property < 3; ++property)
                sampled[property].push_back({time, to_motion(local * origin.after)[property]});
        }
        return sampled;
    }

    void add_node_tracks(Index node, NodeOrigin origin) {
        // A track of an FBX node itself, unlike those of its helpers, holds all that the helpers do at rest.
        if (const std::string name = origin.chain.back()->mName.C_Str(); channels_.contains(name))
            std::erase_if(origin.chain, [&](const aiNode* link) { return is_helper_of(name, *link); });
        std::map<const aiNode*, NodeKeys> moving;
        for (const aiNode* link : origin.chain)
            if (const auto channel = channels_.extract(link->mName.C_Str()))
                moving.emplace(link, keys_of(*channel.mapped(), *link));
        if (moving.empty())
            return;
        const bool is_plain =
            origin.chain.size() == 1 && origin.before == identity_transform && origin.after == identity_transform;
        NodeKeys keys = is_plain ? std::move(moving.begin()->second) : sample_chain(origin, moving);
        for (std::size_t property = 0; property < 3; ++property)
            clip_.tracks.push_back({static_cast<Property>(property), node, std::move(keys[property])});
    }

    void add_weight_tracks(const aiMeshMorphAnim& channel, const std::vector<NodeOrigin>& origins,
                           const NodeMorphs& node_morphs) {
        const std::string_view name = channel.mName.C_Str(); // For FBX, Assimp adds "*0".
        const auto owner = std::find_if(node_morphs.begin(), node_morphs.end(), [&](const auto& entry) {
            const std::string_view node = origins[entry.first].chain.back()->mName.C_Str();
            return name == node || name.substr(0, name.rfind('*')) == node;
        });
        if (owner == node_morphs.end())
            return warn(
                fmt::format("morph weights for \"{}\", which has no morphs of its own", source_.decode(channel.mName)));
        std::map<Index, Keys> tracks;
        for (const aiMeshMorphKey& key : std::span(channel.mKeys, channel.mNumKeys))
            for (unsigned at = 0; at < key.mNumValuesAndWeights; ++at)
                if (key.mValues[at] < owner->second.size())
                    add_key(key.mTime, {static_cast<float>(key.mWeights[at])}, tracks[owner->second[key.mValues[at]]]);
        for (auto& [morph, keys] : tracks)
            if (!keys.empty())
                clip_.tracks.push_back({Property::weight, morph, std::move(keys)});
    }

    const Source& source_;
    const aiAnimation& from_;
    double rate_;
    std::map<std::string, const aiNodeAnim*> channels_; ///< Those whose node has not been met.
    Clip clip_;
};

} // namespace

void convert_clips(const Source& source, const std::vector<NodeOrigin>& origins, const NodeMorphs& node_morphs,
                   Scene& scene) {
    for (const aiAnimation* from : std::span(source.scene.mAnimations, source.scene.mNumAnimations)) {
        Clip clip = ClipConverter(source, *from).convert(origins, node_morphs);
        clip.name = from->mName.length > 0 ? source.decode(from->mName) : std::to_string(scene.rig.clips.size());
        if (!clip.tracks.empty())
            scene.rig.clips.push_back(std::move(clip));
    }
}

} // namespace meshc::assimp
