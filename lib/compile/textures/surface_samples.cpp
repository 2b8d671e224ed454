#include "lib/compile/textures/surface_samples.h"

#include <algorithm>
#include <cmath>

namespace meshc {
namespace {

using Vec2d = glm::dvec2;

/// The diagonal of a box round every use of every mesh.
double model_diagonal(std::span<const PlacedMesh> placed, std::span<const IndexedMesh> meshes) {
    Box whole;
    for (Index mesh = 0; mesh < meshes.size(); ++mesh) {
        const Box box = box_of(meshes[mesh].vertices.positions);
        if (box.empty())
            continue;
        for (const Use& use : placed[mesh].uses)
            for (const float x : {box.min.x, box.max.x})
                for (const float y : {box.min.y, box.max.y})
                    for (const float z : {box.min.z, box.max.z})
                        whole.add(transform_point(use.transform, {x, y, z}));
    }
    return whole.empty() ? 0 : glm::length(Vec3d(whole.max) - Vec3d(whole.min));
}

/// How many times larger its uses make the mesh's area, on average.
double mean_area_scale(const PlacedMesh& placed) {
    double sum = 0;
    for (const Use& use : placed.uses)
        for (int axis = 0; axis < 3; ++axis)
            sum += squared_length(use.transform[axis]);
    return sum / (3.0 * count_of(placed.uses));
}

/// The weights of a triangle's second and third corners at the n-th of any number of evenly spread points. This is the
/// R2 sequence, folded from the square into the triangle.
Vec2d spread_in_triangle(std::size_t number) {
    const Vec2d steps(0.7548776662466927, 0.5698402909980532);
    const Vec2d point = glm::fract(0.3 + steps * static_cast<double>(number));
    return point.x + point.y > 1 ? 1.0 - point : point;
}

float wrap_coordinate(double coordinate, pack::Wrap wrap) {
    if (wrap == pack::Wrap::clamp)
        return static_cast<float>(std::clamp(coordinate, 0.0, 1.0));
    if (wrap == pack::Wrap::repeat)
        return static_cast<float>(glm::fract(coordinate));
    return static_cast<float>(1 - std::abs(2 * glm::fract(coordinate / 2) - 1));
}

SurfaceSample make_sample(const Channel* uvs, std::span<const Index> corners, double area, const TextureUse& use,
                          std::size_t number) {
    if (uvs == nullptr)
        return {.place = Vec2(0), .density = 0, .extent = Vec2(1)};
    const Vec2d origin = uvs->as<Vec2>()[corners[0]];
    const Vec2d first_edge = Vec2d(uvs->as<Vec2>()[corners[1]]) - origin;
    const Vec2d second_edge = Vec2d(uvs->as<Vec2>()[corners[2]]) - origin;
    const Vec2d weights = spread_in_triangle(number);
    const Vec2d uv = origin + first_edge * weights.x + second_edge * weights.y;
    const double uv_area = std::abs(first_edge.x * second_edge.y - first_edge.y * second_edge.x) / 2;
    constexpr double max_density = 1e12; // Keeps it a finite float.
    return {.place = {wrap_coordinate(uv.x, use.wrap_u), wrap_coordinate(uv.y, use.wrap_v)},
            .density = static_cast<float>(std::min(uv_area / area, max_density)),
            .extent =
                glm::max(glm::max(glm::abs(first_edge), glm::abs(second_edge)), glm::abs(second_edge - first_edge))};
}

} // namespace

std::size_t SurfaceSample::texel_index(Index width, Index height) const {
    const Index x = std::min(static_cast<Index>(place.x * static_cast<float>(width)), width - 1);
    const Index y = std::min(static_cast<Index>(place.y * static_cast<float>(height)), height - 1);
    return std::size_t{y} * width + x;
}

float SurfaceSample::texels_per_diagonal(Index width, Index height) const {
    return std::sqrt(density * static_cast<float>(width * height));
}

double SurfaceSampler::Patch::area_of(Index triangle) const {
    const Index* const corners = &block->indices[std::size_t{3} * triangle];
    const Array<Vec3>& positions = vertices->positions;
    const Vec3d normal = area_vector(positions[corners[0]], positions[corners[1]], positions[corners[2]]);
    return glm::length(normal) / 2 * area_scale;
}

SurfaceSampler::SurfaceSampler(std::span<const PlacedMesh> placed, std::span<const IndexedMesh> meshes,
                               Index material_count)
    : patches_(material_count) {
    MESHC_ASSERT(placed.size() == meshes.size());
    const double diagonal = model_diagonal(placed, meshes);
    if (!(diagonal > 0))
        return;
    for (Index index = 0; index < meshes.size(); ++index) {
        const IndexedMesh& mesh = meshes[index];
        if (mesh.levels.empty() || mesh.corners_per_primitive != 3)
            continue;
        const double area_scale = mean_area_scale(placed[index]) / (diagonal * diagonal);
        const auto use_count = static_cast<double>(placed[index].uses.size());
        for (const Block& block : mesh.levels[0].blocks)
            patches_[block.material].push_back({&mesh.vertices, &block, area_scale, use_count});
    }
}

std::vector<SurfaceSample> SurfaceSampler::sample(std::span<const TexturedMaterial> materials, Index count) const {
    double total_area = 0;
    for (const TexturedMaterial& textured : materials)
        for (const Patch& patch : patches_[textured.material])
            for (Index triangle = 0; triangle < patch.block->triangle_count(); ++triangle)
                total_area += patch.area_of(triangle) * patch.use_count;
    std::vector<SurfaceSample> samples;
    if (!(total_area > 0))
        return samples;

    // With the triangles laid end to end, the samples fall at equal steps of area.
    double area_so_far = 0;
    for (const TexturedMaterial& textured : materials) {
        for (const Patch& patch : patches_[textured.material]) {
            const Channel* const uvs = find_channel(patch.vertices->channels, ChannelKind::uv, textured.use->uv_set);
            for (Index triangle = 0; triangle < patch.block->triangle_count(); ++triangle) {
                const double area = patch.area_of(triangle);
                const std::span corners(&patch.block->indices[std::size_t{3} * triangle], 3);
                area_so_far += area * patch.use_count;
                while (count_of(samples) + 0.5 < area_so_far / total_area * count)
                    samples.push_back(make_sample(uvs, corners, area, *textured.use, samples.size()));
            }
        }
    }
    return samples;
}

} // namespace meshc
