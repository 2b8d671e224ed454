#include "formats/mqo/document.h"

namespace meshc::mqo {
namespace {

/// A material's line, with the values of an untouched material for what it omits.
struct Fields {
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

constexpr std::int64_t constant_shader = 1, lambert_shader = 2;

Vec3 read_rgb(Scanner& scanner) {
    const float red = scanner.number(), green = scanner.number(), blue = scanner.number();
    return {red, green, blue};
}

pack::Float4 rgba(Vec3 rgb, float alpha = 1) {
    return {rgb.r, rgb.g, rgb.b, alpha};
}

void read_texture(Document& document, pack::TextureRole role, Material& material) {
    std::erase_if(material.textures, [&](const TextureUse& use) { return use.role == role; });
    if (const std::string path = document.decode(trim(document.scanner.quoted())); !path.empty()) {
        material.textures.push_back({role, count_of(document.scene.images)});
        document.scene.images.push_back({path});
    }
}

/// An unlit material is drawn in its diffuse colour, which must then be the base colour itself.
void make_unlit(Vec3 base, Material& material) {
    material.unlit = true;
    material.lighting.diffuse = rgba(base, material.lighting.diffuse[3]);
    material.vertex_tint = rgba(Vec3(1), material.vertex_tint[3]);
}

void read_field(Document& document, const std::string& name, Fields& fields, Material& material) {
    Scanner& scanner = document.scanner;
    if (name == "col") {
        const Vec3 rgb = read_rgb(scanner);
        fields.color = Vec4(rgb, scanner.next_is(')') ? 1 : scanner.number());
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
        fields.ambient_color = read_rgb(scanner);
    } else if (name == "emi_col") {
        fields.emissive_color = read_rgb(scanner);
    } else if (name == "spc_col") {
        fields.specular_color = read_rgb(scanner);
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
void set_lighting(const Fields& fields, Material& material) {
    const Vec3 base(fields.color);
    material.lighting = {rgba(base * fields.diffuse, fields.color.a),
                         rgba(fields.ambient_color.value_or(fields.ambient)),
                         rgba(fields.specular_color.value_or(fields.specular)),
                         rgba(fields.emissive_color.value_or(base * fields.emissive)), fields.power};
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
    Fields fields;
    while (scanner.next_is_word()) {
        const std::string name = to_lower(scanner.word());
        scanner.expect('(');
        read_field(document, name, fields, material);
        scanner.skip_arguments();
    }
    set_lighting(fields, material);
    document.base_colors.emplace_back(fields.color);
    return material;
}

/// `shaderparam n { }`, whose lines are `Name type value`.
void read_shader_parameters(Scanner& scanner, Vec3 base_color, Material& material) {
    for (scanner.open_block(); scanner.more_in_block(); scanner.skip_chunk()) {
        std::string name = to_lower(scanner.word());
        while (scanner.take('.'))
            name = to_lower(scanner.word());
        if (name != "alphamode" && name != "alphacutoff" && name != "unlit")
            continue;
        scanner.word();
        if (name == "alphacutoff") {
            material.alpha_cutoff = glm::clamp(scanner.number(), 0.0F, 1.0F);
        } else if (name == "alphamode") {
            if (const std::int64_t mode = scanner.integer(); mode >= 1 && mode <= 3)
                material.blend = static_cast<pack::Blend>(mode - 1);
        } else if (const std::string value = to_lower(scanner.word()); value == "1" || value == "true") {
            make_unlit(base_color, material);
        }
    }
}

} // namespace

void read_materials(Document& document) {
    for (document.scanner.open_block(); document.scanner.more_in_block();)
        document.scene.materials.push_back(read_material(document));
}

void read_material_extensions(Document& document) {
    Scanner& scanner = document.scanner;
    for (scanner.open_block(); scanner.more_in_block();) {
        const bool is_material = equal_ignoring_case(scanner.word(), "material");
        const std::uint64_t index = is_material ? static_cast<std::uint64_t>(scanner.integer()) : no_index;
        if (index >= document.scene.materials.size()) {
            scanner.skip_chunk();
            continue;
        }
        for (scanner.open_block(); scanner.more_in_block();) {
            if (equal_ignoring_case(scanner.word(), "shaderparam"))
                read_shader_parameters(scanner, document.base_colors[index], document.scene.materials[index]);
            else
                scanner.skip_chunk();
        }
    }
}

} // namespace meshc::mqo
