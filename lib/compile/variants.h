#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// Gives each object of `scene` that has faces the vertex colours of the object with its name in `painted`, as the next
/// variant. Throws an Error that names `file` and the first object whose geometry differs.
void add_color_variant(const Scene& painted, const std::string& file, Scene& scene);

} // namespace meshc
