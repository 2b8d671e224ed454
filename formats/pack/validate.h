#pragma once

#include "formats/pack/reader.h"

namespace meshc::pack {

/// The second half of `open`: checks every record of sections that are known to lie inside the file.
Status validate_records(const Pack& pack);

namespace detail {

/// As `open`, for the program that has just computed the checksum.
Status open_without_checksum(const void* bytes, std::size_t size, Pack& pack);

} // namespace detail

} // namespace meshc::pack
