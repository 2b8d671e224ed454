#include "formats/packing/pack_file.h"

#include "formats/support/diagnostics.h"

namespace meshc::pack {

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
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
        if (extension_of(entry->path()) == ".meshpack")
            paths.insert(to_text(entry->path().lexically_relative(folder)));
    if (error)
        throw Error("cannot-read", "cannot read the folder: " + error.message(), 0, to_text(folder));
    return paths;
}

} // namespace meshc::pack
