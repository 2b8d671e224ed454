#include "tests/d3d9/watched_device.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>
#include <type_traits>

namespace meshc::testing {
namespace {

constexpr std::size_t iunknown_slot_count = 3;
/// Those of IDirect3DDevice9Ex, whose table Wine gives to every device.
constexpr std::size_t slot_count = 134;

/// From Microsoft's "DirectX Frequently Asked Questions".
constexpr std::array<std::string_view, 15> disabled_on_pure_device = {"GetClipPlane",
                                                                      "GetClipStatus",
                                                                      "GetLight",
                                                                      "GetLightEnable",
                                                                      "GetMaterial",
                                                                      "GetPixelShaderConstantF",
                                                                      "GetPixelShaderConstantI",
                                                                      "GetPixelShaderConstantB",
                                                                      "GetRenderState",
                                                                      "GetSamplerState",
                                                                      "GetTextureStageState",
                                                                      "GetTransform",
                                                                      "GetVertexShaderConstantF",
                                                                      "GetVertexShaderConstantI",
                                                                      "GetVertexShaderConstantB"};

struct Method {
    std::string_view name;
    void* replacement;
    void* original = nullptr;
    bool refused = false;
    std::size_t calls = 0;
};

void** original_table = nullptr;
std::array<void*, slot_count> patched_table;
int call_depth = 0;

/// Counts itself in `call_depth`.
struct CallInProgress {
    CallInProgress() { ++call_depth; }
    ~CallInProgress() { --call_depth; }
};

/// Stands in for one method of the device.
template <auto member, class Signature = decltype(member)>
struct Hook;

template <auto member, class Result, class... Arguments>
struct Hook<member, Result (STDMETHODCALLTYPE IDirect3DDevice9::*)(Arguments...) noexcept> {
    static Result STDMETHODCALLTYPE call(IDirect3DDevice9* device, Arguments... arguments) {
        const CallInProgress in_progress;
        if (call_depth == 1) {
            ++method.calls;
            if constexpr (std::is_same_v<Result, HRESULT>) {
                if (method.refused)
                    return D3DERR_INVALIDCALL;
            }
        }
        return reinterpret_cast<decltype(&call)>(method.original)(device, arguments...);
    }

    static Method* describe(std::string_view name) {
        method = {name, reinterpret_cast<void*>(&call)};
        return &method;
    }

