#include "formats/assimp/gltf.h"

#include "formats/assimp/gltf_accessors.h"
#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "formats/support/text.h"

#include <cmath>
#include <cstring>
#include <set>

namespace meshc::assimp {
namespace {

/// What lies at a path such as "/a/b", or null.
Json* find_at(Json& json, const char* path) {
    const Json::json_pointer pointer(path);
    return json.contains(pointer) ? &json.at(pointer) : nullptr;
}

std::span<Json> list_at(Json& json, const char* path) {
    Json* const list = find_at(json, path);
    return list != nullptr ? list->get_ref<Json::array_t&>() : std::span<Json>();
}

/// KHR_texture_transform scales, then rotates, then moves.
void transform_uvs(const Json& transform, Numbers& uvs) {
    using Pair = std::array<double, 2>;
    const Pair offset = transform.value("offset", Pair{0, 0}), scale = transform.value("scale", Pair{1, 1});
    const double angle = transform.value("rotation", 0.0), sine = std::sin(angle), cosine = std::cos(angle);
    for (std::size_t at = 0; uvs.width == 2 && at < uvs.values.size(); at += 2) {
        const double u = scale[0] * uvs.values[at], v = scale[1] * uvs.values[at + 1];
        uvs.values[at] = static_cast<float>(offset[0] + cosine * u + sine * v);
        uvs.values[at + 1] = static_cast<float>(offset[1] - sine * u + cosine * v);
    }
}

/// By the attribute that each applies to. Where several textures share one, the first that a pack keeps decides.
std::map<std::string, Json> take_uv_transforms(Json& material) {
    std::map<std::string, Json> transforms;
    for (const char* path :
         {"/pbrMetallicRoughness/baseColorTexture", "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture",
          "/normalTexture", "/emissiveTexture"}) {
        if (Json* const texture = find_at(material, path)) {
            const Json* const found = find_at(*texture, "/extensions/KHR_texture_transform");
            const Json transform = found != nullptr ? *found : Json::object();
            const Index set = whole_or(transform, "texCoord", whole_or(*texture, "texCoord", 0));
            (*texture)["texCoord"] = set;
            transforms.emplace(fmt::format("TEXCOORD_{}", set), transform);
        }
    }
    return transforms;
}

Numbers with_alpha(const Numbers& colors) {
    Numbers opaque{4};
    for (std::size_t at = 0; at < colors.values.size(); at += 3)
        append(opaque.values, std::array{colors.values[at], colors.values[at + 1], colors.values[at + 2], 1.0F});
    return opaque;
}

/// Keys for linear interpolation that hold each value until just before the next, or that follow the spline.
std::pair<Numbers, Numbers> as_linear_keys(const Numbers& times, const Numbers& values, bool is_spline) {
    constexpr int samples_a_span = 16;
    const std::size_t keys = times.values.size(), stride = values.values.size() / std::max<std::size_t>(keys, 1),
                      size = stride / (is_spline ? 3 : 1);
    std::pair<Numbers, Numbers> linear{{}, {values.width}};
    for (std::size_t key = 0; key < keys && size > 0; ++key) {
        const bool is_last = key + 1 == keys;
        const float span = is_last ? 0 : times.values[key + 1] - times.values[key];
        // A spline's key is the slope that comes in, the value, and the slope that goes out.
        const float *from = &values.values[key * stride], *to = is_last ? from : from + stride;
        for (int sample = 0; sample < (is_last ? 1 : is_spline ? samples_a_span : 2); ++sample) {
            const float t = static_cast<float>(sample) * (is_spline ? 1.0F / samples_a_span : 0.999F), rest = 1 - t;
            linear.first.values.push_back(times.values[key] + t * span);
            for (std::size_t at = 0; at < size; ++at)
                linear.second.values.push_back(
                    is_spline ? rest * rest * ((1 + 2 * t) * from[size + at] + t * span * from[2 * size + at]) +
                                    t * t * ((1 + 2 * rest) * to[size + at] - rest * span * to[at])
                              : from[at]);
        }
    }
    return linear;
}

class Restater {
public:
    Restater(Json& document, Accessors& accessors) : document_(document), accessors_(accessors) {}

    /// False if nothing had to change.
    bool restate() {
        for (const Json& extension : list_at(document_, "/extensionsRequired"))
            if (extension.get<std::string>().ends_with("_meshopt_compression"))
                throw Error("assimp-refused", fmt::format("Assimp cannot read {}; export the model without it",
                                                          extension.get<std::string>()));
        restate_meshes();
        for (Json& animation : list_at(document_, "/animations"))
            for (Json& sampler : list_at(animation, "/samplers"))
                restate_sampler(sampler);
        std::set<std::string> names;
        std::size_t number = 0;
        for (Json& node : list_at(document_, "/nodes"))
            if (const std::string name = node.value("name", ""); !name.empty() && !names.insert(name).second)
                change(node["name"], fmt::format("{}{}{}", name, repeat_mark, number++));
        return changed_;
    }

private:
    void change(Json& place, Json value) {
        place = std::move(value);
        changed_ = true;
    }

