#pragma once

#include "formats/pack/records.h"
#include "lib/process/indexed_mesh.h"

#include <memory>

namespace meshc {

/// The most vertices that 16-bit indices reach on every device: some refuse the index 0xFFFF.
inline constexpr Index max_16_bit_vertices = 65535;

struct Draw {
    Index level = 0;
    Index material = 0;
    pack::Primitive primitive = pack::Primitive::triangle_list;
    /// They count from the start of the batch, and levels may share them. Null draws all its vertices in order.
    std::shared_ptr<Array<Index>> indices{};
    Index triangle_count = 0; ///< Those that are seen.
};

/// A run of a vertex buffer, and the draws that use it with one base vertex.
struct Batch {
    Array<Index> vertices; ///< From the mesh's pool, in order of first use, which is the best order to fetch them in.
    std::vector<Draw> draws;
    std::vector<Index> palette{}; ///< The joints that its vertices use, rising.
};

struct BatchLimits {
    Index vertices = no_index;
    Index bones = no_index;
};

/// Takes the blocks out of `mesh`, as lists in batches within both limits. A mesh that has morphs, or that 16-bit
/// indices cannot reach, has batches for each material, so that small parts stay small.
/// Throws an Error for a primitive that has too many bones by itself.
std::vector<Batch> make_batches(IndexedMesh& mesh, BatchLimits limits);

void fill_palette(const Vertices& vertices, Batch& batch);

} // namespace meshc
