// The compiler. Its loops use the threads of the caller's ThreadBudget, and its results do not depend on how many.
#pragma once

#include "lib/compile/assemble/compiled_model.h"
#include "lib/compile/compilation.h"
#include "lib/compile/read_model.h"
#include "lib/compile/settings.h"

namespace meshc {

/// Runs every stage on what `read_model` gave; `assemble_pack` makes bytes of the result. The caller names the model.
/// The settings must have been checked. Throws an Error for bad input.
CompiledModel compile_model(SourceModel source, const Settings& settings, Compilation& compilation);

} // namespace meshc
