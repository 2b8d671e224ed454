#pragma once

#include <d3d9.h>

#include <array>
#include <cstdint>
#include <optional>
#include <tuple>

namespace meshc::runtime {

/// Sets a device's states, and skips each call that would change nothing. After anything else has set states, or
/// the device has been reset, call `forget`.
class DeviceStates {
public:
    explicit DeviceStates(IDirect3DDevice9& target) : device(target) {}

    void forget() { known_ = {}; }

    void set(D3DRENDERSTATETYPE state, DWORD value);
    void set(DWORD stage, D3DTEXTURESTAGESTATETYPE state, DWORD value); ///< Of stages 0 to 2.
    void set(D3DSAMPLERSTATETYPE state, DWORD value);                   ///< Of sampler 0.
    void set_texture(IDirect3DTexture9* texture);
    void set_shader(IDirect3DVertexShader9* shader);
    void set_declaration(IDirect3DVertexDeclaration9* declaration);
    void set_stream(UINT number, IDirect3DVertexBuffer9* buffer, UINT offset, UINT stride);
    void set_indices(IDirect3DIndexBuffer9* buffer);

    IDirect3DDevice9& device;
    std::uint32_t changes = 0; ///< The calls that were made.

private:
    /// The device holds a reference to what is bound, so no other object can take its address meanwhile.
    struct Known {
        std::array<std::optional<DWORD>, 256> render;
        std::array<std::array<std::optional<DWORD>, 33>, 3> stages;
        std::array<std::optional<DWORD>, 14> sampler;
        std::array<std::optional<std::tuple<void*, UINT, UINT>>, 16> streams;
        std::optional<void*> texture, shader, declaration, indices;
    };

    template <class Value>
    bool change(std::optional<Value>& known, Value value) {
        if (known == value)
            return false;
        known = value;
        ++changes;
        return true;
    }

    Known known_;
};

} // namespace meshc::runtime
