// The cache of compiled textures that a batch's workers, and later runs, share: a folder with a file for each result.
#pragma once

#include "lib/compile/textures/texture_cache.h"

#include <chrono>
#include <set>

namespace meshc {

struct TextureFolderRequest {
    std::string path;           ///< Empty for none.
    std::uint64_t compiler = 0; ///< A fingerprint of meshc itself. No other build's files are used.
    /// There are other jobs to do, so this one should end rather than wait for an image that another worker has.
    bool may_postpone = false;
};

/// Thrown in place of such a wait.
struct TextureIsBusy : std::exception {};

/// For one job. A process may have only one at a time.
class TextureFolder : public TextureStore {
public:
    explicit TextureFolder(TextureFolderRequest request);

    bool load(std::uint64_t key, ImageFacts& facts) override;
    bool load(std::uint64_t key, EncodedImage& encoded) override;
    void save(std::uint64_t key, const ImageFacts& facts) override;
    void save(std::uint64_t key, const EncodedImage& encoded) override;
    void lock(std::uint64_t image) override;
    void unlock(std::uint64_t image) override;

    /// The names of the files that were loaded or saved. Call it once the job has ended.
    std::vector<std::string> used_files() const { return {used_files_.begin(), used_files_.end()}; }

private:
    template <class Result>
    bool load_file(std::uint64_t key, Result& result);
    void save_file(std::uint64_t key, std::string contents);
    std::string name_of(std::uint64_t key) const;
    void mark_used(const std::string& name);
    bool try_lock(std::uint64_t image);

    TextureFolderRequest request_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    std::set<std::string> used_files_;
    std::optional<os::LockFile> locks_;
};

/// Removes the folder's files but those named, and then the folder if it is empty. Failures are not reported.
void prune_texture_folder(const Path& folder, const std::set<std::string>& kept);

} // namespace meshc
