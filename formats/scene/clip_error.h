// How the error of a clip is measured, for `--clip-tolerance`.
#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// The share of the tolerance that an importer may spend on sampling curves. Dropping keys then gets the rest.
inline constexpr double sampling_share = 0.25;

/// For rotations, about the angle in radians.
float key_distance(pack::Property property, const pack::Float4& first, const pack::Float4& second);

/// The change in a track's value that can move a vertex by about the model's size. `frames` take each node into the
/// model.
double track_unit(pack::Property property, Index target, const std::vector<Node>& nodes,
                  std::span<const Transform> frames, double model_size);

} // namespace meshc
