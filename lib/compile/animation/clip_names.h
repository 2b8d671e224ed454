#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"

namespace meshc {

/// The clips that one file added to a model.
struct AddedClips {
    Path file;
    Index first = 0; ///< In the model's list.
    Index count = 0;
};

/// Gives all the clips distinct names. An added clip is named after its file if its own name says nothing, as
/// `Take 001` does, or is another clip's too. A name that is still taken gets a number, with a note.
void name_added_clips(std::span<const AddedClips> files, std::vector<Clip>& clips, Diagnostics& diagnostics);

} // namespace meshc
