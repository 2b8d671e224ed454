#include "formats/packing/pack_file.h"

#include "formats/support/diagnostics.h"
#include "formats/unpack/unpack.h"

#include <cstring>

namespace meshc::pack {
namespace {

/// It follows no link to a folder, since that may loop.
void add_files_under(const Path& folder, const Path& relative, std::set<std::string>& paths) {
    for (const os::FolderEntry& entry : os::list_folder(folder)) {
        if (extension_of(entry.name) == ".meshpack")
            paths.insert(to_text(relative / entry.name));
        if (entry.is_folder && !entry.is_link)
            add_files_under(folder / entry.name, relative / entry.name, paths);
    }
}

void throw_if_refused(const Status& status, const std::string& file) {
    const std::string message = status.message.data();
    switch (status.fault) {
    case Fault::none: return;
    case Fault::not_a_pack: throw Error("not-a-pack", message + "; meshc build makes one from a model", 0, file);
    case Fault::too_new: throw Error("pack-too-new", message, 0, file);
    case Fault::too_large: throw Error("out-of-memory", message, 0, file);
    default: throw Error("bad-pack", message, 0, file);
    }
}

/// The new array is not initialised, so it takes memory only as far as the pieces decode.
Bytes unpack_or_throw(std::string_view compressed, const std::string& file) {
    std::size_t size = 0;
    throw_if_refused(unpacked_size(compressed.data(), compressed.size(), size), file);
    Bytes plain(size);
    throw_if_refused(unpack(compressed.data(), compressed.size(), plain.data(), plain.size()), file);
    return plain;
}

} // namespace

PackFile open_or_throw(FileContents contents, const std::string& file) {
    PackFile opened{{}, std::move(contents)};
    const std::string_view stored = opened.contents.bytes;
    if (is_compressed(stored.data(), stored.size())) {
        std::memcpy(&opened.compressed_header.emplace(), stored.data(), sizeof(Header));
        opened.contents = to_contents(unpack_or_throw(stored, file));
    }
    throw_if_refused(open(opened.contents.bytes.data(), opened.contents.bytes.size(), opened), file);
    return opened;
}

PackFile open_file(const Path& path) {
    return open_or_throw(map_file(path), to_text(path));
}

std::set<std::string> files_under(const Path& folder) {
    std::set<std::string> paths;
    try {
        add_files_under(folder, {}, paths);
    } catch (const std::system_error& error) {
        throw Error("cannot-read", "cannot read the folder: " + error.code().message(), 0, to_text(folder));
    }
    return paths;
}

} // namespace meshc::pack
