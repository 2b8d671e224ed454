// The file system. MinGW's <filesystem> knows neither network paths nor long ones, so nothing else uses it to reach the
// disk. paths.h and files.h build on this.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace meshc {

using Path = std::filesystem::path;

Path to_path(std::string_view utf8);

/// UTF-8, with forward slashes. It starts with two only for a Windows network path.
std::string to_text(const Path& path);

} // namespace meshc

namespace meshc::os {

/// Whether two names that differ only in letter case are usually one file.
#ifdef _WIN32
inline constexpr bool paths_ignore_case = true;
#else
inline constexpr bool paths_ignore_case = false;
#endif

/// Equal for two names that the system takes for one.
std::string comparable_name(std::string_view name);

/// It may still hold `.` and `..`. Throws std::system_error.
Path absolute_path(const Path& path);

/// An absolute path with the links resolved in as much of it as exists. It is only for comparing with others.
Path resolved_path(const Path& absolute);

/// The last name of a path that exists, in the letter case that it has on disk.
Path name_on_disk(const Path& path);

enum class FileKind { missing, file, folder, other };

struct FileStatus {
    FileKind kind = FileKind::missing;
    std::uint64_t size = 0;
    std::chrono::system_clock::time_point write_time{}; ///< As fine as the file system has it.
    std::error_code error{};                            ///< Why it is missing.
};

/// Follows links.
FileStatus status_of(const Path& path);

using FileId = std::array<std::uint64_t, 3>;

/// The same for all the names of one file or folder. Nothing if it is missing, or its file system does not say.
std::optional<FileId> id_of(const Path& path);

struct FolderEntry {
    Path name;
    bool is_folder = false; ///< Or a link to one.
    bool is_link = false;
    bool is_protected = false; ///< Windows's own, such as the recycle bin: marked both hidden and system.
};

/// In no fixed order. Throws std::system_error.
std::vector<FolderEntry> list_folder(const Path& folder);

/// Makes those above it too. Throws std::system_error.
void make_folder(const Path& folder);

/// A file that is open for reading. It does not keep other programs from writing or deleting the file.
class InputFile {
public:
    /// Throws std::system_error.
    explicit InputFile(const Path& path);
    ~InputFile();
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    /// Returns the number of bytes read, which is less than `size` only at the end of the file. Several threads may
    /// call it at once. Throws std::system_error.
    std::size_t read_at(std::uint64_t offset, unsigned char* bytes, std::size_t size) const;

private:
    struct Native;
    std::unique_ptr<Native> native_;
};

/// Numbered locks that processes share through one empty file. The system frees them when their process ends. They do
/// not keep one process's threads apart, and a process may open the file only once.
class LockFile {
public:
    /// Makes the file if it is missing. Throws std::system_error.
    explicit LockFile(const Path& path);
    ~LockFile();
    LockFile(const LockFile&) = delete;
    LockFile& operator=(const LockFile&) = delete;

    /// False if another process has that lock. Throws std::system_error.
    bool try_lock(std::uint64_t number);
    void unlock(std::uint64_t number);

private:
    struct Native;
    std::unique_ptr<Native> native_;
};

/// Neither reports a failure. A folder must be empty.
void try_remove_file(const Path& path);
void try_remove_folder(const Path& path);

/// A read-only view of a whole file, which lasts as long as the pointer. Null on Windows, where a mapped file can be
/// neither saved nor replaced. Throws std::system_error.
std::shared_ptr<const char> map_file(const Path& path, std::size_t size);

/// Gives `path` these contents in one step: at every moment it has all the old ones or all the new.
/// Throws std::system_error, and leaves nothing behind.
void replace_file(const Path& path, std::string_view contents);

} // namespace meshc::os
