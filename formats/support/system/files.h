// The one seam through which files are read and written.
#pragma once

#include "formats/support/array.h"

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace meshc {

using Path = std::filesystem::path;

Path to_path(std::string_view utf8);
/// UTF-8, with forward slashes.
std::string to_text(const Path& path);
/// In lower case, with its dot.
std::string extension_of(const Path& path);
/// Without `.`, `..` or a closing slash. An empty path is the current folder.
Path plain_absolute(const Path& path);
/// False too if it cannot be looked at.
bool is_folder(const Path& path);

inline std::string_view as_text(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The contents of a file, which copies share.
struct FileContents {
    std::shared_ptr<const void> owner;
    std::string_view bytes;
};

FileContents to_contents(Bytes bytes);

/// Throws an Error if the file cannot be read or is past the limit.
FileContents read_file(const Path& path);

/// Writes a whole file or, with an Error, changes nothing. Makes missing folders.
/// A file that already has these contents is left alone, and keeps its timestamp.
void write_file(const Path& path, std::string_view contents);

/// Whether a file is there that is not empty, and lacks this mark in its first 256 bytes.
bool holds_other_than(std::string_view mark, const Path& path);

/// XXH3, for noticing changes.
std::uint64_t fingerprint(std::string_view bytes);

/// A question that was put to the file system, and a fingerprint of its answer.
struct Dependency {
    enum class Question : std::uint8_t { contents, presence, spelling };

    Question question = Question::contents;
    std::string path;
    std::uint64_t answer = 0;

    /// Asks again, and says whether the answer is the same.
    bool still_holds() const;
};

/// Reads the files that make up a model, and remembers what it asked. For one thread only.
class SourceFiles {
public:
    /// Without fingerprints, which cost a pass over each file, no `contents` dependency holds.
    explicit SourceFiles(bool with_fingerprints = false) : with_fingerprints_(with_fingerprints) {}

    FileContents read(const Path& path);
    bool exists(const Path& path);

    /// The file that Windows would open by this name: the exact one, or else one that differs in letter case.
    std::optional<Path> find(const Path& path);

    std::vector<Dependency> dependencies() const;

private:
    bool with_fingerprints_;
    std::map<std::pair<Dependency::Question, std::string>, std::uint64_t> answers_;
};

} // namespace meshc