    static inline Method method{};
};

/// Some compilers' headers declare the methods noexcept, and some do not.
template <auto member, class Result, class... Arguments>
struct Hook<member, Result (STDMETHODCALLTYPE IDirect3DDevice9::*)(Arguments...)>
    : Hook<member, Result (STDMETHODCALLTYPE IDirect3DDevice9::*)(Arguments...) noexcept> {};

#define HOOK(name) Hook<&IDirect3DDevice9::name>::describe(#name)
// clang-format off
/// In the order of the table, after IUnknown's.
const std::array methods = {
    HOOK(TestCooperativeLevel), HOOK(GetAvailableTextureMem), HOOK(EvictManagedResources), HOOK(GetDirect3D),
    HOOK(GetDeviceCaps), HOOK(GetDisplayMode), HOOK(GetCreationParameters), HOOK(SetCursorProperties),
    HOOK(SetCursorPosition), HOOK(ShowCursor), HOOK(CreateAdditionalSwapChain), HOOK(GetSwapChain),
    HOOK(GetNumberOfSwapChains), HOOK(Reset), HOOK(Present), HOOK(GetBackBuffer), HOOK(GetRasterStatus),
    HOOK(SetDialogBoxMode), HOOK(SetGammaRamp), HOOK(GetGammaRamp), HOOK(CreateTexture), HOOK(CreateVolumeTexture),
    HOOK(CreateCubeTexture), HOOK(CreateVertexBuffer), HOOK(CreateIndexBuffer), HOOK(CreateRenderTarget),
    HOOK(CreateDepthStencilSurface), HOOK(UpdateSurface), HOOK(UpdateTexture), HOOK(GetRenderTargetData),
    HOOK(GetFrontBufferData), HOOK(StretchRect), HOOK(ColorFill), HOOK(CreateOffscreenPlainSurface),
    HOOK(SetRenderTarget), HOOK(GetRenderTarget), HOOK(SetDepthStencilSurface), HOOK(GetDepthStencilSurface),
    HOOK(BeginScene), HOOK(EndScene), HOOK(Clear), HOOK(SetTransform), HOOK(GetTransform), HOOK(MultiplyTransform),
    HOOK(SetViewport), HOOK(GetViewport), HOOK(SetMaterial), HOOK(GetMaterial), HOOK(SetLight), HOOK(GetLight),
    HOOK(LightEnable), HOOK(GetLightEnable), HOOK(SetClipPlane), HOOK(GetClipPlane), HOOK(SetRenderState),
    HOOK(GetRenderState), HOOK(CreateStateBlock), HOOK(BeginStateBlock), HOOK(EndStateBlock), HOOK(SetClipStatus),
    HOOK(GetClipStatus), HOOK(GetTexture), HOOK(SetTexture), HOOK(GetTextureStageState), HOOK(SetTextureStageState),
    HOOK(GetSamplerState), HOOK(SetSamplerState), HOOK(ValidateDevice), HOOK(SetPaletteEntries),
    HOOK(GetPaletteEntries), HOOK(SetCurrentTexturePalette), HOOK(GetCurrentTexturePalette), HOOK(SetScissorRect),
    HOOK(GetScissorRect), HOOK(SetSoftwareVertexProcessing), HOOK(GetSoftwareVertexProcessing), HOOK(SetNPatchMode),
    HOOK(GetNPatchMode), HOOK(DrawPrimitive), HOOK(DrawIndexedPrimitive), HOOK(DrawPrimitiveUP),
    HOOK(DrawIndexedPrimitiveUP), HOOK(ProcessVertices), HOOK(CreateVertexDeclaration), HOOK(SetVertexDeclaration),
    HOOK(GetVertexDeclaration), HOOK(SetFVF), HOOK(GetFVF), HOOK(CreateVertexShader), HOOK(SetVertexShader),
    HOOK(GetVertexShader), HOOK(SetVertexShaderConstantF), HOOK(GetVertexShaderConstantF),
    HOOK(SetVertexShaderConstantI), HOOK(GetVertexShaderConstantI), HOOK(SetVertexShaderConstantB),
    HOOK(GetVertexShaderConstantB), HOOK(SetStreamSource), HOOK(GetStreamSource), HOOK(SetStreamSourceFreq),
    HOOK(GetStreamSourceFreq), HOOK(SetIndices), HOOK(GetIndices), HOOK(CreatePixelShader), HOOK(SetPixelShader),
    HOOK(GetPixelShader), HOOK(SetPixelShaderConstantF), HOOK(GetPixelShaderConstantF), HOOK(SetPixelShaderConstantI),
    HOOK(GetPixelShaderConstantI), HOOK(SetPixelShaderConstantB), HOOK(GetPixelShaderConstantB), HOOK(DrawRectPatch),
    HOOK(DrawTriPatch), HOOK(DeletePatch), HOOK(CreateQuery),
};
// clang-format on
#undef HOOK

/// A COM object starts with the address of its table.
void**& table_of(IDirect3DDevice9& device) {
    return *reinterpret_cast<void***>(&device);
}

} // namespace

WatchedDevice::WatchedDevice(IDirect3DDevice9& device, Kind kind) : device_(device) {
    assert(original_table == nullptr);
    original_table = table_of(device);
    std::copy_n(original_table, slot_count, patched_table.begin());
    std::size_t slot = iunknown_slot_count;
    for (Method* method : methods) {
        method->original = original_table[slot];
        method->refused = kind == Kind::pure && std::ranges::count(disabled_on_pure_device, method->name) > 0;
        patched_table[slot] = method->replacement;
        ++slot;
    }
    reset_counts();
    table_of(device) = patched_table.data();
}

WatchedDevice::~WatchedDevice() {
    table_of(device_) = original_table;
    original_table = nullptr;
}

std::size_t WatchedDevice::calls(std::string_view prefix) const {
    std::size_t count = 0;
    for (const Method* method : methods)
        if (method->name.starts_with(prefix))
            count += method->calls;
    return count;
}

std::size_t WatchedDevice::refused_calls() const {
    std::size_t count = 0;
    for (const Method* method : methods)
        if (method->refused)
            count += method->calls;
    return count;
}

void WatchedDevice::reset_counts() {
    for (Method* method : methods)
        method->calls = 0;
}

} // namespace meshc::testing
