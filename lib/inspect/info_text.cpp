#include "lib/inspect/info.h"

#include "formats/packing/lookup.h"
#include "formats/packing/names.h"
#include "formats/support/diagnostics.h"
#include "formats/support/text.h"
#include "lib/inspect/table.h"

#include <set>

namespace meshc {
namespace {

constexpr Index most_parts_listed = 40;

/// `names` starts with that of the lowest bit.
std::vector<std::string> flag_names(std::uint32_t flags, std::initializer_list<const char*> names) {
    std::vector<std::string> set;
    for (const char* name : names)
        if ((std::exchange(flags, flags >> 1) & 1) != 0)
            set.emplace_back(name);
    return set;
}

std::string format_point(const pack::Float3& point) {
    return fmt::format("({:.6g}, {:.6g}, {:.6g})", point[0], point[1], point[2]);
}

std::string describe_levels(const pack::Pack& pack, const pack::Model& model) {
    std::vector<Row> rows{{"level", "triangles", "vertices", "parts", "error"}};
    for (const pack::Level& level : pack.levels[model.levels])
        rows.push_back({std::to_string(rows.size() - 1), with_commas(level.triangle_count),
                        with_commas(level.vertex_count), with_commas(level.parts.count),
                        fmt::format("{:.3g}", level.error)});
    return format_table(rows, ">>>>>");
}

std::string describe_parts(const pack::Pack& pack, const pack::Model& model) {
    const pack::Range parts = pack.levels[model.levels.first].parts;
    std::vector<Row> rows{{"part", "node", "material", "count", "primitive", "indices"}};
    for (const pack::Part& part : pack.parts[pack::Range{parts.first, std::min(parts.count, most_parts_listed)}])
        rows.push_back({std::to_string(rows.size() - 1), pack::part_name(pack, model, part),
                        pack.text(pack.materials[part.material].name), with_commas(part.primitive_count),
                        std::string(pack::name_of(part.primitive)),
                        part.index_buffer == pack::none
                            ? "none"
                            : fmt::format("{}-bit", 8 * pack.index_buffers[part.index_buffer].index_size)});
    const std::string rest = parts.count > most_parts_listed ? fmt::format("  and {} more; --json lists them all\n",
                                                                           parts.count - most_parts_listed)
                                                             : "";
    return parts.count == 0 ? "" : "\n" + format_table(rows, "><<><<") + rest;
}

/// Only if some attribute is not stored as it is.
std::string describe_attributes(const pack::Pack& pack, const pack::Model& model) {
    std::vector<Row> rows{{"attribute", "element", "scale", "offset", "error"}};
    bool all_exact = true;
    for (const pack::Attribute& attribute : pack.attributes[model.attributes]) {
        const auto list = [&](const pack::Float4& values) {
            std::vector<std::string> numbers;
            for (const float value : std::span(values).first(attribute.component_count))
                numbers.push_back(fmt::format("{:.7g}", value));
            return join(numbers, " ");
        };
        rows.push_back(
            {pack::name_of(attribute.semantic, attribute.set),
             fmt::format("{}{}.{}", pack::name_of(attribute.usage), attribute.usage_index,
                         std::string_view("xyzw").substr(attribute.first_component, attribute.component_count)),
             list(attribute.scale), list(attribute.offset), fmt::format("{:.3g}", attribute.error)});
        all_exact &=
            attribute.error == 0 && attribute.first_component == 0 && attribute.scale == pack::Float4{1, 1, 1, 1};
    }
    return all_exact ? "" : "\n" + format_table(rows, "<<<<>");
}

std::string describe_traits(const pack::Pack& pack, const pack::Model& model) {
    std::vector<std::string> traits = model_flag_names(model);
    for (const pack::Variant& variant : pack.variants[model.variants])
        traits.push_back(fmt::format("variant \"{}\"", printable(pack.text(variant.name))));
    return traits.empty() ? "" : "  " + join(traits, ", ") + "\n";
}

std::string describe_rig(const pack::Pack& pack, const pack::Model& model) {
    std::set<Index> bones;
    Index most_bones = 0;
    for (const pack::Part& part : pack.parts[pack.levels[model.levels.first].parts]) {
        most_bones = std::max(most_bones, part.joints.count);
        for (const pack::Joint& joint : pack.joints[part.joints])
            bones.insert(joint.node);
    }
    std::vector<std::string> morphs;
    for (const pack::Morph& morph : pack.morphs[model.morphs])
        morphs.push_back(printable(pack.text(morph.name)));
    std::vector<Row> clips{{"clip", "seconds", "tracks"}};
    for (const pack::Clip& clip : pack.clips[model.clips])
        clips.push_back({pack.text(clip.name), fmt::format("{:.2f}", clip.duration), with_commas(clip.tracks.count)});
    return (bones.empty() ? ""
                          : fmt::format("\n  {}, at most {} a draw\n", counted(bones.size(), "bone"), most_bones)) +
           (morphs.empty() ? "" : "\n  morphs: " + join(morphs, ", ") + "\n") +
           (model.clips.count == 0 ? "" : "\n" + format_table(clips, "<>>"));
}

std::string model_section(const pack::Pack& pack, const pack::Model& model) {
    return fmt::format("\nModel \"{}\": {}, from {} to {}\n", printable(pack.text(model.name)),
                       counted(model.nodes.count, "node"), format_point(model.bounds.min),
                       format_point(model.bounds.max)) +
           describe_traits(pack, model) + describe_levels(pack, model) + describe_parts(pack, model) +
           describe_attributes(pack, model) + describe_rig(pack, model);
}

std::string describe_materials(const pack::Pack& pack) {
    std::vector<Row> rows{{"name", "diffuse", "drawn as", "textures"}};
    for (const pack::Material& material : pack.materials) {
        const pack::Float4& color = material.lighting.diffuse;
        std::vector<std::string> traits = material_flag_names(material), textures;
        traits.emplace(traits.begin(), pack::name_of(material.blend));
        for (const pack::TextureSlot& slot : pack.slots[material.slots])
            textures.push_back(
                fmt::format("{} {}", pack::name_of(slot.role), pack.text(pack.textures[slot.texture].name)));
        rows.push_back({pack.text(material.name),
                        fmt::format("{:.2f} {:.2f} {:.2f} {:.2f}", color[0], color[1], color[2], color[3]),
                        join(traits, ", "), join(textures, ", ")});
    }
    return pack.materials.empty() ? "" : "\nMaterials\n" + format_table(rows, "<<<<");
}

std::string describe_textures(const pack::Pack& pack) {
    std::vector<Row> rows{{"name", "storage", "format", "texels", "mips", "size"}};
    for (const pack::Texture& texture : pack.textures) {
        rows.push_back({pack.text(texture.name), std::string(pack::name_of(texture.storage))});
        if (texture.storage != pack::TextureStorage::named)
            append(rows.back(),
                   Row{std::string(pack::name_of(texture.format)),
                       fmt::format("{} x {}", texture.width, texture.height), std::to_string(texture.mip_count),
                       texture.size > 0 ? format_size(texture.size) : ""});
    }
    return pack.textures.empty() ? "" : "\nTextures\n" + format_table(rows, "<<<>>>");
}

std::string describe_declaration(const pack::Pack& pack, Index index) {
    const pack::Declaration& declaration = pack.declarations[index];
    std::vector<std::string> strides;
    for (Index stream = 0; stream < declaration.stream_count; ++stream)
        strides.push_back(std::to_string(declaration.strides[stream]));
    std::vector<Row> rows{{"stream", "offset", "usage", "type"}};
    for (const pack::Element& element : pack.elements[declaration.elements])
        rows.push_back({std::to_string(element.stream), std::to_string(element.offset), pack::name_of(element),
                        std::string(pack::name_of(element.type))});
    return fmt::format("\nDeclaration {}: {} bytes a vertex, {}\n", index, join(strides, " + "),
                       declaration.fvf != 0 ? fmt::format("FVF 0x{:03X}", declaration.fvf) : "no FVF") +
           format_table(rows, ">><<");
}

} // namespace

PackTotals totals_of(const pack::Pack& pack) {
    PackTotals totals;
    totals.bytes = pack.header.file_size;
    for (const pack::Model& model : pack.models) {
        const pack::Level& level = pack.levels[model.levels.first];
        totals.triangles += level.triangle_count;
        totals.vertices += level.vertex_count;
        totals.parts += level.parts.count;
    }
    return totals;
}

std::vector<std::string> material_flag_names(const pack::Material& material) {
    return flag_names(material.flags, {"two-sided", "unlit", "vertex colors"});
}

std::vector<std::string> model_flag_names(const pack::Model& model) {
    return flag_names(model.flags, {"right-handed", "flipped winding", "flipped V"});
}

std::string info_text(const pack::Pack& pack) {
    std::string text = fmt::format(
        "Pack format {}.{}, {}: {}, {}, {}\n", pack.header.major_version, pack.header.minor_version,
        format_size(pack.header.file_size), counted(pack.models.size(), "model"),
        counted(pack.vertex_buffers.size(), "vertex buffer"), counted(pack.index_buffers.size(), "index buffer"));
    for (const pack::Model& model : pack.models)
        text += model_section(pack, model);
    text += describe_materials(pack) + describe_textures(pack);
    for (Index declaration = 0; declaration < pack.declarations.size(); ++declaration)
        text += describe_declaration(pack, declaration);
    return text;
}

} // namespace meshc
