#include "lib/runtime/device_pack.h"

#include "lib/runtime/caps.h"
#include "lib/runtime/external_texture.h"
#include "lib/runtime/read_file.h"
#include "lib/runtime/texture_upload.h"

#include <cassert>
#include <cstring>
#include <type_traits>
#include <utility>

namespace meshc::runtime {
namespace {

static_assert(std::is_nothrow_move_constructible_v<DevicePack> && !std::is_copy_constructible_v<DevicePack>);
static_assert(sizeof(pack::Element) == sizeof(D3DVERTEXELEMENT9));

/// What creating any of a pack's objects needs.
struct Upload {
    IDirect3DDevice9& device;
    const pack::Pack& records;
    D3DPOOL pool;
};

template <class Buffer>
HRESULT fill_buffer(Buffer& buffer, const unsigned char* bytes, std::uint32_t size) {
    void* memory = nullptr;
    const HRESULT result = buffer.Lock(0, 0, &memory, 0);
    if (FAILED(result))
        return result;
    std::memcpy(memory, bytes, size);
    return buffer.Unlock();
}

HRESULT create_object(const Upload& upload, const pack::Declaration& record,
                      ComPtr<IDirect3DVertexDeclaration9>& created) {
    const pack::Element* first = &upload.records.elements[record.elements.first];
    return upload.device.CreateVertexDeclaration(reinterpret_cast<const D3DVERTEXELEMENT9*>(first), Receive(created));
}

HRESULT create_object(const Upload& upload, const pack::VertexBuffer& record, ComPtr<IDirect3DVertexBuffer9>& created) {
    const HRESULT result =
        upload.device.CreateVertexBuffer(record.size, D3DUSAGE_WRITEONLY, 0, upload.pool, Receive(created), nullptr);
    if (FAILED(result))
        return result;
    return fill_buffer(*created, upload.records.bytes(record), record.size);
}

HRESULT create_object(const Upload& upload, const pack::IndexBuffer& record, ComPtr<IDirect3DIndexBuffer9>& created) {
    const D3DFORMAT format = record.index_size == 2 ? D3DFMT_INDEX16 : D3DFMT_INDEX32;
    const HRESULT result = upload.device.CreateIndexBuffer(record.size, D3DUSAGE_WRITEONLY, format, upload.pool,
                                                           Receive(created), nullptr);
    if (FAILED(result))
        return result;
    return fill_buffer(*created, upload.records.bytes(record), record.size);
}

/// Leaves `created` null for a texture that is not embedded.
HRESULT create_object(const Upload& upload, const pack::Texture& record, ComPtr<IDirect3DTexture9>& created) {
    if (record.storage != pack::TextureStorage::embedded)
        return S_OK;
    return detail::create_texture(upload.device, upload.pool, record, upload.records.bytes(record), created);
}

/// Creates one object for each record of a section.
template <class Record, class Object>
Status create_objects(const Upload& upload, const pack::Table<Record>& section, std::vector<ComPtr<Object>>& objects,
                      const char* action) {
    assert(objects.empty());
    objects.resize(section.size());
    for (std::uint32_t index = 0; index < section.size(); ++index) {
        const HRESULT result = create_object(upload, section[index], objects[index]);
        if (FAILED(result))
            return status_of(result, action);
    }
    return {};
}

/// Creates the Direct3D objects for all of `loaded.records`.
Status upload_pack(IDirect3DDevice9& device, DevicePack& loaded) {
    const pack::Pack& records = loaded.records;
    const Upload upload{device, records, lasting_pool(device)};
    Status status = create_objects(upload, records.declarations, loaded.declarations, "create a vertex declaration");
    if (status.ok())
        status = create_objects(upload, records.vertex_buffers, loaded.vertex_buffers, "create a vertex buffer");
    if (status.ok())
        status = create_objects(upload, records.index_buffers, loaded.index_buffers, "create an index buffer");
    if (status.ok())
        status = create_objects(upload, records.textures, loaded.textures, "create a texture");
    if (status.ok())
        loaded.bindings.resolve_all(device, records);
    return status;
}

} // namespace

Status load_external_textures(IDirect3DDevice9& device, const std::filesystem::path& folder, DevicePack& loaded) {
    return detail::fill_external_textures(loaded, [&](const pack::Texture& record, ComPtr<IDirect3DTexture9>& texture) {
        return detail::load_external_texture(device, folder, loaded.records, record, texture);
    });
}

Status load_pack(IDirect3DDevice9& device, const std::filesystem::path& path, DevicePack& loaded,
                 const D3DCAPS9* caps) {
    std::vector<unsigned char> file;
    Status status = detail::read_file(path, file);
    if (!status.ok())
        return status;
    status = load_pack(device, file.data(), file.size(), loaded, caps);
    if (!status.ok())
        return status;
    loaded.file = std::move(file); // The bytes keep their address, so the records stay valid.
    return {};
}

Status load_pack(IDirect3DDevice9& device, const void* bytes, std::size_t size, DevicePack& loaded,
                 const D3DCAPS9* caps) {
    DevicePack fresh;
    const pack::Status opened = pack::open(bytes, size, fresh.records);
    if (!opened.ok())
        return {E_FAIL, opened.message.data()};

    const D3DCAPS9 device_caps = caps != nullptr ? *caps : caps_of(device);
    Status status = check_caps(device, device_caps, fresh.records);
    if (!status.ok())
        return status;
    status = upload_pack(device, fresh);
    if (!status.ok())
        return status;
    loaded = std::move(fresh);
    return {};
}

} // namespace meshc::runtime
