// From a pack back to plain geometry, for the tools that export, compare and show it.
#pragma once

#include "formats/pack/pose.h"
#include "formats/scene/channel.h"

namespace meshc::pack {

/// A model's pose and morph weights at one time, in the model's own conventions.
struct Moment {
    Pose pose;
    std::vector<float> morph_weights;
};

/// Samples a clip at `time` seconds. With no clip, the model at rest.
Moment moment_of(const Pack& pack, const Model& model, const Clip* clip, float time);

/// What a part draws, in Direct3D's conventions whichever ones the model was written in.
struct DecodedPart {
    Vertices vertices;                        ///< Only those that the part uses, in the space that they are stored in.
    Transform transform = identity_transform; ///< From there into model space.
    Index corners_per_primitive = 3;          ///< 1 for points, 2 for lines.
    Array<Index> indices; ///< A list, never a strip or a fan, without triangles that have coincident corners.

    Index primitive_count() const { return count_of(indices) / corners_per_primitive; }
};

/// Reads the vertices through the declaration, as a device would. Values that are not finite become 0.
/// A skinned part's joints are indices into `pack.joints`, and its morph streams become channels.
/// With a moment, the part is instead morphed, skinned and posed.
DecodedPart decode_part(const Pack& pack, const Model& model, const Part& part, const Variant* variant = nullptr,
                        const Moment* moment = nullptr);

/// Transforms the vertices. Under a mirroring transform, triangles still face outward.
void apply_transform(const Transform& transform, DecodedPart& part);

/// As `decode_part`, with the transform applied.
DecodedPart decode_in_model_space(const Pack& pack, const Model& model, const Part& part,
                                  const Variant* variant = nullptr, const Moment* moment = nullptr);

/// The part's indices as stored, before the base vertex is added; 0, 1, 2 and so on if it has none.
Array<Index> stored_indices(const Pack& pack, const Part& part);

} // namespace meshc::pack
