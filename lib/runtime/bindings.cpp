#include "lib/runtime/bindings.h"

#include "formats/pack/deform.h"

#include <algorithm>
#include <cstddef>
#include <functional>

namespace meshc::runtime::detail {
namespace {

using pack::AttributeReader;
using pack::Semantic;
using pack::detail::is_deformable;

// The usage indices of shaders/model.vsh.
constexpr BYTE first_instance_texcoord = 1;
constexpr BYTE first_map_texcoord = 6;
/// POSITION and NORMAL 0 are the vertex, and 1 its geomorph target. The morphs follow.
constexpr BYTE first_morph_usage_index = 2;

void add_instance_inputs(LayoutBuilder& builder) {
    constexpr BYTE input_count = sizeof(InstanceVertex) / sizeof(pack::Float4);
    for (BYTE input = 0; input < input_count; ++input) {
        const auto usage_index = static_cast<BYTE>(first_instance_texcoord + input);
        const auto offset = static_cast<WORD>(input * sizeof(pack::Float4));
        builder.add(D3DDECLUSAGE_TEXCOORD, usage_index, {StreamOrigin::Kind::extra}, offset, D3DDECLTYPE_FLOAT4);
    }
}

void add_skin_inputs(const PartInputs& inputs, UINT morph_count, LayoutBuilder& builder) {
    builder.add_attribute(D3DDECLUSAGE_BLENDWEIGHT, 0, inputs.weights);
    builder.add_attribute(D3DDECLUSAGE_BLENDINDICES, 0, inputs.joints);
    for (BYTE morph = 0; morph < max_shader_morphs; ++morph) {
        const auto usage_index = static_cast<BYTE>(first_morph_usage_index + morph);
        if (morph >= morph_count) {
            builder.add_zeros(D3DDECLUSAGE_POSITION, usage_index);
            builder.add_zeros(D3DDECLUSAGE_NORMAL, usage_index);
            continue;
        }
        const StreamOrigin origin{StreamOrigin::Kind::extra, morph};
        builder.add(D3DDECLUSAGE_POSITION, usage_index, origin, offsetof(pack::MorphVertex, position),
                    D3DDECLTYPE_FLOAT3);
        builder.add(D3DDECLUSAGE_NORMAL, usage_index, origin, offsetof(pack::MorphVertex, normal), D3DDECLTYPE_FLOAT3);
    }
}

UINT morph_input_count(const pack::Part& part) {
    return (std::min)(UINT{part.morph_streams.count}, max_shader_morphs);
}

/// For two parts of one model.
bool bind_alike(const pack::Part& a, const pack::Part& b) {
    const bool deform_alike =
        (a.joints.count > 0) == (b.joints.count > 0) && morph_input_count(a) == morph_input_count(b);
    return a.material == b.material && a.declaration == b.declaration && deform_alike;
}

// A device without shaders may refuse these declarations. That is reported only if a draw needs one.
ShaderLayouts create_layouts(IDirect3DDevice9& device, const pack::Part& part, const PartInputs& inputs) {
    ShaderLayouts layouts;
    const LayoutBuilder plain = plain_shader_inputs(inputs);
    plain.build(device, layouts.plain);

    LayoutBuilder instanced = plain;
    add_instance_inputs(instanced);
    instanced.build(device, layouts.instanced);

    if (is_deformable(part)) {
        LayoutBuilder skinned = plain;
        add_skin_inputs(inputs, morph_input_count(part), skinned);
        skinned.build(device, layouts.skinned);
    }
    return layouts;
}

/// The element's stream, offset and type in one number, or `pack::none`.
std::uint32_t element_code(const AttributeReader& attribute) {
    if (!attribute)
        return pack::none;
    const pack::Element& element = *attribute.element;
    return std::uint32_t{element.stream} << 24 | static_cast<std::uint32_t>(element.type) << 16 | element.offset;
}

} // namespace

PartInputs inputs_of(const pack::Pack& records, const pack::Model& model, const pack::Part& part,
                     const pack::Variant* variant) {
    const pack::Material& material = records.materials[part.material];
    const auto attribute = [&](Semantic semantic, std::uint32_t set = 0) {
        return AttributeReader(records, model, part, semantic, set, variant);
    };
    const auto texture = [&](pack::TextureRole role) {
        const pack::TextureSlot* slot = records.find_slot(material, role);
        const std::uint32_t uv_set = slot != nullptr ? slot->uv_set : 0;
        return TextureInput{slot, records.filter_of(material, role), attribute(Semantic::uv, uv_set)};
    };

    PartInputs inputs;
    inputs.position = attribute(Semantic::position);
    inputs.normal = attribute(Semantic::normal);
    inputs.color = attribute(Semantic::color);
    inputs.next_position = attribute(Semantic::next_position);
    inputs.next_normal = attribute(Semantic::next_normal);
    if (part.joints.count > 0) {
        inputs.weights = attribute(Semantic::weights);
        inputs.joints = attribute(Semantic::joints);
    }

    inputs.diffuse = texture(pack::TextureRole::diffuse);
    const AttributeReader tangent = attribute(Semantic::tangent);
    for (std::size_t map = 0; map < map_roles.size(); ++map) {
        const TextureInput input = texture(map_roles[map]);
        const bool lacks_tangents = map == normal_map && !tangent;
        if (input.slot == nullptr || !input.uv || lacks_tangents)
            continue;
        inputs.maps[map] = input;
        inputs.has_maps = true;
    }
    if (inputs.maps[normal_map].slot != nullptr) {
        inputs.tangent = tangent;
        if (tangent.attribute->component_count < 4)
            inputs.binormal = attribute(Semantic::binormal);
    }
    return inputs;
}

LayoutBuilder plain_shader_inputs(const PartInputs& inputs) {
    LayoutBuilder builder;
    builder.add_attribute(D3DDECLUSAGE_POSITION, 0, inputs.position);
    builder.add_attribute(D3DDECLUSAGE_NORMAL, 0, inputs.normal);
    builder.add_attribute(D3DDECLUSAGE_COLOR, 0, inputs.color);
    builder.add_attribute(D3DDECLUSAGE_TEXCOORD, 0, inputs.diffuse.uv);
    builder.add_attribute(D3DDECLUSAGE_POSITION, 1, inputs.next_position);
    builder.add_attribute(D3DDECLUSAGE_NORMAL, 1, inputs.next_normal);
    if (!inputs.has_maps)
        return builder;

    builder.add_attribute(D3DDECLUSAGE_TANGENT, 0, inputs.tangent);
    builder.add_attribute(D3DDECLUSAGE_BINORMAL, 0, inputs.binormal);
    for (std::size_t map = 0; map < inputs.maps.size(); ++map) {
        // The shader reads the diffuse texture's element for each map that shares it.
        const AttributeReader& uv = inputs.maps[map].uv;
        const bool is_shared = uv.element == inputs.diffuse.uv.element;
        const auto usage_index = static_cast<BYTE>(first_map_texcoord + map);
        builder.add_attribute(D3DDECLUSAGE_TEXCOORD, usage_index, is_shared ? AttributeReader() : uv);
    }
    return builder;
}

PartBinding Bindings::resolve(IDirect3DDevice9& device, const pack::Pack& records, const pack::Model& model,
                              const pack::Part& part) {
    PartBinding binding;
    binding.model = &model;
    binding.inputs = inputs_of(records, model, part, nullptr);

    const PartInputs& inputs = binding.inputs;
    const LayoutKey key = {
        element_code(inputs.position),      element_code(inputs.normal),      element_code(inputs.color),
        element_code(inputs.next_position), element_code(inputs.next_normal), element_code(inputs.weights),
        element_code(inputs.joints),        element_code(inputs.tangent),     element_code(inputs.binormal),
        element_code(inputs.diffuse.uv),    element_code(inputs.maps[0].uv),  element_code(inputs.maps[1].uv),
        element_code(inputs.maps[2].uv),    morph_input_count(part),          is_deformable(part) ? 1U : 0U};
    const auto [entry, is_new] = layouts_.try_emplace(key);
    if (is_new)
        entry->second = create_layouts(device, part, inputs);
    binding.layouts = &entry->second;
    return binding;
}

Bindings& Bindings::operator=(Bindings&& other) noexcept {
    binding_of_part_ = std::move(other.binding_of_part_);
    bindings_ = std::move(other.bindings_);
    layouts_ = std::move(other.layouts_);
    return *this;
}

void Bindings::resolve_all(IDirect3DDevice9& device, const pack::Pack& records) {
    binding_of_part_.assign(records.parts.size(), pack::none);
    bindings_.clear();
    for (const pack::Model& model : records.models) {
        const pack::Part* previous = nullptr; // Parts are grouped by material, so neighbours are often alike.
        for (const pack::Level& level : records.levels[model.levels]) {
            for (const pack::Part& part : records.parts[level.parts]) {
                if (previous == nullptr || !bind_alike(*previous, part))
                    bindings_.push_back(resolve(device, records, model, part));
                binding_of_part_[records.parts.index_of(part)] = static_cast<std::uint32_t>(bindings_.size() - 1);
                previous = &part;
            }
        }
    }
}

const PartBinding* Bindings::find(const pack::Pack& records, const pack::Model& model, const pack::Part& part) const {
    if (binding_of_part_.empty() || binding_of_part_.size() != records.parts.size())
        return nullptr;
    const std::less<> precedes; // Unlike `<`, it orders pointers into different objects.
    if (precedes(&part, &records.parts.front()) || precedes(&records.parts.back(), &part))
        return nullptr;
    const std::uint32_t index = binding_of_part_[records.parts.index_of(part)];
    return index != pack::none && bindings_[index].model == &model ? &bindings_[index] : nullptr;
}

} // namespace meshc::runtime::detail
