#include "lib/build/watch.h"

#include "formats/support/system/os.h"

#include <thread>

namespace meshc {
namespace {

constexpr std::chrono::milliseconds look_interval(200);

/// Of the file under any spelling, since a texture may be saved in another letter case than the model uses.
std::pair<std::chrono::system_clock::time_point, std::uintmax_t> stamp_of(const std::string& file) {
    const Path path = SourceFiles().find(to_path(file)).value_or(Path());
    std::error_code ignored;
    return {os::write_time(path), std::filesystem::file_size(path, ignored)};
}

} // namespace

Watcher::Watcher(BuildRequest request)
    : request_(std::move(request)), build_start_(std::chrono::system_clock::now()), stamps_(look()) {}

Watcher::Stamps Watcher::look() const {
    std::set<std::string> files = side_files_;
    files.insert(request_.config);
    try {
        const Plan plan = make_plan(request_);
        files.insert(plan.read_first.begin(), plan.read_first.end());
        for (const Job& job : plan.jobs)
            for (const Input& input : job.inputs)
                files.insert(input.path);
    } catch (const Error&) {
        // The next build reports it.
    }
    Stamps stamps;
    for (const std::string& file : files)
        stamps[file] = stamp_of(file);
    return stamps;
}

void Watcher::add(std::span<const JobResult> results) {
    for (const JobResult& result : results) {
        for (const Dependency& dependency : result.dependencies) {
            side_files_.insert(dependency.path);
            // A file that was saved during the build gets no stamp, so that it counts as changed.
            if (const auto stamp = stamp_of(dependency.path); stamp.first < build_start_)
                stamps_.emplace(dependency.path, stamp);
        }
    }
}

void Watcher::wait_for_change() {
    for (bool changed = false;;) {
        std::this_thread::sleep_for(look_interval);
        build_start_ = std::chrono::system_clock::now();
        Stamps now = look();
        if (changed && now == stamps_)
            return;
        changed |= now != stamps_;
        stamps_ = std::move(now);
    }
}

} // namespace meshc
