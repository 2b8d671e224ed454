// How the error of a clip is measured, for `--clip-tolerance`.
#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// The share of the tolerance that an importer may spend on sampling curves. Dropping keys then gets the rest.
inline constexpr double sampling_share = 0.25;

/// For rotations, about the angle in radians.
float key_distance(pack::Property property, const pack::Float4& first, const pack::Float4& second);

/// For each node, the largest scale that any clip gives it, or 0.
std::vector<double> find_clip_scales(std::size_t node_count, std::span<const Clip> clips);

/// The change in each track's value that can move a vertex by about the model's size.
class TrackUnits {
public:
    /// `clip_scales` has for each node the largest scale that any clip gives it, or 0.
    TrackUnits(const std::vector<Node>& nodes, std::span<const double> clip_scales, double model_size);

    double of(pack::Property property, Index target) const;

private:
    std::vector<double> scale_units_;
    std::vector<double> translation_units_;
};

} // namespace meshc
