// Runs the golden cases, which are the folders beside this file. docs/golden-files.md describes their layout.
#pragma once

namespace meshc::golden {

/// Compiles the case in tests/golden/`name`, and fails the running test if the result is not the expected one.
/// With MESHC_REWRITE_GOLDEN=1 in the environment, it first writes the expected files anew.
/// The current folder must be the repository's root.
void check_case(const char* name);

} // namespace meshc::golden
