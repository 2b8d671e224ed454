#include "formats/packing/lookup.h"

#include "formats/support/diagnostics.h"
#include "formats/support/text.h"

#include <set>

namespace meshc::pack {

const char* part_name(const Pack& pack, const Model& model, const Part& part) {
    if (part.node == none)
        return pack.text(model.name);
    const Node& node = pack.nodes[model.nodes][part.node];
    return pack.text(node.name);
}

Filter slot_filter(const Pack& pack, std::uint32_t slot) {
    return pack.samplers.empty() ? Filter::linear : pack.samplers[slot].filter;
}

std::uint32_t source_number(const Pack& pack, std::uint32_t material) {
    return pack.splits.empty() ? none : pack.splits[material].source_number;
}

std::uint32_t split_from(const Pack& pack, std::uint32_t material) {
    const std::uint32_t original = pack.original_material(material);
    return original != material ? original : none;
}

const Level& level_of(const Pack& pack, const Model& model, std::uint32_t level) {
    if (level >= model.levels.count)
        throw UsageError("no-such-level",
                         fmt::format("model \"{}\" has no level {}: it has {}, numbered from 0; "
                                     "build it with --lod for more",
                                     pack.text(model.name), level, counted(model.levels.count, "level")));
    return pack.levels[model.levels][level];
}

void reject_name(std::string_view option, std::string_view wanted, const std::vector<std::string>& names) {
    std::vector<std::string> choices;
    std::set<std::string_view> listed;
    for (const std::string& name : names)
        if (listed.insert(name).second)
            choices.push_back(fmt::format("\"{}\"", name));
    throw UsageError("bad-option", fmt::format("--{} {}: the pack has {}", option, wanted,
                                               choices.empty() ? "none" : join(choices, ", ")));
}

std::vector<const Clip*> clips_named(const Pack& pack, std::string_view wanted) {
    std::vector<const Clip*> clips;
    bool is_found = false;
    for (const Model& model : pack.models) {
        clips.push_back(find_record(pack, pack.clips[model.clips], wanted));
        is_found = is_found || clips.back() != nullptr;
    }
    if (!is_found)
        reject_name("clip", wanted, names_of(pack, pack.clips));
    return clips;
}

} // namespace meshc::pack
