#pragma once

#include "formats/pack/records.h"
#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// The bounds of these vertices of the mesh, once for each of its uses, in the space of the model's conventions.
std::vector<pack::Bounds> bounds_of(const CompiledMesh& mesh, std::span<const Index> vertices,
                                    std::uint32_t conventions);

Array<Vec3> corners_of(const Box& box);
pack::Bounds bounds_of(const Box& box);

/// Bounds that hold all of these.
pack::Bounds enclose(std::span<const pack::Bounds> all);

} // namespace meshc
