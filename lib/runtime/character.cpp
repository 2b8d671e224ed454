#include "lib/runtime/character.h"

#include "formats/pack/deform.h"
#include "lib/runtime/shaders/skinned.h"

#include <array>
#include <cassert>
#include <cstddef>
#include <vector>

namespace meshc::runtime {
namespace {

using pack::Float4;
using pack::Semantic;

constexpr UINT max_shader_bones = 64;
constexpr UINT max_shader_morphs = 4;
constexpr UINT max_bones_per_vertex = 4;
/// The columns of an affine matrix.
constexpr UINT registers_per_bone = 3;
/// POSITION and NORMAL 0 are the vertex, and 1 its geomorph target. The morphs follow.
constexpr UINT first_morph_usage_index = 2;

/// The constants of shaders/character.vsh, from `registers::first_free` on. The bones follow them.
struct SkinConstants {
    Float4 morph_weights;
    Float4 weight_scale;
    Float4 weight_offset;
    Float4 implied_weight; ///< 1 for the weight that the layout leaves out.
    Float4 joint_scale;    ///< From a stored joint index to a register offset.
};
constexpr UINT skin_constant_count = sizeof(SkinConstants) / sizeof(Float4);
constexpr UINT first_bone_register = registers::first_free + skin_constant_count;
static_assert(registers::first_free == 44 && first_bone_register == 49, "character.vsh has these numbers");

/// A vertex that has been morphed and skinned on the CPU.
struct DeformedVertex {
    pack::MorphVertex position_and_normal;
    D3DCOLOR color;
    std::array<float, 2> uv;
};
constexpr DWORD deformed_fvf = D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_DIFFUSE | D3DFVF_TEX1;

/// These two describe `DeformedVertex::uv` to the texture stages: unscaled floats in the first UV set.
constexpr pack::Attribute deformed_uv_attribute{Semantic::uv, 0, pack::Usage::texcoord, 0, 0, 2, {1, 1, 1, 1}, {}, 0};
constexpr pack::Element deformed_uv_element{0, 0, pack::ElementType::float2, 0, pack::Usage::texcoord, 0};

/// The part's morphs whose weight is not 0.
std::vector<pack::MorphStream> active_morphs(const PartDraw& draw, const std::vector<float>& morph_weights) {
    assert(morph_weights.size() == draw.model.morphs.count);
    std::vector<pack::MorphStream> active;
    for (const pack::MorphStream& stream : draw.loaded.records.morph_streams[draw.part.morph_streams]) {
        if (morph_weights[stream.morph] != 0)
            active.push_back(stream);
    }
    return active;
}

/// Morph streams start at the part's first vertex. Both ways of skinning make the other streams start there too, and
/// so draw with a base vertex of 0.
pack::Part without_base_vertex(pack::Part part) {
    part.base_vertex = 0;
    return part;
}

/// All but the morph weights.
SkinConstants skin_constants(const pack::AttributeReader& bone_weights, const pack::AttributeReader& joints) {
    SkinConstants constants{};
    const auto [weight_scale, weight_offset] = restoring(bone_weights);
    constants.weight_scale = weight_scale;
    constants.weight_offset = weight_offset;

    const std::size_t stored_weight_count = bone_weights ? bone_weights.attribute->component_count : 0;
    if (stored_weight_count < max_bones_per_vertex)
        constants.implied_weight[stored_weight_count] = 1;

    constants.joint_scale = restoring(joints)[0];
    for (float& scale : constants.joint_scale)
        scale *= registers_per_bone;
    return constants;
}

void set_bone_constants(IDirect3DDevice9& device, const std::vector<pack::Matrix>& bones) {
    assert(!bones.empty() && bones.size() <= max_shader_bones);
    for (UINT bone = 0; bone < bones.size(); ++bone)
        set_matrix(device, first_bone_register + registers_per_bone * bone, to_d3d(bones[bone]), registers_per_bone);
}

Feed feed_from_base_vertex(const PartDraw& draw, const pack::AttributeReader& input, D3DDECLUSAGE usage) {
    Feed feed = feed_of(draw.loaded, input, usage);
    feed.stream_offset += draw.part.base_vertex * feed.stride;
    return feed;
}

/// Adds a position and a normal for each of the shader's morph slots. A slot without a morph is fed zeros.
void add_morph_feeds(const DevicePack& loaded, const std::vector<pack::MorphStream>& morphs, std::vector<Feed>& feeds) {
    for (UINT slot = 0; slot < max_shader_morphs; ++slot) {
        Feed position{D3DDECLUSAGE_POSITION, static_cast<BYTE>(first_morph_usage_index + slot)};
        position.stride = sizeof(pack::MorphVertex);
        position.offset = offsetof(pack::MorphVertex, position);
        position.type = D3DDECLTYPE_FLOAT3;
        if (slot < morphs.size()) {
            position.buffer = loaded.vertex_buffers[morphs[slot].buffer].get();
            position.stream_offset = morphs[slot].offset;
        }

        Feed normal = position;
        normal.usage = D3DDECLUSAGE_NORMAL;
        normal.offset = offsetof(pack::MorphVertex, normal);

        feeds.push_back(position);
        feeds.push_back(normal);
    }
}

/// A position or a normal, interpolated by `blend` towards its value in the next level of detail, if it has one.
pack::Float3 geomorphed(const pack::AttributeReader& current, const pack::AttributeReader& next, std::uint32_t index,
                        float blend) {
    const Float4 from = current(index);
    const Float4 to = next(index, from);
    const Float4 mixed = pack::mix(pack::Property::translation, from, to, blend);
    return {mixed[0], mixed[1], mixed[2]};
}

/// Fills `buffer` with the part's posed vertices, each at its own index. The buffer grows if it is too small.
Status upload_deformed_vertices(IDirect3DDevice9& device, const PartDraw& draw, const Inputs& inputs,
                                const pack::Deformer& deform, VertexBuffer& buffer) {
    const std::uint32_t end_index = draw.part.min_index + draw.part.vertex_span;
    if (buffer.size() < end_index) {
        Status status =
            buffer.create(device, deformed_fvf, sizeof(DeformedVertex), end_index, VertexBuffer::Usage::dynamic);
        if (!status.ok())
            return status;
    }
    const VertexBuffer::Lock lock = buffer.lock(0, buffer.size());
    if (!lock)
        return {D3DERR_INVALIDCALL, "cannot lock the buffer of deformed vertices"};

    const pack::AttributeReader next_position(draw.loaded.records, draw.model, draw.part, Semantic::next_position);
    const pack::AttributeReader next_normal(draw.loaded.records, draw.model, draw.part, Semantic::next_normal);
    auto* vertices = lock.as<DeformedVertex>();
    for (std::uint32_t index = draw.part.min_index; index < end_index; ++index) {
        const pack::Float3 position = geomorphed(inputs.position, next_position, index, draw.blend);
        const pack::Float3 normal = geomorphed(inputs.normal, next_normal, index, draw.blend);
        const Float4 color = inputs.color(index, {1, 1, 1, 1});
        const Float4 uv = inputs.uv(index);

        // Built aside and copied whole, since locked memory is fastest when written in order.
        DeformedVertex vertex{};
        vertex.position_and_normal = deform(index, {position, normal});
        pack::encode_element(pack::ElementType::d3dcolor, color, reinterpret_cast<unsigned char*>(&vertex.color));
        vertex.uv = {uv[0], uv[1]};
        vertices[index] = vertex;
    }
    return {};
}

} // namespace

void apply_frame(const DevicePack& loaded, const pack::Frame& frame, Character& character) {
    assert(character.instance.model < loaded.records.models.size());
    const pack::Model& model = loaded.records.models[character.instance.model];
    character.instance.pose = pack::pose_of(loaded.records, model, frame);
    character.morph_weights = frame.morph_weights;
}

Status CharacterRenderer::draw(const DevicePack& loaded, const Character& character, Skinning skinning) {
    const Instance& instance = character.instance;
    if (instance.model >= loaded.records.models.size())
        return renderer_.draw(loaded, instance); // It reports the missing model.

    const pack::Model& model = loaded.records.models[instance.model];
    const pack::Frame rest = pack::sample_clip(loaded.records, model, nullptr, 0);
    const pack::Pose pose = instance.pose.empty() ? pack::pose_of(loaded.records, model, rest) : instance.pose;
    const std::vector<float>& morph_weights =
        character.morph_weights.empty() ? rest.morph_weights : character.morph_weights;
    if (morph_weights.size() != model.morphs.count)
        return {E_INVALIDARG, "a character needs a weight for each morph of its model"};

    const bool has_stream_offsets = (renderer_.caps().DevCaps2 & D3DDEVCAPS2_STREAMOFFSET) != 0;
    const bool shader_allowed = skinning == Skinning::shader && renderer_.has_shaders() && has_stream_offsets;
    return renderer_.for_each_part(loaded, instance, [&](PartDraw draw) {
        const std::size_t bone_count = draw.part.joints.count;
        const std::size_t morph_count = active_morphs(draw, morph_weights).size();
        const bool is_rigid = bone_count == 0 && morph_count == 0;
        if (is_rigid && (shader_allowed || renderer_.suits_fixed_function(draw)))
            return renderer_.draw_part(draw);

        if (bone_count > 0)
            draw.world = instance.world; // Skinning already takes the vertices into model space.
        const bool fits_shader = bone_count <= max_shader_bones && morph_count <= max_shader_morphs;
        if (shader_allowed && fits_shader)
            return draw_by_shader(draw, pose, morph_weights);
        return draw_by_cpu(draw, pose, morph_weights);
    });
}

Status CharacterRenderer::draw_by_shader(const PartDraw& draw, const pack::Pose& pose,
                                         const std::vector<float>& morph_weights) {
    assert(pose.size() == draw.model.nodes.count);
    const pack::Pack& records = draw.loaded.records;
    std::vector<pack::Matrix> bones = pack::skin_matrices(records, draw.part, pose);
    pack::AttributeReader bone_weights;
    pack::AttributeReader joints;
    if (bones.empty()) {
        // The shader always skins. With no weights or joints, each vertex follows bone 0 alone.
        bones.push_back(pack::identity);
    } else {
        bone_weights = pack::AttributeReader(records, draw.model, draw.part, Semantic::weights);
        joints = pack::AttributeReader(records, draw.model, draw.part, Semantic::joints);
    }

    const std::vector<pack::MorphStream> morphs = active_morphs(draw, morph_weights);
    assert(morphs.size() <= max_shader_morphs);
    SkinConstants constants = skin_constants(bone_weights, joints);
    for (std::size_t slot = 0; slot < morphs.size(); ++slot)
        constants.morph_weights[slot] = morph_weights[morphs[slot].morph];

    IDirect3DDevice9& device = renderer_.states().device;
    const auto* constant_floats = reinterpret_cast<const float*>(&constants);
    device.SetVertexShaderConstantF(registers::first_free, constant_floats, skin_constant_count);
    set_bone_constants(device, bones);

    std::vector<Feed> feeds;
    feeds.push_back(feed_from_base_vertex(draw, bone_weights, D3DDECLUSAGE_BLENDWEIGHT));
    feeds.push_back(feed_from_base_vertex(draw, joints, D3DDECLUSAGE_BLENDINDICES));
    add_morph_feeds(draw.loaded, morphs, feeds);

    Status status = renderer_.bind_shader(draw, skinned_shader, feeds, /*from_base_vertex=*/true);
    if (!status.ok())
        return status;
    return renderer_.submit(draw.loaded, without_base_vertex(draw.part));
}

Status CharacterRenderer::draw_by_cpu(const PartDraw& draw, const pack::Pose& pose,
                                      const std::vector<float>& morph_weights) {
    assert(pose.size() == draw.model.nodes.count);
    DeviceStates& states = renderer_.states();
    Shading shading = shading_of(draw.loaded, draw.model, draw.part, draw.variant, draw.opacity);
    const pack::Deformer deform(draw.loaded.records, draw.model, draw.part, pose, morph_weights);
    Status status = upload_deformed_vertices(states.device, draw, shading.inputs, deform, deformed_vertices_);
    if (!status.ok())
        return status;

    if (shading.inputs.uv) {
        shading.inputs.uv.attribute = &deformed_uv_attribute;
        shading.inputs.uv.element = &deformed_uv_element;
    }
    renderer_.bind_fixed_function(draw, shading);
    states.set_declaration(nullptr); // SetFVF replaces the declaration, so the cached one must not stay.
    states.device.SetFVF(deformed_fvf);
    states.set_stream(0, deformed_vertices_.get(), 0, sizeof(DeformedVertex));
    status = renderer_.submit(draw.loaded, without_base_vertex(draw.part));
    states.set_stream(0, nullptr, 0, 0); // A bound buffer would outlive `prepare_for_reset`.
    return status;
}

} // namespace meshc::runtime
