// A file is a serialised result, and then a seal that depends on that and on the file's name.
#include "lib/build/texture_folder.h"

#include "lib/build/messages.h"

#include <thread>

namespace meshc {
namespace {

/// Each name starts with a dot, as the folder's does, so that a script which passes over hidden files skips them too.
constexpr std::string_view lock_file_name = ".locks";
constexpr std::size_t hash_digits = 16;
constexpr std::size_t hash_name_size = 1 + hash_digits;

constexpr std::chrono::milliseconds lock_poll_interval(2);
/// A job that is put off starts again from nothing, so one that has run longer than this waits instead.
constexpr std::chrono::milliseconds max_wasted_time(100);

std::string texture_seal(std::string_view name, std::string_view contents) {
    return fmt::format("{}{:016x}", name, fingerprint(contents));
}

bool is_texture_folder_file(const std::string& name) {
    const bool is_hash = name.size() == hash_name_size && name.starts_with('.') &&
                         name.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
    return is_hash || name == lock_file_name;
}

} // namespace

TextureFolder::TextureFolder(TextureFolderRequest request) : request_(std::move(request)) {
    MESHC_ASSERT(!request_.path.empty());
}

std::string TextureFolder::name_of(std::uint64_t key) const {
    return fmt::format(".{:016x}", key ^ request_.compiler);
}

void TextureFolder::mark_used(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    used_files_.insert(name);
}

template <class Result>
bool TextureFolder::load_file(std::uint64_t key, Result& result) {
    const std::string name = name_of(key);
    const Path path = to_path(request_.path) / name;
    constexpr std::size_t seal_size = hash_name_size + hash_digits;
    try {
        const FileContents file = is_file(path) ? map_file(path) : FileContents();
        if (file.bytes.size() < seal_size)
            return false;
        const std::string_view contents = file.bytes.substr(0, file.bytes.size() - seal_size);
        if (!file.bytes.ends_with(texture_seal(name, contents)))
            return false;
        deserialize(contents, result);
    } catch (const Error&) {
        return false;
    }
    mark_used(name);
    return true;
}

void TextureFolder::save_file(std::uint64_t key, std::string contents) {
    const std::string name = name_of(key);
    contents += texture_seal(name, contents);
    try {
        write_file(to_path(request_.path) / name, contents);
    } catch (const Error&) {
        return;
    }
    mark_used(name);
}

bool TextureFolder::load(std::uint64_t key, ImageFacts& facts) {
    return load_file(key, facts);
}

bool TextureFolder::load(std::uint64_t key, EncodedImage& encoded) {
    return load_file(key, encoded);
}

void TextureFolder::save(std::uint64_t key, const ImageFacts& facts) {
    save_file(key, serialize(facts));
}

void TextureFolder::save(std::uint64_t key, const EncodedImage& encoded) {
    save_file(key, serialize(encoded));
}

/// Where the folder cannot be written, or has no locks, each worker goes ahead by itself.
bool TextureFolder::try_lock(std::uint64_t image) {
    const std::scoped_lock lock(mutex_);
    try {
        if (!locks_) {
            os::make_folder(to_path(request_.path));
            locks_.emplace(to_path(request_.path) / lock_file_name);
        }
        if (!locks_->try_lock(image)) {
            const bool has_cost_little = std::chrono::steady_clock::now() - start_ < max_wasted_time;
            if (request_.may_postpone && has_cost_little)
                throw TextureIsBusy();
            return false;
        }
    } catch (const std::system_error&) {
        locks_.reset();
    }
    request_.may_postpone = false; // The job now has work of its own to do.
    return true;
}

void TextureFolder::lock(std::uint64_t image) {
    while (!try_lock(image))
        std::this_thread::sleep_for(lock_poll_interval);
}

void TextureFolder::unlock(std::uint64_t image) {
    const std::scoped_lock lock(mutex_);
    if (locks_)
        locks_->unlock(image);
}

void prune_texture_folder(const Path& folder, const std::set<std::string>& kept) {
    try {
        for (const os::FolderEntry& entry : os::list_folder(folder)) {
            const std::string name = to_text(entry.name);
            if (is_texture_folder_file(name) && !kept.contains(name))
                os::try_remove_file(folder / entry.name);
        }
        os::try_remove_folder(folder);
    } catch (const std::system_error&) {
        return;
    }
}

} // namespace meshc
