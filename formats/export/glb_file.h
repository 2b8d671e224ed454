#pragma once

#include "formats/packing/pack_images.h"
#include "formats/scene/channel.h"
#include "formats/support/json.h"

namespace meshc {

/// The JSON and the binary chunk of a GLB file, as they are put together.
class GlbFile {
public:
    /// Adds to a top-level list, and gives the place.
    Index add(const char* list, Json item);

    /// Rows of `width` floats: 1 to 4, or 16 for matrices. Returns an accessor, with the bounds that some uses need.
    Index add_floats(std::span<const float> values, Index width, bool of_vertices);
    Index add_indices(std::span<const Index> indices);
    /// Rows of four whole numbers.
    Index add_joints(std::span<const float> joints);
    Index add_png(const std::string& name, const Image& image);

    std::string finish();

    Json root = {{"asset", {{"version", "2.0"}, {"generator", "meshc"}}}};

private:
    Index add_view(const void* bytes, std::size_t size, int target);

    std::string binary_;
};

/// Adds every material of the pack, in order, with the textures that glTF has a use for.
void add_materials(const pack::Pack& pack, const PackImages& images, GlbFile& file);

/// The joints of one glTF skin, gathered from the primitives of a mesh.
class GlbSkin {
public:
    /// `first_node` is the place in the file of the model's first node.
    GlbSkin(const pack::Pack& pack, const pack::Model& model, Index first_node)
        : pack_(pack), model_(model), first_node_(first_node) {}

    /// Renumbers a primitive's joints for this skin, and brings its weights within glTF's rules.
    void adopt(Channel& joints, Channel& weights, GlbFile& file);
    bool empty() const { return nodes_.empty(); }
    Index write(GlbFile& file) const;

private:
    const pack::Pack& pack_;
    const pack::Model& model_;
    Index first_node_;
    std::map<std::pair<Index, pack::Matrix>, Index> numbers_;
    std::vector<Index> nodes_;
    std::vector<float> inverse_binds_;
};

/// `morphs_of_nodes` has the model's morph for each target of each glTF node's mesh.
void add_clips(const pack::Pack& pack, const pack::Model& model, Index first_node,
               const std::map<Index, std::vector<Index>>& morphs_of_nodes, GlbFile& file);

} // namespace meshc
