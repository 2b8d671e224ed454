// stb decodes the texels. It fills a scan that ends early with zeros or unset memory, and stops at stray bytes that
// other readers skip. So it is given a copy of the file that holds only checked segments and whole scans.
#include "formats/image/jpeg.h"

#include "formats/image/decoding.h"
#include "formats/image/jpeg_scan.h"
#include "formats/image/stb.h"

#include <fmt/format.h>

#include <algorithm>

namespace meshc {
namespace {

using namespace std::string_view_literals;

/// The byte after 0xFF. The names are those of ITU-T T.81, table B.1.
namespace jpeg_marker {
constexpr unsigned tem = 0x01;
constexpr unsigned sof0 = 0xC0;
constexpr unsigned sof2 = 0xC2;
constexpr unsigned sof3 = 0xC3;
constexpr unsigned dht = 0xC4;
constexpr unsigned sof9 = 0xC9;
constexpr unsigned dac = 0xCC;
constexpr unsigned sof15 = 0xCF;
constexpr unsigned rst0 = 0xD0;
constexpr unsigned rst_count = 8;
constexpr unsigned soi = 0xD8;
constexpr unsigned eoi = 0xD9;
constexpr unsigned sos = 0xDA;
constexpr unsigned dqt = 0xDB;
constexpr unsigned dri = 0xDD;
constexpr unsigned dhp = 0xDE;
constexpr unsigned app0 = 0xE0;
constexpr unsigned app2 = 0xE2;
constexpr unsigned app14 = 0xEE;
constexpr unsigned sof55 = 0xF7; // Of T.87.
} // namespace jpeg_marker

constexpr std::size_t jpeg_table_count = 4;
constexpr unsigned jpeg_block_side = 8;

/// An APP14 segment which says that the channels are stored as they are.
constexpr std::string_view adobe_plain_segment = "Adobe\0\x64\0\0\0\0\0"sv;

struct JpegComponent {
    unsigned id = 0;
    unsigned columns = 0; ///< Its blocks across a minimum coded unit.
    unsigned rows = 0;
    unsigned quantization_table = 0;
    /// For each coefficient, how many low bits no scan has given yet. Empty before its first scan.
    std::array<std::optional<unsigned>, jpeg_last_coefficient + 1> missing_bits{};
    std::vector<std::uint64_t> nonzero{};
};

/// Many fields hold two numbers of four bits. The first is in the high bits.
std::pair<unsigned, unsigned> read_jpeg_pair(ImageBytes& bytes) {
    const unsigned byte = bytes.read<std::uint8_t>();
    return {byte / 16, byte % 16};
}

std::size_t units_to_cover(std::size_t size, std::size_t unit) {
    return (size + unit - 1) / unit;
}

[[noreturn]] void reject_jpeg_form(std::string_view form) {
    reject_image(fmt::format("it is a JPEG with {}, which meshc does not read; save it as PNG or baseline JPEG", form));
}

void reject_if_other_jpeg_process(unsigned marker) {
    using namespace jpeg_marker;
    if (marker == sof3 || marker == sof55)
        reject_jpeg_form("lossless coding");
    if (marker >= sof9 && marker <= sof15 && marker != dac)
        reject_jpeg_form("arithmetic coding");
    if (marker == dhp || (marker > dht && marker < sof9))
        reject_jpeg_form("hierarchical coding");
}

/// Where the compressed data at the start of `bytes` ends.
std::size_t find_jpeg_marker(std::string_view bytes) {
    std::size_t at = bytes.find('\xFF');
    while (at != std::string_view::npos && bytes.substr(at + 1).starts_with('\0'))
        at = bytes.find('\xFF', at + 2);
    return std::min(at, bytes.size());
}

class JpegChecker {
public:
    explicit JpegChecker(std::string_view file) : bytes_(file, std::endian::big) {}

