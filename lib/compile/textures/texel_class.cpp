#include "lib/compile/textures/texel_class.h"

namespace meshc {
namespace {

using pack::Blend;

// Translucent texels are a pane if there are this many, and they are not few beside the edges of a cut-out.
constexpr std::int64_t min_pane_texels = 9;
constexpr std::int64_t max_edge_texels_per_pane_texel = 16;
/// Fewer count too, if they are more than one of this many visible texels.
constexpr std::int64_t texels_per_stray = 50;
/// The same for `prefers_solid`.
constexpr std::int64_t texels_per_solid_stray = 4;
/// This many edge texels, with nothing opaque beside them, are a faint line rather than the tip of a leaf.
constexpr std::int64_t min_faint_line_texels = 32;

/// A first look at a triangle takes this many rows.
constexpr Index first_look_rows = 16;

bool is_mostly_translucent(const AlphaCounts& counts) {
    return counts.translucent * texels_per_solid_stray > counts.total();
}

bool is_translucent(const AlphaCounts& counts) {
    const bool has_pane =
        counts.translucent >= min_pane_texels && counts.translucent * max_edge_texels_per_pane_texel > counts.edge;
    const bool has_faint_line =
        counts.opaque == 0 && counts.edge >= min_faint_line_texels && counts.clear > counts.edge;
    const bool is_one_faint_texel = counts.total() == 1 && counts.edge == 1; // As in a palette.
    return has_pane || has_faint_line || is_one_faint_texel || counts.translucent * texels_per_stray > counts.visible();
}

Blend class_unless_translucent(const AlphaCounts& counts) {
    return counts.clear > 0 || counts.edge > 0 ? Blend::masked : Blend::opaque;
}

/// The class, if the triangle's surroundings and a few of its rows settle it. That spares most large triangles a count
/// of every row.
std::optional<Blend> class_at_first_look(const WrappedAlpha& alpha, const TexelTriangle& triangle, bool prefers_solid) {
    const AlphaCounts around = count_texels_around(alpha, triangle);
    if (around.opaque == around.total())
        return Blend::opaque;
    const AlphaCounts sampled = count_texels(alpha, without_border(triangle), first_look_rows);
    if (around.translucent == 0 && sampled.opaque > 0 && class_unless_translucent(sampled) == Blend::masked)
        return Blend::masked;
    const bool has_plain_pane = sampled.translucent >= min_pane_texels && sampled.translucent > sampled.edge;
    if (has_plain_pane && !prefers_solid)
        return Blend::blended;
    return std::nullopt;
}

} // namespace

Blend class_of_whole_image(const AlphaMap& alpha) {
    const AlphaCounts counts = alpha.count_all();
    return is_translucent(counts) ? Blend::blended : class_unless_translucent(counts);
}

Blend class_of_texels(const WrappedAlpha& alpha, const TexelTriangle& triangle, bool prefers_solid) {
    if (const std::optional<Blend> blend = class_at_first_look(alpha, triangle, prefers_solid))
        return *blend;

    const bool is_whole = covers_whole_image(alpha, triangle);
    const AlphaCounts counts = is_whole ? alpha.map->count_all() : count_texels(alpha, triangle);
    bool needs_blending = prefers_solid ? is_mostly_translucent(counts) : is_translucent(counts);
    // UVs that stray a texel into the glass beside them must not make a whole panel blended.
    if (needs_blending && !prefers_solid && !is_whole)
        needs_blending = is_translucent(count_texels(alpha, without_border(triangle)));
    return needs_blending ? Blend::blended : class_unless_translucent(counts);
}

} // namespace meshc
