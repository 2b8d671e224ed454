#include "lib/runtime/texture_cache.h"

#include "lib/runtime/external_texture.h"

namespace meshc::runtime {
namespace {

bool has_one_reference(IUnknown& object) {
    object.AddRef();
    return object.Release() == 1;
}

} // namespace

Status TextureCache::load(DevicePack& loaded) {
    return detail::fill_external_textures(loaded, [&](const pack::Texture& record, ComPtr<IDirect3DTexture9>& texture) {
        return share(loaded.records, record, texture);
    });
}

Status TextureCache::share(const pack::Pack& records, const pack::Texture& record, ComPtr<IDirect3DTexture9>& shared) {
    Key key{records.text(record.name), record.format, record.width, record.height, record.mip_count};
    auto entry = textures_.find(key);
    if (entry == textures_.end()) {
        ComPtr<IDirect3DTexture9> created;
        Status status = detail::load_external_texture(*device_, folder_, records, record, created);
        if (!status.ok())
            return status;
        entry = textures_.emplace(std::move(key), std::move(created)).first;
    }
    entry->second->AddRef();
    shared.reset(entry->second.get());
    return {};
}

void TextureCache::release_unused() {
    auto entry = textures_.begin();
    while (entry != textures_.end()) {
        if (has_one_reference(*entry->second))
            entry = textures_.erase(entry);
        else
            ++entry;
    }
}

} // namespace meshc::runtime