    DecodedImage decode() {
        read_segments();
        const bool is_cmyk = components_.size() == 4;
        if (is_cmyk && !has_adobe_segment_)
            copy_segment(jpeg_marker::app14, adobe_plain_segment); // Or stb would take the channels for YCbCr.
        copy_marker(jpeg_marker::eoi);

        DecodedImage decoded{.image = decode_with_stb(copy_, "JPEG", std::size_t{width_} * height_)};
        if (is_cmyk && (has_profile_ || !has_adobe_segment_))
            add_caveat(decoded, "which is a CMYK JPEG; its colours are approximate, so save it as RGB");
        if (has_spare_data_)
            add_caveat(decoded, "which has more compressed data than its texels take; it may be damaged");
        return decoded;
    }

private:
    /// Skips any other bytes before it. Empty at the end of the file.
    std::optional<unsigned> next_marker() {
        bytes_.take(find_jpeg_marker(bytes_.rest()));
        const std::size_t at = bytes_.rest().find_first_not_of('\xFF');
        if (at == std::string_view::npos)
            return std::nullopt;
        bytes_.take(at);
        return bytes_.read<std::uint8_t>();
    }

    void copy_marker(unsigned marker) {
        copy_ += '\xFF';
        copy_ += static_cast<char>(marker);
    }

    void copy_segment(unsigned marker, std::string_view contents) {
        const std::size_t size = contents.size() + 2;
        copy_marker(marker);
        copy_ += static_cast<char>(size / 256);
        copy_ += static_cast<char>(size % 256);
        copy_ += contents;
    }

    void read_segments() {
        using namespace jpeg_marker;
        copy_marker(soi);
        std::optional<unsigned> marker = next_marker();
        for (; marker && *marker != eoi; marker = next_marker()) {
            const bool has_no_contents = *marker <= tem || (*marker >= rst0 && *marker <= soi);
            if (has_no_contents)
                continue;
            const unsigned size = bytes_.read<std::uint16_t>(); // It counts its own two bytes.
            if (size < 2)
                reject_damaged_image("JPEG", "a segment has no valid size");
            read_segment(*marker, bytes_.take(size - 2));
        }
        check_complete(marker.has_value());
    }

    /// A progressive file need not give every bit. So without an end marker, it is whole only if it does.
    void check_complete(bool has_end_marker) const {
        if (components_.empty())
            reject_short_image();
        for (const JpegComponent& component : components_) {
            const auto& missing = component.missing_bits;
            const bool has_every_bit =
                std::all_of(missing.begin(), missing.end(), [](auto bits) { return bits == 0U; });
            if (!missing[0] || (!has_end_marker && !has_every_bit))
                reject_short_image();
        }
    }

    void read_segment(unsigned marker, std::string_view contents) {
        using namespace jpeg_marker;
        reject_if_other_jpeg_process(marker);
        const bool is_frame = marker >= sof0 && marker <= sof2;
        const bool is_table = marker == dht || marker == dqt || marker == dri;
        const bool is_jfif = marker == app0 && contents.starts_with("JFIF");
        const bool is_adobe = marker == app14 && contents.starts_with("Adobe");
        has_adobe_segment_ = has_adobe_segment_ || is_adobe;
        has_profile_ = has_profile_ || (marker == app2 && contents.starts_with("ICC_PROFILE"));
        if (is_frame || is_table || is_jfif || is_adobe || marker == sos)
            copy_segment(marker, contents);

        ImageBytes fields(contents, std::endian::big);
        if (is_frame)
            read_frame(fields, marker == sof2);
        else if (marker == dht)
            read_huffman_tables(fields);
        else if (marker == dqt)
            read_quantization_tables(fields);
        else if (marker == dri)
            restart_interval_ = fields.read<std::uint16_t>();
        else if (marker == sos)
            read_scan(fields);
    }

    void read_frame(ImageBytes fields, bool is_progressive) {
        if (!components_.empty())
            reject_damaged_image("JPEG", "it has two frame headers");
        is_progressive_ = is_progressive;
        if (const unsigned precision = fields.read<std::uint8_t>(); precision != 8)
            reject_jpeg_form(fmt::format("{} bits per channel", precision));
        height_ = fields.read<std::uint16_t>();
        width_ = fields.read<std::uint16_t>();
        if (height_ == 0)
            reject_jpeg_form("its height after its texels (a DNL marker)");
        check_image_size(width_, height_);

        const unsigned count = fields.read<std::uint8_t>();
        if (count != 1 && count != 3 && count != 4)
            reject_jpeg_form(fmt::format("{} channels", count));
        components_.resize(count);
        for (JpegComponent& component : components_)
            read_component(fields, component);
        for (const JpegComponent& component : components_)
            if (unit_columns_ % component.columns != 0 || unit_rows_ % component.rows != 0)
                reject_jpeg_form("fractional subsampling");
    }

