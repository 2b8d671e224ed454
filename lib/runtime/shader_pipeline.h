// Shades parts with the built-in shaders.
#pragma once

#include "lib/runtime/shader_constants.h"

#include <optional>

namespace meshc::runtime::detail {

/// What it creates survives `Reset`.
class ShaderPipeline {
public:
    /// Call it when the scene changes.
    void begin(const Scene& scene);

    /// Call it once anything else may set the device's constants or its fog.
    void forget();

    /// Creates the shaders that draw maps, or those that do not, unless they exist. `bind` includes this.
    Status create_shaders(IDirect3DDevice9& device, bool with_maps);

    /// Sets the shaders, their constants, the texture stages and any maps.
    Status bind(DeviceStates& states, const Scene& scene, ShaderKind kind, Side side, const PartDraw& draw,
                const PartInputs& inputs, const Look& look);

    /// The vertex that absent inputs read. It is there once `bind` has succeeded.
    IDirect3DVertexBuffer9* zeros() const { return zeros_.get(); }

private:
    static constexpr std::size_t kind_count = 3;

    void bind_extra_constants(IDirect3DDevice9& device, const Scene& scene, ShaderKind kind, const PartDraw& draw,
                              const PartInputs& inputs, const Look& look);
    void bind_maps(DeviceStates& states, const PartInputs& inputs, const Look& look);

    std::array<ComPtr<IDirect3DVertexShader9>, kind_count> lighting_shaders_;
    std::array<ComPtr<IDirect3DVertexShader9>, kind_count> map_shaders_;
    ComPtr<IDirect3DPixelShader9> pixel_shader_;
    ComPtr<IDirect3DTexture9> white_; ///< For the maps that a material lacks.
    VertexBuffer zeros_;
    CommonConstants scene_constants_{};

    // What the device is known to have. These seldom change from one part to the next.
    std::optional<Fog> fog_;
    std::optional<ExtraConstants> extra_constants_;
    std::optional<UINT> light_count_;
};

} // namespace meshc::runtime::detail
