// Rows are cut into runs of 32 texels, with a bit for each. One shift then tests a neighbour of every texel of a run,
// and runs that are wholly visible, or far from anything visible, cost almost nothing.
#include "formats/image/bleed.h"

#include "formats/image/alpha.h"
#include "formats/image/dxt_block.h"
#include "formats/image/row_tasks.h"

#include <algorithm>
#include <bit>

namespace meshc {
namespace {

/// In texels along each axis. From any texel, it covers the rest of a DXT block.
constexpr int bleed_reach = dxt::block_side - 1;
constexpr int bleed_span = 2 * bleed_reach + 1;
constexpr Index run_length = 32;

/// A bit for each texel of a run, the leftmost lowest.
using RunBits = std::uint32_t;
/// The same for a run with `bleed_reach` more texels on each side.
using WindowBits = std::uint64_t;

struct BleedOffset {
    int x;
    int y;
};

/// Every offset within reach, nearest first.
std::vector<BleedOffset> make_bleed_offsets() {
    std::vector<BleedOffset> offsets;
    for (int y = -bleed_reach; y <= bleed_reach; ++y)
        for (int x = -bleed_reach; x <= bleed_reach; ++x)
            if (x != 0 || y != 0)
                offsets.push_back({x, y});
    std::stable_sort(offsets.begin(), offsets.end(),
                     [](BleedOffset a, BleedOffset b) { return a.x * a.x + a.y * a.y < b.x * b.x + b.y * b.y; });
    return offsets;
}

/// `position + offset` along a side that repeats.
Index wrap_position(Index position, int offset, Index size) {
    const Index moved = position + static_cast<Index>(offset);
    return moved < size ? moved : (moved + bleed_reach * size) % size;
}

WindowBits lowest_bits(Index count) {
    return (WindowBits{1} << count) - 1;
}

/// The part of a run that is in the DXT block that starts at `column`.
RunBits block_bits(Index column) {
    return static_cast<RunBits>(lowest_bits(dxt::block_side) << column);
}

Index lowest_set_bit(RunBits bits) {
    return static_cast<Index>(std::countr_zero(bits));
}

RunBits visible_bits(const Texel* texels, Index count) {
    // No alpha is less than the bits that all have, or more than those that any has. That settles most runs.
    PackedTexel in_all = packed_alpha_mask;
    PackedTexel in_any = 0;
    for (Index x = 0; x < count; ++x) {
        in_all &= load_texel(texels[x]);
        in_any |= load_texel(texels[x]);
    }
    if (texel_alpha(in_all) > max_clear_alpha)
        return static_cast<RunBits>(lowest_bits(count));
    if (texel_alpha(in_any) <= max_clear_alpha)
        return 0;
    RunBits bits = 0;
    for (Index x = count; x-- > 0;)
        bits = 2 * bits + (texels[x][3] > max_clear_alpha ? 1 : 0);
    return bits;
}

void set_color(PackedTexel color, Texel& texel) {
    store_texel((color & packed_color_mask) | (load_texel(texel) & packed_alpha_mask), texel);
}

/// Which texels of an image are visible.
class VisibilityMap {
public:
    explicit VisibilityMap(const Image& image)
        : width_(image.width), runs_per_row_((image.width + run_length - 1) / run_length),
          runs_(std::size_t{runs_per_row_} * image.height) {
        parallel_rows(image.height, image.width, [&](Index begin, Index end) {
            for (Index y = begin; y < end; ++y)
                for (Index run = 0; run < runs_per_row_; ++run)
                    runs_[y * runs_per_row_ + run] = visible_bits(&image.at(run * run_length, y), length_of(run));
        });
    }

    Index runs_per_row() const { return runs_per_row_; }
    Index length_of(Index run) const { return std::min(run_length, width_ - run * run_length); }
    RunBits visible(Index run, Index y) const { return runs_[y * runs_per_row_ + run]; }
    RunBits clear(Index run, Index y) const {
        return static_cast<RunBits>(lowest_bits(length_of(run))) ^ visible(run, y);
    }

    bool has_clear() const {
        for (Index y = 0; y < runs_.size() / runs_per_row_; ++y)
            for (Index run = 0; run < runs_per_row_; ++run)
                if (clear(run, y) != 0)
                    return true;
        return false;
    }

