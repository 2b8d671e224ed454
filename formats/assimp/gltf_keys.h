// A pack interpolates linearly, so glTF's other kinds of animation sampler are approximated with linear keys.
#pragma once

#include "formats/assimp/gltf_accessors.h"

namespace meshc::assimp {

/// The input and output of an animation sampler.
struct SamplerKeys {
    Numbers times;  ///< In seconds.
    Numbers values; ///< The same number for each time.
};

/// For `STEP`: keys that hold each value until just before the next.
SamplerKeys linear_keys_from_steps(const SamplerKeys& steps);

/// For `CUBICSPLINE`: keys that sample the curve at even intervals between its own.
SamplerKeys linear_keys_from_spline(const SamplerKeys& spline);

} // namespace meshc::assimp
