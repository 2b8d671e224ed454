// Ear clipping (Meisters, "Polygons have ears", 1975), shortest cut first, with a k-d tree to find blocking corners.
#include "lib/process/ear_clipping.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <queue>
#include <tuple>

namespace meshc {
namespace {

using Point = glm::dvec2;
using FlatTriangle = std::array<Point, 3>;

/// Twice the signed area: positive where a, b, c turn left. The points are floats, so the products are all but exact.
double turn(Point a, Point b, Point c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Drops the normal's largest axis, so that the outline runs counter-clockwise.
std::vector<Point> project(std::span<const Vec3> outline, Vec3d normal) {
    const Vec3d size = glm::abs(normal);
    const int dropped = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    std::vector<Point> points;
    points.reserve(outline.size());
    for (const Vec3 corner : outline)
        points.emplace_back(corner[(dropped + 1) % 3],
                            corner[(dropped + 2) % 3] * (normal[dropped] < 0 ? -1.0F : 1.0F));
    return points;
}

/// The corners that are not yet clipped. Node n has the children 2n and 2n + 1, which halve its corners.
class CornerTree {
public:
    explicit CornerTree(const std::vector<Point>& points)
        : points_(points), order_(points.size()), leaves_(points.size()), nodes_(4 * points.size() / leaf_size + 2) {
        std::iota(order_.begin(), order_.end(), 0);
        build(1, 0, count_of(points));
    }

    void remove(Index corner) {
        for (Index node = std::exchange(leaves_[corner], no_index); node > 0; node /= 2)
            --nodes_[node].remaining;
    }

    /// Whether a corner lies in the triangle or on its sides, other than at its own three points.
    bool any_in(const FlatTriangle& triangle) const {
        const auto& [a, b, c] = triangle;
        return search(1, triangle, glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c)));
    }

private:
    static constexpr Index leaf_size = 8;

    struct Node {
        Point min, max;
        Index begin, end, remaining;
    };

    void build(Index index, Index begin, Index end) {
        Node& node = nodes_[index] = {points_[order_[begin]], points_[order_[begin]], begin, end, end - begin};
        for (Index at = begin; at < end; ++at) {
            node.min = glm::min(node.min, points_[order_[at]]);
            node.max = glm::max(node.max, points_[order_[at]]);
            leaves_[order_[at]] = index;
        }
        if (end - begin <= leaf_size)
            return;
        const int axis = node.max.x - node.min.x > node.max.y - node.min.y ? 0 : 1;
        const Index middle = (begin + end) / 2;
        std::nth_element(order_.begin() + begin, order_.begin() + middle, order_.begin() + end,
                         [&](Index a, Index b) { return points_[a][axis] < points_[b][axis]; });
        build(2 * index, begin, middle);
        build(2 * index + 1, middle, end);
    }

    static bool wholly_right_of(const Node& node, Point from, Point to) {
        return turn(from, to, {to.y > from.y ? node.min.x : node.max.x, to.x > from.x ? node.max.y : node.min.y}) < 0;
    }

    bool search(Index index, const FlatTriangle& triangle, Point min, Point max) const {
        const Node& node = nodes_[index];
        const auto& [a, b, c] = triangle;
        if (node.remaining == 0 || node.min.x > max.x || node.min.y > max.y || node.max.x < min.x ||
            node.max.y < min.y || wholly_right_of(node, a, b) || wholly_right_of(node, b, c) ||
            wholly_right_of(node, c, a))
            return false;
        if (node.min == node.max && (node.min == a || node.min == b || node.min == c))
            return false;
        if (node.end - node.begin > leaf_size)
            return search(2 * index, triangle, min, max) || search(2 * index + 1, triangle, min, max);
        for (Index at = node.begin; at < node.end; ++at) {
            const Point point = points_[order_[at]];
            if (leaves_[order_[at]] != no_index && point != a && point != b && point != c && turn(a, b, point) >= 0 &&
                turn(b, c, point) >= 0 && turn(c, a, point) >= 0)
                return true;
        }
        return false;
    }

    const std::vector<Point>& points_;
    std::vector<Index> order_;
    std::vector<Index> leaves_; ///< Each corner's leaf, or `no_index` once it is clipped.
    std::vector<Node> nodes_;
};

/// What clipping a corner would cut off, best first.
enum class Tip {
    spike, ///< Two of the three points are one, as when a bridge has been used up. It would fool the other tests.
    ear,
    sliver,
    straight,
    blocked, ///< These last two are clipped only from an outline that crosses itself.
    reflex,
};

class Clipper {
public:
    Clipper(std::span<const Vec3> outline, Vec3d normal)
        : outline_(outline), points_(project(outline, normal)), tree_(points_), links_(outline.size()) {
        const Index count = count_of(outline);
        for (Index corner = 0; corner < count; ++corner)
            links_[corner] = {(corner + count - 1) % count, (corner + 1) % count, 0};
        for (Index corner = 0; corner < count; ++corner)
            offer(corner);
    }

    /// Clips the best corner, and gives its triangle.
    std::array<Index, 3> clip() {
        const Index corner = take_best();
        const auto [previous, next, version] = links_[corner];
        links_[previous].next = next;
        links_[next].previous = previous;
        ++links_[corner].version;
        tree_.remove(corner);
        offer(previous);
        offer(next);
        return {previous, corner, next};
    }

private:
    struct Link {
        Index previous, next;
        Index version; ///< Offers of an earlier version are stale.
    };

    struct Offer {
        Tip tip;
        float cut_squared;
        Index corner, version;

        bool operator<(const Offer& other) const { // The queue gives its greatest first.
            return std::tie(tip, cut_squared, corner) > std::tie(other.tip, other.cut_squared, other.corner);
        }
    };

    FlatTriangle triangle_at(Index corner) const {
        return {points_[links_[corner].previous], points_[corner], points_[links_[corner].next]};
    }

    /// Judges by shape alone; the costly search for a blocking corner waits until the offer comes up.
    void offer(Index corner) {
        Link& link = links_[corner];
        const auto [a, b, c] = triangle_at(corner);
        const double area = turn(a, b, c);
        const double longest_squared = std::max({squared_length(b - a), squared_length(c - b), squared_length(a - c)});
        Tip tip = area < 0                        ? Tip::reflex
                  : area == 0                     ? Tip::straight
                  : area < 1e-4 * longest_squared ? Tip::sliver
                                                  : Tip::ear;
        if (a == b || b == c || c == a)
            tip = Tip::spike;
        offers_.push({tip, squared_length(outline_[link.next] - outline_[link.previous]), corner, ++link.version});
    }

    Index take_best() {
        for (;;) {
            Offer best = offers_.top();
            offers_.pop();
            if (best.version != links_[best.corner].version)
                continue;
            if ((best.tip != Tip::ear && best.tip != Tip::sliver) || !tree_.any_in(triangle_at(best.corner)))
                return best.corner;
            best.tip = Tip::blocked;
            offers_.push(best);
        }
    }

    std::span<const Vec3> outline_;
    std::vector<Point> points_;
    CornerTree tree_;
    std::vector<Link> links_;
    std::priority_queue<Offer> offers_;
};

} // namespace

void clip_ears(std::span<const Vec3> outline, Vec3d normal, std::span<Index> triangles) {
    Clipper clipper(outline, normal);
    for (auto out = triangles.begin(); out != triangles.end(); out += 3)
        std::copy_n(clipper.clip().begin(), 3, out);
}

} // namespace meshc
