// Lets packs that name the same external texture share one copy of it on the device.
#pragma once

#include "lib/runtime/device_pack.h"

#include <cstddef>
#include <map>
#include <string>
#include <tuple>
#include <utility>

namespace meshc::runtime {

/// The external textures of one folder, on one device. Each pack holds its own reference to a texture, so the packs
/// and the cache may be destroyed in any order. The textures survive `Reset`.
class TextureCache {
public:
    TextureCache(IDirect3DDevice9& device, std::filesystem::path folder)
        : device_(&device), folder_(std::move(folder)) {}

    /// Does what `load_external_textures` does, but reads only the files that the cache does not hold yet.
    Status load(DevicePack& loaded);

    /// Releases the textures that nothing but the cache refers to. Call it after you have unloaded packs.
    void release_unused();

    /// The number of textures that the cache holds.
    std::size_t size() const { return textures_.size(); }

private:
    /// The file's name, then the format, width, height and mip count. A pack that describes a file in another way must
    /// not get the texture that was checked against the first description.
    using Key = std::tuple<std::string, pack::TextureFormat, std::uint32_t, std::uint32_t, std::uint32_t>;

    Status share(const pack::Pack& records, const pack::Texture& record, ComPtr<IDirect3DTexture9>& shared);

    IDirect3DDevice9* device_;
    std::filesystem::path folder_;
    std::map<Key, ComPtr<IDirect3DTexture9>> textures_;
};

} // namespace meshc::runtime
