#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// Files round their times, so a key this near to `seconds` counts as being there.
double time_rounding_at(double seconds);

/// The part of a clip between two of its times, with a key at each end of each track. A step stays a step. At an end
/// that falls on one, the value is that after it.
Clip cut_clip(const Clip& clip, double first, double last);

} // namespace meshc
