// The renderer's drawing of many instances in one call a part.
#include "lib/runtime/renderer.h"

#include "lib/runtime/shaders/instanced.h"

namespace meshc::runtime {
namespace {

/// The three columns of the world matrix, then the blend.
using InstanceData = std::array<pack::Float4, 4>;

} // namespace

Status Renderer::draw(const DevicePack& loaded, const Instance* instances, std::size_t count) {
    const pack::Table<pack::Model>& models = loaded.records.models;
    // Mirrored instances are culled the other way, so they go apart.
    std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, bool>, std::vector<const Instance*>> groups;
    std::vector<const Instance*> singles;
    for (const Instance* instance = instances; instance != instances + count; ++instance) {
        const bool alike = caps_.VertexShaderVersion >= D3DVS_VERSION(3, 0) && instance->model < models.size() &&
                           instance->pose.empty() && instance->only_part == pack::none &&
                           (instance->blend == 0 || morphs(loaded, *instance));
        (alike ? groups[{instance->model, instance->level, instance->variant, mirrors(instance->world)}] : singles)
            .push_back(instance);
    }
    Status status;
    for (const auto& [key, group] : groups)
        if (status.ok())
            status = group.size() > 1 ? draw_instanced(loaded, group) : draw(loaded, *group[0]);
    for (const Instance* instance : singles)
        if (status.ok())
            status = draw(loaded, *instance);
    return status;
}

Status Renderer::draw_instanced(const DevicePack& loaded, const std::vector<const Instance*>& group) {
    const auto count = static_cast<UINT>(group.size());
    if (instances_.size() < count)
        if (Status status = instances_.create(states_.device, DWORD{0}, sizeof(InstanceData), 2 * count,
                                              VertexBuffer::Usage::dynamic);
            !status.ok())
            return status;
    if (const VertexBuffer::Lock lock = instances_.lock(0, instances_.size())) {
        auto* data = lock.as<InstanceData>();
        for (const Instance* instance : group) {
            const auto& m = instance->world.m;
            *data++ = {{{m[0][0], m[1][0], m[2][0], m[3][0]},
                        {m[0][1], m[1][1], m[2][1], m[3][1]},
                        {m[0][2], m[1][2], m[2][2], m[3][2]},
                        {std::clamp(instance->blend, 0.0F, 1.0F)}}};
        }
    } else {
        return {D3DERR_INVALIDCALL, "cannot lock the buffer of instances"};
    }
    std::vector<Feed> feeds;
    for (BYTE row = 0; row < 4; ++row)
        feeds.push_back({D3DDECLUSAGE_TEXCOORD, static_cast<BYTE>(1 + row), instances_.get(), 0, sizeof(InstanceData),
                         static_cast<WORD>(16 * row)});

    Instance first = *group[0];
    first.blend = 0;
    return for_each_part(loaded, first, [&](const PartDraw& draw) {
        const D3DMATRIX placed = to_d3d(pack::part_matrix(loaded.records, draw.model, draw.part, {}));
        Status status;
        if (draw.part.index_buffer == pack::none) { // Only indexed draws can be instanced.
            for (const Instance* instance : group)
                if (status.ok())
                    status = draw_part({loaded, draw.model, draw.part, draw.variant, multiply(placed, instance->world),
                                        std::clamp(instance->blend, 0.0F, 1.0F), 1});
            return status;
        }
        if (status = bind_shader(draw, instanced_shader, feeds); !status.ok())
            return status;
        set_matrix(states_.device, registers::world, placed, 3);
        for (UINT stream = 0; stream < stream_count_; ++stream)
            states_.device.SetStreamSourceFreq(stream, stream + 1 < stream_count_ ? D3DSTREAMSOURCE_INDEXEDDATA | count
                                                                                  : D3DSTREAMSOURCE_INSTANCEDATA | 1U);
        status = submit(loaded, draw.part);
        for (UINT stream = 0; stream < stream_count_; ++stream)
            states_.device.SetStreamSourceFreq(stream, 1);
        states_.set_stream(stream_count_ - 1, nullptr, 0, 0); // So that `prepare_for_reset` really frees it.
        return status;
    });
}

} // namespace meshc::runtime
