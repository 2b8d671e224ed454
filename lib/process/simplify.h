// Simplifies a surface by half-edge collapses, cheapest first: each moves a point onto one of its neighbours. Unlike
// meshoptimizer's simplifier, it judges a collapse by what a viewer would see of it, and records where every vertex
// went.
//
// It has two stages. While very many triangles remain, quadric_passes.h estimates the errors, on several threads. After
// that, collapse_queue.h measures each collapse against samples of the surface.
#pragma once

#include "formats/support/groups.h"
#include "lib/process/surface_samples.h"

namespace meshc {

/// Small pieces of a surface that go whole or not at all.
struct Cards {
    std::vector<std::vector<Index>> points{}; ///< Of each card.
    /// The card that each point is on, or `no_index`. It may be empty if there are none.
    Array<Index> point_cards{};

    Index card_of(Index point) const { return point_cards.empty() ? no_index : point_cards[point]; }
};

/// The state of a partly simplified surface. A copy can be simplified further without affecting the original.
struct Simplification {
    const WedgeSurface* surface = nullptr;
    const Visibility* visibility = nullptr;
    const Cards* cards = nullptr;
    std::uint64_t triangle_count = 0; ///< Remaining triangles, each counted once per use.
    float area = 0;                   ///< Of the original surface.

    // What the second stage has done to the look of the surface. Neither ever improves.
    float largest_changed_area = 0; ///< The most area whose look has changed within one triangle.
    float unchanged_share = 1;      ///< Of all the area that shows.

    // The remaining triangles.
    Array<Index> triangles; ///< Their indices in the surface, ascending.
    Array<Index> corner_points;
    Array<Index> corner_wedges;
    std::vector<TriangleSamples> samples; ///< Empty before the second stage.

    Array<Index> point_remap; ///< For each point, the one that it was collapsed onto, or itself.
    Array<Index> wedge_remap; ///< The same for wedges. One that lost its triangles before its point moved stays.
    Groups wedges_by_point;
    Array<Quadric> point_quadrics;
    Array<AttributeQuadric> wedge_quadrics;
    Array<float> point_exposures; ///< The largest of the surface that each point stands for.

    /// Of one of the remaining triangles.
    const TriangleStyle& style_of(Index triangle) const { return surface->triangle_styles[triangles[triangle]]; }
};

/// Computes the initial quadrics. The arguments must outlive the result.
Simplification start_simplifying(const WedgeSurface& surface, const Visibility& visibility, const Cards& cards);

/// Collapses edges until at most `target_count` triangles remain, which must be positive, or no point can move. It
/// never removes the last triangle.
///
/// `max_errors` is empty for no limit. Otherwise it has a distance for each point, in the surface's space, which the
/// estimated error of that point's collapse must not exceed; a negative one locks the point.
void simplify(Simplification& state, std::uint64_t target_count, std::span<const float> max_errors = {});

} // namespace meshc
