#pragma once

#include <d3d9.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace meshc::runtime {

/// Sets a device's states, and skips each call that would change nothing. After anything else has set states, or
/// the device has been reset, call `forget`.
class DeviceStates {
public:
    explicit DeviceStates(IDirect3DDevice9& target) : device(target) {}

    /// Empties the cache, so that the next call for each state reaches the device.
    void forget() { cache_ = {}; }

    void set(D3DRENDERSTATETYPE state, DWORD value);
    void set(DWORD stage, D3DTEXTURESTAGESTATETYPE state, DWORD value); ///< Of stages 0 to 2.
    void set(D3DSAMPLERSTATETYPE state, DWORD value);                   ///< Of sampler 0.
    void set_texture(IDirect3DTexture9* texture);                       ///< Of sampler 0.
    void set_shader(IDirect3DVertexShader9* shader);
    void set_declaration(IDirect3DVertexDeclaration9* declaration);
    void set_stream(UINT number, IDirect3DVertexBuffer9* buffer, UINT offset, UINT stride); ///< Of streams 0 to 15.
    void set_indices(IDirect3DIndexBuffer9* buffer);

    void set_sampler_state(DWORD sampler, D3DSAMPLERSTATETYPE state, DWORD value); ///< Of samplers 0 to 15.
    void set_sampler_texture(DWORD sampler, IDirect3DTexture9* texture);
    void set_pixel_shader(IDirect3DPixelShader9* shader);
    void set_fvf(DWORD fvf); ///< It replaces the declaration.
    void set_material(const D3DMATERIAL9& material);
    void set_light(DWORD index, const D3DLIGHT9& light);    ///< Of lights 0 to 7.
    void set_texture_transform(const D3DMATRIX& transform); ///< Of stage 0.

    /// Makes the device's ambient light the last value given for D3DRS_AMBIENT, times a factor for red, green and blue.
    void scale_ambient(const std::array<float, 4>& factor);

    /// Clears each stream that it set to this buffer. A dynamic buffer that stays bound makes `Reset` fail.
    void unbind(IDirect3DVertexBuffer9* buffer);

    IDirect3DDevice9& device;
    std::uint32_t changes = 0; ///< How many calls reached the device.

private:
    static constexpr std::size_t render_state_count = 256;
    static constexpr std::size_t stage_count = 3;
    static constexpr std::size_t stage_state_count = D3DTSS_CONSTANT + 1;
    static constexpr std::size_t sampler_state_count = D3DSAMP_DMAPOFFSET + 1;
    static constexpr std::size_t stream_count = 16;
    static constexpr std::size_t sampler_count = 16;
    static constexpr std::size_t light_count = 8;

    struct StreamSource {
        IDirect3DVertexBuffer9* buffer;
        UINT offset;
        UINT stride;
    };

    /// The last value set for each state; empty where it is unknown. Comparing pointers is safe: the device holds a
    /// reference to what is bound, so no other object can take its address meanwhile.
    struct Cache {
        std::array<std::optional<DWORD>, render_state_count> render;
        std::array<std::array<std::optional<DWORD>, stage_state_count>, stage_count> stages;
        std::array<std::array<std::optional<DWORD>, sampler_state_count>, sampler_count> samplers;
        std::array<std::optional<StreamSource>, stream_count> streams;
        std::array<std::optional<IDirect3DTexture9*>, sampler_count> textures;
        std::array<std::optional<D3DLIGHT9>, light_count> lights;
        std::optional<D3DCOLOR> unscaled_ambient;
        std::optional<D3DMATERIAL9> material;
        std::optional<D3DMATRIX> texture_transform;
        std::optional<IDirect3DPixelShader9*> pixel_shader;
        std::optional<IDirect3DVertexShader9*> shader;
        std::optional<IDirect3DVertexDeclaration9*> declaration;
        std::optional<IDirect3DIndexBuffer9*> indices;
    };

    /// Records the value, and returns whether the device needs to be told. `Value` has no padding.
    template <class Value>
    bool update(std::optional<Value>& cached, const Value& value);

    Cache cache_;
};

} // namespace meshc::runtime
