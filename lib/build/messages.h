// Jobs, results and textures as bytes, for workers and caches. Only the same build of meshc ever reads them back.
// Equal values give equal bytes, so the cache can hash them.
#pragma once

#include "lib/build/job.h"
#include "lib/build/texture_folder.h"

#include <map>

namespace meshc {

/// What a worker is asked to do.
struct WorkRequest {
    Job job;
    unsigned threads = 1;
    TextureFolderRequest textures{};
};

/// What the cache keeps for one pack.
struct CacheEntry {
    std::uint64_t key = 0; ///< A fingerprint of the job.
    JobResult result;
};

/// The cache's file, after its seal: a serialised `CacheEntry` for each pack, by the pack's path.
using CacheEntries = std::map<std::string, std::string>;

std::string serialize(const WorkRequest& request);
std::string serialize(const JobResult& result);
std::string serialize(const CacheEntry& entry);
std::string serialize(const CacheEntries& entries);
std::string serialize(const ImageFacts& facts);
std::string serialize(const EncodedImage& encoded);

/// Each throws std::out_of_range if the bytes end early.
void deserialize(std::string_view bytes, WorkRequest& request);
void deserialize(std::string_view bytes, JobResult& result);
void deserialize(std::string_view bytes, CacheEntry& entry);
void deserialize(std::string_view bytes, CacheEntries& entries);
void deserialize(std::string_view bytes, ImageFacts& facts);
void deserialize(std::string_view bytes, EncodedImage& encoded);

} // namespace meshc
