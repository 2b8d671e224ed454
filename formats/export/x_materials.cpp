#include "formats/export/x_materials.h"

#include "formats/export/exported_images.h"

namespace meshc {
namespace {

/// The start of the images' names. A game opens them in its own code page, so each byte that is not plain ASCII is
/// spelt in hexadecimal, which keeps the images of different files apart.
std::string image_stem(const Path& path) {
    constexpr std::string_view punctuation = "#(),;<>[]{}"; // Some parsers see these even inside a string.
    std::string stem;
    for (const char byte : to_text(path.stem())) {
        if (is_x_string({&byte, 1}) && punctuation.find(byte) == std::string_view::npos)
            stem += byte;
        else
            stem += fmt::format("{:02X}", static_cast<unsigned char>(byte));
    }
    return stem;
}

/// An unlit material becomes one that only emits, unless its colours are in its vertices.
pack::Lighting lighting_for_x(const pack::Material& material, const XMaterialUse& use) {
    pack::Lighting lighting = material.lighting;
    lighting.diffuse[3] = shown_alpha(material, lighting.diffuse[3]);
    if (!is_drawn_unlit(material, use))
        return lighting;

    lighting.specular = {};
    lighting.emissive = {};
    if (!use.has_colors) {
        lighting.emissive = lighting.diffuse;
        lighting.diffuse = {0, 0, 0, lighting.diffuse[3]};
    }
    return lighting;
}

} // namespace

XTextures make_x_textures(const pack::Pack& pack, const PackImages& images, const XMesh& mesh, const Path& path,
                          std::string_view prefix) {
    const ExportedImages exported(pack, images);
    const std::string stem = image_stem(path);
    XTextures textures;
    for (Index index = 0; index < mesh.materials.list.size(); ++index) {
        std::string& name = textures.names.emplace_back();
        const pack::Material& material = *mesh.materials.list[index].record;
        const pack::TextureSlot* slot = pack.find_slot(material, pack::TextureRole::diffuse);
        const bool lacks_uvs = mesh.uses[index].has_triangles && !mesh.uses[index].has_uvs;
        if (slot == nullptr || lacks_uvs)
            continue;

        if (images[slot->texture].empty()) {
            // The game may have the file that was not found here.
            const char* const missing = pack.text(pack.textures[slot->texture].name);
            if (is_x_string(missing))
                name = fmt::format("{}{}", prefix, missing);
            continue;
        }

        // A game may leave blending on for all its materials.
        const bool drops_alpha = exported.hides_alpha(material, slot->texture);
        const std::string file_name = fmt::format("{}-{}{}.png", stem, slot->texture, drops_alpha ? "-opaque" : "");
        std::string& png = textures.files[path.parent_path() / to_path(file_name)];
        if (png.empty())
            png = drops_alpha ? encode_png(exported.without_alpha(slot->texture))
                              : encode_png(exported.unchanged(slot->texture));
        name = fmt::format("{}{}", prefix, file_name);
    }
    return textures;
}

void write_x_materials(const pack::Pack& pack, const XMesh& mesh, const XTextures& textures, XNames& names,
                       XWriter& writer) {
    writer.open("MeshMaterialList");
    writer.line().put(mesh.materials.list.size()).put(";");
    writer.counted_elements(mesh.face_materials.size(),
                            [&](std::size_t face) { writer.put(mesh.face_materials[face]); });
    for (Index index = 0; index < mesh.materials.list.size(); ++index) {
        const pack::Material& material = *mesh.materials.list[index].record;
        const pack::Lighting lighting = lighting_for_x(material, mesh.uses[index]);
        writer.open("Material", names.claim(pack.text(material.name), "material"));
        writer.line().put_floats(lighting.diffuse).put(";");
        writer.line().put_floats({&lighting.power, 1});
        writer.line().put_floats({lighting.specular.data(), 3}).put(";");
        writer.line().put_floats({lighting.emissive.data(), 3}).put(";");
        if (!textures.names[index].empty()) {
            writer.open("TextureFilename");
            writer.line().put("\"").put(textures.names[index]).put("\";");
            writer.close();
        }
        writer.close();
    }
    writer.close();
}

} // namespace meshc
