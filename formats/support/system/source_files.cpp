#include "formats/support/system/source_files.h"

#include "formats/support/limits.h"
#include "formats/support/text.h"

namespace meshc {
namespace {

/// Of several entries that differ only in case, the first in byte order. Empty if there is none.
Path entry_in_any_case(const Path& folder, const Path& name) {
    const std::string wanted = to_text(name);
    Path found;
    try {
        for (const os::FolderEntry& entry : os::list_folder(folder / "."))
            if (equal_ignoring_case(to_text(entry.name), wanted) && (found.empty() || entry.name < found))
                found = entry.name;
    } catch (const std::system_error&) {
        return {};
    }
    return found;
}

/// Empty if there is no such file or folder.
Path spelled_as_on_disk(const Path& path) {
    if (!path.has_relative_path() || is_present(path))
        return path;
    const Path folder = spelled_as_on_disk(path.parent_path());
    if (folder.empty() && path.has_parent_path())
        return {};
    if (is_present(folder / path.filename()))
        return folder / path.filename();
    const Path name = entry_in_any_case(folder, path.filename());
    return name.empty() ? Path() : folder / name;
}

std::uint64_t spelling_answer(const std::optional<Path>& found) {
    return fingerprint(to_text(found.value_or(Path())));
}

} // namespace

std::optional<Path> find_in_any_case(const Path& path) {
    Path found = os::paths_ignore_case ? in_case_on_disk(path) : spelled_as_on_disk(path);
    if (!is_file(found))
        return std::nullopt;
    return found;
}

Error source_changed_error(const std::string& path) {
    return {"source-changed", "the file changed while it was being compiled; build again once it is saved", 0, path};
}

bool Dependency::still_holds() const {
    if (question == Question::spelling)
        return answer == spelling_answer(find_in_any_case(to_path(path)));
    return answer == fingerprint_of_file(to_path(path));
}

FileContents SourceFiles::read(const Path& path) {
    const Query query{Dependency::Question::contents, to_text(path)};
    if (reader_) {
        const std::optional<FileContents>& contents = ask_reader(path);
        if (!contents)
            throw Error("cannot-read", "cannot read the file: it was not supplied", 0, to_text(path));
        if (contents->bytes.size() > limits::file_bytes)
            throw Error("file-too-large", "the file is past the limit of 2 GiB; split the model", 0, to_text(path));
        record(query, 0);
        return *contents;
    }

    stamps_.try_emplace(to_text(path), stamp_of(path));
    try {
        FileContents contents = read_file(path);
        record(query, with_fingerprints_ ? fingerprint(contents.bytes) : 0);
        return contents;
    } catch (const Error&) {
        record(query, 0); // The result depends on this file all the same.
        throw;
    }
}

std::optional<Path> SourceFiles::find(const Path& path) {
    if (reader_)
        return ask_reader(path) ? std::optional(path) : std::nullopt;
    std::optional<Path> found = find_in_any_case(path);
    record({Dependency::Question::spelling, to_text(path)}, spelling_answer(found));
    return found;
}

std::vector<Dependency> SourceFiles::dependencies() const {
    std::vector<Dependency> all;
    all.reserve(answers_.size());
    for (const auto& [query, answer] : answers_)
        all.push_back({query.first, query.second, answer});
    return all;
}

std::optional<std::string> SourceFiles::find_changed_file() const {
    for (const auto& [path, stamp] : stamps_)
        if (stamp_of(to_path(path)) != stamp)
            return path;
    return inconsistent_;
}

const std::optional<FileContents>& SourceFiles::ask_reader(const Path& path) {
    auto known = reader_files_.find(to_text(path));
    if (known == reader_files_.end())
        known = reader_files_.emplace(to_text(path), reader_(path)).first;
    return known->second;
}

void SourceFiles::record(const Query& query, std::uint64_t answer) {
    const std::uint64_t first_answer = answers_.try_emplace(query, answer).first->second;
    if (first_answer != answer)
        inconsistent_ = query.second;
}

} // namespace meshc
