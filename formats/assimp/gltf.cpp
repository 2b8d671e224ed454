#include "formats/assimp/gltf.h"

#include "formats/assimp/gltf_accessors.h"
#include "formats/assimp/gltf_keys.h"
#include "formats/support/assert.h"
#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "formats/support/text.h"
#include "formats/support/trigonometry.h"

#include <glm/trigonometric.hpp>

#include <cmath>
#include <cstring>
#include <set>

namespace meshc::assimp {
namespace {

/// The value at a path such as "/a/b", or null.
Json* find_at(Json& json, const char* path) {
    const Json::json_pointer pointer(path);
    return json.contains(pointer) ? &json.at(pointer) : nullptr;
}

/// Empty if there is nothing at the path.
std::span<Json> list_at(Json& json, const char* path) {
    Json* const list = find_at(json, path);
    if (list == nullptr)
        return {};
    return list->get_ref<Json::array_t&>();
}

/// KHR_texture_transform scales, then rotates, then translates.
void transform_uvs(const Json& transform, Numbers& uvs) {
    using Pair = std::array<double, 2>;
    const Pair offset = transform.value("offset", Pair{0, 0});
    const Pair scale = transform.value("scale", Pair{1, 1});
    const double angle = transform.value("rotation", 0.0);
    if (uvs.width != 2)
        return;

    const auto [sine, cosine] = sine_cosine_of_degrees(glm::degrees(angle));
    for (std::size_t row = 0; row < uvs.rows(); ++row) {
        float* const uv = &uvs.values[2 * row];
        const double u = scale[0] * uv[0];
        const double v = scale[1] * uv[1];
        uv[0] = static_cast<float>(offset[0] + cosine * u + sine * v);
        uv[1] = static_cast<float>(offset[1] - sine * u + cosine * v);
    }
}

/// A material's KHR_texture_transform objects, by the attribute that each applies to, such as "TEXCOORD_0".
using UvTransforms = std::map<std::string, Json>;

/// Where several textures share an attribute, the first of these decides its transform.
constexpr std::array texture_paths = {"/pbrMetallicRoughness/baseColorTexture",
                                      "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture",
                                      "/normalTexture", "/emissiveTexture"};

/// A transform may override its texture's `texCoord`. The set that applies is written to the texture.
UvTransforms take_uv_transforms(Json& material) {
    UvTransforms transforms;
    for (const char* path : texture_paths) {
        Json* const texture = find_at(material, path);
        if (texture == nullptr)
            continue;
        const Json* const extension = find_at(*texture, "/extensions/KHR_texture_transform");
        const Json transform = extension != nullptr ? *extension : Json::object();
        const Index texture_set = uint_or(*texture, "texCoord", 0);
        const Index set = uint_or(transform, "texCoord", texture_set);
        (*texture)["texCoord"] = set;
        transforms.emplace(fmt::format("TEXCOORD_{}", set), transform);
    }
    return transforms;
}

Numbers with_alpha(const Numbers& colors) {
    MESHC_ASSERT(colors.width == 3);
    Numbers opaque{.width = 4};
    for (std::size_t row = 0; row < colors.rows(); ++row) {
        const float* const rgb = &colors.values[3 * row];
        append(opaque.values, std::array{rgb[0], rgb[1], rgb[2], 1.0F});
    }
    return opaque;
}

/// Rewrites a document in place, without the features that Assimp misreads.
class Restater {
public:
    Restater(Json& document, Accessors& accessors) : document_(document), accessors_(accessors) {}

    /// False if nothing had to change.
    bool restate() {
        reject_meshopt_compression();
        restate_meshes();
        for (Json& animation : list_at(document_, "/animations"))
            for (Json& sampler : list_at(animation, "/samplers"))
                restate_sampler(sampler);
        make_node_names_unique();
        return changed_;
    }

private:
    /// An accessor and what is done to it. Primitives that need the same conversion share its result.
    struct Conversion {
        std::size_t accessor;
        std::string uv_transform; ///< As JSON text.
        bool adds_alpha;

