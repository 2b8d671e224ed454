// Loads the .dds files that meshc writes for `--textures external`.
#pragma once

#include "lib/runtime/device_pack.h"

namespace meshc::runtime::detail {

/// Reads the file that `record` names from `folder`, checks it against the record, and uploads it.
Status load_external_texture(IDirect3DDevice9& device, const std::filesystem::path& folder, const pack::Pack& records,
                             const pack::Texture& record, ComPtr<IDirect3DTexture9>& created);

/// Calls `Status load(record, texture)` for each external texture that is still null, until one fails.
template <class Load>
Status fill_external_textures(DevicePack& loaded, Load load) {
    for (std::uint32_t index = 0; index < loaded.textures.size(); ++index) {
        const pack::Texture& record = loaded.records.textures[index];
        ComPtr<IDirect3DTexture9>& texture = loaded.textures[index];
        if (record.storage != pack::TextureStorage::external || texture != nullptr)
            continue;
        Status status = load(record, texture);
        if (!status.ok())
            return status;
    }
    return {};
}

} // namespace meshc::runtime::detail
