#include "lib/inspect/preview.h"

#include "formats/packing/conventions.h"
#include "formats/packing/decode.h"
#include "formats/packing/lookup.h"
#include "formats/support/assert.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/parallel.h"
#include "lib/inspect/raster.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace meshc {
namespace {

namespace first_view = pack::first_view;

/// Edges are drawn this much nearer than their faces, so that the faces do not hide them.
constexpr float edge_depth_bias = 1.001F;
constexpr float edge_opacity = 0.3F;

Vec3 rgb(const pack::Float4& color) {
    return {color[0], color[1], color[2]};
}

/// Direct3D's fixed-function transform and lighting. Lighting is done in view space.
class VertexStage {
public:
    VertexStage(const pack::Model& model, const PreviewSettings& settings)
        : view_(pack::to_transform(first_view::camera(model, settings.angles).view)),
          ambient_(std::bit_cast<Vec3>(model.ambient)), image_size_(static_cast<float>(settings.size)) {
        for (std::size_t light = 0; light < to_lights_.size(); ++light) {
            const pack::Float3 direction = first_view::toward(first_view::lights[light], settings.angles);
            to_lights_[light] = glm::dmat3(view_) * Vec3d(std::bit_cast<Vec3>(direction));
        }
    }

    /// `uvs` may be null.
    std::vector<ScreenVertex> run(const pack::Material& material, const Channel* uvs, const Vertices& vertices) const {
        const Channel* normals = nullptr;
        if ((material.flags & pack::Material::unlit) == 0)
            normals = find_channel(vertices.channels, ChannelKind::normal);
        const Channel* colors = nullptr;
        if ((material.flags & pack::Material::vertex_colors) != 0)
            colors = find_channel(vertices.channels, ChannelKind::color);

        std::vector<ScreenVertex> results(vertices.size());
        parallel_for(vertices.size(), [&](Index index) {
            const Vec3 view_position = transform_point(view_, vertices.positions[index]);
            ScreenVertex& vertex = results[index];
            vertex.position = project(view_position);
            vertex.inverse_depth = 1 / view_position.z;
            if (uvs != nullptr)
                vertex.uv = uvs->as<Vec2>()[index];

            if (colors != nullptr)
                vertex.color = colors->get(index) * std::bit_cast<Vec4>(material.vertex_tint);
            else
                vertex.color = std::bit_cast<Vec4>(material.lighting.diffuse);
            if (normals != nullptr) {
                const Vec3 normal = unit_or_zero(glm::dmat3(view_) * Vec3d(normals->get(index)));
                apply_lights(material.lighting, normal, unit_or_zero(-view_position), vertex);
            }
            vertex.color = glm::clamp(vertex.color, 0.0F, 1.0F);
            vertex.specular = glm::clamp(vertex.specular, 0.0F, 1.0F);
        });
        return results;
    }

private:
    /// From view space to pixels, with Y pointing down.
    Vec2 project(Vec3 point) const {
        const Vec2 normalized = Vec2(point.x, -point.y) / (point.z * first_view::half_view);
        return (normalized + 1.0F) * (image_size_ / 2);
    }

    /// Blinn-Phong. On entry `vertex.color` is the diffuse colour, and `vertex.specular` is 0.
    void apply_lights(const pack::Lighting& lighting, Vec3 normal, Vec3 to_eye, ScreenVertex& vertex) const {
        Vec3 diffuse_light(0);
        for (std::size_t light = 0; light < to_lights_.size(); ++light) {
            const Vec3 light_color = std::bit_cast<Vec3>(first_view::lights[light].color);
            const Vec3 halfway = unit_or_zero(to_lights_[light] + to_eye);
            const float lambert = glm::dot(normal, to_lights_[light]);
            const float blinn = glm::dot(normal, halfway);
            diffuse_light += light_color * std::max(lambert, 0.0F);
            if (lambert > 0 && blinn > 0)
                vertex.specular += light_color * rgb(lighting.specular) * std::pow(blinn, lighting.power);
        }
        const Vec3 lit = Vec3(vertex.color) * diffuse_light + ambient_ * rgb(lighting.ambient) + rgb(lighting.emissive);
        vertex.color = Vec4(lit, vertex.color.a);
    }

