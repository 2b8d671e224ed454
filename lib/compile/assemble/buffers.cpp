#include "lib/compile/assemble/buffers.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/assemble/encode.h"

#include <cstring>

namespace meshc {
namespace {

template <class Stored>
void store_indices(std::span<const Index> indices, unsigned char* out) {
    auto* const stored = reinterpret_cast<Stored*>(out);
    parallel_for(indices.size(), [=](Index at) { stored[at] = static_cast<Stored>(indices[at]); });
}

} // namespace

Index Buffers::add_declaration(const Layout& layout) {
    const Index count = count_of(layout.elements);
    pack::Declaration declaration{{count_of(writer_.elements), count},
                                  pack::fvf_code(layout.elements.data(), count, layout.strides[0]),
                                  count_of(layout.strides),
                                  {}};
    std::copy(layout.strides.begin(), layout.strides.end(), declaration.strides.begin());
    for (Index index = 0; index < writer_.declarations.size(); ++index) {
        const pack::Declaration& earlier = writer_.declarations[index];
        if (earlier.strides == declaration.strides && earlier.elements.count == count &&
            std::memcmp(&writer_.elements[earlier.elements.first], layout.elements.data(),
                        count * sizeof(pack::Element)) == 0)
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
    shape_ = {add_declaration(layout), std::vector<Index>(layout.strides.size(), 1), no_index,
              model.max_buffer_vertices};
    if (!model.variant_names.empty()) {
        shape_.color_stream = layout.element_of(*layout.find(pack::Semantic::color)).stream;
        shape_.layers[shape_.color_stream] += count_of(model.variant_names);
    }
    for (const pack::Semantic semantic : {pack::Semantic::next_position, pack::Semantic::next_normal})
        if (const pack::Attribute* target = layout.find(semantic);
            target != nullptr && layout.element_of(*target).stream != shape_.color_stream)
            shape_.layers[layout.element_of(*target).stream] = model.geomorph_layers;
}

Index Buffers::pool_with_room(std::size_t vertex_count) {
    for (Index pool = 0; pool < vertex_pools_.size(); ++pool)
        if (vertex_pools_[pool].shape == shape_ &&
            vertex_pools_[pool].vertex_count + vertex_count <= shape_.most_vertices)
            return pool;
    VertexPool& pool = vertex_pools_.emplace_back(VertexPool{shape_});
    for (const Index layers : shape_.layers) {
        pool.first_buffers.push_back(count_of(writer_.vertex_buffers));
        writer_.vertex_buffers.resize(writer_.vertex_buffers.size() + layers);
    }
    return count_of(vertex_pools_) - 1;
}

VertexPlace Buffers::add_vertices(const Vertices& vertices, const Batch& batch) {
    const Index number = pool_with_room(batch.vertices.size());
    VertexPool& pool = vertex_pools_[number];
    const auto base_vertex = static_cast<Index>(pool.vertex_count);
    pool.runs.push_back({&model_->layout, &vertices, &batch, base_vertex});
    pool.vertex_count += batch.vertices.size();
    return {shape_.declaration, number, base_vertex};
}

pack::Range Buffers::streams_of(const VertexPlace& place, Index level) {
    VertexPool& pool = vertex_pools_[place.pool];
    std::vector<Index> layers;
    for (Index stream = 0; stream < pool.shape.layers.size(); ++stream)
        layers.push_back(stream == pool.shape.color_stream ? 0 : std::min(level, pool.shape.layers[stream] - 1));
    const auto [entry, is_new] = pool.streams.try_emplace(*std::max_element(layers.begin(), layers.end()),
                                                          pack::Range{count_of(writer_.streams), count_of(layers)});
    for (Index stream = 0; is_new && stream < layers.size(); ++stream)
        writer_.streams.push_back({pool.first_buffers[stream] + layers[stream], 0, model_->layout.strides[stream]});
    return entry->second;
}

pack::Records<pack::BufferSwap> Buffers::swaps_of(Index variant) const {
    pack::Records<pack::BufferSwap> swaps;
    for (const VertexPool& pool : vertex_pools_)
        if (pool.shape == shape_)
            swaps.push_back(
                {pool.first_buffers[shape_.color_stream], pool.first_buffers[shape_.color_stream] + 1 + variant});
    return swaps;
}

IndexPlace Buffers::add_indices(const Array<Index>& indices, Index index_size) {
    if (const auto earlier = index_places_.find(&indices); earlier != index_places_.end())
        return earlier->second;
    Index buffer = 0;
    while (buffer < index_pools_.size() && writer_.index_buffers[buffer].index_size != index_size)
        ++buffer;
    if (buffer == index_pools_.size()) {
        writer_.index_buffers.push_back({0, 0, index_size});
        index_pools_.emplace_back();
    }
    IndexPool& pool = index_pools_[buffer];
    const auto start = static_cast<Index>(pool.index_count);
    pool.runs.emplace_back(start, indices);
    pool.index_count += indices.size();
    return index_places_[&indices] = {buffer, start};
}

void Buffers::reserve() {
    const auto place = [&](auto& buffer, std::uint64_t size) {
        buffer.offset = writer_.reserve_data(size);
        buffer.size = static_cast<std::uint32_t>(size);
    };
    for (const VertexPool& pool : vertex_pools_)
        for (Index stream = 0; stream < pool.first_buffers.size(); ++stream)
            for (Index layer = 0; layer < pool.shape.layers[stream]; ++layer)
                place(writer_.vertex_buffers[pool.first_buffers[stream] + layer],
                      pool.vertex_count * pool.runs[0].layout->strides[stream]);
    for (Index buffer = 0; buffer < index_pools_.size(); ++buffer)
        place(writer_.index_buffers[buffer],
              index_pools_[buffer].index_count * writer_.index_buffers[buffer].index_size);
}

void Buffers::fill(unsigned char* data) const {
    for (const VertexPool& pool : vertex_pools_) {
        for (const VertexRun& run : pool.runs) {
            for (Index stream = 0; stream < pool.first_buffers.size(); ++stream) {
                const std::size_t start = std::size_t{run.base_vertex} * run.layout->strides[stream];
                for (Index layer = 0; layer < pool.shape.layers[stream]; ++layer)
                    encode_stream(*run.layout, stream, layer, *run.vertices, *run.batch,
                                  data + writer_.vertex_buffers[pool.first_buffers[stream] + layer].offset + start);
            }
        }
    }
    for (Index number = 0; number < index_pools_.size(); ++number) {
        const pack::IndexBuffer& buffer = writer_.index_buffers[number];
        for (const auto& [start, indices] : index_pools_[number].runs) {
            unsigned char* const out = data + buffer.offset + std::size_t{start} * buffer.index_size;
            buffer.index_size == 2 ? store_indices<std::uint16_t>(indices, out)
                                   : store_indices<std::uint32_t>(indices, out);
        }
    }
}

} // namespace meshc
