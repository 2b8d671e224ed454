#pragma once

#include "formats/image/image.h"
#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "lib/compile/settings.h"

namespace meshc {

struct CompiledTexture {
    std::string name;
    pack::TextureStorage storage = pack::TextureStorage::embedded;
    bool srgb = false;
    MipChain chain{};           ///< Empty for a named texture.
    std::uint64_t identity = 0; ///< Textures that share this are stored once.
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
};

/// Finds and encodes the materials' images into `textures`, and chooses each blend class. An image that
/// is missing or damaged is a warning; one past the limit is an Error.
std::vector<CompiledMaterial> compile_materials(const Scene& scene, const Settings& settings,
                                                std::vector<CompiledTexture>& textures, Diagnostics& diagnostics);

/// For a warning with a `missing_file`, whose caller knows better than the general advice.
void replace_texture_advice(Diagnostic& missing, const std::string& advice);

} // namespace meshc
