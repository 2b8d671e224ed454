// What drawing needs to know of each part, looked up once when its pack is loaded.
#pragma once

#include "lib/runtime/shader_layout.h"

#include <map>
#include <utility>
#include <vector>

namespace meshc::runtime::detail {

/// The textures that the pixel shader reads beside the diffuse one.
inline constexpr std::array<pack::TextureRole, 3> map_roles = {pack::TextureRole::normal, pack::TextureRole::specular,
                                                               pack::TextureRole::emissive};
/// Indices into `map_roles`.
inline constexpr std::size_t normal_map = 0;
inline constexpr std::size_t emissive_map = 2;

/// The skinning shader has inputs for this many morphs, or for one fewer if it draws maps.
inline constexpr UINT max_shader_morphs = 4;

struct TextureInput {
    const pack::TextureSlot* slot = nullptr;
    pack::Filter filter = pack::Filter::linear;
    pack::AttributeReader uv;
};

/// Every attribute and texture slot of a part that the runtime can use, whether or not a draw does.
struct PartInputs {
    pack::AttributeReader position;
    pack::AttributeReader normal;
    pack::AttributeReader color;
    pack::AttributeReader next_position;
    pack::AttributeReader next_normal;
    pack::AttributeReader weights;
    pack::AttributeReader joints;
    pack::AttributeReader tangent;  ///< Only with a normal map.
    pack::AttributeReader binormal; ///< Only if the tangent has no sign.
    TextureInput diffuse;           ///< Without a slot, it has UV set 0, for an override's texture.
    /// One that cannot be drawn, for lack of UVs or tangents, is empty.
    std::array<TextureInput, map_roles.size()> maps;
    bool has_maps = false;
};

/// `variant` is one of the model's, or null.
PartInputs inputs_of(const pack::Pack& records, const pack::Model& model, const pack::Part& part,
                     const pack::Variant* variant);

/// The inputs that every built-in shader has.
LayoutBuilder plain_shader_inputs(const PartInputs& inputs);

/// What the instanced shader reads for each instance.
struct InstanceVertex {
    std::array<pack::Float4, 4> world_columns;
    pack::Float4 tint_and_blend;
};

struct ShaderLayouts {
    ShaderLayout plain;
    ShaderLayout instanced; ///< Its extra stream has an `InstanceVertex` for each instance.
    ShaderLayout skinned;   ///< Its extra streams are morphs. Only parts with joints or morphs have it.
};

struct PartBinding {
    const pack::Model* model = nullptr;
    /// Parts of one layout share a binding, so these describe the elements, and must not be used to read vertices.
    PartInputs inputs;
    const ShaderLayouts* layouts = nullptr;
};

/// The bindings of one pack. They survive `Reset`, and stay where they are if this object is moved.
class Bindings {
public:
    // Containers of packs need a move that cannot throw, which not every library's `std::map` has.
    Bindings() = default;
    Bindings(Bindings&& other) noexcept { *this = std::move(other); }
    Bindings& operator=(Bindings&& other) noexcept;

    /// Resolves every part of every model.
    void resolve_all(IDirect3DDevice9& device, const pack::Pack& records);

    /// Null unless `part` is the pack's own record, and was resolved for this model.
    const PartBinding* find(const pack::Pack& records, const pack::Model& model, const pack::Part& part) const;

    /// Resolves one part, which may be a changed copy of the pack's. The result points into this object.
    PartBinding resolve(IDirect3DDevice9& device, const pack::Pack& records, const pack::Model& model,
                        const pack::Part& part);

private:
    /// Each input's stream, offset and type, then what else decides the layouts.
    using LayoutKey = std::array<std::uint32_t, 15>;

    std::vector<std::uint32_t> binding_of_part_; ///< Indices into `bindings_`, or `pack::none`.
    std::vector<PartBinding> bindings_;
    std::map<LayoutKey, ShaderLayouts> layouts_;
};

} // namespace meshc::runtime::detail
