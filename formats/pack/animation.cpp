#include "formats/pack/animation.h"

#include <cmath>

namespace meshc::pack {

Float4 mix(Property property, const Float4& from, const Float4& to, float share) {
    double a = 1 - double{share}, b = share;
    if (property == Property::rotation) {
        const double cosine =
            double{from[0]} * to[0] + double{from[1]} * to[1] + double{from[2]} * to[2] + double{from[3]} * to[3];
        if (std::abs(cosine) < 0.999999) {
            const double angle = std::acos(std::abs(cosine));
            a = std::sin(a * angle) / std::sin(angle);
            b = std::sin(b * angle) / std::sin(angle);
        }
        b = cosine < 0 ? -b : b; // The shorter way round.
    }
    Float4 mixed;
    for (std::size_t at = 0; at < 4; ++at)
        mixed[at] = static_cast<float>(a * from[at] + b * to[at]);
    return mixed;
}

Float4 sample_keys(const Table<Key>& keys, Property property, float time) {
    std::uint32_t low = 0, high = keys.size() - 1;
    if (!(time > keys[low].time) || time >= keys[high].time)
        return keys[time >= keys[high].time ? high : low].value;
    while (high - low > 1) {
        const std::uint32_t middle = low + (high - low) / 2;
        (keys[middle].time <= time ? low : high) = middle;
    }
    return mix(property, keys[low].value, keys[high].value,
               (time - keys[low].time) / (keys[high].time - keys[low].time));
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
    Frame frame{std::vector<Motion>(model.nodes.count, {{{}, {0, 0, 0, 1}, {1, 1, 1, 0}}}),
                std::vector<bool>(model.nodes.count),
                {}};
    for (const Morph& morph : pack.morphs[model.morphs])
        frame.morph_weights.push_back(morph.rest_weight);
    for (const Track& track : pack.tracks[clip != nullptr ? clip->tracks : Range{}]) {
        const Float4 value = sample_keys(pack.keys[track.keys], track.property, time);
        if (track.property == Property::weight) {
            frame.morph_weights[track.target] = value[0];
        } else {
            frame.motions[track.target][static_cast<std::size_t>(track.property)] = value;
            frame.moving[track.target] = true;
        }
    }
    return frame;
}

Frame blend(Frame from, const Frame& to, float share) {
    for (std::size_t node = 0; node < from.motions.size(); ++node) {
        // Every clip of a model moves the same nodes, so they differ only when one frame is the model at rest.
        const float weight = from.moving[node] == to.moving[node] ? share : to.moving[node] ? 1 : 0;
        for (std::size_t property = 0; property < 3; ++property)
            from.motions[node][property] =
                mix(static_cast<Property>(property), from.motions[node][property], to.motions[node][property], weight);
        from.moving[node] = from.moving[node] || to.moving[node];
    }
    for (std::size_t morph = 0; morph < from.morph_weights.size(); ++morph)
        from.morph_weights[morph] += share * (to.morph_weights[morph] - from.morph_weights[morph]);
    return from;
}

Pose pose_of(const Pack& pack, const Model& model, const Frame& frame) {
    Pose locals = rest_pose(pack, model);
    for (std::size_t node = 0; node < locals.size(); ++node)
        if (frame.moving[node])
            locals[node] = to_matrix(frame.motions[node]);
    return to_model_space(pack, model, std::move(locals));
}

std::vector<Matrix> skin_matrices(const Pack& pack, const Part& part, const Pose& pose) {
    std::vector<Matrix> matrices;
    for (const Joint& joint : pack.joints[part.joints])
        matrices.push_back(multiply(joint.inverse_bind, pose[joint.node]));
    return matrices;
}

} // namespace meshc::pack
