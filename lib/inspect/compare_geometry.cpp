// Primitives that are exactly equal cancel out. Each of the rest is compared with the nearest of the other side's.
#include "lib/inspect/compare_geometry.h"

#include "formats/scene/box_tree.h"
#include "formats/support/assert.h"
#include "formats/support/diagnostics.h"
#include "lib/inspect/canonical.h"
#include "lib/inspect/labels.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <tuple>

namespace meshc {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Attributes are numbered with the position first, so that attribute n is channel n - 1.
constexpr std::size_t position_attribute = 0;

/// How one attribute differs over a set of primitives.
struct AttributeError {
    float max_error = 0;
    Vec3 position{};           ///< Of the vertex that has `max_error`.
    Index primitive_count = 0; ///< Those past the tolerance.
};

/// Pairs primitives that index one pool of vertices, and measures how the pairs differ.
class PrimitiveMatcher {
public:
    PrimitiveMatcher(const Vertices& vertices, Index corners_per_primitive, float tolerance)
        : vertices_(vertices), corners_per_primitive_(corners_per_primitive), tolerance_(tolerance) {}

    /// Compares each of `primitives` with the nearest of `candidates`. Returns an entry for each attribute.
    std::vector<AttributeError> compare(const std::vector<Corners>& primitives,
                                        const std::vector<Corners>& candidates) const {
        MESHC_ASSERT(primitives.size() == candidates.size());
        std::vector<Box> centers(candidates.size());
        for (std::size_t candidate = 0; candidate < candidates.size(); ++candidate)
            centers[candidate].add(center_of(candidates[candidate]));
        const BoxTree tree(centers);

        std::vector<AttributeError> errors(attribute_count());
        for (const Corners& primitive : primitives) {
            const Corners match = find_match(primitive, candidates, tree);
            for (std::size_t attribute = 0; attribute < errors.size(); ++attribute) {
                const CornerError worst = worst_corner(attribute, primitive, match);
                AttributeError& total = errors[attribute];
                if (worst.error > tolerance_)
                    ++total.primitive_count;
                if (worst.error > total.max_error) {
                    total.max_error = worst.error;
                    total.position = vertices_.positions[primitive[worst.corner]];
                }
            }
        }
        return errors;
    }

private:
    /// Once a difference is certain, a nearer candidate only refines the message, so the search narrows after this.
    static constexpr int max_refining_visits = 256;
    /// A bound on the rounding error of a centre, as a fraction of its distance from the origin.
    static constexpr float center_rounding = 1e-6F;
    /// As a squared radius, this ends a BoxTree's search.
    static constexpr float stop_search = -1;

    struct CornerError {
        float error = 0;
        Index corner = 0;
    };

    struct Match {
        Corners corners{};
        float position_error = infinity; ///< Never below the tolerance, so that the channels decide within it.
        float channel_error = infinity;
    };

    std::size_t attribute_count() const { return 1 + vertices_.channels.size(); }

    Vec4 value_of(std::size_t attribute, Index vertex) const {
        if (attribute == position_attribute)
            return {vertices_.positions[vertex], 0};
        return vertices_.channels[attribute - 1].get(vertex);
    }

    Vec3 center_of(const Corners& corners) const {
        Box box;
        for (Index corner = 0; corner < corners_per_primitive_; ++corner)
            box.add(vertices_.positions[corners[corner]]);
        return box.center();
    }

    /// The largest difference in any component of the attribute, and the last corner that has it.
    CornerError worst_corner(std::size_t attribute, const Corners& a, const Corners& b) const {
        CornerError worst;
        for (Index corner = 0; corner < corners_per_primitive_; ++corner) {
            const Vec4 difference = glm::abs(value_of(attribute, a[corner]) - value_of(attribute, b[corner]));
            const float error = std::max({difference.x, difference.y, difference.z, difference.w});
            if (error >= worst.error)
                worst = {error, corner};
        }
        return worst;
    }

    /// Replaces `best` if some rotation of the candidate's corners matches at least as well.
    void try_rotations(const Corners& primitive, Corners candidate, Match& best) const {
        for (Index rotation = 0; rotation < corners_per_primitive_; ++rotation) {
            std::rotate(candidate.begin(), candidate.begin() + 1, candidate.begin() + corners_per_primitive_);
            const float position_error =
                std::max(worst_corner(position_attribute, primitive, candidate).error, tolerance_);
            if (position_error > best.position_error)
                continue;

            float channel_error = 0;
            for (std::size_t attribute = position_attribute + 1; attribute < attribute_count(); ++attribute)
                channel_error = std::max(channel_error, worst_corner(attribute, primitive, candidate).error);
            if (std::tie(position_error, channel_error) <= std::tie(best.position_error, best.channel_error))
                best = {candidate, position_error, channel_error};
        }
    }

