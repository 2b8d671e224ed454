// Casts rays at the last model of a pack, through its tree and by a loop of D3DXIntersectTri:
//
//     cast_rays PACK compare RAYS   prints a line of JSON with both hits, for each six numbers in the file RAYS
//     cast_rays PACK tree           prints the milliseconds that 200 rays take, then the hits and the time to build
//     cast_rays PACK d3dx           the same for the loop, which builds nothing
#include "tests/d3d9/watched_device.h"
#include <d3dx9.h>

#include <meshc/pack.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <random>

namespace {

namespace pack = meshc::pack;

using Clock = std::chrono::steady_clock;

constexpr int timed_ray_count = 200;

struct D3dxTriangle {
    std::array<D3DXVECTOR3, 3> corners;
    std::uint32_t part;
    std::uint32_t number;
};

struct D3dxHit {
    const D3dxTriangle* triangle = nullptr; ///< Null for a miss.
    float distance = 0;
    float u = 0;
    float v = 0;
};

D3DXVECTOR3 to_d3dx(const pack::Float3& vector) {
    return {vector[0], vector[1], vector[2]};
}

std::vector<D3dxTriangle> all_triangles(const pack::Pack& opened, const pack::Model& model) {
    std::vector<D3dxTriangle> triangles;
    const pack::Range parts = opened.levels[model.levels].front().parts;
    for (std::uint32_t part = parts.first; part < parts.first + parts.count; ++part) {
        for (const pack::Triangle& triangle : pack::read_triangles(opened, model, opened.parts[part])) {
            const auto& [a, b, c] = triangle.positions;
            triangles.push_back({{to_d3dx(a), to_d3dx(b), to_d3dx(c)}, part, triangle.number});
        }
    }
    return triangles;
}

D3dxHit cast_by_loop(const std::vector<D3dxTriangle>& triangles, const pack::Ray& ray) {
    const D3DXVECTOR3 origin = to_d3dx(ray.origin);
    const D3DXVECTOR3 direction = to_d3dx(ray.direction);
    D3dxHit nearest;
    for (const D3dxTriangle& triangle : triangles) {
        const auto& [a, b, c] = triangle.corners;
        D3dxHit hit{&triangle};
        const bool is_hit = D3DXIntersectTri(&a, &b, &c, &origin, &direction, &hit.u, &hit.v, &hit.distance) != FALSE;
        if (is_hit && (nearest.triangle == nullptr || hit.distance < nearest.distance))
            nearest = hit;
    }
    return nearest;
}

void print_place(float distance, float u, float v, std::uint32_t part, std::uint32_t number) {
    std::printf(R"("distance": %.9g, "u": %.9g, "v": %.9g, "part": %u, "number": %u)", distance, u, v, part, number);
}

void compare(const pack::RayCaster& caster, const std::vector<D3dxTriangle>& triangles, const char* rays_path) {
    std::ifstream file(rays_path);
    pack::Ray ray;
    while (file >> ray.origin[0] >> ray.origin[1] >> ray.origin[2] >> ray.direction[0] >> ray.direction[1] >>
           ray.direction[2]) {
        std::printf("[{");
        const std::size_t allocations_before = meshc::testing::allocation_count();
        const std::optional<pack::RayHit> hit = caster.cast(ray);
        if (meshc::testing::allocation_count() != allocations_before) {
            std::fputs("a cast allocated memory\n", stderr);
            std::exit(1);
        }
        if (hit) {
            print_place(hit->distance, hit->u, hit->v, hit->part, hit->triangle.number);
            std::printf(R"(, "material": %u, "subset": %u, "normal": [%g, %g, %g])", hit->material, hit->subset,
                        hit->normal[0], hit->normal[1], hit->normal[2]);
        }
        std::printf("}, {");
        if (const D3dxHit hit = cast_by_loop(triangles, ray); hit.triangle != nullptr)
            print_place(hit.distance, hit.u, hit.v, hit.triangle->part, hit.triangle->number);
        std::printf("}]\n");
    }
}

/// From round the model to points in its box.
std::vector<pack::Ray> seeded_rays(const pack::Bounds& bounds) {
    std::mt19937 engine(1);
    std::uniform_real_distribution<float> share(0, 1);
    std::vector<pack::Ray> rays(timed_ray_count);
    for (pack::Ray& ray : rays) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const float target = bounds.min[axis] + share(engine) * (bounds.max[axis] - bounds.min[axis]);
            ray.origin[axis] = bounds.center[axis] + (4 * share(engine) - 2) * bounds.radius;
            ray.direction[axis] = target - ray.origin[axis];
        }
    }
    return rays;
}

double milliseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

template <class Hits>
void time_rays(const pack::Bounds& bounds, const Hits& hits) {
    const std::vector<pack::Ray> rays = seeded_rays(bounds);
    int hit_count = 0;
    const Clock::time_point start = Clock::now();
    for (const pack::Ray& ray : rays)
        hit_count += hits(ray) ? 1 : 0;
    std::printf("%.4f ms, %d hits\n", milliseconds_since(start), hit_count);
}

} // namespace

int main(int count, char** arguments) {
    const std::string_view action = count > 2 ? arguments[2] : "";
    const bool compares = action == "compare" && count == 4;
    if (!compares && action != "tree" && action != "d3dx") {
        std::fprintf(stderr, "usage: cast_rays PACK compare RAYS | tree | d3dx\n");
        return 2;
    }
    std::ifstream file(arguments[1], std::ios::binary);
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
    pack::Pack opened;
    const pack::Status status = pack::open(bytes.data(), bytes.size(), opened);
    if (!status.ok() || opened.models.empty()) {
        std::fprintf(stderr, "%s has no model: %s\n", arguments[1], status.message.data());
        return 1;
    }

    const pack::Model& model = opened.models.back();
    const std::vector<D3dxTriangle> triangles = all_triangles(opened, model);
    const Clock::time_point start = Clock::now();
    const pack::RayCaster caster(opened, model);
    const double build_time = milliseconds_since(start);
    if (compares) {
        compare(caster, triangles, arguments[3]);
    } else if (action == "tree") {
        time_rays(model.bounds, [&](const pack::Ray& ray) { return caster.cast(ray).has_value(); });
        std::printf("%.1f ms to build\n", build_time);
    } else {
        time_rays(model.bounds, [&](const pack::Ray& ray) { return cast_by_loop(triangles, ray).triangle != nullptr; });
    }
}
