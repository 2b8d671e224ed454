#include "formats/assimp/convert.h"
#include "formats/scene/specular.h"
#include "formats/support/assert.h"
#include "formats/support/srgb.h"
#include "formats/support/text.h"

#include <algorithm>

namespace meshc::assimp {
namespace {

constexpr pack::Float4 opaque_black = {0, 0, 0, 1};
constexpr pack::Float4 opaque_white = {1, 1, 1, 1};

/// As many as Direct3D 9 has.
constexpr unsigned max_uv_sets = 8;

float finite_or(float value, float fallback) {
    return std::isfinite(value) ? value : fallback;
}

// Assimp's AI_MATKEY_ macros stand for the three arguments after the material.

pack::Float4 color_property(const aiMaterial& from, const char* key, unsigned type, unsigned index,
                            const pack::Float4& fallback) {
    aiColor4D value;
    if (from.Get(key, type, index, value) != aiReturn_SUCCESS)
        return fallback;
    return {finite_or(value.r, 0), finite_or(value.g, 0), finite_or(value.b, 0), 1};
}

float float_property(const aiMaterial& from, const char* key, unsigned type, unsigned index, float fallback) {
    float value = 0;
    return from.Get(key, type, index, value) == aiReturn_SUCCESS ? finite_or(value, fallback) : fallback;
}

/// 0 if the material lacks it.
int integer_property(const aiMaterial& from, const char* key, unsigned type, unsigned index) {
    int value = 0;
    from.Get(key, type, index, value);
    return value;
}

/// The fields are little-endian, and the file's texels follow.
struct TgaHeader {
    static constexpr std::uint8_t uncompressed_true_color = 2;
    static constexpr std::uint8_t top_row_first = 0x20;
    static constexpr std::uint8_t alpha_bits = 8;

