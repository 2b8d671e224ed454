// A cost is an area of the picture that changes. Its terms are the pixels that look different, a disc that grows with
// the farthest that the surface moves, and the area that is added, lost, flipped or newly in front of the model.
#include "lib/process/sampled_collapse.h"

#include <algorithm>

namespace meshc {
namespace {

// These weights convert the other terms to areas of changed pixels. They were tuned on real models, against the
// measures that docs/lod.md describes.

/// Multiplies the square of the worst distance.
constexpr float distance_weight = 4;
/// Multiplies its fourth power over the area of a triangle, so that a long part outweighs many small changes.
constexpr float long_distance_weight = 16;
/// Multiplies the squared distance of a hidden anchor, beside 1 for an exposed one.
constexpr float hidden_anchor_weight = 0.005F;

constexpr float added_area_weight = 1;
constexpr float lost_area_weight = 0.3F;
constexpr float flipped_area_weight = 0.2F;

/// Multiplies the squared length of the edge, so that flat areas are thinned evenly.
constexpr float step_length_weight = 1e-3F;

// Changing the area of a flat sheet weighs this much more, times the square of the change counted in mean triangles. So
// a tiled floor stretches its tiles rather than lose one, and the small steps of a curved outline stay cheap.
constexpr float sheet_outline_weight = 10;
constexpr float max_counted_tiles = 0.5F;

// A triangle whose corners are on different islands weighs a little, and more for each unit of UV that it spans.
constexpr float mixed_area_weight = 0.01F;
constexpr float torn_area_weight = 0.6F;
constexpr float max_torn_area_weight = 1.3F;

// A fan is part of a pole if it is this many times as long as it is wide. The weight multiplies the square of the
// length that it counts as losing.
constexpr float min_pole_aspect = 4;
constexpr float thinning_weight = 0.4F;

/// An error limit may bar every cheap collapse, and a trunk would then be thinned away within it. So under a limit, no
/// collapse may count as losing more length than this.
constexpr float max_limited_thinning = 0.035F;

/// A collapse is let off this share of the error that its fan has already. The rest makes errors spread out.
constexpr float forgiven_share = 0.9F;

/// Only this many of a point's collapses are measured, if one of them is allowed: those that the quadrics find
/// cheapest.
constexpr std::size_t max_measured_collapses = 4;

/// A fan that shows less than this has too few pixels to tell whether it comes out from behind its cover.
constexpr float max_covered_share = 0.3F;

// A distance whose cost is below these shares of a triangle's area need not be the least: to any triangle of the fan,
// and to any other.
constexpr float negligible_cost_in_fan = 0.03F;
constexpr float negligible_cost_outside_fan = 0.15F;

float triangle_area_at(const Array<Vec3>& positions, std::span<const Index, 3> points) {
    const Vec3 origin = positions[points[0]];
    return glm::length(glm::cross(positions[points[1]] - origin, positions[points[2]] - origin)) / 2;
}

float weight_of(const Anchor& anchor) {
    return anchor.exposure + hidden_anchor_weight;
}

} // namespace

void SampledCollapser::select(std::span<const Index> sources, float max_error) {
    fan_.select(sources);
    if (!fan_.is_card())
        quadrics_.select(sources[0], fan_.corners());
    max_squared_error_ = max_error * max_error;
    protruding_area_.reset();

    area_ = 0;
    error_ = 0;
    weight_ = 0;
    float tears = 0;
    for (const Index corner : fan_.corners()) {
        const float area = triangle_area_at(surface_.points, live_.points_of(corner / 3));
        area_ += area;
        tears += tear_error(starting_at(state_.corner_wedges, corner), area);
        for (const PixelSample& pixel : state_.samples[corner / 3].pixels) {
            weight_ += pixel.weight;
            error_ += pixel.weight * pixel.error;
        }
    }
    constexpr float max_shown_share = 2; // A sliver may have gathered the pixels of a much larger area.
    shown_share_ = area_ > 0 ? std::min(weight_ / area_, max_shown_share) : 0;
    error_ += shown_share_ * tears;
    is_sheet_ = !fan_.is_card() && fan_.is_planar();
}

Collapse SampledCollapser::cheapest_collapse() {
    if (fan_.is_card())
        return {.cost = cost_of(fan_.sources()[0], infinite_cost), .target = fan_.sources()[0]};
    // Anchors are sparse, and none lies where a level bridges a gap. So the quadrics keep the limit too.
    quadrics_.list_collapses(std::sqrt(max_squared_error_), candidates_);
    Collapse best{.cost = infinite_cost, .target = no_index};
    for (std::size_t rank = 0; rank < candidates_.size(); ++rank) {
        if (rank >= max_measured_collapses && best.cost < infinite_cost)
            break;
        const float cost = cost_of(candidates_[rank].target, best.cost);
        if (cost < best.cost)
            best = {.cost = cost, .target = candidates_[rank].target};
    }
    return best;
}

float SampledCollapser::cost_of(Index target, float bound) {
    fan_.move_to(target);
    std::uint64_t removed_uses = 0;
    for (const Index triangle : fan_.removed_triangles())
        removed_uses += state_.style_of(triangle).uses;
    if (removed_uses == state_.triangle_count)
        return infinite_cost;

    // The terms are for one use of the triangles, and none is negative. The slow ones come last.
    const auto removed_count = static_cast<float>(fan_.removed_triangles().size());
    const float max_total = bound * removed_count;
    float total = area_cost(target);
    if (total < max_total) {
        replace_wedges(target);
        total += pixel_cost(max_total - total);
    }
    if (total < max_total)
        total += distance_cost(max_total - total);
    if (total < max_total)
        total += protrusion_cost();
    return total < max_total ? total / removed_count : infinite_cost;
}

/// Few pixels may fall on a thin strip, and none where there was no surface. So an outline is also held by its area.
float SampledCollapser::area_cost(Index target) const {
    const Vec3 step = surface_.points[target] - surface_.points[fan_.sources()[0]];
    float area = 0;
    float flipped_area = 0;
    for (const MovedTriangle& triangle : fan_.moved()) {
        area += triangle.area;
        if (triangle_flips(triangle.first_edge + step, triangle.second_edge + step, step))
            flipped_area += triangle.area;
    }
    const float change = std::abs(area - area_);
    float change_weight = area > area_ ? added_area_weight : lost_area_weight;
    if (is_sheet_) {
        const float tiles =
            std::min(change * static_cast<float>(state_.triangle_count) / state_.area, max_counted_tiles);
        change_weight += sheet_outline_weight * tiles * tiles;
    }
    return shown_share_ *
           (change_weight * change + flipped_area_weight * flipped_area + step_length_weight * squared_length(step));
}

/// Gives the moved corners the wedges that they would take at the target.
void SampledCollapser::replace_wedges(Index target) {
    Index wedge = no_index;
    Index replacement = no_index;
    for (MovedTriangle& triangle : fan_.moved()) {
        if (triangle.wedges[0] != wedge) {
            wedge = triangle.wedges[0];
            replacement = quadrics_.replacement_of(wedge, target);
        }
        triangle.wedges[0] = replacement;
    }
}

/// A triangle whose corners are on different UV islands shows a smear of all that lies between them in the texture,
/// which is worse than any other wrong pixel.
float SampledCollapser::tear_error(const std::array<Index, 3>& wedges, float area) const {
    const Array<Index>& islands = surface_.wedge_islands;
    if (islands[wedges[0]] == islands[wedges[1]] && islands[wedges[0]] == islands[wedges[2]])
        return 0;
    const auto uv_at = [&](std::size_t corner) { return wedge_uv(surface_.wedge_values[wedges[corner]]); };
    const Vec2 span =
        glm::max(uv_at(0), glm::max(uv_at(1), uv_at(2))) - glm::min(uv_at(0), glm::min(uv_at(1), uv_at(2)));
    return area * (mixed_area_weight + std::min(torn_area_weight * std::max(span.x, span.y), max_torn_area_weight));
}

/// A pole that is thinned to a sliver is as good as gone, though no part of it is far from the sliver and it has few
/// pixels. So losing a share of its width costs like losing a share of its length.
float SampledCollapser::thinning_cost(float lost_weight) const {
    if (lost_weight == 0)
        return 0;
    float squared_length_of_fan = 0;
    for (const Index corner : fan_.corners()) {
        const auto [point, next, previous] = starting_at(state_.corner_points, corner);
        for (const Index end : {next, previous})
            squared_length_of_fan =
                std::max(squared_length_of_fan, squared_length(surface_.points[end] - surface_.points[point]));
    }
    const float squared_excess = std::max(squared_length_of_fan - min_pole_aspect * area_, 0.0F);
    const float lost_share = lost_weight / weight_;
    const float squared_loss = thinning_weight * squared_excess * lost_share * lost_share;
    if (max_squared_error_ < infinite_cost && squared_loss > max_limited_thinning * max_limited_thinning)
        return infinite_cost;
    return cost_of_distance(squared_loss);
}

float SampledCollapser::cost_of_distance(float squared_distance) const {
    return squared_distance * (distance_weight + long_distance_weight * squared_distance / triangle_area_);
}

float SampledCollapser::pixel_cost(float bound) const {
    float cost = -forgiven_share * error_;
    for (const MovedTriangle& triangle : fan_.moved())
        cost += shown_share_ * tear_error(triangle.wedges, triangle.area);
    float lost_weight = 0;
    for (const Index corner : fan_.corners()) {
        if (cost >= bound)
            break;
        for (const PixelSample& pixel : state_.samples[corner / 3].pixels) {
            const PixelHit hit = fan_.trace(pixel);
            cost += pixel.weight * hit.error;
            if (hit.triangle == no_index && pixel.stands_alone)
                lost_weight += pixel.weight;
        }
    }
    return std::max(cost, 0.0F) + thinning_cost(lost_weight);
}

/// The triangle that would be nearest to the anchor, or one that is near enough. A bolt that goes is no farther from
/// the level than from the plate under it, so that may be any triangle of the surface.
NearPlace SampledCollapser::place_anchor(const Anchor& anchor, float squared_enough) const {
    const auto squared_distance_costing = [&](float share) {
        return std::min(share * triangle_area_ / (distance_weight * weight_of(anchor)), max_squared_error_);
    };
    const float squared_near = std::max(squared_enough, squared_distance_costing(negligible_cost_in_fan));
    const NearPlace nearest = fan_.place(anchor, squared_near);
    if (nearest.squared_distance <= std::max(squared_enough, squared_distance_costing(negligible_cost_outside_fan)))
        return nearest;
    return live_.find_nearer(anchor, nearest, fan_.sources(), squared_near);
}

float SampledCollapser::distance_cost(float bound) {
    constexpr float rounding_margin = 1.01F;
    float worst = 0; // Squared and weighted.
    float cost = 0;
    for (const Anchor& anchor : fan_.list_anchors()) {
        // An anchor that gets no farther than it is costs nothing.
        const float squared_harmless = std::min(worst / weight_of(anchor), max_squared_error_);
        const float squared_enough = std::max(squared_harmless, anchor.squared_distance * rounding_margin);
        const float squared = place_anchor(anchor, squared_enough).squared_distance;
        if (squared <= squared_enough)
            continue;
        if (squared > max_squared_error_)
            return infinite_cost;
        worst = squared * weight_of(anchor);
        cost = cost_of_distance(worst);
        if (cost >= bound)
            break;
    }
    return cost;
}

/// The part of a triangle that is in front of the original surface, weighted as pixels are.
float SampledCollapser::protruding_area(const std::array<Index, 3>& points, const TriangleStyle& style) const {
    if (!style.hides)
        return 0;
    const DepthViews& views = state_.visibility->views(0);
    const std::array corners = {surface_.points[points[0]], surface_.points[points[1]], surface_.points[points[2]]};
    const Vec3 normal = area_vector(corners[0], corners[1], corners[2]);
    float area = 0;
    for (Index view = 0; view < few_views; ++view) {
        const float facing_area = glm::dot(normal, view_direction(view)) / 2;
        const float shown_area = style.is_two_sided ? std::abs(facing_area) : facing_area;
        for (std::size_t side = 0; side < 3 && shown_area > 0; ++side) {
            const Vec3 near_edge = 0.45F * (corners[side] + corners[(side + 1) % 3]) + 0.1F * corners[(side + 2) % 3];
            if (views.stands_out(view, near_edge))
                area += shown_area / 3;
        }
    }
    return 4 * area / few_views; // A triangle's front has a quarter of its area in the mean view.
}

/// Keeps a hidden part from cutting a corner, and so coming through what covers it.
float SampledCollapser::protrusion_cost() {
    if (shown_share_ >= max_covered_share)
        return 0;
    float area = 0;
    for (const MovedTriangle& triangle : fan_.moved())
        area += protruding_area(triangle.points, *triangle.style);
    if (area == 0)
        return 0;
    if (!protruding_area_) {
        protruding_area_ = 0;
        for (const Index corner : fan_.corners())
            *protruding_area_ +=
                protruding_area(starting_at(state_.corner_points, corner), state_.style_of(corner / 3));
    }
    return std::max(area - *protruding_area_, 0.0F);
}

/// Pixels that meet no triangle are dropped: they can get no worse.
void SampledCollapser::hand_over_pixels() {
    pixels_.clear();
    for (const Index corner : fan_.corners()) {
        append(pixels_, state_.samples[corner / 3].pixels);
        state_.samples[corner / 3].pixels.clear();
    }
    for (PixelSample& pixel : pixels_) {
        const PixelHit hit = fan_.trace(pixel);
        pixel.error = hit.error;
        if (hit.triangle != no_index)
            state_.samples[hit.triangle].pixels.push_back(pixel);
    }
    for (const MovedTriangle& triangle : fan_.moved())
        thin_pixels(state_.samples[triangle.corner / 3].pixels);
}

void SampledCollapser::hand_over_anchors() {
    const std::span<const Anchor> anchors = fan_.list_anchors();
    for (const Index corner : fan_.corners())
        state_.samples[corner / 3].anchors.clear();
    for (Anchor anchor : anchors) {
        const NearPlace place = place_anchor(anchor, anchor.squared_distance);
        if (place.triangle == no_index)
            continue;
        anchor.squared_distance = place.squared_distance;
        state_.samples[place.triangle].anchors.push_back(anchor);
        thin_anchors(state_.samples[place.triangle].anchors);
    }
}

void SampledCollapser::collapse_onto(Index target, std::vector<Index>& changed_points) {
    fan_.move_to(target);
    replace_wedges(target);
    hand_over_pixels();
    hand_over_anchors();

    changed_points.clear();
    for (const Index corner : fan_.corners())
        append(changed_points, live_.points_of(corner / 3));
    if (!fan_.is_card())
        quadrics_.collapse_onto(target);
    for (const Index source : fan_.sources())
        state_.point_remap[source] = target;
    for (const Index triangle : fan_.removed_triangles())
        live_.remove_triangle(triangle);
    for (const MovedTriangle& triangle : fan_.moved())
        live_.move_corner(triangle.corner, target, triangle.wedges[0]);
}

} // namespace meshc
