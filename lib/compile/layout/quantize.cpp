#include "lib/compile/layout/quantize.h"

#include "formats/pack/element_codec.h"
#include "formats/packing/conventions.h"
#include "formats/packing/semantics.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/layout/attribute_codec.h"

#include <mutex>

namespace meshc {
namespace {

using pack::Semantic;

/// Half a texel of a texture 1,024 wide.
constexpr float most_uv_error = 1.0F / 2048;
/// More than bytes lose from a direction or a colour: a component is missing or out of range.
constexpr float most_unit_error = 0.01F;

bool is_place(Semantic semantic) {
    return semantic == Semantic::position || semantic == Semantic::next_position;
}

/// Calls `visit(rows, width)` for each mesh that has values for the attribute.
template <class Visit>
void for_each_source(std::span<const PlacedMesh> meshes, const pack::Attribute& attribute, const Visit& visit) {
    const std::optional<ChannelKind> kind =
        attribute.semantic == Semantic::next_normal ? ChannelKind::normal : pack::channel_kind(attribute.semantic);
    for (const PlacedMesh& placed : meshes) {
        const Mesh& mesh = placed.mesh;
        if (is_place(attribute.semantic))
            visit(std::span(reinterpret_cast<const float*>(mesh.points.data()), 3 * mesh.points.size()), 3);
        else if (const Channel* channel = kind ? find_channel(mesh.corner_channels, *kind, attribute.set) : nullptr)
            visit(channel->values, channel->width);
    }
}

struct Extent {
    Vec4 low{0};
    Vec4 high{0};
};

/// The values that the attribute must be able to hold, in the layout's conventions.
Extent extent_of(std::span<const PlacedMesh> meshes, const Layout& layout, const pack::Attribute& attribute) {
    if (attribute.semantic == Semantic::color || attribute.semantic == Semantic::weights)
        return {Vec4(0), Vec4(1)};
    if (attribute.semantic != Semantic::uv && !is_place(attribute.semantic))
        return {Vec4(-1), Vec4(1)};
    // A mesh with no UVs gets zeros.
    Box box = attribute.semantic == Semantic::uv ? Box{Vec3(0), Vec3(0)} : Box{};
    for_each_source(meshes, attribute, [&](std::span<const float> values, Index width) {
        for (std::size_t at = 0; at < values.size(); at += width)
            box.add(Vec3(values[at], values[at + 1], width > 2 ? values[at + 2] : 0));
    });
    const pack::ConventionChange change(layout.conventions, attribute.semantic);
    const Vec4 a = change({box.min, 0}), b = change({box.max, 0});
    return box.empty() ? Extent{} : Extent{glm::min(a, b), glm::max(a, b)};
}

void fit_grid(std::span<const PlacedMesh> meshes, const Layout& layout, pack::Attribute& attribute) {
    const pack::ValueRange range = pack::value_range(layout.element_of(attribute).type);
    if (range.steps_a_unit == 0)
        return;
    if (attribute.semantic == Semantic::joints) {
        attribute.scale.fill(range.steps_a_unit);
        return;
    }
    const auto [low, high] = extent_of(meshes, layout, attribute);
    const bool fits_as_it_is =
        range.max == 1 && glm::min(low, range.min) == Vec4(range.min) && glm::max(high, 1.0F) == Vec4(1);
    if (fits_as_it_is && !is_place(attribute.semantic))
        return;
    // Positions have one scale for all axes, so that a program can fold it into its world matrix.
    const Vec4 sides = high - low;
    for (Index at = 0; at < attribute.component_count; ++at) {
        const auto axis = static_cast<int>(at);
        const float side = is_place(attribute.semantic) ? std::max({sides.x, sides.y, sides.z}) : sides[axis];
        attribute.scale[at] = side > 1e-30F ? side / (range.max - range.min) : 1;
        attribute.offset[at] = range.min < 0 ? (low[axis] + high[axis]) / 2 : low[axis];
    }
}

float measure_error(std::span<const PlacedMesh> meshes, const Layout& layout, const pack::Attribute& attribute) {
    const AttributeCodec codec(layout, attribute);
    // A tangent's sign, or a colour's alpha, is left out on purpose.
    const Index most_compared = attribute.component_count == 3 ? 3 : 4;
    float worst = 0;
    std::mutex mutex;
    for_each_source(meshes, attribute, [&](std::span<const float> values, Index width) {
        const Index compared = std::min(width, most_compared);
        parallel_runs(codec.is_exact(compared) ? 0 : values.size() / width, [&](Index begin, Index end) {
            Vec4 errors(0), value(0);
            for (std::size_t row = begin; row < end; ++row) {
                std::copy_n(&values[row * width], compared, &value.x);
                errors = glm::max(errors, glm::abs(codec.round(value) - value));
            }
            const std::scoped_lock lock(mutex);
            worst = std::max({worst, errors.x, errors.y, errors.z, errors.w});
        });
    });
    return worst;
}

/// Whether rounding changes more than one edge in fifty by over a quarter of its length. Real models have a few
/// slivers that no grid could keep.
bool distorts_edges(const AttributeCodec& codec, float error, std::span<const PlacedMesh> meshes) {
    std::size_t edges = 0, distorted = 0;
    for (const PlacedMesh& placed : meshes) {
        const Mesh& mesh = placed.mesh;
        for (Index face = 0; face < mesh.face_count(); ++face) {
            for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner, ++edges) {
                const Vec4 a(mesh.position(corner), 0), b(mesh.position(mesh.next_corner(face, corner)), 0);
                if (const float length = glm::distance(a, b); length < 16 * error)
                    distorted += glm::distance(codec.round(b) - codec.round(a), b - a) > length / 4 ? 1 : 0;
            }
        }
    }
    return 50 * distorted > edges;
}

/// Null unless just one attribute stores these values.
const pack::Attribute* only_attribute(const Layout& layout, Semantic semantic, Index set) {
    const auto stores = [&](const pack::Attribute& attribute) {
        return attribute.semantic == semantic && attribute.set == set;
    };
    return std::count_if(layout.attributes.begin(), layout.attributes.end(), stores) == 1 ? layout.find(semantic, set)
                                                                                          : nullptr;
}

void snap_rows(const Layout& layout, const pack::Attribute* attribute, std::span<float> values, Index width) {
    if (attribute == nullptr)
        return;
    const AttributeCodec codec(layout, *attribute);
    parallel_for(codec.is_exact(width) ? 0 : values.size() / width, [&](std::size_t row) {
        Vec4 value(0);
        std::copy_n(&values[row * width], width, &value.x);
        value = codec.round(value);
        std::copy_n(&value.x, width, &values[row * width]);
    });
}

/// The attribute that stores a channel, if a layout has it.
std::optional<std::pair<Semantic, Index>> stored_as(const Channel& channel) {
    if (channel.kind == ChannelKind::variant_color)
        return std::pair(Semantic::color, 0);
    if (channel.kind == ChannelKind::joints || channel.kind == ChannelKind::weights)
        return std::nullopt; // Whole numbers and whole 255ths already.
    const Semantic semantic = pack::semantic_of(channel.kind);
    return pack::channel_kind(semantic) == channel.kind ? std::optional(std::pair(semantic, channel.set))
                                                        : std::nullopt;
}

} // namespace

