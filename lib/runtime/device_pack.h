// Loads a pack, and uploads it to a Direct3D 9 device.
#pragma once

#include "formats/pack/reader.h"
#include "lib/runtime/bindings.h"
#include "lib/runtime/com_ptr.h"
#include "lib/runtime/status.h"

#include <filesystem>
#include <vector>

namespace meshc::runtime {

/// A pack and the Direct3D objects made from it. Each list runs parallel to the section of the same name.
/// The objects survive `Reset`. Moving a `DevicePack` keeps pointers to its records valid.
struct DevicePack {
    pack::Pack records;
    std::vector<ComPtr<IDirect3DVertexDeclaration9>> declarations;
    std::vector<ComPtr<IDirect3DVertexBuffer9>> vertex_buffers;
    std::vector<ComPtr<IDirect3DIndexBuffer9>> index_buffers;
    /// Null for a texture that is not embedded. A program may put its own there.
    std::vector<ComPtr<IDirect3DTexture9>> textures;
    /// The bytes that `records` points into. Empty if the pack was loaded from the caller's memory.
    std::vector<unsigned char> file;
    detail::Bindings bindings{};
};

/// Reads a pack, checks it and the device's caps, and uploads it. A failure leaves `loaded` as it was.
/// `caps`, if given, replace the device's own, for testing against a weaker device.
Status load_pack(IDirect3DDevice9& device, const std::filesystem::path& path, DevicePack& loaded,
                 const D3DCAPS9* caps = nullptr);

/// The same from the caller's memory, which must start at a multiple of `pack::memory_alignment` and outlive `loaded`.
Status load_pack(IDirect3DDevice9& device, const void* bytes, std::size_t size, DevicePack& loaded,
                 const D3DCAPS9* caps = nullptr);

/// Loads each external texture that is still null from its .dds file in `folder`. It stops at the first failure.
Status load_external_textures(IDirect3DDevice9& device, const std::filesystem::path& folder, DevicePack& loaded);

} // namespace meshc::runtime
