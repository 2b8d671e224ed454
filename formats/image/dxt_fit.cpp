// The endpoints start at the ends of a block's principal axis. Then two things alternate: each texel takes the nearest
// step between the endpoints, and the endpoints are fitted to those steps by least squares.
//
// Every inner loop runs over the lanes and has no branch, so that compilers turn it into vector instructions. The work
// for each texel is in 16-bit integers, of which SSE2 takes eight at a time. The work for each block is in floats, with
// only the operations that IEEE 754 rounds exactly, so the bytes are the same with or without vectors.
#include "formats/image/dxt_fit.h"

#include "formats/image/dxt_flat.h"

#include <cmath>

namespace meshc::dxt {
namespace {

using Shorts = Lanes<std::int16_t>;
using Floats = Lanes<float>;

constexpr unsigned color_channels = 3;
template <class T>
using Rgb = std::array<T, color_channels>;
template <class T>
using PerTexel = std::array<T, texels_per_block>;

/// Keeps a divisor above 0, and is too small to change one that is not.
constexpr float tiny = 1e-10F;

std::int16_t to_short(int value) {
    return static_cast<std::int16_t>(value);
}

std::int16_t truncate_to_short(float value) {
    return to_short(static_cast<int>(value));
}

/// All bits set for true, so that `&` selects.
std::int16_t mask_if(bool condition) {
    return to_short(-static_cast<int>(condition));
}

/// Unlike `std::min` and `std::max`, these return values and not references, which compilers vectorise more surely.
template <class T>
T lesser(T a, T b) {
    return a < b ? a : b;
}

template <class T>
T greater(T a, T b) {
    return a > b ? a : b;
}

/// The high half of the product.
std::int16_t multiply_high(std::int16_t a, std::int16_t b) {
    return to_short((a * b) >> 16);
}

/// The texels of a batch, less the mean of their block. Those that are left out of the fit are 0.
struct CenteredBlocks {
    PerTexel<Rgb<Shorts>> colors;
    PerTexel<Shorts> masks; ///< Set for the texels that count.
    Shorts count;
    Rgb<Shorts> mean; ///< Rounded.
    Rgb<Shorts> sum;  ///< Of `colors`: what the rounding of the mean leaves.
};

CenteredBlocks center_blocks(const BlockBatch& batch) {
    CenteredBlocks blocks;
    blocks.count = {};
    blocks.sum = {};
    for (unsigned texel = 0; texel < texels_per_block; ++texel) {
        for (Index lane = 0; lane < lane_count; ++lane) {
            const PackedTexel packed = batch[texel][lane];
            const std::int16_t mask = mask_if(texel_alpha(packed) != 0);
            blocks.masks[texel][lane] = mask;
            blocks.count[lane] = to_short(blocks.count[lane] - mask);
            for (unsigned channel = 0; channel < color_channels; ++channel) {
                const std::int16_t value = to_short(static_cast<int>(texel_channel(packed, channel)) & mask);
                blocks.colors[texel][channel][lane] = value;
                blocks.sum[channel][lane] = to_short(blocks.sum[channel][lane] + value);
            }
        }
    }
    for (unsigned channel = 0; channel < color_channels; ++channel) {
        Shorts& sum = blocks.sum[channel];
        Shorts& mean = blocks.mean[channel];
        for (Index lane = 0; lane < lane_count; ++lane) {
            mean[lane] = truncate_to_short(static_cast<float>(sum[lane]) / blocks.count[lane] + 0.5F);
            sum[lane] = to_short(sum[lane] - mean[lane] * blocks.count[lane]);
        }
        for (unsigned texel = 0; texel < texels_per_block; ++texel) {
            Shorts& values = blocks.colors[texel][channel];
            for (Index lane = 0; lane < lane_count; ++lane)
                values[lane] = to_short((values[lane] - mean[lane]) & blocks.masks[texel][lane]);
        }
    }
    return blocks;
}

/// A symmetric matrix, at any scale.
struct Covariance {
    Shorts rr, gg, bb, rg, rb, gb;
};

Covariance covariance_of(const CenteredBlocks& blocks) {
    Shorts largest;
    largest.fill(1);
    for (const auto& [red, green, blue] : blocks.colors) {
        for (Index lane = 0; lane < lane_count; ++lane) {
            const std::int16_t high = greater(greater(red[lane], green[lane]), blue[lane]);
            const std::int16_t low = lesser(lesser(red[lane], green[lane]), blue[lane]);
            largest[lane] = greater(largest[lane], greater(high, to_short(-low)));
        }
    }
    // Each block is scaled up as far as the sum of 16 products' high halves still fits.
    constexpr float scaled_largest = 11'000;
    Shorts scale;
    for (Index lane = 0; lane < lane_count; ++lane)
        scale[lane] = truncate_to_short(scaled_largest / largest[lane]);

    Covariance sums{};
    for (const auto& [red, green, blue] : blocks.colors) {
        for (Index lane = 0; lane < lane_count; ++lane) {
            const std::int16_t r = to_short(red[lane] * scale[lane]);
            const std::int16_t g = to_short(green[lane] * scale[lane]);
            const std::int16_t b = to_short(blue[lane] * scale[lane]);
            sums.rr[lane] = to_short(sums.rr[lane] + multiply_high(r, r));
            sums.gg[lane] = to_short(sums.gg[lane] + multiply_high(g, g));
            sums.bb[lane] = to_short(sums.bb[lane] + multiply_high(b, b));
            sums.rg[lane] = to_short(sums.rg[lane] + multiply_high(r, g));
            sums.rb[lane] = to_short(sums.rb[lane] + multiply_high(r, b));
            sums.gb[lane] = to_short(sums.gb[lane] + multiply_high(g, b));
        }
    }
    return sums;
}

/// Scales directions so that a dot product with a difference of two colours fits 16 bits.
Rgb<Shorts> to_short_axis(const Rgb<Floats>& direction) {
    constexpr float sum_of_magnitudes = 127;
    const auto& [red, green, blue] = direction;
    Rgb<Shorts> axis;
    for (Index lane = 0; lane < lane_count; ++lane) {
        const float length = std::abs(red[lane]) + std::abs(green[lane]) + std::abs(blue[lane]);
        const float scale = sum_of_magnitudes / (length + tiny);
        for (unsigned channel = 0; channel < color_channels; ++channel)
            axis[channel][lane] = truncate_to_short(direction[channel][lane] * scale);
    }
    return axis;
}

/// By power iteration, from the channel that varies most.
Rgb<Shorts> principal_axis(const Covariance& matrix) {
    constexpr int iterations = 4;
    Rgb<Floats> direction;
    auto& [red, green, blue] = direction;
    for (Index lane = 0; lane < lane_count; ++lane) {
        const std::int16_t most = greater(greater(matrix.rr[lane], matrix.gg[lane]), matrix.bb[lane]);
        const std::int16_t is_green = mask_if(matrix.gg[lane] == most);
        const std::int16_t is_red = to_short(mask_if(matrix.rr[lane] == most) & ~is_green);
        red[lane] = static_cast<float>(is_red & 1);
        green[lane] = static_cast<float>(is_green & 1);
        blue[lane] = 1 - red[lane] - green[lane];
    }
    for (int iteration = 0; iteration < iterations; ++iteration) {
        for (Index lane = 0; lane < lane_count; ++lane) {
            const float r = red[lane];
            const float g = green[lane];
            const float b = blue[lane];
            red[lane] = r * matrix.rr[lane] + g * matrix.rg[lane] + b * matrix.rb[lane];
            green[lane] = r * matrix.rg[lane] + g * matrix.gg[lane] + b * matrix.gb[lane];
            blue[lane] = r * matrix.rb[lane] + g * matrix.gb[lane] + b * matrix.bb[lane];
        }
    }
    return to_short_axis(direction);
}

/// Each texel's position along its block's axis.
PerTexel<Shorts> project(const CenteredBlocks& blocks, const Rgb<Shorts>& axis) {
    PerTexel<Shorts> positions;
    for (unsigned texel = 0; texel < texels_per_block; ++texel) {
        const auto& [red, green, blue] = blocks.colors[texel];
        for (Index lane = 0; lane < lane_count; ++lane)
            positions[texel][lane] =
                to_short(red[lane] * axis[0][lane] + green[lane] * axis[1][lane] + blue[lane] * axis[2][lane]);
    }
    return positions;
}

/// The positions above which a texel takes steps 1, 2 and 3.
using Thresholds = std::array<Shorts, 3>;

PerTexel<Shorts> steps_at(const PerTexel<Shorts>& positions, const Thresholds& thresholds,
                          const CenteredBlocks& blocks) {
    PerTexel<Shorts> steps;
    for (unsigned texel = 0; texel < texels_per_block; ++texel) {
        for (Index lane = 0; lane < lane_count; ++lane) {
            const std::int16_t position = positions[texel][lane];
            const int step = -mask_if(position > thresholds[0][lane]) - mask_if(position > thresholds[1][lane]) -
                             mask_if(position > thresholds[2][lane]);
            steps[texel][lane] = to_short(step & blocks.masks[texel][lane]);
        }
    }
    return steps;
}

/// One channel of each block's endpoints, as the bytes that they decode to.
struct ChannelEndpoints {
    Shorts first;
    Shorts last;
};
using Endpoints = Rgb<ChannelEndpoints>;

/// An error is a sum of squares over the block, less the one that its rounded mean would give.
struct ChannelFit {
    ChannelEndpoints endpoints;
    Floats error;
};
struct EndpointFit {
    Endpoints endpoints;
    Floats error;
};

/// As `interpolate`, with a multiplication in place of the division.
Rgb<Shorts> palette_color(const Endpoints& endpoints, unsigned step, unsigned steps) {
    const std::int16_t reciprocal = steps == 3 ? 10923 : 16384; // In 32768ths, rounded up.
    const auto last_weight = static_cast<std::int16_t>(2 * step);
    const auto first_weight = static_cast<std::int16_t>(2 * (steps - step));
    Rgb<Shorts> color;
    for (unsigned channel = 0; channel < color_channels; ++channel) {
        const ChannelEndpoints& ends = endpoints[channel];
        for (Index lane = 0; lane < lane_count; ++lane) {
            const std::int16_t sum = to_short(ends.first[lane] * first_weight + ends.last[lane] * last_weight);
            color[channel][lane] = multiply_high(sum, reciprocal);
        }
    }
    return color;
}

/// Gives each texel the step that is nearest to it.
PerTexel<Shorts> steps_between(const CenteredBlocks& blocks, const Endpoints& endpoints, unsigned steps) {
    Rgb<Floats> direction;
    for (unsigned channel = 0; channel < color_channels; ++channel)
        for (Index lane = 0; lane < lane_count; ++lane)
            direction[channel][lane] = to_short(endpoints[channel].last[lane] - endpoints[channel].first[lane]);
    const Rgb<Shorts> axis = to_short_axis(direction);
    std::array<Shorts, 4> palette{};
    for (unsigned step = 0; step <= steps; ++step) {
        const Rgb<Shorts> color = palette_color(endpoints, step, steps);
        for (unsigned channel = 0; channel < color_channels; ++channel)
            for (Index lane = 0; lane < lane_count; ++lane)
                palette[step][lane] = to_short(
                    palette[step][lane] + (color[channel][lane] - blocks.mean[channel][lane]) * axis[channel][lane]);
    }
    Thresholds thresholds;
    thresholds.back().fill(INT16_MAX);
    for (unsigned step = 0; step < steps; ++step)
        for (Index lane = 0; lane < lane_count; ++lane)
            thresholds[step][lane] = to_short((palette[step][lane] >> 1) + (palette[step + 1][lane] >> 1));
    return steps_at(project(blocks, axis), thresholds, blocks);
}

/// A texel is `f * first + l * last`, where `l` is its step's share of the way, and `f` is the rest. These are the sums
/// over a block that least squares needs; `c` is a channel of the centred colour.
struct NormalEquations {
    Floats ff, fl, ll;
    Rgb<Floats> fc, lc;
    Floats inverse_determinant;
    Floats inverse_ll;
};

NormalEquations normal_equations(const CenteredBlocks& blocks, const PerTexel<Shorts>& texel_steps, unsigned steps) {
    Shorts step_sum{};
    Shorts square_sum{};
    Rgb<Shorts> product_sum{};
    for (unsigned texel = 0; texel < texels_per_block; ++texel) {
        for (Index lane = 0; lane < lane_count; ++lane) {
            const std::int16_t step = texel_steps[texel][lane];
            step_sum[lane] = to_short(step_sum[lane] + step);
            square_sum[lane] = to_short(square_sum[lane] + step * step);
            for (unsigned channel = 0; channel < color_channels; ++channel)
                product_sum[channel][lane] =
                    to_short(product_sum[channel][lane] + step * blocks.colors[texel][channel][lane]);
        }
    }
    // If all texels have one step, the equations have no single solution. This pulls the endpoints to the mean then.
    constexpr float damping = 1e-3F;
    const float share = 1 / static_cast<float>(steps);
    NormalEquations sums;
    for (Index lane = 0; lane < lane_count; ++lane) {
        const float l = share * step_sum[lane];
        sums.ll[lane] = share * share * square_sum[lane];
        sums.fl[lane] = l - sums.ll[lane];
        sums.ff[lane] = blocks.count[lane] - l - sums.fl[lane];
        const float determinant = sums.ff[lane] * sums.ll[lane] - sums.fl[lane] * sums.fl[lane];
        sums.inverse_determinant[lane] = 1 / (determinant + damping);
        sums.inverse_ll[lane] = 1 / (sums.ll[lane] + damping);
        for (unsigned channel = 0; channel < color_channels; ++channel) {
            sums.lc[channel][lane] = share * product_sum[channel][lane];
            sums.fc[channel][lane] = blocks.sum[channel][lane] - sums.lc[channel][lane];
        }
    }
    return sums;
}

/// Rounds to the bytes that an endpoint's channel of 5 or 6 bits can have.
class EndpointRounder {
public:
    explicit EndpointRounder(unsigned bits)
        : max_level_(to_short((1 << bits) - 1)), levels_per_byte_(static_cast<float>(max_level_) / 255),
          widening_(to_short(((1 << bits) + 1) << (12 - 2 * bits))) {}

