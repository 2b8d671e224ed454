// Paths, and reading and writing whole files. A model's own files are read through source_files.h.
#pragma once

#include "formats/support/array.h"

#include <chrono>
#include <filesystem>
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

/// As `plain_absolute`, with the symbolic links resolved in as much of it as exists.
Path real_path(const Path& path);

/// These are false too if the path cannot be looked at.
bool is_file(const Path& path);
bool is_folder(const Path& path);

/// Whether two paths lead to one file, or would once it is written, through links and any other spelling.
bool is_same_file(const Path& a, const Path& b);

inline std::string_view as_text(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The contents of a file, which copies share.
struct FileContents {
    std::shared_ptr<const void> owner;
    std::string_view bytes;
};

FileContents to_contents(Bytes bytes);

/// A private copy of the file, which an editor that saves in place cannot change or cut short.
/// Throws an Error if the file cannot be read or is past the limit.
FileContents read_file(const Path& path);

/// As `read_file`, but a view of the file itself, which costs no copy. It is for files that are only ever replaced
/// whole, as packs are.
FileContents map_file(const Path& path);

/// Writes a whole file or, with an Error, changes nothing. Makes missing folders.
/// A file that already has these contents is left alone, and keeps its timestamp.
void write_file(const Path& path, std::string_view contents);

/// Whether a file is there with exactly these contents.
bool has_contents(const Path& path, std::string_view contents);

/// What a save changes, and can be had without reading the file.
struct FileStamp {
    std::chrono::system_clock::time_point write_time;
    std::uintmax_t size = 0;

    bool operator==(const FileStamp&) const = default;
};

/// All missing files have the same stamp.
FileStamp stamp_of(const Path& path);

/// XXH3, for noticing changes.
std::uint64_t fingerprint(std::string_view bytes);

/// The fingerprint of a file's contents, or nothing if it cannot be read.
std::optional<std::uint64_t> fingerprint_of_file(const Path& path);

} // namespace meshc
