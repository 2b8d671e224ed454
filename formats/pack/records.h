// The records of a .meshpack file, exactly as they are stored. docs/pack-format.md is the specification.
// Standard C++17 without exceptions: this header goes into other people's games.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace meshc::pack {

inline constexpr std::array<char, 8> magic = {'M', 'E', 'S', 'H', 'P', 'A', 'C', 'K'};
inline constexpr std::uint16_t major_version = 1;
/// The newest. A pack has the lowest that defines all of its sections.
inline constexpr std::uint16_t minor_version = 1;

/// Sections and buffers start at multiples of this many bytes from the start of the file.
inline constexpr std::uint32_t section_alignment = 16;
/// The value of an index that refers to nothing.
inline constexpr std::uint32_t none = 0xFFFFFFFF;
inline constexpr std::uint32_t max_streams = 16;
inline constexpr std::uint32_t max_elements = 64;
inline constexpr std::uint32_t max_texture_side = 16384;

using Tag = std::array<char, 4>;
using Float3 = std::array<float, 3>;
using Float4 = std::array<float, 4>;

/// Byte offset of a NUL-terminated UTF-8 string in the string section.
using Name = std::uint32_t;

/// Consecutive records of another section.
struct Range {
    std::uint32_t first;
    std::uint32_t count;
};

/// An affine transform for row vectors, as in Direct3D: the X, Y and Z axes, then the translation.
using Matrix = std::array<Float3, 4>;
inline constexpr Matrix identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};

/// A box and a sphere, in model space. All zero where there is nothing to bound.
struct Bounds {
    Float3 min;
    Float3 max;
    Float3 center;
    float radius;
};

struct Header {
    std::array<char, 8> magic;
    std::uint16_t major_version;
    std::uint16_t minor_version;
    std::uint32_t file_size;
    std::array<std::uint32_t, 2> checksum; ///< XXH64 of the bytes from `checksum_start` on; low half first.
    std::uint32_t section_count;
    std::uint32_t reserved;
};
inline constexpr std::size_t checksum_start = offsetof(Header, section_count);

struct Section {
    /// A reader that does not know the tag must refuse the pack.
    static constexpr std::uint32_t required = 1;

    Tag tag;
    std::uint32_t flags;
    std::uint32_t offset;
    std::uint32_t record_size;
    std::uint32_t record_count;
};

/// D3DDECLTYPE.
enum class ElementType : std::uint8_t {
    float1,
    float2,
    float3,
    float4,
    d3dcolor,
    ubyte4,
    short2,
    short4,
    ubyte4n,
    short2n,
    short4n,
    ushort2n,
    ushort4n,
    udec3,
    dec3n,
    float16_2,
    float16_4,
    unused,
};

/// D3DDECLUSAGE.
enum class Usage : std::uint8_t {
    position,
    blendweight,
    blendindices,
    normal,
    psize,
    texcoord,
    tangent,
    binormal,
    tessfactor,
    positiont,
    color,
    fog,
    depth,
    sample,
};

/// D3DVERTEXELEMENT9.
struct Element {
    std::uint16_t stream;
    std::uint16_t offset;
    ElementType type;
    std::uint8_t method;
    Usage usage;
    std::uint8_t usage_index;
};
inline constexpr Element end_of_elements = {0xFF, 0, ElementType::unused, 0, Usage::position, 0};

struct Declaration {
    Range elements;    ///< The terminator follows these, and is not counted.
    std::uint32_t fvf; ///< 0 if no flexible vertex format is equivalent.
    std::uint32_t stream_count;
    std::array<std::uint16_t, max_streams> strides;
};

/// What a run of vertex components means, whichever usage the layout put it under.
enum class Semantic : std::uint8_t {
    position,
    normal,
    tangent, ///< The fourth component is the sign that turns cross(normal, tangent) into the binormal.
    binormal,
    uv,
    color,
    weights,
    joints,
    next_position, ///< Where the vertex lies in the next level of detail.
    next_normal,
};

/// Says where a model's vertices keep one attribute, and how to restore it:
/// value[i] = (what a shader reads)[first_component + i] * scale[i] + offset[i].
struct Attribute {
    Semantic semantic;
    std::uint8_t set; ///< Which UV or colour set.
    Usage usage;      ///< With `usage_index`, names the element.
    std::uint8_t usage_index;
    std::uint16_t first_component;
    std::uint16_t component_count;
    Float4 scale;
    Float4 offset;
    float error; ///< The largest quantisation error of any component.
};

struct VertexBuffer {
    std::uint32_t offset; ///< Bytes into the data section.
    std::uint32_t size;
};

