#pragma once

#include "formats/packing/index_pieces.h"
#include "formats/packing/writer.h"
#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// Where a batch's vertices are stored.
struct VertexPlace {
    Index declaration;
    Index pool;
    Index base_vertex;
};

/// Where a draw's indices are stored.
struct IndexPlace {
    Index buffer;
    Index start;
};

/// Gathers the batches and draws of all models into as few buffers as their layouts allow. It refers to what it is
/// given until `fill` has run.
class Buffers {
public:
    explicit Buffers(pack::Writer& writer) : writer_(writer) {}

    /// The batches that follow are this model's.
    void start_model(const CompiledModel& model);

    VertexPlace add_vertices(const Vertices& vertices, const Batch& batch);
    /// `index_size` is 2 or 4 bytes. An array that is added again, as the same object, is stored once.
    IndexPlace add_indices(const Array<Index>& indices, Index index_size);

    /// The stream records that a draw of this level binds.
    pack::Range streams_of(const VertexPlace& place, Index level);
    /// The buffers to exchange to draw the model in one of its colour variants.
    pack::Records<pack::BufferSwap> swaps_of(Index variant) const;

    /// Call once everything is added: gives each buffer its bytes in the data section.
    void reserve();
    /// Each triangle of a list is stored in the rotation that compression keeps, whether or not it is asked for.
    void fill(unsigned char* data) const;

private:
    /// What batches must agree in to share vertex buffers.
    struct PoolFormat {
        Index declaration = no_index;
        /// For each stream. A layer is a copy of the stream with one variant's colours, or with one level's geomorph
        /// targets. Most streams have one layer.
        std::vector<Index> layer_counts{};
        Index color_stream = no_index; ///< The stream whose layers are colour variants.
        Index max_vertices = 0;

        bool operator==(const PoolFormat&) const = default;
    };

    struct VertexRun {
        const Layout* layout;
        const Vertices* vertices;
        const Batch* batch;
        Index base_vertex;
    };

    /// A vertex buffer for each layer of each stream, all with the same vertices.
    struct VertexPool {
        PoolFormat format;
        std::vector<Index> first_buffers{};           ///< For each stream. Its other layers follow.
        std::map<Index, pack::Range> stream_ranges{}; ///< By geomorph layer.
        std::uint64_t vertex_count = 0;
        std::vector<VertexRun> runs{};
    };

    struct IndexRun {
        Index start;
        std::span<const Index> indices;
    };

    struct IndexPool {
        std::uint64_t index_count = 0;
        std::vector<IndexRun> runs{};
    };

    Index find_or_add_declaration(const Layout& layout);
    Index find_or_add_vertex_pool(std::size_t vertex_count);
    Index find_or_add_index_buffer(Index index_size);
    void reserve_vertex_pool(const VertexPool& pool);
    void fill_vertex_run(const VertexPool& pool, const VertexRun& run, unsigned char* data) const;
    static std::vector<std::span<const Index>> runs_of(const IndexPool& pool, const pack::IndexPiece& piece);

    pack::Writer& writer_;
    const CompiledModel* model_ = nullptr;
    PoolFormat format_; ///< That of `model_`.
    std::vector<VertexPool> vertex_pools_;
    std::vector<IndexPool> index_pools_; ///< One for each of the writer's index buffers.
    std::map<const Array<Index>*, IndexPlace> index_places_;
};

} // namespace meshc
