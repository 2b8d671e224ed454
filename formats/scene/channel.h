// Everything that a point, a corner or a vertex carries beside its position is a channel: rows of floats.
// Most stages copy, compare or blend rows without asking what they mean.
#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

namespace meshc {

enum class ChannelKind {
    normal,        ///< 3 floats. Before smoothing, zero means "compute this one".
    uv,            ///< 2 floats, from the top left of the image.
    color,         ///< 4 floats: red, green, blue and alpha, from 0 to 1.
    tangent,       ///< 4 floats: the direction of increasing U, and the sign that turns cross(normal, tangent) into the
                   ///< binormal.
    binormal,      ///< 3 floats: the direction of increasing V.
    variant_color, ///< As `color`. Set n is the colours of variant n.
    next_position, ///< 3 floats: where a geomorph takes the vertex.
    next_normal,
    importance, ///< 1 float, of a point: from 0 to 1, at which no level of detail may move it.

    joints,         ///< 4 floats, of a point: numbers of joints, in order of falling weight.
    weights,        ///< 4 floats, of a point. They sum to 1, or are all 0 where nothing binds it.
    morph_position, ///< 3 floats, of a point: what morph `set` adds to it.
    morph_normal,   ///< 3 floats: what morph `set` adds to the normal.
                    // These belong to the edge from a corner to the next:
    crease,         ///< 1 float: for how many levels of subdivision the edge stays sharp.
    hard_edge,      ///< 1 float: not 0 where smoothing must not cross the edge.
};

inline bool is_edge_channel(ChannelKind kind) {
    return kind == ChannelKind::crease || kind == ChannelKind::hard_edge;
}

inline bool is_morph_channel(ChannelKind kind) {
    return kind == ChannelKind::morph_position || kind == ChannelKind::morph_normal;
}

Index width_of(ChannelKind kind);

/// What stands in where a source has no such channel: opaque white for a colour, else zero.
Vec4 default_of(ChannelKind kind);

struct Channel {
    ChannelKind kind;
    Index set = 0; ///< Tells channels of one kind apart.
    Index width = 0;
    Array<float> values;

    /// The rows are not set.
    Channel(ChannelKind channel_kind, Index channel_set, std::size_t rows = 0)
        : kind(channel_kind), set(channel_set), width(width_of(channel_kind)), values(rows * width) {}

    Index size() const { return count_of(values) / width; }
    float* row(std::size_t index) { return values.data() + index * width; }
    const float* row(std::size_t index) const { return values.data() + index * width; }

    /// The rows as vectors of `width` floats.
    template <class Vector>
    std::span<Vector> as() {
        MESHC_ASSERT(sizeof(Vector) == width * sizeof(float));
        return {reinterpret_cast<Vector*>(values.data()), size()};
    }
    template <class Vector>
    std::span<const Vector> as() const {
        MESHC_ASSERT(sizeof(Vector) == width * sizeof(float));
        return {reinterpret_cast<const Vector*>(values.data()), size()};
    }

    /// The row, with zeros after it.
    Vec4 get(std::size_t index) const {
        Vec4 value(0);
        for (Index component = 0; component < width; ++component)
            value[static_cast<int>(component)] = row(index)[component];
        return value;
    }

    void put(std::size_t index, Vec4 value) {
        for (Index component = 0; component < width; ++component)
            row(index)[component] = value[static_cast<int>(component)];
    }

    /// Adds default rows until there are `rows`.
    void pad_to(std::size_t rows);
};

/// Only colour set 0 and its variants take the place of a material's diffuse colour.
inline bool is_displayed_color(const Channel& channel) {
    const bool is_first_set = channel.kind == ChannelKind::color && channel.set == 0;
    return is_first_set || channel.kind == ChannelKind::variant_color;
}

using Channels = std::vector<Channel>;

const Channel* find_channel(const Channels& channels, ChannelKind kind, Index set = 0);
Channel* find_channel(Channels& channels, ChannelKind kind, Index set = 0);

/// The channel, made if need be, with default rows added until it has `rows`. Others may move.
Channel& ensure_channel(Channels& channels, ChannelKind kind, Index set, std::size_t rows);

/// Removes every set of these kinds.
void erase_channels(Channels& channels, std::initializer_list<ChannelKind> kinds);

/// Row `i` of each result is row `picks[i]` of its source.
Channels gather(const Channels& channels, std::span<const Index> picks);
Array<Vec3> gather(std::span<const Vec3> points, std::span<const Index> picks);

/// Puts the `more_rows` rows of `more` after the `rows` of `channels`. What one side lacks gets default rows.
void append_rows(Channels& channels, std::size_t rows, const Channels& more, std::size_t more_rows);

/// Vertices as a device takes them: each has one row in every channel.
struct Vertices {
    Array<Vec3> positions;
    Channels channels;

    Index size() const { return count_of(positions); }
};

Vertices gather(const Vertices& vertices, std::span<const Index> picks);
void append_vertices(Vertices& vertices, const Vertices& more);

/// Moves positions, and rotates the channels that hold directions.
void apply_transform(const Transform& transform, std::span<Vec3> positions);
void apply_transform(const Transform& transform, Channels& channels);

} // namespace meshc
