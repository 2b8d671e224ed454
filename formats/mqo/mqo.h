// Reads Metasequoia documents.
#pragma once

#include "formats/scene/importer.h"

namespace meshc::mqo {

/// Reads an .mqo file, or an .mqoz archive. Names are CP932 unless the document or the request says otherwise.
Scene import_model(const ImportRequest& request);

/// Parses the bytes of an .mqo file, and the .mqx file that it includes. `encoding` is that of its names, unless the
/// document declares one. Throws an Error with the line of the first fault.
Scene parse(std::string_view bytes, const std::string& encoding, SideFiles& side_files, Diagnostics& diagnostics);

} // namespace meshc::mqo
