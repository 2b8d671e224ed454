#include "lib/compile/assemble/assemble.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/conventions.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/assemble/bounds.h"
#include "lib/compile/assemble/buffers.h"
#include "lib/compile/assemble/material_records.h"
#include "lib/compile/assemble/rig_records.h"

#include <algorithm>

namespace meshc {
namespace {

/// A draw whose vertices have their place in a buffer.
struct PlacedDraw {
    const CompiledMesh* mesh;
    const Batch* batch;
    const Draw* draw;
    VertexPlace vertex_place;
    Index first_matrix;                 ///< That of the mesh's first use, or `pack::none` if it has only one.
    Array<Index> used_vertices{};       ///< Indices into the batch, ascending.
    std::vector<pack::Bounds> bounds{}; ///< For each use of the mesh.
};

/// The draws of one level of detail.
using LevelDraws = std::vector<PlacedDraw>;

/// The lowest and the highest.
std::pair<Index, Index> index_bounds(std::span<const Index> indices) {
    Index lowest = no_index;
    Index highest = 0;
    for (const Index index : indices) { // Unlike std::minmax_element, this is vectorised.
        lowest = std::min(lowest, index);
        highest = std::max(highest, index);
    }
    return {lowest, highest};
}

/// The vertices of its batch that a draw uses, ascending.
Array<Index> find_used_vertices(const Batch& batch, const Draw& draw) {
    const bool uses_whole_batch = !draw.indices || batch.draws.size() == 1;
    if (uses_whole_batch)
        return numbers_below(batch.vertices.size());

    const Array<Index>& indices = *draw.indices;
    MESHC_ASSERT(!indices.empty());
    const auto [min_index, max_index] = index_bounds(indices);
    Bytes is_used(max_index - min_index + 1, 0);
    for (const Index index : indices)
        is_used[index - min_index] = 1;

    // Every vertex is written and only used ones are counted, since a branch here could not be predicted.
    Array<Index> used(is_used.size());
    std::size_t count = 0;
    for (Index offset = 0; offset < is_used.size(); ++offset) {
        used[count] = min_index + offset;
        count += is_used[offset];
    }
    return {used.data(), used.data() + count};
}

/// Sets the used vertices and the bounds of every draw.
void measure_draws(bool right_handed, std::vector<LevelDraws>& levels) {
    std::vector<PlacedDraw*> draws;
    std::size_t work = 0;
    for (LevelDraws& level : levels) {
        for (PlacedDraw& placed : level) {
            draws.push_back(&placed);
            work += placed.draw->indices ? placed.draw->indices->size() : placed.batch->vertices.size();
        }
    }
    parallel_pieces(draws.size(), work, [&](Index index) {
        PlacedDraw& placed = *draws[index];
        placed.used_vertices = find_used_vertices(*placed.batch, *placed.draw);
        const Array<Index> mesh_vertices = remapped(placed.used_vertices, placed.batch->vertices);
        placed.bounds = bounds_of_uses(*placed.mesh, mesh_vertices, right_handed);
    });
}

/// Counts a vertex once, however many of the draws use it.
Index count_stored_vertices(std::span<const PlacedDraw> draws) {
    std::map<const Batch*, std::vector<bool>> counted_by_batch;
    Index count = 0;
    for (const PlacedDraw& placed : draws) {
        if (placed.batch->draws.size() == 1) {
            count += count_of(placed.used_vertices);
            continue;
        }
        std::vector<bool>& is_counted = counted_by_batch[placed.batch];
        is_counted.resize(placed.batch->vertices.size());
        for (const Index vertex : placed.used_vertices) {
            if (!is_counted[vertex])
                ++count;
            is_counted[vertex] = true;
        }
    }
    return count;
}

/// Counts every use of a mesh. Saturates at the largest value that a level's record holds.
Index count_drawn_triangles(std::span<const PlacedDraw> draws) {
    std::uint64_t count = 0;
    for (const PlacedDraw& placed : draws)
        count += placed.draw->triangle_count * placed.mesh->uses.size();
    return static_cast<Index>(std::min<std::uint64_t>(count, std::numeric_limits<Index>::max()));
}

class Assembler {
public:
    void add_model(const CompiledModel& model) {
        MESHC_ASSERT(!model.level_errors.empty());
        MESHC_ASSERT(model.visible_errors.size() == model.level_errors.size());
        MESHC_ASSERT(std::is_sorted(model.visible_errors.begin(), model.visible_errors.end()));
        model_ = &model;
        part_bounds_.clear();

        pack::Model record{};
        record.name = writer_.add_string(model.name);
        record.flags = model.layout.conventions;
        record.nodes = add_nodes();
        record.attributes = pack::add_records(writer_.attributes, model.layout.attributes);
        record.ambient = model.ambient;
        material_indices_ = materials_.add_materials(model);
        buffers_.start_model(model);
        rigs_.start_model(model, record);
        record.levels = add_levels();
        record.bounds = enclosing_bounds(part_bounds_);
        record.variants = add_variants();
        writer_.models.push_back(record);
    }

