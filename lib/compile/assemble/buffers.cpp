#include "lib/compile/assemble/buffers.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/triangle_rotation.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/assemble/encode.h"

#include <algorithm>
#include <cstring>

namespace meshc {
namespace {

template <class Stored>
void store_indices(const pack::IndexPiece& piece, std::span<const std::span<const Index>> runs, unsigned char* buffer) {
    Stored* out = reinterpret_cast<Stored*>(buffer) + piece.first;
    if (piece.is_triangle_list) {
        pack::store_rotated(runs, out);
        return;
    }
    for (const std::span<const Index> run : runs)
        out = std::transform(run.begin(), run.end(), out, [](Index index) { return static_cast<Stored>(index); });
}

bool are_same_elements(std::span<const pack::Element> a, std::span<const pack::Element> b) {
    return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size_bytes()) == 0;
}

/// `no_index` if the layout does not store the attribute.
Index stream_with(const Layout& layout, pack::Semantic semantic) {
    const pack::Attribute* attribute = layout.find(semantic);
    if (attribute == nullptr)
        return no_index;
    return layout.element_of(*attribute).stream;
}

} // namespace

Index Buffers::find_or_add_declaration(const Layout& layout) {
    MESHC_ASSERT(!layout.strides.empty() && layout.strides.size() <= pack::max_streams);
    const Index element_count = count_of(layout.elements);
    pack::Declaration declaration{};
    declaration.elements = {count_of(writer_.elements), element_count};
    declaration.fvf = pack::fvf_code(layout.elements.data(), element_count, layout.strides[0]);
    declaration.stream_count = count_of(layout.strides);
    std::copy(layout.strides.begin(), layout.strides.end(), declaration.strides.begin());

    for (Index index = 0; index < writer_.declarations.size(); ++index) {
        const pack::Declaration& earlier = writer_.declarations[index];
        const std::span<const pack::Element> elements(&writer_.elements[earlier.elements.first],
                                                      earlier.elements.count);
        if (earlier.strides == declaration.strides && are_same_elements(elements, layout.elements))
            return index;
    }
    append(writer_.elements, layout.elements);
    writer_.elements.push_back(pack::end_of_elements);
    writer_.declarations.push_back(declaration);
    return count_of(writer_.declarations) - 1;
}

void Buffers::start_model(const CompiledModel& model) {
    model_ = &model;
    const Layout& layout = model.layout;
    format_ = {.declaration = find_or_add_declaration(layout),
               .layer_counts = std::vector<Index>(layout.strides.size(), 1),
               .color_stream = no_index,
               .max_vertices = model.max_buffer_vertices};
    if (!model.variant_names.empty()) {
        format_.color_stream = stream_with(layout, pack::Semantic::color);
        MESHC_ASSERT(format_.color_stream != no_index);
        format_.layer_counts[format_.color_stream] += count_of(model.variant_names);
    }
    for (const pack::Semantic target : {pack::Semantic::next_position, pack::Semantic::next_normal}) {
        const Index stream = stream_with(layout, target);
        if (stream != no_index && stream != format_.color_stream)
            format_.layer_counts[stream] = model.geomorph_layers;
    }
}

/// The pool has the current model's format, and room for this many more vertices.
Index Buffers::find_or_add_vertex_pool(std::size_t vertex_count) {
    for (Index index = 0; index < vertex_pools_.size(); ++index) {
        const VertexPool& pool = vertex_pools_[index];
        if (pool.format == format_ && pool.vertex_count + vertex_count <= format_.max_vertices)
            return index;
    }
    VertexPool pool{.format = format_};
    for (const Index layer_count : format_.layer_counts) {
        pool.first_buffers.push_back(count_of(writer_.vertex_buffers));
        writer_.vertex_buffers.resize(writer_.vertex_buffers.size() + layer_count);
    }
    vertex_pools_.push_back(std::move(pool));
    return count_of(vertex_pools_) - 1;
}

VertexPlace Buffers::add_vertices(const Vertices& vertices, const Batch& batch) {
    MESHC_ASSERT(model_ != nullptr);
    const Index pool_index = find_or_add_vertex_pool(batch.vertices.size());
    VertexPool& pool = vertex_pools_[pool_index];
    const auto base_vertex = static_cast<Index>(pool.vertex_count);
    pool.runs.push_back({&model_->layout, &vertices, &batch, base_vertex});
    pool.vertex_count += batch.vertices.size();
    return {.declaration = format_.declaration, .pool = pool_index, .base_vertex = base_vertex};
}

pack::Range Buffers::streams_of(const VertexPlace& place, Index level) {
    VertexPool& pool = vertex_pools_[place.pool];
    MESHC_ASSERT(pool.format == format_);
    pack::Records<pack::Stream> streams;
    Index geomorph_layer = 0;
    for (Index stream = 0; stream < format_.layer_counts.size(); ++stream) {
        Index layer = 0; // A variant's colours are bound through its swaps.
        if (stream != format_.color_stream)
            layer = std::min(level, format_.layer_counts[stream] - 1);
        geomorph_layer = std::max(geomorph_layer, layer);
        streams.push_back(
            {.buffer = pool.first_buffers[stream] + layer, .offset = 0, .stride = model_->layout.strides[stream]});
    }
    const auto [entry, is_new] = pool.stream_ranges.try_emplace(geomorph_layer);
    if (is_new)
        entry->second = pack::add_records(writer_.streams, streams);
    return entry->second;
}

