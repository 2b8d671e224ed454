#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "lib/compile/settings.h"

namespace meshc {

/// Whether each node's name matches one of the patterns. A group, which has no faces, also matches all that is under
/// it.
std::vector<bool> match_nodes(const std::vector<Node>& nodes, const std::vector<std::string>& patterns);

/// Empties the objects that are not to be drawn. Their nodes stay, since others may hang from them.
/// Gives the reason if that leaves no polygon, else nothing.
std::optional<std::string> select_objects(const Settings& settings, Scene& scene, Diagnostics& diagnostics);

/// Leaves the objects with the `importance` that levels of detail are to respect: 1 all over those that `--lod-keep`
/// names, and the painted weights only with `--lod-weights`.
void settle_importance(const Settings& settings, Scene& scene);

} // namespace meshc