    void read_component(ImageBytes& fields, JpegComponent& component) {
        constexpr unsigned max_sampling = 4;
        component.id = fields.read<std::uint8_t>();
        const auto [columns, rows] = read_jpeg_pair(fields);
        component.columns = columns;
        component.rows = rows;
        component.quantization_table = fields.read<std::uint8_t>();
        const bool is_valid_sampling = std::min(columns, rows) >= 1 && std::max(columns, rows) <= max_sampling;
        if (!is_valid_sampling || component.quantization_table >= jpeg_table_count)
            reject_damaged_image("JPEG", "its frame header is not valid");
        unit_columns_ = std::max(unit_columns_, columns);
        unit_rows_ = std::max(unit_rows_, rows);
    }

    void read_huffman_tables(ImageBytes fields) {
        constexpr std::size_t max_symbols = 256;
        while (!fields.rest().empty()) {
            const auto [kind, number] = read_jpeg_pair(fields);
            const std::string_view counts = fields.take(JpegHuffmanTable::max_code_bits);
            std::size_t symbol_count = 0;
            for (const char count : counts)
                symbol_count += static_cast<std::uint8_t>(count);
            if (kind > 1 || number >= jpeg_table_count || symbol_count > max_symbols)
                reject_damaged_image("JPEG", "a Huffman table is not valid");
            (kind == 0 ? dc_tables_ : ac_tables_)[number] = JpegHuffmanTable(counts, fields.take(symbol_count));
        }
    }

    void read_quantization_tables(ImageBytes fields) {
        while (!fields.rest().empty()) {
            const auto [extra_bytes, number] = read_jpeg_pair(fields);
            if (extra_bytes > 1 || number >= jpeg_table_count)
                reject_damaged_image("JPEG", "a quantization table is not valid");
            const std::string_view table = fields.take((1 + extra_bytes) * (jpeg_last_coefficient + 1));
            // stb applies the tables of a progressive file after its last scan.
            if (is_progressive_ && is_quantization_used_[number] && table != quantization_tables_[number])
                reject_jpeg_form("quantization tables that change between scans");
            quantization_tables_[number] = table;
        }
    }

    JpegComponent& find_component(unsigned id) {
        for (JpegComponent& component : components_)
            if (component.id == id)
                return component;
        reject_damaged_image("JPEG", "a scan names a channel that it does not have");
    }

    void read_scan(ImageBytes fields) {
        JpegScan scan{.is_progressive = is_progressive_};
        std::vector<JpegComponent*> members(fields.read<std::uint8_t>());
        for (JpegComponent*& member : members) {
            member = &find_component(fields.read<std::uint8_t>());
            const auto [dc_table, ac_table] = read_jpeg_pair(fields);
            if (dc_table >= jpeg_table_count || ac_table >= jpeg_table_count)
                reject_damaged_image("JPEG", "a scan header is not valid");
            scan.components.push_back({.dc_table = &dc_tables_[dc_table],
                                       .ac_table = &ac_tables_[ac_table],
                                       .blocks_per_unit = members.size() > 1 ? member->columns * member->rows : 1});
        }
        read_progress(fields, members, scan);
        check_tables(members, scan);

        const std::size_t unit_count = count_units(members);
        if (scan.first_coefficient > 0) {
            members[0]->nonzero.resize(unit_count); // An earlier scan has spent at least a bit on each block.
            scan.components[0].nonzero = members[0]->nonzero;
        }
        copy_scan_data(scan, unit_count);
    }

    /// Reads which bits of which coefficients the scan holds. They must be the next that its components lack.
    void read_progress(ImageBytes& fields, std::span<JpegComponent* const> members, JpegScan& scan) const {
        const unsigned first = fields.read<std::uint8_t>();
        const unsigned stated_last = fields.read<std::uint8_t>();
        const unsigned last = is_progressive_ ? stated_last : jpeg_last_coefficient;
        const auto [missing_before, missing_after] = read_jpeg_pair(fields);
        scan.first_coefficient = first;
        scan.last_coefficient = last;
        scan.is_refinement = missing_before > 0;

        const bool is_dc_band = first == 0 && last == 0;
        const bool is_ac_band = first > 0 && first <= last && last <= jpeg_last_coefficient && members.size() == 1;
        const bool has_valid_bits = !scan.is_refinement || missing_after == missing_before - 1;
        const bool is_whole = first == 0 && missing_before == 0 && missing_after == 0;
        const bool is_valid = is_progressive_ ? (is_dc_band || is_ac_band) && has_valid_bits : is_whole;
        if (members.empty() || members.size() > components_.size() || !is_valid)
            reject_damaged_image("JPEG", "a scan header is not valid");

        for (JpegComponent* member : members) {
            for (unsigned at = first; at <= last; ++at) {
                std::optional<unsigned>& missing = member->missing_bits[at];
                const bool is_next = scan.is_refinement ? missing == missing_before : !missing;
                if (!is_next || (at > 0 && !member->missing_bits[0]))
                    reject_damaged_image("JPEG", "a scan is missing or repeated");
                missing = missing_after;
            }
        }
    }

