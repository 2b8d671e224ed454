#include "lib/compile/variants.h"

#include "formats/support/diagnostics.h"
#include "formats/support/text.h"

namespace meshc {
namespace {

/// What the meshes differ in, apart from their colours; null if nothing.
const char* difference_of(const Mesh& a, const Mesh& b) {
    if (a.points != b.points)
        return "vertices";
    if (a.face_starts != b.face_starts || a.corner_points != b.corner_points)
        return "faces";
    const Channel *first = find_channel(a.corner_channels, ChannelKind::uv),
                  *second = find_channel(b.corner_channels, ChannelKind::uv);
    return (first != nullptr && second != nullptr ? first->values == second->values : first == second) ? nullptr
                                                                                                       : "UVs";
}

/// The objects that have faces, each under the name of its first node.
std::multimap<std::string, Index> objects_by_name(const Scene& scene) {
    std::multimap<std::string, Index> objects;
    std::vector<bool> seen(scene.objects.size());
    for (const Node& node : scene.nodes) {
        for (const Index object : node.objects) {
            if (!seen[object] && scene.objects[object].mesh.face_count() > 0)
                objects.emplace(node.name, object);
            seen[object] = true;
        }
    }
    return objects;
}

} // namespace

void add_color_variant(const Scene& painted, const std::string& file, Scene& scene) {
    const auto fail = [&](const std::string& name, std::string_view fault, std::uint32_t line) {
        throw Error("variant-differs",
                    fmt::format("object \"{}\" {}; a variant may differ only in its vertex colours", name, fault), line,
                    file);
    };
    std::multimap<std::string, Index> unpaired = objects_by_name(painted);
    for (const auto& [name, index] : objects_by_name(scene)) {
        const auto partner = unpaired.lower_bound(name);
        if (partner == unpaired.end() || partner->first != name)
            fail(name, "is missing", 0);
        const Object& source = painted.objects[partner->second];
        Object& object = scene.objects[index];
        Mesh& mesh = object.mesh;
        unpaired.erase(partner);
        if (const char* difference = difference_of(mesh, source.mesh))
            fail(name, fmt::format("has other {} than the model's", difference), source.line);
        if (source.mirror != object.mirror || source.lathe != object.lathe || source.patch != object.patch)
            fail(name, "has another mirror, lathe or patch than the model's", source.line);

        ensure_channel(mesh.corner_channels, ChannelKind::color, 0, mesh.corner_count());
        Channel& colors = ensure_channel(mesh.corner_channels, ChannelKind::variant_color,
                                         count_of(scene.variant_names), mesh.corner_count());
        if (const Channel* given = find_channel(source.mesh.corner_channels, ChannelKind::color))
            colors.values = given->values;
        for (Index face = 0; face < mesh.face_count(); ++face)
            scene.materials[mesh.face_materials[face]].vertex_colors |=
                painted.materials[source.mesh.face_materials[face]].vertex_colors;
    }
    if (!unpaired.empty())
        fail(unpaired.begin()->first, "is not in the model", painted.objects[unpaired.begin()->second].line);
    scene.variant_names.push_back(to_valid_utf8(to_text(to_path(file).stem())));
}

} // namespace meshc
