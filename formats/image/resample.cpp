#include "formats/image/resample.h"

#include "formats/scene/geometry.h"
#include "formats/support/system/parallel.h"

namespace meshc {
namespace {

/// Between stored bytes and linear values from 0 to 1.
class Transfer {
public:
    explicit Transfer(bool srgb) {
        const auto decode = [&](double byte) {
            const double value = byte / 255;
            return static_cast<float>(!srgb              ? value
                                      : value <= 0.04045 ? value / 12.92
                                                         : std::pow((value + 0.055) / 1.055, 2.4));
        };
        for (unsigned byte = 0, step = 0; byte < 256; ++byte) {
            linear_[byte] = decode(byte);
            for (const float end = decode(byte + 0.5) * steps; step <= steps && static_cast<float>(step) < end; ++step)
                bytes_[step] = static_cast<std::uint8_t>(byte);
        }
    }

    Vec3 to_linear(const Texel& texel) const { return {linear_[texel[0]], linear_[texel[1]], linear_[texel[2]]}; }
    std::uint8_t to_byte(float linear) const {
        return bytes_[static_cast<std::size_t>(std::lrint(std::min(linear, 1.0F) * steps))];
    }

private:
    static constexpr unsigned steps = 16383; ///< Finer than the darkest step of sRGB.

    std::array<float, 256> linear_{};
    std::array<std::uint8_t, steps + 1> bytes_{};
};

struct Tap {
    Index source;
    float weight;
};

/// For each place of the result, the source texels under a box as wide as the wider of the two kinds of texel.
std::vector<std::vector<Tap>> taps_of(Index from, Index to) {
    const double scale = static_cast<double>(from) / to, half = std::max(scale, 1.0) / 2;
    std::vector<std::vector<Tap>> taps(to);
    for (Index place = 0; place < to; ++place) {
        const double low = std::max((place + 0.5) * scale - half, 0.0),
                     high = std::min<double>((place + 0.5) * scale + half, from);
        for (auto source = static_cast<Index>(low); source < high; ++source)
            taps[place].push_back(
                {source,
                 static_cast<float>((std::min(source + 1.0, high) - std::max<double>(source, low)) / (high - low))});
    }
    return taps;
}

} // namespace

Image resample(const Image& image, Index width, Index height, bool srgb) {
    static const Transfer plain(false), gamma(true);
    const Transfer& transfer = srgb ? gamma : plain;
    const std::vector<std::vector<Tap>> columns = taps_of(image.width, width), rows = taps_of(image.height, height);
    Image result(width, height);
    parallel_for(result.texels.size(), [&](Index at) {
        Vec4 color(0);
        float alpha = 0;
        for (const Tap& row : rows[at / width]) {
            for (const Tap& column : columns[at % width]) {
                const Texel& texel = image.at(column.source, row.source);
                const float weight = row.weight * column.weight, opacity = texel[3];
                color += Vec4(transfer.to_linear(texel), 1) * (weight * (opacity + 0.01F)); // All may be clear.
                alpha += weight * opacity;
            }
        }
        color /= color.w;
        result.texels[at] = {transfer.to_byte(color.r), transfer.to_byte(color.g), transfer.to_byte(color.b),
                             static_cast<std::uint8_t>(std::lrint(alpha))};
    });
    return result;
}

} // namespace meshc
