#include "lib/compile/layout/choose_layout.h"

#include "formats/packing/names.h"
#include "formats/scene/skin.h"
#include "lib/compile/layout/quantize.h"

#include <algorithm>

namespace meshc {
namespace {

using pack::Semantic;

bool is_preset(std::string_view name) {
    return name == "fixed" || name == "tangent" || name == "compact";
}

/// Only a profile that was asked for refuses a type. Otherwise three types could not be had at all.
Layout parse_for(const Settings& settings, std::string_view spec) {
    pack::DeviceLimits limits = settings.limits();
    if (!settings.profile)
        limits.decl_types = pack::limits_of(pack::Profile::any).decl_types;
    return parse_layout(spec, limits);
}

Index count_sets(std::span<const PlacedMesh> meshes, ChannelKind kind) {
    Index count = 0;
    for (const PlacedMesh& placed : meshes)
        for (const Channel& channel : placed.mesh.corner_channels)
            count = std::max(count, channel.kind == kind ? channel.set + 1 : 0);
    return count;
}

/// In the order that fixed function takes, with at most its two colours and eight UV sets.
std::string plain_spec(const Settings& settings, std::span<const PlacedMesh> meshes) {
    const bool with_tangent = settings.layout == "tangent";
    std::string spec = "position:float3 normal:float3";
    for (Index set = 0; set < std::min<Index>(count_sets(meshes, ChannelKind::color), 2); ++set)
        spec += fmt::format(" color{}:d3dcolor", set);
    for (Index set = 0; set < std::clamp<Index>(count_sets(meshes, ChannelKind::uv), with_tangent ? 1 : 0, 8); ++set)
        spec += fmt::format(" texcoord{}:float2", set);
    return with_tangent ? spec + " tangent:float4" : spec;
}

std::string compact_spec(const Settings& settings, bool wide_positions, bool wide_uvs) {
    const bool normalized = settings.limits().accepts(pack::ElementType::short4n);
    return fmt::format("position:{} normal:{} texcoord:{}{}",
                       wide_positions ? "float3"
                       : normalized   ? "short4n"
                                      : "short4",
                       normalized ? "ubyte4n" : "d3dcolor",
                       wide_uvs     ? "float2"
                       : normalized ? "short2n"
                                    : "short2",
                       settings.color_files.empty() ? "" : " color:d3dcolor");
}

/// POSITION1 and NORMAL1, in the types that the layout has for its own position and normal.
void add_geomorph_stream(Layout& layout) {
    std::string spec;
    for (const auto& [semantic, usage] :
         {std::pair{Semantic::position, pack::Usage::position}, {Semantic::normal, pack::Usage::normal}}) {
        const auto is_taken = [usage = usage](const pack::Element& element) {
            return element.usage == usage && element.usage_index == 1;
        };
        if (std::any_of(layout.elements.begin(), layout.elements.end(), is_taken))
            throw Error("bad-layout", "--geomorph needs position1 and normal1, which the layout uses; give "
                                      "next_position and next_normal elements of their own");
        if (const pack::Attribute* own = layout.find(semantic))
            spec += fmt::format(" {0}1={0}:{1}", pack::name_of(usage), pack::name_of(layout.element_of(*own).type));
    }
    Layout targets = parse_layout(spec, pack::limits_of(pack::Profile::any));
    for (pack::Attribute& attribute : targets.attributes)
        attribute.semantic = attribute.semantic == Semantic::position ? Semantic::next_position : Semantic::next_normal;
    append_streams(layout, targets);
}

Layout fitted(const Settings& settings, std::string_view spec, std::span<const PlacedMesh> meshes) {
    const bool skinned =
        is_preset(settings.layout) &&
        std::any_of(meshes.begin(), meshes.end(), [](const PlacedMesh& placed) { return is_skinned(placed.mesh); });
    const char* const skin = !skinned ? ""
                             : settings.limits().accepts(pack::ElementType::ubyte4n)
                                 ? " blendweight:ubyte4n blendindices:ubyte4"
                                 : " blendweight:d3dcolor blendindices:d3dcolor";
    Layout layout = parse_for(settings, std::string(spec) + skin);
    layout.conventions = settings.conventions;
    if (!settings.color_files.empty())
        isolate_colors(layout);
    if (settings.geomorph && layout.find(Semantic::next_position) == nullptr)
        add_geomorph_stream(layout);
    if (layout.strides.size() > settings.limits().max_streams)
        throw Error("past-profile", "--colors and --geomorph each need a stream, which is more than the profile has");
    fit_grids(meshes, layout);
    return layout;
}

std::string describe_error(const Layout& layout, const pack::Attribute& attribute) {
    return fmt::format("{} as {} is off by up to {:.3g}", pack::name_of(attribute.semantic, attribute.set),
                       pack::name_of(layout.element_of(attribute).type), attribute.error);
}

Layout compact_layout(const Settings& settings, std::span<const PlacedMesh> meshes, Diagnostics& diagnostics) {
    const Layout layout = fitted(settings, compact_spec(settings, false, false), meshes);
    const auto must_widen = [&](Semantic semantic) {
        const bool coarse = is_too_coarse(layout, *layout.find(semantic), meshes);
        if (coarse)
            diagnostics.note("layout-widened",
                             describe_error(layout, *layout.find(semantic)) + ", so it is stored as floats");
        return coarse;
    };
    const bool wide_positions = must_widen(Semantic::position), wide_uvs = must_widen(Semantic::uv);
    return wide_positions || wide_uvs ? fitted(settings, compact_spec(settings, wide_positions, wide_uvs), meshes)
                                      : layout;
}

} // namespace

void check_layout(const Settings& settings) {
    if (is_preset(settings.layout))
        return;
    const Layout layout = parse_for(settings, settings.layout);
    if (!settings.color_files.empty() && layout.find(Semantic::color) == nullptr)
        throw std::invalid_argument("--colors needs an element that holds color0");
}

bool needs_tangents(const Settings& settings) {
    if (is_preset(settings.layout))
        return settings.layout == "tangent";
    const Layout layout = parse_for(settings, settings.layout);
    return layout.find(Semantic::tangent) != nullptr || layout.find(Semantic::binormal) != nullptr;
}

Index influences_per_vertex(const Settings& settings) {
    if (is_preset(settings.layout))
        return 4;
    const Layout layout = parse_for(settings, settings.layout);
    const pack::Attribute *joints = layout.find(Semantic::joints), *weights = layout.find(Semantic::weights);
    return joints == nullptr
               ? 0
               : std::min<Index>(joints->component_count, weights == nullptr ? 1 : weights->component_count + 1);
}

Layout choose_layout(const Settings& settings, std::span<const PlacedMesh> meshes, Diagnostics& diagnostics) {
    if (settings.layout == "compact")
        return compact_layout(settings, meshes, diagnostics);
    Layout layout =
        fitted(settings, is_preset(settings.layout) ? plain_spec(settings, meshes) : settings.layout, meshes);
    for (const pack::Attribute& attribute : layout.attributes)
        if (is_too_coarse(layout, attribute, meshes))
            diagnostics.warn("precision-lost",
                             describe_error(layout, attribute) + "; give it a wider type in --layout");
    for (const pack::Element& element : layout.elements)
        if (!settings.limits().accepts(element.type))
            diagnostics.warn("rare-type", fmt::format("shader model 3 does not promise {}, and many devices lack it; "
                                                      "choose another type, or --profile any",
                                                      pack::name_of(element.type)));
    return layout;
}

} // namespace meshc
