#include "formats/mqo/document.h"
#include "formats/support/assert.h"

namespace meshc::mqo {
namespace {

/// The fields of a material's line. The defaults are those of a new material in Metasequoia.
struct MaterialFields {
    std::int64_t shader = 0;
    Vec4 color{1};
    float diffuse = 0.8F;
    Vec3 ambient{0.6F};
    float emissive = 0;
    Vec3 specular{0};
    float power = 5;
    std::optional<Vec3> ambient_color;
    std::optional<Vec3> emissive_color;
    std::optional<Vec3> specular_color;
};

// The values of `shader` that change the lighting.
constexpr std::int64_t constant_shader = 1;
constexpr std::int64_t lambert_shader = 2;

pack::Float4 rgba(Vec3 rgb, float alpha = 1) {
    return {rgb.r, rgb.g, rgb.b, alpha};
}

/// `col(r g b a)`, in which alpha is optional.
Vec4 read_base_color(Scanner& scanner) {
    const Vec3 rgb = read_vec3(scanner);
    if (scanner.next_is(')'))
        return {rgb, 1};
    return {rgb, scanner.number()};
}

/// Replaces any earlier texture in that role. An empty path means no texture.
void read_texture(Document& document, pack::TextureRole role, Material& material) {
    std::erase_if(material.textures, [&](const TextureUse& use) { return use.role == role; });
    const std::string path = document.decode(trim(document.scanner.quoted()));
    if (path.empty())
        return;
    material.textures.push_back({.role = role, .image = count_of(document.scene.images)});
    document.scene.images.push_back({.path = path});
}

/// An unlit material is drawn in its diffuse colour, which must then be the base colour itself.
void make_unlit(Vec3 base, Material& material) {
    material.unlit = true;
    material.lighting.diffuse = rgba(base, material.lighting.diffuse[3]);
    material.vertex_tint = rgba(Vec3(1), material.vertex_tint[3]);
}

/// From after the field's `(`. The caller skips to past its `)`, and so skips unknown fields whole.
void read_material_field(Document& document, const std::string& name, MaterialFields& fields, Material& material) {
    Scanner& scanner = document.scanner;
    if (name == "col") {
        fields.color = read_base_color(scanner);
    } else if (name == "dif") {
        fields.diffuse = scanner.number();
    } else if (name == "amb") {
        fields.ambient = Vec3(scanner.number());
    } else if (name == "emi") {
        fields.emissive = scanner.number();
    } else if (name == "spc") {
        fields.specular = Vec3(scanner.number());
    } else if (name == "power") {
        fields.power = scanner.number();
    } else if (name == "amb_col") {
        fields.ambient_color = read_vec3(scanner);
    } else if (name == "emi_col") {
        fields.emissive_color = read_vec3(scanner);
    } else if (name == "spc_col") {
        fields.specular_color = read_vec3(scanner);
    } else if (name == "vcol") {
        material.vertex_colors = scanner.integer() != 0;
    } else if (name == "dbls") {
        material.two_sided = scanner.integer() != 0;
    } else if (name == "shader") {
        fields.shader = scanner.integer();
    } else if (name == "tex") {
        read_texture(document, pack::TextureRole::diffuse, material);
    } else if (name == "aplane") {
        read_texture(document, pack::TextureRole::opacity, material);
    } else if (name == "bump") {
        read_texture(document, pack::TextureRole::bump, material);
    }
}

/// The mapping that Metasequoia's own .x export uses: the base colour tints diffuse and emissive light alone.
void set_lighting(const MaterialFields& fields, Material& material) {
    const Vec3 base(fields.color);
    material.lighting = {.diffuse = rgba(base * fields.diffuse, fields.color.a),
                         .ambient = rgba(fields.ambient_color.value_or(fields.ambient)),
                         .specular = rgba(fields.specular_color.value_or(fields.specular)),
                         .emissive = rgba(fields.emissive_color.value_or(base * fields.emissive)),
                         .power = fields.power};
    material.vertex_tint = rgba(Vec3(fields.diffuse), fields.color.a);
    if (fields.shader == lambert_shader)
        material.lighting.specular = rgba(Vec3(0));
    if (fields.shader == constant_shader)
        make_unlit(base, material);
}

Material read_material(Document& document) {
    Scanner& scanner = document.scanner;
    Material material;
    material.name = document.decode(scanner.quoted());
    MaterialFields fields;
    while (scanner.next_is_word()) {
        const std::string name = to_lower(scanner.word());
        scanner.expect('(');
        read_material_field(document, name, fields, material);
        scanner.skip_arguments();
    }
    set_lighting(fields, material);
    document.base_colors.emplace_back(fields.color);
    return material;
}

/// `AlphaMode`. Any other value leaves the blending as it is.
void read_alpha_mode(Scanner& scanner, Material& material) {
    switch (scanner.integer()) {
    case 1: material.blend = pack::Blend::opaque; break;
    case 2: material.blend = pack::Blend::masked; break;
    case 3: material.blend = pack::Blend::blended; break;
    default: break;
    }
}

/// The last part of a dotted name, in lower case: "unlit" for `Extensions.Unlit`.
std::string read_parameter_name(Scanner& scanner) {
    std::string_view name = scanner.word();
    while (scanner.take('.'))
        name = scanner.word();
    return to_lower(name);
}

/// From before the value's type.
float read_unit_float(Scanner& scanner) {
    scanner.word(); // "float"
    return glm::clamp(scanner.number(), 0.0F, 1.0F);
}

/// Until its parameters say otherwise, a physically based material is not metal, and is wholly rough.
MetalRoughness& metal_roughness_of(Material& material) {
    if (!material.metal_roughness)
        material.metal_roughness = {.metalness = {.factor = 0}, .roughness = {.factor = 1}};
    return *material.metal_roughness;
}

/// Null if the material has none.
TextureUse* find_bump_map(Material& material) {
    for (TextureUse& use : material.textures)
        if (use.role == pack::TextureRole::bump)
            return &use;
    return nullptr;
}

/// A line of the form `Name type value`. The caller skips what is left of it.
void read_shader_parameter(Scanner& scanner, Vec3 base_color, Material& material) {
    const std::string name = read_parameter_name(scanner);
    if (name == "alphacutoff") {
        material.alpha_cutoff = read_unit_float(scanner);
    } else if (name == "metallic") {
        metal_roughness_of(material).metalness.factor = read_unit_float(scanner);
    } else if (name == "roughness") {
        metal_roughness_of(material).roughness.factor = read_unit_float(scanner);
    } else if (name == "normalscale") {
        scanner.word(); // "float"
        if (TextureUse* bump = find_bump_map(material))
            bump->normal_scale = scanner.number();
    } else if (name == "alphamode") {
        scanner.word(); // "int"
        read_alpha_mode(scanner, material);
    } else if (name == "unlit") {
        scanner.word(); // "bool"
        const std::string value = to_lower(scanner.word());
        if (value == "1" || value == "true")
            make_unlit(base_color, material);
    }
}

/// `shaderparam n { }` or `shadermappingparam Bump n { }`, from before its count.
void read_shader_parameters(Scanner& scanner, Vec3 base_color, Material& material) {
    scanner.open_block();
    while (scanner.more_in_block()) {
        read_shader_parameter(scanner, base_color, material);
        scanner.skip_chunk();
    }
}

/// `shadername "name"`, from after its keyword. The glTF shader takes normal maps as glTF does.
void read_shader_name(Scanner& scanner, Material& material) {
    const bool is_gltf = scanner.next_is('"') && equal_ignoring_case(scanner.quoted(), "glTF");
    TextureUse* const bump = find_bump_map(material);
    if (is_gltf && bump != nullptr)
        bump->green = NormalGreen::up;
}

/// `shadermapping n { }`, from after its name. It has a line `Slot "path"` for each of the shader's own maps.
void note_shader_maps(Document& document, const Material& material) {
    Scanner& scanner = document.scanner;
    scanner.open_block();
    while (scanner.more_in_block()) {
        const std::string slot = read_parameter_name(scanner);
        if (scanner.more_on_line() && scanner.next_is('"') && !scanner.quoted().empty())
            document.diagnostics.note(
                "material-left-out",
                fmt::format("the {} map of material \"{}\" is left out, since only tex, aplane and bump are read", slot,
                            material.name));
        scanner.skip_chunk();
    }
}

/// `material index { }`, from after its name. One for a material that does not exist is skipped.
void read_material_extension(Document& document) {
    Scanner& scanner = document.scanner;
    const auto index = static_cast<std::uint64_t>(scanner.integer()); // A negative index becomes a huge one.
    if (index >= document.scene.materials.size()) {
        scanner.skip_chunk();
        return;
    }
    Material& material = document.scene.materials[index];
    scanner.open_block();
    while (scanner.more_in_block()) {
        const std::string keyword = to_lower(scanner.word());
        const bool is_for_bump_map = keyword == "shadermappingparam" && equal_ignoring_case(scanner.word(), "Bump");
        if (keyword == "shadername") {
            read_shader_name(scanner, material);
            scanner.skip_chunk();
        } else if (keyword == "shadermapping") {
            note_shader_maps(document, material);
        } else if (keyword == "shaderparam" || is_for_bump_map) {
            read_shader_parameters(scanner, document.base_colors[index], material);
        } else {
            scanner.skip_chunk();
        }
    }
    if (material.unlit)
        material.metal_roughness.reset();
}

} // namespace

void read_materials(Document& document) {
    document.scanner.open_block();
    while (document.scanner.more_in_block())
        document.scene.materials.push_back(read_material(document));
}

void read_material_extensions(Document& document) {
    MESHC_ASSERT(document.base_colors.size() == document.scene.materials.size());
    Scanner& scanner = document.scanner;
    scanner.open_block();
    while (scanner.more_in_block()) {
        if (equal_ignoring_case(scanner.word(), "material"))
            read_material_extension(document);
        else
            scanner.skip_chunk();
    }
}

} // namespace meshc::mqo