    /// The candidate nearest in position, rotated to line up. Of those within the tolerance, the nearest in the
    /// channels.
    Corners find_match(const Corners& primitive, const std::vector<Corners>& candidates, const BoxTree& tree) const {
        const Vec3 center = center_of(primitive);
        const float rounding = center_rounding * glm::length(center);
        Match best;
        int visits = 0;
        tree.search(center, infinity, [&](Index candidate) {
            try_rotations(primitive, candidates[candidate], best);
            if (best.position_error <= tolerance_ && best.channel_error <= tolerance_)
                return stop_search;

            // A better match has its centre within `reach` on each of the three axes.
            ++visits;
            const float max_error = visits > max_refining_visits ? tolerance_ : best.position_error;
            const float reach = max_error + rounding;
            return 3 * reach * reach;
        });
        return best.corners;
    }

    const Vertices& vertices_;
    Index corners_per_primitive_;
    float tolerance_;
};

/// Drops the channels that `other` lacks, and adds a line for each.
void keep_common_channels(Channels& own, const Channels& other, const char* side, std::vector<std::string>& lines) {
    const auto is_unmatched = [&](const Channel& channel) {
        return find_channel(other, channel.kind, channel.set) == nullptr;
    };
    for (const Channel& channel : own)
        if (is_unmatched(channel))
            lines.push_back(fmt::format("{} is only in the {}", name_of(channel), side));
    std::erase_if(own, is_unmatched);
}

/// The primitives of `a` that `b` lacks. Both are sorted.
std::vector<Corners> primitives_only_in(const std::vector<Corners>& a, const std::vector<Corners>& b) {
    std::vector<Corners> rest;
    std::set_difference(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(rest));
    return rest;
}

/// For each attribute, the worse of the two directions. The first half of `both.indices` is one side, and the second
/// half the other.
std::vector<AttributeError> compare_halves(const pack::DecodedPart& both, float tolerance) {
    const std::span<const Index> indices = both.indices;
    const std::size_t half = indices.size() / 2;
    const std::vector<Corners> first = sorted_primitives(indices.first(half), both.corners_per_primitive);
    const std::vector<Corners> second = sorted_primitives(indices.last(half), both.corners_per_primitive);
    const std::vector<Corners> only_first = primitives_only_in(first, second);
    const std::vector<Corners> only_second = primitives_only_in(second, first);

    const PrimitiveMatcher matcher(both.vertices, both.corners_per_primitive, tolerance);
    std::vector<AttributeError> errors = matcher.compare(only_first, only_second);
    const std::vector<AttributeError> reverse = matcher.compare(only_second, only_first);
    for (std::size_t attribute = 0; attribute < errors.size(); ++attribute)
        if (reverse[attribute].max_error > errors[attribute].max_error)
            errors[attribute] = reverse[attribute];
    return errors;
}

} // namespace

std::vector<std::string> compare_geometry(pack::DecodedPart a, pack::DecodedPart b, float tolerance) {
    MESHC_ASSERT(a.corners_per_primitive == b.corners_per_primitive);
    std::vector<std::string> lines;
    keep_common_channels(a.vertices.channels, b.vertices.channels, "first", lines);
    keep_common_channels(b.vertices.channels, a.vertices.channels, "second", lines);

    const std::string total = counted(a.primitive_count(), primitive_noun(a.corners_per_primitive));
    if (a.primitive_count() != b.primitive_count()) {
        lines.push_back(fmt::format("{} became {}", total, with_commas(b.primitive_count())));
        return lines;
    }

    // One pool, so that equal vertices of the two sides get one index.
    pack::DecodedPart both = std::move(a);
    for (const Index index : b.indices)
        both.indices.push_back(both.vertices.size() + index);
    append_vertices(both.vertices, b.vertices);
    sort_vertices(both);

    const std::vector<AttributeError> errors = compare_halves(both, tolerance);
    for (std::size_t attribute = 0; attribute < errors.size(); ++attribute) {
        const AttributeError& error = errors[attribute];
        if (error.primitive_count == 0)
            continue;
        const std::string name =
            attribute == position_attribute ? "position" : name_of(both.vertices.channels[attribute - 1]);
        lines.push_back(fmt::format("{} differs by up to {:.6g} in {} of {}, most at ({:.6g}, {:.6g}, {:.6g})", name,
                                    error.max_error, with_commas(error.primitive_count), total, error.position.x,
                                    error.position.y, error.position.z));
    }
    return lines;
}

} // namespace meshc
