#include "lib/inspect/info.h"

#include "formats/packing/lookup.h"
#include "formats/packing/names.h"
#include "formats/support/json.h"

namespace meshc {
namespace {

Json index_or_null(std::uint32_t index) {
    return index == pack::none ? Json() : Json(index);
}

template <class Record, class Describe>
Json list_of(const pack::Table<Record>& records, const Describe& describe) {
    Json list = Json::array();
    for (const Record& record : records)
        list.push_back(describe(record));
    return list;
}

Json describe(const pack::Bounds& bounds) {
    return {{"min", json_of(bounds.min)},
            {"max", json_of(bounds.max)},
            {"center", json_of(bounds.center)},
            {"radius", json_of(bounds.radius)}};
}

Json describe_part(const pack::Pack& pack, const pack::Model& model, const pack::Part& part) {
    return {{"model", pack.text(model.name)},
            {"name", pack::part_name(pack, model, part)},
            {"node", index_or_null(part.node)},
            {"material", part.material},
            {"declaration", part.declaration},
            {"primitive", pack::name_of(part.primitive)},
            {"primitive_count", part.primitive_count},
            {"index_bits", part.index_buffer == pack::none ? 0 : 8 * pack.index_buffers[part.index_buffer].index_size},
            {"base_vertex", part.base_vertex},
            {"min_index", part.min_index},
            {"vertex_span", part.vertex_span},
            {"start_index", part.start_index},
            {"matrix", part.matrix == pack::none ? Json() : json_of(pack.matrices[part.matrix])},
            {"bounds", describe(part.bounds)},
            {"joints", list_of(pack.joints[part.joints], [](const pack::Joint& joint) { return joint.node; })},
            {"morphs", list_of(pack.morph_streams[part.morph_streams],
                               [](const pack::MorphStream& stream) { return stream.morph; })}};
}

Json describe_model(const pack::Pack& pack, const pack::Model& model) {
    const auto node = [&](const pack::Node& record) -> Json {
        return {{"name", pack.text(record.name)},
                {"parent", index_or_null(record.parent)},
                {"local", json_of(record.local)}};
    };
    const auto level = [](const pack::Level& record) -> Json {
        return {{"triangles", record.triangle_count},
                {"vertices", record.vertex_count},
                {"parts", record.parts.count},
                {"error", json_of(record.error)}};
    };
    const auto attribute = [](const pack::Attribute& record) -> Json {
        return {{"name", pack::name_of(record.semantic, record.set)},
                {"usage", pack::name_of(record.usage)},
                {"usage_index", record.usage_index},
                {"first_component", record.first_component},
                {"components", record.component_count},
                {"scale", json_of(record.scale)},
                {"offset", json_of(record.offset)},
                {"error", json_of(record.error)}};
    };
    return {{"name", pack.text(model.name)},
            {"bounds", describe(model.bounds)},
            {"ambient", json_of(model.ambient)},
            {"right_handed", (model.flags & pack::Model::right_handed) != 0},
            {"flipped_winding", (model.flags & pack::Model::flipped_winding) != 0},
            {"flipped_v", (model.flags & pack::Model::flipped_v) != 0},
            {"nodes", list_of(pack.nodes[model.nodes], node)},
            {"levels", list_of(pack.levels[model.levels], level)},
            {"attributes", list_of(pack.attributes[model.attributes], attribute)},
            {"morphs",
             list_of(pack.morphs[model.morphs], [&](const pack::Morph& record) { return pack.text(record.name); })},
            {"clips", list_of(pack.clips[model.clips],
                              [&](const pack::Clip& record) -> Json {
                                  return {{"name", pack.text(record.name)},
                                          {"duration", json_of(record.duration)},
                                          {"tracks", record.tracks.count},
                                          {"bounds", describe(record.bounds)}};
                              })},
            {"variants", list_of(pack.variants[model.variants],
                                 [&](const pack::Variant& record) { return pack.text(record.name); })}};
}

Json describe_material(const pack::Pack& pack, const pack::Material& material) {
    const auto slot = [](const pack::TextureSlot& record) -> Json {
        return {{"role", pack::name_of(record.role)},
                {"texture", record.texture},
                {"uv_set", record.uv_set},
                {"wrap_u", pack::name_of(record.wrap_u)},
                {"wrap_v", pack::name_of(record.wrap_v)}};
    };
    return {{"name", pack.text(material.name)},
            {"diffuse", json_of(material.lighting.diffuse)},
            {"ambient", json_of(material.lighting.ambient)},
            {"specular", json_of(material.lighting.specular)},
            {"emissive", json_of(material.lighting.emissive)},
            {"power", json_of(material.lighting.power)},
            {"blend", pack::name_of(material.blend)},
            {"alpha_reference", material.alpha_reference},
            {"two_sided", (material.flags & pack::Material::two_sided) != 0},
            {"unlit", (material.flags & pack::Material::unlit) != 0},
            {"vertex_colors", (material.flags & pack::Material::vertex_colors) != 0},
            {"textures", list_of(pack.slots[material.slots], slot)}};
}

Json describe_texture(const pack::Pack& pack, const pack::Texture& texture) {
    return {{"name", pack.text(texture.name)},
            {"storage", pack::name_of(texture.storage)},
            {"format", pack::name_of(texture.format)},
            {"width", texture.width},
            {"height", texture.height},
            {"mips", texture.mip_count},
            {"bytes", texture.size}};
}

Json describe_declaration(const pack::Pack& pack, const pack::Declaration& declaration) {
    const auto element = [](const pack::Element& record) -> Json {
        return {{"stream", record.stream},
                {"offset", record.offset},
                {"type", pack::name_of(record.type)},
                {"usage", pack::name_of(record.usage)},
                {"usage_index", record.usage_index}};
    };
    return {
        {"strides", std::vector(declaration.strides.begin(), declaration.strides.begin() + declaration.stream_count)},
        {"fvf", declaration.fvf},
        {"elements", list_of(pack.elements[declaration.elements], element)}};
}

} // namespace

std::string info_json(const pack::Pack& pack) {
    Json parts = Json::array();
    for (const pack::Model& model : pack.models)
        for (const pack::Part& part : pack.parts[pack.levels[model.levels.first].parts])
            parts.push_back(describe_part(pack, model, part));
    const PackTotals totals = totals_of(pack);
    const auto size_of = [](const auto& buffer) { return buffer.size; };
    const Json info = {
        {"format", std::to_string(pack.header.major_version) + "." + std::to_string(pack.header.minor_version)},
        {"bytes", pack.header.file_size},
        {"triangles", totals.triangles},
        {"vertices", totals.vertices},
        {"models", list_of(pack.models, [&](const auto& model) { return describe_model(pack, model); })},
        {"parts", std::move(parts)},
        {"materials", list_of(pack.materials, [&](const auto& material) { return describe_material(pack, material); })},
        {"textures", list_of(pack.textures, [&](const auto& texture) { return describe_texture(pack, texture); })},
        {"declarations",
         list_of(pack.declarations, [&](const auto& declaration) { return describe_declaration(pack, declaration); })},
        {"vertex_buffer_bytes", list_of(pack.vertex_buffers, size_of)},
        {"index_buffer_bytes", list_of(pack.index_buffers, size_of)}};
    return to_text(info, 2);
}

} // namespace meshc
