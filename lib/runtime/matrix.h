#pragma once

#include "formats/pack/records.h"

#include <d3d9.h>

namespace meshc::runtime {

D3DMATRIX to_d3d(const pack::Matrix& matrix);

/// The transform that applies `first`, then `second`.
D3DMATRIX multiply(const D3DMATRIX& first, const D3DMATRIX& second);

/// Whether an affine transform turns a left hand into a right one.
bool mirrors(const D3DMATRIX& matrix);

/// Whether a perspective or orthographic projection is for a right-handed view, which looks down -Z.
bool is_right_handed(const D3DMATRIX& projection);

/// Where the camera of an affine view transform stands.
pack::Float3 eye_of(const D3DMATRIX& view);

} // namespace meshc::runtime
