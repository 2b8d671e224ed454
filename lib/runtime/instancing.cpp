// The renderer's hardware instancing: many instances in one draw call per part.
#include "lib/runtime/renderer.h"

#include "lib/runtime/shaders/instanced.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <map>
#include <tuple>
#include <vector>

namespace meshc::runtime {
namespace {

/// What the instanced shader reads for each instance, one `Float4` per input.
struct InstanceData {
    std::array<pack::Float4, 3> world_columns;
    pack::Float4 blend; ///< In its first component.
};
constexpr UINT instance_input_count = sizeof(InstanceData) / sizeof(pack::Float4);
/// TEXCOORD 0 has the UVs.
constexpr UINT first_instance_usage_index = 1;
/// A buffer that is too small is replaced by one this many times the size needed, so that it seldom grows again.
constexpr UINT instance_buffer_growth = 2;

/// What the instances of one draw call must have in common.
struct GroupKey {
    std::uint32_t model;
    std::uint32_t level;
    std::uint32_t variant;
    bool mirrored; ///< A mirrored instance needs the opposite cull mode.

    bool operator<(const GroupKey& other) const {
        return std::tie(model, level, variant, mirrored) <
               std::tie(other.model, other.level, other.variant, other.mirrored);
    }
};

float clamped_blend(const Instance& instance) {
    return std::clamp(instance.blend, 0.0F, 1.0F);
}

InstanceData instance_data(const Instance& instance) {
    const auto& world = instance.world.m;
    InstanceData data{};
    for (std::size_t column = 0; column < data.world_columns.size(); ++column)
        data.world_columns[column] = {world[0][column], world[1][column], world[2][column], world[3][column]};
    data.blend[0] = clamped_blend(instance);
    return data;
}

/// The buffer grows if it is too small.
Status upload_instances(IDirect3DDevice9& device, const std::vector<const Instance*>& group, VertexBuffer& buffer) {
    const auto count = static_cast<UINT>(group.size());
    if (buffer.size() < count) {
        constexpr DWORD no_fvf = 0;
        const UINT capacity = instance_buffer_growth * count;
        Status status = buffer.create(device, no_fvf, sizeof(InstanceData), capacity, VertexBuffer::Usage::dynamic);
        if (!status.ok())
            return status;
    }
    const VertexBuffer::Lock lock = buffer.lock(0, buffer.size());
    if (!lock)
        return {D3DERR_INVALIDCALL, "cannot lock the buffer of instances"};

    auto* data = lock.as<InstanceData>();
    for (UINT index = 0; index < count; ++index)
        data[index] = instance_data(*group[index]);
    return {};
}

std::vector<Feed> instance_feeds(const VertexBuffer& buffer) {
    std::vector<Feed> feeds;
    for (UINT input = 0; input < instance_input_count; ++input) {
        Feed feed{D3DDECLUSAGE_TEXCOORD, static_cast<BYTE>(first_instance_usage_index + input)};
        feed.buffer = buffer.get();
        feed.stride = sizeof(InstanceData);
        feed.offset = static_cast<WORD>(input * sizeof(pack::Float4));
        feed.type = D3DDECLTYPE_FLOAT4;
        feeds.push_back(feed);
    }
    return feeds;
}

/// From the space that the part is stored in into its model's, at rest.
D3DMATRIX rest_part_matrix(const PartDraw& draw) {
    return to_d3d(pack::part_matrix(draw.loaded.records, draw.model, draw.part, {}));
}

/// Draws the part with one call for each instance.
Status draw_part_separately(Renderer& renderer, const PartDraw& draw, const std::vector<const Instance*>& group) {
    const D3DMATRIX part_to_model = rest_part_matrix(draw);
    for (const Instance* instance : group) {
        PartDraw single = draw;
        single.world = multiply(part_to_model, instance->world);
        single.blend = clamped_blend(*instance);
        Status status = renderer.draw_part(single);
        if (!status.ok())
            return status;
    }
    return {};
}

} // namespace

Status Renderer::draw(const DevicePack& loaded, const Instance* instances, std::size_t count) {
    assert(instances != nullptr || count == 0);
    std::map<GroupKey, std::vector<const Instance*>> groups;
    std::vector<const Instance*> singles;
    for (std::size_t index = 0; index < count; ++index) {
        const Instance& instance = instances[index];
        if (can_instance(loaded, instance)) {
            const GroupKey key{instance.model, instance.level, instance.variant, mirrors(instance.world)};
            groups[key].push_back(&instance);
        } else {
            singles.push_back(&instance);
        }
    }

    for (const auto& [key, group] : groups) {
        Status status = group.size() > 1 ? draw_instanced(loaded, group) : draw(loaded, *group.front());
        if (!status.ok())
            return status;
    }
    for (const Instance* instance : singles) {
        Status status = draw(loaded, *instance);
        if (!status.ok())
            return status;
    }
    return {};
}

bool Renderer::can_instance(const DevicePack& loaded, const Instance& instance) const {
    const bool has_hardware_instancing = caps_.VertexShaderVersion >= D3DVS_VERSION(3, 0);
    if (!has_hardware_instancing)
        return false;
    if (instance.model >= loaded.records.models.size())
        return false; // Drawing it alone reports the error.
    if (!instance.pose.empty() || instance.only_part != pack::none)
        return false;
    const bool cross_fades = instance.blend != 0 && !can_geomorph(loaded, instance);
    return !cross_fades;
}

Status Renderer::draw_instanced(const DevicePack& loaded, const std::vector<const Instance*>& group) {
    assert(!group.empty());
    Status status = upload_instances(states_.device, group, instance_buffer_);
    if (!status.ok())
        return status;
    const std::vector<Feed> feeds = instance_feeds(instance_buffer_);

    // The first instance stands for the group in choosing parts and culling. Each one's blend is in the buffer.
    Instance representative = *group.front();
    representative.blend = 0;
    return for_each_part(loaded, representative, [&](const PartDraw& draw) {
        if (draw.part.index_buffer == pack::none) // Only indexed draws can be instanced.
            return draw_part_separately(*this, draw, group);
        return draw_part_instanced(draw, feeds, static_cast<UINT>(group.size()));
    });
}

Status Renderer::draw_part_instanced(const PartDraw& draw, const std::vector<Feed>& feeds, UINT instance_count) {
    Status status = bind_shader(draw, instanced_shader, feeds);
    if (!status.ok())
        return status;
    // The shader applies each instance's world matrix after this one.
    IDirect3DDevice9& device = states_.device;
    set_matrix(device, registers::world, rest_part_matrix(draw), affine_column_count);

    // Streams are numbered in the order of their feeds, so the instances' is the last.
    assert(shader_stream_count_ >= 2);
    const UINT instance_stream = shader_stream_count_ - 1;
    for (UINT stream = 0; stream < instance_stream; ++stream)
        device.SetStreamSourceFreq(stream, D3DSTREAMSOURCE_INDEXEDDATA | instance_count);
    device.SetStreamSourceFreq(instance_stream, D3DSTREAMSOURCE_INSTANCEDATA | 1U);

    status = submit(draw.loaded, draw.part);

    for (UINT stream = 0; stream <= instance_stream; ++stream)
        device.SetStreamSourceFreq(stream, 1);
    states_.set_stream(instance_stream, nullptr, 0, 0); // A bound buffer would outlive `prepare_for_reset`.
    return status;
}

} // namespace meshc::runtime
