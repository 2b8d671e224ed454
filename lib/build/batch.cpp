#include "lib/build/batch.h"

#include "formats/support/system/parallel.h"
#include "lib/build/cache.h"
#include "lib/build/workers.h"

namespace meshc {
namespace {

/// So that a long batch that is interrupted keeps most of its work.
constexpr std::chrono::seconds cache_save_interval(5);

/// A worker that dies with a bundle leaves no word of which model it was reading, so each is then tried alone.
void find_culprits(const Job& bundle, unsigned cores, JobResult& result) {
    std::vector<Job> trials;
    for (const Input& input : bundle.inputs)
        trials.push_back({{input}, {}, input.assignments});
    const Array<Index> all = numbers_below(trials.size());
    run_in_workers(trials, {all.begin(), all.end()}, cores, [&](Index, const JobResult& trial) {
        if (trial.outcome == Outcome::failed)
            append(result.diagnostics, trial.diagnostics);
    });
}

} // namespace

std::vector<JobResult> run_plan(const Plan& plan, const std::function<void(const Job&, const JobResult&)>& finished) {
    const unsigned cores = plan.options.cores();
    std::optional<Cache> cache;
    std::vector<JobResult> results(plan.jobs.size());
    if (!plan.cache_file.empty()) {
        cache.emplace(plan.cache_file);
        const ThreadBudget threads(cores);
        parallel_tasks(results.size(),
                       [&](Index job) { results[job] = cache->find(plan.jobs[job]).value_or(JobResult{}); });
    }

    std::vector<Index> to_run;
    for (Index job = 0; job < results.size(); ++job) {
        const auto refusal = plan.refusals.find(job);
        if (refusal != plan.refusals.end())
            results[job] = failed_result(plan.jobs[job], refusal->second);
        if (refusal != plan.refusals.end() || results[job].outcome == Outcome::up_to_date)
            finished(plan.jobs[job], results[job]);
        else
            to_run.push_back(job);
    }

    auto last_save = std::chrono::steady_clock::now();
    run_in_workers(plan.jobs, to_run, cores, [&](Index job, JobResult result) {
        if (result.outcome == Outcome::failed && result.dependencies.empty() && plan.jobs[job].inputs.size() > 1)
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
