// Walks the Huffman codes of a JPEG scan, as ITU-T T.81 annexes F and G define them, without making a picture.
#pragma once

#include "formats/support/array.h"

#include <array>
#include <optional>
#include <string_view>

namespace meshc {

inline constexpr std::size_t jpeg_max_components = 4;
inline constexpr unsigned jpeg_last_coefficient = 63;

class JpegHuffmanTable {
public:
    static constexpr unsigned max_code_bits = 16;

    struct Code {
        std::uint8_t length = 0; ///< 0 if there is no such code.
        std::uint8_t symbol = 0;
    };

    JpegHuffmanTable() = default;
    /// `counts` has the number of codes of each length from 1 to 16, and `symbols` one byte for each code.
    JpegHuffmanTable(std::string_view counts, std::string_view symbols);

    bool is_defined() const { return !symbols_.empty(); }
    /// The code that starts these 16 bits.
    Code find(unsigned bits) const;

private:
    static constexpr unsigned quick_bits = 9;

    std::string_view counts_;
    std::string_view symbols_;
    std::array<Code, 1U << quick_bits> quick_{}; ///< The short codes, by the first bits.
};

struct JpegScanComponent {
    const JpegHuffmanTable* dc_table = nullptr;
    const JpegHuffmanTable* ac_table = nullptr;
    unsigned blocks_per_unit = 1;
    /// For each block, a bit for each coefficient that is not 0 so far. Only progressive scans of AC use it.
    std::span<std::uint64_t> nonzero{};
};

struct JpegScan {
    std::vector<JpegScanComponent> components{}; ///< One to four.
    bool is_progressive = false;
    bool is_refinement = false; ///< It adds one bit to coefficients that an earlier scan began.
    unsigned first_coefficient = 0;
    unsigned last_coefficient = jpeg_last_coefficient;
};

/// Walks the minimum coded units from `first_unit` up to `end_unit`, which `data` must hold with no marker among them.
/// Returns how many bytes they take, or nothing if a code is not valid or `data` ends too soon.
std::optional<std::size_t> walk_jpeg_units(const JpegScan& scan, std::size_t first_unit, std::size_t end_unit,
                                           std::string_view data);

} // namespace meshc
