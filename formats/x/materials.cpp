#include "formats/support/limits.h"
#include "formats/support/text.h"
#include "formats/x/document.h"

namespace meshc::x {
namespace {

/// As D3DX gives to a mesh that has none.
Material grey_material() {
    Material material;
    material.lighting.diffuse = {0.5F, 0.5F, 0.5F, 1};
    material.lighting.ambient = material.lighting.diffuse;
    material.has_copied_ambient = true;
    return material;
}

pack::Float4 read_rgb(Scanner& scanner) {
    pack::Float4 color{0, 0, 0, 1};
    for (std::size_t channel = 0; channel < 3; ++channel)
        color[channel] = static_cast<float>(scanner.finite_number());
    return color;
}

void set_alpha(float alpha, Material& material) {
    material.lighting.diffuse[3] = alpha;
    material.vertex_tint[3] = alpha;
}

/// The members of a `Material`.
void read_colors(Scanner& scanner, Material& material) {
    pack::Lighting& lighting = material.lighting;
    lighting.diffuse = read_rgb(scanner);
    lighting.ambient = lighting.diffuse; // The format has none.
    material.has_copied_ambient = true;
    set_alpha(glm::clamp(static_cast<float>(scanner.finite_number()), 0.0F, 1.0F), material);
    const double power = scanner.number(); // Exporters leave it uninitialised where there is no highlight.
    lighting.power = power > 0 && power <= limits::coordinate ? static_cast<float>(power) : 0;
    lighting.specular = read_rgb(scanner);
    lighting.emissive = read_rgb(scanner);
    if (lighting.power == 0) // Direct3D would spread the highlight over the whole lit side.
        lighting.specular = {0, 0, 0, 1};
}

/// Most exporters double each backslash, though the format has no escapes.
std::string with_single_slashes(std::string_view path) {
    std::string result;
    for (const char byte : path) {
        const bool is_slash = byte == '/' || byte == '\\';
        if (!is_slash)
            result += byte;
        else if (!result.ends_with('/'))
            result += '/';
    }
    return result;
}

void read_texture(const Child& header, pack::TextureRole role, Material& material, Document& document) {
    // Decoded first, since a CP932 character may end in the byte of a backslash.
    const std::string path = with_single_slashes(trim(document.decode(document.scanner.string())));
    document.scanner.close_object();
    if (path.empty())
        return;
    const auto has_role = [&](const TextureUse& use) { return use.role == role; };
    if (std::any_of(material.textures.begin(), material.textures.end(), has_role)) {
        document.diagnostics.warn("x-left-out",
                                  fmt::format("a material's second texture, \"{}\", is left out", portable_name(path)),
                                  header.line);
        return;
    }
    const auto [entry, is_new] = document.images.try_emplace(path, count_of(document.scene.images));
    if (is_new)
        document.scene.images.push_back({.path = path});
    material.textures.push_back({.role = role, .image = entry->second});
}

void add_referenced_material(const Child& reference, Document& document) {
    std::vector<Material>& materials = document.scene.materials;
    const auto named = document.named_materials.find(reference.name);
    if (named != document.named_materials.end()) {
        materials.push_back(named->second);
        return;
    }
    document.forward_references.push_back({.material = count_of(materials), .reference = reference});
    materials.push_back(grey_material());
}

void resolve_forward_references(Document& document) {
    for (const auto& [material, reference] : document.forward_references) {
        const auto named = document.named_materials.find(reference.name);
        if (named != document.named_materials.end())
            document.scene.materials[material] = named->second;
        else
            document.diagnostics.warn(
                "missing-material",
                fmt::format("the file has no material \"{}\"; its faces are grey", document.decode(reference.name)),
                reference.line);
    }
}

/// It goes last, so that the file's materials keep their numbers.
void add_material_for_bad_numbers(Document& document) {
    Scene& scene = document.scene;
    const Index grey = count_of(scene.materials);
    for (Object& object : scene.objects) {
        for (Index& material : object.mesh.face_materials) {
            if (material != no_index)
                continue;
            material = grey;
            if (document.default_materials.insert(grey).second)
                scene.materials.push_back(grey_material());
        }
    }
}

/// Some exporters leave every alpha at 0, and nobody means a model to be wholly invisible.
void repair_unset_alphas(Document& document) {
    Scene& scene = document.scene;
    bool has_faces = false;
    for (const Object& object : scene.objects) {
        Index previous = no_index;
        for (const Index material : object.mesh.face_materials) {
            if (std::exchange(previous, material) == material || document.default_materials.contains(material))
                continue;
            if (scene.materials[material].lighting.diffuse[3] > 0)
                return;
            has_faces = true;
        }
    }
    if (!has_faces)
        return;
    for (Material& material : scene.materials)
        if (material.lighting.diffuse[3] == 0)
            set_alpha(1, material);
    document.diagnostics.note("x-zero-alpha",
                              "every material has an alpha of 0, which would hide the model; it is taken as 1");
}

} // namespace

Material read_material(const Child& header, Document& document) {
    Material material;
    material.name = document.decode(header.name);
    read_colors(document.scanner, material);
    while (const std::optional<Child> child = document.scanner.next_child()) {
        if (child->kind == "texturefilename")
            read_texture(*child, pack::TextureRole::diffuse, material, document);
        else if (child->kind == "normalmapfilename")
            read_texture(*child, pack::TextureRole::normal, material, document);
        else
            document.leave_out(*child);
    }
    if (!header.name.empty())
        document.named_materials[header.name] = material;
    return material;
}

void read_material_list(const Child& header, Mesh& mesh, Document& document) {
    Scanner& scanner = document.scanner;
    scanner.integer(); // How many materials follow.
    Array<Index> numbers(scanner.count(1));
    for (Index& number : numbers)
        number = scanner.integer();

    std::vector<Material>& materials = document.scene.materials;
    const Index first_material = count_of(materials);
    while (const std::optional<Child> child = scanner.next_child()) {
        if (child->is_reference())
            add_referenced_material(*child, document);
        else if (child->kind == "material")
            materials.push_back(read_material(*child, document));
        else
            document.leave_out(*child);
    }

    // The last number of a short list serves for the remaining faces.
    const Index last_number = numbers.empty() ? 0 : numbers.back();
    const Index material_count = count_of(materials) - first_material;
    Index first_missing = no_index;
    for (Index face = 0; face < mesh.face_count(); ++face) {
        const Index number = face < numbers.size() ? numbers[face] : last_number;
        if (number < material_count)
            mesh.face_materials[face] = first_material + number;
        else
            first_missing = std::min(first_missing, number);
    }
    if (first_missing != no_index && material_count > 0)
        document.diagnostics.warn("missing-material",
                                  fmt::format("a mesh uses material {}, but its list has {}; those faces are grey",
                                              first_missing, counted(material_count, "material")),
                                  header.line);
}

void add_default_material(Mesh& mesh, Document& document) {
    const Index material = count_of(document.scene.materials);
    std::fill(mesh.face_materials.begin(), mesh.face_materials.end(), material);
    document.scene.materials.push_back(grey_material());
    document.default_materials.insert(material);
}

void finish_materials(Document& document) {
    resolve_forward_references(document);
    add_material_for_bad_numbers(document);
    repair_unset_alphas(document);
    for (Index number = 0; number < document.scene.materials.size(); ++number) {
        Material& material = document.scene.materials[number];
        material.has_generated_name = material.name.empty();
        if (material.has_generated_name)
            material.name = fmt::format("material{}", number);
    }
}

} // namespace meshc::x
