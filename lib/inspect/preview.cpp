#include "lib/inspect/preview.h"

#include "formats/packing/conventions.h"
#include "formats/packing/decode.h"
#include "formats/packing/lookup.h"
#include "formats/support/system/parallel.h"
#include "lib/inspect/raster.h"

#include <bit>

namespace meshc {
namespace {

namespace first_view = pack::first_view;

Vec3 rgb(const pack::Float4& color) {
    return {color[0], color[1], color[2]};
}

/// Takes vertices through Direct3D's fixed-function transform and lighting. It lights in the camera's space.
class VertexStage {
public:
    VertexStage(const pack::Model& model, const PreviewSettings& settings)
        : view_(pack::to_transform(first_view::camera(model, settings.angles).view)),
          ambient_(std::bit_cast<Vec3>(model.ambient)), size_(static_cast<float>(settings.size)) {
        for (std::size_t light = 0; light < towards_.size(); ++light)
            towards_[light] =
                glm::dmat3(view_) *
                Vec3d(std::bit_cast<Vec3>(first_view::toward(first_view::lights[light], settings.angles)));
    }

    std::vector<ScreenVertex> run(const pack::Material& material, const Channel* uvs, const Vertices& vertices) const {
        const Channel* normals = (material.flags & pack::Material::unlit) == 0
                                     ? find_channel(vertices.channels, ChannelKind::normal)
                                     : nullptr;
        const Channel* colors = (material.flags & pack::Material::vertex_colors) != 0
                                    ? find_channel(vertices.channels, ChannelKind::color)
                                    : nullptr;
        std::vector<ScreenVertex> shown(vertices.size());
        parallel_for(vertices.size(), [&](Index at) {
            const Vec3 place = transform_point(view_, vertices.positions[at]);
            ScreenVertex& vertex = shown[at];
            vertex = {(Vec2(place.x, -place.y) / (place.z * first_view::half_view) + 1.0F) * (size_ / 2), 1 / place.z,
                      colors != nullptr ? colors->get(at) * std::bit_cast<Vec4>(material.vertex_tint)
                                        : std::bit_cast<Vec4>(material.lighting.diffuse),
                      Vec3(0), uvs != nullptr ? uvs->as<Vec2>()[at] : Vec2(0)};
            if (normals != nullptr)
                light(material.lighting, unit_or_zero(glm::dmat3(view_) * Vec3d(normals->get(at))),
                      unit_or_zero(-place), vertex);
            vertex.color = glm::clamp(vertex.color, 0.0F, 1.0F);
            vertex.specular = glm::clamp(vertex.specular, 0.0F, 1.0F);
        });
        return shown;
    }

private:
    void light(const pack::Lighting& lighting, Vec3 normal, Vec3 to_eye, ScreenVertex& vertex) const {
        Vec3 diffuse(0);
        for (std::size_t light = 0; light < towards_.size(); ++light) {
            const Vec3 color = std::bit_cast<Vec3>(first_view::lights[light].color);
            const float lambert = glm::dot(normal, towards_[light]),
                        blinn = glm::dot(normal, unit_or_zero(towards_[light] + to_eye));
            diffuse += color * std::max(lambert, 0.0F);
            if (lambert > 0 && blinn > 0)
                vertex.specular += color * rgb(lighting.specular) * std::pow(blinn, lighting.power);
        }
        vertex.color = {Vec3(vertex.color) * diffuse + ambient_ * rgb(lighting.ambient) + rgb(lighting.emissive),
                        vertex.color.a};
    }

    Transform view_;
    Vec3 ambient_;
    float size_;
    std::array<Vec3, first_view::lights.size()> towards_{};
};

void draw_primitives(const Paint& paint, const pack::DecodedPart& part, const std::vector<ScreenVertex>& vertices,
                     bool with_edges, Raster& raster) {
    const auto corner = [&](std::size_t at) { return vertices[part.indices[at]]; };
    for (std::size_t at = 0; at < part.indices.size(); at += part.corners_per_primitive) {
        if (part.corners_per_primitive == 3)
            raster.draw_triangle(paint, corner(at), corner(at + 1), corner(at + 2));
        else if (part.corners_per_primitive == 2)
            raster.draw_line(paint, corner(at), corner(at + 1));
        else
            raster.draw_point(paint, corner(at));
    }
    // A little nearer than their faces, so that those do not hide them.
    const auto darkened = [&](std::size_t at) {
        return ScreenVertex{corner(at).place, corner(at).inverse_depth * 1.001F, {0, 0, 0, 0.3F}, Vec3(0), {}};
    };
    for (std::size_t at = 0; with_edges && part.corners_per_primitive == 3 && at < part.indices.size(); ++at)
        raster.draw_line({pack::Blend::blended}, darkened(at), darkened(at % 3 == 2 ? at - 2 : at + 1));
}

} // namespace

Image draw_preview(const pack::Pack& pack, const PackImages& images, const pack::Model& model,
                   const PreviewSettings& settings) {
    const auto [red, green, blue] = first_view::background;
    Raster raster(settings.size, {red, green, blue, 255});
    pack::Model framed = model;
    framed.bounds = settings.clip != nullptr ? settings.clip->bounds : model.bounds;
    const VertexStage stage(framed, settings);
    const pack::Moment moment = pack::moment_of(pack, model, settings.clip, settings.time);
    for (const pack::Part& part : pack.parts[pack::level_of(pack, model, settings.level).parts]) {
        const pack::DecodedPart decoded = pack::decode_in_model_space(pack, model, part, settings.variant, &moment);
        const pack::Material& material = pack.materials[part.material];
        const pack::TextureSlot* slot = pack.find_slot(material, pack::TextureRole::diffuse);
        const Channel* uvs =
            slot != nullptr ? find_channel(decoded.vertices.channels, ChannelKind::uv, slot->uv_set) : nullptr;
        Paint paint{material.blend, material.alpha_reference, (material.flags & pack::Material::two_sided) != 0};
        if (uvs != nullptr) {
            paint.mips = images[slot->texture];
            paint.wraps = {slot->wrap_u, slot->wrap_v};
        }
        draw_primitives(paint, decoded, stage.run(material, uvs, decoded.vertices), settings.with_edges, raster);
    }
    return std::move(raster.image);
}

Image draw_sheet(const pack::Pack& pack, const PackImages& images, const pack::Model& model, PreviewSettings settings) {
    if (std::uint64_t{settings.size} * model.levels.count > pack::max_texture_side)
        throw UsageError("bad-option", "the sheet would be over 16,384 pixels wide; give a smaller --size");
    Image sheet(settings.size * model.levels.count, settings.size);
    for (settings.level = 0; settings.level < model.levels.count; ++settings.level) {
        const Image tile = draw_preview(pack, images, model, settings);
        for (Index y = 0; y < tile.height; ++y)
            std::copy_n(&tile.at(0, y), tile.width, &sheet.at(settings.level * tile.width, y));
    }
    return sheet;
}

} // namespace meshc
