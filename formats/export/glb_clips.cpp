#include "formats/export/glb_clips.h"

#include "formats/packing/conventions.h"
#include "formats/packing/names.h"
#include "formats/packing/rest_tracks.h"
#include "formats/scene/trs.h"

#include <set>

namespace meshc {
namespace {

/// The keys of one animated property of one glTF node.
struct GlbTrack {
    Index node = 0;
    std::string_view path; ///< glTF's name for the property.
    std::vector<float> times{};
    std::vector<float> values{};
    Index width = 1; ///< Floats per element of the values' accessor.
};

class GlbClipWriter {
public:
    GlbClipWriter(const pack::Pack& pack, const pack::Model& model, Index root, const MorphsByNode& morphs_by_node,
                  GlbFile& file)
        : pack_(pack), model_(model), root_(root), morphs_by_node_(morphs_by_node), file_(file),
          holds_(pack, model, glb_hold_allowance), nodes_by_morph_(model.morphs.count) {
        for (const auto& [node, morphs] : morphs_by_node)
            for (const Index morph : morphs)
                nodes_by_morph_[morph].push_back(node);
    }

    void write(const pack::Clip& clip) {
        std::vector<GlbTrack> tracks = transform_tracks(clip);
        append(tracks, weight_tracks(clip));
        // An animation needs a channel, and is as long as its keys.
        const auto reaches_end = [&](const GlbTrack& track) { return track.times.back() >= clip.duration; };
        if (std::none_of(tracks.begin(), tracks.end(), reaches_end))
            tracks.push_back(still_root_track(clip.duration));

        Json animation;
        animation["name"] = pack_.text(clip.name);
        animation["channels"] = Json::array();
        for (const GlbTrack& track : tracks)
            add_track(track, animation);
        file_.add("animations", std::move(animation));
    }

private:
    /// Equal lists of floats share one.
    Index accessor_of(const std::vector<float>& values, Index width) {
        const auto [entry, is_new] = accessors_.try_emplace({width, values});
        if (is_new)
            entry->second = file_.add_floats(values, width);
        return entry->second;
    }

    void add_track(const GlbTrack& track, Json& animation) {
        Json channel;
        channel["sampler"] = animation["channels"].size();
        channel["target"]["node"] = track.node;
        channel["target"]["path"] = track.path;
        animation["channels"].push_back(std::move(channel));

        Json sampler;
        sampler["input"] = accessor_of(track.times, 1);
        sampler["output"] = accessor_of(track.values, track.width);
        animation["samplers"].push_back(std::move(sampler));
    }

    GlbTrack still_root_track(float duration) const {
        GlbTrack track{.node = root_, .path = pack::name_of(pack::Property::translation), .times = {0}, .width = 3};
        if (duration > 0)
            track.times.push_back(duration);
        track.values.assign(track.times.size() * track.width, 0);
        return track;
    }

    /// A translation, rotation or scale of one of the model's nodes, in right-handed space.
    GlbTrack transform_track(Index node, pack::Property property, const pack::Table<pack::Key>& keys) const {
        GlbTrack track{.node = root_ + 1 + node, .path = pack::name_of(property)};
        track.width = property == pack::Property::rotation ? 4 : 3;
        for (const pack::Key& key : keys) {
            pack::Float4 value = key.value;
            if ((model_.flags & pack::Model::right_handed) == 0)
                value = pack::flip_handedness(property, value);
            track.times.push_back(key.time);
            append(track.values, std::span(value).first(track.width));
        }
        return track;
    }

    std::vector<GlbTrack> transform_tracks(const pack::Clip& clip) const {
        std::vector<GlbTrack> tracks;
        for (const pack::Track& track : pack_.tracks[clip.tracks])
            if (track.property != pack::Property::weight)
                tracks.push_back(transform_track(track.target, track.property, pack_.keys[track.keys]));
        for (const auto& [node, rest] : holds_.nodes_of(clip)) {
            // The glTF node's own transform stands for one that has shear, and its mesh is made to suit that.
            const pack::Matrix& local = pack_.nodes[model_.nodes][node].local;
            const pack::Motion motion = has_shear(rest) ? to_motion(pack::to_transform(local)) : rest.motion;
            for (const pack::Property property : motion_properties) {
                const pack::Key key{.time = 0, .value = motion[static_cast<std::size_t>(property)]};
                tracks.push_back(transform_track(node, property, pack::key_table({&key, 1})));
            }
        }
        return tracks;
    }

    /// glTF keys all the morph weights of a node together, so each is sampled wherever any has a key.
    std::vector<GlbTrack> weight_tracks(const pack::Clip& clip) const {
        std::map<Index, pack::Table<pack::Key>> keys_by_morph;
        for (const pack::Track& track : pack_.tracks[clip.tracks])
            if (track.property == pack::Property::weight)
                keys_by_morph[track.target] = pack_.keys[track.keys];

        std::map<Index, std::set<float>> times_by_node;
        for (const auto& [morph, keys] : keys_by_morph)
            for (const Index node : nodes_by_morph_[morph])
                for (const pack::Key& key : keys)
                    times_by_node[node].insert(key.time);
        for (const Index morph : holds_.morphs_of(clip))
            for (const Index node : nodes_by_morph_[morph])
                times_by_node.try_emplace(node, std::set<float>{0});

        const auto weight_at = [&](Index morph, float time) {
            const auto keys = keys_by_morph.find(morph);
            if (keys == keys_by_morph.end())
                return pack_.morphs[model_.morphs][morph].rest_weight;
            return pack::sample_keys(keys->second, pack::Property::weight, time)[0];
        };
        std::vector<GlbTrack> tracks;
        for (const auto& [node, times] : times_by_node) {
            GlbTrack track{.node = node, .path = "weights", .times = {times.begin(), times.end()}};
            for (const float time : times)
                for (const Index morph : morphs_by_node_.at(node))
                    track.values.push_back(weight_at(morph, time));
            tracks.push_back(std::move(track));
        }
        return tracks;
    }

    const pack::Pack& pack_;
    const pack::Model& model_;
    Index root_;
    const MorphsByNode& morphs_by_node_;
    GlbFile& file_;
    RestHolds holds_;
    std::vector<std::vector<Index>> nodes_by_morph_;
    std::map<std::pair<Index, std::vector<float>>, Index> accessors_; ///< By width and values.
};

} // namespace

void add_glb_clips(const pack::Pack& pack, const pack::Model& model, Index root, const MorphsByNode& morphs_by_node,
                   GlbFile& file) {
    GlbClipWriter writer(pack, model, root, morphs_by_node, file);
    for (const pack::Clip& clip : pack.clips[model.clips])
        writer.write(clip);
}

} // namespace meshc
