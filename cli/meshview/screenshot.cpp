#include "cli/meshview/screenshot.h"

#include "cli/meshview/errors.h"
#include "lib/runtime/com_ptr.h"

#include <wincodec.h>

#include <cstring>
#include <vector>

namespace meshc::view {
namespace {

using runtime::ComPtr;
using runtime::Receive;

struct Picture {
    UINT width;
    UINT height;
    std::vector<BYTE> pixels; ///< Blue, green and red; top row first, with no padding.
};

Picture read_render_target(IDirect3DDevice9& device) {
    const char* const action = "read the picture back from the device";
    ComPtr<IDirect3DSurface9> target, copy;
    D3DSURFACE_DESC shape{};
    D3DLOCKED_RECT locked{};
    check(device.GetRenderTarget(0, Receive(target)), action);
    check(target->GetDesc(&shape), action);
    check(device.CreateOffscreenPlainSurface(shape.Width, shape.Height, shape.Format, D3DPOOL_SYSTEMMEM, Receive(copy),
                                             nullptr),
          action);
    check(device.GetRenderTargetData(target.get(), copy.get()), action);

    Picture picture{shape.Width, shape.Height, std::vector<BYTE>(std::size_t{3} * shape.Width * shape.Height)};
    check(copy->LockRect(&locked, nullptr, D3DLOCK_READONLY), action);
    const auto* row = static_cast<const BYTE*>(locked.pBits);
    for (std::size_t y = 0; y < shape.Height; ++y, row += locked.Pitch)
        for (std::size_t x = 0; x < shape.Width; ++x)
            std::memcpy(&picture.pixels[3 * (y * shape.Width + x)], row + 4 * x, 3);
    copy->UnlockRect();
    return picture;
}

void write_png(Picture picture, const std::filesystem::path& path) {
    const std::string writing = "write " + to_utf8(path);
    const char* const action = writing.c_str();
    ComPtr<IWICImagingFactory> factory;
    ComPtr<IWICStream> stream;
    ComPtr<IWICBitmapEncoder> encoder;
    ComPtr<IWICBitmapFrameEncode> frame;
    WICPixelFormatGUID format = GUID_WICPixelFormat24bppBGR;

    check(CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED), action);
    check(CoCreateInstance(CLSID_WICImagingFactory, nullptr, CLSCTX_INPROC_SERVER, IID_IWICImagingFactory,
                           Receive(factory)),
          action);
    check(factory->CreateStream(Receive(stream)), action);
    check(stream->InitializeFromFilename(path.c_str(), GENERIC_WRITE), action);
    check(factory->CreateEncoder(GUID_ContainerFormatPng, nullptr, Receive(encoder)), action);
    check(encoder->Initialize(stream.get(), WICBitmapEncoderNoCache), action);
    check(encoder->CreateNewFrame(Receive(frame), nullptr), action);
    check(frame->Initialize(nullptr), action);
    check(frame->SetSize(picture.width, picture.height), action);
    check(frame->SetPixelFormat(&format), action);
    check(frame->WritePixels(picture.height, 3 * picture.width, static_cast<UINT>(picture.pixels.size()),
                             picture.pixels.data()),
          action);
    check(frame->Commit(), action);
    check(encoder->Commit(), action);
}

} // namespace

void save_screenshot(IDirect3DDevice9& device, const std::filesystem::path& path) {
    write_png(read_render_target(device), path);
}

} // namespace meshc::view
