#pragma once

#include "lib/build/job.h"

namespace meshc {

/// A note of what `--textures external` would save, if the packs embed some texture many times.
std::optional<std::string> describe_repeated_textures(std::span<const JobResult> results);

} // namespace meshc
