// Binding points to joints, for the importers and for the stages that make new points.
#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"

namespace meshc {

/// One joint's weight on one point.
struct Influence {
    Index point;
    Index joint;
    float weight;
};

/// Sets the mesh's `joints` and `weights`. Each point keeps its `max_influences` largest weights, 0 to 4 of them,
/// renormalised; of equal ones, the lower joint comes first. Returns the largest fraction of a point's weight that was
/// dropped.
float bind_points(std::vector<Influence> influences, Mesh& mesh, Index max_influences = 4);

/// Warns if the fraction that `bind_points` returned is more than 1 %.
void warn_of_dropped_weights(float dropped_fraction, const std::string& object, Diagnostics& diagnostics);

/// The mesh's weights that are not 0, in order of point.
std::vector<Influence> influences_of(const Mesh& mesh);

inline bool is_skinned(const Mesh& mesh) {
    return find_channel(mesh.point_channels, ChannelKind::weights) != nullptr;
}

/// From the model's space into that of a mesh which these joints move; there must be one. If the nodes rest in the pose
/// that the mesh was bound in, every joint agrees on this. The first in the hierarchy decides.
Transform find_model_to_mesh(std::span<const Joint> joints, std::span<const Transform> frames);

/// Binds each point that has no weight wholly to `joint`, which is added to the rig if there is such a point.
void bind_unweighted_points(const Joint& joint, Mesh& mesh, Rig& rig);

} // namespace meshc