    std::uint8_t id_size = 0;
    std::uint8_t has_color_map = 0;
    std::uint8_t image_type = uncompressed_true_color;
    std::array<std::uint8_t, 5> color_map{};
    std::uint16_t x_origin = 0;
    std::uint16_t y_origin = 0;
    std::uint16_t width = 0;
    std::uint16_t height = 0;
    std::uint8_t bits_per_texel = 32;
    std::uint8_t descriptor = top_row_first | alpha_bits;
};
static_assert(sizeof(TgaHeader) == 18);

/// An embedded texture as an image file. With a height of 0 it is one already, of `mWidth` bytes. Otherwise it is raw
/// B, G, R, A texels from the top row down, which need only a header to be a TGA file.
FileContents to_image_file(const aiTexture& texture) {
    Bytes file;
    std::size_t size = texture.mWidth;
    if (texture.mHeight > 0) {
        const TgaHeader header{.width = static_cast<std::uint16_t>(texture.mWidth),
                               .height = static_cast<std::uint16_t>(texture.mHeight)};
        append(file, ByteView(reinterpret_cast<const unsigned char*>(&header), sizeof header));
        size = sizeof(aiTexel) * texture.mWidth * texture.mHeight;
    }
    if (texture.pcData != nullptr)
        append(file, ByteView(reinterpret_cast<const unsigned char*>(texture.pcData), size));
    return to_contents(std::move(file));
}

pack::Wrap to_wrap(aiTextureMapMode mode) {
    switch (mode) {
    case aiTextureMapMode_Mirror: return pack::Wrap::mirror;
    case aiTextureMapMode_Clamp:
    case aiTextureMapMode_Decal: return pack::Wrap::clamp;
    default: return pack::Wrap::repeat;
    }
}

/// Assimp makes up a "$texture_dummy" where a file has a texture with no name.
bool names_an_image(std::string_view path) {
    return !trim(path).empty() && !path.starts_with("$texture_dummy");
}

/// Assimp's X3D reader runs a list of alternative URLs together, as `a.png""a.gif`.
std::string_view first_url(std::string_view path) {
    if (path.starts_with('"'))
        path.remove_prefix(1);
    return path.substr(0, path.find('"'));
}

/// `color` times `strength`, without its alpha.
pack::Float3 scaled_rgb(const pack::Float4& color, float strength) {
    return {color[0] * strength, color[1] * strength, color[2] * strength};
}

/// A colour that multiplies a map. Exporters leave it black where a texture takes its place.
pack::Float4 white_if_black(const pack::Float4& color) {
    return color == opaque_black ? opaque_white : color;
}

float specular_strength(const aiMaterial& from) {
    return glm::clamp(float_property(from, AI_MATKEY_SHININESS_STRENGTH, 1), 0.0F, 1.0F);
}

pack::Float4 specular_color(const aiMaterial& from, float power) {
    if (power <= 0) // Direct3D would spread the highlight over the whole lit side.
        return opaque_black;
    const pack::Float4 color = color_property(from, AI_MATKEY_COLOR_SPECULAR, opaque_black);
    const auto [red, green, blue] = scaled_rgb(color, specular_strength(from));
    return {red, green, blue, 1};
}

/// The path of the texture that is connected to an FBX property.
std::optional<aiString> connected_path(const aiMaterial& from, const std::string& key) {
    aiString path;
    const bool is_connected = from.Get((key + "|file").c_str(), aiTextureType_UNKNOWN, 0, path) == aiReturn_SUCCESS;
    return is_connected && names_an_image(path.C_Str()) ? std::optional(path) : std::nullopt;
}

/// A switch that the material lacks is on.
bool is_switched_off(const aiMaterial& from, const char* key) {
    return float_property(from, key, 0, 0, 1) == 0;
}

/// Assimp's keys for an emissive map of one of FBX's physically based shaders. An empty key stands for 1 or white.
struct EmissionInput {
    const char* map;
    const char* uses_map;
    const char* strength;
    const char* color;
};

constexpr auto emission_inputs = std::to_array<EmissionInput>({
    {"$raw.Maya|emissionColor", "", "$raw.Maya|emission", ""},
    {"$raw.Maya|emission", "", "", "$raw.Maya|emissionColor"},
    {"$raw.Maya|TEX_emissive_map", "$mat.useEmissiveMap", "$mat.emissiveIntensity", ""},
    {"$raw.3dsMax|Parameters|emit_color_map", "$raw.3dsMax|Parameters|emit_color_map_on",
     "$raw.3dsMax|Parameters|emission", ""},
    {"$raw.3dsMax|Parameters|emission_map", "$raw.3dsMax|Parameters|emission_map_on", "",
     "$raw.3dsMax|Parameters|emit_color"},
    {"$raw.3dsMax|main|emit_color_map", "", "", ""},
});

/// Assimp's keys for the properties of one physically based shader. Those that it does not know start with "$raw.".
struct PbrShader {
    const char* metalness;
    const char* roughness;
    const char* metalness_map;
    const char* roughness_map;
    const char* uses_metalness_map; ///< A switch. If the material lacks it, or it is empty, the map is used.
    const char* uses_roughness_map;
    const char* is_glossiness; ///< Where this is 1, the roughness and its map are inverted.
};

/// A material has one of these if it has its metalness. Roughness is no sign: Assimp makes one up from FBX's shininess.
constexpr auto pbr_shaders = std::to_array<PbrShader>({
    // Maya's Standard Surface, and Arnold's.
    {"$raw.Maya|metalness", "$raw.Maya|specularRoughness", "$raw.Maya|metalness", "$raw.Maya|specularRoughness", "", "",
     ""},
    // 3ds Max's Physical Material.
    {"$raw.3dsMax|Parameters|metalness", "$raw.3dsMax|Parameters|roughness", "$raw.3dsMax|Parameters|metalness_map",
     "$raw.3dsMax|Parameters|roughness_map", "$raw.3dsMax|Parameters|metalness_map_on",
     "$raw.3dsMax|Parameters|roughness_map_on", "$raw.3dsMax|Parameters|roughness_inv"},
    // 3ds Max's PBR Material.
    {"$raw.3dsMax|main|metalness", "$raw.3dsMax|main|roughness", "$raw.3dsMax|main|metalness_map",
     "$raw.3dsMax|main|roughness_map", "", "", "$raw.3dsMax|main|useGlossiness"},
    // Maya's Stingray PBS, and the factors of any other format.
    {"$mat.metallicFactor", "$mat.roughnessFactor", "$raw.Maya|TEX_metallic_map", "$raw.Maya|TEX_roughness_map",
     "$mat.useMetallicMap", "$mat.useRoughnessMap", ""},
});

/// Null if the material is not physically based.
const PbrShader* find_pbr_shader(const aiMaterial& from) {
    for (const PbrShader& shader : pbr_shaders) {
        float metalness = 0;
        if (from.Get(shader.metalness, 0, 0, metalness) == aiReturn_SUCCESS)
            return &shader;
    }
    return nullptr;
}

/// Green goes with V, which grows downwards in the formats of Doom 3, Irrlicht and Ogre.
NormalGreen normal_green_of(std::string_view extension) {
    constexpr std::array<std::string_view, 4> v_down = {".irr", ".irrmesh", ".md5mesh", ".mesh"};
    const bool is_v_down = std::find(v_down.begin(), v_down.end(), extension) != v_down.end();
    return is_v_down ? NormalGreen::down : NormalGreen::up;
}

class MaterialConverter {
public:
    MaterialConverter(const Source& source, Scene& scene) : source_(source), scene_(scene) {}

