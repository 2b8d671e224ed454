#include "formats/fbx/layers.h"

#include "formats/support/system/parallel.h"

#include <map>

namespace meshc::fbx {
namespace {

LayerMap::Mapping mapping_named(std::string_view name) {
    using Mapping = LayerMap::Mapping;
    if (name == "ByPolygonVertex")
        return Mapping::by_corner;
    if (name == "ByVertice" || name == "ByVertex" || name == "ByControlPoint")
        return Mapping::by_point;
    if (name == "ByPolygon")
        return Mapping::by_polygon;
    if (name == "ByEdge")
        return Mapping::by_edge;
    return name == "AllSame" ? Mapping::all_same : Mapping::none;
}

struct ArrayNames {
    std::string_view data;
    std::string_view index;
};

ArrayNames array_names(ChannelKind kind) {
    if (kind == ChannelKind::normal)
        return {"Normals", "NormalsIndex"};
    return kind == ChannelKind::uv ? ArrayNames{"UV", "UVIndex"} : ArrayNames{"Colors", "ColorIndex"};
}

/// A number past the range of floats becomes infinite.
Vec4 convert_entry(ChannelKind kind, const double* entry) {
    if (kind == ChannelKind::normal)
        return {entry[0], entry[1], -entry[2], 0};
    if (kind == ChannelKind::uv)
        return {entry[0], 1 - entry[1], 0, 0};
    return {entry[0], entry[1], entry[2], entry[3]};
}

} // namespace

std::vector<const Record*> find_layers(const Container& file, const Record& geometry, std::string_view name) {
    std::multimap<std::int64_t, const Record*> by_set;
    for (const Record& record : geometry.children) {
        if (record.name != name)
            continue;
        const Values set = file.values(record);
        by_set.emplace(set.empty() ? 0 : set[0].integer, &record);
    }
    std::vector<const Record*> layers;
    for (const auto& [set, record] : by_set)
        layers.push_back(record);
    return layers;
}

LayerMap::LayerMap(const Container& file, const Record& layer, std::size_t entry_count, std::string_view index_name,
                   const Mesh& mesh)
    : mapping_(mapping_named(file.value(layer, "MappingInformationType").bytes)), corner_points_(mesh.corner_points) {
    if (!index_name.empty() && file.value(layer, "ReferenceInformationType").bytes != "Direct")
        indices_ = file.numbers<std::int32_t>(layer, index_name);
    // Some exporters say this of a layer that has an entry for each corner.
    const std::size_t count = indices_.empty() ? entry_count : indices_.size();
    if (mapping_ == Mapping::by_polygon && count == mesh.corner_count())
        mapping_ = Mapping::by_corner;
}

Array<std::int32_t> read_face_numbers(const Container& file, const Record& layer, std::string_view data_name,
                                      const Mesh& mesh) {
    const auto data = file.numbers<std::int32_t>(layer, data_name);
    const LayerMap map(file, layer, data.size(), "", mesh);
    Array<std::int32_t> numbers(mesh.face_count(), -1);
    if (map.mapping() == LayerMap::Mapping::none || data.empty())
        return numbers;
    // The last number serves the faces that a short list does not reach.
    for (Index face = 0; face < mesh.face_count(); ++face)
        numbers[face] = data[std::min<std::size_t>(map.entry(face, mesh.face_starts[face]), data.size() - 1)];
    return numbers;
}

LayerChannel read_channel(const Container& file, const Record& layer, ChannelKind kind, const Mesh& mesh) {
    const ArrayNames names = array_names(kind);
    const auto data = file.numbers<double>(layer, names.data);
    const std::size_t width = width_of(kind);
    const std::size_t entry_count = data.size() / width;
    const LayerMap map(file, layer, entry_count, names.index, mesh);
    if (map.mapping() == LayerMap::Mapping::none || entry_count == 0)
        return {};
    if (map.mapping() == LayerMap::Mapping::by_edge)
        return {.channel = std::nullopt, .lacks_entries = true};

    Channel channel(kind, 0, mesh.corner_count());
    const Vec4 missing = kind == ChannelKind::uv ? Vec4(0, 1, 0, 0) : default_of(kind); // The file's UV (0, 0).
    std::atomic<bool> lacks_entries = false;
    parallel_for(mesh.face_count(), [&](Index face) {
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner) {
            const Index entry = map.entry(face, corner);
            channel.put(corner, entry < entry_count ? convert_entry(kind, &data[entry * width]) : missing);
            if (entry >= entry_count && entry != no_index)
                lacks_entries = true;
        }
    });
    return {.channel = std::move(channel), .lacks_entries = lacks_entries};
}

} // namespace meshc::fbx
