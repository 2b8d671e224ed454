#include "formats/assimp/convert.h"
#include "formats/support/text.h"

#include <assimp/GltfMaterial.h>

namespace meshc::assimp {
namespace {

float finite_or(float value, float fallback) {
    return std::isfinite(value) ? value : fallback;
}

// Assimp's AI_MATKEY_ macros stand for the three arguments after the material.

pack::Float4 color(const aiMaterial& from, const char* key, unsigned type, unsigned index,
                   const pack::Float4& fallback) {
    aiColor4D value;
    if (from.Get(key, type, index, value) != aiReturn_SUCCESS)
        return fallback;
    return {finite_or(value.r, 0), finite_or(value.g, 0), finite_or(value.b, 0), 1};
}

float number(const aiMaterial& from, const char* key, unsigned type, unsigned index, float fallback) {
    float value = 0;
    return from.Get(key, type, index, value) == aiReturn_SUCCESS ? finite_or(value, fallback) : fallback;
}

/// An image file; raw texels, which are B, G, R, A from the top row on, get the header of a TGA.
FileContents file_of(const aiTexture& texture) {
    Bytes file;
    if (texture.mHeight > 0) {
        const std::array<std::uint16_t, 9> header = {0,
                                                     2,
                                                     0,
                                                     0,
                                                     0,
                                                     0,
                                                     static_cast<std::uint16_t>(texture.mWidth),
                                                     static_cast<std::uint16_t>(texture.mHeight),
                                                     0x2820};
        append(file, ByteView(reinterpret_cast<const unsigned char*>(header.data()), sizeof header));
    }
    const std::size_t size = texture.mHeight == 0 ? texture.mWidth : std::size_t{4} * texture.mWidth * texture.mHeight;
    append(file,
           ByteView(reinterpret_cast<const unsigned char*>(texture.pcData), texture.pcData != nullptr ? size : 0));
    return to_contents(std::move(file));
}

pack::Wrap to_wrap(aiTextureMapMode mode) {
    return mode == aiTextureMapMode_Mirror                                    ? pack::Wrap::mirror
           : mode == aiTextureMapMode_Clamp || mode == aiTextureMapMode_Decal ? pack::Wrap::clamp
                                                                              : pack::Wrap::repeat;
}

class MaterialConverter {
public:
    MaterialConverter(const Source& source, Scene& scene) : source_(source), scene_(scene) {}

    Material convert(const aiMaterial& from) {
        using pack::TextureRole;
        Material material;
        material.name = source_.decode(from.GetName());
        const bool textured = add_texture(from, aiTextureType_DIFFUSE, TextureRole::diffuse, material) ||
                              add_texture(from, aiTextureType_BASE_COLOR, TextureRole::diffuse, material);
        add_texture(from, aiTextureType_NORMALS, TextureRole::normal, material);
        add_texture(from, aiTextureType_HEIGHT, TextureRole::bump, material);
        add_texture(from, aiTextureType_SPECULAR, TextureRole::specular, material);
        add_texture(from, aiTextureType_OPACITY, TextureRole::opacity, material);
        material.lighting = lighting_of(from, textured);
        if (add_texture(from, aiTextureType_EMISSIVE, TextureRole::emissive, material))
            material.lighting.emissive = black; // It only scales the texture; by itself it would light every texel.
        material.two_sided = whole_number(from, AI_MATKEY_TWOSIDED) != 0;
        material.vertex_tint[3] = material.lighting.diffuse[3];
        if (source_.is_gltf())
            read_gltf_properties(from, material);
        return material;
    }

private:
    static constexpr pack::Float4 black = {0, 0, 0, 1}, white = {1, 1, 1, 1};

    static int whole_number(const aiMaterial& from, const char* key, unsigned type, unsigned index) {
        int value = 0;
        from.Get(key, type, index, value);
        return value;
    }

