#include "lib/compile/clips.h"

#include "formats/packing/conventions.h"
#include "formats/packing/rest_tracks.h"
#include "formats/scene/clip_error.h"
#include "formats/scene/trs.h"
#include "formats/support/system/parallel.h"

#include <bit>
#include <map>
#include <optional>
#include <set>

namespace meshc {
namespace {

using pack::Property;

/// A longer range of keys is split in the middle instead of at its worst key, which could take quadratic time.
constexpr std::size_t max_keys_to_split_at_worst = 256;

/// Rotations half a turn apart have no shorter way round, so rounding would decide which way a reader turns. Dropping
/// keys never leaves a step of more than 120 degrees. This is the cosine of half of that.
constexpr float min_rotation_step_cosine = 0.5F;

/// Indices of keys. Both ends are included.
struct KeyRange {
    std::size_t first;
    std::size_t last;
};

/// The key that interpolation between the range's ends reproduces worst, or nothing if all are within the tolerance.
std::optional<std::size_t> find_worst_key(const Track& track, KeyRange range, float tolerance) {
    const pack::Key& first = track.keys[range.first];
    const pack::Key& last = track.keys[range.last];
    std::optional<std::size_t> worst;
    float max_error = tolerance;
    for (std::size_t index = range.first + 1; index < range.last; ++index) {
        const pack::Key& key = track.keys[index];
        const float t = (key.time - first.time) / (last.time - first.time);
        const pack::Float4 interpolated = pack::mix(track.property, first.value, last.value, t);
        const float error = key_distance(track.property, interpolated, key.value);
        if (error > max_error) {
            max_error = error;
            worst = index;
        }
    }
    return worst;
}

/// Whether the range's ends are rotations too far apart to become neighbours.
bool turns_too_far(const Track& track, KeyRange range) {
    if (track.property != Property::rotation)
        return false;
    const auto first = std::bit_cast<Vec4>(track.keys[range.first].value);
    const auto last = std::bit_cast<Vec4>(track.keys[range.last].value);
    return std::abs(glm::dot(first, last)) < min_rotation_step_cosine;
}

/// A key between the range's ends that must stay, or nothing if all may go.
std::optional<std::size_t> find_cut(const Track& track, KeyRange range, float tolerance) {
    const std::size_t length = range.last - range.first;
    if (length < 2)
        return std::nullopt;
    const std::size_t middle = range.first + length / 2;
    const std::optional<std::size_t> worst = find_worst_key(track, range, tolerance);
    if (worst)
        return length > max_keys_to_split_at_worst ? middle : *worst;
    if (turns_too_far(track, range))
        return middle;
    return std::nullopt;
}

/// The Douglas-Peucker algorithm: keeps the worst key of a range, and repeats on each side of it.
std::vector<bool> find_needed_keys(const Track& track, float tolerance) {
    MESHC_ASSERT(!track.keys.empty());
    std::vector<bool> is_needed(track.keys.size());
    std::vector<KeyRange> pending{{0, track.keys.size() - 1}};
    while (!pending.empty()) {
        const KeyRange range = pending.back();
        pending.pop_back();
        is_needed[range.first] = true;
        is_needed[range.last] = true;

        const std::optional<std::size_t> cut = find_cut(track, range, tolerance);
        if (!cut)
            continue;
        pending.push_back({range.first, *cut});
        pending.push_back({*cut, range.last});
    }
    return is_needed;
}

void reduce_keys(float tolerance, Track& track) {
    const std::vector<bool> is_needed = find_needed_keys(track, tolerance);
    std::vector<pack::Key> keys;
    for (std::size_t index = 0; index < track.keys.size(); ++index)
        if (is_needed[index])
            keys.push_back(track.keys[index]);

    const bool is_constant =
        keys.size() == 2 && key_distance(track.property, keys[0].value, keys[1].value) <= tolerance / 2;
    if (is_constant)
        keys.pop_back();
    track.keys = std::move(keys);
}

std::set<Index> animated_nodes(const Clip& clip) {
    std::set<Index> nodes;
    for (const Track& track : clip.tracks)
        if (track.property != Property::weight)
            nodes.insert(track.target);
    return nodes;
}

/// Adds tracks that hold a node at rest.
void add_rest_tracks(Index node, const Transform& local, Clip& clip) {
    const pack::Motion rest = to_motion(local);
    for (const Property property : motion_properties) {
        const pack::Key key{.time = 0, .value = rest[static_cast<std::size_t>(property)]};
        clip.tracks.push_back({.property = property, .target = node, .keys = {key}});
    }
}

/// Makes every clip animate the same nodes, which release 1.0's `blend` relies on.
void add_missing_tracks(const std::vector<Node>& nodes, std::vector<Clip>& clips) {
    std::set<Index> animated_by_any;
    for (const Clip& clip : clips)
        animated_by_any.merge(animated_nodes(clip));
    for (Clip& clip : clips) {
        const std::set<Index> animated = animated_nodes(clip);
        for (const Index node : animated_by_any)
            if (!animated.contains(node))
                add_rest_tracks(node, nodes[node].local, clip);
    }
}

/// Counts only the first use of each mesh.
double model_diagonal(std::span<const PlacedMesh> meshes) {
    Box box;
    for (const PlacedMesh& placed : meshes)
        for (const Vec3 point : placed.mesh.points)
            box.add(transform_point(placed.uses[0].transform, point));
    return box.empty() ? 0 : glm::length(Vec3d(box.size()));
}

class ClipReducer {
public:
    ClipReducer(double tolerance, const std::vector<Node>& nodes, const Rig& rig, double model_size)
        : tolerance_(tolerance), nodes_(nodes), morphs_(rig.morphs),
          units_(nodes, find_clip_scales(nodes.size(), rig.clips), model_size) {}

