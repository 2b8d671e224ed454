#include "formats/export/x_mesh.h"

#include "formats/packing/conventions.h"
#include "formats/packing/decode.h"
#include "formats/packing/lookup.h"

#include <algorithm>
#include <bit>
#include <map>

namespace meshc {
namespace {

bool has_skin_or_moving_node(const pack::Pack& pack) {
    const auto moves_node = [](const pack::Track& track) { return track.property != pack::Property::weight; };
    return !pack.joints.empty() || std::any_of(pack.tracks.begin(), pack.tracks.end(), moves_node);
}

void apply_rest_weights(const pack::Table<pack::Morph>& morphs, Vertices& vertices) {
    Channel* const normals = find_channel(vertices.channels, ChannelKind::normal);
    for (const Channel& offsets : vertices.channels) {
        if (!is_morph_channel(offsets.kind))
            continue;
        const float weight = morphs[offsets.set].rest_weight;
        for (Index vertex = 0; vertex < vertices.size(); ++vertex) {
            const Vec3 offset = weight * offsets.as<Vec3>()[vertex];
            if (offsets.kind == ChannelKind::morph_position)
                vertices.positions[vertex] += offset;
            else if (normals != nullptr)
                normals->as<Vec3>()[vertex] += offset;
        }
    }
}

/// Of unit length. D3DX makes none, and a lit mesh without them is black, so a part that has none gets its faces'.
Channel normals_for_x(const pack::DecodedPart& part) {
    const Vertices& vertices = part.vertices;
    std::vector<Vec3d> directions(vertices.size(), Vec3d(0));
    if (const Channel* stored = find_channel(vertices.channels, ChannelKind::normal)) {
        std::copy_n(stored->as<Vec3>().begin(), vertices.size(), directions.begin());
    } else {
        for (std::size_t first = 0; first < part.indices.size(); first += 3) {
            const std::span<const Index> face(&part.indices[first], 3);
            const Vec3d area =
                area_vector(vertices.positions[face[0]], vertices.positions[face[1]], vertices.positions[face[2]]);
            for (const Index vertex : face)
                directions[vertex] += area;
        }
    }
    Channel normals(ChannelKind::normal, 0, vertices.size());
    std::transform(directions.begin(), directions.end(), normals.as<Vec3>().begin(), unit_or_up);
    return normals;
}

/// The diffuse colour of each vertex. Direct3D takes it from the vertices of a mesh that has colours, whatever the
/// material, so a part without `painted` colours gets that of its material.
Channel colors_for_x(const pack::Material& material, bool is_unlit, const Channel* painted, Index vertex_count) {
    Vec4 plain = std::bit_cast<Vec4>(material.lighting.diffuse);
    if (is_unlit)
        plain = {0, 0, 0, plain.a}; // Its colour is emissive.
    const auto tint = std::bit_cast<Vec4>(material.vertex_tint);

    Channel colors(ChannelKind::color, 0, vertex_count);
    for (Index vertex = 0; vertex < vertex_count; ++vertex) {
        Vec4 color = painted != nullptr ? painted->get(vertex) * tint : plain;
        color.a = shown_alpha(material, color.a);
        colors.put(vertex, glm::clamp(color, 0.0F, 1.0F));
    }
    return colors;
}

bool leaves_unit_square(const Channel& uvs) {
    constexpr float margin = 0.001F;
    return std::any_of(uvs.values.begin(), uvs.values.end(),
                       [](float coordinate) { return coordinate < -margin || coordinate > 1 + margin; });
}

bool has_further_sets(const Channels& channels, Index uv_set) {
    return std::any_of(channels.begin(), channels.end(), [&](const Channel& channel) {
        if (channel.kind == ChannelKind::uv)
            return channel.set != uv_set;
        return channel.kind == ChannelKind::color && channel.set != 0;
    });
}

class XMeshJoiner {
public:
    explicit XMeshJoiner(const pack::Pack& pack) : pack_(pack) {
        mesh.is_skinned = has_skin_or_moving_node(pack);
        mesh.materials = join_split_materials(pack);
        mesh.uses.resize(mesh.materials.list.size());
    }

