#pragma once

#include "formats/pack/reader.h"

#include <cstdint>
#include <optional>
#include <string>

namespace meshc {

/// What a pack holds, as tables for a person. `compressed` is the header of the file, if the pack was unpacked.
std::string info_text(const pack::Pack& pack, const std::optional<pack::Header>& compressed = {});

/// The same as JSON, for a script. docs/commands.md lists the keys.
std::string info_json(const pack::Pack& pack, const std::optional<pack::Header>& compressed = {});

/// Each declaration as a C++ header, which has its HLSL input as a string. No name from a model goes into it.
std::string info_cpp(const pack::Pack& pack);

/// Sums over level 0 of every model.
struct PackTotals {
    std::uint64_t triangles = 0;
    std::uint64_t vertices = 0;
    std::uint64_t parts = 0;
    std::uint64_t bytes = 0; ///< Of the whole file.
};

PackTotals totals_of(const pack::Pack& pack);

} // namespace meshc
