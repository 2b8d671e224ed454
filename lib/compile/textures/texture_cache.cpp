#include "lib/compile/textures/texture_cache.h"

#include <fmt/format.h>

namespace meshc {
namespace {

/// An image of no more texels than this is compiled in less time than its results take to save.
constexpr std::size_t max_unsaved_texels = 64 * 64;

std::string describe_contents(const std::optional<FileContents>& file) {
    return file ? fmt::format("{} {}", file->bytes.size(), fingerprint(file->bytes)) : "none";
}

std::uint64_t key_of(const ImageFiles& files) {
    return fingerprint(fmt::format("{} {}", describe_contents(files.color), describe_contents(files.opacity)));
}

} // namespace

TextureCache::Entry& TextureCache::entry_of(std::uint64_t image) {
    const std::scoped_lock lock(mutex_);
    return entries_[image];
}

CachedImage::CachedImage(ImageFiles files, TextureCache& cache)
    : files_(std::move(files)), cache_(cache), key_(key_of(files_)), entry_(cache.entry_of(key_)),
      entry_lock_(entry_.mutex) {}

CachedImage::~CachedImage() {
    if (has_store_lock_)
        cache_.store_->unlock(key_);
}

template <class Result>
bool CachedImage::load_or_lock(std::uint64_t key, Result& result) {
    TextureStore& store = *cache_.store_;
    if (store.load(key, result))
        return true;
    if (has_store_lock_)
        return false;
    store.lock(key_);
    has_store_lock_ = true;
    return store.load(key, result); // The process that had the lock may have made it.
}

template <class Result, class Make>
std::shared_ptr<const Result> CachedImage::find_or_make(TextureCache::Results<Result>& known, std::uint64_t key,
                                                        const Make& make) {
    if (const auto found = known.find(key); found != known.end())
        return found->second;

    const auto result = std::make_shared<Result>();
    const bool has_store = cache_.store_ != nullptr;
    if (!has_store || !load_or_lock(key, *result)) {
        if (!decoded_) {
            decoded_ = decode_files(files_);
            ++cache_.decoded_count_;
        }
        *result = make(*decoded_);
        if (has_store && decoded_->texels.image.texels.size() > max_unsaved_texels)
            cache_.store_->save(key, *result);
    }
    known.emplace(key, result);
    return result;
}

std::shared_ptr<const ImageFacts> CachedImage::facts() {
    if (!files_.color && !files_.opacity)
        return std::make_shared<const ImageFacts>();
    return find_or_make(entry_.facts, key_, find_facts);
}

std::shared_ptr<const EncodedImage> CachedImage::encoded(const MipSettings& settings) {
    const std::shared_ptr<const ImageFacts> image_facts = facts();
    MESHC_ASSERT(image_facts->is_usable());
    const std::uint64_t key = fingerprint(fmt::format("{} {}", key_, fingerprint_of(settings)));
    return find_or_make(entry_.encodings, key, [&](const DecodedFiles& decoded) {
        ++cache_.encoded_count_;
        return make_mips(decoded.texels, *image_facts, settings);
    });
}

} // namespace meshc
