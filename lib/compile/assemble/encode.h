// Vertices to the bytes of a layout.
#pragma once

#include "lib/compile/layout/layout.h"
#include "lib/process/batches.h"

namespace meshc {

/// Writes one stream of the batch's vertices. An attribute that they lack gets its default.
/// A `layer` above 0 is another copy of the stream: with that variant's colours, or that level's geomorph targets.
void encode_stream(const Layout& layout, Index stream, Index layer, const Vertices& vertices, const Batch& batch,
                   unsigned char* out);

} // namespace meshc
