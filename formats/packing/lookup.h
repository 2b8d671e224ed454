// Finding a pack's records as a user names them.
#pragma once

#include "formats/pack/reader.h"

namespace meshc::pack {

/// The name of the part's node, or else of the model.
const char* part_name(const Pack& pack, const Model& model, const Part& part);

/// Throws a UsageError if the model has no such level.
const Level& level_of(const Pack& pack, const Model& model, std::uint32_t level);

} // namespace meshc::pack
