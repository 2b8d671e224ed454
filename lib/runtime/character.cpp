#include "lib/runtime/character.h"

#include "formats/pack/deform.h"
#include "lib/runtime/shaders/skinned.h"

namespace meshc::runtime {
namespace {

using pack::Float4;
using pack::Semantic;

constexpr UINT most_shader_bones = 64, most_shader_morphs = 4;

/// The shader's own constants, from `registers::first_free` on. Three columns for each bone follow them.
struct Constants {
    Float4 morph_weights;
    std::array<Float4, 2> weights; ///< Scale and offset.
    Float4 implied_weight;         ///< 1 for the weight that the layout leaves out.
    Float4 joint_scale;            ///< From what is stored to registers.
};
constexpr UINT constant_count = sizeof(Constants) / sizeof(Float4);
static_assert(registers::first_free == 44 && constant_count == 5, "character.vsh has these numbers");

struct DeformedVertex {
    pack::MorphVertex place;
    D3DCOLOR color;
    std::array<float, 2> uv;
};
constexpr DWORD deformed_fvf = D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_DIFFUSE | D3DFVF_TEX1;

std::vector<pack::MorphStream> active_morphs(const PartDraw& draw, const std::vector<float>& weights) {
    std::vector<pack::MorphStream> active;
    for (const pack::MorphStream& stream : draw.loaded.records.morph_streams[draw.part.morph_streams])
        if (weights[stream.morph] != 0)
            active.push_back(stream);
    return active;
}

pack::Float3 blended(const pack::AttributeReader& own, const pack::AttributeReader& next, std::uint32_t index,
                     float blend) {
    const Float4 from = own(index), mixed = pack::mix(pack::Property::translation, from, next(index, from), blend);
    return {mixed[0], mixed[1], mixed[2]};
}

/// Both ways start the streams at the part's first vertex, as its morph streams do.
pack::Part without_base(pack::Part part) {
    part.base_vertex = 0;
    return part;
}

} // namespace

void apply_frame(const DevicePack& loaded, const pack::Frame& frame, Character& character) {
    character.instance.pose = pack::pose_of(loaded.records, loaded.records.models[character.instance.model], frame);
    character.morph_weights = frame.morph_weights;
}

Status CharacterRenderer::draw(const DevicePack& loaded, const Character& character, Skinning skinning) {
    if (character.instance.model >= loaded.records.models.size())
        return renderer_.draw(loaded, character.instance); // For its error.
    const pack::Model& model = loaded.records.models[character.instance.model];
    const pack::Frame rest = pack::sample_clip(loaded.records, model, nullptr, 0);
    const pack::Pose pose =
        character.instance.pose.empty() ? pack::pose_of(loaded.records, model, rest) : character.instance.pose;
    const std::vector<float>& weights = character.morph_weights.empty() ? rest.morph_weights : character.morph_weights;
    if (weights.size() != model.morphs.count)
        return {E_INVALIDARG, "a character needs a weight for each morph of its model"};

    const bool has_shader = skinning == Skinning::shader && renderer_.has_shaders() &&
                            (renderer_.caps().DevCaps2 & D3DDEVCAPS2_STREAMOFFSET) != 0;
    return renderer_.for_each_part(loaded, character.instance, [&](PartDraw draw) {
        const std::size_t morphs = active_morphs(draw, weights).size();
        if (draw.part.joints.count == 0 && morphs == 0 && (has_shader || renderer_.suits_fixed_function(draw)))
            return renderer_.draw_part(draw);
        if (draw.part.joints.count > 0)
            draw.world = character.instance.world;
        const bool fits = has_shader && draw.part.joints.count <= most_shader_bones && morphs <= most_shader_morphs;
        return fits ? draw_by_shader(draw, pose, weights) : draw_by_cpu(draw, pose, weights);
    });
}

Status CharacterRenderer::draw_by_shader(const PartDraw& draw, const pack::Pose& pose,
                                         const std::vector<float>& weights) {
    std::vector<pack::Matrix> bones = pack::skin_matrices(draw.loaded.records, draw.part, pose);
    const auto input = [&](Semantic semantic) {
        return bones.empty() ? pack::AttributeReader()
                             : pack::AttributeReader(draw.loaded.records, draw.model, draw.part, semantic);
    };
    const pack::AttributeReader skin_weights = input(Semantic::weights), joints = input(Semantic::joints);
    Constants constants{{}, restoring(skin_weights), {}, restoring(joints)[0]};
    if (const std::size_t stored = skin_weights ? skin_weights.attribute->component_count : 0; stored < 4)
        constants.implied_weight[stored] = 1;
    for (float& scale : constants.joint_scale)
        scale *= 3;

    std::vector<Feed> feeds{feed_of(draw.loaded, skin_weights, D3DDECLUSAGE_BLENDWEIGHT),
                            feed_of(draw.loaded, joints, D3DDECLUSAGE_BLENDINDICES)};
    for (Feed& feed : feeds)
        feed.stream_offset += draw.part.base_vertex * feed.stride;
    const std::vector<pack::MorphStream> morphs = active_morphs(draw, weights);
    for (BYTE slot = 0; slot < most_shader_morphs; ++slot) {
        const bool used = slot < morphs.size();
        constants.morph_weights[slot] = used ? weights[morphs[slot].morph] : 0;
        for (const auto& [usage, offset] :
             {std::pair<D3DDECLUSAGE, WORD>{D3DDECLUSAGE_POSITION, 0}, {D3DDECLUSAGE_NORMAL, 12}})
            feeds.push_back({usage, static_cast<BYTE>(2 + slot),
                             used ? draw.loaded.vertex_buffers[morphs[slot].buffer].get() : nullptr,
                             used ? morphs[slot].offset : 0, sizeof(pack::MorphVertex), offset, D3DDECLTYPE_FLOAT3});
    }

    IDirect3DDevice9& device = renderer_.states().device;
    device.SetVertexShaderConstantF(registers::first_free, constants.morph_weights.data(), constant_count);
    bones.resize(std::max<std::size_t>(bones.size(), 1), pack::identity);
    for (UINT bone = 0; bone < bones.size(); ++bone)
        set_matrix(device, registers::first_free + constant_count + 3 * bone, to_d3d(bones[bone]), 3);
    const Status status = renderer_.bind_shader(draw, skinned_shader, feeds, true);
    return status.ok() ? renderer_.submit(draw.loaded, without_base(draw.part)) : status;
}

Status CharacterRenderer::draw_by_cpu(const PartDraw& draw, const pack::Pose& pose, const std::vector<float>& weights) {
    const pack::Pack& records = draw.loaded.records;
    DeviceStates& states = renderer_.states();
    const std::uint32_t end = draw.part.min_index + draw.part.vertex_span;
    if (deformed_.size() < end)
        if (Status status = deformed_.create(states.device, deformed_fvf, sizeof(DeformedVertex), end,
                                             VertexBuffer::Usage::dynamic);
            !status.ok())
            return status;

    Shading shading = shading_of(draw.loaded, draw.model, draw.part, draw.variant, draw.opacity);
    Inputs& inputs = shading.inputs;
    if (const VertexBuffer::Lock lock = deformed_.lock(0, deformed_.size())) {
        const pack::Deformer deform(records, draw.model, draw.part, pose, weights);
        const pack::AttributeReader next_position(records, draw.model, draw.part, Semantic::next_position),
            next_normal(records, draw.model, draw.part, Semantic::next_normal);
        for (std::uint32_t index = draw.part.min_index; index < end; ++index) {
            const Float4 uv = inputs.uv(index);
            DeformedVertex vertex{deform(index, {blended(inputs.position, next_position, index, draw.blend),
                                                 blended(inputs.normal, next_normal, index, draw.blend)}),
                                  0,
                                  {uv[0], uv[1]}};
            pack::encode_element(pack::ElementType::d3dcolor, inputs.color(index, {1, 1, 1, 1}),
                                 reinterpret_cast<unsigned char*>(&vertex.color));
            lock.as<DeformedVertex>()[index] = vertex;
        }
    } else {
        return {D3DERR_INVALIDCALL, "cannot lock the buffer of deformed vertices"};
    }

    // The UVs are now plain floats in the first set.
    static constexpr pack::Attribute plain_uv{Semantic::uv, 0, pack::Usage::texcoord, 0, 0, 2, {1, 1, 1, 1}, {}, 0};
    static constexpr pack::Element plain_element{0, 0, pack::ElementType::float2, 0, pack::Usage::texcoord, 0};
    if (inputs.uv)
        std::tie(inputs.uv.attribute, inputs.uv.element) = std::pair(&plain_uv, &plain_element);
    renderer_.bind_fixed_function(draw, shading);
    states.set_declaration(nullptr); // So that the next one is not taken for being bound already.
    states.device.SetFVF(deformed_fvf);
    states.set_stream(0, deformed_.get(), 0, sizeof(DeformedVertex));
    Status status = renderer_.submit(draw.loaded, without_base(draw.part));
    states.set_stream(0, nullptr, 0, 0); // So that `prepare_for_reset` really frees it.
    return status;
}

} // namespace meshc::runtime
