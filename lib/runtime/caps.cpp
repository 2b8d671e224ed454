#include "lib/runtime/caps.h"

#include "formats/pack/device_limits.h"
#include "lib/runtime/com_ptr.h"

#include <algorithm>
#include <string>
#include <vector>

namespace meshc::runtime {
namespace {

/// True also if the device cannot be asked: creating the texture then reports the failure.
bool supports_format(IDirect3DDevice9& device, const D3DCAPS9& caps, pack::TextureFormat format) {
    ComPtr<IDirect3D9> direct3d;
    if (FAILED(device.GetDirect3D(Receive(direct3d))))
        return true;
    D3DDISPLAYMODE mode{};
    if (FAILED(device.GetDisplayMode(0, &mode)))
        return true;
    const HRESULT result = direct3d->CheckDeviceFormat(caps.AdapterOrdinal, caps.DeviceType, mode.Format, 0,
                                                       D3DRTYPE_TEXTURE, static_cast<D3DFORMAT>(format));
    return SUCCEEDED(result);
}

/// Why the device cannot take a texture of this size, or null if it can.
const char* exceeded_size_limit(const D3DCAPS9& caps, const pack::Texture& texture) {
    if (texture.width > caps.MaxTextureWidth || texture.height > caps.MaxTextureHeight)
        return "a texture is larger than the device takes; rebuild it with --max-texture-size";
    const bool square_only = (caps.TextureCaps & D3DPTEXTURECAPS_SQUAREONLY) != 0;
    if (square_only && texture.width != texture.height)
        return "the device takes only square textures; rebuild it from square images, or with --textures names";
    return nullptr;
}

/// Why the device cannot take the pack's textures, or null if it can. It asks about each format once.
const char* exceeded_texture_limit(IDirect3DDevice9& device, const D3DCAPS9& caps, const pack::Pack& records) {
    std::vector<pack::TextureFormat> supported;
    for (const pack::Texture& texture : records.textures) {
        if (texture.storage == pack::TextureStorage::named)
            continue;
        if (const char* reason = exceeded_size_limit(caps, texture))
            return reason;
        if (std::find(supported.begin(), supported.end(), texture.format) != supported.end())
            continue;
        if (!supports_format(device, caps, texture.format))
            return "the device lacks a texture's format; rebuild it with --texture-format 32bit";
        supported.push_back(texture.format);
    }
    return nullptr;
}

pack::DeviceLimits geometry_limits(const D3DCAPS9& caps) {
    pack::DeviceLimits limits{};
    limits.decl_types = caps.DeclTypes;
    limits.max_streams = caps.MaxStreams > 0 ? caps.MaxStreams : 1; // A Direct3D 7 driver reports 0, and has one.
    limits.max_stream_stride = caps.MaxStreamStride;
    limits.max_vertex_index = caps.MaxVertexIndex;
    limits.max_primitive_count = caps.MaxPrimitiveCount;
    limits.max_bones = pack::none; // A part with too many bones for the shader is skinned on the CPU.
    return limits;
}

Status unsupported_pack(const char* reason) {
    return {D3DERR_NOTAVAILABLE, std::string("the device cannot draw the pack: ") + reason};
}

} // namespace

D3DCAPS9 caps_of(IDirect3DDevice9& device) {
    D3DCAPS9 caps{};
    device.GetDeviceCaps(&caps);
    return caps;
}

Status check_caps(IDirect3DDevice9& device, const D3DCAPS9& caps, const pack::Pack& records) {
    if (const char* reason = pack::exceeded_limit(records, geometry_limits(caps)))
        return unsupported_pack(reason);
    if (const char* reason = exceeded_texture_limit(device, caps, records))
        return unsupported_pack(reason);
    return {};
}

D3DPOOL lasting_pool(IDirect3DDevice9& device) {
    // IID_IDirect3DDevice9Ex, written out so that no library of GUIDs has to be linked.
    constexpr GUID ex_device_id = {0xB18B10CE, 0x2649, 0x405A, {0x87, 0x0F, 0x95, 0xF7, 0x77, 0xD4, 0x31, 0x3A}};
    ComPtr<IUnknown> ex_device;
    const bool is_ex_device = SUCCEEDED(device.QueryInterface(ex_device_id, Receive(ex_device)));
    return is_ex_device ? D3DPOOL_DEFAULT : D3DPOOL_MANAGED;
}

} // namespace meshc::runtime
