// Applies `--material` and the `[[material]]` tables to a scene as it was read. docs/materials.md gives the rules.
#pragma once

#include "formats/support/diagnostics.h"
#include "lib/compile/override_images.h"

namespace meshc {

inline constexpr const char* unused_override_code = "unused-override";

/// `file` is the one that the scene was read from.
void override_materials(const Settings& settings, const std::string& file, OverrideImages& images, Scene& scene,
                        Diagnostics& diagnostics);

/// A message about the wildcards that match none of the names, if there are any.
std::optional<std::string> describe_unmatched(std::span<const MaterialOverride> overrides,
                                              std::span<const std::string> material_names);

} // namespace meshc