struct IndexBuffer {
    std::uint32_t offset; ///< Bytes into the data section.
    std::uint32_t size;
    std::uint32_t index_size; ///< 2 or 4 bytes.
};

/// The arguments of one SetStreamSource call.
struct Stream {
    std::uint32_t buffer;
    std::uint32_t offset;
    std::uint32_t stride;
};

/// D3DFORMAT.
enum class TextureFormat : std::uint32_t {
    unknown = 0,
    a8r8g8b8 = 21,
    x8r8g8b8 = 22,
    dxt1 = 0x31545844,
    dxt5 = 0x35545844,
};

enum class TextureStorage : std::uint32_t {
    embedded, ///< The texels are in the data section.
    external, ///< `name` is a .dds file that meshc wrote, with this format and size.
    named,    ///< `name` is the relative path of the source image; nothing else is known.
};

struct Texture {
    /// The texels are colours in sRGB, not data.
    static constexpr std::uint32_t srgb = 1;

    Name name;
    TextureStorage storage;
    std::uint32_t flags;
    TextureFormat format;
    std::uint32_t width;
    std::uint32_t height;
    std::uint32_t mip_count;
    std::uint32_t offset; ///< Bytes into the data section: every mip, largest first, with no padding.
    std::uint32_t size;
};

enum class TextureRole : std::uint32_t { diffuse, normal, bump, specular, emissive, opacity };

/// D3DTEXTUREADDRESS.
enum class Wrap : std::uint32_t { repeat = 1, mirror = 2, clamp = 3 };

struct TextureSlot {
    TextureRole role;
    std::uint32_t texture;
    std::uint32_t uv_set;
    Wrap wrap_u;
    Wrap wrap_v;
};

/// D3DTEXTUREFILTERTYPE.
enum class Filter : std::uint32_t { point = 1, linear = 2 };

/// Goes with the texture slot of the same index.
struct SlotSampler {
    Filter filter; ///< Within a mip. Between mips it is always linear.
};

/// D3DMATERIAL9.
struct Lighting {
    Float4 diffuse;
    Float4 ambient;
    Float4 specular;
    Float4 emissive;
    float power;
};

/// In drawing order.
enum class Blend : std::uint32_t { opaque, masked, blended };

struct Material {
    static constexpr std::uint32_t two_sided = 1;
    /// Drawn in the diffuse colour, without lighting.
    static constexpr std::uint32_t unlit = 2;
    /// Colour set 0 times `vertex_tint` takes the place of the diffuse colour.
    static constexpr std::uint32_t vertex_colors = 4;

    Name name;
    Lighting lighting;
    Float4 vertex_tint;
    Blend blend;
    std::uint32_t alpha_reference; ///< A masked material keeps the pixels whose alpha, 0 to 255, is at least this.
    std::uint32_t flags;
    Range slots;
};

/// Goes with the material of the same index. A source material whose triangles need different blend classes is split
/// into one material for each. Both fields are `none` for a material that was not split.
struct MaterialSplit {
    std::uint32_t source_number; ///< Among the materials of the source file, from 0.
    std::uint32_t first;         ///< The first of the pack's materials that came of that one, which may be this.
};

/// Goes with the material of the same index.
struct EmissiveMap {
    Float3 factor; ///< Multiplies the texels of its emissive slot. It may be above 1.
};
inline constexpr EmissiveMap unscaled_emissive_map = {{1, 1, 1}};

struct Node {
    Name name;
    std::uint32_t parent; ///< An earlier node, counted from the model's first, or `none`.
    Matrix local;         ///< At rest, into the parent's space.
    Matrix inverse_rest;  ///< From model space into this node's.
};

/// D3DPRIMITIVETYPE.
enum class Primitive : std::uint32_t {
    point_list = 1,
    line_list,
    line_strip,
    triangle_list,
    triangle_strip,
    triangle_fan,
};

/// One draw call.
struct Part {
    std::uint32_t node; ///< Counted from the model's first, or `none`.
    std::uint32_t material;
    std::uint32_t declaration;
    Range streams;              ///< One for each stream of the declaration.
    std::uint32_t index_buffer; ///< `none` for DrawPrimitive, which starts at `base_vertex`.
    Primitive primitive;
    std::uint32_t base_vertex;
    std::uint32_t min_index;
    std::uint32_t vertex_span;
    std::uint32_t start_index;
    std::uint32_t primitive_count;
    std::uint32_t matrix; ///< Takes a shared mesh into model space; `none` if the vertices are there already.
    Bounds bounds;
    Range joints; ///< The palette that its blend indices refer to; empty if it is not skinned.
    Range morph_streams;
};

