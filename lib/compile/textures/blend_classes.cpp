#include "lib/compile/textures/blend_classes.h"

#include "formats/support/system/parallel.h"
#include "lib/compile/textures/footprint.h"

#include <algorithm>
#include <map>

namespace meshc {
namespace {

using pack::Blend;

/// Anything less would not be stored as 255.
constexpr float min_opaque_color_alpha = 0.998F;

/// A triangle is translucent if it has this many such texels, however large it is, or more than one in
/// `texels_per_stray`.
constexpr std::int64_t min_pane_texels = 9;
constexpr std::int64_t texels_per_stray = 50;
/// A simplified triangle becomes blended if more than one of its texels in this many is translucent. A corner of glass
/// that is drawn solid in the distance shows less than a hull that can be seen through.
constexpr std::int64_t texels_per_simplified_stray = 4;

bool is_translucent(const AlphaCounts& counts) {
    // A pane of a few texels, between clear and opaque parts of an atlas, looks like an edge.
    if (counts.clear == 0 && counts.edge > counts.opaque)
        return true;
    return counts.translucent >= min_pane_texels || counts.translucent * texels_per_stray > counts.visible();
}

Blend class_unless_translucent(const AlphaCounts& counts) {
    return counts.clear > 0 || counts.edge > 0 ? Blend::masked : Blend::opaque;
}

Blend class_of_whole_image(const AlphaMap& alpha) {
    const AlphaCounts counts = alpha.count_all();
    return is_translucent(counts) ? Blend::blended : class_unless_translucent(counts);
}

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
    /// `keeps_solid` is for simplified triangles that were not blended.
    TriangleClassifier(const BlendRule& rule, const Vertices& vertices, bool keeps_solid)
        : rule_(rule), alpha_(rule.texture.map.get()), keeps_solid_(keeps_solid),
          uvs_(find_channel(vertices.channels, ChannelKind::uv, rule.texture.use.uv_set)) {
        if (rule.uses_vertex_alpha)
            colors_ = displayed_colors(vertices);
        if (alpha_ != nullptr && !rule.texture.has_uvs)
            class_without_uvs_ = class_of_whole_image(*alpha_);
    }

    /// A line or a point repeats its last corner.
    Blend class_of(const std::array<Index, 3>& corners) {
        const Blend needed = has_alpha_at(colors_, corners) ? Blend::blended : class_of_texels(corners);
        return needed == Blend::opaque ? needed : rule_.declared.value_or(needed);
    }

private:
    using Uvs = std::array<Vec2, 3>;

    struct Remembered {
        Uvs uvs;
        Blend blend;
    };

    static constexpr std::size_t max_remembered = 16;
    /// A triangle of fewer texels than this is counted about as quickly as it is looked up.
    static constexpr std::int64_t min_remembered_texels = 256;

    Blend class_of_texels(const std::array<Index, 3>& corners) {
        if (alpha_ == nullptr || !rule_.texture.has_uvs)
            return class_without_uvs_;
        Uvs uvs{Vec2(0), Vec2(0), Vec2(0)};
        if (uvs_ != nullptr)
            for (std::size_t corner = 0; corner < 3; ++corner)
                uvs[corner] = uvs_->as<Vec2>()[corners[corner]];
        for (const Remembered& earlier : remembered_)
            if (earlier.uvs == uvs)
                return earlier.blend;

        const TexelTriangle triangle = to_texels(uvs, alpha_->width, alpha_->height);
        const AlphaCounts counts = count_in(triangle);
        const Blend blend = needs_blending(triangle, counts) ? Blend::blended : class_unless_translucent(counts);
        if (counts.total() >= min_remembered_texels) {
            if (remembered_.size() == max_remembered)
                remembered_.erase(remembered_.begin());
            remembered_.push_back({uvs, blend});
        }
        return blend;
    }

    bool needs_blending(const TexelTriangle& triangle, const AlphaCounts& counts) const {
        if (counts.translucent == 0 && counts.edge == 0)
            return false;
        if (keeps_solid_)
            return counts.translucent * texels_per_simplified_stray > counts.total();
        // UVs that stray a texel into the glass beside them must not make a whole panel blended.
        return is_translucent(count_in(without_border(triangle)));
    }

    AlphaCounts count_in(const TexelTriangle& triangle) const {
        return count_texels(*alpha_, triangle, rule_.texture.use.wrap_u, rule_.texture.use.wrap_v);
    }

    const BlendRule& rule_;
    const AlphaMap* alpha_;
    bool keeps_solid_;
    const Channel* uvs_;
    std::vector<const Channel*> colors_;
    Blend class_without_uvs_ = Blend::opaque;
    std::vector<Remembered> remembered_; ///< Foliage and tiles repeat a few large triangles very many times.
};

/// The class of each primitive of a block. `movers` are the levels that draw it with other vertices.
Array<Blend> class_primitives(const BlendRule& rule, const IndexedMesh& mesh, const Block& block,
                              std::span<const MeshLevel> movers, bool keeps_solid) {
    const Index size = mesh.corners_per_primitive;
    Array<Blend> classes(block.indices.size() / size);
    parallel_ranges(classes.size(), [&](Index begin, Index end) {
        TriangleClassifier classifier(rule, mesh.vertices, keeps_solid);
        for (Index primitive = begin; primitive < end; ++primitive) {
            const Index* const first = &block.indices[std::size_t{primitive} * size];
            const std::array corners = {first[0], first[size / 2], first[size - 1]};
            Blend blend = classifier.class_of(corners);
            for (const MeshLevel& level : movers) {
                const Array<Index>& moved = level.moved;
                if (!moved.empty())
                    blend =
                        std::max(blend, classifier.class_of({moved[corners[0]], moved[corners[1]], moved[corners[2]]}));
            }
            classes[primitive] = blend;
        }
    });
    return classes;
}

/// Makes one block for each material and class. Primitives keep their order.
void split_blocks(std::span<const BlendRule> rules, Index level, IndexedMesh& mesh) {
    const Index size = mesh.corners_per_primitive;
    const std::span<const MeshLevel> movers = level == 0 ? mesh.levels : std::span<const MeshLevel>();
    std::map<std::pair<Index, Blend>, Array<Index>> split;
    for (Block& block : mesh.levels[level].blocks) {
        const BlendRule& rule = rules[block.material];
        if (!rule.varies) {
            split[{block.material, rule.whole}] = std::move(block.indices);
            continue;
        }
        const bool keeps_solid = level > 0 && block.blend != Blend::blended;
        const Array<Blend> classes = class_primitives(rule, mesh, block, movers, keeps_solid);
        for (auto run = classes.begin(); run != classes.end();) {
            const auto end = std::find_if(run, classes.end(), [&](Blend blend) { return blend != *run; });
            const auto corners = block.indices.begin() + (run - classes.begin()) * size;
            append(split[{block.material, *run}], std::span(corners, corners + (end - run) * size));
            run = end;
        }
    }

    Blocks& blocks = mesh.levels[level].blocks;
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

void class_finest_level(std::span<const BlendRule> rules, IndexedMesh& mesh) {
    if (!mesh.levels.empty())
        split_blocks(rules, 0, mesh);
}

void class_simplified_levels(std::span<const BlendRule> rules, IndexedMesh& mesh) {
    for (Index level = 1; level < mesh.levels.size(); ++level)
        split_blocks(rules, level, mesh);
}

} // namespace meshc
