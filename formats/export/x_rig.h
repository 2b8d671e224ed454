// Frames, skins and clips.
#pragma once

#include "formats/export/x_mesh.h"
#include "formats/export/x_text.h"
#include "formats/support/diagnostics.h"

namespace meshc {

/// The identifiers of the objects that others refer to, or that a game looks up.
struct XRigNames {
    std::string root;
    std::vector<std::string> frames; ///< For each of `pack.nodes`.
    std::vector<std::string> clips;  ///< For each of `pack.clips`.
};

/// The templates that not every D3DX has built in. They must come before all data.
void write_x_templates(const pack::Pack& pack, const XMesh& mesh, XWriter& writer);

/// Starts a Frame, which the caller closes.
void open_x_frame(std::string_view name, const Transform& transform, XWriter& writer);

/// A tree of frames for each model's nodes.
void write_x_frames(const pack::Pack& pack, const XRigNames& names, XWriter& writer);

/// The children of the Mesh that skin it, if it has bones.
void write_x_skin(const XMesh& mesh, const XRigNames& names, XWriter& writer);

/// An AnimationSet for each clip of each model.
void write_x_clips(const pack::Pack& pack, const XRigNames& names, XWriter& writer, Diagnostics& diagnostics);

} // namespace meshc
