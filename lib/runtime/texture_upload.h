// Creates a texture from texels in memory.
#pragma once

#include "formats/pack/records.h"
#include "lib/runtime/com_ptr.h"

#include <d3d9.h>

namespace meshc::runtime::detail {

/// Creates a texture of the record's format, size and mip count. `texels` has every mip, largest first, with no
/// padding.
HRESULT create_texture(IDirect3DDevice9& device, D3DPOOL pool, const pack::Texture& record, const unsigned char* texels,
                       ComPtr<IDirect3DTexture9>& created);

} // namespace meshc::runtime::detail
