// Draws one part: chooses between fixed function and the shaders, and makes a pass for each side that needs one.
#pragma once

#include "formats/pack/deform.h"
#include "lib/runtime/shader_pipeline.h"

namespace meshc::runtime::detail {

/// The arguments of one SetStreamSource call.
struct BoundStream {
    IDirect3DVertexBuffer9* buffer = nullptr; ///< If null, the stream reads zeros.
    UINT offset = 0;
    UINT stride = 0;
};

/// Where a draw's vertices come from.
struct VertexSource {
    const PartBinding& binding;
    ShaderKind kind = ShaderKind::plain;                   ///< Only the plain kind may be drawn by fixed function.
    std::array<BoundStream, max_shader_morphs> extra = {}; ///< See `ShaderLayouts`.
    UINT instance_count = 1;
    /// Vertices made for this draw, which take the place of the part's own streams and start at its base vertex.
    const BoundStream* replacement = nullptr;
    DWORD replacement_fvf = 0; ///< Of the first of those streams.
};

/// What drawing characters keeps from one draw to the next.
struct CharacterMemory {
    pack::Pose rest_pose;
    std::vector<float> rest_weights;
    pack::Deformer deformer;
    VertexBuffer vertices;   ///< Skinned on the CPU.
    VertexBuffer map_inputs; ///< Their tangents, and the maps' UVs.
    ShaderLayouts layouts;   ///< Of the first buffer alone.
    ShaderLayouts layouts_with_maps;
    VertexBuffer morph_sums; ///< A part's sparse morphs, added up as one dense stream for the shader.
};

/// Its caller draws a run of parts, then calls `finish`.
class PartRenderer {
public:
    PartRenderer(IDirect3DDevice9& device, const D3DCAPS9& device_caps) : states(device), caps(device_caps) {}

    void begin(const Scene& scene);

    /// Creates the shaders, and room for this many instances, so that no later draw has to. A failure is left for the
    /// draw that needs them to report.
    void reserve(std::size_t instance_count);

    /// Draws a part from its own vertices, neither skinned nor morphed.
    Status draw(const PartDraw& draw);
    Status draw_from(const PartDraw& draw, const VertexSource& source);

    /// Draws the parts in order, with one instanced call for each run of them that can share one. In instancing.cpp.
    Status draw_in_batches(const PartDraw* const* draws, std::size_t count);

    /// Leaves no shader or dynamic buffer bound, instancing off, and the ambient light as `begin` set it. Returns the
    /// number of draw calls in the run.
    std::uint32_t finish();

    /// Releases the dynamic buffers.
    void prepare_for_reset();

    /// It stays valid until the next call.
    const PartBinding& binding_of(const PartDraw& draw);

    bool has_shaders() const { return caps.VertexShaderVersion >= D3DVS_VERSION(2, 0); }
    bool has_pixel_shaders() const { return has_shaders() && caps.PixelShaderVersion >= D3DPS_VERSION(2, 0); }
    bool has_instancing() const { return caps.VertexShaderVersion >= D3DVS_VERSION(3, 0); }
    bool has_stream_offsets() const { return (caps.DevCaps2 & D3DDEVCAPS2_STREAMOFFSET) != 0; }
    bool can_bind(const ShaderLayout& layout) const;
    const Scene& scene() const { return scene_; }

    /// Whether fixed function can safely read the part's own vertices, with this shading.
    bool fixed_function_reads(const PartDraw& draw, const Shading& shading) const;

    /// The states that fixed function and the shaders both use. `cull` is not `Cull::material`.
    void bind_common_states(const PartDraw& draw, const Shading& shading, Cull cull);
    /// Binds everything but the vertices.
    void bind_fixed_function(const PartDraw& draw, const Shading& shading, Cull cull);

    DeviceStates states;
    D3DCAPS9 caps;
    CharacterMemory characters;

private:
    Status draw_by_fixed_function(const PartDraw& draw, const VertexSource& source, const Look& look, Cull cull);
    Status draw_by_shader(const PartDraw& draw, const VertexSource& source, const Look& look, Cull cull);
    void bind_shader_streams(const PartDraw& draw, const VertexSource& source);
    void set_frequencies(const VertexSource& source);
    void set_frequency(UINT stream, UINT frequency);
    Status submit(const PartDraw& draw, bool from_base_vertex);

    // These are in instancing.cpp.
    bool can_instance(const PartDraw& draw);
    Status draw_instanced(const PartDraw* const* draws, UINT count);
    Status reserve_instances(std::size_t count);
    Status upload_instances(const PartDraw* const* draws, UINT count, BoundStream& stream);

    Scene scene_;
    bool camera_right_handed_ = false; ///< Of the view and the projection together.
    ShaderPipeline shaders_;
    std::uint32_t draw_calls_ = 0;
    std::array<UINT, pack::max_streams> frequencies_{}; ///< 0 for a stream that has the default, 1.

    VertexBuffer instance_buffer_; ///< Filled from the start, and discarded when it is full.
    UINT used_instances_ = 0;

    // For a part that its pack has not resolved, such as a changed copy of one.
    Bindings other_bindings_;
    PartBinding other_binding_;
};

Status bind_indices_and_submit(DeviceStates& states, const DevicePack& loaded, const pack::Part& part);

} // namespace meshc::runtime::detail
