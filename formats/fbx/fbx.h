#pragma once

#include "formats/scene/importer.h"

namespace meshc::fbx {

/// Reads a binary or text FBX file of version 6100 to 7700.
Scene import_model(const ImportRequest& request);

} // namespace meshc::fbx