    void check_tables(std::span<JpegComponent* const> members, const JpegScan& scan) {
        for (const JpegComponent* member : members) {
            if (quantization_tables_[member->quantization_table].empty())
                reject_damaged_image("JPEG", "a quantization table is missing");
            is_quantization_used_[member->quantization_table] = true;
        }
        const bool needs_dc = scan.first_coefficient == 0 && !scan.is_refinement;
        const bool needs_ac = scan.last_coefficient > 0;
        for (const JpegScanComponent& component : scan.components)
            if ((needs_dc && !component.dc_table->is_defined()) || (needs_ac && !component.ac_table->is_defined()))
                reject_jpeg_form("no Huffman tables, like a frame of a video");
    }

    /// In a scan of one component, each block is a unit.
    std::size_t count_units(std::span<JpegComponent* const> members) const {
        const bool is_interleaved = members.size() > 1;
        const unsigned columns = is_interleaved ? unit_columns_ : unit_columns_ / members[0]->columns;
        const unsigned rows = is_interleaved ? unit_rows_ : unit_rows_ / members[0]->rows;
        return units_to_cover(width_, columns * jpeg_block_side) * units_to_cover(height_, rows * jpeg_block_side);
    }

    void copy_scan_data(const JpegScan& scan, std::size_t unit_count) {
        const std::size_t interval = restart_interval_ > 0 ? restart_interval_ : unit_count;
        for (std::size_t first = 0; first < unit_count; first += interval) {
            if (first > 0)
                copy_restart_marker(first / interval - 1);
            const std::string_view data = bytes_.take(find_jpeg_marker(bytes_.rest()));
            const std::optional<std::size_t> used =
                walk_jpeg_units(scan, first, std::min(first + interval, unit_count), data);
            if (!used)
                reject_missing_data();
            copy_ += data.substr(0, *used);

            // Some cameras pad with zeros or a few other bytes. More than that is the usual sign of a misread code.
            constexpr std::size_t max_padding = 2;
            const std::string_view spare = data.substr(*used);
            if (spare.find_first_not_of('\0', max_padding) != std::string_view::npos)
                has_spare_data_ = true;
        }
    }

    void copy_restart_marker(std::size_t number) {
        const unsigned expected = jpeg_marker::rst0 + static_cast<unsigned>(number % jpeg_marker::rst_count);
        if (next_marker() != expected)
            reject_missing_data();
        copy_marker(expected);
    }

    [[noreturn]] void reject_missing_data() const {
        if (bytes_.rest().size() < 2)
            reject_short_image();
        reject_damaged_image("JPEG", "some of its compressed texels are missing or not valid");
    }

    ImageBytes bytes_;
    std::string copy_;

    Index width_ = 0;
    Index height_ = 0;
    bool is_progressive_ = false;
    std::vector<JpegComponent> components_;
    unsigned unit_columns_ = 1; ///< The largest of the components'.
    unsigned unit_rows_ = 1;

    std::array<JpegHuffmanTable, jpeg_table_count> dc_tables_;
    std::array<JpegHuffmanTable, jpeg_table_count> ac_tables_;
    std::array<std::string_view, jpeg_table_count> quantization_tables_;
    std::array<bool, jpeg_table_count> is_quantization_used_{};
    std::size_t restart_interval_ = 0;

    bool has_adobe_segment_ = false;
    bool has_profile_ = false;
    bool has_spare_data_ = false;
};

} // namespace

bool is_jpeg(std::string_view file) {
    return file.starts_with("\xFF\xD8");
}

DecodedImage decode_jpeg(std::string_view file) {
    return JpegChecker(file).decode();
}

} // namespace meshc
