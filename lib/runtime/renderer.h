// Draws whole models.
#pragma once

#include "lib/runtime/instance.h"
#include "lib/runtime/part_renderer.h"
#include "lib/runtime/shader_inputs.h"

#include <functional>
#include <vector>

namespace meshc::runtime {

/// Call its drawing functions between BeginScene and EndScene. docs/runtime.md lists the states that they change.
class Renderer {
public:
    /// The device must outlive the renderer. `caps`, if given, replace the device's own.
    explicit Renderer(IDirect3DDevice9& device, const D3DCAPS9* caps = nullptr);

    /// Call it before drawing, and again after anything else has changed the device's states.
    void begin(const Scene& scene);

    Status draw(const DevicePack& loaded, const Instance& instance = {});

    /// With hardware instancing, instances that share a model, level, variant and appearance, and have no pose or fade,
    /// take one draw call per part. Their tints may differ in colour. The others are drawn one by one, afterwards.
    Status draw(const DevicePack& loaded, const Instance* instances, std::size_t count);

    /// Call before the device's `Reset`. It releases the dynamic buffers, which are created again when needed.
    void prepare_for_reset() { parts_.prepare_for_reset(); }

    std::uint32_t draw_calls = 0; ///< Since `begin`.

    // The steps of `draw`, for a program's own ways of drawing a part.

    /// Checks the instance, and calls `draw_part` for each part of its level, or of two levels while it cross-fades.
    Status for_each_part(const DevicePack& loaded, const Instance& instance,
                         const std::function<Status(const PartDraw&)>& draw_part);
    Status draw_part(const PartDraw& draw);
    bool suits_fixed_function(const PartDraw& draw) const;
    /// Binds everything but the vertices.
    void bind_fixed_function(const PartDraw& draw, const Shading& shading);
    /// Binds a program's own vertex shader, the `registers` and everything else but the indices. Of the tint, only
    /// alpha reaches them. `extra_feeds` are the shader's inputs beyond those of the plain shader. With
    /// `from_base_vertex`, the part's own streams start at its base vertex, so submit it with a base vertex of 0.
    Status bind_shader(const PartDraw& draw, const DWORD* shader, const std::vector<Feed>& extra_feeds = {},
                       bool from_base_vertex = false);
    /// Binds the part's indices, and makes its draw call.
    Status submit(const DevicePack& loaded, const pack::Part& part);
    bool has_shaders() const { return parts_.has_shaders(); }

    DeviceStates& states() { return parts_.states; }
    const D3DCAPS9& caps() const { return parts_.caps; }

    /// For the runtime's own use: calls `draw_parts` with the `detail::PartRenderer`, and finishes its run.
    template <class Function>
    Status run(Function draw_parts) {
        Status status = draw_parts(parts_);
        draw_calls += parts_.finish();
        return status;
    }

private:
    Status draw_alone(const DevicePack& loaded, const Instance& instance);
    /// `count` instances that show the same parts.
    Status draw_group(const DevicePack& loaded, const Instance* const* group, std::size_t count);
    Status draw_groups(const DevicePack& loaded);
    bool can_join_group(const DevicePack& loaded, const Instance& instance) const;

    detail::PartRenderer parts_;
    ShaderCache own_shaders_; ///< Those given to `bind_shader`.

    // Kept from one call to the next, so that drawing allocates nothing.
    std::vector<const Instance*> grouped_;
    std::vector<PartDraw> part_draws_;
    std::vector<const PartDraw*> part_order_;
};

} // namespace meshc::runtime