    static void read_gltf_properties(const aiMaterial& from, Material& material) {
        aiString mode;
        from.Get(AI_MATKEY_GLTF_ALPHAMODE, mode);
        const std::string_view name = mode.C_Str();
        material.blend = name == "BLEND"  ? pack::Blend::blended
                         : name == "MASK" ? pack::Blend::masked
                                          : pack::Blend::opaque;
        material.alpha_cutoff = glm::clamp(number(from, AI_MATKEY_GLTF_ALPHACUTOFF, 0.5F), 0.0F, 1.0F);
        material.unlit = whole_number(from, AI_MATKEY_SHADING_MODEL) == aiShadingMode_Unlit;
        material.vertex_tint = material.lighting.diffuse; // In glTF a vertex colour multiplies the base colour.
    }

    pack::Lighting lighting_of(const aiMaterial& from, bool textured) const {
        const bool is_fbx_or_collada = source_.extension == ".fbx" || source_.extension == ".dae";
        pack::Lighting lighting{};
        lighting.diffuse = color(from, AI_MATKEY_COLOR_DIFFUSE, white);
        // There a texture replaces the colour. Elsewhere it is multiplied, but nobody means it to be black.
        if (textured && (is_fbx_or_collada || (lighting.diffuse == black && !source_.is_gltf())))
            lighting.diffuse = white;
        lighting.ambient = color(from, AI_MATKEY_COLOR_AMBIENT, lighting.diffuse);
        lighting.emissive = color(from, AI_MATKEY_COLOR_EMISSIVE, black);
        lighting.power = std::max(number(from, AI_MATKEY_SHININESS, 0), 0.0F);
        // Direct3D spreads a highlight of power 0 over the whole lit side.
        lighting.specular = lighting.power > 0 ? color(from, AI_MATKEY_COLOR_SPECULAR, black) : black;
        const float strength = glm::clamp(number(from, AI_MATKEY_SHININESS_STRENGTH, 1), 0.0F, 1.0F);
        for (float& component : std::span(lighting.specular).first(3))
            component *= strength;
        // Exporters of those two disagree on whether 0 is clear or solid, and nobody exports an invisible material.
        const float opacity = glm::clamp(number(from, AI_MATKEY_OPACITY, 1), 0.0F, 1.0F);
        lighting.diffuse[3] = opacity == 0 && is_fbx_or_collada ? 1 : opacity;
        return lighting;
    }

    bool add_texture(const aiMaterial& from, aiTextureType type, pack::TextureRole role, Material& material) {
        aiString path;
        unsigned uv_set = 0;
        std::array<aiTextureMapMode, 3> modes{};
        if (from.GetTexture(type, 0, &path, nullptr, &uv_set, nullptr, nullptr, modes.data()) != aiReturn_SUCCESS ||
            trim(path.C_Str()).empty() ||
            std::string_view(path.C_Str()).starts_with("$texture_dummy")) // Assimp's stand-in where a file names none.
            return false;
        const auto [entry, is_new] = images_.try_emplace(path.C_Str(), count_of(scene_.images));
        if (is_new)
            scene_.images.push_back(image_at(path));
        material.textures.push_back(
            {role, entry->second, uv_set < 8 ? uv_set : 0, to_wrap(modes[0]), to_wrap(modes[1])});
        return true;
    }

    ImageSource image_at(const aiString& path) const {
        const std::string name(trim(source_.decode(path)));
        const aiTexture* texture = source_.scene.GetEmbeddedTexture(path.C_Str());
        if (texture == nullptr)
            return {source_.is_gltf() ? percent_decoded(name) : name};
        return {texture->mFilename.length > 0 ? source_.decode(texture->mFilename) : name, file_of(*texture)};
    }

    const Source& source_;
    Scene& scene_;
    std::map<std::string, Index> images_;
};

} // namespace

void convert_materials(const Source& source, Scene& scene) {
    MaterialConverter converter(source, scene);
    for (const aiMaterial* material : std::span(source.scene.mMaterials, source.scene.mNumMaterials))
        scene.materials.push_back(material != nullptr ? converter.convert(*material) : Material{});
    for (Material painted : std::vector(scene.materials)) {
        painted.vertex_colors = true;
        scene.materials.push_back(std::move(painted));
    }
}

} // namespace meshc::assimp
