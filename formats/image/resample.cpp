#include "formats/image/resample.h"

#include "formats/scene/geometry.h"
#include "formats/support/assert.h"
#include "formats/support/srgb.h"
#include "formats/support/system/parallel.h"

#include <algorithm>
#include <cmath>

namespace meshc {
namespace {

/// Lookup tables between stored bytes and linear values from 0 to 1.
class TransferTables {
public:
    explicit TransferTables(bool srgb) {
        const auto decode = [srgb](double byte) {
            const auto value = static_cast<float>(byte / 255);
            return srgb && value < 1 ? srgb_to_linear(value) : value;
        };
        unsigned step = 0;
        for (unsigned byte = 0; byte < linear_.size(); ++byte) {
            linear_[byte] = decode(byte);
            // The linear values below the halfway point to the next byte round to this one.
            const float end = decode(byte + 0.5) * max_step;
            while (step <= max_step && static_cast<float>(step) < end) {
                bytes_[step] = static_cast<std::uint8_t>(byte);
                ++step;
            }
        }
    }

    Vec3 to_linear(const Texel& texel) const { return {linear_[texel[0]], linear_[texel[1]], linear_[texel[2]]}; }

    std::uint8_t to_byte(float linear) const {
        const long step = std::lrint(std::min(linear, 1.0F) * max_step);
        return bytes_[static_cast<std::size_t>(step)];
    }

private:
    static constexpr unsigned max_step = 16383; ///< Makes a step finer than the darkest one of sRGB.

    std::array<float, 256> linear_{};
    std::array<std::uint8_t, max_step + 1> bytes_{};
};

/// A row or a column of the source, and its weight in one of the result.
struct Tap {
    Index source;
    float weight;
};

/// The taps of one row or column of the result. Their weights sum to 1.
using Kernel = std::vector<Tap>;

/// A kernel for each texel along one axis of the result: a box as wide as a source texel or a result texel, whichever
/// is wider.
std::vector<Kernel> box_kernels(Index source_size, Index result_size) {
    // Lengths are in source texels.
    const double scale = static_cast<double>(source_size) / result_size;
    const double radius = std::max(scale, 1.0) / 2;
    std::vector<Kernel> kernels(result_size);
    for (Index texel = 0; texel < result_size; ++texel) {
        const double center = (texel + 0.5) * scale;
        const double low = std::max(center - radius, 0.0);
        const double high = std::min<double>(center + radius, source_size);
        for (auto source = static_cast<Index>(low); source < high; ++source) {
            const double overlap = std::min(source + 1.0, high) - std::max<double>(source, low);
            kernels[texel].push_back({.source = source, .weight = static_cast<float>(overlap / (high - low))});
        }
    }
    return kernels;
}

Texel filter_texel(const Image& image, const Kernel& rows, const Kernel& columns, const TransferTables& transfer) {
    // Added to each alpha, so that an area that is wholly transparent still has a colour.
    constexpr float alpha_bias = 0.01F;

    Vec4 color(0); // W sums the weights.
    float alpha = 0;
    for (const Tap& row : rows) {
        for (const Tap& column : columns) {
            const Texel& texel = image.at(column.source, row.source);
            const float weight = row.weight * column.weight;
            const float opacity = texel[3];
            color += Vec4(transfer.to_linear(texel), 1) * (weight * (opacity + alpha_bias));
            alpha += weight * opacity;
        }
    }
    color /= color.w;
    return {transfer.to_byte(color.r), transfer.to_byte(color.g), transfer.to_byte(color.b),
            static_cast<std::uint8_t>(std::lrint(alpha))};
}

} // namespace

Image resample(const Image& image, Index width, Index height, TexelKind kind) {
    const bool srgb = kind == TexelKind::color;
    MESHC_ASSERT(!image.texels.empty() && width > 0 && height > 0);
    static const TransferTables linear_tables(false);
    static const TransferTables srgb_tables(true);
    const TransferTables& transfer = srgb ? srgb_tables : linear_tables;
    const std::vector<Kernel> columns = box_kernels(image.width, width);
    const std::vector<Kernel> rows = box_kernels(image.height, height);

    Image result(width, height);
    parallel_for(result.texels.size(), [&](Index index) {
        result.texels[index] = filter_texel(image, rows[index / width], columns[index % width], transfer);
    });
    return result;
}

} // namespace meshc
