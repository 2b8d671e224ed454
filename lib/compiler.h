// The result of a compilation, and the call that takes options as text. Programs include <meshc/compiler.h>, which
// adds the typed calls. This header stays small, so that a program which includes it directly gets no new names.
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

/// As `compile_file`, with the options as text.
CompileResult compile(const std::filesystem::path& model, const CompileOptions& options = {});

} // namespace meshc
