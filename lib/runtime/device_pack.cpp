#include "lib/runtime/device_pack.h"

#include "formats/pack/d3d9_rules.h"
#include "lib/runtime/caps.h"

#include <cstring>
#include <fstream>

namespace meshc::runtime {
namespace {

static_assert(sizeof(pack::Element) == sizeof(D3DVERTEXELEMENT9));

struct Upload {
    IDirect3DDevice9& device;
    const pack::Pack& records;
    D3DPOOL pool;
};

template <class Buffer>
HRESULT fill_buffer(Buffer& buffer, const unsigned char* bytes, std::uint32_t size) {
    void* memory = nullptr;
    if (const HRESULT result = buffer.Lock(0, 0, &memory, 0); FAILED(result))
        return result;
    std::memcpy(memory, bytes, size);
    return buffer.Unlock();
}

HRESULT create(const Upload& upload, const pack::Declaration& record, ComPtr<IDirect3DVertexDeclaration9>& created) {
    const auto* elements = reinterpret_cast<const D3DVERTEXELEMENT9*>(&upload.records.elements[record.elements.first]);
    return upload.device.CreateVertexDeclaration(elements, Receive(created));
}

HRESULT create(const Upload& upload, const pack::VertexBuffer& record, ComPtr<IDirect3DVertexBuffer9>& created) {
    const HRESULT result =
        upload.device.CreateVertexBuffer(record.size, D3DUSAGE_WRITEONLY, 0, upload.pool, Receive(created), nullptr);
    return FAILED(result) ? result : fill_buffer(*created, upload.records.bytes(record), record.size);
}

HRESULT create(const Upload& upload, const pack::IndexBuffer& record, ComPtr<IDirect3DIndexBuffer9>& created) {
    const D3DFORMAT format = record.index_size == 2 ? D3DFMT_INDEX16 : D3DFMT_INDEX32;
    const HRESULT result = upload.device.CreateIndexBuffer(record.size, D3DUSAGE_WRITEONLY, format, upload.pool,
                                                           Receive(created), nullptr);
    return FAILED(result) ? result : fill_buffer(*created, upload.records.bytes(record), record.size);
}

HRESULT fill_texture(IDirect3DTexture9& texture, const pack::Texture& record, const unsigned char* texels) {
    for (std::uint32_t mip = 0; mip < record.mip_count; ++mip) {
        const pack::MipLayout layout = pack::mip_layout(record.format, record.width, record.height, mip);
        D3DLOCKED_RECT locked{};
        if (const HRESULT result = texture.LockRect(mip, &locked, nullptr, 0); FAILED(result))
            return result;
        auto* target = static_cast<unsigned char*>(locked.pBits);
        for (std::uint32_t row = 0; row < layout.row_count; ++row, target += locked.Pitch, texels += layout.row_size)
            std::memcpy(target, texels, layout.row_size);
        texture.UnlockRect(mip);
    }
    return S_OK;
}

HRESULT create_texture(const Upload& upload, const pack::Texture& record, const unsigned char* texels,
                       ComPtr<IDirect3DTexture9>& created) {
    const auto create_in = [&](D3DPOOL pool, ComPtr<IDirect3DTexture9>& texture) {
        return upload.device.CreateTexture(record.width, record.height, record.mip_count, 0,
                                           static_cast<D3DFORMAT>(record.format), pool, Receive(texture), nullptr);
    };
    if (const HRESULT result = create_in(upload.pool, created); FAILED(result))
        return result;
    if (upload.pool == D3DPOOL_MANAGED)
        return fill_texture(*created, record, texels);

    // A texture in the default pool cannot be locked.
    ComPtr<IDirect3DTexture9> staging;
    HRESULT result = create_in(D3DPOOL_SYSTEMMEM, staging);
    if (SUCCEEDED(result))
        result = fill_texture(*staging, record, texels);
    return FAILED(result) ? result : upload.device.UpdateTexture(staging.get(), created.get());
}

HRESULT create(const Upload& upload, const pack::Texture& record, ComPtr<IDirect3DTexture9>& created) {
    return record.storage == pack::TextureStorage::embedded
               ? create_texture(upload, record, upload.records.bytes(record), created)
               : S_OK;
}

template <class Record, class Object>
Status create_all(const Upload& upload, const pack::Table<Record>& records, std::vector<ComPtr<Object>>& objects,
                  const char* action) {
    objects.reserve(records.size());
    for (const Record& record : records)
        if (const HRESULT result = create(upload, record, objects.emplace_back()); FAILED(result))
            return status_of(result, action);
    return {};
}

Status read_file(const std::filesystem::path& path, std::vector<unsigned char>& bytes) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error)
        return {E_FAIL, "cannot open the file; check its path and permissions"};
    if (size > UINT32_MAX || size > bytes.max_size())
        return {E_FAIL, "the file is too large to load as a pack"};
    bytes.resize(static_cast<std::size_t>(size));
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size)))
        return {E_FAIL, "cannot read the file"};
    return {};
}

} // namespace

Status load_external_textures(IDirect3DDevice9& device, const std::filesystem::path& folder, DevicePack& loaded) {
    constexpr std::size_t dds_header_size = 128;
    const Upload upload{device, loaded.records, lasting_pool(device)};
    for (std::uint32_t index = 0; index < loaded.textures.size(); ++index) {
        const pack::Texture& record = loaded.records.textures[index];
        if (record.storage != pack::TextureStorage::external || loaded.textures[index])
            continue;
        const std::string name = loaded.records.text(record.name);
        if (name.find_first_not_of("0123456789abcdef.s") != std::string::npos)
            return {E_FAIL, "an external texture's name is not one that meshc gives"};
        std::vector<unsigned char> file;
        if (const Status status = read_file(folder / name, file); !status.ok())
            return {status.code, "texture " + name + ": " + status.message};
        if (file.size() !=
            dds_header_size + pack::chain_size(record.format, record.width, record.height, record.mip_count))
            return {E_FAIL, "texture " + name + " is not the file that meshc wrote"};
        if (const HRESULT result = create_texture(upload, record, &file[dds_header_size], loaded.textures[index]);
            FAILED(result))
            return status_of(result, "create a texture");
    }
    return {};
}

Status load_pack(IDirect3DDevice9& device, const std::filesystem::path& path, DevicePack& loaded,
                 const D3DCAPS9* caps) {
    std::vector<unsigned char> file;
    Status status = read_file(path, file);
    if (status.ok())
        status = load_pack(device, file.data(), file.size(), loaded, caps);
    if (status.ok())
        loaded.file = std::move(file);
    return status;
}

Status load_pack(IDirect3DDevice9& device, const void* bytes, std::size_t size, DevicePack& loaded,
                 const D3DCAPS9* caps) {
    DevicePack made;
    if (const pack::Status opened = pack::open(bytes, size, made.records); !opened.ok())
        return {E_FAIL, opened.message.data()};

    const pack::Pack& records = made.records;
    const Upload upload{device, records, lasting_pool(device)};
    Status status = check_caps(device, caps != nullptr ? *caps : caps_of(device), records);
    if (status.ok())
        status = create_all(upload, records.declarations, made.declarations, "create a vertex declaration");
    if (status.ok())
        status = create_all(upload, records.vertex_buffers, made.vertex_buffers, "create a vertex buffer");
    if (status.ok())
        status = create_all(upload, records.index_buffers, made.index_buffers, "create an index buffer");
    if (status.ok())
        status = create_all(upload, records.textures, made.textures, "create a texture");
    if (status.ok())
        loaded = std::move(made);
    return status;
}

} // namespace meshc::runtime
