#include "lib/process/morph_noise.h"

#include "lib/process/weld.h"

#include <algorithm>

namespace meshc {
namespace {

// An offset of a position is noise if it is below both of these.
constexpr float max_noise_of_mesh_size = 1e-6F;
constexpr float max_noise_of_largest_offset = 1e-3F;

/// About half a degree.
constexpr float max_normal_noise = 0.01F;

/// The shortest offset that is not noise.
float min_real_offset(float mesh_size, std::span<const Vec3> offsets) {
    float max_squared_offset = 0;
    for (const Vec3 offset : offsets)
        max_squared_offset = std::max(max_squared_offset, squared_length(offset));
    return std::min(max_noise_of_mesh_size * mesh_size, max_noise_of_largest_offset * std::sqrt(max_squared_offset));
}

/// By point: whether the offsets move it, or a primitive of level 0 that it is a corner of. `points` has each vertex's.
Bytes find_points_near_movement(const IndexedMesh& mesh, std::span<const Index> points, std::span<const Vec3> offsets,
                                float min_offset) {
    Bytes is_moved(points.size(), 0); // By vertex.
    Bytes is_near(points.size(), 0);
    for (Index vertex = 0; vertex < points.size(); ++vertex) {
        if (offsets[vertex] != Vec3(0) && glm::length(offsets[vertex]) >= min_offset) {
            is_moved[vertex] = 1;
            is_near[points[vertex]] = 1;
        }
    }
    for (const Block& block : mesh.levels[0].blocks) {
        for (std::size_t first = 0; first < block.indices.size(); first += mesh.corners_per_primitive) {
            const std::span<const Index> corners(&block.indices[first], mesh.corners_per_primitive);
            if (std::none_of(corners.begin(), corners.end(), [&](Index vertex) { return is_moved[vertex] != 0; }))
                continue;
            for (const Index vertex : corners)
                is_near[points[vertex]] = 1;
        }
    }
    return is_near;
}

} // namespace

void drop_morph_noise(IndexedMesh& mesh) {
    if (mesh.levels.empty())
        return;
    Vertices& vertices = mesh.vertices;
    const auto mesh_size = static_cast<float>(glm::length(Vec3d(box_of(vertices.positions).size())));
    const Array<Index> points = first_equal_points(vertices.positions);
    for (Channel& channel : vertices.channels) {
        if (channel.kind != ChannelKind::morph_position)
            continue;
        const std::span<Vec3> offsets = channel.as<Vec3>();
        Channel* const normals = find_channel(vertices.channels, ChannelKind::morph_normal, channel.set);
        const std::span<Vec3> normal_offsets = normals != nullptr ? normals->as<Vec3>() : std::span<Vec3>();
        const Bytes is_near = find_points_near_movement(mesh, points, offsets, min_real_offset(mesh_size, offsets));
        for (Index vertex = 0; vertex < offsets.size(); ++vertex) {
            if (is_near[points[vertex]] != 0)
                continue;
            offsets[vertex] = Vec3(0);
            if (normals != nullptr && glm::length(normal_offsets[vertex]) <= max_normal_noise)
                normal_offsets[vertex] = Vec3(0);
        }
    }
}

} // namespace meshc
