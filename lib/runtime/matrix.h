// The little matrix arithmetic that drawing needs, without D3DX. Vectors are rows, as in Direct3D.
#pragma once

#include "formats/pack/records.h"

#include <d3d9.h>

namespace meshc::runtime {

D3DMATRIX to_d3d(const pack::Matrix& matrix);

/// The transform that applies `first`, then `second`.
D3DMATRIX multiply(const D3DMATRIX& first, const D3DMATRIX& second);

/// Whether an affine transform changes handedness: its determinant is negative.
bool mirrors(const D3DMATRIX& matrix);

/// Whether a perspective or orthographic projection is for a right-handed view, which looks down -Z.
bool is_right_handed(const D3DMATRIX& projection);

/// The camera's position in world space, for an affine view transform.
pack::Float3 eye_of(const D3DMATRIX& view);

} // namespace meshc::runtime
