// In a batch, a material override is often meant for only some models. It is a likely typo only if it matches in none.
#pragma once

#include "lib/build/plan.h"
#include "lib/compile/material_overrides.h"

namespace meshc {

/// In a batch, removes what each model said of the overrides and clip edits that it had no use for.
void remove_unused_override_notes(const Plan& plan, JobResult& result);

/// The message that takes their place. There is none if a model failed, since it may have had the names.
std::optional<std::string> describe_unused_overrides(const Plan& plan, std::span<const JobResult> results);

} // namespace meshc
