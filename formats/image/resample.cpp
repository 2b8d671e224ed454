#include "formats/image/resample.h"

#include "formats/image/normal_map.h"
#include "formats/image/packed_texel.h"
#include "formats/image/row_tasks.h"
#include "formats/support/assert.h"
#include "formats/support/srgb.h"

#include <algorithm>

namespace meshc {
namespace {

/// Added to each alpha to give a texel's weight, so that an area that is wholly transparent still has a colour.
constexpr float alpha_weight_bias = 0.01F;

/// For a value that is not negative. Unlike `std::lrint`, it is inlined and vectorised everywhere.
unsigned round_positive(float value) {
    const float raised = value + 0.5F;
    return static_cast<unsigned>(static_cast<int>(raised));
}

/// Lookup tables between sRGB bytes and linear values from 0 to `max_step`.
class SrgbTables {
public:
    SrgbTables() {
        const auto decode = [](double byte) {
            const auto value = static_cast<float>(byte / 255);
            return (value < 1 ? srgb_to_linear(value) : value) * max_step;
        };
        unsigned step = 0;
        for (unsigned byte = 0; byte < linear_.size(); ++byte) {
            linear_[byte] = decode(byte);
            fixed_linear_[byte] = round_positive(linear_[byte] * fixed_one);
            // The linear values below the halfway point to the next byte round to this one.
            const float end = decode(byte + 0.5);
            while (step <= max_step && static_cast<float>(step) < end) {
                bytes_[step] = static_cast<std::uint8_t>(byte);
                ++step;
            }
        }
    }

    float to_linear(std::uint8_t byte) const { return linear_[byte]; }
    unsigned to_byte(unsigned linear) const { return bytes_[std::min(linear, max_step)]; }

    /// The mean of four bytes, taken in linear colour space.
    unsigned mean(std::uint8_t a, std::uint8_t b, std::uint8_t c, std::uint8_t d) const {
        const unsigned sum = fixed_linear_[a] + fixed_linear_[b] + fixed_linear_[c] + fixed_linear_[d];
        return bytes_[(sum + 2 * fixed_one) / (4 * fixed_one)];
    }

private:
    static constexpr unsigned max_step = 16383; ///< Makes a step finer than the darkest one of sRGB.
    static constexpr unsigned fixed_one = 256;

    std::array<float, 256> linear_{};
    std::array<unsigned, 256> fixed_linear_{}; ///< Times `fixed_one`.
    std::array<std::uint8_t, max_step + 1> bytes_{};
};

const SrgbTables& srgb_tables() {
    static const SrgbTables tables;
    return tables;
}

/// A texel in a form whose weighted sums are meaningful. For colour, that is linear red, green and blue times the
/// texel's weight, and then the weight.
struct LinearTexel {
    std::array<float, 4> channels{};

