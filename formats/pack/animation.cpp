#include "formats/pack/animation.h"

#include "formats/pack/precise_vector.h"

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

using detail::Double3;
using detail::ShearedMotion;
using Axes = std::array<Double3, 3>;

/// The motion's rotation alone.
Matrix rotation_matrix(const Motion& motion) {
    Motion rotation = identity_motion;
    rotation[1] = motion[1];
    return to_matrix(rotation);
}

Axes axes_of(const Matrix& matrix) {
    return {detail::widen(matrix[0]), detail::widen(matrix[1]), detail::widen(matrix[2])};
}

Double3 times(const Double3& vector, double factor) {
    return {vector[0] * factor, vector[1] * factor, vector[2] * factor};
}

double length_of(const Double3& vector) {
    return std::sqrt(detail::dot(vector, vector));
}

/// The transform's axes, some of them negated so that they do not mirror. They are those that `scale` negates. If that
/// is not enough, the one that points farthest from its like in `rotation` is negated too.
Axes unmirrored_axes(const Matrix& transform, const Float4& scale, const Axes& rotation) {
    Axes axes = axes_of(transform);
    for (std::size_t axis = 0; axis < 3; ++axis)
        if (scale[axis] < 0)
            axes[axis] = times(axes[axis], -1);
    const bool still_mirrors = detail::dot(axes[0], detail::cross(axes[1], axes[2])) < 0;
    if (!still_mirrors)
        return axes;

    const auto cosine = [&](std::size_t axis) {
        return detail::dot(axes[axis], rotation[axis]) / length_of(axes[axis]);
    };
    std::size_t farthest = 0;
    for (std::size_t axis = 1; axis < 3; ++axis)
        if (cosine(axis) < cosine(farthest))
            farthest = axis;
    axes[farthest] = times(axes[farthest], -1);
    return axes;
}

/// The axes of a rotation, by the Gram-Schmidt process. Where `axes` do not span a plane, `spare` completes them.
Axes orthonormal_axes(const Axes& axes, const Axes& spare) {
    constexpr double min_sine = 1e-6; // Of the angle between two axes that span a plane.
    Axes unit{};
    std::size_t found = 0;
    for (const Axes* source : {&axes, &spare}) {
        for (std::size_t axis = 0; axis < 3 && found < 2; ++axis) {
            if (unit[axis] != Double3{})
                continue;
            Double3 vector = (*source)[axis];
            for (const Double3& other : unit)
                vector = detail::subtract(vector, times(other, detail::dot(vector, other)));
            const double length = length_of(vector);
            if (length > min_sine * length_of((*source)[axis])) {
                unit[axis] = detail::divide(vector, length);
                ++found;
            }
        }
    }
    for (std::size_t axis = 0; axis < 3; ++axis)
        if (unit[axis] == Double3{})
            unit[axis] = detail::cross(unit[(axis + 1) % 3], unit[(axis + 2) % 3]);
    return unit;
}

/// Each row below is the quaternion times four times one of its components. The longest is the most precise.
Float4 quaternion_of(const Axes& rotation) {
    const auto& [x, y, z] = rotation;
    const std::array<std::array<double, 4>, 4> rows = {{
        {1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]},
        {x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
        {z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
        {y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
    }};
    std::size_t longest = 0;
    for (std::size_t row = 1; row < rows.size(); ++row)
        if (rows[row][row] > rows[longest][longest])
            longest = row;

    const double length = 2 * std::sqrt(rows[longest][longest]);
    Float4 quaternion;
    for (std::size_t component = 0; component < quaternion.size(); ++component)
        quaternion[component] = static_cast<float>(rows[longest][component] / length);
    return quaternion;
}

Shear shear_in(const Frame& frame, std::size_t node) {
    return node < frame.shears.size() ? frame.shears[node] : Shear{};
}

ShearedMotion mix_sheared(const ShearedMotion& from, const ShearedMotion& to, float t) {
    ShearedMotion mixed{mix_motions(from.motion, to.motion, t), {}};
    for (std::size_t row = 0; row < 3; ++row)
        for (std::size_t column = 0; column < 3; ++column)
            mixed.shear[row][column] = (1 - t) * from.shear[row][column] + t * to.shear[row][column];
    return mixed;
}

/// For a node that at least one of the frames moves.
ShearedMotion blend_node(const Frame& from, const Frame& to, std::size_t node, float t) {
    const ShearedMotion start{from.motions[node], shear_in(from, node)};
    const ShearedMotion end{to.motions[node], shear_in(to, node)};
    if (from.moving[node] && to.moving[node])
        return mix_sheared(start, end, t);

    const std::vector<Matrix>& rest_locals = from.rest_locals.empty() ? to.rest_locals : from.rest_locals;
    if (node >= rest_locals.size())
        return from.moving[node] ? start : end;
    if (from.moving[node])
        return mix_sheared(start, detail::decompose(rest_locals[node], start.motion), t);
    return mix_sheared(detail::decompose(rest_locals[node], end.motion), end, t);
}

/// For a node that the frame moves.
Matrix moving_local(const Frame& frame, std::size_t node) {
    Matrix local = to_matrix(frame.motions[node]);
    const Shear shear = shear_in(frame, node);
    if (shear == Shear{})
        return local;
    const Matrix rotation = rotation_matrix(frame.motions[node]);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Float3 lean = transform_direction(rotation, shear[axis]);
        for (std::size_t component = 0; component < 3; ++component)
            local[axis][component] += lean[component];
    }
    return local;
}

void set_rest_frame(const Pack& pack, const Model& model, Frame& frame) {
    frame.motions.assign(model.nodes.count, identity_motion);
    frame.moving.assign(model.nodes.count, false);
    frame.shears.assign(model.nodes.count, Shear{});
    frame.rest_locals.clear();
    frame.rest_locals.reserve(model.nodes.count);
    for (const Node& node : pack.nodes[model.nodes])
        frame.rest_locals.push_back(node.local);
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

ShearedMotion detail::decompose(const Matrix& transform, const Motion& like) {
    const Axes like_axes = axes_of(rotation_matrix(like));
    const Axes rotation = orthonormal_axes(unmirrored_axes(transform, like[2], like_axes), like_axes);

    ShearedMotion result{};
    auto& [translation, quaternion, scale] = result.motion;
    translation = {transform[3][0], transform[3][1], transform[3][2], 0};
    quaternion = quaternion_of(rotation);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Double3 vector = widen(transform[axis]);
        result.shear[axis] = narrow({dot(vector, rotation[0]), dot(vector, rotation[1]), dot(vector, rotation[2])});
        scale[axis] = std::exchange(result.shear[axis][axis], 0.0F);
    }
    return result;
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
        if (!from.moving[node] && !to.moving[node])
            continue;
        const ShearedMotion mixed = blend_node(from, to, node, t);
        from.motions[node] = mixed.motion;
        from.moving[node] = true;
        if (from.shears.size() < node_count && mixed.shear != Shear{})
            from.shears.resize(node_count);
        if (node < from.shears.size())
            from.shears[node] = mixed.shear;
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
        pose[node] = frame.moving[node] ? moving_local(frame, node) : nodes[node].local;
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
