#pragma once

#include "lib/build/plan.h"

namespace meshc {

/// A rule for each pack that is up to date, naming every file that it was made from, as Make and Ninja read it.
/// A name that they cannot both read as plain text is left out, with a warning.
std::string make_depfile(const Plan& plan, std::span<const JobResult> results, Diagnostics& diagnostics);

} // namespace meshc
