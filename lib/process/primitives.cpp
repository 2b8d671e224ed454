#include "lib/process/primitives.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/support/assert.h"
#include "formats/support/system/parallel.h"

#include <meshoptimizer.h>

namespace meshc {
namespace {

/// A strip reverses the winding of every second triangle. Returns whether it will reverse the next one.
bool reverses_next_triangle(const Array<Index>& strip) {
    return strip.size() % 2 == 1;
}

/// Adds the triangle with a single index, if it has the strip's last edge in the right direction.
bool try_extend_strip(Array<Index>& strip, std::span<const Index> triangle) {
    if (strip.empty())
        return false;
    Index from = strip[strip.size() - 2];
    Index to = strip[strip.size() - 1];
    if (reverses_next_triangle(strip))
        std::swap(from, to);

    for (std::size_t corner = 0; corner < 3; ++corner) {
        if (triangle[corner] == from && triangle[(corner + 1) % 3] == to) {
            strip.push_back(triangle[(corner + 2) % 3]);
            return true;
        }
    }
    return false;
}

/// Adds the triangle with all three indices, joined to what precedes it by degenerate triangles.
void restart_strip(Array<Index>& strip, std::span<const Index> triangle) {
    if (!strip.empty()) {
        const Index last = strip.back();
        strip.insert(strip.end(), {last, triangle[0]});
    }
    if (reverses_next_triangle(strip))
        strip.insert(strip.end(), {triangle[0], triangle[2], triangle[1]});
    else
        strip.insert(strip.end(), {triangle[0], triangle[1], triangle[2]});
}

Array<Index> stripify_in_order(std::span<const Index> list) {
    Array<Index> strip;
    for (std::size_t first = 0; first < list.size(); first += 3) {
        const std::span<const Index> triangle = list.subspan(first, 3);
        if (!try_extend_strip(strip, triangle))
            restart_strip(strip, triangle);
    }
    return strip;
}

Array<Index> stripify_in_any_order(std::span<const Index> list, Index vertex_count) {
    constexpr Index no_restart_index = 0; // Direct3D 9 has none, so meshoptimizer must use degenerate triangles.
    Array<Index> strip(meshopt_stripifyBound(list.size()));
    const std::size_t size = meshopt_stripify(strip.data(), list.data(), list.size(), vertex_count, no_restart_index);
    strip.resize(size);
    return strip;
}

/// A copy of the draw that has only `count` of its primitives, from `first` on.
Draw slice_draw(const Draw& whole, Index first, Index count) {
    // The difference leaves out the indices that a strip needs before its first triangle.
    const std::uint64_t offset = pack::corners_read(whole.primitive, first) - pack::corners_read(whole.primitive, 0);
    const std::uint64_t size = pack::corners_read(whole.primitive, count);
    MESHC_ASSERT(offset + size <= whole.indices->size());

    const Index* const first_index = whole.indices->data() + offset;
    Draw slice = whole;
    slice.indices = std::make_shared<Array<Index>>(size);
    parallel_ranges(slice.indices->size(), [&](Index begin, Index end) {
        std::copy(first_index + begin, first_index + end, slice.indices->data() + begin);
    });
    return slice;
}

Index count_visible_triangles(const Batch& batch, const Draw& draw, std::span<const Vec3> positions) {
    if (!pack::is_triangles(draw.primitive))
        return 0;
    const auto position = [&](std::size_t corner) {
        const std::size_t index = draw.indices ? (*draw.indices)[corner] : corner;
        return positions[batch.vertices[index]];
    };
    const std::size_t corner_count = draw.indices ? draw.indices->size() : batch.vertices.size();
    const std::size_t stride = draw.primitive == pack::Primitive::triangle_list ? 3 : 1;

    const std::size_t triangle_count = corner_count < 3 ? 0 : (corner_count - 3) / stride + 1;
    std::atomic<Index> visible_count = 0;
    parallel_ranges(triangle_count, [&](Index begin, Index end) {
        Index count = 0;
        for (std::size_t first = begin * stride; first < end * stride; first += stride)
            if (are_distinct(position(first), position(first + 1), position(first + 2)))
                ++count;
        visible_count += count;
    });
    return visible_count;
}

} // namespace

void flip_winding(Draw& list) {
    MESHC_ASSERT(list.indices != nullptr);
    MESHC_ASSERT(list.primitive != pack::Primitive::triangle_strip);
    if (list.primitive != pack::Primitive::triangle_list)
        return;
    Array<Index>& indices = *list.indices;
    MESHC_ASSERT(indices.size() % 3 == 0);
    for (std::size_t first = 0; first < indices.size(); first += 3)
        std::swap(indices[first + 1], indices[first + 2]);
}

void make_strip(Draw& list, Index vertex_count, bool keep_order) {
    MESHC_ASSERT(list.indices != nullptr);
    if (list.primitive != pack::Primitive::triangle_list)
        return;
    Array<Index>& indices = *list.indices;
    MESHC_ASSERT(indices.size() % 3 == 0);
    indices = keep_order ? stripify_in_order(indices) : stripify_in_any_order(indices, vertex_count);
    list.primitive = pack::Primitive::triangle_strip;
}

void split_draws(Batch& batch, Index max_primitives) {
    MESHC_ASSERT(max_primitives >= 2);
    // A strip keeps its winding only if it is cut after an even number of triangles.
    const Index primitives_per_slice = max_primitives - max_primitives % 2;

    std::vector<Draw> draws;
    for (const Draw& draw : batch.draws) {
        MESHC_ASSERT(draw.indices != nullptr);
        const Index count = pack::primitives_made(draw.primitive, count_of(*draw.indices));
        if (count <= max_primitives) {
            draws.push_back(draw);
            continue;
        }
        for (Index first = 0; first < count; first += primitives_per_slice)
            draws.push_back(slice_draw(draw, first, std::min(primitives_per_slice, count - first)));
    }
    batch.draws = std::move(draws);
}

std::vector<Batch> without_indices(const Batch& batch) {
    std::vector<Batch> batches;
    for (Draw draw : batch.draws) {
        MESHC_ASSERT(draw.indices != nullptr);
        Array<Index> vertices = remapped(*draw.indices, batch.vertices);
        draw.indices = nullptr;
        batches.push_back({.vertices = std::move(vertices), .draws = {draw}});
    }
    return batches;
}

void count_triangles(Batch& batch, std::span<const Vec3> positions) {
    for (Draw& draw : batch.draws)
        draw.triangle_count = count_visible_triangles(batch, draw, positions);
}

} // namespace meshc
