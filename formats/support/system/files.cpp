#include "formats/support/system/files.h"

#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "formats/support/system/os.h"
#include "formats/support/text.h"

#include <xxhash.h>

#include <array>
#include <fstream>

namespace meshc {
namespace {

bool has_contents(const Path& path, std::string_view contents) {
    try {
        return std::filesystem::is_regular_file(path) && std::filesystem::file_size(path) == contents.size() &&
               std::string_view(os::map_file(path, contents.size()).get(), contents.size()) == contents;
    } catch (const std::system_error&) {
        return false;
    }
}

bool is_file(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
}

/// Reads in pieces, because threads that map many small files mostly wait for one another.
std::optional<std::uint64_t> fingerprint_of_file(const Path& path) {
    std::ifstream file(is_file(path) ? path : Path(), std::ios::binary);
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    if (XXH3_64bits_reset(state.get()) != XXH_OK)
        throw std::bad_alloc();
    for (std::array<char, 1 << 16> piece; file;)
        XXH3_64bits_update(state.get(), piece.data(),
                           static_cast<std::size_t>(file.read(piece.data(), piece.size()).gcount()));
    return file.eof() ? std::optional(XXH3_64bits_digest(state.get())) : std::nullopt;
}

/// Of several entries that differ only in case, the first in byte order. Empty if there is none.
Path spelled_as_on_disk(const Path& path) {
    std::error_code error;
    if (!path.has_relative_path() || std::filesystem::exists(path, error))
        return path;
    const Path folder = spelled_as_on_disk(path.parent_path());
    if (folder.empty() && path.has_parent_path())
        return {};
    if (std::filesystem::exists(folder / path.filename(), error))
        return folder / path.filename();
    const std::string wanted = to_text(path.filename());
    Path found;
    for (std::filesystem::directory_iterator entry(folder / ".", error), end; entry != end; entry.increment(error))
        if (const Path name = entry->path().filename(); equal_ignoring_case(to_text(name), wanted))
            found = found.empty() ? name : std::min(found, name);
    return found.empty() ? found : folder / found;
}

Path find_file(const Path& path) {
    const Path found = spelled_as_on_disk(path);
    return is_file(found) ? found : Path();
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

bool is_folder(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
}

FileContents to_contents(Bytes bytes) {
    const auto owner = std::make_shared<const Bytes>(std::move(bytes));
    return {owner, as_text(*owner)};
}

FileContents read_file(const Path& path) {
    try {
        const std::uintmax_t size = std::filesystem::file_size(path);
        const bool is_pack = extension_of(path) == ".meshpack";
        if (size > (is_pack ? limits::pack_bytes : limits::file_bytes))
            throw Error(
                "file-too-large",
                fmt::format("the file has {} bytes, past the limit of {} GiB; split the model", size, is_pack ? 4 : 2),
                0, to_text(path));
        const std::shared_ptr<const char> memory = os::map_file(path, static_cast<std::size_t>(size));
        return {memory, {memory.get(), static_cast<std::size_t>(size)}};
    } catch (const std::system_error& error) {
        throw Error("cannot-read", "cannot read the file: " + error.code().message(), 0, to_text(path));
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

bool holds_other_than(std::string_view mark, const Path& path) {
    const FileContents contents = is_file(path) ? read_file(path) : FileContents();
    return !contents.bytes.empty() && contents.bytes.substr(0, 256).find(mark) == std::string_view::npos;
}

std::uint64_t fingerprint(std::string_view bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

bool Dependency::still_holds() const {
    if (question == Question::presence)
        return (answer != 0) == is_file(to_path(path));
    if (question == Question::spelling)
        return answer == fingerprint(to_text(find_file(to_path(path))));
    return answer == fingerprint_of_file(to_path(path));
}

FileContents SourceFiles::read(const Path& path) {
    const auto [entry, is_new] = answers_.try_emplace({Dependency::Question::contents, to_text(path)});
    FileContents contents = read_file(path);
    if (is_new && with_fingerprints_)
        entry->second = fingerprint(contents.bytes);
    return contents;
}

bool SourceFiles::exists(const Path& path) {
    return answers_.try_emplace({Dependency::Question::presence, to_text(path)}, is_file(path)).first->second != 0;
}

std::optional<Path> SourceFiles::find(const Path& path) {
    const Path found = find_file(path);
    answers_.try_emplace({Dependency::Question::spelling, to_text(path)}, fingerprint(to_text(found)));
    return found.empty() ? std::nullopt : std::optional(found);
}

std::vector<Dependency> SourceFiles::dependencies() const {
    std::vector<Dependency> all;
    all.reserve(answers_.size());
    for (const auto& [asked, answer] : answers_)
        all.push_back({asked.first, asked.second, answer});
    return all;
}

} // namespace meshc
