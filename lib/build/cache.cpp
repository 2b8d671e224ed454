#include "lib/build/cache.h"

#include "formats/support/system/os.h"
#include "lib/build/messages.h"
#include "lib/compile/versions.h"

#include <algorithm>

namespace meshc {
namespace {

using Entry = std::pair<std::uint64_t, JobResult>; ///< With the job's key.
using Entries = std::vector<std::pair<std::string, std::string>>;

std::uint64_t compiler_fingerprint() {
    const std::uint64_t versions = fingerprint(version() + library_versions());
    try {
        return versions ^ fingerprint(read_file(os::program_path()).bytes);
    } catch (const Error&) {
        return versions;
    }
}

std::uint64_t key_of(Job job) {
    const auto keep_what_shapes_the_pack = [](Assignments& assignments) {
        std::erase_if(assignments,
                      [](const Assignment& each) { return find_option(each.name)->scope != Scope::model; });
        std::stable_sort(assignments.begin(), assignments.end(), [](auto& a, auto& b) { return a.name < b.name; });
    };
    keep_what_shapes_the_pack(job.assignments);
    for (Input& input : job.inputs)
        keep_what_shapes_the_pack(input.assignments);
    return fingerprint(to_message(job));
}

bool all_hold(const std::vector<Dependency>& dependencies) {
    return std::all_of(dependencies.begin(), dependencies.end(),
                       [](const Dependency& each) { return each.still_holds(); });
}

} // namespace

// The file is a seal, then the entries. The seal mixes their fingerprint with the compiler's.
Cache::Cache(Path file) : file_(std::move(file)), compiler_(compiler_fingerprint()) {
    try {
        const FileContents contents = read_file(file_);
        std::string_view rest = contents.bytes;
        std::uint64_t seal = 0;
        take(rest, seal);
        if (seal == (fingerprint(rest) ^ compiler_))
            for (auto& entry : from_message<Entries>(rest))
                entries_.insert(entries_.end(), std::move(entry));
    } catch (const std::exception&) {
        entries_.clear();
    }
}

std::optional<JobResult> Cache::find(const Job& job) const {
    const auto entry = entries_.find(job.output);
    if (entry == entries_.end())
        return std::nullopt;
    auto [key, result] = from_message<Entry>(entry->second);
    if (key != key_of(job) || !all_hold(result.dependencies) || !all_hold(result.outputs))
        return std::nullopt;
    result.outcome = Outcome::up_to_date;
    result.statistics.times.clear();
    return std::move(result);
}

void Cache::store(const Job& job, const JobResult& result) {
    if (result.outcome == Outcome::built) {
        entries_[job.output] = to_message(Entry{key_of(job), result});
        changed_ = true;
    }
}

void Cache::save() {
    if (!changed_)
        return;
    const std::string entries = to_message(entries_);
    try {
        write_file(file_, to_message(fingerprint(entries) ^ compiler_) + entries);
        changed_ = false;
    } catch (const Error&) {
        return;
    }
}

} // namespace meshc
