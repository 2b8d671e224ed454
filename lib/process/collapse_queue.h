// The simplifier's second stage, which applies one collapse at a time and goes by samples.
#pragma once

#include "lib/process/simplify.h"

namespace meshc {

/// As `simplify`, but it never moves a point with very many triangles, and leaves chains in the remaps. The state must
/// have its samples.
void run_collapse_queue(Simplification& state, std::uint64_t target_count, std::span<const float> max_errors);

} // namespace meshc
