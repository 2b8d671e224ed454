// What is said of an image that is missing, damaged or in doubt.
#pragma once

#include "lib/compile/textures/image_facts.h"
#include "lib/compile/textures/loaded_images.h"

namespace meshc {

/// Warns of what is wrong with an image that the material uses. Throws an Error if it is past the limit.
void report_image(const Material& material, const LoadedImage& image, const DecodeReport& decoding,
                  Diagnostics& diagnostics);

/// For a warning with a `missing_file`, whose caller knows better than the general advice.
void replace_texture_advice(Diagnostic& missing, const std::string& advice);

} // namespace meshc
