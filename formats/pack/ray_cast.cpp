// Searches a RayCaster's tree, which ray_tree.cpp builds. The triangle test is that of Moller and Trumbore, "Fast,
// Minimum Storage Ray/Triangle Intersection" (1997).
//
// The arithmetic is in doubles, and each test allows for its own rounding. So a ray that touches a triangle in exact
// arithmetic hits it, and none passes between two triangles that share an edge. The allowance is far below the spacing
// of floats, unless the processor has been set to round doubles as floats.
#include "formats/pack/ray_cast.h"

#include "formats/pack/precise_vector.h"

#include <algorithm>

namespace meshc::pack {
namespace detail {

struct PreciseRay {
    Double3 origin;
    Double3 direction;
    /// Bounds the rounding error of a triple product, relative to the product of its vectors' Manhattan lengths.
    double product_error;
};

/// Where a ray meets a triangle.
struct Crossing {
    double distance;
    double u;
    double v;
    Double3 normal; ///< Not of unit length.
};

namespace {

/// How far a hit may lie outside its triangle's box, relative to the coordinates involved.
constexpr double least_sliver_margin = 1e-9;
/// A distance below this times a float may round to that float.
constexpr double float_rounding = 1.0 + std::numeric_limits<float>::epsilon();
/// Stands in for a component of a direction that is 0, so that the box test needs no infinities.
constexpr double least_component = 1e-200;
/// More than any distance of a hit.
constexpr double no_entry = (std::numeric_limits<double>::max)();
constexpr float largest_float = (std::numeric_limits<float>::max)();

/// For `PreciseRay`. By default, Direct3D sets the x87 unit of a 32-bit program to single precision.
double current_product_error() {
    constexpr double float_epsilon = std::numeric_limits<float>::epsilon();
    const volatile double one = 1; // Volatile, so that the sum is made now.
    const volatile double sum = one + float_epsilon / 16;
    return sum == one ? 4 * float_epsilon : 16 * std::numeric_limits<double>::epsilon();
}

/// A sliver's edges nearly coincide, so the allowance for rounding would extend it far beyond its ends.
bool is_in_box_of(const std::array<Float3, 3>& corners, const PreciseRay& ray, double distance) {
    const double reach = manhattan_length(ray.origin) + distance * manhattan_length(ray.direction);
    const double sliver_margin = (std::max)(least_sliver_margin, ray.product_error);
    const double margin = sliver_margin * (reach + manhattan_length(widen(corners[0])));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto [lowest, highest] = std::minmax({corners[0][axis], corners[1][axis], corners[2][axis]});
        const double coordinate = ray.origin[axis] + distance * ray.direction[axis];
        if (coordinate < lowest - margin || coordinate > highest + margin)
            return false;
    }
    return true;
}

std::optional<Crossing> intersect(const PreciseRay& ray, const std::array<Float3, 3>& corners) {
    const Double3 first = widen(corners[0]);
    const Double3 edge_u = subtract(widen(corners[1]), first);
    const Double3 edge_v = subtract(widen(corners[2]), first);
    const double length_u = manhattan_length(edge_u);
    const double length_v = manhattan_length(edge_v);
    const double direction_length = manhattan_length(ray.direction);

    const Double3 normal = cross(edge_u, edge_v);
    const double facing = -dot(ray.direction, normal);
    const double divisor = std::abs(facing);
    const double divisor_error = ray.product_error * direction_length * length_u * length_v;
    if (divisor <= divisor_error) // The ray is parallel to the triangle, or that has no area.
        return std::nullopt;

    // Until the end, u and v are multiplied by `divisor`, and `height` is the distance multiplied by it.
    const double sign = facing < 0 ? -1 : 1;
    const Double3 offset = subtract(ray.origin, first);
    const double offset_error = ray.product_error * (manhattan_length(offset) + manhattan_length(ray.origin));
    const Double3 moment = cross(offset, ray.direction);
    const double u = sign * dot(edge_v, moment);
    const double v = -sign * dot(edge_u, moment);
    const double u_error = offset_error * direction_length * length_v;
    const double v_error = offset_error * direction_length * length_u;
    if (u < -u_error || v < -v_error || u + v > divisor + divisor_error + u_error + v_error)
        return std::nullopt;

    const double height = sign * dot(offset, normal);
    const double height_error = offset_error * length_u * length_v;
    if (height < -height_error)
        return std::nullopt;
    const bool starts_on_surface = height <= height_error;
    const double distance = starts_on_surface ? 0 : height / divisor;
    if (!is_in_box_of(corners, ray, distance))
        return std::nullopt;
    const double inside_u = std::clamp(u / divisor, 0.0, 1.0);
    const double inside_v = std::clamp(v / divisor, 0.0, 1 - inside_u);
    return Crossing{distance, inside_u, inside_v, normal};
}

/// A ray, prepared for the slab test against boxes that have grown by a margin.
class SlabTest {
public:
    SlabTest(const PreciseRay& ray, const std::array<Float3, 2>& root_box) {
        const double extent = manhattan_length(widen(root_box[0])) + manhattan_length(widen(root_box[1]));
        const double margin = 16 * ray.product_error * (extent + manhattan_length(ray.origin));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const bool is_parallel = std::abs(ray.direction[axis]) < least_component;
            const double step = is_parallel ? least_component : ray.direction[axis];
            const double forward_margin = step < 0 ? -margin : margin;
            axes_[axis] = {1 / step, ray.origin[axis] + forward_margin, ray.origin[axis] - forward_margin,
                           step < 0 ? 1U : 0U};
        }
    }

