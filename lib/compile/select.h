#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "lib/compile/settings.h"

namespace meshc {

/// Whether each node's name matches one of the patterns. A group, which has no faces, also matches all that is under
/// it.
std::vector<bool> match_nodes(const std::vector<Node>& nodes, const std::vector<std::string>& patterns);

/// Empties the objects that are not to be drawn. Their nodes stay, since they may have children.
/// Returns the reason if nothing is left to draw.
std::optional<std::string> select_objects(const Settings& settings, Scene& scene, Diagnostics& diagnostics);

/// Sets the `importance` channels that levels of detail respect. Objects that `--lod-keep` names get 1 at every point,
/// and painted weights are dropped without `--lod-weights`.
void set_lod_importance(const Settings& settings, Scene& scene);

/// Whether any object has a face, be it drawn or not.
bool has_faces(const Scene& scene);

} // namespace meshc
