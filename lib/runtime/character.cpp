#include "lib/runtime/character.h"

#include "lib/runtime/cpu_skinning.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>

namespace meshc::runtime {
namespace detail {
namespace {

constexpr UINT max_shader_bones = 64;
constexpr UINT max_bones_per_vertex = 4;
/// The columns of an affine matrix.
constexpr UINT registers_per_bone = 3;
/// A blend index is a byte.
constexpr std::size_t max_part_bones = 256;

/// The constants of shaders/character.vsh, from `registers::first_free` on.
struct SkinConstants {
    pack::Float4 morph_weights;
    ScaleAndOffset bone_weights;
    pack::Float4 implied_weight; ///< 1 for the weight that the layout leaves out.
    pack::Float4 joint_scale;    ///< From a stored joint index to a register offset.
    std::array<std::array<pack::Float4, registers_per_bone>, max_shader_bones> bones;
};
static_assert(registers::first_free == 44 && offsetof(SkinConstants, bones) == 5 * sizeof(pack::Float4),
              "character.vsh has these numbers");
static_assert(registers::first_free + register_count<SkinConstants> <= extra_register);

/// The skinning shader has no inputs to spare for more UVs.
bool maps_share_one_uv_set(const PartInputs& inputs) {
    const auto shares = [&](const TextureInput& map) {
        return map.slot == nullptr || map.uv.attribute == inputs.diffuse.uv.attribute;
    };
    return std::all_of(inputs.maps.begin(), inputs.maps.end(), shares);
}

/// A part's morphs that have a weight.
struct ActiveMorphs {
    UINT dense_count = 0;
    bool has_sparse = false;

