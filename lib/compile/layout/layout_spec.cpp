#include "lib/compile/layout/layout.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/names.h"
#include "formats/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace meshc {
namespace {

using pack::Semantic;
using pack::Usage;

struct Source {
    Semantic semantic;
    Index set = 0;
};

[[noreturn]] void refuse(const std::string& reason) {
    throw std::invalid_argument(reason);
}

Index to_number(std::string_view text, Index most, const char* rule) {
    const bool hexadecimal = text.starts_with("0x");
    text.remove_prefix(hexadecimal ? 2 : 0);
    Index number = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number, hexadecimal ? 16 : 10);
    if (fault != std::errc{} || end != text.data() + text.size() || number > most)
        refuse(rule);
    return number;
}

/// "texcoord12" is "texcoord" and 12.
std::pair<std::string_view, Index> name_and_index(std::string_view word) {
    const std::size_t digits = word.find_last_not_of("0123456789") + 1;
    return {word.substr(0, digits),
            digits == word.size() ? 0 : to_number(word.substr(digits), 15, "an index is at most 15 in Direct3D")};
}

Index place_in(std::span<const std::string_view> names, std::string_view name, const char* kind) {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end())
        refuse(fmt::format("'{}' is not one of the {}: {}", name, kind, join({names.begin(), names.end()}, ", ")));
    return static_cast<Index>(found - names.begin());
}

Source parse_source(std::string_view word) {
    constexpr std::array<std::string_view, 10> names = {
        "position", "normal",  "tangent", "binormal",      "uv",
        "color",    "weights", "joints",  "next_position", "next_normal"};
    const auto [name, set] = name_and_index(word);
    const auto semantic = static_cast<Semantic>(place_in(names, name, "sources"));
    if (set > 0 && semantic != Semantic::uv && semantic != Semantic::color)
        refuse("only uv and color come in numbered sets");
    return {semantic, set};
}

/// None for the usages that no mesh data goes by.
std::vector<Source> usual_sources(Usage usage, Index index) {
    switch (usage) {
    case Usage::position: return {{index == 1 ? Semantic::next_position : Semantic::position}};
    case Usage::normal: return {{index == 1 ? Semantic::next_normal : Semantic::normal}};
    case Usage::tangent: return {{Semantic::tangent}};
    case Usage::binormal: return {{Semantic::binormal}};
    case Usage::texcoord: return {{Semantic::uv, index}};
    case Usage::color: return {{Semantic::color, index}};
    case Usage::blendweight: return {{Semantic::weights}};
    case Usage::blendindices: return {{Semantic::joints}};
    default: return {};
    }
}

Index components_of(Semantic semantic) {
    const bool has_four = semantic == Semantic::tangent || semantic == Semantic::color ||
                          semantic == Semantic::weights || semantic == Semantic::joints;
    return semantic == Semantic::uv ? 2 : has_four ? 4 : 3;
}

void add_attributes(const std::vector<Source>& sources, const pack::Element& element, Layout& layout) {
    const Index room = pack::component_count(element.type);
    Index first = 0;
    for (const auto [semantic, set] : sources) {
        if (sources.size() > 1 && first + components_of(semantic) > room)
            refuse(
                fmt::format("these sources need more than the {} components of {}", room, pack::name_of(element.type)));
        const Index count = std::min(components_of(semantic), room);
        layout.attributes.push_back({semantic,
                                     static_cast<std::uint8_t>(set),
                                     element.usage,
                                     element.usage_index,
                                     static_cast<std::uint16_t>(first),
                                     static_cast<std::uint16_t>(count),
                                     {1, 1, 1, 1},
                                     {},
                                     0});
        first += count;
    }
}

void lengthen_stream(Index bytes, const pack::DeviceLimits& limits, Layout& layout) {
    if (layout.strides.back() + bytes > limits.max_stream_stride)
        refuse(fmt::format("the stream passes the {} bytes a vertex that the profile's MaxStreamStride allows",
                           limits.max_stream_stride));
    layout.strides.back() += static_cast<std::uint16_t>(bytes);
}

