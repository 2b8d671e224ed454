#include "cli/meshview/screenshot.h"

#include "cli/meshview/errors.h"
#include "formats/support/system/windows_calls.h"
#include "lib/runtime/com_ptr.h"

#include <wincodec.h>

#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace meshc::view {
namespace {

using runtime::ComPtr;
using runtime::Receive;

constexpr UINT bgr_pixel_size = 3;
constexpr UINT bgrx_pixel_size = 4;

struct Image {
    UINT width;
    UINT height;
    std::vector<BYTE> pixels; ///< Blue, green and red; top row first, with no padding.
};

Image read_render_target(IDirect3DDevice9& device) {
    const char* const action = "read the picture back from the device";
    ComPtr<IDirect3DSurface9> target;
    check(device.GetRenderTarget(0, Receive(target)), action);
    D3DSURFACE_DESC description{};
    check(target->GetDesc(&description), action);
    const UINT width = description.Width;
    const UINT height = description.Height;

    // A render target cannot be locked, so it is copied to system memory.
    ComPtr<IDirect3DSurface9> copy;
    check(device.CreateOffscreenPlainSurface(width, height, description.Format, D3DPOOL_SYSTEMMEM, Receive(copy),
                                             nullptr),
          action);
    check(device.GetRenderTargetData(target.get(), copy.get()), action);

    std::vector<BYTE> pixels(std::size_t{bgr_pixel_size} * width * height);
    D3DLOCKED_RECT locked{};
    check(copy->LockRect(&locked, nullptr, D3DLOCK_READONLY), action);
    const auto* row = static_cast<const BYTE*>(locked.pBits);
    for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < width; ++x) {
            const std::size_t pixel = y * width + x;
            std::memcpy(&pixels[pixel * bgr_pixel_size], row + x * bgrx_pixel_size, bgr_pixel_size);
        }
        row += locked.Pitch;
    }
    copy->UnlockRect();
    return {.width = width, .height = height, .pixels = std::move(pixels)};
}

/// Writes with the Windows Imaging Component, which takes the pixels by a pointer that is not const.
void write_png(Image image, const std::filesystem::path& path) {
    const std::string action_text = "write " + os::from_utf16(path.native());
    const char* const action = action_text.c_str();

    ComPtr<IWICImagingFactory> factory;
    check(CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED), action);
    check(CoCreateInstance(CLSID_WICImagingFactory, nullptr, CLSCTX_INPROC_SERVER, IID_IWICImagingFactory,
                           Receive(factory)),
          action);

    ComPtr<IWICStream> stream;
    check(factory->CreateStream(Receive(stream)), action);
    check(stream->InitializeFromFilename(path.c_str(), GENERIC_WRITE), action);

    ComPtr<IWICBitmapEncoder> encoder;
    check(factory->CreateEncoder(GUID_ContainerFormatPng, nullptr, Receive(encoder)), action);
    check(encoder->Initialize(stream.get(), WICBitmapEncoderNoCache), action);

    ComPtr<IWICBitmapFrameEncode> frame;
    WICPixelFormatGUID format = GUID_WICPixelFormat24bppBGR;
    check(encoder->CreateNewFrame(Receive(frame), nullptr), action);
    check(frame->Initialize(nullptr), action);
    check(frame->SetSize(image.width, image.height), action);
    check(frame->SetPixelFormat(&format), action);

    const UINT row_size = bgr_pixel_size * image.width;
    const auto image_size = static_cast<UINT>(image.pixels.size());
    check(frame->WritePixels(image.height, row_size, image_size, image.pixels.data()), action);
    check(frame->Commit(), action);
    check(encoder->Commit(), action);
}

} // namespace

void save_screenshot(IDirect3DDevice9& device, const std::filesystem::path& path) {
    write_png(read_render_target(device), path);
}

} // namespace meshc::view
