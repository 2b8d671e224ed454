#include "lib/compile/assemble/assemble.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/conventions.h"
#include "lib/compile/assemble/bounds.h"
#include "lib/compile/assemble/buffers.h"
#include "lib/compile/assemble/rig_records.h"
#include "lib/process/weld.h"

#include <algorithm>

namespace meshc {
namespace {

/// A draw, with where its vertices went.
struct PlacedDraw {
    const CompiledMesh* mesh;
    const Batch* batch;
    const Draw* draw;
    VertexPlace vertices;
    Index first_matrix; ///< That of the mesh's first use, or `pack::none`.
    Array<Index> used;
};

/// The vertices of its batch that a draw uses, in rising order.
Array<Index> used_vertices(const Batch& batch, const Draw& draw) {
    if (!draw.indices || batch.draws.size() == 1)
        return numbers_below(batch.vertices.size());
    const auto [lowest, highest] = std::minmax_element(draw.indices->begin(), draw.indices->end());
    Bytes is_used(*highest - *lowest + 1, 0);
    for (const Index index : *draw.indices)
        is_used[index - *lowest] = 1;
    Array<Index> used;
    for (Index offset = 0; offset < is_used.size(); ++offset)
        if (is_used[offset] != 0)
            used.push_back(*lowest + offset);
    return used;
}

/// Stored vertices that these draws use between them.
Index count_vertices(std::span<const PlacedDraw> draws) {
    std::map<const Batch*, std::vector<bool>> seen;
    Index count = 0;
    for (const PlacedDraw& placed : draws) {
        if (placed.batch->draws.size() == 1) {
            count += count_of(placed.used);
            continue;
        }
        std::vector<bool>& marks = seen.try_emplace(placed.batch, placed.batch->vertices.size()).first->second;
        for (const Index vertex : placed.used) {
            count += marks[vertex] ? 0 : 1;
            marks[vertex] = true;
        }
    }
    return count;
}

class Assembler {
public:
    void add_model(const CompiledModel& model) {
        model_ = &model;
        pack::Model record{};
        record.name = writer_.add_string(model.name);
        record.flags = model.layout.conventions;
        record.nodes = add_nodes(model.nodes);
        record.attributes = pack::add_records(writer_.attributes, model.layout.attributes);
        record.ambient = model.ambient;

        materials_.clear();
        for (const CompiledMaterial& material : model.materials)
            materials_.push_back(add_material(material, model.textures));
        buffers_.start_model(model);
        rigs_.start_model(model, record);
        std::vector<std::vector<PlacedDraw>> levels = place_draws(model);
        record.levels = {count_of(writer_.levels), count_of(levels)};
        bounds_.clear();
        for (Index level = 0; level < levels.size(); ++level)
            add_level(model.level_errors[level], levels[level]);
        record.bounds = enclose(bounds_);
        record.variants = {count_of(writer_.variants), count_of(model.variant_names)};
        for (Index variant = 0; variant < model.variant_names.size(); ++variant)
            writer_.variants.push_back({writer_.add_string(model.variant_names[variant]),
                                        pack::add_records(writer_.swaps, buffers_.swaps_of(variant))});
        writer_.models.push_back(record);
    }

    Bytes finish() {
        buffers_.reserve();
        rigs_.reserve();
        return writer_.finish([&](unsigned char* data) {
            buffers_.fill(data);
            rigs_.fill(data);
            for (const auto& [offset, bytes] : texels_)
                std::copy(bytes.begin(), bytes.end(), data + offset);
        });
    }

private:
    pack::Matrix to_stored(const Transform& transform) const {
        const bool right_handed = (model_->layout.conventions & pack::Model::right_handed) != 0;
        return pack::to_matrix(right_handed ? with_z_negated(transform) : transform);
    }

    pack::Range add_nodes(const std::vector<Node>& nodes) {
        const std::vector<Transform> frames = model_transforms(nodes);
        pack::Records<pack::Node> records;
        for (Index node = 0; node < nodes.size(); ++node)
            records.push_back({writer_.add_string(nodes[node].name), nodes[node].parent, to_stored(nodes[node].local),
                               to_stored(inverse_or_identity(frames[node]))});
        return pack::add_records(writer_.nodes, records);
    }

    Index add_texture(const CompiledTexture& texture) {
        const auto [entry, is_new] =
            textures_.try_emplace({texture.storage, texture.identity}, count_of(writer_.textures));
        if (!is_new)
            return entry->second;
        const MipChain& chain = texture.chain;
        pack::Texture record{writer_.add_string(texture.name),
                             texture.storage,
                             texture.srgb ? pack::Texture::srgb : 0,
                             chain.format,
                             chain.width,
                             chain.height,
                             chain.mip_count,
                             0,
                             0};
        if (texture.storage == pack::TextureStorage::embedded) {
            record.offset = writer_.reserve_data(chain.bytes.size());
            record.size = count_of(chain.bytes);
            texels_.emplace_back(record.offset, chain.bytes);
        }
        writer_.textures.push_back(record);
        return entry->second;
    }