    Bytes finish() {
        materials_.drop_default_sections();
        drop_default_visible_errors();
        buffers_.reserve();
        rigs_.reserve();
        return writer_.finish([&](unsigned char* data) {
            buffers_.fill(data);
            rigs_.fill(data);
            materials_.fill(data);
        });
    }

private:
    pack::Range add_nodes() {
        const std::vector<Node>& nodes = model_->nodes;
        const std::vector<Transform> frames = model_transforms(nodes);
        pack::Records<pack::Node> records;
        for (Index node = 0; node < nodes.size(); ++node) {
            pack::Node record{};
            record.name = writer_.add_string(nodes[node].name);
            record.parent = nodes[node].parent;
            record.local = stored_matrix(*model_, nodes[node].local);
            record.inverse_rest = stored_matrix(*model_, inverse_or_identity(frames[node]));
            records.push_back(record);
        }
        return pack::add_records(writer_.nodes, records);
    }

    pack::Range add_variants() {
        const std::vector<std::string>& names = model_->variant_names;
        pack::Records<pack::Variant> records;
        for (Index variant = 0; variant < names.size(); ++variant) {
            pack::Variant record{};
            record.name = writer_.add_string(names[variant]);
            record.swaps = pack::add_records(writer_.swaps, buffers_.swaps_of(variant));
            records.push_back(record);
        }
        return pack::add_records(writer_.variants, records);
    }

    /// Returns the index of the first. A mesh with one use is in model space already, so it gets `pack::none`.
    Index add_use_matrices(const CompiledMesh& mesh) {
        if (mesh.uses.size() <= 1)
            return pack::none;
        const Index first_matrix = count_of(writer_.matrices);
        for (const Use& use : mesh.uses)
            writer_.matrices.push_back(stored_matrix(*model_, use.transform));
        return first_matrix;
    }

    /// Gives every batch its place in the vertex buffers, and groups the draws by level.
    std::vector<LevelDraws> place_draws() {
        std::vector<LevelDraws> levels(model_->level_errors.size());
        for (const CompiledMesh& mesh : model_->meshes) {
            const Index first_matrix = add_use_matrices(mesh);
            for (const Batch& batch : mesh.batches) {
                const VertexPlace vertex_place = buffers_.add_vertices(mesh.vertices, batch);
                for (const Draw& draw : batch.draws) {
                    MESHC_ASSERT(draw.level < levels.size() && draw.material < material_indices_.size());
                    levels[draw.level].push_back({.mesh = &mesh,
                                                  .batch = &batch,
                                                  .draw = &draw,
                                                  .vertex_place = vertex_place,
                                                  .first_matrix = first_matrix});
                }
            }
        }
        measure_draws(model_->is_right_handed(), levels);
        return levels;
    }

