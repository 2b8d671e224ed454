#include "lib/build/batch.h"

#include "formats/support/system/parallel.h"
#include "lib/build/cache.h"
#include "lib/build/texture_hints.h"
#include "lib/build/unused_overrides.h"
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
    std::map<Index, std::vector<Diagnostic>> failures;
    run_in_workers(trials, schedule_jobs(trials, all_trials), cores, {}, [&](Index job, const JobResult& trial) {
        if (trial.outcome == Outcome::failed)
            failures[job] = trial.diagnostics;
    });
    for (const auto& [job, diagnostics] : failures)
        append(result.diagnostics, diagnostics);
}

/// The result of each job that need not run, because it is refused or up to date.
std::vector<std::optional<JobResult>> find_known_results(const Plan& plan, const std::optional<Cache>& cache) {
    std::vector<std::optional<JobResult>> results(plan.jobs.size());
    const ThreadBudget threads(plan.options.cores());
    FolderIndex folders;
    if (cache)
        parallel_tasks(results.size(), [&](Index job) { results[job] = cache->find(plan.jobs[job], folders); });
    for (const auto& [job, errors] : plan.refusals)
        results[job].emplace().diagnostics = errors;
    return results;
}

/// A batch that keeps no cache still shares its textures, in a folder that goes when the run ends.
TextureFolderRequest texture_folder_of(const Plan& plan) {
    if (!plan.cache_file.empty())
        return {.path = to_text(plan.cache_file) + "-textures", .compiler = compiler_fingerprint()};
    if (plan.jobs.size() <= 1)
        return {};
    const Path folder = to_path(plan.jobs[0].output).parent_path() / ".meshc-textures.tmp";
    return {.path = to_text(folder), .compiler = compiler_fingerprint()};
}

/// Keeps what the remembered packs used, and what the models that failed did, since they will soon be tried again.
void prune_textures(const Path& folder, const std::optional<Cache>& cache, std::span<const JobResult> results) {
    if (!is_folder(folder))
        return;
    std::set<std::string> kept;
    if (cache) {
        kept = cache->cached_textures();
        for (const JobResult& result : results)
            kept.insert(result.cached_textures.begin(), result.cached_textures.end());
    }
    prune_texture_folder(folder, kept);
}

/// Gathers results as they come, and gives them to the listener in the order of `turns`.
class ResultQueue {
public:
    ResultQueue(const Plan& plan, std::vector<Index> turns, const BatchListener& listener)
        : plan_(plan), listener_(listener), hints_(plan.input_folder), turns_(std::move(turns)),
          results_(turns_.size()), has_ended_(turns_.size()) {}

    void add(Index job, JobResult result) {
        remove_unused_override_notes(plan_, result);
        result.texture_hints = hints_.add_to(result.diagnostics);
        results_[job] = std::move(result);
        has_ended_[job] = true;
        listener_.ended(job);
        while (next_turn_ < turns_.size() && has_ended_[turns_[next_turn_]]) {
            listener_.in_turn(turns_[next_turn_], results_[turns_[next_turn_]]);
            ++next_turn_;
        }
    }

    std::vector<JobResult> take_results() { return std::move(results_); }

private:
    const Plan& plan_;
    const BatchListener& listener_;
    TextureHints hints_;
    std::vector<Index> turns_;
    std::size_t next_turn_ = 0;
    std::vector<JobResult> results_;
    std::vector<bool> has_ended_;
};

} // namespace

std::vector<JobResult> run_plan(const Plan& plan, const BatchListener& listener) {
    const unsigned cores = plan.options.cores();
    std::optional<Cache> cache;
    if (!plan.cache_file.empty())
        cache.emplace(plan.cache_file);

    std::vector<std::optional<JobResult>> known = find_known_results(plan, cache);
    std::vector<Index> turns;
    std::vector<Index> to_run;
    for (Index job = 0; job < known.size(); ++job) {
        if (known[job])
            turns.push_back(job);
        else
            to_run.push_back(job);
    }
    const Schedule schedule = schedule_jobs(plan.jobs, std::move(to_run));
    append(turns, schedule.order);

    ResultQueue queue(plan, std::move(turns), listener);
    for (Index job = 0; job < known.size(); ++job)
        if (std::optional<JobResult>& result = known[job])
            queue.add(job, std::move(*result));

    auto last_save = std::chrono::steady_clock::now();
    const TextureFolderRequest textures = texture_folder_of(plan);
    run_in_workers(plan.jobs, schedule, cores, textures, [&](Index job, JobResult result) {
        const bool worker_died = result.outcome == Outcome::failed && result.dependencies.empty();
        if (worker_died && plan.jobs[job].inputs.size() > 1)
            find_culprits(plan.jobs[job], cores, result);
        if (cache)
            cache->store(plan.jobs[job], result);
        if (cache && std::chrono::steady_clock::now() - last_save > cache_save_interval) {
            cache->save();
            last_save = std::chrono::steady_clock::now();
        }
        queue.add(job, std::move(result));
    });
    if (cache)
        cache->save();
    std::vector<JobResult> results = queue.take_results();
    if (!schedule.order.empty() && !textures.path.empty())
        prune_textures(to_path(textures.path), cache, results);
    return results;
}

} // namespace meshc