        auto operator<=>(const Conversion&) const = default; // NOLINT(modernize-use-nullptr): a false report
    };

    void replace(Json& target, Json value) {
        target = std::move(value);
        changed_ = true;
    }

    void reject_meshopt_compression() {
        for (const Json& extension : list_at(document_, "/extensionsRequired")) {
            const std::string name = extension.get<std::string>();
            if (name.ends_with("_meshopt_compression"))
                throw Error("assimp-refused", fmt::format("Assimp cannot read {}; export the model without it", name));
        }
    }

    void make_node_names_unique() {
        std::set<std::string> names;
        std::size_t repeat_count = 0;
        for (Json& node : list_at(document_, "/nodes")) {
            const std::string name = node.value("name", "");
            if (name.empty())
                continue;
            if (names.contains(name)) {
                replace(node["name"], fmt::format("{}{}{}", name, repeat_mark, repeat_count));
                ++repeat_count;
            }
            names.insert(name);
        }
    }

    void restate_meshes() {
        for (Json& material : list_at(document_, "/materials"))
            uv_transforms_.push_back(take_uv_transforms(material));
        for (Json& mesh : list_at(document_, "/meshes"))
            for (Json& primitive : list_at(mesh, "/primitives"))
                restate_primitive(primitive);
    }

    /// Null JSON if the material does not exist, or has no texture that uses the attribute.
    Json uv_transform_of(Index material, const std::string& attribute) const {
        if (material >= uv_transforms_.size())
            return {};
        const auto transform = uv_transforms_[material].find(attribute);
        if (transform == uv_transforms_[material].end())
            return {};
        return transform->second;
    }

    void restate_primitive(Json& primitive) {
        if (find_at(primitive, "/extensions/KHR_draco_mesh_compression") != nullptr)
            return; // Its accessors have no data until Assimp has decompressed them.
        const Index material = uint_or(primitive, "material", no_index);
        for (auto& [attribute, reference] : primitive.at("attributes").get_ref<Json::object_t&>())
            restate_accessor(attribute, uv_transform_of(material, attribute), reference);
        for (Json& target : list_at(primitive, "/targets"))
            for (auto& [attribute, reference] : target.get_ref<Json::object_t&>())
                restate_accessor(attribute, {}, reference);
    }

    /// `reference` is the index of an accessor. If that needs converting, it becomes the index of a converted copy.
    void restate_accessor(std::string_view attribute, const Json& uv_transform, Json& reference) {
        const std::size_t index = to_uint(reference);
        const Json& accessor = document_.at("accessors").at(index);
        // Joints must stay integers, and Assimp ignores an application's own attributes.
        if (attribute.starts_with("JOINTS") || attribute.starts_with('_'))
            return;
        const bool lacks_alpha = attribute.starts_with("COLOR") && accessor.at("type") == "VEC3";
        const bool is_float = accessor.at("componentType") == component_code::float32;
        if (is_float && !lacks_alpha && uv_transform.empty())
            return;

        const Conversion conversion{.accessor = index, .uv_transform = uv_transform.dump(), .adds_alpha = lacks_alpha};
        if (!converted_.contains(conversion)) {
            Numbers numbers = accessors_.read(index);
            if (!uv_transform.empty())
                transform_uvs(uv_transform, numbers);
            if (lacks_alpha)
                numbers = with_alpha(numbers);
            converted_[conversion] = accessors_.add(numbers);
        }
        replace(reference, converted_.at(conversion));
    }

