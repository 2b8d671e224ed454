// What the readers of the lists of points and of faces share.
#pragma once

#include "formats/mqo/scanner.h"
#include "formats/scene/geometry.h"

namespace meshc::mqo {

/// A list is split into ranges of about this size, which are parsed in parallel.
inline constexpr std::size_t bytes_per_range = 512 * 1024;

/// Whether a list may be split at the line feed at `offset`.
using CanSplit = bool (*)(std::string_view list, std::size_t offset);

std::vector<std::string_view> split_into_ranges(std::string_view list, CanSplit can_split);

/// `header` is at the start of the list, which is the line to report.
void check_count(Scanner& header, std::int64_t declared, std::size_t found, const char* noun);

/// One integer with 8 bits for each of red, green, blue and alpha, from the lowest.
Vec4 read_color(Scanner& scanner);

/// Apart from `read_point_index`, to keep that small enough to inline.
[[noreturn]] void fail_point_index(Scanner& scanner, std::int64_t index, std::size_t point_count);

inline Index read_point_index(Scanner& scanner, std::size_t point_count) {
    const std::int64_t index = scanner.integer();
    if (static_cast<std::uint64_t>(index) >= point_count) // A negative index becomes a huge one.
        fail_point_index(scanner, index, point_count);
    return static_cast<Index>(index);
}

} // namespace meshc::mqo
