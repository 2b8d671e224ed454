// Draws whole models. Most programs need only this header.
#pragma once

#include "formats/pack/level_choice.h"
#include "formats/pack/pose.h"
#include "lib/runtime/shader_inputs.h"

#include <functional>

namespace meshc::runtime {

/// One use of a model. Any number of instances share a `DevicePack`.
struct Instance {
    std::uint32_t model = 0; ///< Counted from the pack's first.
    D3DMATRIX world = to_d3d(pack::identity);
    std::uint32_t level = 0;
    /// From 0 to 1, towards the next level: a geomorph if the pack has targets and the device shaders, else a fade.
    float blend = 0;
    bool always_fade = false;
    std::uint32_t variant = pack::none;   ///< Counted from the model's first.
    pack::Pose pose{};                    ///< In model space; empty for the rest pose.
    std::uint32_t only_part = pack::none; ///< Counted from the level's first.
};

/// Sets the instance's level and blend so that its error is at most `tolerance` pixels in a viewport this high.
void choose_level(const DevicePack& loaded, const Scene& scene, float viewport_height, float tolerance,
                  Instance& instance);

/// One part of one instance, with everything looked up.
struct PartDraw {
    const DevicePack& loaded;
    const pack::Model& model;
    const pack::Part& part;
    const pack::Variant* variant;
    D3DMATRIX world; ///< From the space that its vertices are stored in.
    float blend;
    float opacity;
};

/// Call its drawing functions between BeginScene and EndScene. docs/runtime.md lists the states that they change.
class Renderer {
public:
    /// The device must outlive it. `caps`, if given, stand in for the device's.
    explicit Renderer(IDirect3DDevice9& device, const D3DCAPS9* caps = nullptr);

    /// Call it before drawing, and again after anything else has changed the device's states.
    void begin(const Scene& scene);

    Status draw(const DevicePack& loaded, const Instance& instance = {});

    /// Instances with one model, level and variant, and no pose or fade, take one call for each part where the device
    /// has hardware instancing. The others are drawn in turn.
    Status draw(const DevicePack& loaded, const Instance* instances, std::size_t count);

    /// Releases the one buffer that would stop `Reset`. It is made again when needed.
    void prepare_for_reset() { instances_ = {}; }

    std::uint32_t draw_calls = 0; ///< Since `begin`.

    // The steps of `draw`, for other ways of drawing a part, such as character.h.

    /// Checks the instance, and calls `draw_part` for each part of its level, or of both while it fades.
    Status for_each_part(const DevicePack& loaded, const Instance& instance,
                         const std::function<Status(const PartDraw&)>& draw_part);
    Status draw_part(const PartDraw& draw);
    bool suits_fixed_function(const PartDraw& draw) const;
    /// Binds everything but the vertices.
    void bind_fixed_function(const PartDraw& draw, const Shading& shading);
    /// Binds everything. `more` are the shader's inputs beyond the plain one's. With `from_base`, the part's own
    /// streams start at its base vertex, so it is to be drawn with a base of 0.
    Status bind_shader(const PartDraw& draw, const DWORD* shader, const std::vector<Feed>& more = {},
                       bool from_base = false);
    Status submit(const DevicePack& loaded, const pack::Part& part);
    bool has_shaders() const { return caps_.VertexShaderVersion >= D3DVS_VERSION(2, 0); }

    DeviceStates& states() { return states_; }
    const D3DCAPS9& caps() const { return caps_; }

private:
    using MaterialKey = std::tuple<const void*, const void*, std::uint32_t, float>;

    void bind_common(const PartDraw& draw, const Shading& shading);
    bool morphs(const DevicePack& loaded, const Instance& instance) const;
    Status draw_instanced(const DevicePack& loaded, const std::vector<const Instance*>& group);

    DeviceStates states_;
    D3DCAPS9 caps_;
    Scene scene_;
    ShaderCache shaders_;
    VertexBuffer instances_;
    MaterialKey fixed_material_{}; ///< What fixed function is set up for, if it was the last to be used.
    UINT stream_count_ = 0;        ///< Of the latest `bind_shader`.
};

} // namespace meshc::runtime
