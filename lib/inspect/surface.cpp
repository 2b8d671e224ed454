#include "lib/inspect/surface.h"

#include <bit>

namespace meshc {
namespace {

/// Empty if there is no such channel.
template <class Row>
std::span<const Row> rows_of(const Vertices& vertices, ChannelKind kind, Index set = 0) {
    const Channel* channel = find_channel(vertices.channels, kind, set);
    return channel != nullptr ? channel->as<Row>() : std::span<const Row>();
}

std::optional<SurfaceMap> find_surface_map(const pack::Pack& pack, const PackImages& images,
                                           const pack::Material& material, pack::TextureRole role,
                                           const Vertices& vertices) {
    const pack::TextureSlot* slot = pack.find_slot(material, role);
    if (slot == nullptr || images[slot->texture].empty())
        return std::nullopt;
    const std::span<const Vec2> uvs = rows_of<Vec2>(vertices, ChannelKind::uv, slot->uv_set);
    if (uvs.empty())
        return std::nullopt;
    return SurfaceMap{{images[slot->texture], slot->wrap_u, slot->wrap_v, pack.filter_of(material, role)}, uvs};
}

/// The tangents, with the sign that a normal map needs. Empty if the part has none.
std::vector<Vec4> signed_tangents(const pack::Pack& pack, const pack::Model& model, const Vertices& vertices) {
    const std::span<const Vec4> decoded = rows_of<Vec4>(vertices, ChannelKind::tangent);
    if (decoded.empty())
        return {};
    const std::span<const Vec3> normals = rows_of<Vec3>(vertices, ChannelKind::normal);
    const std::span<const Vec3> binormals = rows_of<Vec3>(vertices, ChannelKind::binormal);
    const bool stores_sign = pack.find_attribute(model, pack::Semantic::tangent, 0)->component_count == 4;
    // Green follows V as it is stored. Decoding undoes a flipped V, and so reverses the binormal.
    const float v_sign = (model.flags & pack::Model::flipped_v) != 0 ? -1 : 1;

    std::vector<Vec4> tangents(decoded.begin(), decoded.end());
    for (std::size_t vertex = 0; vertex < tangents.size(); ++vertex) {
        Vec4& tangent = tangents[vertex];
        if (!stores_sign && !binormals.empty())
            tangent.w = glm::dot(glm::cross(normals[vertex], Vec3(tangent)), binormals[vertex]) < 0 ? -1 : 1;
        tangent.w *= v_sign;
    }
    return tangents;
}

} // namespace

PartSurface surface_of(const pack::Pack& pack, const PackImages& images, const pack::Model& model,
                       const pack::Part& part, const Vertices& vertices) {
    using pack::TextureRole;
    const pack::Material& material = pack.materials[part.material];
    const auto find_map = [&](TextureRole role) { return find_surface_map(pack, images, material, role, vertices); };

    PartSurface surface{.material = material, .positions = vertices.positions};
    surface.diffuse_map = find_map(TextureRole::diffuse);
    if ((material.flags & pack::Material::vertex_colors) != 0)
        surface.colors = rows_of<Vec4>(vertices, ChannelKind::color);
    if ((material.flags & pack::Material::unlit) == 0)
        surface.normals = rows_of<Vec3>(vertices, ChannelKind::normal);
    if (!surface.is_lit())
        return surface;

    surface.emissive_map_factor = std::bit_cast<Vec3>(pack.emissive_map_factor(pack.materials.index_of(material)));
    surface.emissive_map = find_map(TextureRole::emissive);
    surface.specular_map = find_map(TextureRole::specular);
    surface.normal_map = find_map(TextureRole::normal);
    if (surface.normal_map)
        surface.tangents = signed_tangents(pack, model, vertices);
    if (surface.tangents.empty())
        surface.normal_map.reset();
    return surface;
}

} // namespace meshc
