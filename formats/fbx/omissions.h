#pragma once

#include "formats/fbx/document.h"

namespace meshc::fbx {

/// A feature that changes the picture, and that a pack does not keep.
enum class Omission {
    nurbs,
    line,
    subdivision,
    hole,
    geometry_cache,
    constraint,
    transform_limit,
    dual_quaternion_skin,
    extra_skin,
    cluster_mode,
    texture_layer,
    procedural_texture,
    animation_layer,
    key_velocity,
    bad_key,
    animated_visibility,
    animated_material,
    animated_geometry,
};

/// Collects omissions, to give one warning for each kind.
class Omissions {
public:
    explicit Omissions(const Document& document) : document_(document) {}

    void add(Omission omission, const Element& owner) { owners_[omission].emplace(owner.number, &owner); }

    /// Gives the warnings, which name the first few owners.
    void report() const;

private:
    const Document& document_;
    std::map<Omission, std::map<Index, const Element*>> owners_; ///< In the file's order.
};

} // namespace meshc::fbx
