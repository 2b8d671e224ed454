#include "formats/export/glb_primitive.h"

#include "formats/support/assert.h"
#include "formats/support/srgb.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace meshc {
namespace {

int gl_primitive_mode(Index corners_per_primitive) {
    constexpr int gl_points = 0;
    constexpr int gl_lines = 1;
    constexpr int gl_triangles = 4;
    switch (corners_per_primitive) {
    case 1: return gl_points;
    case 2: return gl_lines;
    default: return gl_triangles;
    }
}

/// glTF's UV sets may have no gaps, and each set that a texture names must exist.
void add_missing_uv_sets(const pack::Table<pack::TextureSlot>& slots, Vertices& vertices) {
    Index set_count = 0;
    for (const pack::TextureSlot& slot : slots)
        set_count = std::max(set_count, slot.uv_set + 1);
    for (const Channel& channel : vertices.channels)
        if (channel.kind == ChannelKind::uv)
            set_count = std::max(set_count, channel.set + 1);
    for (Index set = 0; set < set_count; ++set)
        ensure_channel(vertices.channels, ChannelKind::uv, set, vertices.size());
}

/// Empty for a channel that is left out, or that belongs to the skin or to a morph.
std::string gltf_attribute_name(const Channel& channel, const pack::Material& material) {
    if (channel.kind == ChannelKind::uv)
        return fmt::format("TEXCOORD_{}", channel.set);
    if (channel.set != 0)
        return {};
    if (channel.kind == ChannelKind::normal)
        return "NORMAL";
    if (channel.kind == ChannelKind::tangent)
        return "TANGENT";
    if (channel.kind == ChannelKind::color && (material.flags & pack::Material::vertex_colors) != 0)
        return "COLOR_0";
    return {};
}

/// glTF wants linear colours from 0 to 1, and unit normals and tangents.
void conform_to_gltf(Channel& channel) {
    if (channel.kind == ChannelKind::color) {
        for (Vec4& color : channel.as<Vec4>()) {
            const float alpha = glm::clamp(color.a, 0.0F, 1.0F);
            color = {srgb_to_linear(Vec3(color)), alpha};
        }
    } else if (channel.kind == ChannelKind::normal) {
        for (Vec3& normal : channel.as<Vec3>())
            normal = unit_or_up(normal);
    } else if (channel.kind == ChannelKind::tangent) {
        for (Vec4& tangent : channel.as<Vec4>()) {
            const float sign = tangent.w < 0 ? 1 : -1; // Reversed, since glTF's binormal points up the image.
            tangent = Vec4(unit_or_up(tangent), sign);
        }
    }
}

Json add_attributes(const pack::Material& material, Vertices& vertices, GlbFile& file) {
    Json attributes;
    attributes["POSITION"] = file.add_attribute({&vertices.positions[0].x, 3 * vertices.positions.size()}, 3);
    for (Channel& channel : vertices.channels) {
        const std::string name = gltf_attribute_name(channel, material);
        if (name.empty())
            continue;
        conform_to_gltf(channel);
        attributes[name] = file.add_attribute(channel.values, channel.width);
    }
    return attributes;
}

void add_skin_attributes(Channels& channels, GlbSkin& skin, Json& attributes, GlbFile& file) {
    Channel* joints = find_channel(channels, ChannelKind::joints);
    if (joints == nullptr)
        return;
    Channel* weights = find_channel(channels, ChannelKind::weights);
    MESHC_ASSERT(weights != nullptr);
    skin.adopt(*joints, *weights, file);
    attributes["JOINTS_0"] = file.add_joints(joints->values);
    attributes["WEIGHTS_0"] = file.add_attribute(weights->values, 4);
}

/// The morphs that do not move the part share one accessor of zeros, which `zeros` keeps.
Index add_morph_offsets(ChannelKind kind, Index morph, const Vertices& vertices, std::optional<Index>& zeros,
                        GlbFile& file) {
    if (const Channel* offsets = find_channel(vertices.channels, kind, morph))
        return file.add_attribute(offsets->values, 3);
    if (!zeros)
        zeros = file.add_attribute(std::vector<float>(3 * vertices.positions.size()), 3);
    return *zeros;
}

} // namespace

Json add_glb_primitive(const pack::Pack& pack, Index material, pack::DecodedPart geometry,
                       std::span<const Index> morphs, GlbSkin& skin, GlbFile& file) {
    MESHC_ASSERT(!geometry.indices.empty());
    Vertices& vertices = geometry.vertices;
    add_missing_uv_sets(pack.slots[pack.materials[material].slots], vertices);

    Json primitive;
    primitive["attributes"] = add_attributes(pack.materials[material], vertices, file);
    primitive["indices"] = file.add_indices(geometry.indices);
    primitive["material"] = material;
    primitive["mode"] = gl_primitive_mode(geometry.corners_per_primitive);
    add_skin_attributes(vertices.channels, skin, primitive["attributes"], file);

    const bool has_normals = find_channel(vertices.channels, ChannelKind::normal) != nullptr;
    std::optional<Index> zeros;
    for (const Index morph : morphs) {
        Json target;
        target["POSITION"] = add_morph_offsets(ChannelKind::morph_position, morph, vertices, zeros, file);
        if (has_normals)
            target["NORMAL"] = add_morph_offsets(ChannelKind::morph_normal, morph, vertices, zeros, file);
        primitive["targets"].push_back(std::move(target));
    }
    return primitive;
}

} // namespace meshc
