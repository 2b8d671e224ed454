#pragma once

#include "formats/support/system/source_files.h"

#include <functional>

namespace meshc {

/// Finds the files that a model names, as they were named on the author's machine.
class SideFiles {
public:
    struct Found {
        std::string name; ///< Relative, with forward slashes, and spelled as on disk. It has no part of a host path.
        FileContents contents;
        Path path{}; ///< Empty for an entry of an archive.
    };

    /// `folders` are searched in order; the model's own comes first.
    SideFiles(std::vector<Path> folders, SourceFiles& files) : folders_(std::move(folders)), files_(files) {}

    void add_folder(const Path& folder) { folders_.push_back(folder); }

    /// Adds a file of the model's archive, which is searched before any folder.
    void add_archived(const std::string& name, std::function<FileContents()> read);

    /// Tries a relative path as it is, then ever shorter tails of it, in any letter case. An absolute path is only
    /// tried by its tails. Throws an Error if a file is there but cannot be read.
    std::optional<Found> open(std::string_view written);

private:
    std::vector<Path> folders_;
    SourceFiles& files_;
    std::map<std::string, std::function<FileContents()>> archived_; ///< By name in lower case.
};

/// The path with forward slashes or, if it is absolute, only its last name.
std::string portable_name(std::string_view written);

} // namespace meshc
