#include "lib/compile/assemble/draws.h"

#include "lib/process/order.h"
#include "lib/process/primitives.h"

namespace meshc {
namespace {

void order_blocks(const Settings& settings, std::span<const CompiledMaterial> materials, IndexedMesh& mesh) {
    for (const pack::Blend blend : {pack::Blend::opaque, pack::Blend::masked}) {
        std::vector<Block*> blocks;
        for (MeshLevel& level : mesh.levels)
            for (Block& block : level.blocks)
                if (materials[block.material].record.blend == blend)
                    blocks.push_back(&block);
        order_for_cache(blocks, mesh.vertices.positions,
                        {settings.primitive == Topology::strip, settings.overdraw && blend == pack::Blend::opaque});
    }
}

/// Copies the batches of level 0 for each level that only moves its vertices.
void add_moved_levels(const IndexedMesh& mesh, std::vector<Batch>& batches) {
    const std::size_t unmoved = batches.size();
    for (Index level = 1; level < mesh.levels.size(); ++level) {
        const Array<Index>& moved = mesh.levels[level].moved;
        for (std::size_t original = 0; original < unmoved && !moved.empty(); ++original) {
            Batch copy = batches[original];
            std::erase_if(copy.draws, [](const Draw& draw) { return draw.level > 0; });
            for (Index& vertex : copy.vertices)
                vertex = vertex < moved.size() ? moved[vertex] : vertex;
            for (Draw& draw : copy.draws)
                draw.level = level;
            count_triangles(copy, mesh.vertices.positions);
            if (!copy.draws.empty())
                batches.push_back(std::move(copy));
        }
    }
}

} // namespace

std::vector<Batch> make_draws(const Settings& settings, std::span<const CompiledMaterial> materials,
                              IndexedMesh& mesh) {
    for (Block& block : mesh.levels.empty() ? std::span<Block>{} : mesh.levels[0].blocks)
        block.keeps_order = materials[block.material].record.blend == pack::Blend::blended;
    if (mesh.corners_per_primitive == 3)
        order_blocks(settings, materials, mesh);
    const pack::DeviceLimits limits = settings.device_limits();
    const bool indexed = settings.indexed && mesh.corners_per_primitive > 1; // Direct3D cannot draw indexed points.
    const Index most_vertices =
        std::min(limits.max_vertex_index + 1, settings.index == IndexWidth::bits_16 ? max_16_bit_vertices : no_index);
    const Index most_primitives = std::min(
        limits.max_primitive_count, indexed ? no_index : (limits.max_vertex_index + 1) / mesh.corners_per_primitive);

    std::vector<Batch> batches;
    for (Batch& batch :
         make_batches(mesh, {indexed ? most_vertices : no_index, settings.max_bones.value_or(limits.max_bones)})) {
        for (Draw& draw : batch.draws) {
            if (settings.flip_winding)
                flip_winding(draw);
            if (settings.primitive == Topology::strip)
                make_strip(draw, count_of(batch.vertices),
                           materials[draw.material].record.blend == pack::Blend::blended);
        }
        const std::size_t whole_draws = batch.draws.size();
        cut_draws(batch, most_primitives);
        if (batch.draws.size() > whole_draws)
            count_triangles(batch, mesh.vertices.positions);
        if (indexed)
            batches.push_back(std::move(batch));
        else
            append(batches, without_indices(batch));
    }
    add_moved_levels(mesh, batches);
    for (Batch& batch : batches)
        fill_palette(mesh.vertices, batch);
    mesh.levels.clear();
    return batches;
}

void repeat_in_levels(Index first, Index last, std::vector<Batch>& batches) {
    for (Batch& batch : batches) {
        for (Draw draw : std::exchange(batch.draws, {})) {
            if (draw.level > 0)
                batch.draws.push_back(draw);
            else
                for (draw.level = first; draw.level <= last; ++draw.level)
                    batch.draws.push_back(draw);
        }
    }
}

} // namespace meshc
