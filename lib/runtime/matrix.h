// The little matrix arithmetic that drawing needs, without D3DX. Vectors are rows, as in Direct3D.
#pragma once

#include "formats/pack/records.h"

#include <d3d9.h>

namespace meshc::runtime {

D3DMATRIX to_d3d(const pack::Matrix& matrix);

/// Leaves out the last column, so it is for an affine transform.
pack::Matrix to_pack(const D3DMATRIX& matrix);

/// The transform that applies `first`, then `second`.
D3DMATRIX multiply(const D3DMATRIX& first, const D3DMATRIX& second);

/// Projects onto the plane through `point`, from a light on the side that its unit `normal` faces, as D3DXMatrixShadow
/// does. The light is a position with w = 1, or the direction towards it with w = 0.
D3DMATRIX shadow_matrix(const pack::Float4& light, const pack::Float3& point, const pack::Float3& normal);

/// Whether a transform changes handedness. One that flattens space, as for a shadow, does not.
bool mirrors(const D3DMATRIX& matrix);

/// Whether a perspective or orthographic projection is for a right-handed view, which looks down -Z.
bool is_right_handed(const D3DMATRIX& projection);

/// The camera's position in world space, for an affine view transform.
pack::Float3 eye_of(const D3DMATRIX& view);

namespace detail {

/// 1 if the camera looks along +Z of view space, and -1 if it looks along -Z.
float forward_sign(const D3DMATRIX& projection);

/// The affine transform that agrees with `matrix` at and around `point`.
pack::Matrix affine_near(const D3DMATRIX& matrix, const pack::Float3& point);

} // namespace detail

} // namespace meshc::runtime