pack::Records<pack::BufferSwap> Buffers::swaps_of(Index variant) const {
    MESHC_ASSERT(variant < model_->variant_names.size());
    pack::Records<pack::BufferSwap> swaps;
    for (const VertexPool& pool : vertex_pools_) {
        if (pool.format != format_)
            continue;
        const Index base_colors = pool.first_buffers[format_.color_stream];
        swaps.push_back({.from = base_colors, .to = base_colors + 1 + variant});
    }
    return swaps;
}

/// A pack has at most one index buffer of each index size.
Index Buffers::find_or_add_index_buffer(Index index_size) {
    for (Index buffer = 0; buffer < index_pools_.size(); ++buffer)
        if (writer_.index_buffers[buffer].index_size == index_size)
            return buffer;
    writer_.index_buffers.push_back({.offset = 0, .size = 0, .index_size = index_size});
    index_pools_.emplace_back();
    return count_of(index_pools_) - 1;
}

IndexPlace Buffers::add_indices(const Array<Index>& indices, Index index_size) {
    MESHC_ASSERT(index_size == 2 || index_size == 4);
    const auto earlier = index_places_.find(&indices);
    if (earlier != index_places_.end())
        return earlier->second;

    const Index buffer = find_or_add_index_buffer(index_size);
    IndexPool& pool = index_pools_[buffer];
    const IndexPlace place{.buffer = buffer, .start = static_cast<Index>(pool.index_count)};
    pool.runs.push_back({place.start, indices});
    pool.index_count += indices.size();
    index_places_[&indices] = place;
    return place;
}

void Buffers::reserve_vertex_pool(const VertexPool& pool) {
    MESHC_ASSERT(!pool.runs.empty());
    const Layout& layout = *pool.runs[0].layout; // All its runs have the same strides.
    for (Index stream = 0; stream < pool.first_buffers.size(); ++stream) {
        const std::uint64_t size = pool.vertex_count * layout.strides[stream];
        for (Index layer = 0; layer < pool.format.layer_counts[stream]; ++layer) {
            pack::VertexBuffer& buffer = writer_.vertex_buffers[pool.first_buffers[stream] + layer];
            buffer.offset = writer_.reserve_data(size);
            buffer.size = static_cast<std::uint32_t>(size);
        }
    }
}

void Buffers::reserve() {
    MESHC_ASSERT(index_pools_.size() == writer_.index_buffers.size());
    for (const VertexPool& pool : vertex_pools_)
        reserve_vertex_pool(pool);
    for (Index index = 0; index < index_pools_.size(); ++index) {
        pack::IndexBuffer& buffer = writer_.index_buffers[index];
        const std::uint64_t size = index_pools_[index].index_count * buffer.index_size;
        buffer.offset = writer_.reserve_data(size);
        buffer.size = static_cast<std::uint32_t>(size);
    }
}

void Buffers::fill_vertex_run(const VertexPool& pool, const VertexRun& run, unsigned char* data) const {
    for (Index stream = 0; stream < pool.first_buffers.size(); ++stream) {
        const std::size_t run_offset = std::size_t{run.base_vertex} * run.layout->strides[stream];
        for (Index layer = 0; layer < pool.format.layer_counts[stream]; ++layer) {
            const pack::VertexBuffer& buffer = writer_.vertex_buffers[pool.first_buffers[stream] + layer];
            encode_stream(*run.layout, stream, layer, *run.vertices, *run.batch, data + buffer.offset + run_offset);
        }
    }
}

/// The runs that make up the piece. The first and the last may be cut.
std::vector<std::span<const Index>> Buffers::runs_of(const IndexPool& pool, const pack::IndexPiece& piece) {
    auto run = std::partition_point(pool.runs.begin(), pool.runs.end(), [&](const IndexRun& each) {
        return each.start + each.indices.size() <= piece.first;
    });
    std::vector<std::span<const Index>> runs;
    const Index end = piece.first + piece.count;
    for (Index first = piece.first; first < end; ++run) {
        const std::span<const Index> rest = run->indices.subspan(first - run->start);
        runs.push_back(rest.first(std::min(count_of(rest), end - first)));
        first += count_of(runs.back());
    }
    return runs;
}

void Buffers::fill(unsigned char* data) const {
    for (const VertexPool& pool : vertex_pools_)
        parallel_pieces(pool.runs.size(), pool.vertex_count,
                        [&](Index run) { fill_vertex_run(pool, pool.runs[run], data); });

    for (Index index = 0; index < index_pools_.size(); ++index) {
        const pack::IndexBuffer& buffer = writer_.index_buffers[index];
        const std::vector<pack::IndexPiece> pieces = pack::index_pieces(writer_.parts, index, buffer);
        parallel_pieces(pieces.size(), index_pools_[index].index_count, [&](Index task) {
            const pack::IndexPiece& piece = pieces[task];
            const std::vector<std::span<const Index>> runs = runs_of(index_pools_[index], piece);
            if (buffer.index_size == sizeof(std::uint16_t))
                store_indices<std::uint16_t>(piece, runs, data + buffer.offset);
            else
                store_indices<std::uint32_t>(piece, runs, data + buffer.offset);
        });
    }
}

} // namespace meshc
