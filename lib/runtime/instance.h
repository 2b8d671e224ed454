// An instance of a model, and the parts that it shows.
#pragma once

#include "formats/pack/level_choice.h"
#include "formats/pack/pose.h"
#include "lib/runtime/appearance.h"
#include "lib/runtime/device_pack.h"
#include "lib/runtime/scene.h"

#include <functional>
#include <vector>

namespace meshc::runtime {

/// One use of a model. Any number of instances share a `DevicePack`.
struct Instance {
    std::uint32_t model = 0;                  ///< An index into the pack's models.
    D3DMATRIX world = to_d3d(pack::identity); ///< Any matrix, such as one that projects a shadow.
    std::uint32_t level = 0;                  ///< The level of detail; 0 is the finest.
    /// From 0 to 1, towards the next level. It geomorphs if the pack has targets and the device has shaders, and
    /// otherwise cross-fades.
    float blend = 0;
    bool always_fade = false;             ///< Cross-fade even where a geomorph is possible.
    std::uint32_t variant = pack::none;   ///< An index into the model's colour variants.
    pack::Pose pose{};                    ///< In model space; empty for the rest pose.
    std::uint32_t only_part = pack::none; ///< An index into the level's parts, to draw that one alone.

    /// Multiplies the lit colour. An alpha below 1 fades the model.
    pack::Float4 tint = {1, 1, 1, 1};
    bool flat = false; ///< Draw in the tint alone, without light or texture. Cut-outs keep their shape.
    Cull cull = Cull::material;
    std::vector<MaterialOverride> overrides{}; ///< Where two replace the same thing, the later wins.
    std::uint32_t subset = pack::none;         ///< Draw only the parts of this subset; see `pack::Pack::subset_of`.
};

/// Sets the instance's level and blend so that its error is at most `tolerance` pixels in a viewport this high.
void choose_level(const DevicePack& loaded, const Scene& scene, float viewport_height, float tolerance,
                  Instance& instance, pack::ErrorMeasure measure);

/// The same, by the worst distance.
void choose_level(const DevicePack& loaded, const Scene& scene, float viewport_height, float tolerance,
                  Instance& instance);

/// One part of one instance, with everything looked up.
struct PartDraw {
    const DevicePack& loaded;
    const pack::Model& model;
    const pack::Part& part;
    const pack::Variant* variant; ///< Null for the model's own colours.
    D3DMATRIX world;              ///< From the space that the part's vertices are stored in.
    float blend;                  ///< From 0 to 1: how far to geomorph towards the next level.
    float opacity;                ///< Below 1 while the level fades.
    Appearance appearance{};
};

namespace detail {

/// Fails if the instance refers to something that the pack lacks. The functions below need one that has passed.
Status check_instance(const pack::Pack& records, const Instance& instance);

/// From 0 to 1. It is 0 at the coarsest level.
float level_blend(const pack::Pack& records, const Instance& instance);

/// Whether a blend between levels moves the vertices, where otherwise it would cross-fade.
bool geomorphs(const pack::Pack& records, const Instance& instance, bool has_shaders);

/// `part` is one of the instance's model. It is fully opaque, and geomorphs by the instance's blend.
PartDraw part_draw(const DevicePack& loaded, const Instance& instance, const pack::Part& part);

/// To allocate nothing, pass `std::ref` of a lambda.
using PartCallback = std::function<Status(const PartDraw&)>;

/// Calls `visit` for each part of the instance's level, or of two levels while it cross-fades, until a call fails.
Status for_each_part(const DevicePack& loaded, const Instance& instance, bool has_shaders, const PartCallback& visit);

} // namespace detail
} // namespace meshc::runtime
