#pragma once

#include "formats/fbx/document.h"

#include <set>

namespace meshc::fbx {

/// A feature that changes the picture, and that a pack does not keep.
enum class Omission {
    nurbs,
    line,
    subdivision,
    hole,
    geometry_cache,
    dual_quaternion_skin,
    extra_skin,
    cluster_mode,
    texture_layer,
    procedural_texture,
    animated_material,
    // From here on they concern a file that is read only for its clips too.
    constraint,
    transform_limit,
    animation_layer,
    key_velocity,
    bad_key,
    animated_visibility,
    animated_geometry,
};

/// Collects omissions, to give one warning for each kind.
class Omissions {
public:
    explicit Omissions(const Document& document) : document_(document) {}

    void add(Omission omission, const Element& owner) { owners_[omission].insert(owner.number); }

    /// Gives the warnings, which name the first few owners.
    void report(bool wants_only_clips) const;

private:
    const Document& document_;
    std::map<Omission, std::set<Index>> owners_; ///< The numbers of elements.
};

} // namespace meshc::fbx
