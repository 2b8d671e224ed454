// From a pack back to plain geometry, for the tools that export, compare and show it.
#pragma once

#include "formats/pack/pose.h"
#include "formats/scene/channel.h"
#include "formats/support/files.h"

#include <optional>
#include <set>

namespace meshc::pack {

/// A checked pack that owns its bytes.
struct PackFile : Pack {
    FileContents contents;
};

/// Throws an Error that names `file` and the fault.
PackFile open_or_throw(FileContents contents, const std::string& file);
PackFile open_file(const Path& path);

/// The .meshpack files at any depth, as paths from the folder. Throws an Error if it cannot be read.
std::set<std::string> files_under(const Path& folder);

Transform to_transform(const Matrix& matrix);
Matrix to_matrix(const Transform& transform);

/// One of the model's matrices, in left-handed space whichever one the model was written in.
Transform node_transform(const Model& model, const Matrix& matrix);

/// A key's value in the space whose Z points the other way.
Float4 in_other_hand(Property property, Float4 value);

/// The channel that holds an attribute; nothing for positions.
std::optional<ChannelKind> channel_kind(Semantic semantic);
/// Its inverse, for a kind that a pack can hold.
Semantic semantic_of(ChannelKind kind);

/// Takes an attribute between Direct3D's conventions and those of a model's flags. It is its own inverse.
struct ConventionChange {
    Vec4 factor{1};
    Vec4 shift{0};

    ConventionChange(std::uint32_t model_flags, Semantic semantic);
    Vec4 operator()(Vec4 value) const { return value * factor + shift; }
};

/// Where a model's nodes and morphs are at one moment, in the model's own conventions.
struct Moment {
    Pose pose;
    std::vector<float> morph_weights;
};

/// With no clip, the model at rest.
Moment moment_of(const Pack& pack, const Model& model, const Clip* clip, float time);

/// What a part draws, in Direct3D's conventions whichever ones the model was written in.
struct DecodedPart {
    Vertices vertices;                  ///< Only those that the part uses, in the space that they are stored in.
    Transform transform = no_transform; ///< From there into model space.
    Index corners_a_primitive = 3;      ///< 1 for points, 2 for lines.
    Array<Index> indices;               ///< A plain list, without the triangles that have two corners in one place.

    Index primitive_count() const { return count_of(indices) / corners_a_primitive; }
};

/// Reads the vertices through the declaration, as a device would. Values that are not finite become 0.
/// A skinned part's joints are numbers in the pack's own list, and its morph streams become channels.
/// With a moment, it is morphed, skinned and moved to that instead.
DecodedPart decode_part(const Pack& pack, const Model& model, const Part& part, const Variant* variant = nullptr,
                        const Moment* moment = nullptr);

/// Moves the vertices. Under a mirroring transform, triangles still face outward.
void apply_transform(const Transform& transform, DecodedPart& part);

/// As `decode_part`, with the transform applied.
DecodedPart decode_in_model_space(const Pack& pack, const Model& model, const Part& part,
                                  const Variant* variant = nullptr, const Moment* moment = nullptr);

/// The part's indices as stored, before the base vertex is added; 0, 1, 2 and so on if it has none.
Array<Index> stored_indices(const Pack& pack, const Part& part);

/// The name of the part's node, or else of the model.
const char* part_name(const Pack& pack, const Model& model, const Part& part);

/// Throws a UsageError if the model has no such level.
const Level& level_of(const Pack& pack, const Model& model, std::uint32_t level);

} // namespace meshc::pack
