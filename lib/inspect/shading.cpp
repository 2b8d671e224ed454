#include "lib/inspect/shading.h"

#include "formats/support/system/parallel.h"

#include <bit>
#include <cmath>

namespace meshc {
namespace {

Vec3 rgb(const pack::Float4& color) {
    return {color[0], color[1], color[2]};
}

template <class Color>
Color saturate(Color color) {
    return glm::clamp(color, 0.0F, 1.0F);
}

template <class Value>
Value weighted_sum(const Value& a, const Value& b, const Value& c, Vec3 weights) {
    return a * weights.x + b * weights.y + c * weights.z;
}

/// One member of the vertices, at a fragment.
template <class Vertex, class Value>
Value interpolated(const std::vector<Vertex>& vertices, Value Vertex::*member, const Fragment& fragment) {
    const auto [a, b, c] = fragment.corners;
    return weighted_sum(vertices[a].*member, vertices[b].*member, vertices[c].*member, fragment.weights);
}

/// White where there is no map.
Vec4 sample_map(const std::optional<SurfaceMap>& map, const Fragment& fragment) {
    if (!map)
        return Vec4(1);
    const auto uv_at = [&](Vec3 weights) {
        const auto [a, b, c] = fragment.corners;
        return weighted_sum(map->uvs[a], map->uvs[b], map->uvs[c], weights);
    };
    const Vec2 uv = uv_at(fragment.weights);
    return sample_texture(map->sampler, uv, uv_at(fragment.weights_across) - uv, uv_at(fragment.weights_down) - uv);
}

Vec4 diffuse_color_at(const PartSurface& surface, Index vertex) {
    if (surface.colors.empty())
        return std::bit_cast<Vec4>(surface.material.lighting.diffuse);
    return surface.colors[vertex] * std::bit_cast<Vec4>(surface.material.vertex_tint);
}

/// The vertex colour tints it, but `vertex_tint` does not.
Vec3 ambient_color_at(const PreviewScene& scene, const PartSurface& surface, Index vertex) {
    const Vec3 ambient = scene.ambient * rgb(surface.material.lighting.ambient);
    return surface.colors.empty() ? ambient : ambient * Vec3(surface.colors[vertex]);
}

/// A unit vector in view space, from any vector in model space.
Vec3 view_direction(const PreviewScene& scene, Vec3 direction) {
    return unit_or_zero(glm::dmat3(scene.view) * Vec3d(direction));
}

struct ReflectedLight {
    Vec3 diffuse{0};  ///< Still to be multiplied by the diffuse colour.
    Vec3 specular{0}; ///< The material's specular colour is in it.
};

/// Blinn-Phong. `normal` is a unit vector, and both it and `position` are in view space.
ReflectedLight reflect_lights(const PreviewScene& scene, const pack::Lighting& lighting, Vec3 position, Vec3 normal) {
    const Vec3 specular_color = rgb(lighting.specular);
    const Vec3 to_eye = unit_or_zero(-position);
    ReflectedLight sum;
    for (const PreviewScene::Light& light : scene.lights) {
        const float lambert = glm::dot(normal, light.toward);
        if (lambert <= 0)
            continue;
        sum.diffuse += light.color * lambert;
        if (specular_color == Vec3(0))
            continue;
        const Vec3 halfway = unit_or_zero(light.toward + to_eye);
        const float blinn = glm::dot(normal, halfway);
        if (blinn > 0)
            sum.specular += light.color * specular_color * std::pow(blinn, lighting.power);
    }
    return sum;
}

/// Lights the vertices, if the part is lit at all, and interpolates their colours.
class PerVertexShader : public PixelShader {
public:
    PerVertexShader(const PreviewScene& scene, const PartSurface& surface, float normal_sign)
        : surface_(surface), vertices_(surface.positions.size()) {
        parallel_for(vertices_.size(), [&](Index index) { vertices_[index] = make_vertex(scene, index, normal_sign); });
    }

    Vec4 shade(const Fragment& fragment) const override {
        const Vec4 color = interpolated(vertices_, &Vertex::color, fragment);
        const Vec3 specular = interpolated(vertices_, &Vertex::specular, fragment);
        return color * sample_map(surface_.diffuse_map, fragment) + Vec4(specular, 0);
    }

private:
    struct Vertex {
        Vec4 color{0};
        Vec3 specular{0};
    };

