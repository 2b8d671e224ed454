// The compiler as a library. This header is its whole interface, and needs only standard C++17.
#pragma once

#include "formats/support/diagnostic.h"

#include <filesystem>
#include <map>
#include <utility>
#include <vector>

namespace meshc {

/// Options of `meshc build` without their dashes, as in `{{"lod", "auto"}, {"merge", "true"}}`.
using CompileOptions = std::vector<std::pair<std::string, std::string>>;

struct CompileResult {
    std::vector<unsigned char> pack;                            ///< Empty if the model failed.
    std::map<std::string, std::vector<unsigned char>> textures; ///< For `textures external`: .dds files by name.
    std::vector<Diagnostic> diagnostics;
    std::vector<std::filesystem::path> files_read;

    bool ok() const { return !pack.empty(); }
};

/// Gives the bytes that `meshc build` would write, and writes nothing. Bad input or a bad option is an error among
/// the diagnostics. Several threads may call it at once.
///
/// All runs in the caller's process, with no limit on time or memory, and Assimp or stb_image can crash on a damaged
/// file. For files that you do not trust, run the program.
CompileResult compile(const std::filesystem::path& model, const CompileOptions& options = {});

} // namespace meshc
