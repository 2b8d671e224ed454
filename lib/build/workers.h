// Runs jobs in worker processes. A worker reads the model and writes the pack itself, so only names and counts
// pass between processes.
#pragma once

#include "lib/build/job.h"
#include "lib/build/texture_folder.h"

#include <functional>

namespace meshc {

/// Which jobs are to run.
struct Schedule {
    std::vector<Index> order; ///< Largest first, which ends soonest on several cores.
    std::vector<double> work; ///< By job: an estimate, or 0 if it is not to run.
};

Schedule schedule_jobs(std::span<const Job> jobs, std::vector<Index> chosen);

/// Starts the jobs in the schedule's order, on `cores` cores in all, and calls `finished` as each one ends.
/// One that crashes, or passes its limit of time or memory, gets a failed result. One that would wait for a texture
/// that another is making goes to the back of the queue, once.
void run_in_workers(std::span<const Job> jobs, const Schedule& schedule, unsigned cores,
                    const TextureFolderRequest& textures,
                    const std::function<void(Index job, JobResult result)>& finished);

/// What a worker does with a request; for `os::serve_if_worker`.
std::string serve_job(std::string_view message);

} // namespace meshc
