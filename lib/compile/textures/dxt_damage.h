// Whether block compression would show on a model.
#pragma once

#include "formats/image/resample.h"
#include "lib/compile/textures/surface_samples.h"

namespace meshc {

/// How far each stored texel is from the original, in its worst channel.
struct ErrorMap {
    Index width = 0;
    Index height = 0;
    Bytes nibbles{}; ///< Two texels a byte, the first in the low bits: the error in steps of 4/255, rounded up.

    bool empty() const { return nibbles.empty(); }
};

/// The images must have one size, and an even width. An error of colour counts as much as its texel is opaque.
ErrorMap map_errors(const Image& original, const Image& stored, TexelKind kind);

/// `is_point_filtered` says that the artist wants each texel to be seen.
bool shows_damage(const ErrorMap& errors, std::span<const SurfaceSample> samples, TexelKind kind,
                  bool is_point_filtered);

} // namespace meshc
