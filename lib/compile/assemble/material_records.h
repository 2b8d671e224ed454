#pragma once

#include "formats/packing/writer.h"
#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// Writes the materials and textures of a pack's models, storing equal ones once. It refers to the texels that it is
/// given until `fill` has run.
class MaterialRecords {
public:
    explicit MaterialRecords(pack::Writer& writer) : writer_(writer) {}

    /// Returns the index in the pack of each of the model's materials.
    std::vector<Index> add_materials(const CompiledModel& model);

    /// Call after the last model. A pack that needs nothing from version 1.1 then has none of its sections.
    void drop_default_sections();

    /// Copies the texels of the embedded textures into the data section.
    void fill(unsigned char* data) const;

private:
    struct EmbeddedTexels {
        std::uint32_t offset; ///< Bytes into the data section.
        ByteView bytes;
    };

    Index add_texture(const CompiledTexture& texture);
    /// With `may_share`, the result may be the index of an equal material, whose name is the same too.
    Index add_material(const CompiledMaterial& material, std::span<const CompiledTexture> textures, bool may_share);

    pack::Writer& writer_;
    std::map<std::pair<pack::TextureStorage, std::uint64_t>, Index> texture_indices_; ///< By storage and identity.
    std::map<std::string, Index> material_indices_; ///< By the bytes of the record and its slots.
    std::vector<EmbeddedTexels> embedded_;
};

} // namespace meshc
