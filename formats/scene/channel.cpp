#include "formats/scene/channel.h"

#include "formats/support/system/parallel.h"

namespace meshc {
namespace {

template <class Row>
void gather_rows(std::span<const Row> rows, std::span<const Index> picks, std::span<Row> gathered) {
    parallel_for(picks.size(), [=](Index at) { gathered[at] = rows[picks[at]]; });
}

/// Morph normals are offsets, so they cannot be normalised. They are scaled by the transform's mean effect instead.
Transform morph_normal_transform(const Transform& transform) {
    const glm::dmat3 cofactors = normal_transform(transform);
    const double squared_sum =
        squared_length(cofactors[0]) + squared_length(cofactors[1]) + squared_length(cofactors[2]);
    const double mean_length = std::sqrt(squared_sum / 3);
    return {cofactors / std::max(mean_length, 1e-300)};
}

/// Keeps the direction a unit vector.
Vec3 transformed_direction(const glm::dmat3& matrix, Vec3 old) {
    const Vec3 direction = unit_or_zero(matrix * Vec3d(old));
    return direction == Vec3(0) ? old : direction; // A transform that flattens a face to a line leaves it no normal.
}

void transform_directions(const glm::dmat3& matrix, std::span<Vec3> directions) {
    parallel_for(directions.size(),
                 [&](Index row) { directions[row] = transformed_direction(matrix, directions[row]); });
}

void transform_tangents(const glm::dmat3& matrix, float handedness, std::span<Vec4> tangents) {
    parallel_for(tangents.size(), [&](Index row) {
        tangents[row] = {transformed_direction(matrix, tangents[row]), handedness * tangents[row].w};
    });
}

} // namespace

Index width_of(ChannelKind kind) {
    switch (kind) {
    case ChannelKind::crease:
    case ChannelKind::importance:
    case ChannelKind::hard_edge: return 1;
    case ChannelKind::uv: return 2;
    case ChannelKind::color:
    case ChannelKind::joints:
    case ChannelKind::weights:
    case ChannelKind::tangent:
    case ChannelKind::variant_color: return 4;
    default: return 3;
    }
}

Vec4 default_of(ChannelKind kind) {
    return Vec4(kind == ChannelKind::color || kind == ChannelKind::variant_color ? 1 : 0);
}

void Channel::pad_to(std::size_t rows) {
    if (values.size() >= rows * width)
        return;
    const std::size_t had = size();
    values.resize(rows * width);
    const Vec4 value = default_of(kind);
    for (std::size_t index = had; index < rows; ++index)
        put(index, value);
}

const Channel* find_channel(const Channels& channels, ChannelKind kind, Index set) {
    for (const Channel& channel : channels)
        if (channel.kind == kind && channel.set == set)
            return &channel;
    return nullptr;
}

Channel* find_channel(Channels& channels, ChannelKind kind, Index set) {
    return const_cast<Channel*>(find_channel(std::as_const(channels), kind, set));
}

Channel& ensure_channel(Channels& channels, ChannelKind kind, Index set, std::size_t rows) {
    Channel* found = find_channel(channels, kind, set);
    Channel& channel = found != nullptr ? *found : channels.emplace_back(kind, set);
    channel.pad_to(rows);
    return channel;
}

void erase_channels(Channels& channels, std::initializer_list<ChannelKind> kinds) {
    for (const ChannelKind kind : kinds)
        std::erase_if(channels, [&](const Channel& channel) { return channel.kind == kind; });
}

Channels gather(const Channels& channels, std::span<const Index> picks) {
    Channels gathered;
    for (const Channel& from : channels) {
        Channel& to = gathered.emplace_back(from.kind, from.set, picks.size());
        switch (from.width) {
        case 1: gather_rows(from.as<float>(), picks, to.as<float>()); break;
        case 2: gather_rows(from.as<Vec2>(), picks, to.as<Vec2>()); break;
        case 3: gather_rows(from.as<Vec3>(), picks, to.as<Vec3>()); break;
        default: gather_rows(from.as<Vec4>(), picks, to.as<Vec4>());
        }
    }
    return gathered;
}

Array<Vec3> gather(std::span<const Vec3> points, std::span<const Index> picks) {
    Array<Vec3> gathered(picks.size());
    gather_rows<Vec3>(points, picks, gathered);
    return gathered;
}

void append_rows(Channels& channels, std::size_t rows, const Channels& more, std::size_t more_rows) {
    for (const Channel& from : more) {
        Channel& to = ensure_channel(channels, from.kind, from.set, rows);
        MESHC_ASSERT(to.size() == rows && from.size() <= more_rows);
        append(to.values, from.values);
    }
    for (Channel& channel : channels)
        channel.pad_to(rows + more_rows);
}

Vertices gather(const Vertices& vertices, std::span<const Index> picks) {
    return {gather(vertices.positions, picks), gather(vertices.channels, picks)};
}

void append_vertices(Vertices& vertices, const Vertices& more) {
    append_rows(vertices.channels, vertices.size(), more.channels, more.size());
    append(vertices.positions, more.positions);
}

void apply_transform(const Transform& transform, std::span<Vec3> positions) {
    parallel_for(positions.size(), [&](Index at) { positions[at] = transform_point(transform, positions[at]); });
}

void apply_transform(const Transform& transform, Channels& channels) {
    const glm::dmat3 linear(transform);
    const float handedness = is_mirroring(transform) ? -1 : 1;
    for (Channel& channel : channels) {
        switch (channel.kind) {
        case ChannelKind::next_position: apply_transform(transform, channel.as<Vec3>()); break;
        case ChannelKind::morph_position: apply_transform(Transform(linear), channel.as<Vec3>()); break;
        case ChannelKind::morph_normal: apply_transform(morph_normal_transform(transform), channel.as<Vec3>()); break;
        case ChannelKind::normal:
        case ChannelKind::next_normal: transform_directions(normal_transform(transform), channel.as<Vec3>()); break;
        case ChannelKind::tangent: transform_tangents(linear, handedness, channel.as<Vec4>()); break;
        case ChannelKind::binormal: transform_directions(linear, channel.as<Vec3>()); break;
        default: break;
        }
    }
}

} // namespace meshc
