#include "tests/d3d9/watched_device.h"

#include <array>
#include <cassert>

namespace meshc::testing {
namespace {

constexpr DWORD stage_count = 8;
constexpr DWORD sampler_count = 16;
constexpr DWORD stream_count = 16;
constexpr DWORD light_count = 16; ///< There is no limit. The runtime uses the first eight.
constexpr DWORD clip_plane_count = 6;
constexpr DWORD world_matrix_count = 256;
constexpr UINT vertex_float_count = 256;
constexpr UINT pixel_float_count = 224;
constexpr UINT integer_count = 16; ///< Also of booleans.

std::string numbered(const std::string& name, DWORD number) {
    return name + ' ' + std::to_string(number);
}

/// A state that the device lacks, such as a number between two render states, reads as zeros.
class StateReader {
public:
    explicit StateReader(IDirect3DDevice9& device) : device_(device) {}

    Snapshot read_all() {
        for (DWORD state = D3DRS_ZENABLE; state <= D3DRS_BLENDOPALPHA; ++state)
            read<DWORD>(numbered("render state", state), &Device::GetRenderState, D3DRENDERSTATETYPE(state));
        read_stages();
        for (DWORD sampler = 0; sampler < sampler_count; ++sampler)
            read_sampler(sampler);
        for (DWORD sampler = D3DVERTEXTEXTURESAMPLER0; sampler <= D3DVERTEXTEXTURESAMPLER3; ++sampler)
            read_sampler(sampler);
        read_transforms();
        read_lighting();
        read_shaders();
        read_targets();
        read_geometry();
        return snapshot_;
    }

private:
    using Device = IDirect3DDevice9;

    template <class Value>
    void add(const std::string& name, const Value& value) {
        snapshot_.states.push_back({name, std::string(reinterpret_cast<const char*>(&value), sizeof(Value))});
    }

    template <class Value, class Getter, class... Keys>
    void read(const std::string& name, Getter getter, Keys... keys) {
        Value value{};
        (device_.*getter)(keys..., &value);
        add(name, value);
    }

    void add_and_release(const std::string& name, IUnknown* object) {
        add(name, reinterpret_cast<UINT_PTR>(object));
        if (object != nullptr)
            object->Release();
    }

    template <class Object, class Getter, class... Keys>
    void read_object(const std::string& name, Getter getter, Keys... keys) {
        Object* object = nullptr;
        (device_.*getter)(keys..., &object);
        add_and_release(name, object);
    }

    template <class Number, class Getter>
    void read_constants(const std::string& name, Getter getter, UINT count) {
        for (UINT index = 0; index < count; ++index) {
            std::array<Number, 4> value{};
            (device_.*getter)(index, value.data(), 1);
            add(numbered(name, index), value);
        }
    }

    void read_stages() {
        for (DWORD stage = 0; stage < stage_count; ++stage) {
            const std::string name = numbered("stage", stage) + " state";
            for (DWORD state = D3DTSS_COLOROP; state <= D3DTSS_CONSTANT; ++state)
                read<DWORD>(numbered(name, state), &Device::GetTextureStageState, stage,
                            D3DTEXTURESTAGESTATETYPE(state));
        }
    }

    void read_sampler(DWORD sampler) {
        read_object<IDirect3DBaseTexture9>(numbered("texture", sampler), &Device::GetTexture, sampler);
        const std::string name = numbered("sampler", sampler) + " state";
        for (DWORD state = D3DSAMP_ADDRESSU; state <= D3DSAMP_DMAPOFFSET; ++state)
            read<DWORD>(numbered(name, state), &Device::GetSamplerState, sampler, D3DSAMPLERSTATETYPE(state));
    }

