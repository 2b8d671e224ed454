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
        if (written < 0 && errno != EINTR)
            throw_errno();
        bytes.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
}

/// Writes a file that has no name until it is whole, so that a kill leaves nothing. False where that cannot be done.
bool write_then_name([[maybe_unused]] const std::filesystem::path& path, [[maybe_unused]] std::string_view contents) {
#ifdef O_TMPFILE
    const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
    const Descriptor file(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    if (!file.is_open())
        return false;
    write_all(file.checked(), contents);
    const std::string handle = "/proc/self/fd/" + std::to_string(file.checked());
    return linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
#else
    return false;
#endif
}

std::size_t whole_huge_pages(std::size_t bytes) {
    return (bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
}

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

Converter open_converter(const std::string& encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    return {reinterpret_cast<std::intptr_t>(converter) == -1 ? nullptr : converter, iconv_close};
}

} // namespace

std::vector<std::string> start_program(int argc, char** argv) {
    std::signal(SIGXFSZ, SIG_IGN);
    return {argv, argv + argc};
}

unsigned core_count() {
#ifdef __linux__
    if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0)
        return static_cast<unsigned>(CPU_COUNT(&cores));
#endif
    return std::max(std::thread::hardware_concurrency(), 1U);
}

std::filesystem::path program_path() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

unsigned terminal_columns() {
    const char* const kind = std::getenv("TERM");
    winsize size{};
    if (isatty(STDOUT_FILENO) == 0 || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 ||
        (kind != nullptr && kind == std::string_view("dumb")))
        return 0;
    return size.ws_col > 0 ? size.ws_col : 80;
}

void* allocate_pages(std::size_t bytes) {
    void* memory = ::operator new (whole_huge_pages(bytes), std::align_val_t{huge_page_bytes});
#ifdef MADV_HUGEPAGE
    madvise(memory, whole_huge_pages(bytes), MADV_HUGEPAGE);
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
    return {static_cast<const char*>(memory), [memory, length](const char*) { munmap(memory, length); }};
}

void replace_file(const std::filesystem::path& path, std::string_view contents) {
    static std::atomic<unsigned> serial = 0;
    const std::filesystem::path temporary =
        path.parent_path() / (".meshc-" + std::to_string(getpid()) + "-" + std::to_string(serial++) + ".tmp");
    try {
        if (!write_then_name(temporary, contents)) {
            const Descriptor file(open(temporary.c_str(), O_CREAT | O_TRUNC | O_NOFOLLOW | O_WRONLY | O_CLOEXEC, 0666));
            write_all(file.checked(), contents);
        }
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
    std::string text(bytes.size() * 4, '\0');
    char* in = const_cast<char*>(bytes.data());
    char* out = text.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = text.size();
    if (!converter || iconv(converter.get(), &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1))
        return std::nullopt;
    text.resize(text.size() - out_left);
    return text;
}

} // namespace meshc::os
