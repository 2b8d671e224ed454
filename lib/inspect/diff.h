#pragma once

#include "formats/pack/reader.h"
#include "formats/support/system/files.h"

#include <string>
#include <vector>

namespace meshc {

/// A line for each difference in meaning. Numbers may be off by `tolerance`. Where each pack has one model, its
/// name is ignored, since that only comes from a file's name.
std::vector<std::string> diff_packs(const pack::Pack& a, const pack::Pack& b, float tolerance);

/// The same for all the packs under two folders, each line starting with a path. Throws an Error if a folder cannot
/// be read, or if neither has a pack.
std::vector<std::string> diff_folders(const Path& a, const Path& b, float tolerance);

} // namespace meshc