/// A skinned vertex goes through `inverse_bind`, then through the node's transform into model space.
struct Joint {
    std::uint32_t node; ///< Counted from the model's first.
    Matrix inverse_bind;
};

struct Morph {
    Name name;
    float rest_weight;
};

/// What a morph adds at full weight.
struct MorphVertex {
    Float3 position;
    Float3 normal;
};

/// A `MorphVertex` for each index of a part, from index 0, before the base vertex is added. A dense stream has them all
/// in a vertex buffer. A sparse one lists those that are not zero. `read_morph` and `add_morph` take both.
struct MorphStream {
    std::uint32_t morph;  ///< Counted from the model's first.
    std::uint32_t buffer; ///< `none` if it is sparse.
    std::uint32_t offset; ///< Bytes into the buffer; if it is sparse, an index into `sparse_streams`.

    bool is_sparse() const { return buffer == none; }
};

struct SparseStream {
    Range vertices; ///< In increasing order of index.
};

struct SparseVertex {
    std::uint32_t index; ///< As the part's indices count, before the base vertex is added.
    MorphVertex offset;
};

enum class Property : std::uint32_t { translation, rotation, scale, weight };

/// A rotation is the unit quaternion x, y, z, w. Other properties leave the last components 0.
struct Key {
    float time; ///< Seconds.
    Float4 value;
};

struct Track {
    Property property;
    std::uint32_t target; ///< A node, or for a weight a morph, counted from the model's first.
    Range keys;           ///< At least one, in increasing order of time.
};

struct Clip {
    Name name;
    float duration;
    Range tracks;
    Bounds bounds; ///< They contain the model throughout the clip.
};

struct Level {
    float error; ///< Distance from level 0, in model units.
    Range parts;
    std::uint32_t triangle_count; ///< Without degenerate triangles, such as those that join strips.
    std::uint32_t vertex_count;   ///< Stored vertices that the parts use.
};

/// Goes with the level of the same index.
struct VisibleError {
    /// How large a change from level 0 a viewer outside the model sees, in model units. Hidden surfaces do not count
    /// and shading does, so it may be below or above `Level::error`.
    float error;
};

struct BufferSwap {
    std::uint32_t from;
    std::uint32_t to;
};

/// The model in other colours: bind vertex buffer `to` wherever a stream names `from`.
struct Variant {
    Name name;
    Range swaps;
};

struct Model {
    /// Z is negated, so that the space is right-handed.
    static constexpr std::uint32_t right_handed = 1;
    /// Front faces are counter-clockwise on screen.
    static constexpr std::uint32_t flipped_winding = 2;
    /// V grows upwards from the bottom of an image.
    static constexpr std::uint32_t flipped_v = 4;

    Name name;
    std::uint32_t flags;
    Range nodes;
    Range levels; ///< At least one, finest first.
    Range attributes;
    Range variants;
    Bounds bounds;
    Float3 ambient; ///< The ambient light of the source file's scene.
    Range morphs;
    Range clips;
};

/// Goes with the model of the same index, in a bundle that keeps its sources' material numbers.
struct ModelSubsets {
    Range materials; ///< Subset n has the nth of these. Empty for a model that does not keep its numbers.
};

static_assert(sizeof(Header) == 32 && sizeof(Section) == 20 && sizeof(Bounds) == 40 && sizeof(Matrix) == 48);
static_assert(sizeof(Element) == 8 && sizeof(Declaration) == 48 && sizeof(Attribute) == 44);
static_assert(sizeof(VertexBuffer) == 8 && sizeof(IndexBuffer) == 12 && sizeof(Stream) == 12);
static_assert(sizeof(Texture) == 36 && sizeof(TextureSlot) == 20 && sizeof(Lighting) == 68);
static_assert(sizeof(Material) == 108 && sizeof(Node) == 104 && sizeof(Part) == 108 && sizeof(Level) == 20);
static_assert(sizeof(BufferSwap) == 8 && sizeof(Variant) == 12 && sizeof(Model) == 108);
static_assert(sizeof(Joint) == 52 && sizeof(Morph) == 8 && sizeof(MorphVertex) == 24 && sizeof(MorphStream) == 12);
static_assert(sizeof(Key) == 20 && sizeof(Track) == 16 && sizeof(Clip) == 56);
static_assert(sizeof(SlotSampler) == 4 && sizeof(MaterialSplit) == 8 && sizeof(EmissiveMap) == 12 &&
              sizeof(ModelSubsets) == 8 && sizeof(VisibleError) == 4);
