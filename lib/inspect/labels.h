// The words that `info`, `dump` and `diff` share for the things in a pack.
#pragma once

#include "formats/pack/reader.h"
#include "formats/scene/channel.h"

#include <string>
#include <vector>

namespace meshc {

/// A name from a model, in double quotes and safe to print on a terminal.
std::string quoted_name(const char* name);

/// "normal", "uv0", "morph2 position".
std::string name_of(const Channel& channel);

/// "point", "line" or "triangle".
const char* primitive_noun(Index corners_per_primitive);

/// 16 or 32, or 0 for a part that is drawn without indices.
Index index_bits(const pack::Pack& pack, const pack::Part& part);

/// "blended copy", for a material that was split from an earlier one; otherwise empty.
std::string copy_label(const pack::Pack& pack, Index material);

/// "two-sided", "unlit" and "vertex colors", where they apply.
std::vector<std::string> material_flag_names(const pack::Material& material);

/// "right-handed", "flipped winding" and "flipped V", where they apply.
std::vector<std::string> model_flag_names(const pack::Model& model);

} // namespace meshc
