// Binding points to joints, for the importers and for the stages that make new points.
#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"

namespace meshc {

struct Influence {
    Index point;
    Index joint;
    float weight;
};

/// Gives each point its `most` largest weights, renormalised, and of equal ones the lower joint first. Returns the
/// largest share of a point's weight that was dropped.
float bind_points(std::vector<Influence> influences, Mesh& mesh, Index most = 4);

/// For what `bind_points` returned.
void warn_of_dropped_weights(float share, const std::string& object, Diagnostics& diagnostics);

/// The weights that are not 0.
std::vector<Influence> influences_of(const Mesh& mesh);

inline bool is_skinned(const Mesh& mesh) {
    return find_channel(mesh.point_channels, ChannelKind::weights) != nullptr;
}

/// Binds each point that has no weight wholly to `joint`, which is added to the rig if there is such a point.
void bind_loose_points(const Joint& joint, Mesh& mesh, Rig& rig);

} // namespace meshc
