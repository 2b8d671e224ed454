#include "lib/process/batches.h"

#include "formats/support/assert.h"
#include "formats/support/diagnostics.h"
#include "formats/support/renumbering.h"
#include "formats/support/system/parallel.h"
#include "lib/process/contracts.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace meshc {
namespace {

std::array<Index, 4> joints_of_vertex(const Channel& joints, Index vertex) {
    const float* row = joints.row(vertex);
    return {static_cast<Index>(row[0]), static_cast<Index>(row[1]), static_cast<Index>(row[2]),
            static_cast<Index>(row[3])};
}

pack::Primitive list_primitive(Index corners_per_primitive) {
    switch (corners_per_primitive) {
    case 1: return pack::Primitive::point_list;
    case 2: return pack::Primitive::line_list;
    default: return pack::Primitive::triangle_list;
    }
}

/// Adds primitives to the current batch, which is the last, and starts another when that one is full.
class BatchBuilder {
public:
    BatchBuilder(const IndexedMesh& mesh, BatchLimits limits)
        : mesh_(mesh), joints_(find_channel(mesh.vertices.channels, ChannelKind::joints)), limits_(limits),
          locations_(mesh.vertices.size()) {}

    /// Reuses the current batch if it is empty.
    void start_batch() {
        if (batches_.empty() || !batches_.back().vertices.empty())
            batches_.emplace_back();
        bones_.clear();
    }

    void add_block(Index level, Block block) {
        MESHC_ASSERT(!batches_.empty());
        MESHC_ASSERT(block.indices.size() % mesh_.corners_per_primitive == 0);

        const bool can_overflow = mesh_.vertices.size() > limits_.vertices || joints_ != nullptr;
        if (!can_overflow) {
            add_vertices(block.indices, block.indices);
            add_draw(current_batch(), level, block.material, std::move(block.indices));
            return;
        }

        IndicesByBatch placed;
        Array<Index> deferred = place_primitives(level, block.keeps_order, block.indices, placed);
        while (!deferred.empty()) {
            start_batch();
            deferred = place_primitives(level, block.keeps_order, deferred, placed);
        }
        for (auto& [batch, indices] : placed)
            if (!indices.empty())
                add_draw(batch, level, block.material, std::move(indices));
    }

    std::vector<Batch> finish() { return std::move(batches_); }

private:
    using IndicesByBatch = std::map<Index, Array<Index>>;

    /// The last batch that a vertex of the pool was added to, and its index there.
    struct Location {
        Index batch = no_index;
        Index index = 0;
    };

    Index current_batch() const { return count_of(batches_) - 1; }

    /// Adds primitives to `placed`, with batch-relative indices. Returns those whose bones did not fit, and that must
    /// wait for another batch.
    Array<Index> place_primitives(Index level, bool keep_order, std::span<const Index> indices,
                                  IndicesByBatch& placed) {
        const Index corner_count = mesh_.corners_per_primitive;
        Array<Index> deferred;
        Array<Index>* current_indices = &placed[current_batch()];
        for (std::size_t first = 0; first < indices.size(); first += corner_count) {
            if (level == 0 && joints_ == nullptr)
                first += place_while_room(indices.subspan(first), *current_indices);
            const std::span<const Index> primitive = indices.subspan(first, corner_count);
            if (level > 0 && try_reuse_vertices(primitive, placed))
                continue;

            const std::size_t vertex_count =
                batches_.back().vertices.size() + count_missing(primitive, current_batch());
            const bool vertices_fit = vertex_count <= limits_.vertices;
            const bool fits = vertices_fit && try_add_bones(primitive);
            if (!fits) {
                // Later primitives may still fit this batch's bones, so leave it open if the order allows.
                if (vertices_fit && !keep_order) {
                    append(deferred, primitive);
                    continue;
                }
                start_batch();
                try_add_bones(primitive); // An empty batch has room, or this throws.
                current_indices = &placed[current_batch()];
            }
            for (const Index vertex : primitive)
                current_indices->push_back(add_vertex(vertex));
        }
        return deferred;
    }

    /// The quick way through a large block with no bones: adds long stretches that would fit the current batch even if
    /// all their vertices were new. Returns how many indices it added, which leaves at least one primitive.
    std::size_t place_while_room(std::span<const Index> indices, Array<Index>& placed) {
        constexpr std::size_t usual_indices_per_vertex = 6;
        const Index corner_count = mesh_.corners_per_primitive;
        std::size_t done = 0;
        for (;;) {
            const std::size_t room = limits_.vertices - batches_.back().vertices.size();
            const std::size_t most = std::min(room, indices.size() - corner_count - done);
            if (most <= items_per_task)
                return done;
            const std::size_t count = most - most % corner_count;
            if (placed.empty())
                placed.reserve(std::min(indices.size(), usual_indices_per_vertex * room));
            placed.resize(placed.size() + count);
            add_vertices(indices.subspan(done, count), std::span(placed).last(count));
            done += count;
        }
    }

    /// Places the primitive in the batch that already has all its vertices, if there is one. This lets coarser levels
    /// share the vertices of finer ones.
    bool try_reuse_vertices(std::span<const Index> primitive, IndicesByBatch& placed) const {
        const Index batch = locations_[primitive[0]].batch;
        if (batch == no_index || count_missing(primitive, batch) > 0)
            return false;
        Array<Index>& indices = placed[batch];
        for (const Index vertex : primitive)
            indices.push_back(locations_[vertex].index);
        return true;
    }