    /// By blend class, then by material.
    void sort_into_drawing_order(LevelDraws& draws) const {
        const auto sort_key = [&](const PlacedDraw& placed) {
            const Index material = material_indices_[placed.draw->material];
            return std::pair(writer_.materials[material].blend, material);
        };
        std::stable_sort(draws.begin(), draws.end(),
                         [&](const PlacedDraw& a, const PlacedDraw& b) { return sort_key(a) < sort_key(b); });
    }

    pack::Range add_levels() {
        std::vector<LevelDraws> levels = place_draws();
        pack::Records<pack::Level> records;
        for (Index level = 0; level < levels.size(); ++level) {
            LevelDraws& draws = levels[level];
            sort_into_drawing_order(draws);
            const Index first_part = count_of(writer_.parts);
            for (const PlacedDraw& placed : draws)
                add_parts(placed);
            records.push_back({.error = model_->level_errors[level],
                               .parts = {first_part, count_of(writer_.parts) - first_part},
                               .triangle_count = count_drawn_triangles(draws),
                               .vertex_count = count_stored_vertices(draws)});
            writer_.visible_errors.push_back({model_->visible_errors[level]});
        }
        return pack::add_records(writer_.levels, records);
    }

    /// Without the section a reader takes each level's `error`, and the pack may stay at version 1.0.
    void drop_default_visible_errors() {
        const auto is_default = [](const pack::Level& level, pack::VisibleError visible) {
            return visible.error == level.error;
        };
        if (std::equal(writer_.levels.begin(), writer_.levels.end(), writer_.visible_errors.begin(), is_default))
            writer_.visible_errors.clear();
    }

    /// Fills in all that the uses of the draw's mesh have in common, and stores the draw's indices.
    pack::Part make_part(const PlacedDraw& placed) {
        const Draw& draw = *placed.draw;
        MESHC_ASSERT(!placed.used_vertices.empty());
        const Index min_index = placed.used_vertices.front();
        const Index max_index = placed.used_vertices.back();

        pack::Part part{};
        part.material = material_indices_[draw.material];
        part.declaration = placed.vertex_place.declaration;
        part.streams = buffers_.streams_of(placed.vertex_place, draw.level);
        part.primitive = draw.primitive;
        part.base_vertex = placed.vertex_place.base_vertex;
        part.min_index = min_index;
        part.vertex_span = max_index - min_index + 1;
        rigs_.add_part(placed.mesh->vertices, *placed.batch, part);
        if (draw.indices) {
            const Index index_size = max_index < max_16_bit_vertices ? model_->min_index_size : 4;
            const IndexPlace index_place = buffers_.add_indices(*draw.indices, index_size);
            part.index_buffer = index_place.buffer;
            part.start_index = index_place.start;
            part.primitive_count = pack::primitives_made(draw.primitive, count_of(*draw.indices));
        } else {
            part.index_buffer = pack::none;
            part.primitive_count = pack::primitives_made(draw.primitive, count_of(placed.used_vertices));
        }
        return part;
    }

    /// One part for each use of the draw's mesh.
    void add_parts(const PlacedDraw& placed) {
        const CompiledMesh& mesh = *placed.mesh;
        pack::Part part = make_part(placed);
        append(part_bounds_, placed.bounds);
        for (Index use = 0; use < mesh.uses.size(); ++use) {
            part.node = mesh.uses[use].node;
            part.matrix = placed.first_matrix == pack::none ? pack::none : placed.first_matrix + use;
            part.bounds = placed.bounds[use];
            writer_.parts.push_back(part);
        }
    }

    pack::Writer writer_;
    Buffers buffers_{writer_};
    MaterialRecords materials_{writer_};
    RigRecords rigs_{writer_};

    // Of the model being added:
    const CompiledModel* model_ = nullptr;
    std::vector<Index> material_indices_;   ///< The index in the pack of each of its materials.
    std::vector<pack::Bounds> part_bounds_; ///< Of every part so far.
};

} // namespace

Bytes assemble_pack(std::span<const CompiledModel> models) {
    Assembler assembler;
    for (const CompiledModel& model : models)
        assembler.add_model(model);
    return assembler.finish();
}

} // namespace meshc
