// docs/commands.md lists the keys.
#include "lib/inspect/info.h"

#include "formats/packing/lookup.h"
#include "formats/packing/names.h"
#include "formats/support/json.h"
#include "lib/inspect/labels.h"

#include <fmt/format.h>

namespace meshc {
namespace {

Json index_or_null(std::uint32_t index) {
    return index == pack::none ? Json() : Json(index);
}

/// A list of what `describe` makes of each record.
template <class Record>
Json list_of(const pack::Pack& pack, const pack::Table<Record>& records,
             Json (*describe)(const pack::Pack&, const Record&)) {
    Json list = Json::array();
    for (const Record& record : records)
        list.push_back(describe(pack, record));
    return list;
}

/// The same, for records that have more fields in a parallel section.
Json list_by_index(const pack::Pack& pack, pack::Range range, Json (*describe)(const pack::Pack&, Index)) {
    Json list = Json::array();
    for (Index index = range.first; index < range.first + range.count; ++index)
        list.push_back(describe(pack, index));
    return list;
}

/// A list of one field of each record.
template <class Record>
Json list_of_field(const pack::Table<Record>& records, std::uint32_t Record::*field) {
    Json list = Json::array();
    for (const Record& record : records)
        list.push_back(record.*field);
    return list;
}

template <class Record>
Json name_json(const pack::Pack& pack, const Record& record) {
    return pack.text(record.name);
}

Json bounds_json(const pack::Bounds& bounds) {
    Json json;
    json["min"] = json_of(bounds.min);
    json["max"] = json_of(bounds.max);
    json["center"] = json_of(bounds.center);
    json["radius"] = json_of(bounds.radius);
    return json;
}

Json part_json(const pack::Pack& pack, const pack::Model& model, const pack::Part& part) {
    Json json;
    json["model"] = pack.text(model.name);
    json["name"] = pack::part_name(pack, model, part);
    json["node"] = index_or_null(part.node);
    json["material"] = part.material;
    json["declaration"] = part.declaration;
    json["primitive"] = pack::name_of(part.primitive);
    json["primitive_count"] = part.primitive_count;
    json["index_bits"] = index_bits(pack, part);
    json["base_vertex"] = part.base_vertex;
    json["min_index"] = part.min_index;
    json["vertex_span"] = part.vertex_span;
    json["start_index"] = part.start_index;
    json["matrix"] = part.matrix == pack::none ? Json() : json_of(pack.matrices[part.matrix]);
    json["bounds"] = bounds_json(part.bounds);
    json["joints"] = list_of_field(pack.joints[part.joints], &pack::Joint::node);
    json["morphs"] = list_of_field(pack.morph_streams[part.morph_streams], &pack::MorphStream::morph);
    return json;
}

/// Those of level 0 of every model.
Json parts_json(const pack::Pack& pack) {
    Json list = Json::array();
    for (const pack::Model& model : pack.models)
        for (const pack::Part& part : pack.parts[pack.levels[model.levels.first].parts])
            list.push_back(part_json(pack, model, part));
    return list;
}

Json node_json(const pack::Pack& pack, const pack::Node& node) {
    Json json;
    json["name"] = pack.text(node.name);
    json["parent"] = index_or_null(node.parent);
    json["local"] = json_of(node.local);
    return json;
}

Json levels_json(const pack::Pack& pack, const pack::Model& model) {
    Json levels = Json::array();
    for (Index index = 0; index < model.levels.count; ++index) {
        const pack::Level& level = pack.levels[model.levels][index];
        Json json;
        json["triangles"] = level.triangle_count;
        json["vertices"] = level.vertex_count;
        json["parts"] = level.parts.count;
        json["error"] = json_of(level.error);
        json["visible_error"] = json_of(pack.visible_error(model, index));
        levels.push_back(std::move(json));
    }
    return levels;
}

Json attribute_json(const pack::Pack& /*pack*/, const pack::Attribute& attribute) {
    Json json;
    json["name"] = pack::name_of(attribute.semantic, attribute.set);
    json["usage"] = pack::name_of(attribute.usage);
    json["usage_index"] = attribute.usage_index;
    json["first_component"] = attribute.first_component;
    json["components"] = attribute.component_count;
    json["scale"] = json_of(attribute.scale);
    json["offset"] = json_of(attribute.offset);
    json["error"] = json_of(attribute.error);
    return json;
}

Json clip_json(const pack::Pack& pack, const pack::Clip& clip) {
    Json json;
    json["name"] = pack.text(clip.name);
    json["duration"] = json_of(clip.duration);
    json["tracks"] = clip.tracks.count;
    json["bounds"] = bounds_json(clip.bounds);
    return json;
}

Json model_json(const pack::Pack& pack, const pack::Model& model) {
    Json json;
    json["name"] = pack.text(model.name);
    json["bounds"] = bounds_json(model.bounds);
    json["ambient"] = json_of(model.ambient);
    json["right_handed"] = (model.flags & pack::Model::right_handed) != 0;
    json["flipped_winding"] = (model.flags & pack::Model::flipped_winding) != 0;
    json["flipped_v"] = (model.flags & pack::Model::flipped_v) != 0;
    json["nodes"] = list_of(pack, pack.nodes[model.nodes], node_json);
    json["levels"] = levels_json(pack, model);
    json["attributes"] = list_of(pack, pack.attributes[model.attributes], attribute_json);
    json["morphs"] = list_of(pack, pack.morphs[model.morphs], name_json<pack::Morph>);
    json["clips"] = list_of(pack, pack.clips[model.clips], clip_json);
    json["variants"] = list_of(pack, pack.variants[model.variants], name_json<pack::Variant>);
    return json;
}

Json slot_json(const pack::Pack& pack, Index index) {
    const pack::TextureSlot& slot = pack.slots[index];
    Json json;
    json["role"] = pack::name_of(slot.role);
    json["texture"] = slot.texture;
    json["uv_set"] = slot.uv_set;
    json["wrap_u"] = pack::name_of(slot.wrap_u);
    json["wrap_v"] = pack::name_of(slot.wrap_v);
    json["filter"] = pack::name_of(pack::slot_filter(pack, index));
    return json;
}

Json material_json(const pack::Pack& pack, Index index) {
    const pack::Material& material = pack.materials[index];
    Json json;
    json["name"] = pack.text(material.name);
    json["diffuse"] = json_of(material.lighting.diffuse);
    json["ambient"] = json_of(material.lighting.ambient);
    json["specular"] = json_of(material.lighting.specular);
    json["emissive"] = json_of(material.lighting.emissive);
    json["power"] = json_of(material.lighting.power);
    json["blend"] = pack::name_of(material.blend);
    json["alpha_reference"] = material.alpha_reference;
    json["two_sided"] = (material.flags & pack::Material::two_sided) != 0;
    json["unlit"] = (material.flags & pack::Material::unlit) != 0;
    json["vertex_colors"] = (material.flags & pack::Material::vertex_colors) != 0;
    json["textures"] = list_by_index(pack, material.slots, slot_json);
    json["source_material"] = index_or_null(pack::source_number(pack, index));
    json["split_from"] = index_or_null(pack::split_from(pack, index));
    json["emissive_map_factor"] = json_of(pack.emissive_map_factor(index));
    return json;
}

Json texture_json(const pack::Pack& pack, const pack::Texture& texture) {
    Json json;
    json["name"] = pack.text(texture.name);
    json["storage"] = pack::name_of(texture.storage);
    json["format"] = pack::name_of(texture.format);
    json["width"] = texture.width;
    json["height"] = texture.height;
    json["mips"] = texture.mip_count;
    json["bytes"] = texture.size;
    return json;
}

Json element_json(const pack::Pack& /*pack*/, const pack::Element& element) {
    Json json;
    json["stream"] = element.stream;
    json["offset"] = element.offset;
    json["type"] = pack::name_of(element.type);
    json["usage"] = pack::name_of(element.usage);
    json["usage_index"] = element.usage_index;
    return json;
}

Json declaration_json(const pack::Pack& pack, const pack::Declaration& declaration) {
    Json json;
    json["strides"] = Json::array();
    for (Index stream = 0; stream < declaration.stream_count; ++stream)
        json["strides"].push_back(declaration.strides[stream]);
    json["fvf"] = declaration.fvf;
    json["elements"] = list_of(pack, pack.elements[declaration.elements], element_json);
    return json;
}

} // namespace

std::string info_json(const pack::Pack& pack, const std::optional<pack::Header>& compressed) {
    const pack::Header header = compressed.value_or(pack.header);
    const PackTotals totals = totals_of(pack);
    Json json;
    json["format"] = fmt::format("{}.{}", header.major_version, header.minor_version);
    json["bytes"] = header.file_size;
    json["compressed"] = compressed.has_value();
    json["unpacked_bytes"] = pack.header.file_size;
    json["triangles"] = totals.triangles;
    json["vertices"] = totals.vertices;
    json["models"] = list_of(pack, pack.models, model_json);
    json["parts"] = parts_json(pack);
    json["materials"] = list_by_index(pack, {0, count_of(pack.materials)}, material_json);
    json["textures"] = list_of(pack, pack.textures, texture_json);
    json["declarations"] = list_of(pack, pack.declarations, declaration_json);
    json["vertex_buffer_bytes"] = list_of_field(pack.vertex_buffers, &pack::VertexBuffer::size);
    json["index_buffer_bytes"] = list_of_field(pack.index_buffers, &pack::IndexBuffer::size);
    return to_text(json, 2);
}

} // namespace meshc
