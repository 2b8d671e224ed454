#include "formats/ply/materials.h"

#include "formats/ply/colors.h"
#include "formats/support/decode.h"
#include "formats/support/limits.h"

#include <cmath>

namespace meshc::ply {
namespace {

/// A value that is not finite counts as absent.
float value_or(const Property* property, Index row, float fallback, float max) {
    if (property == nullptr || !std::isfinite(property->values[row]))
        return fallback;
    return static_cast<float>(glm::clamp(property->values[row], 0.0, double{max}));
}

pack::Float4 color_or(const Array<Vec4>& colors, Index row, const pack::Float4& fallback) {
    if (colors.empty() || glm::any(glm::isnan(colors[row])))
        return fallback;
    return {colors[row].r, colors[row].g, colors[row].b, 1};
}

std::vector<Material> read_material_rows(const Element& element) {
    const Array<Vec4> diffuse = read_surface_colors(element);
    const Array<Vec4> ambient = read_colors(element, "ambient_");
    const Array<Vec4> specular = read_colors(element, "specular_");
    const Property* const power = element.find_scalar({"specular_power", "phong_power"});
    const Property* const opacity = element.find_scalar({"opacity"});

    std::vector<Material> materials(element.count);
    for (Index row = 0; row < element.count; ++row) {
        pack::Lighting& lighting = materials[row].lighting;
        lighting.diffuse = color_or(diffuse, row, lighting.diffuse);
        lighting.ambient = color_or(ambient, row, lighting.diffuse);
        materials[row].has_copied_ambient = ambient.empty();
        lighting.power = value_or(power, row, 0, limits::coordinate);
        if (lighting.power > 0)
            lighting.specular = color_or(specular, row, lighting.specular);
        lighting.diffuse[3] = value_or(opacity, row, 1, 1);
        materials[row].vertex_tint[3] = lighting.diffuse[3];
    }
    return materials;
}

/// `numbers` may be null. A negative one, which MeshLab writes for a face with no texture, gets a white material.
Array<Index> number_faces(const Element& faces, const Property* numbers, Scene& scene, Diagnostics& diagnostics) {
    Array<Index> face_materials(faces.count, 0);
    if (numbers == nullptr)
        return face_materials;
    const Index count = count_of(scene.materials);
    for (Index row = 0; row < faces.count; ++row) {
        const double number = numbers->values[row];
        if (number >= 0 && number < count) {
            face_materials[row] = static_cast<Index>(number);
            continue;
        }
        if (number >= count)
            diagnostics.warn("missing-material",
                             "a face's material or texture number is past those that the file has; it is plain white",
                             faces.line_of(row));
        scene.materials.resize(count + 1);
        face_materials[row] = count;
    }
    return face_materials;
}

} // namespace

Array<Index> add_materials(const Document& document, const Element* faces, const ImportRequest& request, Scene& scene) {
    for (const std::string_view path : document.texture_files)
        if (!path.empty())
            scene.images.push_back({.path = decode_name(path, request.encoding, request.diagnostics)});

    const Element* const rows = document.find("material");
    if (rows != nullptr)
        scene.materials = read_material_rows(*rows);
    else
        scene.materials.resize(std::max<std::size_t>(scene.images.size(), 1));
    for (Index index = 0; index < scene.materials.size() && !scene.images.empty(); ++index)
        scene.materials[index].textures.push_back({.image = std::min(index, count_of(scene.images) - 1)});

    Array<Index> face_materials;
    if (faces != nullptr) {
        const Property* numbers = nullptr;
        if (rows != nullptr)
            numbers = faces->find_scalar({"material_index"});
        else if (!scene.images.empty())
            numbers = faces->find_scalar({"texnumber"});
        if (rows != nullptr && rows->count > 1 && numbers == nullptr)
            request.diagnostics.warn("missing-material",
                                     "the faces have no material_index, so all get the first material");
        face_materials = number_faces(*faces, numbers, scene, request.diagnostics);
    }
    for (Index index = 0; index < scene.materials.size(); ++index) {
        Material& material = scene.materials[index];
        material.name = fmt::format("material{}", index);
        material.has_generated_name = true;
        material.two_sided = true; // The format does not say which way a face winds.
    }
    return face_materials;
}

} // namespace meshc::ply