    /// The sparse ones are added up, and take one input of the shader together.
    UINT input_count() const { return dense_count + (has_sparse ? 1 : 0); }
};

ActiveMorphs find_active_morphs(const PartDraw& draw, const std::vector<float>& morph_weights) {
    ActiveMorphs active;
    for (const pack::MorphStream& stream : draw.loaded.records.morph_streams[draw.part.morph_streams]) {
        if (morph_weights[stream.morph] == 0)
            continue;
        if (stream.is_sparse())
            active.has_sparse = true;
        else
            ++active.dense_count;
    }
    return active;
}

bool fits_shader(const PartRenderer& renderer, const pack::Part& part, const PartBinding& binding, UINT morph_count) {
    if (part.joints.count > max_shader_bones || !renderer.can_bind(binding.layouts->skinned))
        return false;
    if (binding.inputs.has_maps && renderer.has_pixel_shaders())
        return morph_count < max_shader_morphs && maps_share_one_uv_set(binding.inputs);
    return morph_count <= max_shader_morphs;
}

void set_weight_constants(const PartInputs& inputs, SkinConstants& constants) {
    constants.bone_weights = restoring(inputs.weights);
    const std::size_t stored_weight_count = inputs.weights ? inputs.weights.attribute->component_count : 0;
    if (stored_weight_count < max_bones_per_vertex)
        constants.implied_weight[stored_weight_count] = 1;

    constants.joint_scale = restoring(inputs.joints)[0];
    for (float& scale : constants.joint_scale)
        scale *= registers_per_bone;
}

void set_bone(const pack::Matrix& matrix, std::array<pack::Float4, registers_per_bone>& bone) {
    std::copy_n(columns_of(to_d3d(matrix)).begin(), bone.size(), bone.begin());
}

Status draw_skinned_by_shader(PartRenderer& renderer, const PartDraw& draw, const PartBinding& binding,
                              const Deformation& deformation, ActiveMorphs morphs) {
    const pack::Pack& records = draw.loaded.records;
    SkinConstants constants{};
    set_weight_constants(binding.inputs, constants);

    // The shader always skins. With no weights or joints, each vertex follows bone 0 alone.
    set_bone(pack::identity, constants.bones[0]);
    const pack::Table<pack::Joint> joints = records.joints[draw.part.joints];
    for (std::uint32_t bone = 0; bone < joints.size(); ++bone)
        set_bone(pack::skin_matrix(joints[bone], deformation.pose), constants.bones[bone]);

    VertexSource source{binding, ShaderKind::skinned};
    std::size_t slot = 0;
    for (const pack::MorphStream& morph : records.morph_streams[draw.part.morph_streams]) {
        const float weight = deformation.morph_weights[morph.morph];
        if (weight == 0 || morph.is_sparse())
            continue;
        constants.morph_weights[slot] = weight;
        source.extra[slot] = {draw.loaded.vertex_buffers[morph.buffer].get(), morph.offset, sizeof(pack::MorphVertex)};
        ++slot;
    }
    if (morphs.has_sparse) {
        constants.morph_weights[slot] = 1;
        Status status = sum_sparse_morphs(renderer, draw, deformation.morph_weights, source.extra[slot]);
        if (!status.ok())
            return status;
    }

    const UINT unused_bones = max_shader_bones - (std::max)(UINT{joints.size()}, 1U);
    const UINT used_registers = register_count<SkinConstants> - registers_per_bone * unused_bones;
    renderer.states.device.SetVertexShaderConstantF(registers::first_free, floats_of(constants), used_registers);
    return renderer.draw_from(draw, source);
}

} // namespace

Status check_character(const pack::Pack& records, const Character& character) {
    Status status = check_instance(records, character.instance);
    if (!status.ok())
        return status;
    const std::size_t weight_count = character.morph_weights.size();
    if (weight_count != 0 && weight_count != records.models[character.instance.model].morphs.count)
        return {E_INVALIDARG, "a character needs a weight for each morph of its model"};
    return {};
}

Deformation deformation_of(const pack::Pack& records, const Character& character, CharacterMemory& memory) {
    const pack::Model& model = records.models[character.instance.model];
    memory.deformer.reserve(max_part_bones, model.morphs.count);
    memory.rest_pose.reserve(model.nodes.count);
    memory.rest_weights.reserve(model.morphs.count);

    const bool has_pose = !character.instance.pose.empty();
    if (!has_pose)
        pack::set_rest_pose(records, model, memory.rest_pose);
    const bool has_weights = !character.morph_weights.empty();
    if (!has_weights) {
        memory.rest_weights.clear();
        for (const pack::Morph& morph : records.morphs[model.morphs])
            memory.rest_weights.push_back(morph.rest_weight);
    }
    return {has_pose ? character.instance.pose : memory.rest_pose,
            has_weights ? character.morph_weights : memory.rest_weights};
}

Status draw_character_part(PartRenderer& renderer, PartDraw draw, const D3DMATRIX& world,
                           const Deformation& deformation, Skinning skinning) {
    const PartBinding& binding = renderer.binding_of(draw);
    const bool shader_allowed = skinning == Skinning::shader && renderer.has_shaders() && renderer.has_stream_offsets();
    const ActiveMorphs morphs = find_active_morphs(draw, deformation.morph_weights);
    const bool is_skinned = draw.part.joints.count > 0;
    if (!is_skinned && morphs.input_count() == 0) {
        if (shader_allowed || renderer.fixed_function_reads(draw, Look(draw, binding.inputs).shading))
            return renderer.draw_from(draw, {binding});
    }

    if (is_skinned)
        draw.world = world; // Skinning already takes the vertices into model space.
    if (shader_allowed && fits_shader(renderer, draw.part, binding, morphs.input_count()))
        return draw_skinned_by_shader(renderer, draw, binding, deformation, morphs);
    return draw_skinned_on_cpu(renderer, draw, deformation);
}

} // namespace detail

void apply_frame(const DevicePack& loaded, const pack::Frame& frame, Character& character) {
    assert(character.instance.model < loaded.records.models.size());
    const pack::Model& model = loaded.records.models[character.instance.model];
    pack::set_pose(loaded.records, model, frame, character.instance.pose);
    character.morph_weights = frame.morph_weights;
}

Status CharacterRenderer::draw(const DevicePack& loaded, const Character& character, Skinning skinning) {
    Status status = detail::check_character(loaded.records, character);
    if (!status.ok())
        return status;

    return renderer_.run([&](detail::PartRenderer& parts) {
        const detail::Deformation deformation = detail::deformation_of(loaded.records, character, parts.characters);
        const auto draw_part = [&](const PartDraw& draw) {
            return detail::draw_character_part(parts, draw, character.instance.world, deformation, skinning);
        };
        return detail::for_each_part(loaded, character.instance, parts.has_shaders(), std::ref(draw_part));
    });
}

} // namespace meshc::runtime
