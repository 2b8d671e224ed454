#include "lib/inspect/labels.h"

#include "formats/packing/lookup.h"
#include "formats/packing/names.h"
#include "formats/packing/semantics.h"
#include "formats/support/assert.h"
#include "formats/support/text.h"

#include <fmt/format.h>

namespace meshc {

std::string quoted_name(const char* name) {
    return '"' + printable(name) + '"';
}

std::string name_of(const Channel& channel) {
    if (channel.kind == ChannelKind::morph_position)
        return fmt::format("morph{} position", channel.set);
    if (channel.kind == ChannelKind::morph_normal)
        return fmt::format("morph{} normal", channel.set);
    return pack::name_of(pack::semantic_of(channel.kind), channel.set);
}

const char* primitive_noun(Index corners_per_primitive) {
    MESHC_ASSERT(corners_per_primitive >= 1 && corners_per_primitive <= 3);
    switch (corners_per_primitive) {
    case 1: return "point";
    case 2: return "line";
    default: return "triangle";
    }
}

Index index_bits(const pack::Pack& pack, const pack::Part& part) {
    if (part.index_buffer == pack::none)
        return 0;
    return 8 * pack.index_buffers[part.index_buffer].index_size;
}

std::string copy_label(const pack::Pack& pack, Index material) {
    if (pack::split_from(pack, material) == pack::none)
        return {};
    return fmt::format("{} copy", pack::name_of(pack.materials[material].blend));
}

std::vector<std::string> material_flag_names(const pack::Material& material) {
    std::vector<std::string> names;
    if ((material.flags & pack::Material::two_sided) != 0)
        names.emplace_back("two-sided");
    if ((material.flags & pack::Material::unlit) != 0)
        names.emplace_back("unlit");
    if ((material.flags & pack::Material::vertex_colors) != 0)
        names.emplace_back("vertex colors");
    return names;
}

std::vector<std::string> model_flag_names(const pack::Model& model) {
    std::vector<std::string> names;
    if ((model.flags & pack::Model::right_handed) != 0)
        names.emplace_back("right-handed");
    if ((model.flags & pack::Model::flipped_winding) != 0)
        names.emplace_back("flipped winding");
    if ((model.flags & pack::Model::flipped_v) != 0)
        names.emplace_back("flipped V");
    return names;
}

} // namespace meshc
