#include "lib/compile/textures/blend_classes.h"

#include "formats/support/system/parallel.h"
#include "lib/compile/textures/texel_class.h"

#include <algorithm>
#include <bit>
#include <map>

namespace meshc {
namespace {

using pack::Blend;
using Corners = std::array<Index, 3>;

/// Anything less would not be stored as 255.
constexpr float min_opaque_color_alpha = 0.998F;

std::vector<const Channel*> displayed_colors(const Vertices& vertices) {
    std::vector<const Channel*> colors;
    for (const Channel& channel : vertices.channels)
        if (is_displayed_color(channel))
            colors.push_back(&channel);
    return colors;
}

bool has_alpha_at(std::span<const Channel* const> colors, std::span<const Index> vertices) {
    for (const Channel* channel : colors)
        for (const Index vertex : vertices)
            if (channel->row(vertex)[3] < min_opaque_color_alpha)
                return true;
    return false;
}

/// Classes triangles of one material and mesh, on one thread.
class TriangleClassifier {
public:
    TriangleClassifier(const BlendRule& rule, const Vertices& vertices)
        : rule_(rule), alpha_{rule.texture.map.get(), rule.texture.use.wrap_u, rule.texture.use.wrap_v},
          uvs_(find_channel(vertices.channels, ChannelKind::uv, rule.texture.use.uv_set)) {
        if (rule.uses_vertex_alpha)
            colors_ = displayed_colors(vertices);
    }

    /// A line or a point repeats a corner.
    Blend class_of(const Corners& corners, bool prefers_solid) {
        const Blend needed = has_alpha_at(colors_, corners) ? Blend::blended : class_by_texture(corners, prefers_solid);
        return needed == Blend::opaque ? needed : rule_.declared.value_or(needed);
    }

private:
    /// A triangle of fewer rows than this is classed about as quickly as it is looked up.
    static constexpr double min_remembered_rows = 64;

    Blend class_by_texture(const Corners& corners, bool prefers_solid) {
        if (alpha_.map == nullptr)
            return Blend::opaque;
        if (!rule_.texture.has_uvs)
            return class_of_whole_image(*alpha_.map);
        std::array uvs{Vec2(0), Vec2(0), Vec2(0)};
        if (uvs_ != nullptr)
            for (std::size_t corner = 0; corner < 3; ++corner)
                uvs[corner] = uvs_->as<Vec2>()[corners[corner]];

        const TexelTriangle triangle = to_texels(uvs, alpha_.map->width, alpha_.map->height);
        const auto [top, bottom] = std::minmax({triangle[0].y, triangle[1].y, triangle[2].y});
        if (bottom - top < min_remembered_rows)
            return class_of_texels(alpha_, triangle, prefers_solid);
        const auto [entry, is_new] = remembered_.try_emplace({std::bit_cast<UvBits>(uvs), prefers_solid});
        if (is_new)
            entry->second = class_of_texels(alpha_, triangle, prefers_solid);
        return entry->second;
    }

    using UvBits = std::array<std::uint32_t, 6>;

