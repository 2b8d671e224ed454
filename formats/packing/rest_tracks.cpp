#include "formats/packing/rest_tracks.h"

#include "formats/pack/animation.h"
#include "formats/scene/geometry.h"
#include "formats/support/array.h"

#include <algorithm>
#include <bit>
#include <map>

namespace meshc::pack {
namespace {

/// How far rounding alone takes a row of a matrix that is made of keys, as a fraction of the row's length.
constexpr double key_rounding_error = 1e-6;

/// Matrices are compared, since many motions give one transform, and none gives one that has shear.
bool is_near_rest(const Motion& motion, const Matrix& rest, double tolerance, double model_size) {
    constexpr std::size_t translation_row = 3;
    const Matrix matrix = to_matrix(motion);
    for (std::size_t row = 0; row < matrix.size(); ++row) {
        const Vec3d actual = std::bit_cast<Vec3>(matrix[row]);
        const Vec3d expected = std::bit_cast<Vec3>(rest[row]);
        const double length = glm::length(expected);
        const double unit = row == translation_row ? model_size : length;
        const bool is_near = glm::distance(actual, expected) <= std::max(tolerance * unit, key_rounding_error * length);
        if (!is_near)
            return false;
    }
    return true;
}

} // namespace

Table<Key> key_table(std::span<const Key> keys) {
    return {reinterpret_cast<const unsigned char*>(keys.data()), count_of(keys), sizeof(Key)};
}

bool holds_at_rest(const MotionKeys& keys, const Matrix& rest, double tolerance, double model_size) {
    Motion first{};
    for (std::size_t property = 0; property < keys.size(); ++property) {
        if (keys[property].empty())
            return false;
        first[property] = keys[property].front().value;
    }
    for (std::size_t property = 0; property < keys.size(); ++property) {
        Motion motion = first;
        for (const Key& key : keys[property]) {
            motion[property] = key.value;
            if (!is_near_rest(motion, rest, tolerance, model_size))
                return false;
        }
    }
    return true;
}

bool holds_rest_weight(const Table<Key>& keys, float rest_weight, double tolerance) {
    const double max_error = std::max(tolerance, key_rounding_error * std::abs(rest_weight));
    return std::all_of(keys.begin(), keys.end(),
                       [&](const Key& key) { return std::abs(double{key.value[0]} - rest_weight) <= max_error; });
}

std::vector<bool> find_rest_tracks(const Pack& pack, const Model& model, const Clip& clip, double tolerance) {
    const Table<Track> tracks = pack.tracks[clip.tracks];
    std::map<Index, MotionKeys> keys_by_node;
    for (const Track& track : tracks)
        if (track.property != Property::weight)
            keys_by_node[track.target][static_cast<std::size_t>(track.property)] = pack.keys[track.keys];
    std::map<Index, bool> node_rests;
    for (const auto& [node, keys] : keys_by_node)
        node_rests[node] = holds_at_rest(keys, pack.nodes[model.nodes][node].local, tolerance, /*model_size=*/1);

    std::vector<bool> rests;
    for (const Track& track : tracks) {
        if (track.property != Property::weight) {
            rests.push_back(node_rests[track.target]);
            continue;
        }
        const float rest_weight = pack.morphs[model.morphs][track.target].rest_weight;
        rests.push_back(holds_rest_weight(pack.keys[track.keys], rest_weight, tolerance));
    }
    return rests;
}

} // namespace meshc::pack