    /// The distance at which the ray enters the box, or `no_entry` if it does not by `limit`.
    double entry(const std::array<Float3, 2>& box, double limit) const {
        double enters = 0;
        double leaves = limit;
        for (std::size_t index = 0; index < 3; ++index) {
            const Axis& axis = axes_[index];
            enters = (std::max)(enters, (box[axis.entry_side][index] - axis.entry_origin) * axis.inverse_step);
            leaves = (std::min)(leaves, (box[1 - axis.entry_side][index] - axis.exit_origin) * axis.inverse_step);
        }
        return enters <= leaves ? enters : no_entry;
    }

private:
    /// Moving the origin by the margin has the effect of moving the box's faces outward.
    struct Axis {
        double inverse_step;
        double entry_origin;
        double exit_origin;
        std::size_t entry_side; ///< The corner of a box whose plane the ray meets first.
    };

    std::array<Axis, 3> axes_{};
};

/// The inverse of a world matrix, which must have one.
class WorldInverse {
public:
    explicit WorldInverse(const Matrix& world) : translation_(widen(world[3])) {
        const double volume = determinant(world);
        for (std::size_t axis = 0; axis < 3; ++axis)
            columns_[axis] = divide(cross(widen(world[(axis + 1) % 3]), widen(world[(axis + 2) % 3])), volume);
    }

    /// Distances along the ray stay the same, since its direction is not normalised.
    PreciseRay ray_to_model(const Ray& ray) const {
        return {to_model(subtract(widen(ray.origin), translation_)), to_model(widen(ray.direction)),
                current_product_error()};
    }

    /// By the transposed inverse, so that a normal stays perpendicular, and on its side under a mirror.
    Double3 normal_to_world(const Double3& normal) const {
        Double3 result{};
        for (std::size_t axis = 0; axis < 3; ++axis)
            result[axis] = dot(normal, {columns_[0][axis], columns_[1][axis], columns_[2][axis]});
        return result;
    }

private:
    Double3 to_model(const Double3& vector) const {
        return {dot(vector, columns_[0]), dot(vector, columns_[1]), dot(vector, columns_[2])};
    }

    Double3 translation_;
    std::array<Double3, 3> columns_{};
};

bool can_hit(const Ray& ray) {
    return is_finite(ray.origin) && is_finite(ray.direction) && ray.direction != Float3{} && ray.max_distance >= 0;
}

/// Whether the matrix has no inverse, within rounding.
bool flattens(const Matrix& matrix) {
    double error = current_product_error();
    for (std::size_t axis = 0; axis < 3; ++axis)
        error *= manhattan_length(widen(matrix[axis]));
    return std::abs(determinant(matrix)) <= error;
}

} // namespace
} // namespace detail

/// One cast. It keeps the nearest hit among the triangles that it is shown.
class RayCaster::Search {
public:
    Search(const RayCaster& caster, const Ray& ray)
        : caster_(caster), ray_(ray), distance_((std::min)(ray.max_distance, detail::largest_float)) {}

    std::optional<RayHit> in_model_space() {
        search_tree(precise_ray());
        return result();
    }

    std::optional<RayHit> in_world_space(const Matrix& world) {
        const detail::WorldInverse inverse(world);
        search_tree(inverse.ray_to_model(ray_));
        crossing_.normal = inverse.normal_to_world(crossing_.normal);
        return result();
    }

