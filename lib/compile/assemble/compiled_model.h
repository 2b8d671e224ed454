#pragma once

#include "formats/scene/scene.h"
#include "lib/compile/layout/layout.h"
#include "lib/compile/textures/compiled_materials.h"
#include "lib/process/batches.h"
#include "lib/process/placed_mesh.h"

namespace meshc {

struct CompiledMesh {
    std::vector<Use> uses;
    Vertices vertices;
    std::vector<Batch> batches;
};

/// A model with every decision made. All that remains is to give it a place in a pack.
struct CompiledModel {
    std::string name;
    std::vector<Node> nodes;
    Rig rig;
    std::vector<CompiledMaterial> materials;
    bool keeps_material_numbers = false; ///< Its materials go into the pack as they are, in a row.
    std::vector<CompiledTexture> textures;
    pack::Float3 ambient{};
    Layout layout;
    std::vector<CompiledMesh> meshes;
    std::vector<float> level_errors{0};
    std::vector<float> visible_errors{0}; ///< One for each of `level_errors`.
    std::vector<std::string> variant_names;
    Index geomorph_layers = 1;        ///< One for each level, where levels share their vertices.
    std::uint32_t min_index_size = 2; ///< Bytes.
    Index max_buffer_vertices = no_index;
    bool keeps_morphs_dense = false;

    /// Whether the pack negates Z. The data here is left-handed either way.
    bool is_right_handed() const { return (layout.conventions & pack::Model::right_handed) != 0; }
};

/// One of the model's transforms as the pack stores it, in the model's handedness.
pack::Matrix stored_matrix(const CompiledModel& model, const Transform& transform);

} // namespace meshc
