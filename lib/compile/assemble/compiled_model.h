#pragma once

#include "formats/image/image.h"
#include "lib/compile/layout/layout.h"
#include "lib/compile/place.h"
#include "lib/process/batches.h"

namespace meshc {

struct CompiledMesh {
    std::vector<Use> uses;
    Vertices vertices;
    std::vector<Batch> batches;
};

struct CompiledTexture {
    std::string name;
    pack::TextureStorage storage = pack::TextureStorage::embedded;
    bool srgb = false;
    MipChain chain{};           ///< Empty for a named texture.
    std::uint64_t identity = 0; ///< Textures that share this are stored once.
};

struct CompiledMaterial {
    std::string name;
    pack::Material record{};                ///< Without its name and slots.
    std::vector<pack::TextureSlot> slots{}; ///< They count the model's own textures.
};

/// A model with every decision made. All that remains is to give it a place in a pack.
struct CompiledModel {
    std::string name;
    std::vector<Node> nodes;
    Rig rig;
    std::vector<CompiledMaterial> materials; ///< Only those that are drawn.
    std::vector<CompiledTexture> textures;
    pack::Float3 ambient{};
    Layout layout;
    std::vector<CompiledMesh> meshes;
    std::vector<float> level_errors{0};
    std::vector<std::string> variant_names;
    Index geomorph_layers = 1;          ///< One for each level, where levels share their vertices.
    std::uint32_t least_index_size = 2; ///< Bytes.
    Index most_buffer_vertices = no_index;
};

} // namespace meshc
