#include "formats/support/system/disk.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <limits>

namespace meshc {

Path to_path(std::string_view utf8) {
    return utf8;
}

std::string to_text(const Path& path) {
    return path.generic_string();
}

} // namespace meshc

namespace meshc::os {
namespace {

constexpr mode_t new_file_mode = 0666; // The umask narrows it.

[[noreturn]] void throw_errno() {
    throw std::system_error(errno, std::generic_category());
}

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    ~Descriptor() {
        if (number_ >= 0)
            close(number_);
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    bool is_open() const { return number_ >= 0; }

    /// The number; throws the reason that opening failed.
    int checked() const {
        if (number_ < 0)
            throw_errno();
        return number_;
    }

private:
    int number_;
};

void write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(descriptor, bytes.data(), bytes.size());
        if (written >= 0)
            bytes.remove_prefix(static_cast<std::size_t>(written));
        else if (errno != EINTR)
            throw_errno();
    }
}

/// Writes a file that has no name until it is complete, so that a killed process leaves no partial file. Returns false
/// where the system cannot do that.
bool write_then_name([[maybe_unused]] const Path& path, [[maybe_unused]] std::string_view contents) {
#ifdef O_TMPFILE
    const Path folder = path.has_parent_path() ? path.parent_path() : ".";
    const Descriptor file(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode));
    if (!file.is_open())
        return false;
    write_all(file.checked(), contents);
    const std::string handle = "/proc/self/fd/" + std::to_string(file.checked());
    return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
#else
    return false;
#endif
}

void write_new_file(const Path& path, std::string_view contents) {
    const Descriptor file(open(path.c_str(), O_CREAT | O_TRUNC | O_NOFOLLOW | O_WRONLY | O_CLOEXEC, new_file_mode));
    write_all(file.checked(), contents);
}

/// A name in the same folder that no other thread or process uses.
Path temporary_path_beside(const Path& path) {
    static std::atomic<unsigned> next_serial = 0;
    const unsigned serial = next_serial++;
    const std::string name = ".meshc-" + std::to_string(getpid()) + "-" + std::to_string(serial) + ".tmp";
    return path.parent_path() / name;
}

/// Each lock is one byte of the file, which need not be that long. An offset has fewer bits than a number.
bool set_lock(int descriptor, std::uint64_t number, short type) {
    struct flock range {};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = static_cast<off_t>(number % std::numeric_limits<off_t>::max());
    range.l_len = 1;
    return fcntl(descriptor, F_SETLK, &range) == 0;
}

FileKind kind_of(mode_t mode) {
    if (S_ISREG(mode))
        return FileKind::file;
    return S_ISDIR(mode) ? FileKind::folder : FileKind::other;
}

} // namespace

std::string comparable_name(std::string_view name) {
    return std::string(name);
}

Path absolute_path(const Path& path) {
    return std::filesystem::absolute(path);
}

Path resolved_path(const Path& absolute) {
    std::error_code error;
    const Path resolved = std::filesystem::weakly_canonical(absolute, error);
    return error ? absolute : resolved;
}

Path name_on_disk(const Path& path) {
    return path.filename();
}

FileStatus status_of(const Path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0)
        return {.error = {errno, std::generic_category()}};
    const auto since_1970 =
        std::chrono::seconds(status.st_mtim.tv_sec) + std::chrono::nanoseconds(status.st_mtim.tv_nsec);
    using Clock = std::chrono::system_clock;
    return {.kind = kind_of(status.st_mode),
            .size = static_cast<std::uint64_t>(status.st_size),
            .write_time = Clock::time_point(std::chrono::duration_cast<Clock::duration>(since_1970))};
}

std::optional<FileId> id_of(const Path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0)
        return std::nullopt;
    return FileId{status.st_dev, status.st_ino, 0};
}

std::vector<FolderEntry> list_folder(const Path& folder) {
    std::vector<FolderEntry> entries;
    for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
        std::error_code ignored;
        entries.push_back({entry.path().filename(), entry.is_directory(ignored), entry.is_symlink(ignored)});
    }
    return entries;
}

void make_folder(const Path& folder) {
    std::filesystem::create_directories(folder);
}

struct InputFile::Native {
    int descriptor = -1;
};

InputFile::InputFile(const Path& path) : native_(std::make_unique<Native>()) {
    native_->descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (native_->descriptor < 0)
        throw_errno();
}

InputFile::~InputFile() {
    close(native_->descriptor);
}

std::size_t InputFile::read_at(std::uint64_t offset, unsigned char* bytes, std::size_t size) const {
    std::size_t done = 0;
    while (done < size) {
        const ssize_t count = pread(native_->descriptor, bytes + done, size - done, static_cast<off_t>(offset + done));
        if (count == 0)
            break;
        if (count > 0)
            done += static_cast<std::size_t>(count);
        else if (errno != EINTR)
            throw_errno();
    }
    return done;
}

struct LockFile::Native {
    int descriptor = -1;
};

LockFile::LockFile(const Path& path) : native_(std::make_unique<Native>()) {
    native_->descriptor = open(path.c_str(), O_CREAT | O_NOFOLLOW | O_RDWR | O_CLOEXEC, new_file_mode);
    if (native_->descriptor < 0)
        throw_errno();
}

LockFile::~LockFile() {
    close(native_->descriptor);
}

bool LockFile::try_lock(std::uint64_t number) {
    if (set_lock(native_->descriptor, number, F_WRLCK))
        return true;
    if (errno != EACCES && errno != EAGAIN)
        throw_errno();
    return false;
}

void LockFile::unlock(std::uint64_t number) {
    set_lock(native_->descriptor, number, F_UNLCK);
}

void try_remove_file(const Path& path) {
    unlink(path.c_str());
}

void try_remove_folder(const Path& path) {
    rmdir(path.c_str());
}

std::shared_ptr<const char> map_file(const Path& path, std::size_t size) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const std::size_t length = std::max<std::size_t>(size, 1); // mmap refuses a length of 0.
    void* memory = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, file.checked(), 0);
    if (memory == MAP_FAILED) // NOLINT(performance-no-int-to-ptr): the system's own macro
        throw_errno();
    const auto unmap = [memory, length](const char*) { munmap(memory, length); };
    return {static_cast<const char*>(memory), unmap};
}

void replace_file(const Path& path, std::string_view contents) {
    const Path temporary = temporary_path_beside(path);
    try {
        if (!write_then_name(temporary, contents))
            write_new_file(temporary, contents);
        if (rename(temporary.c_str(), path.c_str()) != 0)
            throw_errno();
    } catch (const std::system_error&) {
        unlink(temporary.c_str());
        throw;
    }
}

} // namespace meshc::os
