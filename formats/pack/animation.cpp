#include "formats/pack/animation.h"

#include <cassert>
#include <cmath>
#include <utility>

namespace meshc::pack {
namespace {

constexpr Motion identity_motion = {{{0, 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1, 0}}};

/// What each end of an interpolation is multiplied by.
struct MixWeights {
    double from;
    double to;
};

MixWeights linear_weights(float t) {
    return {1 - double{t}, t};
}

/// sin(t * angle) / sin(angle), for angles up to 90 degrees, as a power series in 1 - cos(angle). It holds at 0 too,
/// and it needs no sines, whose last bits differ from one C library to the next.
double sine_ratio(double t, double cosine) {
    constexpr int max_terms = 40; // Each is less than half of the one before.
    constexpr double negligible = 1e-12;

    double term = t;
    double sum = term;
    for (int n = 1; n < max_terms && std::abs(term) > negligible; ++n) {
        term *= (n * n - t * t) * (1 - cosine) / (n * (2 * n + 1));
        sum += term;
    }
    return sum;
}

/// For spherical linear interpolation of unit quaternions, along the shorter arc.
MixWeights slerp_weights(const Float4& from, const Float4& to, float t) {
    const double cosine =
        double{from[0]} * to[0] + double{from[1]} * to[1] + double{from[2]} * to[2] + double{from[3]} * to[3];
    const double shorter_cosine = std::fmin(std::abs(cosine), 1.0);
    MixWeights weights{sine_ratio(1 - double{t}, shorter_cosine), sine_ratio(t, shorter_cosine)};
    if (cosine < 0)
        weights.to = -weights.to; // q and -q are the same rotation.
    return weights;
}

Motion mix_motions(const Motion& from, const Motion& to, float t) {
    Motion mixed;
    for (std::size_t property = 0; property < mixed.size(); ++property)
        mixed[property] = mix(static_cast<Property>(property), from[property], to[property], t);
    return mixed;
}

void set_rest_frame(const Pack& pack, const Model& model, Frame& frame) {
    frame.motions.assign(model.nodes.count, identity_motion);
    frame.moving.assign(model.nodes.count, false);
    frame.morph_weights.clear();
    for (const Morph& morph : pack.morphs[model.morphs])
        frame.morph_weights.push_back(morph.rest_weight);
}

} // namespace

Float4 mix(Property property, const Float4& from, const Float4& to, float t) {
    const MixWeights weights = property == Property::rotation ? slerp_weights(from, to, t) : linear_weights(t);
    Float4 mixed;
    for (std::size_t component = 0; component < mixed.size(); ++component)
        mixed[component] = static_cast<float>(weights.from * from[component] + weights.to * to[component]);
    return mixed;
}

Float4 sample_keys(const Table<Key>& keys, Property property, float time) {
    assert(!keys.empty());
    if (time >= keys.back().time)
        return keys.back().value;
    if (!(time > keys.front().time)) // Negated, so that a NaN gives the first key.
        return keys.front().value;

    // Bisect, keeping keys[low].time <= time < keys[high].time.
    std::uint32_t low = 0;
    std::uint32_t high = keys.size() - 1;
    while (high - low > 1) {
        const std::uint32_t middle = low + (high - low) / 2;
        if (keys[middle].time <= time)
            low = middle;
        else
            high = middle;
    }
    const Key& before = keys[low];
    const Key& after = keys[high];
    const float t = (time - before.time) / (after.time - before.time);
    return mix(property, before.value, after.value, t);
}

Matrix to_matrix(const Motion& motion) {
    const auto& [translation, rotation, scale] = motion;
    const auto [x, y, z, w] = rotation;
    Matrix matrix = {{{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)},
                      {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)},
                      {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)},
                      {translation[0], translation[1], translation[2]}}};
    for (std::size_t axis = 0; axis < 3; ++axis)
        for (float& component : matrix[axis])
            component *= scale[axis];
    return matrix;
}

const Clip* find_clip(const Pack& pack, const Model& model, std::string_view name) {
    for (const Clip& clip : pack.clips[model.clips])
        if (name == pack.text(clip.name))
            return &clip;
    return nullptr;
}

Frame sample_clip(const Pack& pack, const Model& model, const Clip* clip, float time) {
    Frame frame;
    set_frame(pack, model, clip, time, frame);
    return frame;
}

void set_frame(const Pack& pack, const Model& model, const Clip* clip, float time, Frame& frame) {
    set_rest_frame(pack, model, frame);
    if (clip == nullptr)
        return;

    // The assertions fail for a clip of another model.
    for (const Track& track : pack.tracks[clip->tracks]) {
        const Float4 value = sample_keys(pack.keys[track.keys], track.property, time);
        if (track.property == Property::weight) {
            assert(track.target < frame.morph_weights.size());
            frame.morph_weights[track.target] = value[0];
        } else {
            assert(track.target < frame.motions.size());
            frame.motions[track.target][static_cast<std::size_t>(track.property)] = value;
            frame.moving[track.target] = true;
        }
    }
}

Frame blend(Frame from, const Frame& to, float t) {
    const std::size_t node_count = from.motions.size();
    assert(to.motions.size() >= node_count && from.moving.size() >= node_count && to.moving.size() >= node_count);
    assert(to.morph_weights.size() >= from.morph_weights.size());

    for (std::size_t node = 0; node < node_count; ++node) {
        // Every clip of a model moves the same nodes, so the flags differ only when one frame is the model at rest.
        // That frame has no motion to blend, so the other is taken whole.
        float node_t = t;
        if (from.moving[node] != to.moving[node])
            node_t = to.moving[node] ? 1.0F : 0.0F;
        from.motions[node] = mix_motions(from.motions[node], to.motions[node], node_t);
        from.moving[node] = from.moving[node] || to.moving[node];
    }
    for (std::size_t morph = 0; morph < from.morph_weights.size(); ++morph)
        from.morph_weights[morph] += t * (to.morph_weights[morph] - from.morph_weights[morph]);
    return from;
}

Pose pose_of(const Pack& pack, const Model& model, const Frame& frame) {
    Pose pose;
    set_pose(pack, model, frame, pose);
    return pose;
}

void set_pose(const Pack& pack, const Model& model, const Frame& frame, Pose& pose) {
    assert(frame.moving.size() >= model.nodes.count);
    const Table<Node> nodes = pack.nodes[model.nodes];
    pose.resize(nodes.size());
    for (std::uint32_t node = 0; node < nodes.size(); ++node)
        pose[node] = frame.moving[node] ? to_matrix(frame.motions[node]) : nodes[node].local;
    pose = to_model_space(pack, model, std::move(pose));
}

Matrix skin_matrix(const Joint& joint, const Pose& pose) {
    assert(joint.node < pose.size());
    return multiply(joint.inverse_bind, pose[joint.node]);
}

std::vector<Matrix> skin_matrices(const Pack& pack, const Part& part, const Pose& pose) {
    std::vector<Matrix> matrices;
    for (const Joint& joint : pack.joints[part.joints])
        matrices.push_back(skin_matrix(joint, pose));
    return matrices;
}

} // namespace meshc::pack