    /// Drops the tracks of each node and morph that the clip only holds at rest.
    void drop_rest_tracks(Clip& clip) const {
        std::map<Index, pack::MotionKeys> keys_by_node;
        for (const Track& track : clip.tracks)
            if (track.property != Property::weight)
                keys_by_node[track.target][static_cast<std::size_t>(track.property)] = pack::key_table(track.keys);

        std::set<Index> resting_nodes;
        for (const auto& [index, keys] : keys_by_node) {
            const pack::Matrix rest = pack::to_matrix(nodes_[index].local);
            if (pack::holds_at_rest(keys, rest, tolerance_of(clip), units_.of(Property::translation, index)))
                resting_nodes.insert(index);
        }
        std::erase_if(clip.tracks, [&](const Track& track) {
            if (track.property != Property::weight)
                return resting_nodes.contains(track.target);
            return pack::holds_rest_weight(pack::key_table(track.keys), morphs_[track.target].rest_weight,
                                           tolerance_of(clip));
        });
    }

    void drop_keys(Clip& clip) const {
        for (Track& track : clip.tracks)
            reduce_keys(static_cast<float>(tolerance_of(clip) * units_.of(track.property, track.target)), track);
    }

private:
    /// What sampling has left of it.
    double tolerance_of(const Clip& clip) const {
        return clip.is_sampled ? (1 - sampling_share) * tolerance_ : tolerance_;
    }

    double tolerance_;
    const std::vector<Node>& nodes_;
    std::span<const Morph> morphs_;
    TrackUnits units_;
};

} // namespace

void reduce_clips(const Settings& settings, const std::vector<Node>& nodes, std::span<const PlacedMesh> meshes,
                  Rig& rig) {
    if (rig.clips.empty())
        return;
    if (settings.dense_clips)
        add_missing_tracks(nodes, rig.clips);
    const ClipReducer reducer(settings.clip_tolerance, nodes, rig, model_diagonal(meshes));
    parallel_tasks(rig.clips.size(), [&](Index clip) {
        if (!settings.dense_clips)
            reducer.drop_rest_tracks(rig.clips[clip]);
        reducer.drop_keys(rig.clips[clip]);
    });
}

} // namespace meshc
