// The simplifier's first stage, which goes by quadrics alone.
#pragma once

#include "lib/process/simplify.h"

namespace meshc {

/// As `simplify`, but it also stops once at most `handover_count` triangles remain, not counting their uses. It
/// leaves chains in the remaps. The state must have no samples.
void run_quadric_passes(Simplification& state, std::uint64_t target_count, std::size_t handover_count,
                        std::span<const float> max_errors);

} // namespace meshc
