#include "lib/compile/assemble/material_records.h"

#include <algorithm>

namespace meshc {
namespace {

/// The records have no padding, so equal materials have equal bytes.
std::string material_key(const pack::Material& record, const pack::EmissiveMap& emissive_map,
                         std::span<const CompiledSlot> slots) {
    std::string key(reinterpret_cast<const char*>(&record), sizeof record);
    key.append(reinterpret_cast<const char*>(&emissive_map), sizeof emissive_map);
    key.append(reinterpret_cast<const char*>(slots.data()), slots.size_bytes());
    return key;
}

} // namespace

Index MaterialRecords::add_texture(const CompiledTexture& texture) {
    const Index next_index = count_of(writer_.textures);
    const auto [entry, is_new] = texture_indices_.try_emplace({texture.storage, texture.identity}, next_index);
    if (!is_new)
        return entry->second;

    static const MipChain no_chain;
    const MipChain& chain = texture.chain ? *texture.chain : no_chain;
    pack::Texture record{};
    record.name = writer_.add_string(texture.name);
    record.storage = texture.storage;
    record.flags = texture.srgb ? pack::Texture::srgb : 0;
    record.format = chain.format;
    record.width = chain.width;
    record.height = chain.height;
    record.mip_count = chain.mip_count;
    if (texture.storage == pack::TextureStorage::embedded) {
        record.offset = writer_.reserve_data(chain.bytes.size());
        record.size = count_of(chain.bytes);
        embedded_.push_back({record.offset, chain.bytes});
    }
    writer_.textures.push_back(record);
    return next_index;
}

Index MaterialRecords::add_material(const CompiledMaterial& material, std::span<const CompiledTexture> textures,
                                    bool may_share) {
    pack::Material record = material.record;
    record.name = writer_.add_string(material.name);
    std::vector<CompiledSlot> slots = material.slots;
    for (CompiledSlot& slot : slots) {
        MESHC_ASSERT(slot.record.texture < textures.size());
        slot.record.texture = add_texture(textures[slot.record.texture]);
    }

    const Index next_index = count_of(writer_.materials);
    if (may_share) {
        const std::string key = material_key(record, material.emissive_map, slots);
        const auto [entry, is_new] = material_indices_.try_emplace(key, next_index);
        if (!is_new)
            return entry->second;
    }
    record.slots = {count_of(writer_.slots), count_of(slots)};
    for (const CompiledSlot& slot : slots) {
        writer_.slots.push_back(slot.record);
        writer_.samplers.push_back({slot.filter});
    }
    writer_.materials.push_back(record);
    writer_.splits.push_back(material.split);
    writer_.emissive_maps.push_back(material.emissive_map);
    return next_index;
}

std::vector<Index> MaterialRecords::add_materials(const CompiledModel& model) {
    pack::Range subsets{count_of(writer_.materials), 0};
    std::vector<Index> indices;
    for (const CompiledMaterial& material : model.materials) {
        const bool is_split = material.split.first != pack::none;
        indices.push_back(add_material(material, model.textures, !model.keeps_material_numbers && !is_split));
        if (is_split) {
            MESHC_ASSERT(material.split.first < indices.size());
            writer_.splits.back().first = indices[material.split.first];
        }
        const bool is_copy = is_split && material.split.first != indices.size() - 1;
        if (model.keeps_material_numbers && !is_copy)
            ++subsets.count;
    }
    writer_.subsets.push_back({subsets});
    return indices;
}

void MaterialRecords::drop_default_sections() {
    const auto is_linear = [](pack::SlotSampler sampler) { return sampler.filter == pack::Filter::linear; };
    if (std::all_of(writer_.samplers.begin(), writer_.samplers.end(), is_linear))
        writer_.samplers.clear();
    const auto is_whole = [](pack::MaterialSplit split) { return split.first == pack::none; };
    if (std::all_of(writer_.splits.begin(), writer_.splits.end(), is_whole))
        writer_.splits.clear();
    const auto is_unscaled = [](pack::EmissiveMap map) { return map.factor == pack::unscaled_emissive_map.factor; };
    if (std::all_of(writer_.emissive_maps.begin(), writer_.emissive_maps.end(), is_unscaled))
        writer_.emissive_maps.clear();
    // The subsets of a pack's only model are all of its materials.
    const auto is_unnumbered = [](pack::ModelSubsets subsets) { return subsets.materials.count == 0; };
    if (writer_.subsets.size() == 1 || std::all_of(writer_.subsets.begin(), writer_.subsets.end(), is_unnumbered))
        writer_.subsets.clear();
}

void MaterialRecords::fill(unsigned char* data) const {
    for (const EmbeddedTexels& texels : embedded_)
        std::copy(texels.bytes.begin(), texels.bytes.end(), data + texels.offset);
}

} // namespace meshc
