#include "formats/scene/vertex_colors.h"

namespace meshc {
namespace {

bool has_first_color_set(const Object& object) {
    return find_channel(object.mesh.corner_channels, ChannelKind::color) != nullptr;
}

} // namespace

void show_vertex_colors(Scene& scene) {
    if (std::none_of(scene.objects.begin(), scene.objects.end(), has_first_color_set))
        return;
    std::vector<bool> is_used_with_colors(scene.materials.size());
    std::vector<bool> is_used_without_colors(scene.materials.size());
    for (const Object& object : scene.objects) {
        std::vector<bool>& is_used = has_first_color_set(object) ? is_used_with_colors : is_used_without_colors;
        for (const Index material : object.mesh.face_materials)
            is_used[material] = true;
    }

    Array<Index> colored_materials = numbers_below(scene.materials.size());
    for (Index material = 0; material < colored_materials.size(); ++material) {
        if (!is_used_with_colors[material])
            continue;
        if (is_used_without_colors[material]) {
            colored_materials[material] = count_of(scene.materials);
            scene.materials.push_back(scene.materials[material]);
        }
        scene.materials[colored_materials[material]].vertex_colors = true;
    }

    for (Object& object : scene.objects) {
        if (!has_first_color_set(object))
            continue;
        for (Index& material : object.mesh.face_materials)
            material = colored_materials[material];
    }
}

} // namespace meshc