    /// One that an earlier model has too, with the same name, is shared.
    Index add_material(const CompiledMaterial& material, const std::vector<CompiledTexture>& textures) {
        pack::Material record = material.record;
        record.name = writer_.add_string(material.name);
        pack::Records<pack::TextureSlot> slots = material.slots;
        for (pack::TextureSlot& slot : slots)
            slot.texture = add_texture(textures[slot.texture]);
        std::string key(reinterpret_cast<const char*>(&record), sizeof record);
        key.append(reinterpret_cast<const char*>(slots.data()), slots.size() * sizeof(pack::TextureSlot));
        const auto [entry, is_new] = shared_materials_.try_emplace(key, count_of(writer_.materials));
        if (is_new) {
            record.slots = pack::add_records(writer_.slots, slots);
            writer_.materials.push_back(record);
        }
        return entry->second;
    }

    /// Gives every batch its vertices, and sorts the draws by level.
    std::vector<std::vector<PlacedDraw>> place_draws(const CompiledModel& model) {
        std::vector<std::vector<PlacedDraw>> levels(model.level_errors.size());
        for (const CompiledMesh& mesh : model.meshes) {
            const Index first_matrix = mesh.uses.size() > 1 ? count_of(writer_.matrices) : pack::none;
            for (const Use& use : mesh.uses)
                if (first_matrix != pack::none)
                    writer_.matrices.push_back(to_stored(use.transform));
            for (const Batch& batch : mesh.batches) {
                const VertexPlace place = buffers_.add_vertices(mesh.vertices, batch);
                for (const Draw& draw : batch.draws)
                    levels[draw.level].push_back(
                        {&mesh, &batch, &draw, place, first_matrix, used_vertices(batch, draw)});
            }
        }
        return levels;
    }

    void add_level(float error, std::vector<PlacedDraw>& draws) {
        const auto drawing_order = [&](const PlacedDraw& placed) {
            const Index material = materials_[placed.draw->material];
            return std::pair(writer_.materials[material].blend, material);
        };
        std::stable_sort(draws.begin(), draws.end(),
                         [&](const auto& a, const auto& b) { return drawing_order(a) < drawing_order(b); });

        pack::Level level{error, {count_of(writer_.parts), 0}, 0, count_vertices(draws)};
        std::uint64_t triangles = 0;
        for (const PlacedDraw& placed : draws) {
            add_parts(placed);
            triangles += placed.draw->triangle_count * placed.mesh->uses.size();
        }
        level.parts.count = count_of(writer_.parts) - level.parts.first;
        level.triangle_count = static_cast<Index>(std::min<std::uint64_t>(triangles, no_index));
        writer_.levels.push_back(level);
    }

    /// One part for each use of the draw's mesh.
    void add_parts(const PlacedDraw& placed) {
        const Draw& draw = *placed.draw;
        pack::Part part{};
        part.material = materials_[draw.material];
        part.declaration = placed.vertices.declaration;
        part.streams = buffers_.streams_of(placed.vertices, draw.level);
        part.index_buffer = pack::none;
        part.primitive = draw.primitive;
        part.base_vertex = placed.vertices.base_vertex;
        part.min_index = placed.used.front();
        part.vertex_span = placed.used.back() - placed.used.front() + 1;
        part.primitive_count =
            pack::primitives_made(draw.primitive, count_of(draw.indices ? *draw.indices : placed.used));
        rigs_.add_part(placed.mesh->vertices, *placed.batch, part);
        if (draw.indices) {
            const IndexPlace place = buffers_.add_indices(
                *draw.indices, placed.used.back() < max_16_bit_vertices ? model_->min_index_size : 4);
            part.index_buffer = place.buffer;
            part.start_index = place.start;
        }

        const std::vector<pack::Bounds> bounds =
            bounds_of(*placed.mesh, remapped(placed.used, placed.batch->vertices), model_->layout.conventions);
        append(bounds_, bounds);
        for (Index use = 0; use < bounds.size(); ++use) {
            part.node = placed.mesh->uses[use].node;
            part.matrix = placed.first_matrix == pack::none ? pack::none : placed.first_matrix + use;
            part.bounds = bounds[use];
            writer_.parts.push_back(part);
        }
    }

    pack::Writer writer_;
    Buffers buffers_{writer_};
    RigRecords rigs_{writer_};
    std::map<std::pair<pack::TextureStorage, std::uint64_t>, Index> textures_; ///< By identity.
    std::vector<std::pair<std::uint32_t, ByteView>> texels_;                   ///< Each with its offset in the data.
    std::map<std::string, Index> shared_materials_;                            ///< By the bytes of their records.
    // Of the model being added:
    const CompiledModel* model_ = nullptr;
    std::vector<Index> materials_;     ///< Their numbers in the pack.
    std::vector<pack::Bounds> bounds_; ///< Of every part so far.
};

} // namespace

Bytes assemble_pack(std::span<const CompiledModel> models) {
    Assembler assembler;
    for (const CompiledModel& model : models)
        assembler.add_model(model);
    return assembler.finish();
}

} // namespace meshc