    /// Each `value` must be within 100,000 of 0.
    std::int16_t down(float value) const { return byte_of(truncate_to_short(value * levels_per_byte_)); }
    std::int16_t up(float value) const { return byte_of(to_short(truncate_to_short(value * levels_per_byte_) + 1)); }
    std::int16_t nearest(float value) const { return byte_of(truncate_to_short(value * levels_per_byte_ + 0.5F)); }

private:
    std::int16_t byte_of(std::int16_t level) const {
        const std::int16_t clamped = lesser(greater(level, to_short(0)), max_level_);
        return to_short(to_short(clamped * widening_) >> 4);
    }

    std::int16_t max_level_;
    float levels_per_byte_;
    std::int16_t widening_; ///< `widen_to_byte` as a factor, in sixteenths.
};

/// The first guess: the endpoints span the texels along their principal axis.
Endpoints span_principal_axis(const CenteredBlocks& blocks) {
    const Rgb<Shorts> axis = principal_axis(covariance_of(blocks));
    Shorts low{};
    Shorts high{};
    for (const Shorts& positions : project(blocks, axis)) {
        for (Index lane = 0; lane < lane_count; ++lane) {
            low[lane] = lesser(low[lane], positions[lane]);
            high[lane] = greater(high[lane], positions[lane]);
        }
    }
    Floats scale;
    const auto& [red, green, blue] = axis;
    for (Index lane = 0; lane < lane_count; ++lane) {
        const float squared_length =
            to_short(red[lane] * red[lane] + green[lane] * green[lane] + blue[lane] * blue[lane]);
        scale[lane] = 1 / (squared_length + tiny);
    }
    Endpoints endpoints;
    for (unsigned channel = 0; channel < color_channels; ++channel) {
        const EndpointRounder rounder(endpoint_bits[channel]);
        for (Index lane = 0; lane < lane_count; ++lane) {
            const float mean = blocks.mean[channel][lane];
            const float slope = axis[channel][lane] * scale[lane];
            endpoints[channel].first[lane] = rounder.nearest(mean + slope * low[lane]);
            endpoints[channel].last[lane] = rounder.nearest(mean + slope * high[lane]);
        }
    }
    return endpoints;
}

/// `chosen` where the mask is set, and `other` elsewhere.
std::int16_t blend_by_mask(std::int16_t mask, std::int16_t chosen, std::int16_t other) {
    return to_short((chosen & mask) | (other & ~mask));
}

/// Tries the first endpoint rounded both ways. The last is fitted to each, which makes up for some of the rounding.
ChannelFit fit_channel(const CenteredBlocks& blocks, const NormalEquations& sums, unsigned channel) {
    const EndpointRounder rounder(endpoint_bits[channel]);
    ChannelFit fit;
    for (Index lane = 0; lane < lane_count; ++lane) {
        const float ff = sums.ff[lane];
        const float fl = sums.fl[lane];
        const float ll = sums.ll[lane];
        const float fc = sums.fc[channel][lane];
        const float lc = sums.lc[channel][lane];
        const float mean = blocks.mean[channel][lane];
        const auto last_for = [&](float first) {
            return rounder.nearest(mean + (lc - fl * first) * sums.inverse_ll[lane]);
        };
        const auto error_of = [&](float first, float last) {
            return first * (first * ff - 2 * fc) + last * (last * ll + 2 * (first * fl - lc));
        };

        const float exact_first = mean + (fc * ll - lc * fl) * sums.inverse_determinant[lane];
        const std::int16_t low_first = rounder.down(exact_first);
        const std::int16_t low_last = last_for(low_first - mean);
        const float low_error = error_of(low_first - mean, low_last - mean);
        const std::int16_t high_first = rounder.up(exact_first);
        const std::int16_t high_last = last_for(high_first - mean);
        const float high_error = error_of(high_first - mean, high_last - mean);

        const std::int16_t is_high_better = mask_if(high_error < low_error);
        fit.endpoints.first[lane] = blend_by_mask(is_high_better, high_first, low_first);
        fit.endpoints.last[lane] = blend_by_mask(is_high_better, high_last, low_last);
        fit.error[lane] = lesser(high_error, low_error);
    }
    return fit;
}

/// The endpoints that best give the texels their colours at these steps.
EndpointFit fit_to_steps(const CenteredBlocks& blocks, const PerTexel<Shorts>& texel_steps, unsigned steps) {
    const NormalEquations sums = normal_equations(blocks, texel_steps, steps);
    EndpointFit fit;
    fit.error = {};
    for (unsigned channel = 0; channel < color_channels; ++channel) {
        const ChannelFit channel_fit = fit_channel(blocks, sums, channel);
        fit.endpoints[channel] = channel_fit.endpoints;
        for (Index lane = 0; lane < lane_count; ++lane)
            fit.error[lane] += channel_fit.error[lane];
    }
    return fit;
}

/// The endpoints that give every texel the block's mean. Where a block varies little, rounding makes other fits worse.
EndpointFit fit_to_mean(const CenteredBlocks& blocks, unsigned steps) {
    const FlatTable& table = flat_table(steps);
    EndpointFit fit;
    fit.error = {};
    for (unsigned channel = 0; channel < color_channels; ++channel) {
        Shorts values;
        for (Index lane = 0; lane < lane_count; ++lane) {
            const FlatEndpoints& flat = table[channel][static_cast<std::size_t>(blocks.mean[channel][lane])];
            fit.endpoints[channel].first[lane] = flat.first;
            fit.endpoints[channel].last[lane] = flat.second;
            values[lane] = flat.value;
        }
        for (Index lane = 0; lane < lane_count; ++lane) {
            const int offset = values[lane] - blocks.mean[channel][lane];
            fit.error[lane] += to_short(offset * (offset * blocks.count[lane] - 2 * blocks.sum[channel][lane]));
        }
    }
    return fit;
}

/// Takes `other` in the lanes where it has less error.
void keep_better(const EndpointFit& other, EndpointFit& best) {
    Shorts is_better;
    for (Index lane = 0; lane < lane_count; ++lane) {
        is_better[lane] = mask_if(other.error[lane] < best.error[lane]);
        best.error[lane] = lesser(other.error[lane], best.error[lane]);
    }
    for (unsigned channel = 0; channel < color_channels; ++channel) {
        const ChannelEndpoints& from = other.endpoints[channel];
        ChannelEndpoints& to = best.endpoints[channel];
        for (Index lane = 0; lane < lane_count; ++lane) {
            to.first[lane] = blend_by_mask(is_better[lane], from.first[lane], to.first[lane]);
            to.last[lane] = blend_by_mask(is_better[lane], from.last[lane], to.last[lane]);
        }
    }
}

Lanes<ColorLine> pack_lines(const Endpoints& endpoints, const PerTexel<Shorts>& texel_steps) {
    constexpr unsigned half_block = texels_per_block / 2;
    Lanes<std::uint16_t> top{};
    Lanes<std::uint16_t> bottom{};
    for (unsigned texel = half_block; texel-- > 0;) {
        for (Index lane = 0; lane < lane_count; ++lane) {
            top[lane] = static_cast<std::uint16_t>((top[lane] << color_index_bits) | texel_steps[texel][lane]);
            bottom[lane] =
                static_cast<std::uint16_t>((bottom[lane] << color_index_bits) | texel_steps[half_block + texel][lane]);
        }
    }
    Lanes<ColorLine> lines;
    const auto& [red, green, blue] = endpoints;
    for (Index lane = 0; lane < lane_count; ++lane) {
        lines[lane].first = pack_endpoint(red.first[lane], green.first[lane], blue.first[lane]);
        lines[lane].last = pack_endpoint(red.last[lane], green.last[lane], blue.last[lane]);
        lines[lane].steps = top[lane] | (std::uint32_t{bottom[lane]} << 16);
    }
    return lines;
}

} // namespace

Lanes<ColorLine> fit_color_lines(const BlockBatch& batch, unsigned steps) {
    constexpr int rounds = 2;
    const CenteredBlocks blocks = center_blocks(batch);
    EndpointFit best = fit_to_mean(blocks, steps);
    PerTexel<Shorts> texel_steps = steps_between(blocks, span_principal_axis(blocks), steps);
    for (int round = 0; round < rounds; ++round) {
        keep_better(fit_to_steps(blocks, texel_steps, steps), best);
        texel_steps = steps_between(blocks, best.endpoints, steps);
    }
    return pack_lines(best.endpoints, texel_steps);
}

} // namespace meshc::dxt
