#include "lib/build/workers.h"

#include "formats/support/system/parallel.h"
#include "formats/support/system/worker.h"
#include "lib/build/messages.h"
#include "lib/compile/import.h"

#include <cmath>

namespace meshc {
namespace {

using Clock = std::chrono::steady_clock;
using Request = std::pair<Job, unsigned>; ///< With the threads that it may use.

constexpr std::chrono::milliseconds deadline_check_interval(50);

struct Running {
    std::unique_ptr<os::Worker> worker;
    Index job;
    Clock::time_point start;
    double time_limit;

    bool is_late() const { return std::chrono::duration<double>(Clock::now() - start).count() > time_limit; }
};

/// File sizes stand in for the work that a job takes.
double size_of(const Job& job) {
    double size = 1;
    for (const Input& input : job.inputs) {
        std::error_code error;
        const std::uintmax_t bytes = std::filesystem::file_size(to_path(input.path), error);
        size += error ? 0 : static_cast<double>(bytes);
    }
    return size;
}

/// Assimp may have damaged the worker's memory without crashing it.
bool may_serve_again(const Job& job, const JobResult& result) {
    return result.outcome == Outcome::built &&
           std::all_of(job.inputs.begin(), job.inputs.end(),
                       [](const Input& input) { return is_metasequoia(to_path(input.path)); });
}

class Pool {
public:
    explicit Pool(std::span<const Job> jobs) : jobs_(jobs) {}

    std::size_t running() const { return running_.size(); }

    void start(Index job, unsigned threads) {
        std::unique_ptr<os::Worker> worker = idle_ ? std::move(idle_) : std::make_unique<os::Worker>(serve_job);
        worker->send(to_message(Request{jobs_[job], threads}));
        running_.push_back({std::move(worker), job, Clock::now(),
                            make_options(jobs_[job].assignments).time_limit * count_of(jobs_[job].inputs)});
    }

    /// Waits for one of the running jobs to end.
    std::pair<Index, JobResult> finish_one() {
        std::vector<os::Worker*> workers;
        for (const Running& each : running_)
            workers.push_back(each.worker.get());
        for (;;) {
            for (std::size_t place = 0; place < running_.size(); ++place)
                if (running_[place].is_late() && !os::Worker::wait_for_any({&workers[place], 1}, {}))
                    return give_up(remove(place));
            if (const std::optional<std::size_t> ready = os::Worker::wait_for_any(workers, deadline_check_interval))
                return collect(remove(*ready));
        }
    }

private:
    Running remove(std::size_t place) {
        std::swap(running_[place], running_.back());
        Running removed = std::move(running_.back());
        running_.pop_back();
        return removed;
    }

    std::pair<Index, JobResult> give_up(const Running& late) const {
        return {
            late.job,
            failed_result(jobs_[late.job],
                          Error("time-limit",
                                fmt::format("gave up after {} s; the file may be damaged, or else raise --time-limit",
                                            late.time_limit)))};
    }

    std::pair<Index, JobResult> collect(Running done) {
        const Job& job = jobs_[done.job];
        const std::optional<std::string> reply = done.worker->receive();
        if (!reply)
            return {
                done.job,
                failed_result(
                    job,
                    Error("crashed",
                          fmt::format(
                              "the process that read it crashed ({}); the file is probably damaged, so export it again",
                              done.worker->ending())))};
        auto result = from_message<JobResult>(*reply);
        if (may_serve_again(job, result))
            idle_ = std::move(done.worker);
        return {done.job, std::move(result)};
    }

    std::span<const Job> jobs_;
    std::vector<Running> running_;
    std::unique_ptr<os::Worker> idle_;
};

} // namespace

std::string serve_job(std::string_view request) {
    const auto [job, threads] = from_message<Request>(request);
    const std::uint64_t limit = make_options(job.assignments).memory_limit;
    try {
        os::limit_memory(limit << 20);
        const ThreadBudget budget(threads);
        return to_message(run_job(job));
    } catch (const std::bad_alloc&) {
        return to_message(failed_result(
            job, Error("memory-limit",
                       fmt::format(
                           "it needs more than {} MiB of memory; the file may be damaged, or else raise --memory-limit",
                           limit))));
    } catch (const std::exception& error) {
        return to_message(failed_result(job, Error("internal", error.what())));
    }
}

void run_in_workers(std::span<const Job> jobs, std::vector<Index> chosen, unsigned cores,
                    const std::function<void(Index, JobResult)>& finished) {
    std::vector<double> sizes(jobs.size());
    double unfinished = 0;
    for (const Index job : chosen)
        unfinished += sizes[job] = size_of(jobs[job]);
    std::stable_sort(chosen.begin(), chosen.end(), [&](Index a, Index b) { return sizes[a] > sizes[b]; });

    Pool pool(jobs);
    auto next = chosen.begin();
    const auto fill_pool = [&] {
        // Each job gets its share of the cores, so that one huge model among small ones still uses them all.
        for (; next != chosen.end() && pool.running() < cores; ++next)
            pool.start(*next, static_cast<unsigned>(std::max(1.0, std::round(cores * sizes[*next] / unfinished))));
    };
    for (fill_pool(); pool.running() > 0;) {
        auto [job, result] = pool.finish_one();
        unfinished -= sizes[job];
        fill_pool();
        finished(job, std::move(result));
    }
}

} // namespace meshc
