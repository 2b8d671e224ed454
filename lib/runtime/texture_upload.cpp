#include "lib/runtime/texture_upload.h"

#include "formats/pack/d3d9_rules.h"

#include <cassert>
#include <cstring>

namespace meshc::runtime::detail {
namespace {

void copy_mip(const unsigned char* texels, const pack::MipLayout& layout, const D3DLOCKED_RECT& locked) {
    auto* target = static_cast<unsigned char*>(locked.pBits);
    const std::size_t row_size = layout.row_size;
    const auto pitch = static_cast<std::size_t>(locked.Pitch);
    if (pitch == row_size) {
        std::memcpy(target, texels, row_size * layout.row_count);
        return;
    }
    for (std::size_t row = 0; row < layout.row_count; ++row)
        std::memcpy(target + row * pitch, texels + row * row_size, row_size);
}

HRESULT fill_texture(IDirect3DTexture9& texture, const pack::Texture& record, const unsigned char* texels) {
    for (std::uint32_t mip = 0; mip < record.mip_count; ++mip) {
        D3DLOCKED_RECT locked{};
        const HRESULT result = texture.LockRect(mip, &locked, nullptr, 0);
        if (FAILED(result))
            return result;

        const pack::MipLayout layout = pack::mip_layout(record.format, record.width, record.height, mip);
        copy_mip(texels, layout, locked);
        texels += std::size_t{layout.row_size} * layout.row_count;
        texture.UnlockRect(mip);
    }
    return S_OK;
}

HRESULT create_empty_texture(IDirect3DDevice9& device, const pack::Texture& record, D3DPOOL pool,
                             ComPtr<IDirect3DTexture9>& created) {
    const auto format = static_cast<D3DFORMAT>(record.format);
    return device.CreateTexture(record.width, record.height, record.mip_count, 0, format, pool, Receive(created),
                                nullptr);
}

} // namespace

HRESULT create_texture(IDirect3DDevice9& device, D3DPOOL pool, const pack::Texture& record, const unsigned char* texels,
                       ComPtr<IDirect3DTexture9>& created) {
    assert(record.storage != pack::TextureStorage::named);
    HRESULT result = create_empty_texture(device, record, pool, created);
    if (FAILED(result))
        return result;
    if (pool != D3DPOOL_DEFAULT)
        return fill_texture(*created, record, texels);

    // A texture in the default pool cannot be locked, so it is filled from a copy in system memory.
    ComPtr<IDirect3DTexture9> staging;
    result = create_empty_texture(device, record, D3DPOOL_SYSTEMMEM, staging);
    if (FAILED(result))
        return result;
    result = fill_texture(*staging, record, texels);
    if (FAILED(result))
        return result;
    return device.UpdateTexture(staging.get(), created.get());
}

} // namespace meshc::runtime::detail
