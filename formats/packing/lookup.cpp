#include "formats/packing/lookup.h"

#include "formats/support/diagnostics.h"

namespace meshc::pack {

const char* part_name(const Pack& pack, const Model& model, const Part& part) {
    if (part.node == none)
        return pack.text(model.name);
    const Node& node = pack.nodes[model.nodes][part.node];
    return pack.text(node.name);
}

const Level& level_of(const Pack& pack, const Model& model, std::uint32_t level) {
    if (level >= model.levels.count)
        throw UsageError("no-such-level",
                         fmt::format("model \"{}\" has no level {}: it has {}, numbered from 0; "
                                     "build it with --lod for more",
                                     pack.text(model.name), level, counted(model.levels.count, "level")));
    return pack.levels[model.levels][level];
}

} // namespace meshc::pack
