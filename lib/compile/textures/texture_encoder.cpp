#include "lib/compile/textures/texture_encoder.h"

#include "formats/support/system/parallel.h"

namespace meshc {
namespace {

std::uint64_t identity_of_name(const std::string& name, bool srgb) {
    return fingerprint(fmt::format("{} {}", srgb, name));
}

/// External textures are named after this, so a change to it renames their files.
std::uint64_t identity_of_texels(const MipChain& chain, bool srgb) {
    const std::uint64_t texel_hash = fingerprint(as_text(chain.bytes));
    const auto format = static_cast<Index>(chain.format);
    return fingerprint(fmt::format("{} {} {} {} {}", texel_hash, format, chain.width, chain.height, srgb));
}

} // namespace

bool TextureEncoder::stores_name_only(Index image) const {
    return settings_.textures == pack::TextureStorage::named && !images_[image].is_embedded;
}

Index TextureEncoder::request(Index image, TexelUse use) {
    MESHC_ASSERT(stores_name_only(image) || images_[image].is_usable());
    if (stores_name_only(image))
        use = {.srgb = use.srgb}; // Blending affects only texels, so it must not tell two names apart.
    const auto [entry, is_new] = request_indices_.try_emplace({image, use}, count_of(requests_));
    if (is_new)
        requests_.push_back({image, use});
    return entry->second;
}

CompiledTexture TextureEncoder::encode(const Request& request) const {
    const LoadedImage& image = images_[request.image];
    CompiledTexture texture{.name = image.name, .srgb = request.use.srgb};
    if (stores_name_only(request.image)) {
        texture.storage = pack::TextureStorage::named;
        texture.identity = identity_of_name(texture.name, texture.srgb);
        return texture;
    }
    texture.chain = make_mips(image.decoded, request.use, settings_);
    texture.identity = identity_of_texels(texture.chain, texture.srgb);
    if (settings_.textures == pack::TextureStorage::external) {
        texture.storage = pack::TextureStorage::external;
        texture.name = fmt::format("{:016x}.dds", texture.identity);
    }
    return texture;
}

std::vector<CompiledTexture> TextureEncoder::encode_all() const {
    std::vector<CompiledTexture> textures(requests_.size());
    parallel_tasks(requests_.size(), [&](Index index) { textures[index] = encode(requests_[index]); });
    return textures;
}

} // namespace meshc
