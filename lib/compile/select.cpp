#include "lib/compile/select.h"

#include "formats/support/text.h"

namespace meshc {

std::vector<bool> match_nodes(const std::vector<Node>& nodes, const std::vector<std::string>& patterns) {
    std::vector<bool> matches(nodes.size()), passes_on(nodes.size());
    for (Index index = 0; index < nodes.size(); ++index) {
        const Node& node = nodes[index];
        const bool named = matches_any_wildcards(patterns, node.name),
                   inherits = node.parent != no_index && passes_on[node.parent];
        matches[index] = named || inherits;
        passes_on[index] = inherits || (named && node.objects.empty());
    }
    return matches;
}

std::optional<std::string> select_objects(const Settings& settings, Scene& scene, Diagnostics& diagnostics) {
    for (Node& node : scene.nodes)
        std::erase_if(node.objects, [&](Index object) { return scene.objects[object].mesh.face_count() == 0; });
    const std::vector<bool> included = match_nodes(scene.nodes, settings.include),
                            excluded = match_nodes(scene.nodes, settings.exclude);

    std::vector<bool> drawn(scene.objects.size());
    Index kept = 0, filtered = 0, hidden = 0, rigging = 0;
    for (Index index = 0; index < scene.nodes.size(); ++index) {
        Node& node = scene.nodes[index];
        Index& fate = excluded[index] || (!settings.include.empty() && !included[index]) ? filtered
                      : !node.visible && !settings.include_hidden                        ? hidden
                      : node.is_rigging && !included[index]                              ? rigging
                                                                                         : kept;
        fate += node.objects.empty() ? 0 : 1;
        if (&fate != &kept)
            node.objects.clear();
        for (const Index object : node.objects)
            drawn[object] = true;
    }
    for (Index object = 0; object < drawn.size(); ++object)
        if (!drawn[object])
            scene.objects[object] = {};

    if (rigging > 0)
        diagnostics.note("rigging-left-out",
                         fmt::format("left out {} named bone:, anchor or MCS:; --include '*' keeps them",
                                     counted(rigging, "rigging object")));
    if (kept > 0)
        return std::nullopt;
    if (hidden > 0)
        return fmt::format("all faces are in {}; pass --include-hidden to keep them", counted(hidden, "hidden object"));
    return filtered > 0  ? "--include and --exclude leave no object"
           : rigging > 0 ? "the model has only rigging"
                         : "the model has no faces";
}

void settle_importance(const Settings& settings, Scene& scene) {
    if (!settings.lod_weights)
        for (Object& object : scene.objects)
            erase_channels(object.mesh.point_channels, {ChannelKind::importance});
    const std::vector<bool> kept = match_nodes(scene.nodes, settings.lod_keep);
    for (Index node = 0; node < kept.size(); ++node) {
        for (const Index object : kept[node] ? scene.nodes[node].objects : std::vector<Index>{}) {
            Mesh& mesh = scene.objects[object].mesh;
            ensure_channel(mesh.point_channels, ChannelKind::importance, 0, 0).values.assign(mesh.points.size(), 1);
        }
    }
}

} // namespace meshc
