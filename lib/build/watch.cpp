#include "lib/build/watch.h"

#include "lib/compile/read_model.h"

#include <thread>

namespace meshc {
namespace {

constexpr std::chrono::milliseconds poll_interval(200);

/// A texture may be saved in another letter case than the model uses.
FileStamp stamp_in_any_case(const std::string& file, FolderIndex& folders) {
    return stamp_of(folders.find_in_any_case(to_path(file)).value_or(Path()));
}

} // namespace

Watcher::Watcher(BuildRequest request)
    : request_(std::move(request)), build_start_(std::chrono::system_clock::now()), stamps_(poll_inputs()) {}

Watcher::Stamps Watcher::poll_inputs() const {
    std::set<std::string> files = side_files_;
    files.insert(request_.config);
    try {
        const Plan plan = make_plan(request_);
        files.insert(plan.read_first.begin(), plan.read_first.end());
        for (const Job& job : plan.jobs)
            for (const Input& input : job.inputs)
                for (const Path& file : imported_files(to_path(input.path), input.settings))
                    files.insert(to_text(file));
    } catch (const Error&) {
        // The next build reports it.
    }
    FolderIndex folders;
    Stamps stamps;
    for (const std::string& file : files)
        stamps[file] = stamp_in_any_case(file, folders);
    return stamps;
}

Watcher::TreeAnswers Watcher::poll_trees() const {
    FolderIndex folders;
    TreeAnswers answers;
    for (const auto& [path, earlier_answer] : tree_answers_)
        answers.emplace(path, Dependency{Dependency::Question::tree, path}.current_answer(folders));
    return answers;
}

std::size_t Watcher::count_missing_outputs() const {
    std::size_t count = 0;
    for (const std::string& file : outputs_)
        if (!is_file(to_path(file)))
            ++count;
    return count;
}

void Watcher::add(std::span<const JobResult> results) {
    FolderIndex folders;
    for (const JobResult& result : results) {
        for (const Dependency& dependency : result.dependencies) {
            if (dependency.question == Dependency::Question::tree) {
                tree_answers_.emplace(dependency.path, dependency.answer);
                continue;
            }
            side_files_.insert(dependency.path);
            // A file that was saved during the build gets no stamp, so that it counts as changed.
            const FileStamp stamp = stamp_in_any_case(dependency.path, folders);
            if (stamp.write_time < build_start_)
                stamps_.emplace(dependency.path, stamp);
        }
        for (const Dependency& output : result.outputs)
            outputs_.insert(output.path);
    }
}

void Watcher::wait_for_change() {
    bool has_changed = false;
    std::size_t missing_outputs = 0;
    for (;;) {
        std::this_thread::sleep_for(poll_interval);
        build_start_ = std::chrono::system_clock::now();
        Stamps stamps = poll_inputs();
        TreeAnswers tree_answers = poll_trees();
        const std::size_t missing_now = count_missing_outputs();
        const bool is_settled = stamps == stamps_ && tree_answers == tree_answers_ && missing_now == missing_outputs;
        if (has_changed && is_settled)
            break;
        has_changed = has_changed || !is_settled;
        stamps_ = std::move(stamps);
        tree_answers_ = std::move(tree_answers);
        missing_outputs = missing_now;
    }
    outputs_.clear();
}

} // namespace meshc
