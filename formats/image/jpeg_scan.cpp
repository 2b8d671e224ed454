#include "formats/image/jpeg_scan.h"

#include "formats/image/decoding.h"

#include <algorithm>

namespace meshc {
namespace {

/// With 8-bit samples, no coefficient or difference of two has more bits.
constexpr unsigned jpeg_max_value_bits = 11;
/// With a size of 0, this run means sixteen zeros. A shorter one ends the block.
constexpr unsigned jpeg_longest_run = 15;

/// Reads bits from the highest down. A byte of 0xFF is followed by a 0 that is not data. Past the end it gives zeros.
class JpegBits {
public:
    explicit JpegBits(std::string_view data) : data_(data) {}

    /// Up to 16 bits.
    unsigned take(unsigned count) {
        const unsigned bits = peek() >> (JpegHuffmanTable::max_code_bits - count);
        count_ -= count;
        return bits;
    }

    unsigned take_symbol(const JpegHuffmanTable& table) {
        const JpegHuffmanTable::Code code = table.find(peek());
        if (code.length == 0)
            set_invalid();
        count_ -= code.length;
        return code.symbol;
    }

    void set_invalid() { is_invalid_ = true; }

    /// Whether a code was not valid, or a bit past the end was taken.
    bool has_failed() const { return is_invalid_ || position_ > data_.size() + count_ / 8; }

    /// Counts a byte that is partly read.
    std::size_t bytes_used() const {
        std::size_t used = position_;
        for (unsigned unread = count_ / 8; unread > 0; --unread) {
            const bool is_stuffed = used >= 2 && used <= data_.size() && data_[used - 2] == '\xFF';
            used -= is_stuffed ? 2 : 1;
        }
        return used;
    }

private:
    /// The next 16 bits.
    unsigned peek() {
        if (count_ < JpegHuffmanTable::max_code_bits)
            refill();
        return static_cast<std::uint16_t>(buffer_ >> (count_ - JpegHuffmanTable::max_code_bits));
    }

    void refill() {
        for (; count_ <= 48; count_ += 8) {
            const std::uint8_t byte = position_ < data_.size() ? static_cast<std::uint8_t>(data_[position_]) : 0;
            position_ += byte == 0xFF ? 2 : 1;
            buffer_ = buffer_ << 8 | byte;
        }
    }

    std::string_view data_;
    std::size_t position_ = 0;
    std::uint64_t buffer_ = 0;
    unsigned count_ = 0; ///< The unread bits are the lowest of the buffer.
    bool is_invalid_ = false;
};

class JpegBlockWalker {
public:
    JpegBlockWalker(const JpegScan& scan, std::string_view data) : scan_(scan), bits_(data) {}

    const JpegBits& bits() const { return bits_; }

    void walk_block(std::size_t member, std::size_t unit) {
        const JpegScanComponent& component = scan_.components[member];
        if (scan_.first_coefficient == 0)
            walk_dc(*component.dc_table, dc_values_[member]);
        if (scan_.last_coefficient == 0)
            return;
        if (scan_.is_refinement) {
            refine_ac(*component.ac_table, component.nonzero[unit]);
            return;
        }
        const std::uint64_t nonzero = walk_ac(*component.ac_table);
        if (scan_.is_progressive)
            component.nonzero[unit] |= nonzero;
    }

private:
    /// An AC symbol: so many zeros, and then a value of so many bits.
    struct RunAndSize {
        unsigned run;
        unsigned size;

        bool ends_block() const { return size == 0 && run < jpeg_longest_run; }
    };

    RunAndSize take_run_and_size(const JpegHuffmanTable& table) {
        const unsigned symbol = bits_.take_symbol(table);
        return {.run = symbol / 16, .size = symbol % 16};
    }

    /// In a progressive scan, the symbol that ends a block can end many after it as well.
    unsigned take_ended_blocks(unsigned run) { return (1U << run) + bits_.take(run); }

    /// A value whose first bit is 0 is negative.
    int take_value(unsigned size) {
        if (size > jpeg_max_value_bits) {
            bits_.set_invalid();
            return 0;
        }
        const auto value = static_cast<int>(bits_.take(size));
        const int count = 1 << size;
        return value < count / 2 ? value - (count - 1) : value;
    }

    /// The scan holds the difference from the component's last block.
    void walk_dc(const JpegHuffmanTable& table, int& value) {
        if (scan_.is_refinement) {
            bits_.take(1);
            return;
        }
        value += take_value(bits_.take_symbol(table));
        if (std::abs(value) >= 1 << jpeg_max_value_bits)
            bits_.set_invalid();
    }