    void add(const pack::Model& model, const pack::Part& part) {
        pack::DecodedPart decoded = pack::decode_part(pack_, model, part);
        if (decoded.indices.empty())
            return;
        if (decoded.corners_per_primitive != 3) {
            mesh.uses[mesh.materials.numbers[part.material]].has_lines_or_points = true;
            return;
        }
        apply_rest_weights(pack_.morphs[model.morphs], decoded.vertices);
        pack::apply_transform(decoded.transform, decoded);

        Channels channels = surface_channels(decoded, part.material);
        if (mesh.is_skinned)
            append(channels, skin_channels(model, part, decoded.vertices));
        const Vertices vertices{std::move(decoded.vertices.positions), std::move(channels)};
        if ((pack_.materials[part.material].flags & pack::Material::two_sided) != 0)
            add_back_faces(vertices, decoded.indices, part.material);
        add_faces(vertices, decoded.indices, part.material);
    }

    XMesh mesh;

private:
    /// Also records the use of the material.
    Channels surface_channels(const pack::DecodedPart& part, Index material_index) {
        const pack::Material& material = pack_.materials[material_index];
        const Channels& stored = part.vertices.channels;
        const pack::TextureSlot* slot = pack_.find_slot(material, pack::TextureRole::diffuse);
        const Index uv_set = slot != nullptr ? slot->uv_set : 0;
        const Channel* uvs = find_channel(stored, ChannelKind::uv, uv_set);
        const bool shows_colors = (material.flags & pack::Material::vertex_colors) != 0;
        const Channel* colors = shows_colors ? find_channel(stored, ChannelKind::color) : nullptr;

        XMaterialUse& use = mesh.uses[mesh.materials.numbers[material_index]];
        use.has_triangles = true;
        use.has_normals |= find_channel(stored, ChannelKind::normal) != nullptr;
        use.has_uvs |= uvs != nullptr;
        use.has_colors |= colors != nullptr;
        use.has_further_sets |= has_further_sets(stored, uv_set);
        use.leaves_unit_square |= uvs != nullptr && leaves_unit_square(*uvs);

        Channels channels;
        channels.push_back(normals_for_x(part));
        channels.push_back(colors_for_x(material, is_drawn_unlit(material, use), colors, part.vertices.size()));
        if (uvs != nullptr)
            channels.emplace_back(*uvs).set = 0;
        return channels;
    }

    /// A part that is not skinned gets its node as its only bone.
    Channels skin_channels(const pack::Model& model, const pack::Part& part, const Vertices& vertices) {
        Channel bones(ChannelKind::joints, 0, vertices.size());
        if (part.joints.count == 0) {
            const pack::Matrix& offset =
                part.node == pack::none ? pack::identity : pack_.nodes[model.nodes][part.node].inverse_rest;
            std::fill(bones.values.begin(), bones.values.end(), static_cast<float>(bone_of(model, part.node, offset)));
            Channel weights(ChannelKind::weights, 0, vertices.size());
            std::fill_n(weights.as<Vec4>().begin(), vertices.size(), Vec4(1, 0, 0, 0));
            return {bones, weights};
        }

        std::vector<Index> palette;
        for (const pack::Joint& joint : pack_.joints[part.joints])
            palette.push_back(bone_of(model, joint.node, joint.inverse_bind));
        const Channel& joints = *find_channel(vertices.channels, ChannelKind::joints);
        for (std::size_t at = 0; at < joints.values.size(); ++at)
            bones.values[at] = static_cast<float>(palette[static_cast<Index>(joints.values[at]) - part.joints.first]);
        return {bones, *find_channel(vertices.channels, ChannelKind::weights)};
    }

    /// The index of the bone, which is added on first use.
    Index bone_of(const pack::Model& model, Index model_node, const pack::Matrix& offset) {
        const Index node = model_node == pack::none ? pack::none : model.nodes.first + model_node;
        const auto [entry, is_new] = bone_indices_.try_emplace({node, offset}, count_of(mesh.bones));
        if (is_new)
            mesh.bones.push_back({.node = node, .offset = pack::node_transform(model, offset)});
        return entry->second;
    }

    void add_faces(const Vertices& vertices, const Array<Index>& indices, Index material) {
        const Index base = mesh.vertices.size();
        for (const Index index : indices)
            mesh.indices.push_back(base + index);
        mesh.face_materials.resize(mesh.indices.size() / 3, mesh.materials.numbers[material]);
        append_vertices(mesh.vertices, vertices);
    }

    /// They get vertices of their own, so that they are lit from their own side.
    void add_back_faces(Vertices vertices, Array<Index> indices, Index material) {
        for (Vec3& normal : find_channel(vertices.channels, ChannelKind::normal)->as<Vec3>())
            normal = Vec3(0) - normal; // A negation would write -0.
        for (std::size_t first = 0; first < indices.size(); first += 3)
            std::swap(indices[first + 1], indices[first + 2]);
        add_faces(vertices, indices, material);
    }