    const BlendRule& rule_;
    WrappedAlpha alpha_;
    const Channel* uvs_;
    std::vector<const Channel*> colors_;
    std::map<std::pair<UvBits, bool>, Blend> remembered_; ///< Foliage and tiles repeat large triangles many times.
};

/// What `split_blocks` does with one level.
struct SplitPlan {
    Index level = 0;
    bool are_levels_simplified = false;
    bool joins_solid_classes = false; ///< Masked counts as opaque.
};

/// The class of each primitive of a block. One of the finest level must suit the levels that only move its vertices.
Array<Blend> class_primitives(const BlendRule& rule, const IndexedMesh& mesh, const Block& block, SplitPlan plan) {
    const Index size = mesh.corners_per_primitive;
    const bool was_solid = plan.are_levels_simplified && block.blend != Blend::blended;
    Array<Blend> classes(block.indices.size() / size);
    parallel_ranges(classes.size(), [&](Index begin, Index end) {
        TriangleClassifier classifier(rule, mesh.vertices);
        for (Index primitive = begin; primitive < end; ++primitive) {
            const Index* const first = &block.indices[std::size_t{primitive} * size];
            const Corners corners = {first[0], first[size / 2], first[size - 1]};
            Blend blend = classifier.class_of(corners, was_solid && plan.level > 0);
            for (const MeshLevel& level : mesh.levels) {
                if (level.moved.empty())
                    continue;
                const Corners moved = {level.moved[corners[0]], level.moved[corners[1]], level.moved[corners[2]]};
                const Array<Vec3>& positions = mesh.vertices.positions;
                if (are_distinct(positions[moved[0]], positions[moved[1]], positions[moved[2]]))
                    blend = std::max(blend, classifier.class_of(moved, was_solid));
            }
            classes[primitive] = plan.joins_solid_classes && blend == Blend::masked ? Blend::opaque : blend;
        }
    });
    return classes;
}

/// Makes one block for each material and class. Primitives keep their order.
void split_blocks(std::span<const BlendRule> rules, SplitPlan plan, IndexedMesh& mesh) {
    const Index size = mesh.corners_per_primitive;
    Blocks& blocks = mesh.levels[plan.level].blocks;
    std::map<std::pair<Index, Blend>, Array<Index>> split;
    for (Block& block : blocks) {
        const BlendRule& rule = rules[block.material];
        if (!rule.varies) {
            split[{block.material, rule.whole}] = std::move(block.indices);
            continue;
        }
        const Array<Blend> classes = class_primitives(rule, mesh, block, plan);
        for (auto run = classes.begin(); run != classes.end();) {
            const auto end = std::find_if(run, classes.end(), [&](Blend blend) { return blend != *run; });
            const auto corners = block.indices.begin() + (run - classes.begin()) * size;
            append(split[{block.material, *run}], std::span(corners, corners + (end - run) * size));
            run = end;
        }
    }

    blocks.clear();
    for (auto& [key, indices] : split)
        blocks.push_back({.material = key.first, .indices = std::move(indices), .blend = key.second});
}

} // namespace

BlendRule make_blend_rule(const Material& material, const BaseAlpha& texture, bool has_vertex_alpha) {
    const bool has_texel_alpha = texture.map != nullptr && !texture.map->is_opaque();
    const bool uses_vertex_alpha = material.vertex_colors && has_vertex_alpha;
    if (material.lighting.diffuse[3] < min_opaque_color_alpha)
        return {.whole = material.blend.value_or(Blend::blended)};
    if (!has_texel_alpha && !uses_vertex_alpha)
        return {.whole = material.blend.value_or(Blend::opaque)};

    // So high a cut-off removes texels that count as opaque.
    const bool cuts_opaque_texels = material.blend == Blend::masked && material.alpha_cutoff * 255 > min_opaque_alpha;
    const bool is_fixed = material.forces_blend || material.blend == Blend::opaque || cuts_opaque_texels;
    const Blend needed = uses_vertex_alpha ? Blend::blended : class_of_whole_image(*texture.map);
    return {.whole = material.blend.value_or(needed),
            .varies = !is_fixed,
            .declared = material.blend,
            .uses_vertex_alpha = uses_vertex_alpha,
            .texture = has_texel_alpha ? texture : BaseAlpha()};
}

std::vector<bool> find_vertex_alpha(std::span<const IndexedMesh> meshes, Index material_count) {
    std::vector<bool> has_alpha(material_count);
    for (const IndexedMesh& mesh : meshes) {
        const std::vector<const Channel*> colors = displayed_colors(mesh.vertices);
        if (mesh.levels.empty() || colors.empty())
            continue;
        for (const Block& block : mesh.levels[0].blocks) {
            bool is_found = has_alpha[block.material] || has_alpha_at(colors, block.indices);
            for (const MeshLevel& level : mesh.levels)
                if (!is_found && !level.moved.empty())
                    is_found = has_alpha_at(colors, remapped(block.indices, level.moved));
            has_alpha[block.material] = is_found;
        }
    }
    return has_alpha;
}

void separate_blended(std::span<const BlendRule> rules, IndexedMesh& mesh) {
    MESHC_ASSERT(mesh.levels.size() == 1);
    split_blocks(rules, {.joins_solid_classes = true}, mesh);
}

std::vector<bool> find_opaque_triangles(const BlendRule& rule, const IndexedMesh& mesh, const Block& block) {
    std::vector<bool> is_opaque(block.triangle_count(), rule.whole == Blend::opaque);
    if (rule.varies) {
        const Array<Blend> classes = class_primitives(rule, mesh, block, {});
        for (Index triangle = 0; triangle < classes.size(); ++triangle)
            is_opaque[triangle] = classes[triangle] == Blend::opaque;
    }
    return is_opaque;
}

void split_by_class(std::span<const BlendRule> rules, bool are_levels_simplified, IndexedMesh& mesh) {
    for (Index level = 0; level < mesh.levels.size(); ++level)
        split_blocks(rules, {.level = level, .are_levels_simplified = are_levels_simplified}, mesh);
}

} // namespace meshc
