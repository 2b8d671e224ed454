#include "lib/options/clip_keys.h"

#include "formats/support/text.h"
#include "lib/options/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace meshc {
namespace {

constexpr std::array<std::string_view, 5> clip_keys = {"name", "frames", "seconds", "fps", "drop"};

constexpr double max_timeline_place = 1e9;
constexpr double min_fps = 0.001;
constexpr double max_fps = 1e6;

void check_clip_range(const std::array<double, 2>& range) {
    for (const double end : range)
        check_number(end, -max_timeline_place, max_timeline_place);
    if (range[0] > range[1])
        throw std::invalid_argument("expected a range that does not end before it starts");
}

/// `1..30`, `1,30` or `1-30`.
std::array<double, 2> parse_clip_range(std::string_view text) {
    for (const std::string_view separator : {"..", ",", "-"}) {
        const std::size_t at = text.find(separator, 1); // The first number may have a sign.
        if (at == std::string_view::npos)
            continue;
        const auto parse_end = [](std::string_view end) {
            return parse_number(end, -max_timeline_place, max_timeline_place);
        };
        const std::array range = {parse_end(text.substr(0, at)), parse_end(text.substr(at + separator.size()))};
        check_clip_range(range);
        return range;
    }
    throw std::invalid_argument("expected the first and the last, such as 1..30, or [1, 30] in a settings file");
}

bool starts_with_clip_key(std::string_view text) {
    const std::size_t equals = text.find('=');
    return equals != std::string_view::npos && is_clip_key(trim(text.substr(0, equals)));
}

/// The place of the first `separator` that a key and `=` follow, or `npos`.
std::size_t find_before_clip_key(std::string_view text, char separator) {
    std::size_t at = text.find(separator);
    while (at != std::string_view::npos && !starts_with_clip_key(text.substr(at + 1)))
        at = text.find(separator, at + 1);
    return at;
}

[[noreturn]] void reject_clip_text(std::string_view fault) {
    throw std::invalid_argument(fmt::format("{}; the keys are {}", fault, clip_key_names()));
}

/// `KEY=VALUE`, with a known key.
void parse_clip_assignment(std::string_view text, ClipEdit& edit) {
    const std::size_t equals = text.find('=');
    const std::string_view value = trim(text.substr(equals + 1));
    const std::size_t stray_equals = value.find('=');
    const std::size_t comma = value.rfind(',', stray_equals);
    if (stray_equals != std::string_view::npos && comma != std::string_view::npos)
        reject_clip_text(fmt::format("unknown key '{}'", trim(value.substr(comma + 1, stray_equals - comma - 1))));
    parse_clip_key(trim(text.substr(0, equals)), value, edit);
}

} // namespace

bool is_clip_key(std::string_view name) {
    return std::find(clip_keys.begin(), clip_keys.end(), name) != clip_keys.end();
}

std::string clip_key_names() {
    return join({clip_keys.begin(), clip_keys.end()}, ", ");
}

void parse_clip_key(std::string_view key, std::string_view value, ClipEdit& edit) {
    if (key == "name")
        edit.name = value;
    else if (key == "frames")
        edit.frames = parse_clip_range(value);
    else if (key == "seconds")
        edit.seconds = parse_clip_range(value);
    else if (key == "fps")
        edit.fps = parse_number(value, min_fps, max_fps);
    else
        edit.drop = parse_switch(value);
}

ClipEdit parse_clip_edit(std::string_view text) {
    ClipEdit edit;
    if (!starts_with_clip_key(text)) {
        const std::size_t colon = find_before_clip_key(text, ':');
        if (colon == std::string_view::npos)
            reject_clip_text("expected [NAME:]KEY=VALUE,..., such as \"Take 001:name=walk,frames=1..30\", or --clips "
                             "for a file");
        edit.match = {std::string(text.substr(0, colon))};
        text.remove_prefix(colon + 1);
    }
    while (!text.empty()) {
        const std::size_t end = std::min(find_before_clip_key(text, ','), text.size());
        parse_clip_assignment(text.substr(0, end), edit);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    check_clip_edit(edit);
    return edit;
}

void check_clip_edit(const ClipEdit& edit) {
    if (edit.frames)
        check_clip_range(*edit.frames);
    if (edit.seconds)
        check_clip_range(*edit.seconds);
    if (edit.fps)
        check_number(*edit.fps, min_fps, max_fps);
    if (edit.name && (edit.name->empty() || to_valid_utf8(*edit.name) != *edit.name))
        throw std::invalid_argument("expected a name in UTF-8 that is not empty");
    if (edit.frames && edit.seconds)
        throw std::invalid_argument("expected frames or seconds, but not both");
    if ((edit.frames || edit.seconds) && !edit.name)
        throw std::invalid_argument("expected a name for the clip that the range makes");
    if (!edit.name && !edit.drop && !edit.fps)
        throw std::invalid_argument("expected a name, drop or fps, to say what happens to the clip");
}

} // namespace meshc
