// Assimp gives an OBJ's materials their names alone. The rest comes from our own reading of its libraries.
#include "formats/assimp/convert.h"
#include "formats/support/assert.h"
#include "formats/support/text.h"

#include <set>

namespace meshc::assimp {
namespace {

using pack::TextureRole;

/// What follows `mtllib` is one name, which may hold spaces, or several.
std::vector<std::string_view> names_in(std::string_view statement) {
    std::vector<std::string_view> names = split(statement, " ");
    const auto is_library = [](std::string_view name) { return to_lower(unquoted(name)).ends_with(".mtl"); };
    if (std::all_of(names.begin(), names.end(), is_library))
        return names;
    return {statement};
}

/// The libraries that the `mtllib` statements name, in order, each once.
std::vector<std::string> library_names(const Source& source, const std::vector<std::string>& statements) {
    std::vector<std::string> names;
    std::set<std::string> seen;
    for (const std::string& statement : statements) {
        const std::string decoded = source.decode(aiString(statement));
        for (const std::string_view written : names_in(decoded)) {
            const auto [name, is_new] = seen.emplace(unquoted(written));
            if (is_new)
                names.push_back(*name);
        }
    }
    return names;
}

/// False if one is missing.
bool read_libraries(const Source& source, const std::vector<std::string>& statements, SideFiles& side_files,
                    MtlMaterials& materials) {
    // People rename a model and its library, and leave the old name inside.
    const std::string fallback_name = to_text(to_path(source.file_name).replace_extension(".mtl"));
    std::set<std::string> files_read;
    bool found_all = true;
    for (const std::string& name : library_names(source, statements)) {
        std::optional<SideFiles::Found> file = side_files.open(name);
        if (!file && !files_read.contains(fallback_name))
            file = side_files.open(fallback_name);
        if (!file) {
            source.diagnostics.warn(
                "missing-materials",
                fmt::format("cannot find \"{}\", so its materials are plain grey; put it beside the model",
                            portable_name(name)));
            found_all = false;
        } else if (!files_read.contains(file->name)) {
            files_read.insert(file->name);
            read_mtl(*file, materials, source.diagnostics);
        }
    }
    return found_all;
}

aiTextureType type_of(TextureRole role) {
    constexpr std::array in_order_of_roles = {aiTextureType_DIFFUSE,  aiTextureType_NORMALS,  aiTextureType_HEIGHT,
                                              aiTextureType_SPECULAR, aiTextureType_EMISSIVE, aiTextureType_OPACITY};
    const auto index = static_cast<std::size_t>(role);
    MESHC_ASSERT(index < in_order_of_roles.size());
    return in_order_of_roles[index];
}

/// `Tr` is not in the specification, so `d` wins. Most exporters mean 1 - d by it, but MeshLab's `Tr 1` is solid.
float opacity_of(const MtlMaterial& material) {
    if (material.dissolve)
        return *material.dissolve;
    const float transparency = material.transparency.value_or(0);
    return transparency == 1 ? 1 : 1 - transparency;
}

/// Does nothing if there is no colour. An AI_MATKEY_ macro stands for the last three arguments.
void set_color(aiMaterial& material, std::optional<Vec3> color, const char* key, unsigned type, unsigned index) {
    if (!color)
        return;
    const aiColor3D value(color->r, color->g, color->b);
    material.AddProperty(&value, 1, key, type, index);
}

void describe(const MtlMaterial& from, aiMaterial& material) {
    if (from.maps.contains(TextureRole::diffuse)) // Assimp's default grey would darken it.
        set_color(material, Vec3(1), AI_MATKEY_COLOR_DIFFUSE);
    set_color(material, from.diffuse, AI_MATKEY_COLOR_DIFFUSE);
    set_color(material, from.ambient, AI_MATKEY_COLOR_AMBIENT);
    set_color(material, from.specular, AI_MATKEY_COLOR_SPECULAR);
    set_color(material, from.emissive, AI_MATKEY_COLOR_EMISSIVE);
    const float power = from.power.value_or(0);
    const float opacity = opacity_of(from);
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
    const auto differs = [&](const auto& entry) { return entry.second.transform != first.transform; };
    if (std::any_of(material.maps.begin(), material.maps.end(), differs))
        source.diagnostics.warn("material-left-out",
                                fmt::format("the maps of material \"{}\" differ in -s or -o; all get those of \"{}\"",
                                            source.decode(name), portable_name(source.decode(aiString(first.path)))));
    return first.transform;
}

/// The library's material of that name, or null.
const MtlMaterial* find_material(const Source& source, const MtlMaterials& library, const std::string& name) {
    // A model with no `usemtl` gets the only material of its library.
    const bool has_no_usemtl = name == AI_DEFAULT_MATERIAL_NAME && source.scene.mNumMaterials == 1;
    if (has_no_usemtl && library.size() == 1)
        return &library.begin()->second;
    const auto found = library.find(name);
    return found != library.end() ? &found->second : nullptr;
}

/// Whether it is Assimp's or Blender's name for the faces that have no material.
bool means_no_material(std::string_view name) {
    return name == AI_DEFAULT_MATERIAL_NAME || name == "(null)";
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
        const MtlMaterial* const found = find_material(source, library, name.C_Str());
        if (found != nullptr) {
            describe(*found, material);
            transforms[index] = shared_transform(source, name, *found);
        } else if (found_all && !means_no_material(name.C_Str())) {
            source.diagnostics.warn("missing-materials",
                                    fmt::format("no MTL file of the model has a material \"{}\", so it is plain grey",
                                                source.decode(name)));
        }
    }
    return transforms;
}

} // namespace meshc::assimp
