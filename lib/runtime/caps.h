// What a device supports, and whether that is enough for a pack.
#pragma once

#include "formats/pack/reader.h"
#include "lib/runtime/status.h"

namespace meshc::runtime {

/// The device's own caps, which can differ from its adapter's.
D3DCAPS9 caps_of(IDirect3DDevice9& device);

/// Fails if a device with these caps cannot draw the pack. The message names the option to rebuild the pack with.
Status check_caps(IDirect3DDevice9& device, const D3DCAPS9& caps, const pack::Pack& records);

/// The pool whose resources survive `Reset`. A Direct3D 9Ex device has no managed pool, and needs none.
D3DPOOL lasting_pool(IDirect3DDevice9& device);

} // namespace meshc::runtime
