// A skinned vertex is a weighted mean of the positions that its joints would each give it. So it lies within the
// convex hull of the joints' boxes, where each box contains the vertices that its joint influences and moves with it.
#pragma once

#include "lib/compile/assemble/compiled_model.h"

#include <map>

namespace meshc {

/// Points that move with each node, in its space. The key `no_index` has those that never move.
using HullPoints = std::map<Index, std::vector<Vec3>>;

/// Points whose convex hull contains the model in any pose: the corners of a box for each use of each rigid mesh, and
/// of one for each joint.
class NodeHulls {
public:
    /// `rest_frames` take each node into model space. Both must outlive this object.
    NodeHulls(const CompiledModel& model, std::span<const Transform> rest_frames);

    /// With every morph at its rest weight.
    const HullPoints& at_rest() const { return rest_points_; }

    /// The further points that the clip's morph weights need. It visits only the vertices that those morphs move.
    HullPoints morphed_by(const Clip& clip) const;

private:
    /// The vertices of one mesh that one morph moves.
    struct MovedVertices {
        Index mesh;
        std::span<const Vec3> offsets; ///< For each vertex of the mesh.
        Array<Index> vertices{};
    };

    struct Boxes {
        std::map<Index, Box> rigid_meshes;
        std::map<Index, Box> joints;
    };

    void read_morphs(Index mesh);
    /// Adds `box_of(vertex)` to the box of the mesh, or of every joint that the vertex names.
    template <class BoxOf>
    void add_vertices(Index mesh, std::span<const Index> vertices, const BoxOf& box_of, Boxes& boxes) const;
    HullPoints corners_by_node(const Boxes& boxes) const;

    const CompiledModel& model_;
    std::span<const Transform> rest_frames_;
    std::vector<Array<Vec3>> rest_positions_;       ///< By mesh: with the morphs at their rest weights.
    std::vector<std::vector<MovedVertices>> moved_; ///< By morph.
    HullPoints rest_points_;
};

} // namespace meshc
