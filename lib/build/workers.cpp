#include "lib/build/workers.h"

#include "formats/support/system/parallel.h"
#include "formats/support/system/worker.h"
#include "lib/build/messages.h"
#include "lib/compile/importers.h"

#include <cmath>
#include <numeric>

namespace meshc {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds deadline_check_interval(50);
constexpr std::uint64_t bytes_per_mebibyte = 1 << 20;

struct RunningJob {
    std::unique_ptr<os::Worker> worker;
    Index job;
    std::vector<FileStamp> stamps; ///< Of its inputs, as it started.
    Clock::time_point start;
    double time_limit; ///< Seconds.

    bool is_late() const { return std::chrono::duration<double>(Clock::now() - start).count() > time_limit; }
};

struct FinishedJob {
    Index job;
    JobResult result;
};

/// File sizes stand in for the work that a job takes.
double estimate_work(const Job& job) {
    double size = 1;
    for (const Input& input : job.inputs)
        size += static_cast<double>(stamp_of(to_path(input.path)).size);
    return size;
}

/// A library may have damaged the worker's memory without crashing it.
bool may_serve_again(const JobResult& result) {
    const bool ended_well = result.outcome == Outcome::built || result.is_postponed;
    return ended_well && !result.statistics.used_library;
}

class WorkerPool {
public:
    explicit WorkerPool(std::span<const Job> jobs) : jobs_(jobs) {}

    std::size_t running() const { return running_.size(); }

    void start(Index index, unsigned threads, const TextureFolderRequest& textures) {
        const Job& job = jobs_[index];
        std::vector<FileStamp> stamps;
        for (const Input& input : job.inputs)
            stamps.push_back(stamp_of(to_path(input.path)));
        std::unique_ptr<os::Worker> worker = std::move(idle_);
        if (worker == nullptr)
            worker = std::make_unique<os::Worker>(serve_job);
        worker->send(serialize(WorkRequest{job, threads, textures}));
        const double time_limit = job.limits.seconds * count_of(job.inputs);
        running_.push_back({std::move(worker), index, std::move(stamps), Clock::now(), time_limit});
    }

    /// Waits for one of the running jobs to end.
    FinishedJob finish_one() {
        MESHC_ASSERT(!running_.empty());
        std::vector<os::Worker*> workers;
        for (const RunningJob& running : running_)
            workers.push_back(running.worker.get());
        for (;;) {
            for (std::size_t slot = 0; slot < running_.size(); ++slot)
                if (running_[slot].is_late() && !has_answered(workers[slot]))
                    return give_up(remove(slot));
            if (const std::optional<std::size_t> ready = os::Worker::wait_for_any(workers, deadline_check_interval))
                return collect(remove(*ready));
        }
    }

private:
    static bool has_answered(os::Worker* worker) { return os::Worker::wait_for_any({&worker, 1}, {}).has_value(); }

    RunningJob remove(std::size_t slot) {
        std::swap(running_[slot], running_.back());
        RunningJob removed = std::move(running_.back());
        running_.pop_back();
        return removed;
    }

    /// For a worker that gave no answer. If a model was being saved meanwhile, that is the likelier cause.
    FinishedJob fail(const RunningJob& running, const Error& error) const {
        const Job& job = jobs_[running.job];
        for (Index input = 0; input < job.inputs.size(); ++input)
            if (stamp_of(to_path(job.inputs[input].path)) != running.stamps[input])
                return {running.job, failed_result(job, source_changed_error(job.inputs[input].path))};
        return {running.job, failed_result(job, error)};
    }

    FinishedJob give_up(const RunningJob& late) const {
        const std::string message =
            fmt::format("gave up after {} s; the file may be damaged, or else raise --time-limit", late.time_limit);
        return fail(late, Error("time-limit", message));
    }

