#include "lib/process/blocks.h"

#include "lib/process/triangulate.h"

#include <map>

namespace meshc {
namespace {

/// Calls `visit(material, begin, end)` for each run of faces with one material, with its range of triangles.
template <class Visit>
void for_each_run(const Mesh& mesh, const Visit& visit) {
    for (Index begin = 0, end = 0; begin < mesh.face_count(); begin = end) {
        while (end < mesh.face_count() && mesh.face_materials[end] == mesh.face_materials[begin])
            ++end;
        visit(mesh.face_materials[begin], first_triangle(mesh, begin), first_triangle(mesh, end));
    }
}

} // namespace

Blocks group_by_material(const Mesh& mesh, std::span<const Index> triangles, const Deduplicated& deduplicated) {
    struct Filling {
        Array<Index> indices;
        std::size_t most = 0;
        std::size_t filled = 0;
    };
    std::map<Index, Filling> fillings;
    for_each_run(mesh, [&](Index material, Index begin, Index end) {
        fillings[material].most += std::size_t{3} * (end - begin);
    });

    const Array<Index>& vertices = deduplicated.corner_vertices;
    const Array<Vec3>& positions = deduplicated.vertices.positions;
    for_each_run(mesh, [&](Index material, std::size_t begin, std::size_t end) {
        Filling& filling = fillings[material];
        filling.indices.resize(filling.most);
        for (std::size_t at = 3 * begin; at < 3 * end; at += 3) {
            const Index a = vertices[triangles[at]], b = vertices[triangles[at + 1]], c = vertices[triangles[at + 2]];
            if (are_apart(positions[a], positions[b], positions[c]))
                for (const Index vertex : {a, b, c})
                    filling.indices[filling.filled++] = vertex;
        }
    });

    Blocks blocks;
    for (auto& [material, filling] : fillings) {
        filling.indices.resize(filling.filled);
        if (filling.filled > 0)
            blocks.push_back({material, std::move(filling.indices)});
    }
    return blocks;
}

Blocks group_loose_by_material(const Mesh& mesh, const Deduplicated& deduplicated) {
    std::map<Index, Array<Index>> by_material;
    for (Index face = 0; face < mesh.face_count(); ++face)
        append(by_material[mesh.face_materials[face]],
               std::span(deduplicated.corner_vertices).subspan(mesh.face_starts[face], mesh.face_size(face)));
    Blocks blocks;
    for (auto& [material, indices] : by_material)
        blocks.push_back({material, std::move(indices)});
    return blocks;
}

} // namespace meshc