    void read_transforms() {
        read<D3DMATRIX>("view transform", &Device::GetTransform, D3DTS_VIEW);
        read<D3DMATRIX>("projection transform", &Device::GetTransform, D3DTS_PROJECTION);
        for (DWORD stage = 0; stage < stage_count; ++stage)
            read<D3DMATRIX>(numbered("texture transform", stage), &Device::GetTransform,
                            D3DTRANSFORMSTATETYPE(D3DTS_TEXTURE0 + stage));
        for (DWORD index = 0; index < world_matrix_count; ++index)
            read<D3DMATRIX>(numbered("world transform", index), &Device::GetTransform, D3DTS_WORLDMATRIX(index));
        for (DWORD index = 0; index < clip_plane_count; ++index) {
            std::array<float, 4> plane{};
            device_.GetClipPlane(index, plane.data());
            add(numbered("clip plane", index), plane);
        }
    }

    void read_lighting() {
        read<D3DMATERIAL9>("material", &Device::GetMaterial);
        for (DWORD index = 0; index < light_count; ++index) {
            D3DLIGHT9 light{};
            light.Type = D3DLIGHT_DIRECTIONAL;
            light.Diffuse = {1, 1, 1, 0};
            light.Direction = {0, 0, 1};
            device_.GetLight(index, &light);
            add(numbered("light", index), light);
            read<BOOL>(numbered("enable of light", index), &Device::GetLightEnable, index);
        }
    }

    void read_shaders() {
        read_object<IDirect3DVertexShader9>("vertex shader", &Device::GetVertexShader);
        read_constants<float>("vertex shader float", &Device::GetVertexShaderConstantF, vertex_float_count);
        read_constants<int>("vertex shader integer", &Device::GetVertexShaderConstantI, integer_count);
        read_constants<BOOL>("vertex shader boolean", &Device::GetVertexShaderConstantB, integer_count);
        read_object<IDirect3DPixelShader9>("pixel shader", &Device::GetPixelShader);
        read_constants<float>("pixel shader float", &Device::GetPixelShaderConstantF, pixel_float_count);
        read_constants<int>("pixel shader integer", &Device::GetPixelShaderConstantI, integer_count);
        read_constants<BOOL>("pixel shader boolean", &Device::GetPixelShaderConstantB, integer_count);
    }

    void read_targets() {
        read<D3DVIEWPORT9>("viewport", &Device::GetViewport);
        read<RECT>("scissor rectangle", &Device::GetScissorRect);
        read_object<IDirect3DSurface9>("render target", &Device::GetRenderTarget, DWORD{0});
        read_object<IDirect3DSurface9>("depth buffer", &Device::GetDepthStencilSurface);
    }

    void read_geometry() {
        read_object<IDirect3DVertexDeclaration9>("vertex declaration", &Device::GetVertexDeclaration);
        read<DWORD>("FVF", &Device::GetFVF);
        read_object<IDirect3DIndexBuffer9>("indices", &Device::GetIndices);
        for (UINT stream = 0; stream < stream_count; ++stream) {
            IDirect3DVertexBuffer9* buffer = nullptr;
            UINT offset = 0;
            UINT stride = 0;
            device_.GetStreamSource(stream, &buffer, &offset, &stride);
            // A stream without a buffer keeps the offset and stride of its last one, which mean nothing.
            add(numbered("offset of stream", stream), buffer != nullptr ? offset : 0);
            add(numbered("stride of stream", stream), buffer != nullptr ? stride : 0);
            add_and_release(numbered("buffer of stream", stream), buffer);
            read<UINT>(numbered("frequency of stream", stream), &Device::GetStreamSourceFreq, stream);
        }
    }

    IDirect3DDevice9& device_;
    Snapshot snapshot_;
};

} // namespace

Snapshot snapshot(IDirect3DDevice9& device) {
    return StateReader(device).read_all();
}

std::string Snapshot::first_difference(const Snapshot& other) const {
    assert(states.size() == other.states.size());
    for (std::size_t index = 0; index < states.size(); ++index)
        if (states[index].bytes != other.states[index].bytes)
            return states[index].name;
    return {};
}

} // namespace meshc::testing
