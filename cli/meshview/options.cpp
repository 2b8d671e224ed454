#include "cli/meshview/options.h"

#include "cli/meshview/errors.h"

#include <charconv>

namespace meshc::view {
namespace {

constexpr std::uint32_t max_size = 8192;

std::uint32_t parse_number(const std::string& option, const std::string& text, std::uint32_t least,
                           std::uint32_t most) {
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || number < least || number > most)
        throw UsageError(option + " takes a whole number from " + std::to_string(least) + " to " +
                         std::to_string(most) + ", not '" + text + "'");
    return number;
}

float parse_seconds(const std::string& text) {
    float seconds = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
    if (error != std::errc{} || end != text.data() + text.size() || !(seconds >= 0))
        throw UsageError("--time takes a number of seconds, not '" + text + "'");
    return seconds;
}

} // namespace

const char* const help_text = R"(Shows a pack with Direct3D 9, and reloads it when it changes.

Usage: meshview PACK [OPTIONS]

  --lod N                The level of detail; 0, the default, is the finest
  --size N               Pixels a side, up to 8192 (default 512)
  --screenshot FILE.png  Save the picture instead of showing a window
  --texture-path DIR     Where external textures are (default: beside the pack, or above)
  --clip NAME            Play this clip, or that of this number
  --time SECONDS         Pause it there
  --keys KEYS            Press these keys first, such as "wb" for wireframe and bounds

The window lists its keys. Escape closes it.
)";

Options parse_options(std::span<const wchar_t* const> arguments) {
    Options options;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        const std::string word = to_utf8(arguments[at]);
        const auto value = [&] {
            if (++at == arguments.size() || *arguments[at] == L'\0')
                throw UsageError(word + " needs a value");
            return arguments[at];
        };
        if (word == "--help" || word == "-h")
            options.help = true;
        else if (word == "--lod")
            options.level = parse_number(word, to_utf8(value()), 0, UINT16_MAX);
        else if (word == "--size")
            options.size = parse_number(word, to_utf8(value()), 1, max_size);
        else if (word == "--screenshot")
            options.screenshot = value();
        else if (word == "--texture-path")
            options.texture_folder = value();
        else if (word == "--clip")
            options.clip = to_utf8(value());
        else if (word == "--time")
            options.time = parse_seconds(to_utf8(value()));
        else if (word == "--keys")
            options.keys = to_utf8(value());
        else if (word.starts_with('-'))
            throw UsageError("there is no option " + word);
        else if (options.pack.empty())
            options.pack = arguments[at];
        else
            throw UsageError("give one pack; '" + word + "' is a second");
    }
    if (options.pack.empty() && !options.help)
        throw UsageError("give a pack to show");
    return options;
}

} // namespace meshc::view
