// Primitives that are exactly equal cancel out. Each of the rest is compared with the nearest of the other side's.
#include "lib/inspect/compare_geometry.h"

#include "formats/scene/box_tree.h"
#include "formats/support/diagnostics.h"
#include "lib/inspect/canonical.h"
#include "lib/inspect/outline.h"

#include <algorithm>

namespace meshc {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Drops the channels that only one side has, with a line for each.
void keep_common_channels(Channels& own, const Channels& other, const char* side, std::vector<std::string>& lines) {
    std::erase_if(own, [&](const Channel& channel) {
        const bool alone = find_channel(other, channel.kind, channel.set) == nullptr;
        if (alone)
            lines.push_back(fmt::format("{} is only in the {}", name_of(channel), side));
        return alone;
    });
}

struct Worst {
    float gap = 0;
    Vec3 place{};
    Index count = 0; ///< Primitives past the tolerance.
};

class Matcher {
public:
    Matcher(const Vertices& vertices, Index size, float tolerance)
        : vertices_(vertices), size_(size), tolerance_(tolerance) {}

    /// For the position, then each channel.
    std::vector<Worst> compare(const std::vector<Corners>& own, const std::vector<Corners>& others) const {
        std::vector<Box> centers(others.size());
        for (std::size_t other = 0; other < others.size(); ++other)
            centers[other].add(center_of(others[other]));
        const BoxTree tree(centers);
        std::vector<Worst> worst(1 + vertices_.channels.size());
        for (const Corners& primitive : own) {
            const Corners match = find_match(primitive, others, tree);
            for (std::size_t attribute = 0; attribute < worst.size() && !others.empty(); ++attribute) {
                const auto [gap, corner] = gap_of(attribute, primitive, match);
                worst[attribute].count += gap > tolerance_ ? 1 : 0;
                if (gap > worst[attribute].gap)
                    worst[attribute] = {gap, vertices_.positions[primitive[corner]], worst[attribute].count};
            }
        }
        return worst;
    }

private:
    /// Searching on for a nearer primitive only refines a message, so it may stop after this many.
    static constexpr int most_refining_visits = 256;

    Vec3 center_of(const Corners& corners) const {
        Box box;
        for (Index corner = 0; corner < size_; ++corner)
            box.add(vertices_.positions[corners[corner]]);
        return box.center();
    }

    /// The largest difference in a component, and its corner.
    std::pair<float, Index> gap_of(std::size_t attribute, const Corners& a, const Corners& b) const {
        const auto value = [&](Index vertex) {
            return attribute == 0 ? Vec4(vertices_.positions[vertex], 0)
                                  : vertices_.channels[attribute - 1].get(vertex);
        };
        std::pair<float, Index> largest{0, 0};
        for (Index corner = 0; corner < size_; ++corner) {
            const Vec4 gaps = glm::abs(value(a[corner]) - value(b[corner]));
            largest = std::max(largest, {std::max({gaps.x, gaps.y, gaps.z, gaps.w}), corner});
        }
        return largest;
    }

    /// The nearest in position, turned to line up. Of those within the tolerance, the nearest in the channels.
    Corners find_match(const Corners& primitive, const std::vector<Corners>& others, const BoxTree& tree) const {
        Corners match{};
        std::pair<float, float> best{infinity, infinity};
        int visits = 0;
        tree.search(center_of(primitive), infinity, [&](Index other) {
            Corners turned = others[other];
            for (Index turn = 0; turn < size_; ++turn) {
                std::rotate(turned.begin(), turned.begin() + 1, turned.begin() + size_);
                std::pair<float, float> gaps{std::max(gap_of(0, primitive, turned).first, tolerance_), 0};
                for (std::size_t channel = 1; channel <= vertices_.channels.size() && gaps.first <= best.first;
                     ++channel)
                    gaps.second = std::max(gaps.second, gap_of(channel, primitive, turned).first);
                if (gaps <= best) {
                    best = gaps;
                    match = turned;
                }
            }
            if (best.first <= tolerance_ && best.second <= tolerance_)
                return -1.0F;
            const float reach = ++visits > most_refining_visits ? tolerance_ : best.first;
            const float rounding = 1e-6F * glm::length(center_of(primitive));
            return 3 * (reach + rounding) * (reach + rounding);
        });
        return match;
    }

    const Vertices& vertices_;
    Index size_;
    float tolerance_;
};

} // namespace

std::vector<std::string> compare_geometry(pack::DecodedPart a, pack::DecodedPart b, float tolerance) {
    const Index size = a.corners_per_primitive;
    const char* const noun = size == 3 ? "triangle" : size == 2 ? "line" : "point";
    std::vector<std::string> lines;
    keep_common_channels(a.vertices.channels, b.vertices.channels, "first", lines);
    keep_common_channels(b.vertices.channels, a.vertices.channels, "second", lines);
    if (a.primitive_count() != b.primitive_count()) {
        lines.push_back(
            fmt::format("{} became {}", counted(a.primitive_count(), noun), with_commas(b.primitive_count())));
        return lines;
    }

    // One pool, so that equal vertices of the two sides get one number.
    for (const Index index : b.indices)
        a.indices.push_back(a.vertices.size() + index);
    append_vertices(a.vertices, b.vertices);
    sort_vertices(a);
    const std::vector<Corners> first = sorted_primitives(std::span(a.indices).first(b.indices.size()), size);
    const std::vector<Corners> second = sorted_primitives(std::span(a.indices).last(b.indices.size()), size);
    std::vector<Corners> only_first, only_second;
    std::set_difference(first.begin(), first.end(), second.begin(), second.end(), std::back_inserter(only_first));
    std::set_difference(second.begin(), second.end(), first.begin(), first.end(), std::back_inserter(only_second));

    const Matcher matcher(a.vertices, size, tolerance);
    const std::vector<Worst> forth = matcher.compare(only_first, only_second),
                             back = matcher.compare(only_second, only_first);
    for (std::size_t attribute = 0; attribute < forth.size(); ++attribute) {
        const Worst& worst = back[attribute].gap > forth[attribute].gap ? back[attribute] : forth[attribute];
        if (worst.count > 0)
            lines.push_back(fmt::format("{} differs by up to {:.6g} in {} of {}, most at ({:.6g}, {:.6g}, {:.6g})",
                                        attribute == 0 ? "position" : name_of(a.vertices.channels[attribute - 1]),
                                        worst.gap, with_commas(worst.count), counted(first.size(), noun), worst.place.x,
                                        worst.place.y, worst.place.z));
    }
    return lines;
}

} // namespace meshc