    void restate_sampler(Json& sampler) {
        const std::string interpolation = sampler.value("interpolation", "LINEAR");
        if (interpolation == "LINEAR") {
            restate_accessor("", {}, sampler.at("output"));
            return;
        }
        SamplerKeys keys;
        keys.values = accessors_.read(to_uint(sampler.at("output")));
        keys.times = accessors_.read(to_uint(sampler.at("input")));
        const SamplerKeys linear =
            interpolation == "CUBICSPLINE" ? linear_keys_from_spline(keys) : linear_keys_from_steps(keys);
        const std::size_t input = accessors_.add(linear.times);
        const std::size_t output = accessors_.add(linear.values);
        replace(sampler, {{"input", input}, {"output", output}});
    }

    Json& document_;
    Accessors& accessors_;
    std::vector<UvTransforms> uv_transforms_;     ///< For each material.
    std::map<Conversion, std::size_t> converted_; ///< The index of each converted copy.
    bool changed_ = false;
};

/// Copying and writing JSON are recursive, and so is Assimp's parser.
bool nests_too_deep(std::string_view json) {
    std::int64_t depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < json.size(); ++at) {
        const char byte = json[at];
        if (byte == '\\') {
            ++at; // Skips the escaped character, which may be a quote.
        } else if (byte == '"') {
            in_string = !in_string;
        } else if (!in_string && (byte == '[' || byte == '{')) {
            ++depth;
            if (depth > limits::chunk_depth)
                return true;
        } else if (!in_string && (byte == ']' || byte == '}')) {
            --depth;
        }
    }
    return false;
}

/// The header of a GLB, and that of its first chunk, which is the JSON.
struct GlbStart {
    std::array<char, 4> magic;
    std::uint32_t version;
    std::uint32_t file_size;
    std::uint32_t json_size;
    std::array<char, 4> json_tag;
};

constexpr std::size_t glb_chunk_header_size = 8;
constexpr std::size_t glb_chunk_alignment = 4;

/// A .gltf file is only `json`.
struct GltfParts {
    std::optional<GlbStart> glb_start;
    std::string_view json;
    std::string_view later_chunks; ///< With their headers. The first is the binary buffer.

    std::string_view glb_buffer() const {
        return later_chunks.substr(std::min(glb_chunk_header_size, later_chunks.size()));
    }
};

GltfParts split_gltf(std::string_view bytes) {
    GltfParts parts;
    const bool is_glb = bytes.starts_with("glTF") && bytes.size() > sizeof(GlbStart);
    if (!is_glb) {
        parts.json = bytes;
        return parts;
    }
    GlbStart start{};
    std::memcpy(&start, bytes.data(), sizeof start);
    parts.glb_start = start;
    parts.json = bytes.substr(sizeof start, start.json_size);
    parts.later_chunks = bytes.substr(sizeof start + parts.json.size());
    return parts;
}

/// The file that `parts` came from, with `json` in place of its own.
FileContents with_json(const GltfParts& parts, std::string json) {
    Bytes file;
    if (parts.glb_start) {
        while (json.size() % glb_chunk_alignment != 0)
            json += ' ';
        GlbStart start = *parts.glb_start;
        start.json_size = count_of(json);
        start.file_size = static_cast<std::uint32_t>(sizeof start + json.size() + parts.later_chunks.size());
        append(file, ByteView(reinterpret_cast<const unsigned char*>(&start), sizeof start));
    }
    append(file, json);
    append(file, parts.later_chunks);
    return to_contents(std::move(file));
}

} // namespace

FileContents restate_gltf(const FileContents& file, SideFiles& side_files) {
    const GltfParts parts = split_gltf(file.bytes);
    if (nests_too_deep(parts.json))
        throw Error("too-deep", "the JSON is nested past the limit of 64 deep");
    try {
        Json document = Json::parse(parts.json);
        Accessors accessors(document, parts.glb_buffer(), side_files);
        const bool changed = Restater(document, accessors).restate();
        if (!changed)
            return file;
        side_files.add_archived(Accessors::added_name, [added = accessors.finish()] { return added; });
        return with_json(parts, document.dump());
    } catch (const Json::exception&) {
        return file;
    }
}

} // namespace meshc::assimp