    /// Returns a bit for each coefficient that has a value.
    std::uint64_t walk_ac(const JpegHuffmanTable& table) {
        if (ended_blocks_ > 0) {
            --ended_blocks_;
            return 0;
        }
        std::uint64_t nonzero = 0;
        for (unsigned at = std::max(scan_.first_coefficient, 1U); at <= scan_.last_coefficient; ++at) {
            const RunAndSize symbol = take_run_and_size(table);
            if (symbol.ends_block()) {
                if (scan_.is_progressive)
                    ended_blocks_ = take_ended_blocks(symbol.run) - 1;
                break;
            }
            at += symbol.run;
            if (symbol.size == 0)
                continue;
            if (at > scan_.last_coefficient) {
                bits_.set_invalid();
                break;
            }
            take_value(symbol.size);
            nonzero |= std::uint64_t{1} << at;
        }
        return nonzero;
    }

    /// Passes `zero_count` zero coefficients, and returns the place of the next. Each other one has a correction bit.
    unsigned pass_zeros(unsigned at, unsigned zero_count, std::uint64_t nonzero) {
        for (; at <= scan_.last_coefficient; ++at) {
            if ((nonzero >> at & 1) != 0)
                bits_.take(1);
            else if (zero_count-- == 0)
                break;
        }
        return at;
    }

    void refine_ac(const JpegHuffmanTable& table, std::uint64_t& nonzero) {
        unsigned at = scan_.first_coefficient;
        for (; ended_blocks_ == 0 && at <= scan_.last_coefficient; ++at) {
            const RunAndSize symbol = take_run_and_size(table);
            if (symbol.ends_block()) {
                ended_blocks_ = take_ended_blocks(symbol.run);
                break;
            }
            bits_.take(symbol.size); // The sign of a new coefficient.
            at = pass_zeros(at, symbol.run, nonzero);
            if (symbol.size == 0)
                continue;
            if (symbol.size > 1 || at > scan_.last_coefficient) {
                bits_.set_invalid();
                break;
            }
            nonzero |= std::uint64_t{1} << at;
        }
        if (ended_blocks_ > 0) {
            pass_zeros(at, jpeg_last_coefficient, nonzero);
            --ended_blocks_;
        }
    }

    const JpegScan& scan_;
    JpegBits bits_;
    std::array<int, jpeg_max_components> dc_values_{};
    unsigned ended_blocks_ = 0; ///< How many of the next blocks have no new coefficient.
};

} // namespace

JpegHuffmanTable::JpegHuffmanTable(std::string_view counts, std::string_view symbols)
    : counts_(counts), symbols_(symbols) {
    unsigned code = 0;
    std::size_t next_symbol = 0;
    for (std::uint8_t length = 1; length <= max_code_bits; ++length) {
        const unsigned end = code + static_cast<std::uint8_t>(counts[length - 1]);
        if (end > 1U << length)
            reject_damaged_image("JPEG", "a Huffman table is not valid");
        for (; length <= quick_bits && code < end; ++code) {
            const Code entry{.length = length, .symbol = static_cast<std::uint8_t>(symbols[next_symbol++])};
            const unsigned spare_bits = quick_bits - length;
            std::fill_n(&quick_[code << spare_bits], 1U << spare_bits, entry);
        }
        code = 2 * end;
    }
}

JpegHuffmanTable::Code JpegHuffmanTable::find(unsigned bits) const {
    if (const Code quick = quick_[bits >> (max_code_bits - quick_bits)]; quick.length != 0)
        return quick;
    unsigned first_code = 0;
    std::size_t first_symbol = 0;
    for (std::uint8_t length = 1; length <= max_code_bits; ++length) {
        const unsigned count = static_cast<std::uint8_t>(counts_[length - 1]);
        const unsigned rank = (bits >> (max_code_bits - length)) - first_code;
        if (rank < count)
            return {.length = length, .symbol = static_cast<std::uint8_t>(symbols_[first_symbol + rank])};
        first_code = 2 * (first_code + count);
        first_symbol += count;
    }
    return {};
}

std::optional<std::size_t> walk_jpeg_units(const JpegScan& scan, std::size_t first_unit, std::size_t end_unit,
                                           std::string_view data) {
    JpegBlockWalker walker(scan, data);
    for (std::size_t unit = first_unit; unit < end_unit; ++unit) {
        for (std::size_t member = 0; member < scan.components.size(); ++member)
            for (unsigned block = 0; block < scan.components[member].blocks_per_unit; ++block)
                walker.walk_block(member, unit);
        if (walker.bits().has_failed())
            return std::nullopt;
    }
    return walker.bits().bytes_used();
}

} // namespace meshc
