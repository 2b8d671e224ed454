// From a scene's materials to a pack's: their records, textures and slots.
#pragma once

#include "formats/support/diagnostics.h"
#include "lib/compile/layout/layout.h"
#include "lib/compile/textures/blend_classes.h"
#include "lib/compile/textures/texture_cache.h"

namespace meshc {

struct CompiledTexture {
    std::string name;
    pack::TextureStorage storage = pack::TextureStorage::embedded;
    bool srgb = false;
    std::shared_ptr<const MipChain> chain{}; ///< Null for a named texture.
    std::uint64_t identity = 0;              ///< Textures that share this are stored once.
};

struct CompiledSlot {
    pack::TextureSlot record{}; ///< It indexes the model's own textures.
    pack::Filter filter = pack::Filter::linear;
};

struct CompiledMaterial {
    std::string name;
    pack::Material record{}; ///< Without its name and slots.
    std::vector<CompiledSlot> slots{};
    pack::MaterialSplit split{pack::none, pack::none}; ///< It indexes the model's own materials.
    bool has_lost_alpha = false;                       ///< DXT1 was asked for, and the base texture has alpha.
    pack::EmissiveMap emissive_map = pack::unscaled_emissive_map;

    bool is_two_sided() const { return (record.flags & pack::Material::two_sided) != 0; }
};

struct CompiledMaterials {
    // Each of these has an item for each of the scene's materials.
    std::vector<CompiledMaterial> materials; ///< Their blend classes are for `split_materials` to set.
    std::vector<BlendRule> blend_rules;

    std::vector<CompiledTexture> textures;
};

/// Finds and encodes the materials' images. One that is missing or damaged is a warning; one past the limit is an
/// Error.
CompiledMaterials compile_materials(const Scene& scene, std::span<const PlacedMesh> placed,
                                    std::span<const IndexedMesh> meshes, const Layout& layout, const Settings& settings,
                                    TextureCache& cache, Diagnostics& diagnostics);

} // namespace meshc