static_assert(sizeof(SparseStream) == 8 && sizeof(SparseVertex) == 28);

// The optional sections of version 1.1.
inline constexpr Tag samplers_tag = {'S', 'M', 'P', 'L'};
inline constexpr Tag splits_tag = {'S', 'P', 'L', 'T'};
inline constexpr Tag subsets_tag = {'S', 'U', 'B', 'S'};
inline constexpr Tag emissive_maps_tag = {'E', 'M', 'I', 'S'};
inline constexpr Tag visible_errors_tag = {'V', 'E', 'R', 'R'};

// Its required ones.
inline constexpr Tag sparse_streams_tag = {'S', 'P', 'M', 'S'};
inline constexpr Tag sparse_vertices_tag = {'S', 'P', 'M', 'V'};

/// Every section of a pack, each held in a `List`: a view for the reader, a vector for the writer.
template <template <class> class List>
struct Sections {
    List<char> strings;
    List<Model> models;
    List<Node> nodes;
    List<Level> levels;
    List<Part> parts;
    List<Stream> streams;
    List<Matrix> matrices;
    List<Attribute> attributes;
    List<Variant> variants;
    List<BufferSwap> swaps;
    List<Material> materials;
    List<TextureSlot> slots;
    List<Texture> textures;
    List<Declaration> declarations;
    List<Element> elements;
    List<VertexBuffer> vertex_buffers;
    List<IndexBuffer> index_buffers;
    List<Joint> joints;
    List<Morph> morphs;
    List<MorphStream> morph_streams;
    List<Clip> clips;
    List<Track> tracks;
    List<Key> keys;
    List<SlotSampler> samplers;      ///< Empty, or one for each slot.
    List<MaterialSplit> splits;      ///< Empty, or one for each material.
    List<ModelSubsets> subsets;      ///< Empty, or one for each model.
    List<EmissiveMap> emissive_maps; ///< Empty, or one for each material.
    List<SparseStream> sparse_streams;
    List<SparseVertex> sparse_vertices;
    List<VisibleError> visible_errors; ///< Empty, or one for each level.

    /// Calls `visit(tag, list)` for each, in file order. The data section comes after them all.
    template <class Visitor>
    void for_each_section(Visitor&& visit) {
        visit(Tag{'S', 'T', 'R', 'S'}, strings);
        visit(Tag{'M', 'O', 'D', 'L'}, models);
        visit(Tag{'N', 'O', 'D', 'E'}, nodes);
        visit(Tag{'L', 'E', 'V', 'L'}, levels);
        visit(Tag{'P', 'A', 'R', 'T'}, parts);
        visit(Tag{'S', 'T', 'R', 'M'}, streams);
        visit(Tag{'M', 'T', 'R', 'X'}, matrices);
        visit(Tag{'A', 'T', 'T', 'R'}, attributes);
        visit(Tag{'V', 'A', 'R', 'I'}, variants);
        visit(Tag{'S', 'W', 'A', 'P'}, swaps);
        visit(Tag{'M', 'A', 'T', 'L'}, materials);
        visit(Tag{'S', 'L', 'O', 'T'}, slots);
        visit(Tag{'T', 'E', 'X', 'R'}, textures);
        visit(Tag{'D', 'E', 'C', 'L'}, declarations);
        visit(Tag{'E', 'L', 'E', 'M'}, elements);
        visit(Tag{'V', 'B', 'U', 'F'}, vertex_buffers);
        visit(Tag{'I', 'B', 'U', 'F'}, index_buffers);
        visit(Tag{'J', 'O', 'N', 'T'}, joints);
        visit(Tag{'M', 'R', 'P', 'H'}, morphs);
        visit(Tag{'M', 'S', 'T', 'R'}, morph_streams);
        visit(Tag{'C', 'L', 'I', 'P'}, clips);
        visit(Tag{'T', 'R', 'A', 'K'}, tracks);
        visit(Tag{'K', 'E', 'Y', 'S'}, keys);
        visit(samplers_tag, samplers);
        visit(splits_tag, splits);
        visit(subsets_tag, subsets);
        visit(emissive_maps_tag, emissive_maps);
        visit(sparse_streams_tag, sparse_streams);
        visit(sparse_vertices_tag, sparse_vertices);
        visit(visible_errors_tag, visible_errors);
    }
};
inline constexpr Tag data_tag = {'D', 'A', 'T', 'A'};
/// The only section of a compressed pack.
inline constexpr Tag compressed_tag = {'Z', 'S', 'T', 'D'};

} // namespace meshc::pack
