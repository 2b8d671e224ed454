// The file is a seal, then the entries. The seal depends on the entries and on the build of meshc that wrote them.
#include "lib/build/cache.h"

#include "formats/support/system/os.h"
#include "lib/compile/versions.h"

#include <algorithm>

namespace meshc {
namespace {

std::string seal_of(std::string_view entries, std::uint64_t compiler) {
    return fmt::format("{:016x}{:016x}", compiler, fingerprint(entries));
}

std::string comparable(const std::string& path) {
    return comparable_path(to_path(path));
}

/// Neither the limits nor the spelling of these paths change anything in the pack.
std::uint64_t key_of(const Job& job) {
    WorkRequest request{job};
    request.job.limits = {};
    request.job.output = comparable(job.output);
    request.job.texture_folder = comparable(job.texture_folder);
    for (Input& input : request.job.inputs)
        input.path = comparable(input.path);
    return fingerprint(serialize(request));
}

bool all_hold(const std::vector<Dependency>& dependencies, FolderIndex& folders) {
    return std::all_of(dependencies.begin(), dependencies.end(),
                       [&](const Dependency& each) { return each.still_holds(folders); });
}

} // namespace

std::uint64_t compiler_fingerprint() {
    static const std::uint64_t program = fingerprint_of_file(os::program_path()).value_or(0);
    return fingerprint(fmt::format("{} {} {}", program, version(), library_versions()));
}

Cache::Cache(Path file) : file_(std::move(file)), compiler_(compiler_fingerprint()) {
    try {
        const FileContents contents = read_file(file_);
        const std::string_view entries = contents.bytes.substr(seal_of("", compiler_).size());
        if (contents.bytes.starts_with(seal_of(entries, compiler_)))
            deserialize(entries, entries_);
    } catch (const std::exception&) {
        entries_.clear();
    }
}

std::optional<JobResult> Cache::find(const Job& job, FolderIndex& folders) const {
    const auto found = entries_.find(comparable(job.output));
    if (found == entries_.end())
        return std::nullopt;
    CacheEntry entry;
    deserialize(found->second, entry);
    if (entry.key != key_of(job))
        return std::nullopt;
    if (!all_hold(entry.result.dependencies, folders) || !all_hold(entry.result.outputs, folders))
        return std::nullopt;
    entry.result.outcome = Outcome::up_to_date;
    entry.result.statistics.times.clear();
    entry.result.statistics.decoded_images = 0;
    entry.result.statistics.encoded_textures = 0;
    return std::move(entry.result);
}

void Cache::store(const Job& job, const JobResult& result) {
    if (result.outcome != Outcome::built)
        return;
    entries_[comparable(job.output)] = serialize(CacheEntry{key_of(job), result});
    changed_ = true;
}

std::set<std::string> Cache::cached_textures() const {
    std::set<std::string> names;
    for (const auto& [output, bytes] : entries_) {
        CacheEntry entry;
        deserialize(bytes, entry);
        names.insert(entry.result.cached_textures.begin(), entry.result.cached_textures.end());
    }
    return names;
}

void Cache::save() {
    if (!changed_)
        return;
    const std::string entries = serialize(entries_);
    try {
        write_file(file_, seal_of(entries, compiler_) + entries);
        changed_ = false;
    } catch (const Error&) {
        return;
    }
}

} // namespace meshc