    /// `other` is a copy, so that compilers know it is not this texel and use one vector for the channels.
    void add(LinearTexel other, float weight) {
        for (std::size_t channel = 0; channel < channels.size(); ++channel)
            channels[channel] += other.channels[channel] * weight;
    }
};

LinearTexel color_to_linear(const Texel& texel, const SrgbTables& srgb) {
    const float weight = static_cast<float>(texel[3]) + alpha_weight_bias;
    return {{srgb.to_linear(texel[0]) * weight, srgb.to_linear(texel[1]) * weight, srgb.to_linear(texel[2]) * weight,
             weight}};
}

/// Linear red, green and blue, and alpha.
using RoundedColor = std::array<unsigned, 4>;

RoundedColor divide_by_weight(const LinearTexel& texel) {
    const auto [red, green, blue, weight] = texel.channels;
    const float scale = 1 / weight;
    return {round_positive(red * scale), round_positive(green * scale), round_positive(blue * scale),
            round_positive(weight - alpha_weight_bias)};
}

PackedTexel color_from_linear(const RoundedColor& texel, const SrgbTables& srgb) {
    return pack_texel(srgb.to_byte(texel[0]), srgb.to_byte(texel[1]), srgb.to_byte(texel[2]), std::min(texel[3], 255U));
}

LinearTexel data_to_linear(const Texel& texel) {
    LinearTexel linear;
    std::copy(texel.begin(), texel.end(), linear.channels.begin());
    return linear;
}

PackedTexel data_from_linear(const LinearTexel& texel) {
    const auto byte = [&texel](std::size_t channel) { return std::min(round_positive(texel.channels[channel]), 255U); };
    return pack_texel(byte(0), byte(1), byte(2), byte(3));
}

/// The mean of each channel of four texels. Halves round to even, so that a chain of mips does not drift upwards.
PackedTexel mean_of_data(PackedTexel a, PackedTexel b, PackedTexel c, PackedTexel d) {
    // Two channels are summed at once, with a spare byte above each for the carry.
    constexpr PackedTexel two_channels = pack_texel(255, 0, 255, 0);
    constexpr PackedTexel two_ones = pack_texel(1, 0, 1, 0);
    const auto two_means = [=](unsigned shift) {
        const PackedTexel sums = ((a >> shift) & two_channels) + ((b >> shift) & two_channels) +
                                 ((c >> shift) & two_channels) + ((d >> shift) & two_channels);
        const PackedTexel is_odd = (sums >> 2) & two_ones;
        return (((sums + two_ones + is_odd) >> 2) & two_channels) << shift;
    };
    return two_means(0) | two_means(8);
}

inline PackedTexel mean_of_colors(const Texel& a, const Texel& b, const Texel& c, const Texel& d,
                                  const SrgbTables& srgb) {
    const PackedTexel first = load_texel(a);
    const PackedTexel varying = (first ^ load_texel(b)) | (first ^ load_texel(c)) | (first ^ load_texel(d));
    if (varying == 0)
        return first;
    if (texel_alpha(varying) == 0) { // The weights are equal.
        const auto mean = [&](std::size_t channel) {
            return srgb.mean(a[channel], b[channel], c[channel], d[channel]);
        };
        return pack_texel(mean(0), mean(1), mean(2), texel_alpha(first));
    }
    LinearTexel sum;
    for (const Texel& texel : {a, b, c, d})
        sum.add(color_to_linear(texel, srgb), 0.25F);
    return color_from_linear(divide_by_weight(sum), srgb);
}

/// Each result texel covers `Columns` source texels, 1 or 2, of both rows. The rows may be the same.
template <std::size_t Columns>
void halve_row(const Texel* upper, const Texel* lower, bool is_color, std::span<Texel> out) {
    constexpr std::size_t last = Columns - 1;
    if (is_color) {
        const SrgbTables& srgb = srgb_tables();
        for (Texel& texel : out) {
            store_texel(mean_of_colors(upper[0], upper[last], lower[0], lower[last], srgb), texel);
            upper += Columns;
            lower += Columns;
        }
        return;
    }
    for (Texel& texel : out) {
        const PackedTexel mean =
            mean_of_data(load_texel(upper[0]), load_texel(upper[last]), load_texel(lower[0]), load_texel(lower[last]));
        store_texel(mean, texel);
        upper += Columns;
        lower += Columns;
    }
}

bool is_halved_or_kept(Index source_size, Index result_size) {
    return source_size == 2 * result_size || source_size == result_size;
}

/// Each side must be halved or kept.
void halve(const Image& image, bool is_color, Image& result) {
    const Index rows_per_result = image.height / result.height;
    parallel_rows(result.height, image.width, [&](Index begin, Index end) {
        for (Index y = begin; y < end; ++y) {
            const Texel* const upper = &image.at(0, y * rows_per_result);
            const Texel* const lower = &image.at(0, (y + 1) * rows_per_result - 1);
            const std::span<Texel> out(&result.at(0, y), result.width);
            if (image.width == result.width)
                halve_row<1>(upper, lower, is_color, out);
            else
                halve_row<2>(upper, lower, is_color, out);
        }
    });
}

/// For each texel along one axis of the result, the weights of `tap_count` neighbouring source texels. They sum to 1.
struct BoxKernels {
    Index tap_count = 0;
    std::vector<Index> first_sources;
    std::vector<float> weights;

    const float* weights_of(Index texel) const { return &weights[std::size_t{texel} * tap_count]; }
};

/// The box is as wide as a source texel or a result texel, whichever is wider.
BoxKernels box_kernels(Index source_size, Index result_size) {
    // Lengths are whole numbers, in units that make a source texel and a result texel even.
    const std::int64_t source_width = 2 * std::int64_t{result_size};
    const std::int64_t result_width = 2 * std::int64_t{source_size};
    const std::int64_t radius = std::max(source_width, result_width) / 2;
    const auto box_of = [=](Index texel) {
        const std::int64_t center = texel * result_width + result_width / 2;
        return std::pair(std::max<std::int64_t>(center - radius, 0),
                         std::min(center + radius, source_size * source_width));
    };

    BoxKernels kernels;
    for (Index texel = 0; texel < result_size; ++texel) {
        const auto [low, high] = box_of(texel);
        const auto taps = static_cast<Index>((high - 1) / source_width - low / source_width + 1);
        kernels.tap_count = std::max(kernels.tap_count, taps);
    }
    for (Index texel = 0; texel < result_size; ++texel) {
        const auto [low, high] = box_of(texel);
        const Index first = std::min(static_cast<Index>(low / source_width), source_size - kernels.tap_count);
        kernels.first_sources.push_back(first);
        for (Index source = first; source < first + kernels.tap_count; ++source) {
            const std::int64_t overlap =
                std::min((source + 1) * source_width, high) - std::max(source * source_width, low);
            kernels.weights.push_back(static_cast<float>(std::max<std::int64_t>(overlap, 0)) /
                                      static_cast<float>(high - low));
        }
    }
    return kernels;
}

/// The rows of a source, filtered to the width of the result. It keeps the last two, which the next row of the result
/// may need again.
class FilteredRows {
public:
    FilteredRows(const Image& image, bool is_color, const BoxKernels& columns)
        : image_(image), is_color_(is_color), columns_(columns), linear_(image.width) {}

