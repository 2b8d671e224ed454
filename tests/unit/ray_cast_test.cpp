// The reference is exact: triangles and rays lie on a small lattice, so many rays pass through edges and corners, start
// on a surface, or run along one. tests/d3d9/test_rays.py compares with D3DX.
#include "formats/pack/ray_cast.h"
#include "tests/unit/packs.h"

namespace meshc::test {
namespace {

using LatticePoint = glm::ivec3;

LatticePoint lattice_point(Random& random, int reach) {
    LatticePoint point;
    for (int axis = 0; axis < 3; ++axis)
        point[axis] = static_cast<int>(random.below(static_cast<std::size_t>(2 * reach) + 1)) - reach;
    return point;
}

/// Exact, since doubles hold such small integers.
double triple_product(glm::dvec3 a, glm::dvec3 b, glm::dvec3 c) {
    return glm::dot(a, glm::cross(b, c));
}

struct ExactHit {
    Index triangle = pack::none;
    double distance = 0;
    double u = 0;
    double v = 0;
};

/// Solves origin + distance * direction = a + u * (b - a) + v * (c - a) by Cramer's rule, for every triangle.
ExactHit nearest_exact_hit(const std::vector<LatticePoint>& corners, LatticePoint origin, LatticePoint direction) {
    ExactHit nearest;
    for (Index first = 0; first < corners.size(); first += 3) {
        const LatticePoint edge_u = corners[first + 1] - corners[first];
        const LatticePoint edge_v = corners[first + 2] - corners[first];
        const LatticePoint offset = origin - corners[first];
        const double divisor = triple_product(edge_u, edge_v, -direction);
        if (divisor == 0)
            continue;
        const double u = triple_product(offset, edge_v, -direction);
        const double v = triple_product(edge_u, offset, -direction);
        const ExactHit hit{first / 3, triple_product(edge_u, edge_v, offset) / divisor, u / divisor, v / divisor};
        const bool is_inside = hit.u >= 0 && hit.v >= 0 && (u + v) / divisor <= 1;
        if (is_inside && hit.distance >= 0 && (nearest.triangle == pack::none || hit.distance < nearest.distance))
            nearest = hit;
    }
    return nearest;
}

/// Takes the lattice to floats without rounding.
struct LatticePlacement {
    float step;
    int shift;

