#pragma once

#include "lib/build/plan.h"

#include <functional>

namespace meshc {

/// Brings every pack of the plan up to date, and gives a result for each job. `finished` hears of each as it ends.
/// No other thread may be running, since this starts worker processes.
std::vector<JobResult> run_plan(const Plan& plan, const std::function<void(const Job&, const JobResult&)>& finished);

} // namespace meshc