    const std::vector<LinearTexel>& row(Index y) {
        Slot& slot = slots_[y % slots_.size()];
        if (slot.y != y) {
            slot.y = y;
            read_linear(y);
            slot.texels.resize(columns_.first_sources.size());
            if (columns_.tap_count == 2)
                filter<2>(slot.texels);
            else if (columns_.tap_count == 3)
                filter<3>(slot.texels);
            else
                filter<0>(slot.texels);
        }
        return slot.texels;
    }

private:
    struct Slot {
        Index y = no_index;
        std::vector<LinearTexel> texels;
    };

    void read_linear(Index y) {
        const Texel* const texels = &image_.at(0, y);
        const SrgbTables& srgb = srgb_tables();
        if (is_color_)
            std::transform(texels, texels + image_.width, linear_.begin(),
                           [&srgb](const Texel& texel) { return color_to_linear(texel, srgb); });
        else
            std::transform(texels, texels + image_.width, linear_.begin(), data_to_linear);
    }

    /// A `FixedTaps` of 0 stands for any count. The usual counts are much faster as constants.
    template <Index FixedTaps>
    void filter(std::span<LinearTexel> out) const {
        const Index taps = FixedTaps != 0 ? FixedTaps : columns_.tap_count;
        for (Index x = 0; x < out.size(); ++x) {
            const LinearTexel* const sources = &linear_[columns_.first_sources[x]];
            const float* const weights = columns_.weights_of(x);
            LinearTexel sum;
            for (Index tap = 0; tap < taps; ++tap)
                sum.add(sources[tap], weights[tap]);
            out[x] = sum;
        }
    }

    const Image& image_;
    bool is_color_;
    const BoxKernels& columns_;
    std::vector<LinearTexel> linear_;
    std::array<Slot, 2> slots_;
};

/// The arithmetic has a loop of its own, which is vectorised as the lookups cannot be.
void write_color_row(std::span<const LinearTexel> row, std::vector<RoundedColor>& scratch, Texel* out) {
    scratch.resize(row.size());
    std::transform(row.begin(), row.end(), scratch.begin(), divide_by_weight);
    const SrgbTables& srgb = srgb_tables();
    for (const RoundedColor& color : scratch)
        store_texel(color_from_linear(color, srgb), *out++);
}

void write_data_row(std::span<const LinearTexel> row, Texel* out) {
    for (const LinearTexel& texel : row)
        store_texel(data_from_linear(texel), *out++);
}

/// Filters along the rows, and then down the columns.
void filter_separably(const Image& image, bool is_color, Image& result) {
    const BoxKernels columns = box_kernels(image.width, result.width);
    const BoxKernels rows = box_kernels(image.height, result.height);
    parallel_rows(result.height, std::max(image.width, result.width), [&](Index begin, Index end) {
        FilteredRows source(image, is_color, columns);
        std::vector<LinearTexel> sums;
        std::vector<RoundedColor> scratch;
        for (Index y = begin; y < end; ++y) {
            sums.assign(result.width, {});
            for (Index tap = 0; tap < rows.tap_count; ++tap) {
                const float weight = rows.weights_of(y)[tap];
                if (weight == 0)
                    continue;
                const std::vector<LinearTexel>& row = source.row(rows.first_sources[y] + tap);
                for (std::size_t x = 0; x < sums.size(); ++x)
                    sums[x].add(row[x], weight);
            }
            if (is_color)
                write_color_row(sums, scratch, &result.at(0, y));
            else
                write_data_row(sums, &result.at(0, y));
        }
    });
}

/// The source texel under the centre of a result texel.
Index source_under_center(Index texel, Index source_size, Index result_size) {
    return static_cast<Index>((2 * std::uint64_t{texel} + 1) * source_size / (2 * std::uint64_t{result_size}));
}

} // namespace

Image resample(const Image& image, Index width, Index height, TexelKind kind) {
    MESHC_ASSERT(!image.texels.empty() && width > 0 && height > 0);
    const bool is_color = kind == TexelKind::color;
    Image result(width, height);
    if (is_halved_or_kept(image.width, width) && is_halved_or_kept(image.height, height))
        halve(image, is_color, result);
    else
        filter_separably(image, is_color, result);
    if (kind == TexelKind::normal)
        renormalize(result);
    return result;
}

Image resample_nearest(const Image& image, Index width, Index height) {
    MESHC_ASSERT(!image.texels.empty() && width > 0 && height > 0);
    std::vector<Index> columns(width);
    for (Index x = 0; x < width; ++x)
        columns[x] = source_under_center(x, image.width, width);
    Image result(width, height);
    for (Index y = 0; y < height; ++y) {
        const Texel* const source = &image.at(0, source_under_center(y, image.height, height));
        std::transform(columns.begin(), columns.end(), &result.at(0, y), [source](Index x) { return source[x]; });
    }
    return result;
}

} // namespace meshc