void add_word(std::string_view word, const pack::DeviceLimits& limits, Layout& layout) {
    const std::size_t colon = word.find(':'), equals = std::min(word.find('='), colon);
    if (colon == std::string_view::npos)
        refuse("expected usage:type, pad:BYTES, fvf:CODE, or a preset: fixed, tangent or compact");
    const std::string_view value = word.substr(colon + 1);
    if (word.starts_with("pad:")) {
        const Index bytes = to_number(value, 0xFFFF, "expected a number of bytes");
        if (bytes % 4 != 0)
            refuse("offsets and strides are multiples of 4 in Direct3D");
        return lengthen_stream(bytes, limits, layout);
    }

    const auto [name, index] = name_and_index(word.substr(0, equals));
    const auto usage = static_cast<Usage>(place_in(pack::usage_names, name, "usages"));
    const auto type = static_cast<pack::ElementType>(place_in(pack::element_type_names, value, "types"));
    layout.elements.push_back({static_cast<std::uint16_t>(layout.strides.size() - 1), layout.strides.back(), type, 0,
                               usage, static_cast<std::uint8_t>(index)});
    if (const char* rule = pack::broken_element_rule(layout.elements.data(), count_of(layout.elements) - 1))
        refuse(fmt::format("in Direct3D, {}", rule));
    if (!limits.accepts(type))
        refuse("the profile's DeclTypes do not promise this type; choose another, or --profile any");
    lengthen_stream(pack::element_size(type), limits, layout);

    std::vector<Source> sources;
    for (const std::string_view source : split(word.substr(equals, colon - equals), "=+"))
        sources.push_back(parse_source(source));
    add_attributes(sources.empty() ? usual_sources(usage, index) : sources, layout.elements.back(), layout);
}

/// The elements of a flexible vertex format, in its one order.
std::string spec_of_fvf(Index code) {
    const Index position = code & 0x400E, sets = code >> 8 & 15;
    if (position != 0x002 && position != 0x4002 && (position < 0x006 || position > 0x00E))
        refuse("a mesh's FVF has D3DFVF_XYZ, XYZW or XYZBn; XYZRHW is for screen space");
    std::string spec = position == 0x4002 ? "position:float4" : "position:float3";
    const bool has_indices = (code & 0x9000) != 0;
    if (const int weights = static_cast<int>(code & 0xE) / 2 - (has_indices ? 3 : 2); weights > 0)
        spec += fmt::format(" blendweight:float{}", weights);
    for (const auto& [bit, word] : {std::pair{0x1000U, " blendindices:ubyte4"},
                                    {0x8000, " blendindices:d3dcolor"},
                                    {0x010, " normal:float3"},
                                    {0x020, " psize:float1"},
                                    {0x040, " color0:d3dcolor"},
                                    {0x080, " color1:d3dcolor"}})
        spec += (code & bit) != 0 ? word : "";
    for (Index set = 0; set < std::min<Index>(sets, 8); ++set)
        spec += fmt::format(" texcoord{}:float{}", set, ((code >> (16 + 2 * set)) + 1) % 4 + 1);
    return spec;
}

Layout parse_fvf(std::string_view text, const pack::DeviceLimits& limits) {
    const Index code = to_number(text, no_index, "expected an FVF code, such as fvf:0x112");
    Layout layout = parse_layout(spec_of_fvf(code), limits);
    if (pack::fvf_code(layout.elements.data(), count_of(layout.elements), layout.strides[0]) != code)
        refuse("this FVF code has reserved bits, or flags that contradict one another");
    return layout;
}

} // namespace

Layout parse_layout(std::string_view spec, const pack::DeviceLimits& limits) {
    const std::string lowered = to_lower(trim(spec));
    if (lowered.starts_with("fvf:"))
        return parse_fvf(std::string_view(lowered).substr(4), limits);

    Layout layout;
    for (std::size_t start = 0, end = 0, words = 0; start <= lowered.size(); start = end + 1) {
        end = std::min(lowered.find('|', start), lowered.size());
        layout.strides.push_back(0);
        if (layout.strides.size() > limits.max_streams)
            refuse(fmt::format("stream {} is past the {} that the profile's MaxStreams allows", layout.strides.size(),
                               limits.max_streams));
        for (const std::string_view word : split(std::string_view(lowered).substr(start, end - start), " \t\r\n,")) {
            try {
                ++words;
                add_word(word, limits, layout);
            } catch (const std::invalid_argument& error) {
                refuse(fmt::format("at word {}, '{}': {}", words, word, error.what()));
            }
        }
        if (layout.elements.empty() || layout.elements.back().stream + 1U != layout.strides.size())
            refuse(fmt::format("stream {} has no element", layout.strides.size()));
    }
    if (layout.find(Semantic::position) == nullptr)
        refuse("no element holds the position, and Direct3D draws nothing without one");
    return layout;
}

} // namespace meshc
