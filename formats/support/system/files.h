// Looking at, reading and writing whole files. A model's own files are read through source_files.h.
#pragma once

#include "formats/support/array.h"
#include "formats/support/system/paths.h"

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace meshc {

/// `comparable_path` of the absolute path, with the links resolved in as much of it as exists.
std::string comparable_real_path(const Path& path);

/// On Windows, the path with each name in the letter case that it has on disk. Elsewhere, or if there is no such file
/// or folder, the path itself.
Path in_case_on_disk(const Path& path);

/// These are false too if the path cannot be looked at.
bool is_present(const Path& path);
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

/// As `read_file`, but where the system allows, a view of the file itself, which costs no copy. It is for files that
/// are only ever replaced whole, as packs are.
FileContents map_file(const Path& path);

/// A text file as UTF-8, without its byte-order mark. Windows PowerShell and Notepad can save UTF-16, and then write
/// that mark. Throws an Error as `read_file` does.
std::string read_text_file(const Path& path);

/// Writes a whole file or, with an Error, changes nothing. Makes missing folders.
/// A file that already has these contents is left alone, and keeps its timestamp.
void write_file(const Path& path, std::string_view contents);

/// Whether a file is there with exactly these contents.
bool has_contents(const Path& path, std::string_view contents);

/// What a save changes, and can be had without reading the file.
struct FileStamp {
    std::chrono::system_clock::time_point write_time;
    std::uint64_t size = 0;

    bool operator==(const FileStamp&) const = default;
};

/// All that is missing, or is not a file, has a stamp of zeros.
FileStamp stamp_of(const Path& path);

/// XXH3, for noticing changes.
std::uint64_t fingerprint(std::string_view bytes);

/// The fingerprint of a file's contents, or nothing if it cannot be read.
std::optional<std::uint64_t> fingerprint_of_file(const Path& path);

} // namespace meshc
