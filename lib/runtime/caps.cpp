#include "lib/runtime/caps.h"

#include "formats/pack/device_limits.h"
#include "lib/runtime/com_ptr.h"

namespace meshc::runtime {
namespace {

bool has_format(IDirect3DDevice9& device, const D3DCAPS9& caps, pack::TextureFormat format) {
    ComPtr<IDirect3D9> direct3d;
    D3DDISPLAYMODE mode{};
    if (FAILED(device.GetDirect3D(Receive(direct3d))) || FAILED(device.GetDisplayMode(0, &mode)))
        return true;
    return SUCCEEDED(direct3d->CheckDeviceFormat(caps.AdapterOrdinal, caps.DeviceType, mode.Format, 0, D3DRTYPE_TEXTURE,
                                                 static_cast<D3DFORMAT>(format)));
}

const char* exceeded_limit(IDirect3DDevice9& device, const D3DCAPS9& caps, const pack::Texture& texture) {
    if (texture.storage == pack::TextureStorage::named)
        return nullptr;
    if (texture.width > caps.MaxTextureWidth || texture.height > caps.MaxTextureHeight)
        return "a texture is larger than the device takes; rebuild it with --max-texture-size";
    if ((caps.TextureCaps & D3DPTEXTURECAPS_SQUAREONLY) != 0 && texture.width != texture.height)
        return "the device takes only square textures; rebuild it from square images, or with --textures names";
    return has_format(device, caps, texture.format)
               ? nullptr
               : "the device lacks a texture's format; rebuild it with --texture-format 32bit";
}

} // namespace

D3DCAPS9 caps_of(IDirect3DDevice9& device) {
    D3DCAPS9 caps{};
    device.GetDeviceCaps(&caps);
    return caps;
}

Status check_caps(IDirect3DDevice9& device, const D3DCAPS9& caps, const pack::Pack& records) {
    // A Direct3D 7 driver reports no streams, and has one.
    const char* limit =
        pack::exceeded_limit(records, {caps.DeclTypes, caps.MaxStreams > 0 ? caps.MaxStreams : 1, caps.MaxStreamStride,
                                       caps.MaxVertexIndex, caps.MaxPrimitiveCount, pack::none});
    for (const pack::Texture& texture : records.textures)
        limit = limit != nullptr ? limit : exceeded_limit(device, caps, texture);
    return limit == nullptr ? Status{}
                            : Status{D3DERR_NOTAVAILABLE, std::string("the device cannot draw the pack: ") + limit};
}

D3DPOOL lasting_pool(IDirect3DDevice9& device) {
    // IID_IDirect3DDevice9Ex, written out so that no library of GUIDs has to be linked.
    constexpr GUID ex_device_id = {0xB18B10CE, 0x2649, 0x405A, {0x87, 0x0F, 0x95, 0xF7, 0x77, 0xD4, 0x31, 0x3A}};
    ComPtr<IUnknown> ex_device;
    return SUCCEEDED(device.QueryInterface(ex_device_id, Receive(ex_device))) ? D3DPOOL_DEFAULT : D3DPOOL_MANAGED;
}

} // namespace meshc::runtime
