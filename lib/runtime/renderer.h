// Draws whole models.
#pragma once

#include "formats/pack/level_choice.h"
#include "formats/pack/pose.h"
#include "lib/runtime/shader_inputs.h"

#include <functional>
#include <tuple>
#include <vector>

namespace meshc::runtime {

/// One use of a model. Any number of instances share a `DevicePack`.
struct Instance {
    std::uint32_t model = 0; ///< An index into the pack's models.
    D3DMATRIX world = to_d3d(pack::identity);
    std::uint32_t level = 0; ///< The level of detail; 0 is the finest.
    /// From 0 to 1, towards the next level. It geomorphs if the pack has targets and the device has shaders, and
    /// otherwise cross-fades.
    float blend = 0;
    bool always_fade = false;             ///< Cross-fade even where a geomorph is possible.
    std::uint32_t variant = pack::none;   ///< An index into the model's colour variants.
    pack::Pose pose{};                    ///< In model space; empty for the rest pose.
    std::uint32_t only_part = pack::none; ///< An index into the level's parts, to draw that one alone.
};

/// Sets the instance's level and blend so that its error is at most `tolerance` pixels in a viewport this high.
void choose_level(const DevicePack& loaded, const Scene& scene, float viewport_height, float tolerance,
                  Instance& instance);

/// One part of one instance, with everything looked up.
struct PartDraw {
    const DevicePack& loaded;
    const pack::Model& model;
    const pack::Part& part;
    const pack::Variant* variant; ///< Null for the model's own colours.
    D3DMATRIX world;              ///< From the space that the part's vertices are stored in.
    float blend;                  ///< From 0 to 1: how far to geomorph towards the next level.
    float opacity;                ///< Below 1 while the level fades.
};

/// Call its drawing functions between BeginScene and EndScene. docs/runtime.md lists the states that they change.
class Renderer {
public:
    /// The device must outlive the renderer. `caps`, if given, replace the device's own.
    explicit Renderer(IDirect3DDevice9& device, const D3DCAPS9* caps = nullptr);

    /// Call it before drawing, and again after anything else has changed the device's states.
    void begin(const Scene& scene);

    Status draw(const DevicePack& loaded, const Instance& instance = {});

    /// With hardware instancing, instances that share a model, level and variant, and have no pose or fade, take one
    /// draw call per part. The others are drawn one by one.
    Status draw(const DevicePack& loaded, const Instance* instances, std::size_t count);

    /// Call before the device's `Reset`. It releases a dynamic buffer, which is created again when needed.
    void prepare_for_reset() { instance_buffer_ = {}; }

    std::uint32_t draw_calls = 0; ///< Since `begin`.

    // The steps of `draw`, for other ways of drawing a part, such as character.h.

    /// Checks the instance, and calls `draw_part` for each part of its level, or of two levels while it cross-fades.
    Status for_each_part(const DevicePack& loaded, const Instance& instance,
                         const std::function<Status(const PartDraw&)>& draw_part);
    Status draw_part(const PartDraw& draw);
    bool suits_fixed_function(const PartDraw& draw) const;
    /// Binds everything but the vertices.
    void bind_fixed_function(const PartDraw& draw, const Shading& shading);
    /// Binds everything but the indices. `extra_feeds` are the shader's inputs beyond those of the plain shader. With
    /// `from_base_vertex`, the part's own streams start at its base vertex, so submit it with a base vertex of 0.
    Status bind_shader(const PartDraw& draw, const DWORD* shader, const std::vector<Feed>& extra_feeds = {},
                       bool from_base_vertex = false);
    /// Binds the part's indices, and makes its draw call.
    Status submit(const DevicePack& loaded, const pack::Part& part);
    bool has_shaders() const { return caps_.VertexShaderVersion >= D3DVS_VERSION(2, 0); }

    DeviceStates& states() { return states_; }
    const D3DCAPS9& caps() const { return caps_; }

private:
    /// The shaders take an affine matrix as this many registers.
    static constexpr UINT affine_column_count = 3;

    /// Parts with equal keys need the same fixed-function material states.
    struct MaterialKey {
        const pack::Material* material;
        const pack::Attribute* uv;
        std::uint32_t declaration;
        float opacity;

        bool operator==(const MaterialKey& other) const {
            return std::tie(material, uv, declaration, opacity) ==
                   std::tie(other.material, other.uv, other.declaration, other.opacity);
        }
    };

    /// The states that fixed function and the shaders both use.
    void bind_common_states(const PartDraw& draw, const Shading& shading);
    bool can_geomorph(const DevicePack& loaded, const Instance& instance) const;

    // These are in instancing.cpp.
    bool can_instance(const DevicePack& loaded, const Instance& instance) const;
    Status draw_instanced(const DevicePack& loaded, const std::vector<const Instance*>& group);
    Status draw_part_instanced(const PartDraw& draw, const std::vector<Feed>& feeds, UINT instance_count);

    DeviceStates states_;
    D3DCAPS9 caps_;
    Scene scene_;
    ShaderCache shaders_;
    VertexBuffer instance_buffer_;
    MaterialKey bound_fixed_material_{}; ///< Empty unless the last part was drawn by fixed function.
    UINT shader_stream_count_ = 0;       ///< How many streams the latest `bind_shader` bound.
};

} // namespace meshc::runtime
