#include "formats/support/system/files.h"

#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "formats/support/system/os.h"
#include "formats/support/system/parallel.h"
#include "formats/support/text.h"

#include <xxhash.h>

#include <array>

namespace meshc {
namespace {

/// Large files are read in chunks on several threads, since most of the time goes on touching fresh pages.
constexpr std::size_t read_chunk_bytes = std::size_t{4} << 20;

/// Throws an Error past the limit, and std::system_error if there is no such file.
std::size_t checked_file_size(const Path& path) {
    const std::uintmax_t size = std::filesystem::file_size(path);
    const bool is_pack = extension_of(path) == ".meshpack";
    const std::uint64_t limit = is_pack ? limits::pack_bytes : limits::file_bytes;
    if (size > limit) {
        const std::string message =
            fmt::format("the file has {} bytes, past the limit of {} GiB; split the model", size, is_pack ? 4 : 2);
        throw Error("file-too-large", message, 0, to_text(path));
    }
    return static_cast<std::size_t>(size);
}

Error read_error(const Path& path, const std::system_error& error) {
    return {"cannot-read", "cannot read the file: " + error.code().message(), 0, to_text(path)};
}

/// Fills `bytes`, or shortens it to where the file now ends.
void read_chunks(const os::InputFile& file, Bytes& bytes) {
    std::vector<std::size_t> ends((bytes.size() + read_chunk_bytes - 1) / read_chunk_bytes, bytes.size());
    parallel_tasks(ends.size(), [&](Index chunk) {
        const std::size_t offset = chunk * read_chunk_bytes;
        const std::size_t wanted = std::min(read_chunk_bytes, bytes.size() - offset);
        const std::size_t got = file.read_at(offset, bytes.data() + offset, wanted);
        if (got < wanted)
            ends[chunk] = offset + got;
    });
    for (const std::size_t end : ends)
        bytes.resize(std::min(bytes.size(), end));
}

bool is_same_name(const Path& a, const Path& b) {
    return os::paths_ignore_case ? equal_ignoring_case(to_text(a), to_text(b)) : a == b;
}

} // namespace

Path to_path(std::string_view utf8) {
    return std::u8string(utf8.begin(), utf8.end());
}

std::string to_text(const Path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

std::string extension_of(const Path& path) {
    return to_lower(to_text(path.extension()));
}

Path plain_absolute(const Path& path) {
    const Path plain = std::filesystem::absolute(path.empty() ? "." : path).lexically_normal();
    return plain.has_filename() ? plain : plain.parent_path();
}

Path real_path(const Path& path) {
    std::error_code error;
    const Path real = std::filesystem::weakly_canonical(std::filesystem::absolute(path.empty() ? "." : path), error);
    return plain_absolute(error ? path : real);
}

bool is_file(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
}

bool is_folder(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
}

bool is_same_file(const Path& a, const Path& b) {
    std::error_code error;
    if (std::filesystem::equivalent(a, b, error))
        return true;
    if (!a.has_filename() || !is_same_name(a.filename(), b.filename()))
        return false;
    return is_same_name(real_path(a), real_path(b));
}

FileContents to_contents(Bytes bytes) {
    const auto owner = std::make_shared<const Bytes>(std::move(bytes));
    return {owner, as_text(*owner)};
}

FileContents read_file(const Path& path) {
    try {
        Bytes bytes(checked_file_size(path));
        read_chunks(os::InputFile(path), bytes);
        return to_contents(std::move(bytes));
    } catch (const std::system_error& error) {
        throw read_error(path, error);
    }
}

FileContents map_file(const Path& path) {
    try {
        const std::size_t size = checked_file_size(path);
        const std::shared_ptr<const char> memory = os::map_file(path, size);
        return {memory, {memory.get(), size}};
    } catch (const std::system_error& error) {
        throw read_error(path, error);
    }
}

void write_file(const Path& path, std::string_view contents) {
    try {
        // Renaming over a device or a pipe would destroy it.
        if (std::filesystem::is_other(path))
            throw std::system_error(std::make_error_code(std::errc::operation_not_supported));
        if (path.has_parent_path())
            std::filesystem::create_directories(path.parent_path());
        if (!has_contents(path, contents))
            os::replace_file(path, contents);
    } catch (const std::system_error& error) {
        throw Error("cannot-write", "cannot write the file: " + error.code().message(), 0, to_text(path));
    }
}

bool has_contents(const Path& path, std::string_view contents) {
    try {
        if (!is_file(path) || std::filesystem::file_size(path) != contents.size())
            return false;
        const std::shared_ptr<const char> memory = os::map_file(path, contents.size());
        return std::string_view(memory.get(), contents.size()) == contents;
    } catch (const std::system_error&) {
        return false;
    }
}

FileStamp stamp_of(const Path& path) {
    std::error_code ignored;
    return {os::write_time(path), std::filesystem::file_size(path, ignored)};
}

std::uint64_t fingerprint(std::string_view bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

// This reads into one small buffer, because threads that map many small files mostly wait for one another.
std::optional<std::uint64_t> fingerprint_of_file(const Path& path) {
    if (!is_file(path))
        return std::nullopt;
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    if (XXH3_64bits_reset(state.get()) != XXH_OK)
        throw std::bad_alloc();
    try {
        const os::InputFile file(path);
        std::array<unsigned char, 1 << 16> buffer;
        for (std::uint64_t offset = 0;; offset += buffer.size()) {
            const std::size_t size = file.read_at(offset, buffer.data(), buffer.size());
            XXH3_64bits_update(state.get(), buffer.data(), size);
            if (size < buffer.size())
                return XXH3_64bits_digest(state.get());
        }
    } catch (const std::system_error&) {
        return std::nullopt;
    }
}

} // namespace meshc
