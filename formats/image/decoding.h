// What the readers of image files share.
#pragma once

#include "formats/image/alpha.h"
#include "formats/support/byte_reader.h"

namespace meshc {

/// Throws an Error whose code is `bad-image`. The cause is a clause: "it is a GIF image; save it as PNG".
[[noreturn]] void reject_image(const std::string& cause);

[[noreturn]] void reject_short_image();

/// `format` is a name such as "BMP", and `fault` is a clause.
[[noreturn]] void reject_damaged_image(std::string_view format, std::string_view fault);

/// Keeps any caveat that the image already has.
void add_caveat(DecodedImage& decoded, std::string_view caveat);

/// A ByteReader that refuses the image as cut short when a read would pass the end.
class ImageBytes {
public:
    explicit ImageBytes(std::string_view bytes, std::endian order = std::endian::little) : reader_(bytes, order) {}

    std::string_view rest() const { return reader_.rest(); }

    std::string_view take(std::uint64_t size) {
        require(size);
        return reader_.take(static_cast<std::size_t>(size));
    }

    template <class Number>
    Number read() {
        require(sizeof(Number));
        return reader_.read<Number>();
    }

private:
    void require(std::uint64_t size) const {
        if (!reader_.has(size))
            reject_short_image();
    }

    ByteReader reader_;
};

/// A little-endian number of 1 to 4 bytes.
inline std::uint32_t load_packed(const char* bytes, std::size_t size) {
    std::uint32_t packed = 0;
    for (std::size_t byte = 0; byte < size; ++byte)
        packed |= std::uint32_t{static_cast<std::uint8_t>(bytes[byte])} << (8 * byte);
    return packed;
}

/// One of a row of numbers that have 1, 2, 4 or 8 bits each. The first is in the highest bits of the first byte.
inline unsigned load_small_number(std::string_view row, std::size_t position, unsigned bits) {
    const std::size_t first_bit = position * bits;
    const unsigned byte = static_cast<std::uint8_t>(row[first_bit / 8]);
    return (byte >> (8 - bits - first_bit % 8)) & ((1U << bits) - 1);
}

/// The bits of a packed texel that hold red, green, blue and alpha. The mask of a missing channel is 0.
using ChannelMasks = std::array<std::uint32_t, 4>;

inline constexpr ChannelMasks a8r8g8b8_masks = {0xFF0000, 0xFF00, 0xFF, 0xFF000000};
inline constexpr ChannelMasks a8b8g8r8_masks = {0xFF, 0xFF00, 0xFF0000, 0xFF000000};
inline constexpr ChannelMasks r8g8b8_masks = {0xFF0000, 0xFF00, 0xFF, 0};
inline constexpr ChannelMasks a1r5g5b5_masks = {0x7C00, 0x3E0, 0x1F, 0x8000};
inline constexpr ChannelMasks r5g5b5_masks = {0x7C00, 0x3E0, 0x1F, 0};
inline constexpr ChannelMasks l8_masks = {0xFF, 0xFF, 0xFF, 0};
inline constexpr ChannelMasks a8l8_masks = {0xFF, 0xFF, 0xFF, 0xFF00};

/// Whether some mask is set, and each is one run of bits inside a texel of this size.
bool are_valid_masks(const ChannelMasks& masks, unsigned bits_per_texel);

/// Turns packed texels of up to 32 bits into the nearest 8-bit channels. A missing colour is 0, and missing alpha 255.
class TexelUnpacker {
public:
    /// The first `signed_count` channels are in two's complement. Their range of -1 to 1 becomes 0 to 255.
    explicit TexelUnpacker(const ChannelMasks& masks, std::size_t signed_count = 0);

    Texel unpack(std::uint32_t packed) const {
        Texel texel;
        for (std::size_t number = 0; number < texel.size(); ++number) {
            const Channel& channel = channels_[number];
            texel[number] = channel.levels[(packed & channel.mask) >> channel.shift];
        }
        return texel;
    }

private:
    struct Channel {
        std::uint32_t mask = 0;
        int shift = 0;
        std::vector<std::uint8_t> levels; ///< For each value of the shifted bits.
    };

    std::array<Channel, 4> channels_;
};

/// The nearest level, for a value from 0 to `max`.
std::uint8_t unsigned_level(std::uint32_t value, std::uint32_t max);

/// The nearest level, where `-max` is 0 and `max` is 255. Lower values are also 0.
std::uint8_t signed_level(std::int32_t value, std::int32_t max);

bool has_uniform_alpha(const Image& image, std::uint8_t alpha);

/// Painting programs write 0 in a fourth channel that they do not use. Such an image is opaque, not invisible.
void ignore_unused_alpha(Image& image);

/// Divides colours that were stored multiplied by their alpha.
void undo_premultiplied_alpha(Image& image);

} // namespace meshc