    Transform view_;
    Vec3 ambient_;
    float image_size_;
    std::array<Vec3, first_view::lights.size()> to_lights_{}; ///< Unit vectors, in view space.
};

void draw_primitives(const RenderState& state, const pack::DecodedPart& part, const std::vector<ScreenVertex>& vertices,
                     Raster& raster) {
    MESHC_ASSERT(vertices.size() == part.vertices.size());
    for (std::size_t first = 0; first < part.indices.size(); first += part.corners_per_primitive) {
        const Index* corners = &part.indices[first];
        switch (part.corners_per_primitive) {
        case 1: raster.draw_point(state, vertices[corners[0]]); break;
        case 2: raster.draw_line(state, vertices[corners[0]], vertices[corners[1]]); break;
        default: raster.draw_triangle(state, vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]);
        }
    }
}

ScreenVertex to_edge_vertex(const ScreenVertex& vertex) {
    return {.position = vertex.position,
            .inverse_depth = vertex.inverse_depth * edge_depth_bias,
            .color = {0, 0, 0, edge_opacity}};
}

/// Darkens the edges of triangles.
void draw_edges(const pack::DecodedPart& part, const std::vector<ScreenVertex>& vertices, Raster& raster) {
    MESHC_ASSERT(part.corners_per_primitive == 3);
    const RenderState state{.blend = pack::Blend::blended};
    for (std::size_t first = 0; first < part.indices.size(); first += 3) {
        const ScreenVertex a = to_edge_vertex(vertices[part.indices[first]]);
        const ScreenVertex b = to_edge_vertex(vertices[part.indices[first + 1]]);
        const ScreenVertex c = to_edge_vertex(vertices[part.indices[first + 2]]);
        raster.draw_line(state, a, b);
        raster.draw_line(state, b, c);
        raster.draw_line(state, c, a);
    }
}

} // namespace

Image draw_preview(const pack::Pack& pack, const PackImages& images, const pack::Model& model,
                   const PreviewSettings& settings) {
    const auto [red, green, blue] = first_view::background;
    Raster raster(settings.size, {red, green, blue, 255});

    pack::Model framed = model;
    if (settings.clip != nullptr)
        framed.bounds = settings.clip->bounds;
    const VertexStage stage(framed, settings);
    const pack::Moment moment = pack::moment_of(pack, model, settings.clip, settings.time);

    for (const pack::Part& part : pack.parts[pack::level_of(pack, model, settings.level).parts]) {
        const pack::DecodedPart decoded = pack::decode_in_model_space(pack, model, part, settings.variant, &moment);
        const pack::Material& material = pack.materials[part.material];
        RenderState state{.blend = material.blend,
                          .alpha_reference = material.alpha_reference,
                          .two_sided = (material.flags & pack::Material::two_sided) != 0};

        const pack::TextureSlot* slot = pack.find_slot(material, pack::TextureRole::diffuse);
        const Channel* uvs = nullptr;
        if (slot != nullptr)
            uvs = find_channel(decoded.vertices.channels, ChannelKind::uv, slot->uv_set);
        if (uvs != nullptr) {
            state.mips = images[slot->texture];
            state.wrap_u = slot->wrap_u;
            state.wrap_v = slot->wrap_v;
            state.filter = pack.filter_of(material, pack::TextureRole::diffuse);
        }

        const std::vector<ScreenVertex> vertices = stage.run(material, uvs, decoded.vertices);
        draw_primitives(state, decoded, vertices, raster);
        if (settings.with_edges && decoded.corners_per_primitive == 3)
            draw_edges(decoded, vertices, raster);
    }
    return std::move(raster.image);
}

Image draw_sheet(const pack::Pack& pack, const PackImages& images, const pack::Model& model, PreviewSettings settings) {
    if (std::uint64_t{settings.size} * model.levels.count > pack::max_texture_side)
        throw UsageError("bad-option", "the sheet would be over 16,384 pixels wide; give a smaller --size");

    Image sheet(settings.size * model.levels.count, settings.size);
    for (Index level = 0; level < model.levels.count; ++level) {
        settings.level = level;
        const Image tile = draw_preview(pack, images, model, settings);
        for (Index y = 0; y < tile.height; ++y)
            std::copy_n(&tile.at(0, y), tile.width, &sheet.at(level * tile.width, y));
    }
    return sheet;
}

} // namespace meshc
