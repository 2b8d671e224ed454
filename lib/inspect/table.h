#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace meshc {

using Row = std::vector<std::string>;

/// Rows in aligned columns, safe for a terminal. `alignments` has '<' or '>' for each column; a row may be shorter.
std::string format_table(const std::vector<Row>& rows, std::string_view alignments, std::string_view indent = "  ");

/// "312 bytes", "4.1 KiB", "33.0 MiB".
std::string format_size(std::uint64_t bytes);

} // namespace meshc
