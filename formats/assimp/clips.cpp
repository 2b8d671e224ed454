#include "formats/assimp/convert.h"
#include "formats/scene/trs.h"
#include "formats/support/assert.h"
#include "formats/support/limits.h"

namespace meshc::assimp {
namespace {

using pack::Property;
using Keys = std::vector<pack::Key>;

constexpr std::size_t index_of(Property property) {
    return static_cast<std::size_t>(property);
}

/// The keys of each of `motion_properties`.
using NodeKeys = std::array<Keys, motion_properties.size()>;

/// What Assimp's documentation suggests where a file states no rate.
constexpr double default_ticks_per_second = 25;

/// Finite, and within the limit for coordinates.
bool is_usable_key(float time, const pack::Float4& value) {
    return limits::is_in_range(time) && std::all_of(value.begin(), value.end(), limits::is_in_range);
}

/// The morphs of the node that a channel names, or null if it has none.
const std::vector<Index>* morphs_of_channel(const aiMeshMorphAnim& channel, const SourceNodes& origins,
                                            const NodeMorphs& node_morphs) {
    for (const auto& [node, morphs] : node_morphs)
        if (origins[node]->mName == channel.mName)
            return &morphs;
    return nullptr;
}

class ClipConverter {
public:
    ClipConverter(const Source& source, const aiAnimation& from)
        : source_(source), from_(from),
          ticks_per_second_(from.mTicksPerSecond > 0 ? from.mTicksPerSecond : default_ticks_per_second) {
        for (const aiNodeAnim* channel : std::span(from.mChannels, from.mNumChannels))
            unmatched_channels_.emplace(channel->mNodeName.C_Str(), channel);
    }

    Clip convert(const SourceNodes& origins, const NodeMorphs& node_morphs) {
        for (Index node = 0; node < origins.size(); ++node)
            add_node_tracks(node, *origins[node]);
        for (const auto& [name, channel] : unmatched_channels_)
            warn_left_out(fmt::format("a track for \"{}\", which is no node", source_.decode(channel->mNodeName)));
        for (const aiMeshMorphAnim* channel : std::span(from_.mMorphMeshChannels, from_.mNumMorphMeshChannels))
            add_weight_tracks(*channel, origins, node_morphs);
        if (from_.mNumMeshChannels > 0)
            warn_left_out("tracks that swap whole meshes");
        for (Track& track : clip_.tracks)
            cut_at_zero(track.property, track.keys);
        return std::move(clip_);
    }

private:
    void warn_left_out(const std::string& what) const {
        source_.diagnostics.warn(
            "rig-left-out", fmt::format("clip \"{}\" has {}; that is left out", source_.decode(from_.mName), what));
    }

    /// Leaves out a key that is no later than the one before.
    void add_key(double ticks, const pack::Float4& value, Keys& keys) {
        const auto time = static_cast<float>(ticks / ticks_per_second_);
        if (!is_usable_key(time, value)) {
            warn_left_out("keys that are not finite");
            return;
        }
        if (keys.empty() || time > keys.back().time)
            keys.push_back({time, value});
        clip_.duration = std::max(clip_.duration, time);
    }

    /// In left-handed space. A property with no keys gets one, with its value at rest.
    NodeKeys keys_of(const aiNodeAnim& channel, const aiNode& node) {
        NodeKeys keys;
        for (const aiVectorKey& key : std::span(channel.mPositionKeys, channel.mNumPositionKeys))
            add_key(key.mTime, {key.mValue.x, key.mValue.y, -key.mValue.z, 0}, keys[index_of(Property::translation)]);
        for (const aiQuatKey& key : std::span(channel.mRotationKeys, channel.mNumRotationKeys)) {
            const Vec4 rotation = glm::normalize(Vec4(-key.mValue.x, -key.mValue.y, key.mValue.z, key.mValue.w));
            add_key(key.mTime, {rotation.x, rotation.y, rotation.z, rotation.w}, keys[index_of(Property::rotation)]);
        }
        for (const aiVectorKey& key : std::span(channel.mScalingKeys, channel.mNumScalingKeys))
            add_key(key.mTime, {key.mValue.x, key.mValue.y, key.mValue.z, 0}, keys[index_of(Property::scale)]);

        const pack::Motion rest = to_motion(convert_transform(node.mTransformation));
        for (const Property property : motion_properties)
            if (keys[index_of(property)].empty())
                keys[index_of(property)].push_back({0, rest[index_of(property)]});
        return keys;
    }

    void add_node_tracks(Index node, const aiNode& from) {
        const auto channel = unmatched_channels_.extract(from.mName.C_Str());
        if (!channel)
            return;
        NodeKeys keys = keys_of(*channel.mapped(), from);
        for (const Property property : motion_properties)
            clip_.tracks.push_back({.property = property, .target = node, .keys = std::move(keys[index_of(property)])});
    }

    void add_weight_tracks(const aiMeshMorphAnim& channel, const SourceNodes& origins, const NodeMorphs& node_morphs) {
        const std::vector<Index>* const morphs = morphs_of_channel(channel, origins, node_morphs);
        if (morphs == nullptr) {
            warn_left_out(
                fmt::format("morph weights for \"{}\", which has no morphs of its own", source_.decode(channel.mName)));
            return;
        }
        std::map<Index, Keys> keys_by_morph;
        for (const aiMeshMorphKey& key : std::span(channel.mKeys, channel.mNumKeys)) {
            for (unsigned entry = 0; entry < key.mNumValuesAndWeights; ++entry) {
                const unsigned anim_mesh = key.mValues[entry];
                if (anim_mesh >= morphs->size())
                    continue;
                const Index morph = (*morphs)[anim_mesh];
                const auto weight = static_cast<float>(key.mWeights[entry]);
                add_key(key.mTime, {weight, 0, 0, 0}, keys_by_morph[morph]);
            }
        }
        for (auto& [morph, keys] : keys_by_morph)
            if (!keys.empty())
                clip_.tracks.push_back({.property = Property::weight, .target = morph, .keys = std::move(keys)});
    }

    const Source& source_;
    const aiAnimation& from_;
    double ticks_per_second_;
    std::map<std::string, const aiNodeAnim*> unmatched_channels_; ///< By name, until their node is found.
    Clip clip_;
};

} // namespace

void convert_clips(const Source& source, const SourceNodes& origins, const NodeMorphs& node_morphs, Scene& scene) {
    for (const aiAnimation* from : std::span(source.scene.mAnimations, source.scene.mNumAnimations)) {
        Clip clip = ClipConverter(source, *from).convert(origins, node_morphs);
        clip.name = from->mName.length > 0 ? source.decode(from->mName) : std::to_string(scene.rig.clips.size());
        if (!clip.tracks.empty())
            scene.rig.clips.push_back(std::move(clip));
    }
}

} // namespace meshc::assimp
