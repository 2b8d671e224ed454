#include "lib/runtime/renderer.h"

#include "lib/runtime/caps.h"

#include <algorithm>
#include <cassert>
#include <tuple>
#include <utility>

namespace meshc::runtime {
namespace {

/// What the instances of a group have in common. A mirrored instance needs the opposite cull mode.
auto group_key(const Instance& instance) {
    return std::make_tuple(instance.model, instance.level, instance.variant, instance.subset, mirrors(instance.world));
}

// In both orders, ties keep the order of the array that the pointers point into.

bool group_precedes(const Instance* a, const Instance* b) {
    return std::make_pair(group_key(*a), a) < std::make_pair(group_key(*b), b);
}

bool appearance_precedes(const PartDraw* a, const PartDraw* b) {
    const int order = detail::compare_states(a->appearance, b->appearance);
    return order != 0 ? order < 0 : a < b;
}

} // namespace

Renderer::Renderer(IDirect3DDevice9& device, const D3DCAPS9* caps)
    : parts_(device, caps != nullptr ? *caps : caps_of(device)) {}

void Renderer::begin(const Scene& scene) {
    draw_calls = 0;
    parts_.begin(scene);
}

Status Renderer::draw(const DevicePack& loaded, const Instance& instance) {
    return run([&](detail::PartRenderer&) { return draw_alone(loaded, instance); });
}

Status Renderer::draw_alone(const DevicePack& loaded, const Instance& instance) {
    return for_each_part(loaded, instance, [this](const PartDraw& draw) { return parts_.draw(draw); });
}

Status Renderer::draw(const DevicePack& loaded, const Instance* instances, std::size_t count) {
    assert(instances != nullptr || count == 0);
    grouped_.clear();
    grouped_.reserve(count);
    part_draws_.reserve(count);
    part_order_.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        if (can_join_group(loaded, instances[index]))
            grouped_.push_back(&instances[index]);
    }
    std::sort(grouped_.begin(), grouped_.end(), group_precedes);

    return run([&](detail::PartRenderer&) {
        Status status = draw_groups(loaded);
        for (std::size_t index = 0; index < count && status.ok(); ++index) {
            if (!can_join_group(loaded, instances[index]))
                status = draw_alone(loaded, instances[index]);
        }
        return status;
    });
}

bool Renderer::can_join_group(const DevicePack& loaded, const Instance& instance) const {
    const pack::Pack& records = loaded.records;
    if (!parts_.has_instancing() || !detail::check_instance(records, instance).ok())
        return false; // Drawing it alone reports an error.
    if (!instance.pose.empty() || instance.only_part != pack::none)
        return false;

    // Faded instances keep the caller's order. Flat ones need none.
    const bool fades = !(instance.tint[3] >= 1) && !instance.flat;
    const bool cross_fades =
        detail::level_blend(records, instance) != 0 && !detail::geomorphs(records, instance, has_shaders());
    return !fades && !cross_fades;
}

Status Renderer::draw_groups(const DevicePack& loaded) {
    for (std::size_t first = 0; first < grouped_.size();) {
        const auto key = group_key(*grouped_[first]);
        std::size_t end = first + 1;
        while (end < grouped_.size() && group_key(*grouped_[end]) == key)
            ++end;
        Status status = draw_group(loaded, &grouped_[first], end - first);
        if (!status.ok())
            return status;
        first = end;
    }
    return {};
}

Status Renderer::draw_group(const DevicePack& loaded, const Instance* const* group, std::size_t count) {
    const auto draw_part_of_all = [&](const PartDraw& of_first) {
        part_draws_.clear();
        part_order_.clear();
        for (std::size_t index = 0; index < count; ++index)
            part_draws_.push_back(detail::part_draw(loaded, *group[index], of_first.part));
        for (const PartDraw& draw : part_draws_)
            part_order_.push_back(&draw);

        const auto see_through = [](const PartDraw& draw) { return detail::is_see_through(draw); };
        if (std::none_of(part_draws_.begin(), part_draws_.end(), see_through))
            std::sort(part_order_.begin(), part_order_.end(), appearance_precedes);
        return parts_.draw_in_batches(part_order_.data(), count);
    };
    return detail::for_each_part(loaded, *group[0], has_shaders(), std::ref(draw_part_of_all));
}

Status Renderer::for_each_part(const DevicePack& loaded, const Instance& instance,
                               const std::function<Status(const PartDraw&)>& draw_part) {
    Status status = detail::check_instance(loaded.records, instance);
    if (!status.ok())
        return status;
    return detail::for_each_part(loaded, instance, has_shaders(), draw_part);
}

Status Renderer::draw_part(const PartDraw& draw) {
    return run([&](detail::PartRenderer& parts) { return parts.draw(draw); });
}

bool Renderer::suits_fixed_function(const PartDraw& draw) const {
    const Shading shading = shading_of(draw.loaded, draw.model, draw.part, draw.variant, /*opacity=*/1);
    return parts_.fixed_function_reads(draw, shading);
}

void Renderer::bind_fixed_function(const PartDraw& draw, const Shading& shading) {
    const detail::Look look(draw, parts_.binding_of(draw).inputs, shading);
    parts_.bind_fixed_function(draw, look.shading, look.cull);
}

Status Renderer::bind_shader(const PartDraw& draw, const DWORD* shader, const std::vector<Feed>& extra_feeds,
                             bool from_base_vertex) {
    const detail::PartInputs inputs = detail::inputs_of(draw.loaded.records, draw.model, draw.part, draw.variant);
    const detail::Look look(draw, inputs);
    IDirect3DDevice9& device = states().device;

    parts_.bind_common_states(draw, look.shading, look.cull);
    std::vector<Feed> feeds = bind_shader_material(states(), parts_.scene(), draw.loaded, look.shading,
                                                   inputs.next_position, inputs.next_normal);
    if (from_base_vertex) {
        for (Feed& feed : feeds)
            feed.stream_offset += draw.part.base_vertex * feed.stride;
    }
    feeds.insert(feeds.end(), extra_feeds.begin(), extra_feeds.end());

    const pack::Float4 blend = detail::blend_register(draw, inputs, look, detail::Side::front);
    device.SetVertexShaderConstantF(registers::blend, blend.data(), 1);
    set_matrix(device, registers::world, draw.world, 3);

    UINT stream_count = 0;
    return own_shaders_.bind(states(), caps(), shader, std::move(feeds), stream_count);
}

Status Renderer::submit(const DevicePack& loaded, const pack::Part& part) {
    ++draw_calls;
    return detail::bind_indices_and_submit(states(), loaded, part);
}

} // namespace meshc::runtime
