#pragma once

#include "formats/pack/device_limits.h"

#include <optional>
#include <string>
#include <vector>

namespace meshc {

enum class TextureEncoding { automatic, dxt1, dxt5, uncompressed };
enum class LodKind { index, vertex, rebuilt };

/// Everything that decides what goes into a pack. `meshc build --help` describes each as an option.
struct Settings {
    double scale = 1;
    bool z_up = false;
    std::string encoding; ///< Empty is CP932 for MQO, and UTF-8 for the rest.
    bool include_hidden = false;
    std::optional<double> smooth_angle; ///< Degrees. Replaces the source's own normals and angles.
    bool merge = false;
    std::vector<std::string> include; ///< Wildcards for the names of objects; none takes all.
    std::vector<std::string> exclude;

    pack::TextureStorage texture_storage = pack::TextureStorage::embedded;
    TextureEncoding texture_encoding = TextureEncoding::automatic;
    std::uint32_t max_texture_size = pack::max_texture_side;
    std::vector<std::string> texture_paths;

    std::string layout = "fixed";         ///< A preset or a spec.
    std::optional<pack::Profile> profile; ///< Nothing is `sm3`, but only warns of a type that it lacks.
    std::uint32_t conventions = 0;        ///< The flags of a `pack::Model`.
    std::vector<std::string> color_files;

    std::uint32_t index_bits = 0; ///< 16, 32, or 0 for the fewest that each draw needs.
    bool indexed = true;
    bool strips = false;
    bool keep_lines = false;
    bool overdraw = false;

    bool lod_auto = false;
    std::vector<float> lod_shares; ///< Of the full model's triangles, falling.
    LodKind lod_kind = LodKind::index;
    std::optional<double> lod_error;   ///< In model units. By itself it asks for automatic levels.
    std::vector<std::string> lod_keep; ///< Wildcards for the names of objects and materials.
    bool lod_weights = false;
    std::vector<std::string> lod_models;
    bool geomorph = false;

    bool is_static = false;
    std::optional<std::uint32_t> max_bones; ///< Nothing is the profile's.
    double clip_tolerance = 1e-4;           ///< As a share of the model's size.

    bool generates_levels() const { return lod_auto || !lod_shares.empty() || lod_error; }
    pack::DeviceLimits limits() const { return pack::limits_of(profile.value_or(pack::Profile::sm3)); }
};

} // namespace meshc
