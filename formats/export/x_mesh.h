// A level's parts as one mesh. D3DXLoadMeshFromX appends the material lists of a file's meshes, so only a single mesh
// keeps the pack's material numbers. It is in model space, and whatever moves is skinned to its frames.
#pragma once

#include "formats/export/joined_materials.h"
#include "formats/pack/reader.h"
#include "formats/scene/channel.h"

namespace meshc {

/// A mesh with more vertices or faces needs D3DXMESH_32BIT.
inline constexpr Index x_16_bit_limit = 65535;

struct XBone {
    Index node = pack::none; ///< An index into `pack.nodes`, or `none` for the root frame.
    Transform offset = identity_transform;
    Array<Index> vertices{};
    Array<float> weights{};
};

/// What the parts of one material are like.
struct XMaterialUse {
    bool has_triangles = false;
    bool has_lines_or_points = false;
    bool has_normals = false;
    bool has_uvs = false;
    bool has_colors = false; ///< Only those that the material shows.
    bool has_further_sets = false;
    bool leaves_unit_square = false; ///< Its UVs do.
};

struct XMesh {
    /// With normals, and with UVs and colours if any part has them.
    Vertices vertices;
    Array<Index> indices;
    JoinedMaterials materials;
    Array<Index> face_materials; ///< Indices into `materials.list`.
    bool is_skinned = false;     ///< The pack has a skin, or a clip that moves a node.
    std::vector<XBone> bones;
    Index max_bones_per_vertex = 0;
    Index max_bones_per_face = 0;
    std::vector<XMaterialUse> uses; ///< For each of `materials.list`.
};

/// Whether the pack draws the material's triangles without lighting.
bool is_drawn_unlit(const pack::Material& material, const XMaterialUse& use);

/// 1 for an opaque material, whatever its colour says.
float shown_alpha(const pack::Material& material, float alpha);

/// Joins that level of every model. Morphs are applied at their rest weights, and two-sided faces are doubled.
XMesh join_x_mesh(const pack::Pack& pack, std::uint32_t level);

} // namespace meshc
