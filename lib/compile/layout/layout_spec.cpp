#include "lib/compile/layout/layout_spec.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/packing/names.h"
#include "formats/support/text.h"
#include "lib/compile/layout/fvf.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace meshc {
namespace {

using pack::Semantic;
using pack::Usage;

constexpr Index max_usage_index = 15;

[[noreturn]] void refuse(const std::string& reason) {
    throw std::invalid_argument(reason);
}

/// Decimal, or hexadecimal after `0x`. `rule` is the message for anything else.
Index parse_spec_number(std::string_view text, Index max, const char* rule) {
    int base = 10;
    if (text.starts_with("0x")) {
        text.remove_prefix(2);
        base = 16;
    }
    const char* const end = text.data() + text.size();
    Index number = 0;
    const std::from_chars_result result = std::from_chars(text.data(), end, number, base);
    if (result.ec != std::errc{} || result.ptr != end || number > max)
        refuse(rule);
    return number;
}

struct IndexedName {
    std::string_view name;
    Index index = 0;
};

/// "texcoord12" is "texcoord" and 12.
IndexedName split_indexed_name(std::string_view word) {
    const std::size_t first_digit = word.find_last_not_of("0123456789") + 1;
    if (first_digit == word.size())
        return {word};
    return {word.substr(0, first_digit),
            parse_spec_number(word.substr(first_digit), max_usage_index, "an index is at most 15 in Direct3D")};
}

/// `names` is indexed by the enumeration.
template <class Enumeration>
Enumeration parse_name(std::span<const std::string_view> names, std::string_view name, const char* kind) {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end())
        refuse(fmt::format("'{}' is not one of the {}: {}", name, kind, join({names.begin(), names.end()}, ", ")));
    return static_cast<Enumeration>(found - names.begin());
}

AttributeSource parse_source(std::string_view word) {
    constexpr std::array<std::string_view, 10> names = {
        "position", "normal",  "tangent", "binormal",      "uv",
        "color",    "weights", "joints",  "next_position", "next_normal"};
    const IndexedName source = split_indexed_name(word);
    const auto semantic = parse_name<Semantic>(names, source.name, "sources");
    if (source.index > 0 && semantic != Semantic::uv && semantic != Semantic::color)
        refuse("only uv and color come in numbered sets");
    return {semantic, source.index};
}

/// `text` is empty, or such as `=uv0+uv1`.
std::vector<AttributeSource> parse_sources(std::string_view text, pack::ElementType type) {
    std::vector<AttributeSource> sources;
    Index components = 0;
    for (const std::string_view word : split(text, "=+")) {
        sources.push_back(parse_source(word));
        components += component_count(sources.back().semantic);
    }
    const Index capacity = pack::component_count(type);
    if (sources.size() > 1 && components > capacity)
        refuse(fmt::format("these sources need more than the {} components of {}", capacity, pack::name_of(type)));
    return sources;
}

void check_stride(std::size_t stream_number, Index stride, const pack::DeviceLimits& limits) {
    if (stride > limits.max_stream_stride)
        refuse(fmt::format("stream {} passes the {} bytes a vertex that the profile's MaxStreamStride allows",
                           stream_number, limits.max_stream_stride));
}

void check_stream_count(std::size_t count, const pack::DeviceLimits& limits) {
    if (count > limits.max_streams)
        refuse(fmt::format("stream {} is past the {} that the profile's MaxStreams allows", limits.max_streams + 1,
                           limits.max_streams));
}

/// Keeps the last stream's stride within its 16 bits.
void check_room_for(Index bytes, const Layout& layout) {
    check_stride(layout.strides.size(), layout.strides.back() + bytes, pack::limits_of(pack::Profile::any));
}

void add_padding(std::string_view text, Layout& layout) {
    const Index bytes = parse_spec_number(text, 0xFFFF, "expected a number of bytes");
    if (bytes % 4 != 0)
        refuse("offsets and strides are multiples of 4 in Direct3D");
    check_room_for(bytes, layout);
    layout.strides.back() += static_cast<std::uint16_t>(bytes);
}

