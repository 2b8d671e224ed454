#pragma once

#include "formats/fbx/hierarchy.h"
#include "formats/fbx/shapes.h"

namespace meshc::fbx {

/// What the takes may move.
struct ClipTargets {
    const Hierarchy& hierarchy;
    std::span<const ShapeChannel> shape_channels;
};

/// Adds a clip for each take that moves a node or a morph. `tolerance` is that of `--clip-tolerance`.
void add_clips(const Document& document, const Animation& animation, const ClipTargets& targets, double tolerance,
               Sampler& sampler, Scene& scene);

} // namespace meshc::fbx
