// Ear clipping (Meisters, "Polygons have ears", 1975), shortest cut first, with a k-d tree to find blocking corners.
#include "lib/process/ear_clipping.h"

#include "formats/support/assert.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <queue>
#include <tuple>

namespace meshc {
namespace {

using Point = glm::dvec2;

/// Twice the signed area: positive if a, b, c run counter-clockwise. The points come from floats, so the products are
/// almost exact.
double orientation(Point a, Point b, Point c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

struct FlatTriangle {
    Point a, b, c;

    bool has_corner_at(Point point) const { return point == a || point == b || point == c; }

    /// Whether the point is inside or on an edge. The triangle must be counter-clockwise.
    bool contains(Point point) const {
        return orientation(a, b, point) >= 0 && orientation(b, c, point) >= 0 && orientation(c, a, point) >= 0;
    }
};

struct FlatBox {
    Point min, max;

    void add(Point point) {
        min = glm::min(min, point);
        max = glm::max(max, point);
    }

    bool is_disjoint_from(const FlatBox& other) const {
        return min.x > other.max.x || min.y > other.max.y || max.x < other.min.x || max.y < other.min.y;
    }

    /// Whether all of the box is to the right of the directed line.
    bool is_right_of(Point from, Point to) const {
        const double leftmost_x = to.y > from.y ? min.x : max.x;
        const double leftmost_y = to.x > from.x ? max.y : min.y;
        return orientation(from, to, {leftmost_x, leftmost_y}) < 0;
    }
};

int dominant_axis(Vec3d vector) {
    const Vec3d size = glm::abs(vector);
    if (size.x > size.y && size.x > size.z)
        return 0;
    return size.y > size.z ? 1 : 2;
}

/// Drops the normal's dominant axis, and mirrors the outline if need be, so that it runs counter-clockwise.
std::vector<Point> project_outline(std::span<const Vec3> outline, Vec3d normal) {
    const int dropped_axis = dominant_axis(normal);
    const int x_axis = (dropped_axis + 1) % 3;
    const int y_axis = (dropped_axis + 2) % 3;
    const float y_sign = normal[dropped_axis] < 0 ? -1.0F : 1.0F;

    std::vector<Point> points;
    points.reserve(outline.size());
    for (const Vec3 corner : outline)
        points.emplace_back(corner[x_axis], corner[y_axis] * y_sign);
    return points;
}

/// A k-d tree of the corners that are not yet clipped. Node n has the children 2n and 2n + 1, which halve its corners.
class CornerTree {
public:
    explicit CornerTree(const std::vector<Point>& points)
        : points_(points), order_(points.size()), leaves_(points.size()), nodes_(4 * points.size() / leaf_size + 2) {
        std::iota(order_.begin(), order_.end(), 0);
        build(root, 0, count_of(points));
    }

    void remove(Index corner) {
        for (Index node = leaves_[corner]; node >= root; node /= 2)
            --nodes_[node].remaining;
        leaves_[corner] = no_index;
    }

    /// Whether a corner lies inside the triangle or on its edges, other than at its own three points.
    bool any_in(const FlatTriangle& triangle) const {
        FlatBox bounds{.min = triangle.a, .max = triangle.a};
        bounds.add(triangle.b);
        bounds.add(triangle.c);
        return search(root, triangle, bounds);
    }

private:
    static constexpr Index root = 1;
    static constexpr Index leaf_size = 8;

    struct Node {
        FlatBox box;
        Index begin, end; ///< Its range of `order_`.
        Index remaining;

        bool is_leaf() const { return end - begin <= leaf_size; }
    };

    void build(Index index, Index begin, Index end) {
        const Point first = points_[order_[begin]];
        Node& node = nodes_[index];
        node = {.box = {.min = first, .max = first}, .begin = begin, .end = end, .remaining = end - begin};
        for (Index at = begin; at < end; ++at) {
            node.box.add(points_[order_[at]]);
            leaves_[order_[at]] = index;
        }
        if (node.is_leaf())
            return;

        const Point size = node.box.max - node.box.min;
        const int axis = size.x > size.y ? 0 : 1;
        const Index middle = (begin + end) / 2;
        std::nth_element(order_.begin() + begin, order_.begin() + middle, order_.begin() + end,
                         [&](Index a, Index b) { return points_[a][axis] < points_[b][axis]; });
        build(2 * index, begin, middle);
        build(2 * index + 1, middle, end);
    }

    static bool can_skip(const Node& node, const FlatTriangle& triangle, const FlatBox& bounds) {
        const FlatBox& box = node.box;
        if (node.remaining == 0 || box.is_disjoint_from(bounds))
            return true;
        const auto& [a, b, c] = triangle;
        if (box.is_right_of(a, b) || box.is_right_of(b, c) || box.is_right_of(c, a))
            return true;
        // Many corners may coincide with one of the triangle's own, and none of those can block it.
        return box.min == box.max && triangle.has_corner_at(box.min);
    }

    bool search(Index index, const FlatTriangle& triangle, const FlatBox& bounds) const {
        const Node& node = nodes_[index];
        if (can_skip(node, triangle, bounds))
            return false;
        if (!node.is_leaf())
            return search(2 * index, triangle, bounds) || search(2 * index + 1, triangle, bounds);

        for (Index at = node.begin; at < node.end; ++at) {
            const Index corner = order_[at];
            if (leaves_[corner] == no_index)
                continue;
            const Point point = points_[corner];
            if (!triangle.has_corner_at(point) && triangle.contains(point))
                return true;
        }
        return false;
    }

    const std::vector<Point>& points_;
    std::vector<Index> order_;
    std::vector<Index> leaves_; ///< Each corner's leaf, or `no_index` once it is clipped.
    std::vector<Node> nodes_;
};

/// What clipping a corner would cut off, best first. The last two are clipped only from an outline that crosses itself.
enum class CornerKind {
    spike, ///< Two of the three points coincide, as when a bridge has been used up. It would mislead the other tests.
    ear,
    sliver,
    straight,
    blocked, ///< An ear or a sliver that has another corner inside it.
    reflex,
};

/// Classifies by shape alone, so never as `blocked`.
CornerKind classify_corner(const FlatTriangle& triangle) {
    constexpr double min_ear_aspect = 1e-4; // Height over the longest edge.
    const auto& [a, b, c] = triangle;
    if (a == b || b == c || c == a)
        return CornerKind::spike;

    const double twice_area = orientation(a, b, c);
    if (twice_area < 0)
        return CornerKind::reflex;
    if (twice_area == 0)
        return CornerKind::straight;
    const double longest_squared = std::max({squared_length(b - a), squared_length(c - b), squared_length(a - c)});
    return twice_area < min_ear_aspect * longest_squared ? CornerKind::sliver : CornerKind::ear;
}

class EarClipper {
public:
    EarClipper(std::span<const Vec3> outline, Vec3d normal)
        : outline_(outline), points_(project_outline(outline, normal)), tree_(points_), links_(outline.size()) {
        const Index count = count_of(outline);
        for (Index corner = 0; corner < count; ++corner)
            links_[corner] = {.previous = (corner + count - 1) % count, .next = (corner + 1) % count, .version = 0};
        for (Index corner = 0; corner < count; ++corner)
            enqueue(corner);
    }

    /// Clips the best corner, and returns its triangle.
    std::array<Index, 3> clip() {
        const Index corner = pop_best();
        const Index previous = links_[corner].previous;
        const Index next = links_[corner].next;
        links_[previous].next = next;
        links_[next].previous = previous;
        ++links_[corner].version;
        tree_.remove(corner);
        enqueue(previous);
        enqueue(next);
        return {previous, corner, next};
    }

private:
    /// A corner's entry in the circular list of those that remain.
    struct Link {
        Index previous, next;
        Index version; ///< Candidates with an earlier version are stale.
    };

    struct Candidate {
        CornerKind kind;
        float squared_cut_length;
        Index corner;
        Index version;

        /// Reversed, because the queue pops its greatest element first.
        bool operator<(const Candidate& other) const {
            return std::tie(kind, squared_cut_length, corner) >
                   std::tie(other.kind, other.squared_cut_length, other.corner);
        }
    };

    FlatTriangle triangle_at(Index corner) const {
        return {points_[links_[corner].previous], points_[corner], points_[links_[corner].next]};
    }

    /// Replaces the corner's candidate. The costly search for a blocking corner waits until it is popped.
    void enqueue(Index corner) {
        Link& link = links_[corner];
        ++link.version;
        queue_.push({.kind = classify_corner(triangle_at(corner)),
                     .squared_cut_length = squared_length(outline_[link.next] - outline_[link.previous]),
                     .corner = corner,
                     .version = link.version});
    }

    /// The queue cannot run out, since it has a current candidate for every remaining corner.
    Index pop_best() {
        for (;;) {
            Candidate best = queue_.top();
            queue_.pop();
            if (best.version != links_[best.corner].version)
                continue;
            const bool may_be_blocked = best.kind == CornerKind::ear || best.kind == CornerKind::sliver;
            const bool is_blocked = may_be_blocked && tree_.any_in(triangle_at(best.corner));
            if (!is_blocked)
                return best.corner;
            best.kind = CornerKind::blocked;
            queue_.push(best);
        }
    }

    std::span<const Vec3> outline_;
    std::vector<Point> points_;
    CornerTree tree_;
    std::vector<Link> links_;
    std::priority_queue<Candidate> queue_;
};

} // namespace

void clip_ears(std::span<const Vec3> outline, Vec3d normal, std::span<Index> triangles) {
    MESHC_ASSERT(outline.size() >= 3);
    MESHC_ASSERT(triangles.size() == 3 * (outline.size() - 2));
    EarClipper clipper(outline, normal);
    for (std::size_t first = 0; first < triangles.size(); first += 3) {
        const std::array<Index, 3> triangle = clipper.clip();
        std::copy(triangle.begin(), triangle.end(), &triangles[first]);
    }
}

} // namespace meshc
