// The simplifier's first stage, which goes by quadrics alone.
#pragma once

#include "lib/process/simplify.h"

namespace meshc {

/// As `simplify`, but it also stops once the state lists at most `max_listed_triangles`, each counted once. It leaves
/// chains in the remaps. The state must have no samples.
void run_quadric_passes(Simplification& state, std::uint64_t target_count, std::size_t max_listed_triangles,
                        std::span<const float> max_errors);

} // namespace meshc
