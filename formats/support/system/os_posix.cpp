#include "formats/support/system/os.h"

#include <iconv.h>
#include <sched.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdint>
#include <system_error>
#include <thread>

namespace meshc::os {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
constexpr std::size_t max_utf8_bytes_per_character = 4;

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
