// Reads Metasequoia documents.
#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/side_files.h"

namespace meshc::mqo {

/// Parses the bytes of an .mqo file, and the .mqx file that it includes. `encoding` is that of its names, unless the
/// document declares one. Throws an Error with the line of the first fault.
Scene parse(std::string_view bytes, const std::string& encoding, SideFiles& side_files, Diagnostics& diagnostics);

} // namespace meshc::mqo
