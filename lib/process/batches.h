// Splitting a mesh into batches that fit a device's limits on vertices and bones.
#pragma once

#include "formats/pack/records.h"
#include "lib/process/indexed_mesh.h"

#include <memory>

namespace meshc {

/// The number of vertices that 16-bit indices reach on every device: some refuse the index 0xFFFF.
inline constexpr Index max_16_bit_vertices = 65535;

struct Draw {
    Index level = 0;
    Index material = 0;
    pack::Primitive primitive = pack::Primitive::triangle_list;
    /// Indices into the batch's vertices; levels may share them. Null draws all the batch's vertices in order.
    std::shared_ptr<Array<Index>> indices{};
    Index triangle_count = 0; ///< Excludes degenerate triangles.
};

/// A range of a vertex buffer, and the draws that use it with one base vertex.
struct Batch {
    Array<Index> vertices; ///< Indices into the mesh's pool, in order of first use, which is best for vertex fetch.
    std::vector<Draw> draws;
    std::vector<Index> palette{}; ///< The joints that its vertices use, ascending.
};

/// The maximum counts in one batch.
struct BatchLimits {
    Index vertices = no_index;
    Index bones = no_index;
};

bool has_morphs(const Vertices& vertices);

/// Moves the blocks out of `mesh` into list draws, in batches within both limits. A mesh that has morphs, or too many
/// vertices for 16-bit indices, gets separate batches for each material, so that small parts stay small.
/// Throws an Error if a single primitive has too many bones.
std::vector<Batch> make_batches(IndexedMesh& mesh, BatchLimits limits);

/// Sets the batch's palette. `vertices` is the mesh's pool.
void fill_palette(const Vertices& vertices, Batch& batch);

} // namespace meshc
