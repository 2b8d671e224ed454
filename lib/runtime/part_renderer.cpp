#include "lib/runtime/part_renderer.h"

#include "formats/pack/d3d9_rules.h"
#include "lib/runtime/fixed_function.h"
#include "lib/runtime/fog.h"
#include "lib/runtime/geometry.h"

#include <cassert>
#include <utility>

namespace meshc::runtime::detail {
namespace {

/// Each change of handedness on the way to the screen reverses the winding.
D3DCULL cull_mode(bool camera_right_handed, const PartDraw& draw, Cull cull) {
    assert(cull != Cull::material);
    if (cull == Cull::none)
        return D3DCULL_NONE;
    const bool stored_right_handed = (draw.model.flags & pack::Model::right_handed) != 0;
    const bool stored_counter_clockwise = (draw.model.flags & pack::Model::flipped_winding) != 0;
    const bool model_right_handed = mirrors(draw.world) != stored_right_handed;
    const bool seen_mirrored = camera_right_handed != model_right_handed;
    const bool front_is_clockwise = seen_mirrored == stored_counter_clockwise;
    const bool culls_clockwise = front_is_clockwise == (cull == Cull::front);
    return culls_clockwise ? D3DCULL_CW : D3DCULL_CCW;
}

const ShaderLayout& layout_of(const VertexSource& source) {
    const ShaderLayouts& layouts = *source.binding.layouts;
    switch (source.kind) {
    case ShaderKind::instanced: return layouts.instanced;
    case ShaderKind::skinned: return layouts.skinned;
    default: return layouts.plain;
    }
}

/// Morph streams and replacements start at the part's base vertex. The part's own streams are then made to start there.
bool starts_at_base_vertex(const VertexSource& source) {
    return source.kind == ShaderKind::skinned || source.replacement != nullptr;
}

BoundStream own_stream(const PartDraw& draw, const VertexSource& source, std::uint32_t number) {
    if (source.replacement != nullptr)
        return source.replacement[number];
    const pack::Pack& records = draw.loaded.records;
    const pack::Stream& stream = records.streams[draw.part.streams][number];
    const std::uint32_t buffer = pack::buffer_in_variant(records, stream.buffer, draw.variant);
    const UINT skipped = starts_at_base_vertex(source) ? draw.part.base_vertex * stream.stride : 0;
    return {draw.loaded.vertex_buffers[buffer].get(), stream.offset + skipped, stream.stride};
}

/// Fixed function's texture factor stops at 1.
bool brightens(const pack::Float4& tint) {
    return tint[0] > 1 || tint[1] > 1 || tint[2] > 1;
}

} // namespace

void PartRenderer::begin(const Scene& scene) {
    scene_ = scene;
    camera_right_handed_ = mirrors(scene.view) != is_right_handed(scene.projection);
    shaders_.begin(scene);
    states.changes = 0;
    states.forget();
    states.set_pixel_shader(nullptr);
    bind_fixed_scene(states, scene);
    if (scene.fog)
        bind_fog(states, *scene.fog);
}

void PartRenderer::reserve(std::size_t instance_count) {
    if (has_shaders())
        (void)shaders_.create_shaders(states.device, /*with_maps=*/false);
    if (has_pixel_shaders())
        (void)shaders_.create_shaders(states.device, /*with_maps=*/true);
    if (has_instancing())
        (void)reserve_instances(instance_count);
}

std::uint32_t PartRenderer::finish() {
    for (UINT stream = 0; stream < frequencies_.size(); ++stream)
        set_frequency(stream, 0);
    states.unbind(instance_buffer_.get());
    states.unbind(characters.vertices.get());
    states.unbind(characters.map_inputs.get());
    states.unbind(characters.morph_sums.get());
    states.set_shader(nullptr);
    states.set_pixel_shader(nullptr);
    states.scale_ambient({1, 1, 1, 1});
    states.set(D3DRS_AMBIENTMATERIALSOURCE, D3DMCS_MATERIAL);
    shaders_.forget();
    return std::exchange(draw_calls_, 0);
}

void PartRenderer::prepare_for_reset() {
    instance_buffer_ = {};
    characters.vertices = {};
    characters.map_inputs = {};
    characters.morph_sums = {};
}

const PartBinding& PartRenderer::binding_of(const PartDraw& draw) {
    const pack::Pack& records = draw.loaded.records;
    if (const PartBinding* binding = draw.loaded.bindings.find(records, draw.model, draw.part))
        return *binding;
    other_binding_ = other_bindings_.resolve(states.device, records, draw.model, draw.part);
    return other_binding_;
}

bool PartRenderer::can_bind(const ShaderLayout& layout) const {
    return has_shaders() && layout.declaration != nullptr && layout.stream_count <= caps.MaxStreams;
}

bool PartRenderer::fixed_function_reads(const PartDraw& draw, const Shading& shading) const {
    if (draw.blend != 0)
        return false; // Only the shaders can geomorph.
    // Only a layout that has an FVF code is safe on every driver. Others are tried where there is no choice.
    const bool has_fvf = draw.loaded.records.declarations[draw.part.declaration].fvf != 0;
    if (!has_fvf && has_shaders())
        return false;
    return suits_fixed_function(draw.loaded.records, draw.part, shading.inputs);
}

Status PartRenderer::draw(const PartDraw& draw) {
    return draw_from(draw, {binding_of(draw)});
}

Status PartRenderer::draw_from(const PartDraw& draw, const VertexSource& source) {
    const PartInputs& inputs = source.binding.inputs;
    Look look(draw, inputs);
    if (look.shading.surface.tint[3] == 0)
        return {};

    const bool can_shade = can_bind(layout_of(source));
    if (can_shade && has_pixel_shaders())
        look.add_maps(draw.loaded, inputs);

    // Shader model 2 cannot tell a pixel which side it is on, so the back gets a pass of its own. It goes first, which
    // suits blending.
    Cull cull = look.cull;
    const bool lights_back =
        cull != Cull::back && can_shade && look.is_lit() && pack::is_triangles(draw.part.primitive);
    if (lights_back) {
        Status status = draw_by_shader(draw, source, look, Cull::front);
        if (!status.ok() || cull == Cull::front)
            return status;
        cull = Cull::back;
    }

    const bool wants_shader = can_shade && (look.has_maps() || brightens(look.shading.surface.tint));
    const bool may_use_fixed_function = source.kind == ShaderKind::plain && !wants_shader;
    if (may_use_fixed_function && (source.replacement != nullptr || fixed_function_reads(draw, look.shading)))
        return draw_by_fixed_function(draw, source, look, cull);
    return draw_by_shader(draw, source, look, cull);
}

void PartRenderer::bind_common_states(const PartDraw& draw, const Shading& shading, Cull cull) {
    bind_surface(states, shading.surface, cull_mode(camera_right_handed_, draw, cull));
    const bool has_highlights = shading.inputs.normal && shines(*shading.surface.material);
    states.set(D3DRS_SPECULARENABLE, has_highlights ? TRUE : FALSE);
}

void PartRenderer::bind_fixed_function(const PartDraw& draw, const Shading& shading, Cull cull) {
    bind_common_states(draw, shading, cull);
    states.set_shader(nullptr);
    states.set_pixel_shader(nullptr);
    states.device.SetTransform(D3DTS_WORLD, &draw.world);
    bind_fixed_material(states, scene_, shading);
}

Status PartRenderer::draw_by_fixed_function(const PartDraw& draw, const VertexSource& source, const Look& look,
                                            Cull cull) {
    bind_fixed_function(draw, look.shading, cull);
    if (source.replacement != nullptr) {
        const BoundStream& stream = source.replacement[0];
        states.set_fvf(source.replacement_fvf);
        states.set_stream(0, stream.buffer, stream.offset, stream.stride);
    } else {
        bind_geometry(states, draw.loaded, draw.part, draw.variant);
    }
    set_frequencies(source);
    return submit(draw, starts_at_base_vertex(source));
}

Status PartRenderer::draw_by_shader(const PartDraw& draw, const VertexSource& source, const Look& look, Cull cull) {
    const ShaderLayout& layout = layout_of(source);
    Status status = check_shader_caps(caps, layout.stream_count);
    if (!status.ok())
        return status;
    if (layout.declaration == nullptr)
        return {D3DERR_NOTAVAILABLE, "the device refused a vertex declaration; rebuild the pack with --layout fixed"};

    bind_common_states(draw, look.shading, cull);
    const Side side = cull == Cull::front ? Side::back : Side::front;
    status = shaders_.bind(states, scene_, source.kind, side, draw, source.binding.inputs, look);
    if (!status.ok())
        return status;
    bind_shader_streams(draw, source);
    set_frequencies(source);
    return submit(draw, starts_at_base_vertex(source));
}

void PartRenderer::bind_shader_streams(const PartDraw& draw, const VertexSource& source) {
    const ShaderLayout& layout = layout_of(source);
    states.set_declaration(layout.declaration.get());
    for (UINT number = 0; number < layout.stream_count; ++number) {
        const StreamOrigin origin = layout.streams[number];
        BoundStream stream;
        if (origin.kind == StreamOrigin::Kind::own)
            stream = own_stream(draw, source, origin.index);
        else if (origin.kind == StreamOrigin::Kind::extra)
            stream = source.extra[origin.index];

        if (stream.buffer == nullptr)
            stream = {shaders_.zeros(), 0, 0}; // With a stride of 0, every vertex reads the same bytes.
        states.set_stream(number, stream.buffer, stream.offset, stream.stride);
    }
}

void PartRenderer::set_frequencies(const VertexSource& source) {
    const ShaderLayout& layout = layout_of(source);
    const UINT instanced_count = source.kind == ShaderKind::instanced ? layout.stream_count : 0;
    for (UINT stream = 0; stream < frequencies_.size(); ++stream) {
        if (stream >= instanced_count)
            set_frequency(stream, 0);
        else if (layout.streams[stream].kind == StreamOrigin::Kind::extra)
            set_frequency(stream, D3DSTREAMSOURCE_INSTANCEDATA | 1U);
        else
            set_frequency(stream, D3DSTREAMSOURCE_INDEXEDDATA | source.instance_count);
    }
}

void PartRenderer::set_frequency(UINT stream, UINT frequency) {
    if (frequencies_[stream] == frequency)
        return;
    frequencies_[stream] = frequency;
    states.device.SetStreamSourceFreq(stream, frequency != 0 ? frequency : 1);
}

Status PartRenderer::submit(const PartDraw& draw, bool from_base_vertex) {
    pack::Part part = draw.part;
    if (from_base_vertex)
        part.base_vertex = 0;
    ++draw_calls_;
    return bind_indices_and_submit(states, draw.loaded, part);
}

Status bind_indices_and_submit(DeviceStates& states, const DevicePack& loaded, const pack::Part& part) {
    if (part.index_buffer != pack::none) {
        assert(part.index_buffer < loaded.index_buffers.size());
        states.set_indices(loaded.index_buffers[part.index_buffer].get());
    }
    return status_of(runtime::submit(states.device, part), "draw a part");
}

} // namespace meshc::runtime::detail
