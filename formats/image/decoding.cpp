#include "formats/image/decoding.h"

#include "formats/support/diagnostics.h"

#include <algorithm>

namespace meshc {
namespace {

/// Of a wider channel, the lower bits are ignored.
constexpr int max_channel_bits = 16;

bool is_one_run_of_bits(std::uint32_t mask) {
    return std::countl_zero(mask) + std::popcount(mask) + std::countr_zero(mask) == 32;
}

std::vector<std::uint8_t> channel_levels(int bits, bool is_signed) {
    const std::int32_t count = 1 << bits;
    std::vector<std::uint8_t> levels;
    for (std::int32_t value = 0; value < count; ++value) {
        if (is_signed && bits > 1)
            levels.push_back(signed_level(value < count / 2 ? value : value - count, count / 2 - 1));
        else
            levels.push_back(unsigned_level(static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(count - 1)));
    }
    return levels;
}

} // namespace

void reject_image(const std::string& cause) {
    throw Error("bad-image", cause);
}

void reject_short_image() {
    reject_image("it was cut short");
}

void reject_damaged_image(std::string_view format, std::string_view fault) {
    reject_image(fmt::format("it is a damaged {} image: {}", format, fault));
}

void add_caveat(DecodedImage& decoded, std::string_view caveat) {
    if (!decoded.caveat.empty())
        decoded.caveat += ", and ";
    decoded.caveat += caveat;
}

bool are_valid_masks(const ChannelMasks& masks, unsigned bits_per_texel) {
    for (const std::uint32_t mask : masks) {
        const bool fits = (std::uint64_t{mask} >> bits_per_texel) == 0;
        if (mask != 0 && !(fits && is_one_run_of_bits(mask)))
            return false;
    }
    return masks != ChannelMasks{};
}

TexelUnpacker::TexelUnpacker(const ChannelMasks& masks, std::size_t signed_count) {
    constexpr Texel missing = {0, 0, 0, 255};
    for (std::size_t number = 0; number < masks.size(); ++number) {
        Channel& channel = channels_[number];
        channel.mask = masks[number];
        if (channel.mask == 0) {
            channel.levels = {missing[number]};
            continue;
        }
        MESHC_ASSERT(is_one_run_of_bits(channel.mask));
        const int bits = std::min(std::popcount(channel.mask), max_channel_bits);
        channel.shift = 32 - std::countl_zero(channel.mask) - bits;
        channel.levels = channel_levels(bits, number < signed_count);
    }
}

std::uint8_t unsigned_level(std::uint32_t value, std::uint32_t max) {
    return static_cast<std::uint8_t>((value * 255 + max / 2) / max);
}

std::uint8_t signed_level(std::int32_t value, std::int32_t max) {
    return unsigned_level(static_cast<std::uint32_t>(std::max(value, -max) + max), static_cast<std::uint32_t>(2 * max));
}

bool has_uniform_alpha(const Image& image, std::uint8_t alpha) {
    return std::all_of(image.texels.begin(), image.texels.end(), [alpha](Texel texel) { return texel[3] == alpha; });
}

void ignore_unused_alpha(Image& image) {
    if (has_uniform_alpha(image, 0))
        make_opaque(image);
}

void undo_premultiplied_alpha(Image& image) {
    for (Texel& texel : image.texels) {
        const std::uint8_t alpha = texel[3];
        if (alpha == 0)
            continue;
        for (std::size_t channel = 0; channel < 3; ++channel)
            texel[channel] = unsigned_level(std::min(texel[channel], alpha), alpha);
    }
}

} // namespace meshc
