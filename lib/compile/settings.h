// The options of `meshc build` that apply to a model, as typed data. <meshc/compiler.h> includes this, so it keeps to
// standard C++17. Set fields by name: later releases add more, at the end.
#pragma once

#include "formats/pack/device_limits.h"
#include "formats/scene/texture_choices.h"

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace meshc {

namespace detail {
struct LayoutSpec;
} // namespace detail

enum class UpAxis { y, z };
enum class LayoutPreset { fixed, tangent, compact };
enum class Topology { list, strip };
enum class IndexWidth { automatic, bits_16, bits_32 };
enum class CacheOrder { fifo, adaptive };
enum class LodKind { index, vertex, rebuilt };
enum class BlendChoice { automatic, opaque, masked, blended };

/// A list of elements or an FVF code, already parsed. `set_option(settings, "layout", text)` makes one.
using CustomLayout = std::shared_ptr<const detail::LayoutSpec>;

/// A pack past one of these fails. Counts are those of level 0.
struct Budget {
    std::optional<std::uint64_t> max_triangles;
    std::optional<std::uint64_t> max_vertices;
    std::optional<std::uint64_t> max_parts;
    std::optional<std::uint64_t> max_bytes;
};

/// In sRGB, from 0 to 1.
struct MaterialColor {
    std::array<float, 3> rgb{1, 1, 1};
    std::optional<float> alpha{}; ///< Nothing keeps the material's own.
};

/// Changes the materials of some names, as a `[[material]]` table does. A field with no value changes nothing.
struct MaterialOverride {
    std::vector<std::string> match; ///< Wildcards for the names of materials.
    /// Paths in UTF-8, in which `{model}` is the model file's name without its extension. An empty one removes the map.
    std::optional<std::string> texture{};
    std::optional<std::string> normal_map{};
    std::filesystem::path folder{}; ///< Where those two are looked for first. Empty is the current folder.
    std::optional<NormalGreen> normal_green{};
    std::optional<MaterialColor> color{};
    std::optional<BlendChoice> blend{};
    std::optional<float> cutoff{};
    std::optional<bool> two_sided{};
    std::optional<bool> unlit{};
    std::optional<pack::Filter> filter{};
    std::optional<TextureEncoding> format{};
    std::optional<std::uint32_t> max_size{};
};

/// Files whose clips are added to a model.
struct ClipFiles {
    /// `*` and `?` are wildcards, and `{model}` is the model file's name without its extension.
    std::filesystem::path path;
    std::filesystem::path folder{}; ///< Where a relative path is tried, besides the model's. Empty is the current one.
};

/// Cuts, renames or drops clips, as a `[[clip]]` table does.
struct ClipEdit {
    std::vector<std::string> match{}; ///< Wildcards for the names that clips have before any edit; none takes all.
    std::optional<std::string> name{};
    /// The first and the last, on the source's timeline. At most one of the two may be set, and it needs a `name`.
    std::optional<std::array<double, 2>> frames{};
    std::optional<std::array<double, 2>> seconds{};
    std::optional<double> fps{}; ///< The timeline's frame rate, in place of the source's.
    /// Whether the matched clips go. Unless some edit says, they go if they are cut or renamed.
    std::optional<bool> drop{};
};

/// Everything that decides what goes into a model's pack. A field has its option's name unless its comment gives
/// another, and `meshc build --help` describes it.
struct Settings {
    // Import
    double scale = 1;
    UpAxis up = UpAxis::y;
    std::string encoding; ///< Empty is CP932 for MQO, and UTF-8 for the rest.
    bool include_hidden = false;
    std::optional<double> smooth_angle; ///< Degrees. Replaces the source's own normals and angles.
    bool merge = false;
    std::vector<std::string> include; ///< Wildcards for the names of objects; none takes all.
    std::vector<std::string> exclude;

    // Textures
    pack::TextureStorage textures = pack::TextureStorage::embedded;
    TextureEncoding texture_format = TextureEncoding::automatic;
    std::vector<std::filesystem::path> texture_paths; ///< `--texture-path`.
    std::uint32_t max_texture_size = pack::max_texture_side;

    // Vertices
    std::variant<LayoutPreset, CustomLayout> layout = LayoutPreset::fixed;
    std::optional<pack::Profile> profile;           ///< Nothing is `sm3`, but only warns of a type that it lacks.
    std::vector<std::filesystem::path> color_files; ///< `--colors`.
    bool right_handed = false;
    bool flip_winding = false;
    bool flip_v = false;

    // Draws
    Topology primitive = Topology::list;
    IndexWidth index = IndexWidth::automatic;
    bool indexed = true; ///< False is `--no-index`.
    bool keep_lines = false;
    bool overdraw = false;

    // Levels of detail
    bool lod_auto = false;         ///< `--lod auto`.
    std::vector<float> lod_ratios; ///< `--lod`: falling fractions of the model's triangles. They win over `lod_auto`.
    LodKind lod_kind = LodKind::index;
    std::optional<double> lod_error;   ///< In model units. By itself it asks for automatic levels.
    std::vector<std::string> lod_keep; ///< Wildcards for the names of objects and materials.
    bool lod_weights = false;
    std::vector<std::filesystem::path> lod_models; ///< `--lod-model`.
    bool geomorph = false;

    // Characters
    bool is_static = false;                 ///< `--static`.
    std::optional<std::uint32_t> max_bones; ///< Nothing is the profile's.
    double clip_tolerance = 1e-4;           ///< As a fraction of the model's size.

    // Checks
    bool strict = false;
    Budget budget;

    // Import, continued
    bool keep_materials = false;
    std::optional<double> ticks_per_second;
    std::optional<std::filesystem::path> texture_tree;

    // Placement, in this order, after `scale` and `up`
    std::array<double, 3> rotate{}; ///< Degrees about X, then Y, then Z.
    bool center = false;
    bool ground = false;
    std::array<double, 3> move{};

    /// `--material`. Of those that set one field of one material, the last wins.
    std::vector<MaterialOverride> material_overrides{};

    // Characters, continued
    std::vector<ClipFiles> clip_files{}; ///< `--clips`.
    std::vector<ClipEdit> clip_edits{};  ///< `--clip`.
    bool dense_morphs = false;
    bool dense_clips = false;

    // Levels of detail, continued
    bool lod_lock_borders = false; ///< Open edges do not move, so that tiles from separate files still meet.
    bool lod_keep_hidden = false;  ///< Hidden surfaces count as much as visible ones.

    // Draws, continued
    CacheOrder cache_order = CacheOrder::fifo;

    // The pack as a whole
    bool compress = false; ///< A game must then link meshc::unpack.

    bool generates_levels() const { return lod_auto || !lod_ratios.empty() || lod_error.has_value(); }
    pack::DeviceLimits device_limits() const { return pack::limits_of(profile.value_or(pack::Profile::sm3)); }
};

} // namespace meshc
