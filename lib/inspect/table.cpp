#include "lib/inspect/table.h"

#include "formats/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace meshc {
namespace {

/// Terminal cells. Characters from U+3000 on, which take three or four bytes, are mostly Japanese and two wide.
std::size_t width_of(std::string_view text) {
    std::size_t width = 0;
    for (const char byte : text)
        width += (byte & 0xC0) == 0x80 ? 0 : static_cast<unsigned char>(byte) >= 0xE3 ? 2 : 1;
    return width;
}

} // namespace

std::string format_table(const std::vector<Row>& rows, std::string_view alignments, std::string_view indent) {
    constexpr std::size_t widest_column = 60; // One long name does not widen every row.
    std::vector<std::size_t> widths(alignments.size());
    for (const Row& row : rows)
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], std::min(width_of(printable(row[column])), widest_column));

    std::string table;
    for (const Row& row : rows) {
        std::string line(indent);
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string cell = printable(row[column]);
            const std::string padding(widths[column] - std::min(widths[column], width_of(cell)), ' ');
            line += alignments[column] == '>' ? padding + cell : cell + padding;
            line += "  ";
        }
        table.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
    }
    return table;
}

std::string format_size(std::uint64_t bytes) {
    if (bytes < 1024)
        return fmt::format("{} bytes", bytes);
    const double kibibytes = static_cast<double>(bytes) / 1024;
    return kibibytes < 1024 ? fmt::format("{:.1f} KiB", kibibytes) : fmt::format("{:.1f} MiB", kibibytes / 1024);
}

} // namespace meshc
