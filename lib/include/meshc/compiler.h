// The compiler as a library: the CMake target meshc::compiler. This header needs only standard C++17.
//
//     meshc::Settings settings;
//     settings.lod_auto = true;
//     const meshc::CompileResult result = meshc::compile_file("ship.mqo", settings);
//
// These functions give the bytes that `meshc build` would write, and write nothing. Bad input, a bad setting and
// running out of memory are errors among the result's diagnostics. Several threads may call them at once.
//
// All runs in the caller's process, with no limit on time or memory, and Assimp or stb_image can crash on a damaged
// file. For files that you do not trust, run the program.
#pragma once

#include "lib/compile/settings.h" // Settings
#include "lib/compiler.h"         // CompileResult and Diagnostic

#include <meshc/version.h>

#include <functional>
#include <optional>
#include <string_view>

namespace meshc {

/// Gives the contents of a file, or nothing if there is no such file.
using SideFileReader = std::function<std::optional<std::vector<unsigned char>>(const std::filesystem::path& path)>;

/// Where a compilation runs. None of it changes the pack that the same files give.
struct CompileContext {
    /// Takes the place of the disk for every file but the model: textures, material libraries, rigs, buffers, and the
    /// models that the settings name. It is asked for each path that would be tried on disk, such as `art/skin.png`
    /// for `art/ship.mqo`, in the letter case that the model has. It is called once for each path, on the caller's
    /// thread. A std::exception from it is reported as a file that cannot be read.
    SideFileReader read_side_file{};
    unsigned threads = 0; ///< 0 is one for each core.
};

/// Compiles a model on disk.
CompileResult compile_file(const std::filesystem::path& model, const Settings& settings = {},
                           const CompileContext& context = {});

/// Compiles the `size` bytes of a model's file. `name` stands for its path: the extension gives the format, and the
/// stem names the model. The disk is never read, so side files need the context's `read_side_file`.
CompileResult compile_memory(const std::filesystem::path& name, const void* bytes, std::size_t size,
                             const Settings& settings = {}, const CompileContext& context = {});

/// Sets what `meshc build --NAME VALUE` sets, as in `set_option(settings, "layout", "fvf:0x112")`. A switch takes
/// "true" or "false". Gives the error if that is not a valid option for a model, and then changes nothing.
[[nodiscard]] std::optional<Diagnostic> set_option(Settings& settings, std::string_view name, std::string_view value);

} // namespace meshc
