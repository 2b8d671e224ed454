#include "lib/build/batch.h"

#include "formats/support/system/parallel.h"
#include "lib/build/cache.h"
#include "lib/build/workers.h"

namespace meshc {
namespace {

/// So that a long batch that is interrupted keeps most of its work.
constexpr std::chrono::seconds cache_save_interval(5);

/// A worker that dies with a bundle does not say which model it was reading, so each is then tried alone.
void find_culprits(const Job& bundle, unsigned cores, JobResult& result) {
    std::vector<Job> trials;
    std::vector<Index> all_trials;
    for (const Input& input : bundle.inputs) {
        all_trials.push_back(count_of(trials));
        trials.push_back({.inputs = {input}, .limits = bundle.limits});
    }
    run_in_workers(trials, all_trials, cores, [&](Index /*job*/, const JobResult& trial) {
        if (trial.outcome == Outcome::failed)
            append(result.diagnostics, trial.diagnostics);
    });
}

/// The result of each job that need not run, because it is refused or up to date.
std::vector<std::optional<JobResult>> find_known_results(const Plan& plan, const std::optional<Cache>& cache) {
    std::vector<std::optional<JobResult>> results(plan.jobs.size());
    const ThreadBudget threads(plan.options.cores());
    if (cache)
        parallel_tasks(results.size(), [&](Index job) { results[job] = cache->find(plan.jobs[job]); });
    for (const auto& [job, error] : plan.refusals)
        results[job] = failed_result(plan.jobs[job], error);
    return results;
}

} // namespace

std::vector<JobResult> run_plan(const Plan& plan, const std::function<void(const Job&, const JobResult&)>& finished) {
    const unsigned cores = plan.options.cores();
    std::optional<Cache> cache;
    if (!plan.cache_file.empty())
        cache.emplace(plan.cache_file);

    std::vector<std::optional<JobResult>> known = find_known_results(plan, cache);
    std::vector<JobResult> results(plan.jobs.size());
    std::vector<Index> to_run;
    for (Index job = 0; job < results.size(); ++job) {
        if (std::optional<JobResult>& result = known[job]) {
            results[job] = std::move(*result);
            finished(plan.jobs[job], results[job]);
        } else {
            to_run.push_back(job);
        }
    }

    auto last_save = std::chrono::steady_clock::now();
    run_in_workers(plan.jobs, to_run, cores, [&](Index job, JobResult result) {
        const bool worker_died = result.outcome == Outcome::failed && result.dependencies.empty();
        if (worker_died && plan.jobs[job].inputs.size() > 1)
            find_culprits(plan.jobs[job], cores, result);
        if (cache)
            cache->store(plan.jobs[job], result);
        if (cache && std::chrono::steady_clock::now() - last_save > cache_save_interval) {
            cache->save();
            last_save = std::chrono::steady_clock::now();
        }
        results[job] = std::move(result);
        finished(plan.jobs[job], results[job]);
    });
    if (cache)
        cache->save();
    return results;
}

} // namespace meshc
