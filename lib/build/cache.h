#pragma once

#include "lib/build/messages.h"

namespace meshc {

/// Differs for each build of meshc and of its libraries.
std::uint64_t compiler_fingerprint();

/// Remembers, in one file, what each pack of a folder was made from. It trusts contents alone, never timestamps.
class Cache {
public:
    /// A file that is missing, damaged or from another build of meshc gives an empty cache.
    explicit Cache(Path file);

    /// The earlier result, if the job's settings, all that it read and all that it wrote are as they were.
    /// Several threads may ask at once.
    std::optional<JobResult> find(const Job& job, FolderIndex& folders) const;

    void store(const Job& job, const JobResult& result);

    /// The files of the texture cache that the remembered packs were made with.
    std::set<std::string> cached_textures() const;

    /// Writes the file if anything was stored. A failure only costs a rebuild, so it is not reported.
    void save();

private:
    Path file_;
    std::uint64_t compiler_;
    CacheEntries entries_;
    bool changed_ = false;
};

} // namespace meshc
