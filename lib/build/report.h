#pragma once

#include "lib/build/plan.h"

namespace meshc {

/// What became of every job, for scripts. It reads the packs back. docs/pipelines.md lists the keys.
std::string json_report(const Plan& plan, std::span<const JobResult> results);

/// The same for people: one self-contained HTML page, with a picture of each pack.
std::string html_report(const Plan& plan, std::span<const JobResult> results);

/// "built", "up-to-date" or "failed".
const char* name_of(Outcome outcome);

std::size_t count_outcome(std::span<const JobResult> results, Outcome outcome);

} // namespace meshc