    /// Adds the primitive's bones to the current batch, if they all fit.
    bool try_add_bones(std::span<const Index> primitive) {
        if (joints_ == nullptr)
            return true;
        const std::vector<Index> missing = missing_bones(primitive);
        if (missing.size() > limits_.bones)
            throw Error("too-many-bones",
                        fmt::format("one triangle needs {} bones, but a draw may have only {}; raise --max-bones",
                                    missing.size(), limits_.bones));
        if (bones_.size() + missing.size() > limits_.bones)
            return false;
        bones_.insert(missing.begin(), missing.end());
        return true;
    }

    /// The bones that the primitive needs and the current batch lacks. They include those of the vertices that replace
    /// its own in remapped levels.
    std::vector<Index> missing_bones(std::span<const Index> primitive) const {
        std::vector<Index> missing;
        const auto add_bones_of = [&](Index vertex) {
            for (const Index joint : joints_of_vertex(*joints_, vertex)) {
                if (bones_.contains(joint))
                    continue;
                if (std::find(missing.begin(), missing.end(), joint) == missing.end())
                    missing.push_back(joint);
            }
        };
        for (const Index vertex : primitive) {
            add_bones_of(vertex);
            for (const MeshLevel& level : mesh_.levels)
                if (vertex < level.moved.size())
                    add_bones_of(level.moved[vertex]);
        }
        return missing;
    }

    /// How many of the vertices were last added to another batch, or to none.
    std::size_t count_missing(std::span<const Index> vertices, Index batch) const {
        std::size_t count = 0;
        for (const Index vertex : vertices)
            if (locations_[vertex].batch != batch)
                ++count;
        return count;
    }

    /// Adds the vertex to the current batch unless it is there already, and returns its index in that batch.
    Index add_vertex(Index vertex) {
        Location& location = locations_[vertex];
        if (location.batch != current_batch()) {
            Array<Index>& vertices = batches_.back().vertices;
            location = {.batch = current_batch(), .index = count_of(vertices)};
            vertices.push_back(vertex);
        }
        return location.index;
    }

    /// Sets `indices` to the result of `add_vertex` for each. The two may be the same array.
    void add_vertices(std::span<const Index> vertices, std::span<Index> indices) {
        if (vertices.size() <= items_per_task) {
            for (std::size_t at = 0; at < vertices.size(); ++at)
                indices[at] = add_vertex(vertices[at]);
            return;
        }
        if (batches_.back().vertices.empty())
            batches_.back().vertices.reserve(std::min(vertices.size(), locations_.size()));
        for (const Array<Index>& piece : without_most_repeats(vertices))
            for (const Index vertex : piece)
                add_vertex(vertex);
        parallel_for(vertices.size(), [&](Index at) { indices[at] = locations_[vertices[at]].index; });
    }

    void add_draw(Index batch, Index level, Index material, Array<Index> indices) {
        MESHC_ASSERT(batches_[batch].vertices.size() <= limits_.vertices);
        const Index triangle_count = mesh_.corners_per_primitive == 3 ? count_of(indices) / 3 : 0;
        batches_[batch].draws.push_back({.level = level,
                                         .material = material,
                                         .primitive = list_primitive(mesh_.corners_per_primitive),
                                         .indices = std::make_shared<Array<Index>>(std::move(indices)),
                                         .triangle_count = triangle_count});
    }

    const IndexedMesh& mesh_;
    const Channel* joints_; ///< Null without a skin.
    BatchLimits limits_;
    std::set<Index> bones_; ///< Of the current batch.
    Array<Location> locations_;
    std::vector<Batch> batches_;
};

} // namespace

bool has_morphs(const Vertices& vertices) {
    return std::any_of(vertices.channels.begin(), vertices.channels.end(),
                       [](const Channel& channel) { return channel.kind == ChannelKind::morph_position; });
}

std::vector<Batch> make_batches(IndexedMesh& mesh, BatchLimits limits) {
    MESHC_ASSERT(mesh.corners_per_primitive >= 1 && mesh.corners_per_primitive <= 3);
    MESHC_ASSERT(limits.vertices >= mesh.corners_per_primitive);
    MESHC_ASSERT(all_have_rows(mesh.vertices.channels, mesh.vertices.size()));

    // Blocks of different groups never share a batch.
    struct LevelBlock {
        Index level;
        Block* block;
    };
    std::map<Index, std::vector<LevelBlock>> groups;
    const bool by_material = mesh.vertices.size() > max_16_bit_vertices || has_morphs(mesh.vertices);
    for (Index level = 0; level < mesh.levels.size(); ++level) {
        for (Block& block : mesh.levels[level].blocks) {
            const Index group = by_material ? block.material : 0;
            groups[group].push_back({.level = level, .block = &block});
        }
    }

    BatchBuilder builder(mesh, limits);
    for (const auto& [group, blocks] : groups) {
        builder.start_batch();
        for (const auto& [level, block] : blocks)
            builder.add_block(level, std::move(*block));
    }
    return builder.finish();
}

void fill_palette(const Vertices& vertices, Batch& batch) {
    batch.palette.clear();
    const Channel* joints = find_channel(vertices.channels, ChannelKind::joints);
    if (joints == nullptr)
        return;
    MESHC_ASSERT(joints->size() == vertices.size());

    std::set<Index> used;
    for (const Index vertex : batch.vertices)
        for (const Index joint : joints_of_vertex(*joints, vertex))
            used.insert(joint);
    batch.palette.assign(used.begin(), used.end());
}

} // namespace meshc
