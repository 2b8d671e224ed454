// A section with nothing to show is empty. Names that go into a table are made printable by `format_table`.
#include "lib/inspect/info.h"

#include "formats/packing/lookup.h"
#include "formats/packing/names.h"
#include "formats/support/diagnostics.h"
#include "formats/support/text.h"
#include "lib/inspect/labels.h"
#include "lib/inspect/table.h"

#include <algorithm>
#include <set>

namespace meshc {
namespace {

constexpr Index max_listed_parts = 40;

std::string format_point(const pack::Float3& point) {
    return fmt::format("({:.6g}, {:.6g}, {:.6g})", point[0], point[1], point[2]);
}

std::string format_components(const pack::Float4& values, std::size_t count) {
    std::vector<std::string> numbers;
    for (const float value : std::span(values).first(count))
        numbers.push_back(fmt::format("{:.7g}", value));
    return join(numbers, " ");
}

/// The conventions and the variants.
std::string traits_section(const pack::Pack& pack, const pack::Model& model) {
    std::vector<std::string> traits = model_flag_names(model);
    for (const pack::Variant& variant : pack.variants[model.variants])
        traits.push_back("variant " + quoted_name(pack.text(variant.name)));
    if (traits.empty())
        return {};
    return fmt::format("  {}\n", join(traits, ", "));
}

std::string levels_section(const pack::Pack& pack, const pack::Model& model) {
    const pack::Table<pack::Level> levels = pack.levels[model.levels];
    std::vector<Row> rows{{"level", "triangles", "vertices", "parts", "error", "visible error"}};
    for (Index index = 0; index < levels.size(); ++index) {
        const pack::Level& level = levels[index];
        rows.push_back({std::to_string(index), with_commas(level.triangle_count), with_commas(level.vertex_count),
                        with_commas(level.parts.count), fmt::format("{:.3g}", level.error),
                        fmt::format("{:.3g}", pack.visible_error(model, index))});
    }
    return format_table(rows, ">>>>>>");
}

/// The copies of a split material have its name, so their blend class tells them apart.
std::string material_label(const pack::Pack& pack, Index material) {
    const std::string name = pack.text(pack.materials[material].name);
    const std::string copy = copy_label(pack, material);
    return copy.empty() ? name : fmt::format("{} ({})", name, copy);
}

/// The parts of level 0.
std::string parts_section(const pack::Pack& pack, const pack::Model& model) {
    const pack::Table<pack::Part> parts = pack.parts[pack.levels[model.levels.first].parts];
    if (parts.empty())
        return {};

    const Index listed = std::min(count_of(parts), max_listed_parts);
    std::vector<Row> rows{{"part", "node", "material", "count", "primitive", "indices"}};
    for (Index index = 0; index < listed; ++index) {
        const pack::Part& part = parts[index];
        const Index bits = index_bits(pack, part);
        const std::string indices = bits == 0 ? "none" : fmt::format("{}-bit", bits);
        const std::string material = material_label(pack, part.material);
        rows.push_back({std::to_string(index), pack::part_name(pack, model, part), material,
                        with_commas(part.primitive_count), std::string(pack::name_of(part.primitive)), indices});
    }
    std::string text = fmt::format("\n{}", format_table(rows, "><<><<"));
    if (parts.size() > listed)
        text += fmt::format("  and {} more; --json lists them all\n", parts.size() - listed);
    return text;
}

bool are_stored_unchanged(const pack::Table<pack::Attribute>& attributes) {
    for (const pack::Attribute& attribute : attributes) {
        const bool is_scaled = attribute.scale != pack::Float4{1, 1, 1, 1};
        if (is_scaled || attribute.error != 0 || attribute.first_component != 0)
            return false;
    }
    return true;
}

/// Shown only if some attribute is quantised or shares an element.
std::string attributes_section(const pack::Pack& pack, const pack::Model& model) {
    const pack::Table<pack::Attribute> attributes = pack.attributes[model.attributes];
    if (are_stored_unchanged(attributes))
        return {};

    std::vector<Row> rows{{"attribute", "element", "scale", "offset", "error"}};
    for (const pack::Attribute& attribute : attributes) {
        const std::size_t count = attribute.component_count;
        const std::string_view swizzle = std::string_view("xyzw").substr(attribute.first_component, count);
        const std::string element =
            fmt::format("{}{}.{}", pack::name_of(attribute.usage), attribute.usage_index, swizzle);
        rows.push_back({pack::name_of(attribute.semantic, attribute.set), element,
                        format_components(attribute.scale, count), format_components(attribute.offset, count),
                        fmt::format("{:.3g}", attribute.error)});
    }
    return fmt::format("\n{}", format_table(rows, "<<<<>"));
}

std::string bones_section(const pack::Pack& pack, const pack::Model& model) {
    std::set<Index> bones;
    Index max_bones_per_draw = 0;
    for (const pack::Part& part : pack.parts[pack.levels[model.levels.first].parts]) {
        max_bones_per_draw = std::max(max_bones_per_draw, part.joints.count);
        for (const pack::Joint& joint : pack.joints[part.joints])
            bones.insert(joint.node);
    }
    if (bones.empty())
        return {};
    return fmt::format("\n  {}, at most {} a draw\n", counted(bones.size(), "bone"), max_bones_per_draw);
}

bool has_sparse_morphs(const pack::Pack& pack, const pack::Model& model) {
    for (const pack::Part& part : pack.parts[pack.levels[model.levels.first].parts])
        for (const pack::MorphStream& stream : pack.morph_streams[part.morph_streams])
            if (stream.is_sparse())
                return true;
    return false;
}

std::string morphs_section(const pack::Pack& pack, const pack::Model& model) {
    if (model.morphs.count == 0)
        return {};
    std::vector<std::string> names;
    for (const pack::Morph& morph : pack.morphs[model.morphs])
        names.push_back(printable(pack.text(morph.name)));
    const char* form = has_sparse_morphs(pack, model) ? "morphs, stored sparse" : "morphs";
    return fmt::format("\n  {}: {}\n", form, join(names, ", "));
}

std::string clips_section(const pack::Pack& pack, const pack::Model& model) {
    if (model.clips.count == 0)
        return {};
    std::vector<Row> rows{{"clip", "seconds", "tracks"}};
    for (const pack::Clip& clip : pack.clips[model.clips])
        rows.push_back({pack.text(clip.name), fmt::format("{:.2f}", clip.duration), with_commas(clip.tracks.count)});
    return fmt::format("\n{}", format_table(rows, "<>>"));
}

std::string model_section(const pack::Pack& pack, const pack::Model& model) {
    std::string text =
        fmt::format("\nModel {}: {}, from {} to {}\n", quoted_name(pack.text(model.name)),
                    counted(model.nodes.count, "node"), format_point(model.bounds.min), format_point(model.bounds.max));
    text += traits_section(pack, model);
    text += levels_section(pack, model);
    text += parts_section(pack, model);
    text += attributes_section(pack, model);
    text += bones_section(pack, model);
    text += morphs_section(pack, model);
    text += clips_section(pack, model);
    return text;
}

std::string slot_label(const pack::Pack& pack, Index index) {
    const pack::TextureSlot& slot = pack.slots[index];
    std::string label = fmt::format("{} {}", pack::name_of(slot.role), pack.text(pack.textures[slot.texture].name));
    if (pack::slot_filter(pack, index) == pack::Filter::point)
        label += " (point filter)";
    return label;
}

Row material_row(const pack::Pack& pack, Index index) {
    const pack::Material& material = pack.materials[index];
    const pack::Float4& color = material.lighting.diffuse;
    const std::string diffuse = fmt::format("{:.2f} {:.2f} {:.2f} {:.2f}", color[0], color[1], color[2], color[3]);

    std::string drawn_as(pack::name_of(material.blend));
    for (const std::string& flag : material_flag_names(material))
        drawn_as += ", " + flag;
    if (const Index number = pack::source_number(pack, index); number != pack::none)
        drawn_as += fmt::format(", part of source material {}", number);

    std::vector<std::string> textures;
    for (Index slot = 0; slot < material.slots.count; ++slot)
        textures.push_back(slot_label(pack, material.slots.first + slot));
    return {material_label(pack, index), diffuse, drawn_as, join(textures, ", ")};
}

std::string materials_section(const pack::Pack& pack) {
    if (pack.materials.empty())
        return {};
    std::vector<Row> rows{{"name", "diffuse", "drawn as", "textures"}};
    for (Index material = 0; material < pack.materials.size(); ++material)
        rows.push_back(material_row(pack, material));
    return fmt::format("\nMaterials\n{}", format_table(rows, "<<<<"));
}

Row texture_row(const pack::Pack& pack, const pack::Texture& texture) {
    Row row{pack.text(texture.name), std::string(pack::name_of(texture.storage))};
    if (texture.storage == pack::TextureStorage::named)
        return row;
    row.emplace_back(pack::name_of(texture.format));
    row.push_back(fmt::format("{} x {}", texture.width, texture.height));
    row.push_back(std::to_string(texture.mip_count));
    if (texture.size > 0)
        row.push_back(format_size(texture.size));
    return row;
}

std::string textures_section(const pack::Pack& pack) {
    if (pack.textures.empty())
        return {};
    std::vector<Row> rows{{"name", "storage", "format", "texels", "mips", "size"}};
    for (const pack::Texture& texture : pack.textures)
        rows.push_back(texture_row(pack, texture));
    return fmt::format("\nTextures\n{}", format_table(rows, "<<<>>>"));
}

std::string declaration_section(const pack::Pack& pack, Index index) {
    const pack::Declaration& declaration = pack.declarations[index];
    std::vector<std::string> strides;
    for (Index stream = 0; stream < declaration.stream_count; ++stream)
        strides.push_back(std::to_string(declaration.strides[stream]));
    const std::string fvf = declaration.fvf != 0 ? fmt::format("FVF 0x{:03X}", declaration.fvf) : "no FVF";
    const std::string heading =
        fmt::format("\nDeclaration {}: {} bytes a vertex, {}\n", index, join(strides, " + "), fvf);

    std::vector<Row> rows{{"stream", "offset", "usage", "type"}};
    for (const pack::Element& element : pack.elements[declaration.elements])
        rows.push_back({std::to_string(element.stream), std::to_string(element.offset), pack::name_of(element),
                        std::string(pack::name_of(element.type))});
    return heading + format_table(rows, ">><<");
}

} // namespace

PackTotals totals_of(const pack::Pack& pack) {
    PackTotals totals;
    totals.bytes = pack.header.file_size;
    for (const pack::Model& model : pack.models) {
        const pack::Level& finest = pack.levels[model.levels.first];
        totals.triangles += finest.triangle_count;
        totals.vertices += finest.vertex_count;
        totals.parts += finest.parts.count;
    }
    return totals;
}

std::string info_text(const pack::Pack& pack, const std::optional<pack::Header>& compressed) {
    const pack::Header header = compressed.value_or(pack.header);
    std::string size = format_size(header.file_size);
    if (compressed)
        size += fmt::format(" compressed, {} unpacked", format_size(pack.header.file_size));
    std::string text = fmt::format("Pack format {}.{}, {}: ", header.major_version, header.minor_version, size);
    text += fmt::format("{}, {}, {}\n", counted(pack.models.size(), "model"),
                        counted(pack.vertex_buffers.size(), "vertex buffer"),
                        counted(pack.index_buffers.size(), "index buffer"));
    for (const pack::Model& model : pack.models)
        text += model_section(pack, model);
    text += materials_section(pack);
    text += textures_section(pack);
    for (Index declaration = 0; declaration < pack.declarations.size(); ++declaration)
        text += declaration_section(pack, declaration);
    return text;
}

} // namespace meshc
