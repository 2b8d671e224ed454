#include "lib/runtime/device_pack.h"

#include "formats/pack/d3d9_rules.h"
#include "lib/runtime/caps.h"
#include "lib/runtime/texture_upload.h"

#include <cassert>
#include <cstring>
#include <string>
#include <utility>

namespace meshc::runtime {
namespace {

static_assert(sizeof(pack::Element) == sizeof(D3DVERTEXELEMENT9));

constexpr std::size_t dds_header_size = 128;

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

Status read_open_file(HANDLE file, std::vector<unsigned char>& bytes) {
    LARGE_INTEGER size{};
    if (!GetFileSizeEx(file, &size))
        return {E_FAIL, "cannot read the file"};
    if (size.HighPart != 0 || size.LowPart > bytes.max_size())
        return {E_FAIL, "the file is too large to load as a pack"};

    bytes.resize(size.LowPart);
    DWORD count = 0;
    if (!ReadFile(file, bytes.data(), size.LowPart, &count, nullptr) || count != size.LowPart)
        return {E_FAIL, "cannot read the file"};
    return {};
}

/// Unlike the C library's, this call takes every form of path, long ones included.
Status read_file(const std::filesystem::path& path, std::vector<unsigned char>& bytes) {
    constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file = CreateFileW(path.c_str(), GENERIC_READ, share_all, nullptr, OPEN_EXISTING, 0, nullptr);
    if (file == INVALID_HANDLE_VALUE) // NOLINT(performance-no-int-to-ptr): the system's macro
        return {E_FAIL, "cannot open the file; check its path and permissions"};
    Status status = read_open_file(file, bytes);
    CloseHandle(file);
    return status;
}

/// meshc names an external texture with hexadecimal digits and ".dds". Allowing only those characters keeps a pack
/// from naming a file in another folder.
bool is_external_texture_name(const std::string& name) {
    return name.find_first_not_of("0123456789abcdef.s") == std::string::npos;
}

Status load_external_texture(const Upload& upload, const std::filesystem::path& folder, const pack::Texture& record,
                             ComPtr<IDirect3DTexture9>& created) {
    const std::string name = upload.records.text(record.name);
    if (!is_external_texture_name(name))
        return {E_FAIL, "an external texture's name is not one that meshc gives"};

    std::vector<unsigned char> file;
    const Status status = read_file(folder / name, file);
    if (!status.ok())
        return {status.code, "texture " + name + ": " + status.message};
    const std::size_t texel_bytes = pack::chain_size(record.format, record.width, record.height, record.mip_count);
    if (file.size() != dds_header_size + texel_bytes)
        return {E_FAIL, "texture " + name + " is not the file that meshc wrote"};

    const HRESULT result = detail::create_texture(upload.device, upload.pool, record, &file[dds_header_size], created);
    return status_of(result, "create a texture");
}

} // namespace

Status load_external_textures(IDirect3DDevice9& device, const std::filesystem::path& folder, DevicePack& loaded) {
    const Upload upload{device, loaded.records, lasting_pool(device)};
    for (std::uint32_t index = 0; index < loaded.textures.size(); ++index) {
        const pack::Texture& record = loaded.records.textures[index];
        ComPtr<IDirect3DTexture9>& texture = loaded.textures[index];
        if (record.storage != pack::TextureStorage::external || texture != nullptr)
            continue;
        Status status = load_external_texture(upload, folder, record, texture);
        if (!status.ok())
            return status;
    }
    return {};
}

Status load_pack(IDirect3DDevice9& device, const std::filesystem::path& path, DevicePack& loaded,
                 const D3DCAPS9* caps) {
    std::vector<unsigned char> file;
    Status status = read_file(path, file);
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
