// Assimp misreads OBJ text that other programs accept, mostly in silence. It skips an indented line or a vertex
// with a number such as `.5`, refuses a comment after a face, cuts an object's name at its first space, and gives the
// faces of an object that is named again to the one before. So the text is first restated without these.
#pragma once

#include "formats/support/system/files.h"

namespace meshc::assimp {

/// Returns equivalent text. It is copied only if it has to change.
FileContents restate_obj(FileContents file);

} // namespace meshc::assimp
