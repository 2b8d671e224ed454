// Opening packs on disk, for the tools.
#pragma once

#include "formats/pack/reader.h"
#include "formats/support/system/files.h"

#include <set>

namespace meshc::pack {

/// A checked pack that owns its bytes.
struct PackFile : Pack {
    FileContents contents; ///< Of the plain pack.
    /// The header of the file, if that is compressed. `header` is always the plain pack's.
    std::optional<Header> compressed_header{};

    std::uint32_t size_on_disk() const { return compressed_header.value_or(header).file_size; }
};

/// Unpacks a compressed pack. Throws an Error that names `file` and the fault.
PackFile open_or_throw(FileContents contents, const std::string& file);
PackFile open_file(const Path& path);

/// The .meshpack files at any depth, as paths from the folder. Throws an Error if it cannot be read.
std::set<std::string> files_under(const Path& folder);

} // namespace meshc::pack
