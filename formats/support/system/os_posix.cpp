#include "formats/support/system/os.h"

#include <fcntl.h>
#include <iconv.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <system_error>
#include <thread>

namespace meshc::os {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
constexpr mode_t new_file_mode = 0666; // The umask narrows it.
constexpr unsigned default_terminal_columns = 80;
constexpr std::size_t max_utf8_bytes_per_character = 4;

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
bool write_then_name([[maybe_unused]] const std::filesystem::path& path, [[maybe_unused]] std::string_view contents) {
#ifdef O_TMPFILE
    const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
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

void write_new_file(const std::filesystem::path& path, std::string_view contents) {
    const Descriptor file(open(path.c_str(), O_CREAT | O_TRUNC | O_NOFOLLOW | O_WRONLY | O_CLOEXEC, new_file_mode));
    write_all(file.checked(), contents);
}

/// A name in the same folder that no other thread or process uses.
std::filesystem::path temporary_path_beside(const std::filesystem::path& path) {
    static std::atomic<unsigned> next_serial = 0;
    const unsigned serial = next_serial++;
    const std::string name = ".meshc-" + std::to_string(getpid()) + "-" + std::to_string(serial) + ".tmp";
    return path.parent_path() / name;
}

std::size_t round_up_to_huge_pages(std::size_t bytes) {
    return (bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
}

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

/// To UTF-8. Null for an unknown encoding.
Converter open_converter(const std::string& encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    const bool failed = reinterpret_cast<std::intptr_t>(converter) == -1;
    return {failed ? nullptr : converter, iconv_close};
}

} // namespace

std::vector<std::string> start_program(int argc, char** argv) {
    std::signal(SIGXFSZ, SIG_IGN);
    return {argv, argv + argc};
}

unsigned core_count() {
#ifdef __linux__
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return static_cast<unsigned>(CPU_COUNT(&cores));
#endif
    return std::max(std::thread::hardware_concurrency(), 1U);
}

std::filesystem::path program_path() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

unsigned terminal_columns() {
    const char* const terminal_type = std::getenv("TERM");
    const bool is_dumb = terminal_type != nullptr && terminal_type == std::string_view("dumb");
    if (is_dumb || isatty(STDOUT_FILENO) == 0)
        return 0;
    winsize size{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col > 0 ? size.ws_col : default_terminal_columns;
}

void* allocate_pages(std::size_t bytes) {
    const std::size_t rounded_bytes = round_up_to_huge_pages(bytes);
    void* memory = ::operator new (rounded_bytes, std::align_val_t{huge_page_bytes});
#ifdef MADV_HUGEPAGE
    madvise(memory, rounded_bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

void free_pages(void* memory, std::size_t /*bytes*/) noexcept {
    ::operator delete (memory, std::align_val_t{huge_page_bytes});
}

std::chrono::system_clock::time_point write_time(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::file_time_type time = std::filesystem::last_write_time(path, error);
    if (error)
        return {};
    return std::chrono::time_point_cast<std::chrono::system_clock::duration>(std::chrono::file_clock::to_sys(time));
}

struct InputFile::Native {
    int descriptor = -1;
};

InputFile::InputFile(const std::filesystem::path& path) : native_(std::make_unique<Native>()) {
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

std::shared_ptr<const char> map_file(const std::filesystem::path& path, std::size_t size) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const std::size_t length = std::max<std::size_t>(size, 1); // mmap refuses a length of 0.
    void* memory = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, file.checked(), 0);
    if (memory == MAP_FAILED) // NOLINT(performance-no-int-to-ptr): the system's own macro
        throw_errno();
    const auto unmap = [memory, length](const char*) { munmap(memory, length); };
    return {static_cast<const char*>(memory), unmap};
}

void replace_file(const std::filesystem::path& path, std::string_view contents) {
    const std::filesystem::path temporary = temporary_path_beside(path);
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

bool knows_encoding(const std::string& encoding) {
    return !encoding.empty() && open_converter(encoding) != nullptr;
}

std::optional<std::string> decode_text(std::string_view bytes, const std::string& encoding) {
    const Converter converter = open_converter(encoding);
    if (!converter)
        return std::nullopt;
    std::string text(bytes.size() * max_utf8_bytes_per_character, '\0');
    char* in = const_cast<char*>(bytes.data());
    char* out = text.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = text.size();
    const std::size_t result = iconv(converter.get(), &in, &in_left, &out, &out_left);
    if (result == static_cast<std::size_t>(-1))
        return std::nullopt;
    text.resize(text.size() - out_left);
    return text;
}

} // namespace meshc::os