    Material convert(const aiMaterial& from) {
        using pack::TextureRole;
        Material material;
        material.name = source_.decode(from.GetName());
        bool textured = add_texture(from, aiTextureType_DIFFUSE, TextureRole::diffuse, material);
        if (!textured)
            textured = add_texture(from, aiTextureType_BASE_COLOR, TextureRole::diffuse, material);
        add_relief_maps(from, material);
        const bool has_specular_map = add_texture(from, aiTextureType_SPECULAR, TextureRole::specular, material);
        if (has_specular_map)
            material.textures.back().factor = specular_map_factor(from);
        add_texture(from, aiTextureType_OPACITY, TextureRole::opacity, material);

        material.lighting = lighting_of(from, textured, has_specular_map);
        aiColor4D ambient;
        material.has_copied_ambient = from.Get(AI_MATKEY_COLOR_AMBIENT, ambient) != aiReturn_SUCCESS;
        // Under a map, the emissive colour is at most its factor. Without the map it would light every texel.
        if (add_emissive_map(from, material))
            material.lighting.emissive = opaque_black;
        if (const PbrShader* shader = find_pbr_shader(from))
            material.metal_roughness = metal_roughness_of(from, *shader, material.name);
        material.two_sided = integer_property(from, AI_MATKEY_TWOSIDED) != 0;
        material.vertex_tint[3] = material.lighting.diffuse[3];
        if (source_.is_gltf()) {
            material.blend = pack::Blend::opaque;
            material.vertex_tint = material.lighting.diffuse; // In glTF a vertex colour multiplies the diffuse colour.
        }
        return material;
    }

private:
    bool is_fbx_or_collada() const { return source_.extension == ".fbx" || source_.extension == ".dae"; }

    bool is_from_3d_studio() const { return source_.extension == ".3ds" || source_.extension == ".ase"; }

    void add_relief_maps(const aiMaterial& from, Material& material) {
        using pack::TextureRole;
        const std::size_t first = material.textures.size();
        add_texture(from, aiTextureType_NORMALS, TextureRole::normal, material);
        // FBX's physically based shaders have one input for a height map or a normal map.
        const bool has_height_map = add_texture(from, aiTextureType_HEIGHT, TextureRole::bump, material);
        const bool is_input_off = is_switched_off(from, "$raw.Maya|use_normal_map") ||
                                  is_switched_off(from, "$raw.3dsMax|Parameters|bump_map_on");
        if (!has_height_map && !is_input_off)
            add_texture(from, aiTextureType_NORMAL_CAMERA, TextureRole::bump, material);

        // FBX's `BumpFactor`. Exporters that do not use it may write 0.
        const float scale = float_property(from, AI_MATKEY_BUMPSCALING, 1);
        if (source_.extension != ".fbx" || scale <= 0)
            return;
        for (TextureUse& use : std::span(material.textures).subspan(first))
            use.normal_scale = scale;
    }