/// `usage[index][=source+...]:type`, or `pad:BYTES`.
void add_word(std::string_view word, Layout& layout) {
    const std::size_t colon = word.find(':');
    if (colon == std::string_view::npos)
        refuse("expected usage:type, pad:BYTES, fvf:CODE, or a preset: fixed, tangent or compact");
    const std::string_view head = word.substr(0, colon);
    const std::string_view value = word.substr(colon + 1);
    if (head == "pad") {
        add_padding(value, layout);
        return;
    }

    const std::size_t equals = std::min(head.find('='), head.size());
    const IndexedName element = split_indexed_name(head.substr(0, equals));
    const auto usage = parse_name<Usage>(pack::usage_names, element.name, "usages");
    const auto type = parse_name<pack::ElementType>(pack::element_type_names, value, "types");
    check_room_for(pack::element_size(type), layout);
    add_element(layout, usage, element.index, type, parse_sources(head.substr(equals), type));
    if (const char* rule = pack::broken_element_rule(layout.elements.data(), count_of(layout.elements) - 1))
        refuse(fmt::format("in Direct3D, {}", rule));
}

/// `word_count` is that of the streams before, for messages.
void add_stream(std::string_view text, std::size_t& word_count, Layout& layout) {
    layout.strides.push_back(0);
    check_stream_count(layout.strides.size(), pack::limits_of(pack::Profile::any));
    const std::size_t earlier_elements = layout.elements.size();
    for (const std::string_view word : split(text, " \t\r\n,")) {
        ++word_count;
        try {
            add_word(word, layout);
        } catch (const std::invalid_argument& error) {
            refuse(fmt::format("at word {}, '{}': {}", word_count, word, error.what()));
        }
    }
    if (layout.elements.size() == earlier_elements)
        refuse(fmt::format("stream {} has no element", layout.strides.size()));
}

Layout parse_streams(std::string_view spec) {
    Layout layout;
    std::size_t word_count = 0;
    for (std::size_t start = 0; start <= spec.size();) {
        const std::size_t end = std::min(spec.find('|', start), spec.size());
        add_stream(spec.substr(start, end - start), word_count, layout);
        start = end + 1;
    }
    if (layout.find(Semantic::position) == nullptr)
        refuse("no element holds the position, and Direct3D draws nothing without one");
    return layout;
}

Layout parse_spec(std::string_view spec) {
    constexpr std::string_view fvf_prefix = "fvf:";
    if (!spec.starts_with(fvf_prefix))
        return parse_streams(spec);
    spec.remove_prefix(fvf_prefix.size());
    return layout_of_fvf(parse_spec_number(spec, no_index, "expected an FVF code, such as fvf:0x112"));
}

} // namespace

CustomLayout parse_layout(std::string_view spec) {
    return std::make_shared<const detail::LayoutSpec>(detail::LayoutSpec{parse_spec(to_lower(trim(spec)))});
}

const Layout* custom_layout_of(const Settings& settings) {
    const CustomLayout* custom = std::get_if<CustomLayout>(&settings.layout);
    if (custom == nullptr)
        return nullptr;
    MESHC_ASSERT(*custom != nullptr);
    return &(*custom)->layout;
}

void check_layout(const Settings& settings) {
    const Layout* layout = custom_layout_of(settings);
    if (layout == nullptr)
        return;
    const pack::DeviceLimits limits = settings.device_limits();
    check_stream_count(layout->strides.size(), limits);
    for (std::size_t stream = 0; stream < layout->strides.size(); ++stream)
        check_stride(stream + 1, layout->strides[stream], limits);

    // Only a profile that was asked for refuses a type. Otherwise three types could not be had at all.
    for (const pack::Element& element : layout->elements)
        if (settings.profile && !limits.accepts(element.type))
            refuse(fmt::format("{} is {}, which the profile's DeclTypes do not promise; choose another type, or "
                               "--profile any",
                               pack::name_of(element), pack::name_of(element.type)));

    if (!settings.color_files.empty() && layout->find(Semantic::color) == nullptr)
        refuse("--colors needs an element that holds color0");
}

} // namespace meshc