    /// Nothing is visible past the ends of the row.
    WindowBits window(Index run, Index y) const {
        const WindowBits before = run > 0 ? visible(run - 1, y) : 0;
        const WindowBits after = run + 1 < runs_per_row_ ? visible(run + 1, y) : 0;
        const WindowBits from_run = visible(run, y) | ((after & lowest_bits(bleed_reach)) << run_length);
        return (before >> (run_length - bleed_reach)) | (from_run << bleed_reach);
    }

    /// The row repeats.
    WindowBits wrapped_window(Index run, Index y) const {
        WindowBits bits = window(run, y);
        const Index to_end = width_ - run * run_length;
        for (int step = 0; step < bleed_reach; ++step) {
            if (run == 0)
                bits |= bit_at(wrap_position(0, step - bleed_reach, width_), y) << step;
            if (to_end < run_length + bleed_reach)
                bits |= bit_at(wrap_position(0, step, width_), y) << (bleed_reach + to_end + static_cast<Index>(step));
        }
        return bits;
    }

private:
    WindowBits bit_at(Index x, Index y) const { return (visible(x / run_length, y) >> (x % run_length)) & 1; }

    Index width_;
    Index runs_per_row_;
    Array<RunBits> runs_;
};

/// About the mean of the visible texels, from a few of each row. Nothing if none is visible.
std::optional<PackedTexel> typical_visible_color(const Image& image, const VisibilityMap& map) {
    constexpr Index max_samples_per_row = 4; // More would wait for memory, and gain nothing.
    std::array<unsigned, 3> sums{};
    unsigned count = 0;
    for (Index y = 0; y < image.height; ++y) {
        Index samples = 0;
        for (Index run = 0; run < map.runs_per_row() && samples < max_samples_per_row; ++run) {
            if (map.visible(run, y) == 0)
                continue;
            const Texel& texel = image.at(run * run_length + lowest_set_bit(map.visible(run, y)), y);
            for (std::size_t channel = 0; channel < sums.size(); ++channel)
                sums[channel] += texel[channel];
            ++samples;
        }
        count += samples;
    }
    if (count == 0)
        return std::nullopt;
    return pack_texel(sums[0] / count, sums[1] / count, sums[2] / count, 0);
}

/// Writes only clear texels, and reads only visible ones outside the tile in hand, so tiles may be done in any order.
class Bleeder {
public:
    Bleeder(const VisibilityMap& map, PackedTexel background, Image& image)
        : map_(map), background_(background), image_(image) {}

    /// A tile is one run wide and one DXT block high.
    void bleed_tile(Index run, Index top) const {
        const Index height = std::min(dxt::block_side, image_.height - top);
        TileBits pending{};
        for (Index row = 0; row < height; ++row)
            pending[row] = map_.clear(run, top + row);
        if (is_empty(pending))
            return;
        copy_nearest(run, top, windows_around(run, top, false), pending);
        if (is_near_edge(run, top) && !is_empty(pending))
            copy_nearest(run, top, windows_around(run, top, true), pending);
        fill_flat(run, top, height, pending);
    }

private:
    using TileBits = std::array<RunBits, dxt::block_side>;
    /// From `bleed_reach` rows above a tile to as many below it.
    using TileWindows = std::array<WindowBits, dxt::block_side + 2 * bleed_reach>;

    static bool is_empty(const TileBits& bits) { return (bits[0] | bits[1] | bits[2] | bits[3]) == 0; }

    bool is_near_edge(Index run, Index top) const {
        const bool is_near_right = (run + 1) * run_length + bleed_reach > image_.width;
        const bool is_near_bottom = top + dxt::block_side + bleed_reach > image_.height;
        return run == 0 || top == 0 || is_near_right || is_near_bottom;
    }

    TileWindows windows_around(Index run, Index top, bool wraps) const {
        TileWindows windows{};
        for (Index row = 0; row < windows.size(); ++row) {
            const int offset = static_cast<int>(row) - bleed_reach;
            const Index y = top + static_cast<Index>(offset); // Above the image, this is very large.
            if (wraps)
                windows[row] = map_.wrapped_window(run, wrap_position(top, offset, image_.height));
            else if (y < image_.height)
                windows[row] = map_.window(run, y);
        }
        return windows;
    }