    pack::Float3 specular_map_factor(const aiMaterial& from) const {
        const pack::Float4 color = white_if_black(color_property(from, AI_MATKEY_COLOR_SPECULAR, opaque_white));
        if (connected_path(from, "$raw.SpecularFactor")) // The map is the strength, and the colour stays.
            return scaled_rgb(color, 1);
        const bool replaces_color = is_fbx_or_collada() || is_from_3d_studio();
        return scaled_rgb(replaces_color ? opaque_white : color, specular_strength(from));
    }

    pack::Float4 emissive_map_color(const aiMaterial& from, const pack::Float4& diffuse) const {
        if (is_from_3d_studio()) // A self-illumination map says where the diffuse colour glows.
            return diffuse;
        const bool replaces_color = is_fbx_or_collada() && !connected_path(from, "$raw.EmissiveFactor");
        if (replaces_color)
            return opaque_white;
        return white_if_black(color_property(from, AI_MATKEY_COLOR_EMISSIVE, opaque_white));
    }

    /// False if the material has none. One that emits nothing is not added. The material's diffuse colour must be set.
    bool add_emissive_map(const aiMaterial& from, Material& material) {
        for (const EmissionInput& input : emission_inputs) {
            std::optional<TextureUse> use = connected_map(from, input.map, input.uses_map);
            if (!use)
                continue;
            const float strength = std::max(float_property(from, input.strength, 0, 0, 1), 0.0F);
            use->role = pack::TextureRole::emissive;
            use->factor =
                scaled_rgb(color_property(from, input.color, 0, 0, opaque_white), linear_factor_to_srgb(strength));
            if (use->factor != pack::Float3{})
                material.textures.push_back(*use);
            return true;
        }
        if (!add_texture(from, aiTextureType_EMISSIVE, pack::TextureRole::emissive, material))
            return false;
        material.textures.back().factor = scaled_rgb(emissive_map_color(from, material.lighting.diffuse), 1);
        return true;
    }

    /// Opaque: the caller sets its alpha.
    pack::Float4 diffuse_color(const aiMaterial& from, bool textured) const {
        const pack::Float4 color = color_property(from, AI_MATKEY_COLOR_DIFFUSE, opaque_white);
        if (!textured)
            return color;
        // In FBX and COLLADA a texture replaces the colour.
        if (is_fbx_or_collada())
            return opaque_white;
        // Elsewhere it is multiplied by it, but only in glTF is a black colour meant to hide the texture.
        if (color == opaque_black && !source_.is_gltf())
            return opaque_white;
        return color;
    }

    float opacity_of(const aiMaterial& from) const {
        const float opacity = glm::clamp(float_property(from, AI_MATKEY_OPACITY, 1), 0.0F, 1.0F);
        // Exporters of these two disagree on whether 0 is clear or solid, and nobody exports an invisible material.
        if (opacity == 0 && is_fbx_or_collada())
            return 1;
        return opacity;
    }

    pack::Lighting lighting_of(const aiMaterial& from, bool textured, bool has_specular_map) const {
        const pack::Float4 diffuse = diffuse_color(from, textured);
        const float unstated_power = has_specular_map ? default_specular_power : 0;
        const float power = std::max(float_property(from, AI_MATKEY_SHININESS, unstated_power), 0.0F);
        return {.diffuse = {diffuse[0], diffuse[1], diffuse[2], opacity_of(from)},
                .ambient = color_property(from, AI_MATKEY_COLOR_AMBIENT, diffuse),
                .specular = specular_color(from, power),
                .emissive = color_property(from, AI_MATKEY_COLOR_EMISSIVE, opaque_black),
                .power = power};
    }