    FinishedJob collect(RunningJob done) {
        const std::optional<std::string> reply = done.worker->receive();
        if (!reply) {
            const std::string message =
                fmt::format("the process that read it crashed ({}); the file is probably damaged, so export it again",
                            done.worker->ending());
            return fail(done, Error("crashed", message));
        }
        JobResult result;
        deserialize(*reply, result);
        if (may_serve_again(result))
            idle_ = std::move(done.worker);
        return {done.job, std::move(result)};
    }

    std::span<const Job> jobs_;
    std::vector<RunningJob> running_;
    std::unique_ptr<os::Worker> idle_;
};

/// All the jobs of a worker share this. No worker outlives its run.
std::shared_ptr<FolderIndex>& worker_folders() {
    static std::shared_ptr<FolderIndex> folders = std::make_shared<FolderIndex>();
    return folders;
}

/// What is made once here is inherited by every worker that is forked.
void prepare_for_workers(std::span<const Job> jobs) {
    importers();
    worker_folders() = std::make_shared<FolderIndex>();
    for (const Path& tree : texture_trees_of(jobs))
        worker_folders()->tree(tree);
}

JobResult run_with_shared_textures(const WorkRequest& request) {
    if (request.textures.path.empty())
        return run_job(request.job, {.folders = worker_folders()});
    TextureFolder textures(request.textures);
    JobResult result = run_job(request.job, {.folders = worker_folders(), .textures = &textures});
    result.cached_textures = textures.used_files();
    return result;
}

JobResult run_within_limits(const WorkRequest& request) {
    const Job& job = request.job;
    try {
        os::limit_memory(job.limits.mebibytes * bytes_per_mebibyte);
        const ThreadBudget threads(request.threads);
        return run_with_shared_textures(request);
    } catch (const std::bad_alloc&) {
        const std::string message =
            fmt::format("it needs more than {} MiB of memory; the file may be damaged, or else raise --memory-limit",
                        job.limits.mebibytes);
        return failed_result(job, Error("memory-limit", message));
    } catch (const std::exception& error) {
        return failed_result(job, Error("internal", error.what()));
    }
}

} // namespace

std::string serve_job(std::string_view message) {
    WorkRequest request;
    deserialize(message, request);
    return serialize(run_within_limits(request));
}

Schedule schedule_jobs(std::span<const Job> jobs, std::vector<Index> chosen) {
    std::vector<double> work(jobs.size());
    for (const Index job : chosen)
        work[job] = estimate_work(jobs[job]);
    std::stable_sort(chosen.begin(), chosen.end(), [&](Index a, Index b) { return work[a] > work[b]; });
    return {.order = std::move(chosen), .work = std::move(work)};
}

void run_in_workers(std::span<const Job> jobs, const Schedule& schedule, unsigned cores,
                    const TextureFolderRequest& textures, const std::function<void(Index, JobResult)>& finished) {
    MESHC_ASSERT(cores > 0);
    std::vector<Index> queue = schedule.order;
    const std::vector<double>& work = schedule.work;
    double unfinished_work = std::accumulate(work.begin(), work.end(), 0.0);
    if (!queue.empty())
        prepare_for_workers(jobs);

    WorkerPool pool(jobs);
    std::size_t started = 0;
    const auto fill_pool = [&] {
        while (started < queue.size() && pool.running() < cores) {
            // Each job gets its part of the cores, so that one huge model among small ones still uses them all.
            const Index job = queue[started];
            const double threads = std::max(1.0, std::round(cores * work[job] / unfinished_work));
            ++started;
            TextureFolderRequest request = textures;
            request.may_postpone = started < schedule.order.size() && jobs[job].inputs.size() == 1;
            pool.start(job, static_cast<unsigned>(threads), request);
        }
    };
    fill_pool();
    while (pool.running() > 0) {
        FinishedJob done = pool.finish_one();
        if (done.result.is_postponed) {
            queue.push_back(done.job);
            fill_pool();
            continue;
        }
        unfinished_work -= work[done.job];
        fill_pool();
        finished(done.job, std::move(done.result));
    }
}

} // namespace meshc
