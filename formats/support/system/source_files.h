// The one seam through which a model and its side files are read, so that caches and depfiles know of them all.
#pragma once

#include "formats/support/diagnostics.h"
#include "formats/support/system/files.h"

#include <functional>
#include <map>

namespace meshc {

/// A question that was put to the file system, and a fingerprint of its answer.
struct Dependency {
    enum class Question : std::uint8_t {
        contents, ///< What does this file hold?
        spelling, ///< Which file, if any, has this name in any letter case?
    };

    Question question = Question::contents;
    std::string path;
    std::uint64_t answer = 0;

    /// Asks again, and says whether the answer is the same.
    bool still_holds() const;
};

/// Stands in for the disk. Gives nothing if there is no such file.
using FileReader = std::function<std::optional<FileContents>(const Path& path)>;

/// The file that Windows would open by this name: the exact one, or else one that differs in letter case.
std::optional<Path> find_in_any_case(const Path& path);

/// For a file that was saved while it was being compiled. What was read of it may have been half written.
Error source_changed_error(const std::string& path);

/// Reads the files that make up a model, and remembers what it asked. For one thread only.
class SourceFiles {
public:
    /// Reads from the disk. Without fingerprints, which cost a pass over each file, no `contents` dependency holds.
    explicit SourceFiles(bool with_fingerprints = false) : with_fingerprints_(with_fingerprints) {}

    /// Reads only through `reader`, which is asked once for each path.
    explicit SourceFiles(FileReader reader) : reader_(std::move(reader)) {}

    /// Throws an Error if the file cannot be read.
    FileContents read(const Path& path);

    /// As `find_in_any_case`. A reader decides for itself which spellings it takes.
    std::optional<Path> find(const Path& path);

    std::vector<Dependency> dependencies() const;

    /// A file on disk that has changed since it was first read or looked for, if there is one.
    std::optional<std::string> find_changed_file() const;

private:
    using Query = std::pair<Dependency::Question, std::string>;

    const std::optional<FileContents>& ask_reader(const Path& path);
    void record(const Query& query, std::uint64_t answer);

    bool with_fingerprints_ = false;
    FileReader reader_;
    std::map<std::string, std::optional<FileContents>> reader_files_;
    std::map<Query, std::uint64_t> answers_;
    std::map<std::string, FileStamp> stamps_; ///< From just before each file was first read.
    std::optional<std::string> inconsistent_; ///< A path that gave two answers to one question.
};

} // namespace meshc
