// With worker.h, every call to the operating system that the standard library does not make for us.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace meshc::os {

/// The command line as UTF-8, with the program's name first. Also makes the standard streams pass UTF-8 unchanged,
/// and makes a write past a limit on file size fail, where it would end the program.
std::vector<std::string> start_program(int argc, char** argv);

/// Cores that this process may run on.
unsigned core_count();

/// The file of the running program, or nothing where the system does not say.
std::filesystem::path program_path();

/// The width of the terminal that both standard output and standard error go to, or 0 if they do not.
unsigned terminal_columns();

/// Whether two names that differ only in letter case are usually one file.
#if defined(_WIN32) || defined(__APPLE__)
inline constexpr bool paths_ignore_case = true;
#else
inline constexpr bool paths_ignore_case = false;
#endif

/// Memory for a large array, in huge pages where the system has them. Throws std::bad_alloc.
void* allocate_pages(std::size_t bytes);
void free_pages(void* memory, std::size_t bytes) noexcept;

/// When a file was last written, as finely as its file system says; the clock's epoch if there is no such file.
std::chrono::system_clock::time_point write_time(const std::filesystem::path& path);

/// A file that is open for reading. It does not keep other programs from writing, replacing or deleting the file.
class InputFile {
public:
    /// Throws std::system_error.
    explicit InputFile(const std::filesystem::path& path);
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

/// A read-only view of a whole file, which lasts as long as the pointer. Throws std::system_error.
std::shared_ptr<const char> map_file(const std::filesystem::path& path, std::size_t size);

/// Gives `path` these contents in one step: at every moment it has all the old ones or all the new.
/// Throws std::system_error, and leaves nothing behind.
void replace_file(const std::filesystem::path& path, std::string_view contents);

/// Whether `decode_text` knows an encoding by this name, such as CP932 or UTF-8.
bool knows_encoding(const std::string& encoding);

/// The bytes as UTF-8, or nothing if they are not text in that encoding.
std::optional<std::string> decode_text(std::string_view bytes, const std::string& encoding);

} // namespace meshc::os
