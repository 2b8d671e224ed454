// Assimp gives an OBJ's materials their names alone. The rest comes from our own reading of its libraries.
#include "formats/assimp/convert.h"
#include "formats/support/text.h"

#include <set>

namespace meshc::assimp {
namespace {

using pack::TextureRole;

/// What follows `mtllib` is one name, which may hold spaces, or several.
std::vector<std::string_view> names_in(std::string_view statement) {
    std::vector<std::string_view> names = split(statement, " ");
    const auto is_library = [](std::string_view name) { return to_lower(unquoted(name)).ends_with(".mtl"); };
    return std::all_of(names.begin(), names.end(), is_library) ? names : std::vector{statement};
}

/// False if one is missing.
bool read_libraries(const Source& source, const std::vector<std::string>& statements, SideFiles& side_files,
                    MtlMaterials& materials) {
    // People rename a model and its library, and leave the old name inside.
    const std::string namesake = to_text(to_path(source.file_name).replace_extension(".mtl"));
    std::set<std::string> asked, read;
    bool found_all = true;
    for (const std::string& statement : statements) {
        const std::string decoded = source.decode(aiString(statement));
        for (const std::string_view written : names_in(decoded)) {
            const std::string_view name = unquoted(written);
            if (!asked.emplace(name).second)
                continue;
            std::optional<SideFiles::Found> file = side_files.open(name);
            if (!file && !read.contains(namesake))
                file = side_files.open(namesake);
            if (!file)
                source.diagnostics.warn(
                    "missing-materials",
                    fmt::format("cannot find \"{}\", so its materials are plain grey; put it beside the model",
                                portable_name(name)));
            else if (read.insert(file->name).second)
                read_mtl(*file, materials, source.diagnostics);
            found_all &= file.has_value();
        }
    }
    return found_all;
}

aiTextureType type_of(TextureRole role) {
    constexpr std::array in_order_of_roles = {aiTextureType_DIFFUSE,  aiTextureType_NORMALS,  aiTextureType_HEIGHT,
                                              aiTextureType_SPECULAR, aiTextureType_EMISSIVE, aiTextureType_OPACITY};
    return in_order_of_roles[static_cast<std::size_t>(role)];
}

/// `Tr` is not in the specification, so `d` wins. Most exporters mean 1 - d by it, but MeshLab's `Tr 1` is solid.
float opacity_of(const MtlMaterial& material) {
    const float transparency = material.transparency.value_or(0);
    return material.dissolve.value_or(transparency == 1 ? 1 : 1 - transparency);
}

void describe(const MtlMaterial& from, aiMaterial& material) {
    const auto set_color = [&](std::optional<Vec3> color, const char* key, unsigned type, unsigned index) {
        if (!color)
            return;
        const aiColor3D value(color->r, color->g, color->b);
        material.AddProperty(&value, 1, key, type, index);
    };
    if (from.maps.contains(TextureRole::diffuse)) // Assimp's default grey would darken it.
        set_color(Vec3(1), AI_MATKEY_COLOR_DIFFUSE);
    set_color(from.diffuse, AI_MATKEY_COLOR_DIFFUSE);
    set_color(from.ambient, AI_MATKEY_COLOR_AMBIENT);
    set_color(from.specular, AI_MATKEY_COLOR_SPECULAR);
    set_color(from.emissive, AI_MATKEY_COLOR_EMISSIVE);
    const float power = from.power.value_or(0), opacity = opacity_of(from);
    material.AddProperty(&power, 1, AI_MATKEY_SHININESS);
    material.AddProperty(&opacity, 1, AI_MATKEY_OPACITY);
    for (const auto& [role, map] : from.maps) {
        const aiString path(map.path);
        const int mode = map.clamp ? aiTextureMapMode_Clamp : aiTextureMapMode_Wrap;
        material.AddProperty(&path, AI_MATKEY_TEXTURE(type_of(role), 0));
        material.AddProperty(&mode, 1, AI_MATKEY_MAPPINGMODE_U(type_of(role), 0));
        material.AddProperty(&mode, 1, AI_MATKEY_MAPPINGMODE_V(type_of(role), 0));
    }
}

/// An OBJ has one set of UVs. It follows the first map, which is the diffuse one if there is any.
UvTransform shared_transform(const Source& source, const aiString& name, const MtlMaterial& material) {
    if (material.maps.empty())
        return {};
    const MtlMap& first = material.maps.begin()->second;
    if (std::any_of(material.maps.begin(), material.maps.end(),
                    [&](const auto& entry) { return entry.second.transform != first.transform; }))
        source.diagnostics.warn("material-left-out",
                                fmt::format("the maps of material \"{}\" differ in -s or -o; all get those of \"{}\"",
                                            source.decode(name), portable_name(source.decode(aiString(first.path)))));
    return first.transform;
}

} // namespace

std::vector<UvTransform> describe_obj_materials(const Source& source, const std::vector<std::string>& statements,
                                                SideFiles& side_files) {
    MtlMaterials library;
    const bool found_all = read_libraries(source, statements, side_files, library);
    std::vector<UvTransform> transforms(source.scene.mNumMaterials);
    for (Index index = 0; index < transforms.size(); ++index) {
        aiMaterial& material = *source.scene.mMaterials[index];
        const aiString name = material.GetName();
        const std::string_view text = name.C_Str();
        auto found = library.find(name.C_Str());
        if (text == AI_DEFAULT_MATERIAL_NAME && transforms.size() == 1 && library.size() == 1) // It has no `usemtl`.
            found = library.begin();
        if (found != library.end()) {
            describe(found->second, material);
            transforms[index] = shared_transform(source, name, found->second);
        } else if (found_all && text != AI_DEFAULT_MATERIAL_NAME && text != "(null)") { // Blender's word for none.
            source.diagnostics.warn("missing-materials",
                                    fmt::format("no MTL file of the model has a material \"{}\", so it is plain grey",
                                                source.decode(name)));
        }
    }
    return transforms;
}

} // namespace meshc::assimp
