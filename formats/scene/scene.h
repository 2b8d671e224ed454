// The source model that every importer fills. Importers check it; later stages trust it.
#pragma once

#include "formats/pack/records.h"
#include "formats/scene/mesh.h"
#include "formats/scene/texture_choices.h"
#include "formats/support/system/side_files.h"

#include <string>

namespace meshc {

struct Smoothing {
    bool flat = false;
    float angle = 59.5F; ///< Degrees. Faces that meet more sharply keep separate normals.
    bool weight_by_corner_angle = false;
    bool join_equal_points = false; ///< For formats that repeat a point for each face.
};

/// For the formats that have no rule of their own.
inline constexpr Smoothing general_smoothing{.weight_by_corner_angle = true, .join_equal_points = true};

struct Mirror {
    Index axes = 0;           ///< Bit 0 reflects X, bit 1 Y and bit 2 Z; none is no mirror.
    bool joined = false;      ///< Open edges are bridged to their images.
    bool shares_seam = false; ///< A point on the plane is its own image.
    float bridge_distance = std::numeric_limits<float>::infinity(); ///< From an edge's ends to their images.
    Transform frame = identity_transform; ///< The planes are the coordinate planes of this frame.

    bool operator==(const Mirror&) const = default;
};

struct Lathe {
    bool front = false; ///< With neither side, there is no lathe.
    bool back = false;
    int axis = 1;
    Index segments = 12;

    bool operator==(const Lathe&) const = default;
};

struct Patch {
    /// Where UVs and colours stay linear. The order is that of Metasequoia's `patchuvinterp`.
    enum class Linear { everywhere, nowhere, corners_plus_1, boundaries, corners, corners_plus_2 };

    Index levels = 0;            ///< Each one quarters every face; 0 is no patch.
    bool through_points = false; ///< The surface passes through the control points.
    bool to_limit = false;       ///< Points are moved onto the limit surface.
    bool sharp_corners = false;  ///< A point with one face stays where it is.
    bool keep_triangles = false;
    bool smooth_triangles = false;
    bool creases_are_infinite = false;
    Linear linear = Linear::everywhere;

    bool operator==(const Patch&) const = default;
};

/// A mesh, with what remains to be done to it.
struct Object {
    Mesh mesh;
    /// The points are already in the model's space, and a node that uses them is only their pivot.
    bool in_model_space = false;
    Smoothing smoothing{};
    Mirror mirror{};
    Lathe lathe{};
    Patch patch{};
    std::uint32_t line = 0; ///< In the source file, where there is one.
    Vec3d origin{0};        ///< What the points are measured from; see origin.h.
};

/// The levels of detail that something is drawn in. Both ends are included.
struct LevelRange {
    Index first = 0;
    Index last = no_index;

    bool holds(Index level) const { return first <= level && level <= last; }
    bool operator==(const LevelRange&) const = default;
};

struct Node {
    std::string name;
    Index parent = no_index; ///< An earlier node.
    Transform local = identity_transform;
    std::vector<Index> objects{}; ///< Several nodes may use one.
    bool visible = true;
    bool is_rigging = false;                 ///< Its faces only describe bones to another tool.
    Transform geometry = identity_transform; ///< From its objects' space into its own. Children do not inherit it.
    LevelRange levels{};                     ///< For a format that states them. Otherwise names may give levels.
    bool has_generated_name = false;         ///< The source gives it none, so its name means nothing in another file.
    bool converts_space = false; ///< It only converts the file's unit and axes, so no other file's clip moves it.
};

/// One of the files that a scene was read from.
struct ModelFile {
    std::string path;
    SideFiles side_files;
    /// For a file that adds to another model, such as a level of detail: that model, whose images it may use.
    std::shared_ptr<ModelFile> main_model{};
};

/// An image as the model names it.
struct ImageSource {
    std::string path;                       ///< As written, perhaps on another machine.
    std::optional<FileContents> embedded{}; ///< An image file, if the model holds it.
    std::shared_ptr<ModelFile> named_by{};  ///< Where to look for it. Importers leave this to their caller.
    bool is_from_settings = false;          ///< The search for it is over, and `found` is its result.
    std::optional<SideFiles::Found> found{};
};

/// As many as Direct3D 9 has.
inline constexpr Index max_uv_sets = 8;

struct TextureUse {
    pack::TextureRole role = pack::TextureRole::diffuse;
    Index image = 0;
    Index uv_set = 0;
    pack::Wrap wrap_u = pack::Wrap::repeat;
    pack::Wrap wrap_v = pack::Wrap::repeat;
    pack::Filter filter = pack::Filter::linear;
    // These two are for a normal map, and for a bump map whose image turns out to be one.
    NormalGreen green = NormalGreen::down;
    float normal_scale = 1; ///< Multiplies each normal's X and Y.
    /// For a specular or emissive map: the colour that it multiplies. It takes the place of the material's own colour,
    /// which is what shows if the map cannot be drawn.
    std::optional<pack::Float3> factor{};
    bool has_glossiness_in_alpha = false; ///< For a specular map: its mean alpha multiplies the specular power.
};

/// A number from 0 to 1 that may vary over a surface.
struct MappedFactor {
    float factor = 1;
    std::optional<TextureUse> map{};    ///< Multiplies the factor. Its role plays no part.
    Index channel = 0;                  ///< Of the map: 0 red, 1 green, 2 blue.
    std::optional<float> without_map{}; ///< Takes the factor's place if the map cannot be read.
};

/// The terms of a physically based material. The compiler makes a specular colour and power of them.
struct MetalRoughness {
    // Any channel serves for a grey map, and one that holds both is usually packed as in glTF.
    static constexpr Index metalness_channel = 2;
    static constexpr Index roughness_channel = 1;

