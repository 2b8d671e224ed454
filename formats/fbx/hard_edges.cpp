#include "formats/fbx/hard_edges.h"

#include "formats/fbx/layers.h"

namespace meshc::fbx {
namespace {

/// Each of `edges` is the corner that starts an edge, and an edge whose flag is 0 is hard.
void mark_flagged_edges(std::span<const std::int32_t> edges, std::span<const std::int32_t> flags,
                        std::span<float> hard) {
    for (std::size_t edge = 0; edge < std::min(edges.size(), flags.size()); ++edge) {
        const auto corner = static_cast<Index>(edges[edge]);
        if (flags[edge] == 0 && corner < hard.size())
            hard[corner] = 1;
    }
}

/// The side of a polygon from a corner to the next.
struct PolygonSide {
    Index low_point;
    Index high_point;
    Index corner;
    std::int32_t groups;
};

/// Each face has a bit for each of its groups. An edge is hard unless one group has all the faces that meet there.
void mark_group_borders(const Mesh& mesh, std::span<const std::int32_t> face_groups, std::span<float> hard) {
    Array<PolygonSide> sides;
    sides.reserve(mesh.corner_count());
    for (Index face = 0; face < mesh.face_count(); ++face) {
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner) {
            const Index from = mesh.corner_points[corner];
            const Index to = mesh.corner_points[mesh.next_corner(face, corner)];
            sides.push_back({std::min(from, to), std::max(from, to), corner, face_groups[face]});
        }
    }
    const auto edge_of = [](const PolygonSide& side) { return std::pair(side.low_point, side.high_point); };
    std::sort(sides.begin(), sides.end(),
              [&](const PolygonSide& a, const PolygonSide& b) { return edge_of(a) < edge_of(b); });

    for (std::size_t first = 0; first < sides.size();) {
        std::int32_t shared_groups = -1;
        std::size_t end = first;
        for (; end < sides.size() && edge_of(sides[end]) == edge_of(sides[first]); ++end)
            shared_groups &= sides[end].groups;
        for (; first < end; ++first)
            hard[sides[first].corner] = shared_groups == 0 ? 1 : 0;
    }
}

} // namespace

bool add_hard_edges(const Container& file, const Record& geometry, Mesh& mesh) {
    const std::vector<const Record*> layers = find_layers(file, geometry, "LayerElementSmoothing");
    if (layers.empty())
        return false;
    const Record& layer = *layers[0];
    const auto flags = file.numbers<std::int32_t>(layer, "Smoothing");
    const LayerMap::Mapping mapping = LayerMap(file, layer, 0, "", mesh).mapping();
    if (flags.empty() || mapping == LayerMap::Mapping::none)
        return false;

    Channel hard(ChannelKind::hard_edge, 0);
    hard.pad_to(mesh.corner_count());
    if (mapping == LayerMap::Mapping::by_edge) {
        const auto edges = file.numbers<std::int32_t>(geometry, "Edges");
        if (edges.empty())
            return false;
        mark_flagged_edges(edges, flags, hard.values);
    } else {
        mark_group_borders(mesh, read_face_numbers(file, layer, "Smoothing", mesh), hard.values);
    }
    mesh.corner_channels.push_back(std::move(hard));
    return true;
}

} // namespace meshc::fbx