    /// Adds the material's first texture of this type. False if it has none.
    bool add_texture(const aiMaterial& from, aiTextureType type, pack::TextureRole role, Material& material) {
        aiString path;
        unsigned uv_set = 0;
        std::array<aiTextureMapMode, 3> modes{};
        const aiReturn result = from.GetTexture(type, 0, &path, nullptr, &uv_set, nullptr, nullptr, modes.data());
        if (result != aiReturn_SUCCESS || !names_an_image(path.C_Str()))
            return false;
        TextureUse use{.role = role,
                       .image = find_or_add_image(path),
                       .uv_set = uv_set < max_uv_sets ? uv_set : 0,
                       .wrap_u = to_wrap(modes[0]),
                       .wrap_v = to_wrap(modes[1])};
        if (role == pack::TextureRole::normal || role == pack::TextureRole::bump)
            use.green = normal_green_of(source_.extension);
        material.textures.push_back(use);
        return true;
    }

    /// The texture that is connected to an FBX property, unless the property called `switch_key` turns it off.
    std::optional<TextureUse> connected_map(const aiMaterial& from, const std::string& key, const char* switch_key) {
        const std::optional<aiString> path = connected_path(from, key);
        if (!path || is_switched_off(from, switch_key))
            return std::nullopt;
        const auto uv_set =
            static_cast<unsigned>(integer_property(from, (key + "|uvwsrc").c_str(), aiTextureType_UNKNOWN, 0));
        return TextureUse{.image = find_or_add_image(*path), .uv_set = uv_set < max_uv_sets ? uv_set : 0};
    }

    MetalRoughness metal_roughness_of(const aiMaterial& from, const PbrShader& shader, const std::string& name) {
        MetalRoughness terms{.metalness = {.map = connected_map(from, shader.metalness_map, shader.uses_metalness_map),
                                           .channel = MetalRoughness::metalness_channel},
                             .roughness = {.map = connected_map(from, shader.roughness_map, shader.uses_roughness_map),
                                           .channel = MetalRoughness::roughness_channel}};

        const bool is_glossiness = float_property(from, shader.is_glossiness, 0, 0, 0) == 1;
        if (is_glossiness && terms.roughness.map) {
            terms.roughness.map.reset();
            source_.diagnostics.note("material-left-out",
                                     fmt::format("the glossiness map of material \"{}\" is left out; "
                                                 "invert it, and connect it as roughness",
                                                 name));
        }
        const float metalness = glm::clamp(float_property(from, shader.metalness, 0, 0, 0), 0.0F, 1.0F);
        const float stated = glm::clamp(float_property(from, shader.roughness, 0, 0, 1), 0.0F, 1.0F);
        const float roughness = is_glossiness ? 1 - stated : stated;
        // A map replaces its number.
        terms.metalness.factor = terms.metalness.map ? 1 : metalness;
        terms.roughness.factor = terms.roughness.map ? 1 : roughness;
        terms.metalness.without_map = metalness;
        terms.roughness.without_map = roughness;
        return terms;
    }

    Index find_or_add_image(const aiString& path) {
        const auto [entry, is_new] = images_.try_emplace(path.C_Str(), count_of(scene_.images));
        if (is_new)
            scene_.images.push_back(image_at(path));
        return entry->second;
    }

    ImageSource image_at(const aiString& path) const {
        std::string name(trim(source_.decode(path)));
        if (source_.extension.starts_with(".x3d"))
            name = std::string(first_url(name));
        const aiTexture* const embedded = source_.scene.GetEmbeddedTexture(path.C_Str());
        if (embedded == nullptr)
            return {.path = source_.is_gltf() ? percent_decoded(name) : name};
        if (embedded->mFilename.length > 0)
            name = source_.decode(embedded->mFilename);
        return {.path = name, .embedded = to_image_file(*embedded)};
    }

    const Source& source_;
    Scene& scene_;
    std::map<std::string, Index> images_; ///< By Assimp's path.
};

} // namespace

void convert_materials(const Source& source, Scene& scene) {
    MESHC_ASSERT(scene.materials.empty());
    MaterialConverter converter(source, scene);
    for (const aiMaterial* material : std::span(source.scene.mMaterials, source.scene.mNumMaterials)) {
        if (material != nullptr)
            scene.materials.push_back(converter.convert(*material));
        else
            scene.materials.emplace_back();
    }
}

} // namespace meshc::assimp
