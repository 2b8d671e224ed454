// Decodes and encodes an image once, however many models use it. Images are told apart by their contents alone.
#pragma once

#include "lib/compile/textures/mips.h"

#include <atomic>
#include <map>
#include <mutex>

namespace meshc {

/// Where results are shared with other processes and later runs. Several threads may call it at once. A result that
/// cannot be loaded or saved is only made again, so neither is an error.
class TextureStore {
public:
    virtual ~TextureStore() = default;

    virtual bool load(std::uint64_t key, ImageFacts& facts) = 0;
    virtual bool load(std::uint64_t key, EncodedImage& encoded) = 0;
    virtual void save(std::uint64_t key, const ImageFacts& facts) = 0;
    virtual void save(std::uint64_t key, const EncodedImage& encoded) = 0;

    /// Waits until no other process is at work on the image. It may throw to give up.
    virtual void lock(std::uint64_t image) = 0;
    virtual void unlock(std::uint64_t image) = 0;
};

/// The results for the models of one pack. Several threads may use it at once.
class TextureCache {
public:
    /// `store` may be null.
    explicit TextureCache(TextureStore* store = nullptr) : store_(store) {}

    Index decoded_count() const { return decoded_count_; }
    Index encoded_count() const { return encoded_count_; }

private:
    friend class CachedImage;

    template <class Result>
    using Results = std::map<std::uint64_t, std::shared_ptr<const Result>>;

    struct Entry {
        std::mutex mutex;
        Results<ImageFacts> facts;
        Results<EncodedImage> encodings;
    };

    Entry& entry_of(std::uint64_t image);

    TextureStore* store_;
    std::mutex mutex_;
    std::map<std::uint64_t, Entry> entries_;
    std::atomic<Index> decoded_count_ = 0;
    std::atomic<Index> encoded_count_ = 0;
};

/// One image of a cache. It is decoded only if a result is missing. Others that want the image wait until this has
/// gone, so that they find all that it made. A thread may hold only one at a time.
class CachedImage {
public:
    CachedImage(ImageFiles files, TextureCache& cache);
    ~CachedImage();
    CachedImage(const CachedImage&) = delete;
    CachedImage& operator=(const CachedImage&) = delete;

    std::shared_ptr<const ImageFacts> facts();

    /// The facts must say that the image is usable.
    std::shared_ptr<const EncodedImage> encoded(const MipSettings& settings);

private:
    template <class Result, class Make>
    std::shared_ptr<const Result> find_or_make(TextureCache::Results<Result>& known, std::uint64_t key,
                                               const Make& make);
    template <class Result>
    bool load_or_lock(std::uint64_t key, Result& result);

    ImageFiles files_;
    TextureCache& cache_;
    std::uint64_t key_;
    TextureCache::Entry& entry_;
    std::scoped_lock<std::mutex> entry_lock_;
    bool has_store_lock_ = false;
    std::optional<DecodedFiles> decoded_;
};

} // namespace meshc
