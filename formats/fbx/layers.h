// The layer elements of a mesh, each of which gives a value to every corner, point, polygon or edge.
#pragma once

#include "formats/fbx/container.h"
#include "formats/scene/mesh.h"

namespace meshc::fbx {

/// Those of one name, such as `LayerElementUV`, in the order of their set numbers.
std::vector<const Record*> find_layers(const Container& file, const Record& geometry, std::string_view name);

/// Finds the entry that a layer element has for each corner of a mesh.
class LayerMap {
public:
    enum class Mapping { none, by_corner, by_point, by_polygon, by_edge, all_same };

    /// `entry_count` is the length of its data. `index_name` is that of its index array, or empty. The mesh's corners
    /// must still be in the file's order.
    LayerMap(const Container& file, const Record& layer, std::size_t entry_count, std::string_view index_name,
             const Mesh& mesh);

    Mapping mapping() const { return mapping_; }

    /// It is `no_index` where the file gives -1, for no value. It may be past the data in a damaged file.
    Index entry(Index face, Index corner) const {
        Index place = 0;
        if (mapping_ == Mapping::by_corner)
            place = corner;
        else if (mapping_ == Mapping::by_point)
            place = corner_points_[corner];
        else if (mapping_ == Mapping::by_polygon)
            place = face;
        if (indices_.empty())
            return place;
        return place < indices_.size() ? static_cast<Index>(indices_[place]) : no_index - 1;
    }

private:
    Mapping mapping_;
    std::span<const Index> corner_points_;
    Array<std::int32_t> indices_;
};

/// The number that a layer gives each face, such as its material's. It is -1 where the layer gives none.
Array<std::int32_t> read_face_numbers(const Container& file, const Record& layer, std::string_view data_name,
                                      const Mesh& mesh);

struct LayerChannel {
    std::optional<Channel> channel; ///< Nothing if the layer is empty.
    bool lacks_entries = false;     ///< Those corners got the default.
};

/// A normal, UV or colour for each corner, in a pack's conventions. The rows need not be finite.
LayerChannel read_channel(const Container& file, const Record& layer, ChannelKind kind, const Mesh& mesh);

} // namespace meshc::fbx
