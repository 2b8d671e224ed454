#include "lib/process/primitives.h"

#include "formats/pack/d3d9_rules.h"
#include "lib/process/weld.h"

#include <meshoptimizer.h>

namespace meshc {
namespace {

/// Continues the strip where the next triangle shares its last edge, and else starts anew after a join.
Array<Index> strip_in_order(std::span<const Index> list) {
    Array<Index> strip;
    for (std::size_t first = 0; first < list.size(); first += 3) {
        const std::size_t size = strip.size(), odd = size % 2;
        for (std::size_t turn = 0; turn < 3 && size > 0 && strip.size() == size; ++turn)
            if (list[first + turn] == strip[size - 2 + odd] && list[first + (turn + 1) % 3] == strip[size - 1 - odd])
                strip.push_back(list[first + (turn + 2) % 3]);
        if (strip.size() > size)
            continue;
        if (size > 0)
            strip.insert(strip.end(), {Index{strip.back()}, list[first]});
        strip.insert(strip.end(), {list[first], list[first + 1 + odd], list[first + 2 - odd]});
    }
    return strip;
}

} // namespace

void flip_winding(Draw& list) {
    Array<Index>& indices = *list.indices;
    for (std::size_t at = 0; list.primitive == pack::Primitive::triangle_list && at < indices.size(); at += 3)
        std::swap(indices[at + 1], indices[at + 2]);
}

void make_strip(Draw& list, Index vertex_count, bool keep_order) {
    if (list.primitive != pack::Primitive::triangle_list)
        return;
    Array<Index>& indices = *list.indices;
    list.primitive = pack::Primitive::triangle_strip;
    if (keep_order) {
        indices = strip_in_order(indices);
        return;
    }
    Array<Index> strip(meshopt_stripifyBound(indices.size()));
    strip.resize(meshopt_stripify(strip.data(), indices.data(), indices.size(), vertex_count, 0));
    indices = std::move(strip);
}

void cut_draws(Batch& batch, Index most_primitives) {
    for (const Draw& whole : std::exchange(batch.draws, {})) {
        const Index count = pack::primitives_made(whole.primitive, count_of(*whole.indices));
        if (count <= most_primitives) {
            batch.draws.push_back(whole);
            continue;
        }
        const Index step = most_primitives & ~1U; // A strip keeps its winding only from an even triangle on.
        for (Index first = 0; first < count; first += step) {
            const Index* const start = whole.indices->data() + pack::corners_read(whole.primitive, first) -
                                       pack::corners_read(whole.primitive, 0);
            batch.draws.emplace_back(whole).indices = std::make_shared<Array<Index>>(
                start, start + pack::corners_read(whole.primitive, std::min(step, count - first)));
        }
    }
}

std::vector<Batch> without_indices(const Batch& batch) {
    std::vector<Batch> batches;
    for (Draw draw : batch.draws) {
        Array<Index> vertices = remapped(*std::exchange(draw.indices, nullptr), batch.vertices);
        batches.push_back({std::move(vertices), {draw}});
    }
    return batches;
}

void count_triangles(Batch& batch, std::span<const Vec3> positions) {
    for (Draw& draw : batch.draws) {
        const auto at = [&](std::size_t corner) {
            return positions[batch.vertices[draw.indices ? (*draw.indices)[corner] : corner]];
        };
        const std::size_t corners = draw.indices ? draw.indices->size() : batch.vertices.size();
        const std::size_t step = draw.primitive == pack::Primitive::triangle_list ? 3 : 1;
        draw.triangle_count = 0;
        for (std::size_t first = 0; pack::is_triangles(draw.primitive) && first + 2 < corners; first += step)
            draw.triangle_count += are_apart(at(first), at(first + 1), at(first + 2)) ? 1 : 0;
    }
}

} // namespace meshc
