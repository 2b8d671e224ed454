#pragma once

#include "formats/support/system/files.h"

struct zip;

namespace meshc::mqo {

/// An .mqoz file: a ZIP archive of a document and its side files. Failures throw an Error.
class Archive {
public:
    /// `encoding` is that of the entries' names that are not UTF-8.
    Archive(FileContents contents, const std::string& encoding);

    /// The entries, as UTF-8 paths with forward slashes.
    const std::vector<std::string>& names() const { return names_; }

    /// The index of the one .mqo entry.
    Index find_document() const;

    /// Unpacks an entry. Memory grows with the actual output, not with the size that the archive claims.
    FileContents read(Index entry) const;

private:
    FileContents contents_;
    std::shared_ptr<zip> zip_;
    std::vector<std::string> names_;
};

/// The version of libzip.
const char* zip_version();

} // namespace meshc::mqo
