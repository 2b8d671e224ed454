#pragma once

#include "formats/pack/reader.h"

namespace meshc::pack {

/// The second half of `open`: checks every record of sections that are known to lie inside the file.
Status validate_records(const Pack& pack);

} // namespace meshc::pack