    Vertex make_vertex(const PreviewScene& scene, Index index, float normal_sign) const {
        const Vec4 diffuse = diffuse_color_at(surface_, index);
        if (!surface_.is_lit())
            return {.color = saturate(diffuse)};
        const Vec3 position = transform_point(scene.view, surface_.positions[index]);
        const Vec3 normal = view_direction(scene, surface_.normals[index]) * normal_sign;
        const ReflectedLight light = reflect_lights(scene, surface_.material.lighting, position, normal);
        const Vec3 ambient = ambient_color_at(scene, surface_, index);
        const Vec3 lit = Vec3(diffuse) * light.diffuse + ambient + rgb(surface_.material.lighting.emissive);
        return {.color = saturate(Vec4(lit, diffuse.a)), .specular = saturate(light.specular)};
    }

    const PartSurface& surface_;
    std::vector<Vertex> vertices_;
};

/// Lights each pixel, with the normal, specular and emissive maps.
class PerPixelShader : public PixelShader {
public:
    PerPixelShader(const PreviewScene& scene, const PartSurface& surface, float normal_sign)
        : scene_(scene), surface_(surface), normal_sign_(normal_sign), vertices_(surface.positions.size()) {
        parallel_for(vertices_.size(), [&](Index index) { vertices_[index] = make_vertex(index); });
    }

    Vec4 shade(const Fragment& fragment) const override {
        const pack::Lighting& lighting = surface_.material.lighting;
        const Vec3 position = interpolated(vertices_, &Vertex::position, fragment);
        const ReflectedLight light = reflect_lights(scene_, lighting, position, normal_at(fragment));

        const Vec4 diffuse = interpolated(vertices_, &Vertex::diffuse, fragment);
        const Vec3 ambient = interpolated(vertices_, &Vertex::ambient, fragment);
        const Vec3 lit = saturate(Vec3(diffuse) * light.diffuse + ambient + rgb(lighting.emissive));
        Vec3 added = saturate(light.specular) * Vec3(sample_map(surface_.specular_map, fragment));
        if (surface_.emissive_map)
            added += surface_.emissive_map_factor * Vec3(sample_map(surface_.emissive_map, fragment));
        return Vec4(lit, diffuse.a) * sample_map(surface_.diffuse_map, fragment) + Vec4(added, 0);
    }

private:
    /// In view space.
    struct Vertex {
        Vec3 position{0};
        Vec3 normal{0};
        Vec3 tangent{0};
        Vec3 binormal{0};
        Vec4 diffuse{0};
        Vec3 ambient{0};
    };

    Vertex make_vertex(Index index) const {
        Vertex vertex{.position = transform_point(scene_.view, surface_.positions[index]),
                      .normal = view_direction(scene_, surface_.normals[index]),
                      .diffuse = diffuse_color_at(surface_, index),
                      .ambient = ambient_color_at(scene_, surface_, index)};
        vertex.diffuse.a = saturate(vertex.diffuse.a);
        if (surface_.normal_map) {
            const Vec3 tangent = view_direction(scene_, surface_.tangents[index]);
            vertex.tangent = unit_or_zero(tangent - vertex.normal * glm::dot(vertex.normal, tangent));
            vertex.binormal = glm::cross(vertex.normal, vertex.tangent) * surface_.tangents[index].w;
        }
        return vertex;
    }

    /// As MikkTSpace requires, the interpolated vectors are not made unit before they are summed.
    Vec3 normal_at(const Fragment& fragment) const {
        Vec3 normal = interpolated(vertices_, &Vertex::normal, fragment);
        if (surface_.normal_map) {
            const Vec3 tangent = interpolated(vertices_, &Vertex::tangent, fragment);
            const Vec3 binormal = interpolated(vertices_, &Vertex::binormal, fragment);
            const Vec3 mapped = Vec3(sample_map(surface_.normal_map, fragment)) * 2.0F - 1.0F;
            normal = weighted_sum(tangent, binormal, normal, mapped);
        }
        return unit_or_zero(normal) * normal_sign_;
    }

    const PreviewScene& scene_;
    const PartSurface& surface_;
    float normal_sign_;
    std::vector<Vertex> vertices_;
};

} // namespace

std::unique_ptr<PixelShader> make_shader(const PreviewScene& scene, const PartSurface& surface, Faces faces) {
    const float normal_sign = faces == Faces::back ? -1 : 1;
    if (surface.is_lit_per_pixel())
        return std::make_unique<PerPixelShader>(scene, surface, normal_sign);
    return std::make_unique<PerVertexShader>(scene, surface, normal_sign);
}

} // namespace meshc
