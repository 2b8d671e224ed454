#pragma once

#include "formats/obj/materials.h"
#include "formats/support/renumbering.h"

namespace meshc::obj {

/// Makes objects from the groups of one document.
class ObjectBuilder {
public:
    ObjectBuilder(const VertexLists& lists, std::span<const MaterialUse> materials, Diagnostics& diagnostics);

    /// The object has the faces of `runs` in order, and only the points that they use, which must be usable.
    Object build(std::span<const Run> runs, std::string_view name);

private:
    void add_faces(std::span<const Run> runs, Mesh& mesh) const;
    Array<Index> add_corners(std::span<const Run> runs, Mesh& mesh);
    void add_channels(std::span<const Run> runs, std::span<const Index> used_points, Mesh& mesh) const;

    const VertexLists& lists_;
    std::span<const MaterialUse> materials_;
    Diagnostics& diagnostics_;
    Renumbering local_points_; ///< From the file's points to those of the object being built.
};

/// Takes out the faces that use a point that is not usable. Returns how many there were.
Index remove_unusable_faces(const VertexLists& lists, std::vector<Run>& runs);

} // namespace meshc::obj
