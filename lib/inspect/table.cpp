#include "lib/inspect/table.h"

#include "formats/support/assert.h"
#include "formats/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace meshc {
namespace {

/// So that one long name does not widen every row.
constexpr std::size_t max_column_width = 60;

bool is_utf8_continuation(unsigned char byte) {
    return byte >= 0x80 && byte <= 0xBF;
}

/// In terminal cells. Characters from U+3000 on are mostly Japanese, and count as two cells.
std::size_t display_width(std::string_view text) {
    constexpr unsigned char first_wide_lead_byte = 0xE3; // That of U+3000.
    std::size_t width = 0;
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte >= first_wide_lead_byte)
            width += 2;
        else if (!is_utf8_continuation(byte))
            width += 1;
    }
    return width;
}

std::vector<std::size_t> column_widths(const std::vector<Row>& rows, std::size_t column_count) {
    std::vector<std::size_t> widths(column_count);
    for (const Row& row : rows) {
        MESHC_ASSERT(row.size() <= column_count);
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::size_t width = std::min(display_width(printable(row[column])), max_column_width);
            widths[column] = std::max(widths[column], width);
        }
    }
    return widths;
}

std::string aligned_cell(const std::string& text, std::size_t width, char alignment) {
    const std::size_t text_width = display_width(text);
    if (text_width >= width)
        return text;
    const std::string padding(width - text_width, ' ');
    return alignment == '>' ? padding + text : text + padding;
}

} // namespace

std::string format_table(const std::vector<Row>& rows, std::string_view alignments, std::string_view indent) {
    const std::vector<std::size_t> widths = column_widths(rows, alignments.size());
    std::string table;
    for (const Row& row : rows) {
        std::string line(indent);
        for (std::size_t column = 0; column < row.size(); ++column) {
            line += aligned_cell(printable(row[column]), widths[column], alignments[column]);
            line += "  ";
        }
        while (line.ends_with(' '))
            line.pop_back();
        table += line;
        table += '\n';
    }
    return table;
}

std::string format_size(std::uint64_t bytes) {
    constexpr std::uint64_t kibibyte = 1024;
    constexpr std::uint64_t mebibyte = 1024 * kibibyte;
    if (bytes < kibibyte)
        return fmt::format("{} bytes", bytes);
    if (bytes < mebibyte)
        return fmt::format("{:.1f} KiB", static_cast<double>(bytes) / kibibyte);
    return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / mebibyte);
}

} // namespace meshc