    /// The texels of a tile's row that have a visible one within reach.
    static RunBits within_reach(const TileWindows& windows, Index row) {
        WindowBits columns = 0;
        for (Index step = 0; step < bleed_span; ++step)
            columns |= windows[row + step];
        WindowBits near_visible = 0;
        for (Index step = 0; step < bleed_span; ++step)
            near_visible |= columns >> step;
        return static_cast<RunBits>(near_visible);
    }

    /// Takes the texels that it colours out of `pending`.
    void copy_nearest(Index run, Index top, const TileWindows& windows, TileBits& pending) const {
        for (Index row = 0; row < pending.size(); ++row) {
            RunBits wanted = pending[row] & within_reach(windows, row);
            pending[row] ^= wanted;
            for (auto offset = offsets_.begin(); wanted != 0; ++offset) {
                const WindowBits window = windows[row + static_cast<Index>(bleed_reach + offset->y)];
                const RunBits found = wanted & static_cast<RunBits>(window >> (bleed_reach + offset->x));
                if (found != 0)
                    copy_from(*offset, run, top + row, found);
                wanted ^= found;
            }
        }
    }

    void copy_from(BleedOffset offset, Index run, Index y, RunBits texels) const {
        const Index width = image_.width;
        const Texel* const source = &image_.at(0, wrap_position(y, offset.y, image_.height));
        Texel* const target = &image_.at(0, y);
        for (; texels != 0; texels &= texels - 1) {
            const Index x = run * run_length + lowest_set_bit(texels);
            set_color(load_texel(source[wrap_position(x, offset.x, width)]), target[x]);
        }
    }

    /// A colour that the DXT block at this column of the tile has already, so that it costs the block no precision.
    PackedTexel flat_color(Index run, Index top, Index height, const TileBits& pending, Index column) const {
        const RunBits in_block = block_bits(column) & static_cast<RunBits>(lowest_bits(map_.length_of(run)));
        for (Index row = 0; row < height; ++row) {
            const RunBits colored = in_block & ~pending[row];
            if (colored != 0)
                return load_texel(image_.at(run * run_length + lowest_set_bit(colored), top + row));
        }
        return background_;
    }

    /// Colours the texels that are out of reach.
    void fill_flat(Index run, Index top, Index height, const TileBits& pending) const {
        const Index left = run * run_length;
        if ((pending[0] & pending[1] & pending[2] & pending[3]) == ~RunBits{0}) {
            const PackedTexel color = background_;
            for (Index row = 0; row < height; ++row)
                for (Texel& texel : std::span<Texel, run_length>(&image_.at(left, top + row), run_length))
                    set_color(color, texel);
            return;
        }
        const RunBits in_any_row = pending[0] | pending[1] | pending[2] | pending[3];
        for (Index column = 0; column < run_length; column += dxt::block_side) {
            const RunBits in_block = block_bits(column);
            if ((in_any_row & in_block) == 0)
                continue;
            const PackedTexel color = flat_color(run, top, height, pending, column);
            for (Index row = 0; row < height; ++row) {
                Texel* const target = &image_.at(left, top + row);
                for (RunBits texels = pending[row] & in_block; texels != 0; texels &= texels - 1)
                    set_color(color, target[lowest_set_bit(texels)]);
            }
        }
    }

    const std::vector<BleedOffset> offsets_ = make_bleed_offsets();
    const VisibilityMap& map_;
    PackedTexel background_;
    Image& image_;
};

} // namespace

void bleed_colors(Image& image) {
    if (image.texels.empty())
        return;
    const VisibilityMap map(image);
    if (!map.has_clear())
        return;
    const std::optional<PackedTexel> background = typical_visible_color(image, map);
    if (!background)
        return;
    const Bleeder bleeder(map, *background, image);
    parallel_rows(dxt::blocks_along(image.height), image.width * dxt::block_side, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row)
            for (Index run = 0; run < map.runs_per_row(); ++run)
                bleeder.bleed_tile(run, row * dxt::block_side);
    });
}

} // namespace meshc
