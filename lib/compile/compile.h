// The compiler. Its loops use the threads of the caller's ThreadBudget, and its results do not depend on how many.
#pragma once

#include "lib/compile/assemble/compiled_model.h"
#include "lib/compile/compilation.h"

namespace meshc {

/// Reads a model and runs every stage on it; `assemble_pack` makes bytes of the result. The caller names the
/// model. Throws an Error for bad input. Assimp runs in this process, and can crash on a damaged file.
CompiledModel compile_file(const Path& path, const Settings& settings, Compilation& compilation);

/// As `compile_file`, for a scene that is already in memory.
CompiledModel compile_scene(Scene scene, const Settings& settings, Compilation& compilation);

} // namespace meshc
