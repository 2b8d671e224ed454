#include "lib/compile/levels/wedge_values.h"

#include "lib/process/disjoint_sets.h"

#include <algorithm>

namespace meshc {
namespace {

constexpr float color_weight = 4;
constexpr float skin_weight = 2;
constexpr float max_wedge_uv = 1e4F; ///< Keeps the quadrics finite.

/// Bounds the time spent on a point with very many wedges.
constexpr int max_wedges_compared = 16;

/// The channels of a mesh that go into `WedgeValues`. Each may be null.
struct WedgeChannels {
    const Channel* normals;
    const Channel* uvs;
    const Channel* colors;
    const Channel* joints;
    const Channel* weights;
};

/// No two colours whose components are all 0 or 1 get the same pair.
Vec2 color_as_two_values(Vec4 color) {
    return {color.r + 0.4F * color.b - 0.3F * color.a, color.g - 0.6F * color.b + 0.8F * color.a};
}

/// A number that is the same for vertices that the same bones move alike. It is not linear in the weights, just as a
/// bent joint is not straight.
float skin_as_one_value(Vec4 joints, Vec4 weights) {
    constexpr float golden_fraction = 0.618034F; // Gives joints with near numbers values that are far apart.
    return glm::dot(glm::fract(joints * golden_fraction), weights * weights);
}

WedgeValues wedge_values_of(const WedgeChannels& channels, Index vertex) {
    Vec4 normal(0);
    if (channels.normals != nullptr)
        normal = channels.normals->get(vertex);
    Vec4 uv(0);
    if (channels.uvs != nullptr)
        uv = glm::clamp(channels.uvs->get(vertex), -max_wedge_uv, max_wedge_uv) * uv_value_scale;
    Vec2 color(0);
    if (channels.colors != nullptr)
        color = color_as_two_values(glm::clamp(channels.colors->get(vertex), 0.0F, 1.0F) * color_weight);
    float skin = 0;
    if (channels.joints != nullptr && channels.weights != nullptr)
        skin = skin_as_one_value(channels.joints->get(vertex), channels.weights->get(vertex)) * skin_weight;
    return {normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, skin};
}

bool differ_only_in_normal(const WedgeValues& a, const WedgeValues& b) {
    return std::equal(a.begin() + first_uv_value, a.end(), b.begin() + first_uv_value);
}

/// Joins the wedges of one block at one point that differ only in their normals.
void join_across_hard_edges(const ModelSurface& model, DisjointSets& islands) {
    const WedgeSurface& surface = model.surface;
    // A linked list of the wedges at each point, latest first.
    Array<Index> latest_wedges(surface.points.size(), no_index);
    Array<Index> previous_wedges(surface.wedge_points.size());
    for (const ModelSurface::BlockRange& block : model.blocks) {
        for (Index wedge = block.first_wedge; wedge < block.end_wedge; ++wedge) {
            const Index point = surface.wedge_points[wedge];
            previous_wedges[wedge] = latest_wedges[point];
            latest_wedges[point] = wedge;

            Index other = previous_wedges[wedge];
            for (int compared = 0; compared < max_wedges_compared; ++compared) {
                if (other == no_index || other < block.first_wedge)
                    break;
                if (differ_only_in_normal(surface.wedge_values[wedge], surface.wedge_values[other]))
                    islands.join(wedge, other);
                other = previous_wedges[other];
            }
        }
    }
}

} // namespace

void fill_wedge_values(std::span<const IndexedMesh> meshes, ModelSurface& model) {
    Array<WedgeValues>& values = model.surface.wedge_values;
    values.resize(model.wedge_vertices.size());
    for (const ModelSurface::BlockRange& block : model.blocks) {
        const Channels& all = meshes[block.mesh].vertices.channels;
        const WedgeChannels channels{.normals = find_channel(all, ChannelKind::normal),
                                     .uvs = find_channel(all, ChannelKind::uv),
                                     .colors = find_channel(all, ChannelKind::color),
                                     .joints = find_channel(all, ChannelKind::joints),
                                     .weights = find_channel(all, ChannelKind::weights)};
        for (Index wedge = block.first_wedge; wedge < block.end_wedge; ++wedge)
            values[wedge] = wedge_values_of(channels, model.wedge_vertices[wedge]);
    }
}

void find_islands(ModelSurface& model) {
    WedgeSurface& surface = model.surface;
    DisjointSets islands(surface.wedge_points.size());
    for (std::size_t corner = 0; corner < surface.corner_wedges.size(); corner += 3) {
        islands.join(surface.corner_wedges[corner], surface.corner_wedges[corner + 1]);
        islands.join(surface.corner_wedges[corner], surface.corner_wedges[corner + 2]);
    }
    join_across_hard_edges(model, islands);
    for (Index wedge = 0; wedge < surface.wedge_points.size(); ++wedge)
        surface.wedge_islands.push_back(islands.find(wedge));
}

} // namespace meshc