    const pack::Pack& pack_;
    std::map<std::pair<Index, pack::Matrix>, Index> bone_indices_; ///< By node and offset.
};

/// Wine's D3DX keeps only 16 bits of the first index of a face. So this starts each face at one of a small set of
/// vertices, and numbers those first, which serves meshes of about twice the size.
void start_faces_at_low_vertices(XMesh& mesh) {
    std::vector<bool> starts_face(mesh.vertices.size(), false);
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        Index* const face = &mesh.indices[first];
        Index* start = std::find_if(face, face + 3, [&](Index vertex) { return starts_face[vertex]; });
        if (start == face + 3)
            start = std::max_element(face, face + 3); // The newest vertex has the most faces still to come.
        starts_face[*start] = true;
        std::rotate(face, start, face + 3);
    }

    Array<Index> order = numbers_below(mesh.vertices.size());
    std::stable_partition(order.begin(), order.end(), [&](Index vertex) { return starts_face[vertex]; });
    Array<Index> new_numbers(order.size());
    for (Index vertex = 0; vertex < order.size(); ++vertex)
        new_numbers[order[vertex]] = vertex;
    for (Index& index : mesh.indices)
        index = new_numbers[index];
    mesh.vertices = gather(mesh.vertices, order);
}

/// The last weight may be what rounding leaves of 1.
constexpr float min_bone_weight = 1e-6F;

/// How many different bones move these vertices.
Index count_bones(const Channel& bones, const Channel& weights, std::span<const Index> vertices) {
    std::array<float, 12> found{};
    float* end = found.data();
    for (const Index vertex : vertices) {
        for (Index slot = 0; slot < bones.width; ++slot) {
            const float bone = bones.row(vertex)[slot];
            if (weights.row(vertex)[slot] >= min_bone_weight && std::find(found.data(), end, bone) == end)
                *end++ = bone;
        }
    }
    return static_cast<Index>(end - found.data());
}

/// Lists each bone's vertices, and removes the bones that have none.
void fill_bones(XMesh& mesh) {
    const Channel& bones = *find_channel(mesh.vertices.channels, ChannelKind::joints);
    const Channel& weights = *find_channel(mesh.vertices.channels, ChannelKind::weights);
    for (Index vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
        for (Index slot = 0; slot < bones.width; ++slot) {
            const float weight = weights.row(vertex)[slot];
            if (weight < min_bone_weight)
                continue;
            XBone& bone = mesh.bones[static_cast<Index>(bones.row(vertex)[slot])];
            if (bone.vertices.empty() || bone.vertices.back() != vertex) {
                bone.vertices.push_back(vertex);
                bone.weights.push_back(0);
            }
            bone.weights.back() += weight;
        }
        mesh.max_bones_per_vertex = std::max(mesh.max_bones_per_vertex, count_bones(bones, weights, {&vertex, 1}));
    }
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        const Index bone_count = count_bones(bones, weights, {&mesh.indices[first], 3});
        mesh.max_bones_per_face = std::max(mesh.max_bones_per_face, bone_count);
    }
    std::erase_if(mesh.bones, [](const XBone& bone) { return bone.vertices.empty(); });
    erase_channels(mesh.vertices.channels, {ChannelKind::joints, ChannelKind::weights});
}

} // namespace

bool is_drawn_unlit(const pack::Material& material, const XMaterialUse& use) {
    return (material.flags & pack::Material::unlit) != 0 || (use.has_triangles && !use.has_normals);
}

float shown_alpha(const pack::Material& material, float alpha) {
    return material.blend == pack::Blend::opaque ? 1 : alpha;
}

XMesh join_x_mesh(const pack::Pack& pack, std::uint32_t level) {
    XMeshJoiner joiner(pack);
    for (const pack::Model& model : pack.models)
        for (const pack::Part& part : pack.parts[pack::level_of(pack, model, level).parts])
            joiner.add(model, part);

    XMesh mesh = std::move(joiner.mesh);
    if (std::none_of(mesh.uses.begin(), mesh.uses.end(), [](const XMaterialUse& use) { return use.has_colors; }))
        erase_channels(mesh.vertices.channels, {ChannelKind::color});
    if (mesh.vertices.size() > x_16_bit_limit)
        start_faces_at_low_vertices(mesh);
    if (!mesh.bones.empty())
        fill_bones(mesh);
    return mesh;
}

} // namespace meshc
