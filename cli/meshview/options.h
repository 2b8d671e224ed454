#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace meshc::view {

struct Options {
    bool help = false;
    std::filesystem::path file;             ///< A pack or a model.
    std::vector<std::string> build_options; ///< For compiling a model.
    std::filesystem::path screenshot;       ///< Empty to show a window.
    std::filesystem::path texture_folder;   ///< Empty to search the pack's folder and those above it.
    std::string keys;                       ///< Pressed at the start.
    std::string clip;                       ///< A name or a number; empty for none.
    std::optional<float> time;              ///< Seconds into the clip, at which it is paused.
    std::uint32_t level = 0;
    std::uint32_t size = 512; ///< The width and the height, in pixels.
};

extern const char* const help_text;

/// Reads the UTF-8 arguments after the program's name. Throws UsageError.
Options parse_options(std::span<const std::string> arguments);

} // namespace meshc::view
