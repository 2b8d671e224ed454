#include "formats/packing/pack_file.h"

#include "formats/support/diagnostics.h"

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

} // namespace

PackFile open_or_throw(FileContents contents, const std::string& file) {
    PackFile opened{{}, std::move(contents)};
    const Status status = open(opened.contents.bytes.data(), opened.contents.bytes.size(), opened);
    const std::string message = status.message.data();
    switch (status.fault) {
    case Fault::none: return opened;
    case Fault::not_a_pack: throw Error("not-a-pack", message + "; meshc build makes one from a model", 0, file);
    case Fault::too_new: throw Error("pack-too-new", message, 0, file);
    default: throw Error("bad-pack", message, 0, file);
    }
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
