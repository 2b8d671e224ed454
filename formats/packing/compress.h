#pragma once

#include "formats/pack/reader.h"
#include "formats/support/array.h"

#include <string>

namespace meshc::pack {

/// Higher levels take several times as long, for packs that are about 1 % smaller.
inline constexpr int zstd_level = 15;

/// The compressed pack that unpacks to exactly `file`. `pack` is `file`, opened. It uses the caller's ThreadBudget.
Bytes compress(ByteView file, const Pack& pack);

std::string zstd_version();

} // namespace meshc::pack