    pack::Float3 vector(LatticePoint point) const { return std::bit_cast<pack::Float3>(Vec3(point) * step); }
    pack::Float3 point(LatticePoint point) const { return vector(point + shift); }
};

std::vector<LatticePoint> lattice_triangles(Random& random) {
    std::vector<LatticePoint> corners;
    for (int triangle = 0; triangle < 40; ++triangle) {
        const LatticePoint center = lattice_point(random, 3);
        for (int corner = 0; corner < 3; ++corner)
            corners.push_back(center + lattice_point(random, 2));
    }
    return corners;
}

pack::RayCaster caster_of(const Bytes& file) {
    const OpenPack opened(file);
    return {opened, opened.models[0]};
}

pack::RayCaster caster_of(const std::vector<LatticePoint>& corners, const LatticePlacement& placement) {
    std::vector<pack::Float3> points;
    points.reserve(corners.size());
    for (const LatticePoint corner : corners)
        points.push_back(placement.point(corner));
    return caster_of(unindexed_pack(points));
}

/// Returns whether both hit.
bool check_same_hit(const std::optional<pack::RayHit>& hit, const ExactHit& exact) {
    REQUIRE((hit ? hit->triangle.number : pack::none) == exact.triangle);
    if (!hit)
        return false;
    CHECK(hit->distance == doctest::Approx(exact.distance));
    CHECK(hit->u == doctest::Approx(exact.u));
    CHECK(hit->v == doctest::Approx(exact.v));
    return true;
}

/// -1 for a miss.
float distance_of(const std::optional<pack::RayHit>& hit) {
    return hit ? hit->distance : -1;
}

} // namespace

TEST_CASE("rays: hits are those of exact arithmetic, in tiny, huge and distant models") {
    Random random(17);
    for (const LatticePlacement placement : {LatticePlacement{1, 0}, {0x1p-100F, 0}, {0x1p100F, 0}, {7, 2'000'000}}) {
        const std::vector<LatticePoint> corners = lattice_triangles(random);
        const pack::RayCaster caster = caster_of(corners, placement);
        int hit_count = 0;
        for (int ray = 0; ray < 1500; ++ray) {
            const LatticePoint origin = lattice_point(random, 4);
            const LatticePoint direction = lattice_point(random, 1 + ray % 3);
            const auto hit = caster.cast({placement.point(origin), placement.vector(direction)});
            hit_count += check_same_hit(hit, nearest_exact_hit(corners, origin, direction)) ? 1 : 0;
        }
        CHECK(hit_count > 300);
    }
}

TEST_CASE("rays: a world matrix gives the hits of the moved triangles") {
    Random random(18);
    constexpr LatticePlacement unit{1, 0};
    int hit_count = 0;
    for (int round = 0; round < 30; ++round) {
        const std::vector<LatticePoint> corners = lattice_triangles(random);
        std::array<LatticePoint, 4> rows{};
        for (LatticePoint& row : rows)
            row = lattice_point(random, 3);
        if (round % 10 == 0) // It flattens the model.
            rows[1] = LatticePoint(0);
        const auto to_world = [&](LatticePoint at) {
            return at.x * rows[0] + at.y * rows[1] + at.z * rows[2] + rows[3];
        };
        std::vector<LatticePoint> moved(corners.size());
        std::transform(corners.begin(), corners.end(), moved.begin(), to_world);
        const pack::Matrix world = {unit.vector(rows[0]), unit.vector(rows[1]), unit.vector(rows[2]),
                                    unit.vector(rows[3])};
        const float mirror = triple_product(rows[0], rows[1], rows[2]) < 0 ? -1 : 1;

        const pack::RayCaster caster = caster_of(corners, unit);
        for (int ray = 0; ray < 100; ++ray) {
            const LatticePoint origin = to_world(lattice_point(random, 4)) + lattice_point(random, ray % 2);
            const LatticePoint direction = lattice_point(random, 3);
            const auto hit = caster.cast({unit.point(origin), unit.vector(direction)}, world);
            if (!check_same_hit(hit, nearest_exact_hit(moved, origin, direction)) || !hit)
                continue;
            ++hit_count;
            const Index first = 3 * hit->triangle.number;
            const Vec3 front = glm::cross(Vec3(moved[first + 1] - moved[first]), Vec3(moved[first + 2] - moved[first]));
            CHECK(near(vec3_of(hit->normal), mirror * glm::normalize(front)));
            CHECK(near(vec3_of(hit->position), Vec3(origin) + hit->distance * Vec3(direction), 1e-4F));
        }
    }
    CHECK(hit_count > 500);
}

TEST_CASE("rays: none falls through the ground at a vertex or an edge") {
    Random random(19);
    const OpenPack opened({compile_mesh(make_land(12, random), {{"scale", "0.37"}, {"move", "900,0,-70"}})});
    const pack::RayCaster caster(opened, opened.models[0]);
    for (const pack::Triangle& triangle : pack::read_triangles(opened, opened.models[0], opened.parts[0])) {
        for (const float along : {0.0F, 0.5F, 1.0F}) {
            Vec3 above = vec3_of(triangle.positions[0]);
            above += along * (vec3_of(triangle.positions[1]) - above);
            const float height = above.y;
            const auto hit = caster.cast({{above.x, 10, above.z}, {0, -1, 0}});
            CHECK(distance_of(hit) == doctest::Approx(10 - height));
            CHECK(hit.value_or(pack::RayHit{}).normal[1] > 0.9F);
        }
    }
}

TEST_CASE("rays: a sliver as thin as rounding is hit nowhere but on itself") {
    for (int exponent = -70; exponent < -10; ++exponent) {
        // The floor is there to widen the sliver's leaf of the tree.
        const pack::Float3 tip = {2, 0, std::ldexp(1.0F, exponent)};
        const pack::RayCaster caster =
            caster_of(unindexed_pack({{0, 0, 0}, {1, 0, 0}, tip, {-9, -1, -9}, {0, -1, 9}, {9, -1, -9}}));
        CHECK(distance_of(caster.cast({{3, 5, 0}, {0, -1, 0}})) == 6);
        CHECK(distance_of(caster.cast({{0.5F, -0.5F, 0}, {0, -1, 0}})) == 0.5F);
        CHECK(distance_of(caster.cast({{0.5F, 5, 0}, {0, -1, 0}})) >= 5);
    }
}

TEST_CASE("rays: the maximum distance is included, and a ray that is not a ray misses") {
    const OpenPack opened({compile_mesh(make_cube())});
    const pack::RayCaster caster(opened, opened.models[0]);
    constexpr float infinity = std::numeric_limits<float>::infinity();
    constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
    CHECK(distance_of(caster.cast({{0, 7, 0}, {0, -2, 0}, 3})) == 3);
    CHECK(distance_of(caster.cast({{0, 7, 0}, {-0.0F, -2, 0}, infinity})) == 3);
    CHECK(distance_of(caster.cast({{0, 1, 0}, {0, 1, 0}, 0})) == 0);
    CHECK(!caster.cast({{0, 7, 0}, {0, -2, 0}, std::nextafter(3.0F, 0.0F)}));
    CHECK(!caster.cast({{0, 0, 0}, {0, 0, 0}}));
    CHECK(!caster.cast({{0, 0, 0}, {0, 1e-44F, 0}, infinity})); // No float holds the distance.
    for (const float bad : {-infinity, not_a_number}) {
        CHECK(!caster.cast({{bad, 0, 0}, {1, 0, 0}}));
        CHECK(!caster.cast({{0, 0, 0}, {1, bad, 0}}));
        CHECK(!caster.cast({{0, 0, 0}, {1, 0, 0}, bad}));
        CHECK(!caster.cast({{0, 0, 0}, {1, 0, 0}}, {{{1, 0, 0}, {0, bad, 0}, {0, 0, 1}, {0, 0, 0}}}));
    }
}

TEST_CASE("rays: equal triangles give the first, and a level that is missing or too large is refused") {
    const std::vector<pack::Float3> corners = {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}};
    std::vector<pack::Float3> points;
    for (int copy = 0; copy < 5000; ++copy)
        append(points, corners);
    const pack::Ray ray = {{0.25F, 0.25F, -2}, {0, 0, 1}};

    const OpenPack opened(unindexed_pack(points, pack::Primitive::triangle_list, 2));
    const pack::RayCaster caster(opened, opened.models[0]);
    CHECK(caster.ok());
    const pack::RayHit hit = caster.cast(ray).value_or(pack::RayHit{});
    CHECK((hit.distance == 2 && hit.part == 0 && hit.triangle.number == 0));

    const Bytes too_large = unindexed_pack(points, pack::Primitive::triangle_list, 4000);
    for (const pack::RayCaster& empty : {pack::RayCaster(opened, opened.models[0], 1), caster_of(too_large)}) {
        CHECK(!empty.ok());
        CHECK(!empty.cast(ray));
    }
}

} // namespace meshc::test