    void restate_meshes() {
        std::vector<std::map<std::string, Json>> transforms;
        for (Json& material : list_at(document_, "/materials"))
            transforms.push_back(take_uv_transforms(material));
        const Index plain = count_of(transforms);
        transforms.emplace_back();
        for (Json& mesh : list_at(document_, "/meshes")) {
            for (Json& primitive : list_at(mesh, "/primitives")) {
                if (find_at(primitive, "/extensions/KHR_draco_mesh_compression") != nullptr)
                    continue; // Its accessors have no numbers until Assimp has unpacked them.
                std::map<std::string, Json>& own = transforms[std::min(whole_or(primitive, "material", plain), plain)];
                for (auto& [name, accessor] : primitive.at("attributes").get_ref<Json::object_t&>())
                    restate_accessor(name, own[name], accessor);
                for (Json& target : list_at(primitive, "/targets"))
                    for (auto& [name, accessor] : target.get_ref<Json::object_t&>())
                        restate_accessor(name, {}, accessor);
            }
        }
    }

    void restate_accessor(std::string_view attribute, const Json& uv_transform, Json& number) {
        const Json& accessor = document_.at("accessors").at(whole(number));
        const bool lacks_alpha = attribute.starts_with("COLOR") && accessor.at("type") == "VEC3";
        if (attribute.starts_with("JOINTS") || attribute.starts_with('_') ||
            (accessor.at("componentType") == Accessors::float_type && !lacks_alpha && uv_transform.empty()))
            return;
        const auto [entry, is_new] = restated_.try_emplace({whole(number), uv_transform.dump(), lacks_alpha});
        if (is_new) {
            Numbers numbers = accessors_.read(whole(number));
            if (!uv_transform.empty())
                transform_uvs(uv_transform, numbers);
            entry->second = accessors_.add(lacks_alpha ? with_alpha(numbers) : numbers);
        }
        change(number, entry->second);
    }

    void restate_sampler(Json& sampler) {
        const std::string interpolation = sampler.value("interpolation", "LINEAR");
        if (interpolation == "LINEAR")
            return restate_accessor("", {}, sampler.at("output"));
        const auto [times, values] =
            as_linear_keys(accessors_.read(whole(sampler.at("input"))), accessors_.read(whole(sampler.at("output"))),
                           interpolation == "CUBICSPLINE");
        const std::size_t input = accessors_.add(times), output = accessors_.add(values);
        change(sampler, {{"input", input}, {"output", output}});
    }

    Json& document_;
    Accessors& accessors_;
    std::map<std::tuple<std::size_t, std::string, bool>, std::size_t> restated_;
    bool changed_ = false;
};

/// Copying and writing JSON are recursive, and so is Assimp's parser.
bool nests_too_deep(std::string_view json) {
    std::int64_t depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < json.size() && depth <= limits::chunk_depth; ++at) {
        const char byte = json[at];
        in_string ^= byte == '"';
        at += byte == '\\' ? 1 : 0;
        depth += in_string ? 0 : byte == '[' || byte == '{' ? 1 : byte == ']' || byte == '}' ? -1 : 0;
    }
    return depth > limits::chunk_depth;
}

/// The header of a GLB, and that of its first chunk, which is the JSON.
struct GlbStart {
    std::array<char, 4> magic;
    std::uint32_t version;
    std::uint32_t file_size;
    std::uint32_t json_size;
    std::array<char, 4> json_tag;
};

} // namespace

FileContents restate_gltf(const FileContents& file, SideFiles& side_files) try {
    constexpr std::size_t chunk_header_size = 8;
    GlbStart start{};
    const bool is_binary = file.bytes.starts_with("glTF") && file.bytes.size() > sizeof start;
    std::string_view text = file.bytes, chunks;
    if (is_binary) {
        std::memcpy(&start, file.bytes.data(), sizeof start);
        text = file.bytes.substr(sizeof start, start.json_size);
        chunks = file.bytes.substr(sizeof start + text.size());
    }
    if (nests_too_deep(text))
        throw Error("too-deep", "the JSON is nested past the limit of 64 deep");
    Json document = Json::parse(text);
    Accessors accessors(document, chunks.substr(std::min(chunk_header_size, chunks.size())), side_files);
    if (!Restater(document, accessors).restate())
        return file;
    side_files.add_archived(Accessors::added_name, [added = accessors.finish()] { return added; });

    std::string json = document.dump();
    Bytes restated;
    if (is_binary) {
        json.resize((json.size() + 3) / 4 * 4, ' ');
        start.json_size = count_of(json);
        start.file_size = static_cast<std::uint32_t>(sizeof start + json.size() + chunks.size());
        append(restated, ByteView(reinterpret_cast<const unsigned char*>(&start), sizeof start));
    }
    append(restated, json);
    append(restated, chunks);
    return to_contents(std::move(restated));
} catch (const Json::exception&) {
    return file;
}

} // namespace meshc::assimp
