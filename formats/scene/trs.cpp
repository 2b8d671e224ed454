#include "formats/scene/trs.h"

namespace meshc {

Trs to_trs(const Transform& transform) {
    glm::dmat3 axes(transform);
    Trs trs{transform[3]};
    for (int axis = 0; axis < 3; ++axis) {
        trs.scale[axis] = glm::length(axes[axis]) * (axis == 0 && is_mirroring(transform) ? -1 : 1);
        axes[axis] = trs.scale[axis] != 0 ? axes[axis] / trs.scale[axis] : glm::dmat3(1)[axis];
    }
    for (int axis = 0; axis < 3; ++axis) // A flattened axis takes its direction from the other two.
        if (trs.scale[axis] == 0)
            axes[axis] = glm::cross(axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
    trs.rotation = glm::normalize(glm::quat_cast(axes));
    return trs;
}

Transform to_transform(const Trs& trs) {
    Transform transform = glm::mat4_cast(trs.rotation);
    for (int axis = 0; axis < 3; ++axis)
        transform[axis] *= trs.scale[axis];
    transform[3] = {trs.translation, 1};
    return transform;
}

pack::Motion to_motion(const Transform& transform) {
    const Trs trs = to_trs(transform);
    const Vec3 step = trs.translation, scale = trs.scale;
    const glm::quat turn = trs.rotation;
    return {{{step.x, step.y, step.z, 0}, {turn.x, turn.y, turn.z, turn.w}, {scale.x, scale.y, scale.z, 0}}};
}

pack::Float4 sample_keys(std::span<const pack::Key> keys, pack::Property property, float time) {
    return pack::sample_keys({reinterpret_cast<const unsigned char*>(keys.data()), count_of(keys), sizeof(pack::Key)},
                             property, time);
}

} // namespace meshc
