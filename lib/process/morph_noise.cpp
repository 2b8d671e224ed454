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

void drop_position_noise(float mesh_size, std::span<Vec3> offsets) {
    float max_squared_offset = 0;
    for (const Vec3 offset : offsets)
        max_squared_offset = std::max(max_squared_offset, squared_length(offset));
    const float max_noise =
        std::min(max_noise_of_mesh_size * mesh_size, max_noise_of_largest_offset * std::sqrt(max_squared_offset));
    for (Vec3& offset : offsets)
        if (glm::length(offset) < max_noise)
            offset = Vec3(0);
}

/// By point: whether it is a corner of a primitive of level 0 that the offsets move. `points` has each vertex's.
Bytes find_points_of_moved_primitives(const IndexedMesh& mesh, std::span<const Index> points,
                                      std::span<const Vec3> offsets) {
    const auto is_moved = [&](Index vertex) { return offsets[vertex] != Vec3(0); };
    Bytes is_found(points.size(), 0);
    for (const Block& block : mesh.levels[0].blocks) {
        for (std::size_t first = 0; first < block.indices.size(); first += mesh.corners_per_primitive) {
            const std::span<const Index> corners(&block.indices[first], mesh.corners_per_primitive);
            if (std::none_of(corners.begin(), corners.end(), is_moved))
                continue;
            for (const Index vertex : corners)
                is_found[points[vertex]] = 1;
        }
    }
    return is_found;
}

void drop_normal_noise(const IndexedMesh& mesh, std::span<const Index> points, std::span<const Vec3> position_offsets,
                       std::span<Vec3> normal_offsets) {
    const Bytes is_near_movement = find_points_of_moved_primitives(mesh, points, position_offsets);
    for (Index vertex = 0; vertex < normal_offsets.size(); ++vertex) {
        if (position_offsets[vertex] != Vec3(0) || is_near_movement[points[vertex]] != 0)
            continue;
        if (glm::length(normal_offsets[vertex]) <= max_normal_noise)
            normal_offsets[vertex] = Vec3(0);
    }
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
        drop_position_noise(mesh_size, channel.as<Vec3>());
        if (Channel* normals = find_channel(vertices.channels, ChannelKind::morph_normal, channel.set))
            drop_normal_noise(mesh, points, channel.as<Vec3>(), normals->as<Vec3>());
    }
}

} // namespace meshc
