#pragma once

#include "formats/packing/writer.h"
#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// Where a batch lies.
struct VertexPlace {
    Index declaration;
    Index pool;
    Index base_vertex;
};

/// Where a draw's indices lie.
struct IndexPlace {
    Index buffer;
    Index start;
};

/// Gathers the batches and draws of all models into as few buffers as their layouts allow. It refers to what it is
/// given until it has been filled.
class Buffers {
public:
    explicit Buffers(pack::Writer& writer) : writer_(writer) {}

    /// The batches that follow are this model's.
    void start_model(const CompiledModel& model);

    VertexPlace add_vertices(const Vertices& vertices, const Batch& batch);
    /// The same array is stored once.
    IndexPlace add_indices(const Array<Index>& indices, Index index_size);

    /// What a draw of this level binds.
    pack::Range streams_of(const VertexPlace& place, Index level);
    /// What takes the model's buffers to those of one of its colour variants.
    pack::Records<pack::BufferSwap> swaps_of(Index variant) const;

    /// Call once everything is added: gives each buffer its bytes in the data section.
    void reserve();
    void fill(unsigned char* data) const;

private:
    /// A stream has a layer for each set of colours, or for each level's geomorph targets; most have one.
    struct Shape {
        Index declaration = no_index;
        std::vector<Index> layers{};
        Index color_stream = no_index; ///< The one whose layers are variants.
        Index most_vertices = 0;

        bool operator==(const Shape&) const = default;
    };

    struct VertexRun {
        const Layout* layout;
        const Vertices* vertices;
        const Batch* batch;
        Index base_vertex;
    };

    /// A buffer for each layer of each stream, all with the same vertices.
    struct VertexPool {
        Shape shape;
        std::vector<Index> first_buffers{};     ///< For each stream.
        std::map<Index, pack::Range> streams{}; ///< By layer.
        std::uint64_t vertex_count = 0;
        std::vector<VertexRun> runs{};
    };

    struct IndexPool {
        std::uint64_t index_count = 0;
        std::vector<std::pair<Index, std::span<const Index>>> runs{}; ///< Each with its start.
    };

    Index add_declaration(const Layout& layout);
    Index pool_with_room(std::size_t vertex_count);

    pack::Writer& writer_;
    const CompiledModel* model_ = nullptr;
    Shape shape_;
    std::vector<VertexPool> vertex_pools_;
    std::vector<IndexPool> index_pools_; ///< One for each of the writer's index buffers.
    std::map<const Array<Index>*, IndexPlace> index_places_;
};

} // namespace meshc