    MappedFactor metalness;
    MappedFactor roughness;
};

struct Material {
    std::string name;
    bool has_generated_name = false; ///< Such a name does not keep it apart from an equal material.
    pack::Lighting lighting{{1, 1, 1, 1}, {1, 1, 1, 1}, {0, 0, 0, 1}, {0, 0, 0, 1}, 0};
    /// The source has no ambient colour, so that of `lighting` copies the diffuse one. It gives way to vertex colours.
    bool has_copied_ambient = false;
    /// Colour set 0, where the faces have one, times `vertex_tint` takes the place of the diffuse colour.
    bool vertex_colors = false;
    pack::Float4 vertex_tint{1, 1, 1, 1};
    bool two_sided = false;
    bool unlit = false;
    std::optional<pack::Blend> blend; ///< Nothing leaves it to the colours and texels.
    float alpha_cutoff = 0.5F;
    std::vector<TextureUse> textures; ///< At most one in each role.
    /// It takes the place of the specular colour and power of `lighting`.
    std::optional<MetalRoughness> metal_roughness{};
    bool forces_blend = false; ///< Every triangle has `blend`, whether or not it needs it.
    /// For its textures, in place of the model's settings.
    std::optional<TextureEncoding> texture_format{};
    std::optional<Index> max_texture_size{};
    Index source_number = no_index; ///< Its place in `Scene::materials` as that was read. The compiler sets it.
};

/// Null if the material has no texture in this role.
inline const TextureUse* find_texture(const Material& material, pack::TextureRole role) {
    for (const TextureUse& use : material.textures)
        if (use.role == role)
            return &use;
    return nullptr;
}

/// Calls `visit` with each use of an image, those that get no slot of their own included. `material` may be const.
template <class AnyMaterial, class Visit>
void for_each_texture(AnyMaterial& material, const Visit& visit) {
    for (auto& use : material.textures)
        visit(use);
    if (!material.metal_roughness)
        return;
    for (auto* factor : {&material.metal_roughness->metalness, &material.metal_roughness->roughness})
        if (factor->map)
            visit(*factor->map);
}

struct Joint {
    Index node;
    Transform inverse_bind; ///< From the space of the points that it moves into the node's.
};

struct Morph {
    std::string name;
    float rest_weight = 0;
};

struct Track {
    pack::Property property;
    Index target;
    std::vector<pack::Key> keys; ///< At least one, at rising times.
};

/// A node that a clip moves has all three tracks in it.
struct Clip {
    std::string name;
    float duration = 0;
    std::vector<Track> tracks{};
    double start = 0;                          ///< Where its time 0 lies on the source's timeline, in seconds.
    std::optional<double> frames_per_second{}; ///< Of that timeline, if the source counts it in frames.
    bool is_sampled = false;                   ///< From curves, which has used up `sampling_share` of the tolerance.
};

/// A skinned object is in model space, and has `joints` and `weights` for every point.
struct Rig {
    std::vector<Joint> joints;
    std::vector<Morph> morphs;
    std::vector<Clip> clips;
};

struct Scene {
    std::vector<Node> nodes;
    std::vector<Object> objects;
    std::vector<Material> materials; ///< All of the source's, in its order; then any that a face needs besides.
    std::vector<ImageSource> images;
    Rig rig;
    std::vector<std::string> variant_names; ///< One for each set of `variant_color` channels.
    pack::Float3 ambient{0.25F, 0.25F, 0.25F};
    double unit_scale = 1; ///< The scale that the importer put into the root nodes to convert the file's unit.
};

/// From each node's space into the model's.
inline std::vector<Transform> model_transforms(const std::vector<Node>& nodes) {
    std::vector<Transform> transforms;
    transforms.reserve(nodes.size());
    for (const Node& node : nodes) {
        MESHC_ASSERT(node.parent == no_index || node.parent < transforms.size());
        transforms.push_back(node.parent == no_index ? node.local : transforms[node.parent] * node.local);
    }
    return transforms;
}

} // namespace meshc
