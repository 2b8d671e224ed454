#pragma once

#include "formats/image/image.h"
#include "formats/pack/reader.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/source_files.h"

namespace meshc {

/// The mips of each of a pack's textures, largest first; none for one that could not be found.
using PackImages = std::vector<std::vector<Image>>;

/// A texture that is not embedded is looked for in `folders`, then beside the pack, and gets a warning if it is not
/// there. A .dds file of meshc's own is also looked for in the folders above the pack.
PackImages load_images(const pack::Pack& pack, const Path& pack_path, std::vector<Path> folders, SourceFiles& files,
                       Diagnostics& diagnostics);

} // namespace meshc
