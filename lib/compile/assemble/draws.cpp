#include "lib/compile/assemble/draws.h"

#include "lib/process/morph_noise.h"
#include "lib/process/morph_split.h"
#include "lib/process/order.h"
#include "lib/process/primitives.h"

#include <numeric>

namespace meshc {
namespace {

bool is_blended(const CompiledMaterial& material) {
    return material.record.blend == pack::Blend::blended;
}

void keep_order_of_blended_blocks(std::span<const CompiledMaterial> materials, IndexedMesh& mesh) {
    if (mesh.levels.empty())
        return;
    for (Block& block : mesh.levels[0].blocks) {
        MESHC_ASSERT(block.material < materials.size());
        block.keeps_order = is_blended(materials[block.material]);
    }
}

OrderMethod order_method(const Settings& settings) {
    if (settings.primitive == Topology::strip)
        return OrderMethod::strips;
    return settings.cache_order == CacheOrder::fifo ? OrderMethod::fifo : OrderMethod::adaptive;
}

/// Optimises the triangle order of every block that is not blended.
void order_blocks(const Settings& settings, std::span<const CompiledMaterial> materials, IndexedMesh& mesh) {
    for (const pack::Blend blend : {pack::Blend::opaque, pack::Blend::masked}) {
        std::vector<Block*> blocks;
        for (MeshLevel& level : mesh.levels)
            for (Block& block : level.blocks)
                if (materials[block.material].record.blend == blend)
                    blocks.push_back(&block);
        const OrderGoals goals{.method = order_method(settings),
                               .less_overdraw = settings.overdraw && blend == pack::Blend::opaque};
        order_for_cache(blocks, mesh.vertices.positions, goals);
    }
}

/// What the settings and the device allow one mesh's draws.
struct DrawRules {
    bool indexed = true;
    BatchLimits batch_limits;
    Index max_primitives = 0; ///< In one draw.
};

DrawRules draw_rules(const Settings& settings, Index corners_per_primitive) {
    const pack::DeviceLimits device = settings.device_limits();
    const Index max_vertices = device.max_vertex_index + 1;
    DrawRules rules;
    rules.indexed = settings.indexed && corners_per_primitive > 1; // Direct3D cannot draw indexed points.
    rules.batch_limits.bones = settings.max_bones.value_or(device.max_bones);
    rules.max_primitives = device.max_primitive_count;
    if (!rules.indexed) // Each corner becomes a vertex, and each draw a batch.
        rules.max_primitives = std::min(rules.max_primitives, max_vertices / corners_per_primitive);
    else if (settings.index == IndexWidth::bits_16)
        rules.batch_limits.vertices = std::min(max_vertices, max_16_bit_vertices);
    else
        rules.batch_limits.vertices = max_vertices;
    return rules;
}

/// Batches within the limits, split further where that makes their morph streams much smaller.
std::vector<Batch> make_split_batches(const Layout& layout, std::span<const CompiledMaterial> materials,
                                      BatchLimits limits, IndexedMesh& mesh) {
    if (!has_morphs(mesh.vertices))
        return make_batches(mesh, limits);

    drop_morph_noise(mesh);
    const Index vertex_size = std::accumulate(layout.strides.begin(), layout.strides.end(), Index{0});
    std::vector<Batch> batches;
    for (Batch& batch : make_batches(mesh, limits)) {
        // With morphs, a batch has one material. Blended triangles must be drawn in their own order.
        if (batch.draws.empty() || is_blended(materials[batch.draws[0].material]))
            batches.push_back(std::move(batch));
        else
            append(batches, split_by_morphs(mesh.vertices, mesh.corners_per_primitive, vertex_size, batch));
    }
    return batches;
}

void apply_winding_and_topology(const Settings& settings, std::span<const CompiledMaterial> materials, Batch& batch) {
    for (Draw& draw : batch.draws) {
        if (settings.flip_winding)
            flip_winding(draw);
        if (settings.primitive == Topology::strip) {
            const bool keep_order = is_blended(materials[draw.material]);
            make_strip(draw, count_of(batch.vertices), keep_order);
        }
    }
}

void split_long_draws(Index max_primitives, std::span<const Vec3> positions, Batch& batch) {
    const std::size_t old_draw_count = batch.draws.size();
    split_draws(batch, max_primitives);
    if (batch.draws.size() > old_draw_count)
        count_triangles(batch, positions);
}

/// A copy of the batch's level 0 that draws `level`, with the same indices and the level's own vertices.
Batch moved_batch(const IndexedMesh& mesh, Index level, Batch batch) {
    std::erase_if(batch.draws, [](const Draw& draw) { return draw.level > 0; });
    for (Draw& draw : batch.draws)
        draw.level = level;
    const Array<Index>& moved = mesh.levels[level].moved;
    for (Index& vertex : batch.vertices)
        if (vertex < moved.size())
            vertex = moved[vertex];
    count_triangles(batch, mesh.vertices.positions);
    return batch;
}

/// Adds batches for each level that only moves the vertices of level 0.
void add_moved_levels(const IndexedMesh& mesh, std::vector<Batch>& batches) {
    const std::size_t original_count = batches.size();
    for (Index level = 1; level < mesh.levels.size(); ++level) {
        if (mesh.levels[level].moved.empty())
            continue;
        for (std::size_t original = 0; original < original_count; ++original) {
            Batch batch = moved_batch(mesh, level, batches[original]);
            if (!batch.draws.empty())
                batches.push_back(std::move(batch));
        }
    }
}

} // namespace

std::vector<Batch> make_draws(const Settings& settings, const Layout& layout,
                              std::span<const CompiledMaterial> materials, IndexedMesh& mesh) {
    MESHC_ASSERT(mesh.corners_per_primitive >= 1 && mesh.corners_per_primitive <= 3);
    keep_order_of_blended_blocks(materials, mesh);
    if (mesh.corners_per_primitive == 3)
        order_blocks(settings, materials, mesh);

    const DrawRules rules = draw_rules(settings, mesh.corners_per_primitive);
    std::vector<Batch> batches;
    for (Batch& batch : make_split_batches(layout, materials, rules.batch_limits, mesh)) {
        apply_winding_and_topology(settings, materials, batch);
        split_long_draws(rules.max_primitives, mesh.vertices.positions, batch);
        if (rules.indexed)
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
        std::vector<Draw> draws;
        for (const Draw& draw : batch.draws) {
            if (draw.level > 0) {
                draws.push_back(draw);
                continue;
            }
            for (Index level = first; level <= last; ++level) {
                draws.push_back(draw);
                draws.back().level = level;
            }
        }
        batch.draws = std::move(draws);
    }
}

} // namespace meshc
