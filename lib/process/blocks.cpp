#include "lib/process/blocks.h"

#include "formats/support/assert.h"
#include "formats/support/system/parallel.h"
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

/// Replaces each corner with its vertex. A triangle that has two vertices in one place starts with `no_index` instead.
/// Returns whether there is any such triangle.
bool convert_to_vertices(const Deduplicated& deduplicated, std::span<Index> triangles) {
    const Array<Index>& corner_vertices = deduplicated.corner_vertices;
    const Array<Vec3>& positions = deduplicated.vertices.positions;
    std::atomic<bool> has_degenerates = false;
    parallel_for(triangles.size() / 3, [&](std::size_t triangle) {
        Index* const corners = &triangles[3 * triangle];
        const Index a = corner_vertices[corners[0]];
        const Index b = corner_vertices[corners[1]];
        const Index c = corner_vertices[corners[2]];
        corners[0] = a;
        corners[1] = b;
        corners[2] = c;
        if (!are_distinct(positions[a], positions[b], positions[c])) {
            corners[0] = no_index;
            has_degenerates = true;
        }
    });
    return has_degenerates;
}

void remove_marked_triangles(Array<Index>& indices) {
    std::size_t count = 0;
    for (std::size_t first = 0; first < indices.size(); first += 3) {
        if (indices[first] == no_index)
            continue;
        for (std::size_t corner = 0; corner < 3; ++corner)
            indices[count + corner] = indices[first + corner];
        count += 3;
    }
    indices.resize(count);
}

Blocks split_by_material(const Mesh& mesh, Array<Index> indices) {
    std::map<Index, std::size_t> sizes;
    for_each_material_run(
        mesh, [&](Index material, std::size_t begin, std::size_t end) { sizes[material] += 3 * (end - begin); });
    Blocks blocks;
    if (sizes.size() == 1) {
        blocks.push_back({.material = sizes.begin()->first, .indices = std::move(indices)});
        return blocks;
    }

    std::map<Index, Array<Index>> by_material;
    for (const auto& [material, size] : sizes)
        by_material[material].reserve(size);
    for_each_material_run(mesh, [&](Index material, std::size_t begin, std::size_t end) {
        append(by_material[material], std::span(indices).subspan(3 * begin, 3 * (end - begin)));
    });
    for (auto& [material, own_indices] : by_material)
        blocks.push_back({.material = material, .indices = std::move(own_indices)});
    return blocks;
}

} // namespace

Blocks group_by_material(const Mesh& mesh, Array<Index> triangles, const Deduplicated& deduplicated) {
    MESHC_ASSERT(triangles.size() == std::size_t{3} * first_triangle(mesh, mesh.face_count()));
    MESHC_ASSERT(deduplicated.corner_vertices.size() == mesh.corner_count());

    const bool has_degenerates = convert_to_vertices(deduplicated, triangles);
    Blocks blocks = split_by_material(mesh, std::move(triangles));
    if (has_degenerates) {
        for (Block& block : blocks)
            remove_marked_triangles(block.indices);
        std::erase_if(blocks, [](const Block& block) { return block.indices.empty(); });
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
