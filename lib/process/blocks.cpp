#include "lib/process/blocks.h"

#include "formats/support/assert.h"
#include "lib/process/triangulate.h"

#include <map>

namespace meshc {
namespace {

/// Calls `visit(material, begin, end)` for each run of faces with one material, with the run's range of triangles.
template <class Visit>
void for_each_material_run(const Mesh& mesh, const Visit& visit) {
    Index begin = 0;
    while (begin < mesh.face_count()) {
        const Index material = mesh.face_materials[begin];
        Index end = begin + 1;
        while (end < mesh.face_count() && mesh.face_materials[end] == material)
            ++end;
        visit(material, first_triangle(mesh, begin), first_triangle(mesh, end));
        begin = end;
    }
}

/// A block's indices while they are written. They are allocated once, with room for degenerate triangles too.
struct PartialBlock {
    Array<Index> indices;
    std::size_t capacity = 0;
    std::size_t count = 0;
};

} // namespace

Blocks group_by_material(const Mesh& mesh, std::span<const Index> triangles, const Deduplicated& deduplicated) {
    MESHC_ASSERT(triangles.size() == std::size_t{3} * first_triangle(mesh, mesh.face_count()));
    MESHC_ASSERT(deduplicated.corner_vertices.size() == mesh.corner_count());

    std::map<Index, PartialBlock> by_material;
    for_each_material_run(mesh, [&](Index material, std::size_t begin, std::size_t end) {
        by_material[material].capacity += 3 * (end - begin);
    });
    for (auto& [material, block] : by_material)
        block.indices.resize(block.capacity);

    const Array<Index>& corner_vertices = deduplicated.corner_vertices;
    const Array<Vec3>& positions = deduplicated.vertices.positions;
    for_each_material_run(mesh, [&](Index material, std::size_t begin, std::size_t end) {
        PartialBlock& block = by_material[material];
        for (std::size_t triangle = begin; triangle < end; ++triangle) {
            const Index a = corner_vertices[triangles[3 * triangle]];
            const Index b = corner_vertices[triangles[3 * triangle + 1]];
            const Index c = corner_vertices[triangles[3 * triangle + 2]];
            if (!are_distinct(positions[a], positions[b], positions[c]))
                continue;
            block.indices[block.count] = a;
            block.indices[block.count + 1] = b;
            block.indices[block.count + 2] = c;
            block.count += 3;
        }
    });

    Blocks blocks;
    for (auto& [material, block] : by_material) {
        if (block.count == 0)
            continue;
        block.indices.resize(block.count);
        blocks.push_back({.material = material, .indices = std::move(block.indices)});
    }
    return blocks;
}

Blocks group_loose_by_material(const Mesh& mesh, const Deduplicated& deduplicated) {
    MESHC_ASSERT(mesh.corner_count() == mesh.face_count() * mesh.corners_per_primitive());
    MESHC_ASSERT(deduplicated.corner_vertices.size() == mesh.corner_count());

    const std::span<const Index> corner_vertices = deduplicated.corner_vertices;
    std::map<Index, Array<Index>> by_material;
    for (Index face = 0; face < mesh.face_count(); ++face) {
        Array<Index>& indices = by_material[mesh.face_materials[face]];
        append(indices, corner_vertices.subspan(mesh.face_starts[face], mesh.face_size(face)));
    }

    Blocks blocks;
    for (auto& [material, indices] : by_material)
        blocks.push_back({.material = material, .indices = std::move(indices)});
    return blocks;
}

} // namespace meshc
