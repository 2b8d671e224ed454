// `--clip` and `[[clip]]` tables: cutting, renaming and dropping clips.
#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "lib/compile/settings.h"

namespace meshc {

/// The code of a note that is of use for one model, but not for each of a batch.
inline constexpr const char* no_clips_to_edit_code = "no-clips-to-edit";

/// Every edit refers to the clips as they were before any. What is made of a clip follows it, or takes its place.
/// Throws an Error for a range that is not in its clip, a name for several clips, or a name that is taken.
void edit_clips(std::span<const ClipEdit> edits, std::vector<Clip>& clips, Diagnostics& diagnostics);

} // namespace meshc