    /// The ray cannot be taken into model space, so every triangle is taken into world space.
    std::optional<RayHit> in_flattened_space(const Matrix& world) {
        const detail::PreciseRay ray = precise_ray();
        for (std::uint32_t triangle = 0; triangle < caster_.triangles_.size(); ++triangle) {
            std::array<Float3, 3> corners = caster_.triangles_[triangle].positions;
            for (Float3& corner : corners)
                corner = transform_point(world, corner);
            if (std::all_of(corners.begin(), corners.end(), detail::is_finite))
                test_triangle(ray, triangle, corners);
        }
        return result();
    }

private:
    detail::PreciseRay precise_ray() const {
        return {detail::widen(ray_.origin), detail::widen(ray_.direction), detail::current_product_error()};
    }

    /// Anything beyond this is farther than the best hit, even once it is rounded.
    double limit() const { return distance_ * detail::float_rounding; }

    void search_tree(const detail::PreciseRay& ray) {
        const std::array<Float3, 2>& root_box = caster_.nodes_[0].box;
        const detail::SlabTest slabs(ray, root_box);
        if (slabs.entry(root_box, limit()) != detail::no_entry)
            search_node(ray, slabs, 0);
    }

    /// Recurses as deep as the tree, which is at most 23 nodes.
    void search_node(const detail::PreciseRay& ray, const detail::SlabTest& slabs, std::uint32_t index) {
        const TreeNode& node = caster_.nodes_[index];
        if (node.count > 0) {
            for (std::uint32_t entry = node.first; entry < node.first + node.count; ++entry) {
                const std::uint32_t triangle = caster_.order_[entry];
                test_triangle(ray, triangle, caster_.triangles_[triangle].positions);
            }
            return;
        }
        const std::array<std::uint32_t, 2> children = {index + 1, node.first};
        const std::array<double, 2> entries = {slabs.entry(caster_.nodes_[children[0]].box, limit()),
                                               slabs.entry(caster_.nodes_[children[1]].box, limit())};
        const std::size_t nearer = entries[1] < entries[0] ? 1 : 0;
        for (const std::size_t side : {nearer, 1 - nearer})
            if (entries[side] <= limit())
                search_node(ray, slabs, children[side]);
    }

    void test_triangle(const detail::PreciseRay& ray, std::uint32_t triangle, const std::array<Float3, 3>& corners) {
        const std::optional<detail::Crossing> crossing = detail::intersect(ray, corners);
        const bool is_in_range = crossing && crossing->distance <= detail::largest_float;
        if (!is_in_range)
            return;
        // Compared as floats, so that rounding does not choose between triangles that meet or coincide.
        const auto distance = static_cast<float>(crossing->distance);
        if (distance < distance_ || (distance == distance_ && triangle < triangle_)) {
            distance_ = distance;
            triangle_ = triangle;
            crossing_ = *crossing;
        }
    }

    std::optional<RayHit> result() const {
        if (triangle_ == none)
            return std::nullopt;
        const PartEntry& part = *std::partition_point(caster_.parts_.begin(), caster_.parts_.end(),
                                                      [&](const PartEntry& entry) { return entry.end <= triangle_; });
        detail::Double3 position = detail::widen(ray_.origin);
        for (std::size_t axis = 0; axis < 3; ++axis)
            position[axis] += crossing_.distance * ray_.direction[axis];
        const detail::Double3& normal = crossing_.normal;

        RayHit hit{};
        hit.distance = distance_;
        hit.position = detail::narrow(position);
        hit.normal = detail::narrow(detail::divide(normal, std::hypot(normal[0], normal[1], normal[2])));
        hit.part = part.part;
        hit.material = part.material;
        hit.subset = part.subset;
        hit.triangle = caster_.triangles_[triangle_];
        hit.u = static_cast<float>(crossing_.u);
        hit.v = static_cast<float>(crossing_.v);
        return hit;
    }

    const RayCaster& caster_;
    const Ray& ray_;

    // Of the best hit so far:
    float distance_; ///< The ray's limit, until there is one.
    std::uint32_t triangle_ = none;
    detail::Crossing crossing_{};
};

std::optional<RayHit> RayCaster::cast(const Ray& ray) const {
    if (nodes_.empty() || !detail::can_hit(ray))
        return std::nullopt;
    return Search(*this, ray).in_model_space();
}

std::optional<RayHit> RayCaster::cast(const Ray& ray, const Matrix& world) const {
    if (nodes_.empty() || !detail::can_hit(ray) || !std::all_of(world.begin(), world.end(), detail::is_finite))
        return std::nullopt;
    Search search(*this, ray);
    return detail::flattens(world) ? search.in_flattened_space(world) : search.in_world_space(world);
}

} // namespace meshc::pack