void fit_grids(std::span<const PlacedMesh> meshes, Layout& layout) {
    for (pack::Attribute& attribute : layout.attributes) {
        fit_grid(meshes, layout, attribute);
        attribute.error = measure_error(meshes, layout, attribute);
    }
}

bool is_too_coarse(const Layout& layout, const pack::Attribute& attribute, std::span<const PlacedMesh> meshes) {
    if (is_place(attribute.semantic))
        return attribute.error > 0 && distorts_edges(AttributeCodec(layout, attribute), attribute.error, meshes);
    return attribute.error > (attribute.semantic == Semantic::uv ? most_uv_error : most_unit_error);
}

void snap_to_layout(const Layout& layout, std::span<Vec3> positions, Channels& channels) {
    snap_rows(layout, only_attribute(layout, Semantic::position, 0),
              {reinterpret_cast<float*>(positions.data()), 3 * positions.size()}, 3);
    std::erase_if(channels, [&](const Channel& channel) {
        const auto stored = stored_as(channel);
        return stored ? layout.find(stored->first, stored->second) == nullptr : is_of_edges(channel.kind);
    });
    for (Channel& channel : channels)
        if (const auto stored = stored_as(channel))
            snap_rows(layout, only_attribute(layout, stored->first, stored->second), channel.values, channel.width);
}

} // namespace meshc
