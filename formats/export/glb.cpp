// glTF is right-handed with counter-clockwise front faces, and keeps a mesh in the space of its node.
#include "formats/export/glb.h"

#include "formats/export/glb_file.h"
#include "formats/packing/conventions.h"
#include "formats/packing/decode.h"
#include "formats/packing/lookup.h"
#include "formats/scene/trs.h"

#include <glm/matrix.hpp>

#include <set>

namespace meshc {
namespace {

using Parts = std::vector<const pack::Part*>;

const Transform to_right_handed(glm::dmat3(1, 0, 0, 0, 1, 0, 0, 0, -1));

bool is_near_identity(const Transform& transform, double reach) {
    double gap = 0;
    for (int column = 0; column < 4; ++column)
        gap = std::max(gap, glm::length(transform[column] - identity_transform[column]) / (column == 3 ? reach : 1));
    return gap < 1e-5;
}

class ModelWriter {
public:
    ModelWriter(const pack::Pack& pack, const pack::Model& model, GlbFile& file)
        : pack_(pack), model_(model), file_(file) {}

    /// Gives the node that holds the model.
    Index write(std::uint32_t level) {
        const Index root = file_.add("nodes", {{"name", pack_.text(model_.name)}});
        for (const pack::Node& record : pack_.nodes[model_.nodes])
            add_node(record, root);
        std::map<std::pair<bool, Index>, Parts> parts_of_nodes; // The skinned ones apart.
        for (const pack::Part& part : pack_.parts[pack::level_of(pack_, model_, level).parts])
            parts_of_nodes[{part.joints.count > 0, part.node}].push_back(&part);
        for (const auto& [key, parts] : parts_of_nodes) {
            const auto [is_skinned, node] = key;
            Index owner = node == pack::none ? root : root + 1 + node;
            if (is_skinned) { // Its joints alone place it, so it gets a node with no transform.
                owner = file_.add("nodes", {{"name", pack::part_name(pack_, model_, *parts[0])}});
                node_at(root)["children"].push_back(owner);
            }
            GlbSkin skin(pack_, model_, root + 1);
            add_mesh(parts, is_skinned || node == pack::none ? identity_transform : frames_[node], owner, skin);
        }
        add_clips(pack_, model_, root + 1, morphs_of_nodes_, file_);
        return root;
    }

private:
    Json& node_at(Index index) { return file_.root["nodes"][index]; }

    /// A node may not shear or flatten. What that leaves out goes into the vertices of its mesh.
    void add_node(const pack::Node& record, Index root) {
        Trs trs = to_trs(with_z_negated(pack::node_transform(model_, record.local)));
        trs.scale = glm::mix(trs.scale, Vec3d(1), glm::lessThan(glm::abs(trs.scale), Vec3d(1e-12)));
        frames_.push_back((record.parent == pack::none ? identity_transform : frames_[record.parent]) *
                          to_transform(trs));
        const auto list = [](Vec3 vector) { return json_of(pack::Float3{vector.x, vector.y, vector.z}); };
        const glm::quat turn = trs.rotation;
        const Index index = file_.add("nodes", {{"name", pack_.text(record.name)},
                                                {"translation", list(trs.translation)},
                                                {"rotation", json_of(pack::Float4{turn.x, turn.y, turn.z, turn.w})},
                                                {"scale", list(trs.scale)}});
        node_at(record.parent == pack::none ? root : root + 1 + record.parent)["children"].push_back(index);
    }

    void add_mesh(const Parts& parts, const Transform& frame, Index node, GlbSkin& skin) {
        std::set<Index> morphs;
        for (const pack::Part* part : parts)
            for (const pack::MorphStream& stream : pack_.morph_streams[part->morph_streams])
                morphs.insert(stream.morph);
        Json primitives = Json::array();
        for (const pack::Part* part : parts) {
            // Uses of a shared mesh that lie alike in their nodes share their accessors too.
            const Transform placed = part->matrix == pack::none
                                         ? identity_transform
                                         : pack::node_transform(model_, pack_.matrices[part->matrix]);
            const Transform local = glm::inverse(frame) * with_z_negated(placed);
            auto& [earlier, primitive] = primitives_[{part->index_buffer, part->start_index, part->base_vertex,
                                                      part->streams.first, part->material}];
            if (primitive.is_null() ||
                !is_near_identity(glm::inverse(earlier) * local, 1 + glm::length(glm::inverse(frame)[3]))) {
                earlier = local;
                primitive = describe_primitive(*part, local * to_right_handed, morphs, skin);
            }
            if (!primitive.is_null())
                primitives.push_back(primitive);
        }
        if (primitives.empty())
            return;
        const auto [entry, is_new] = meshes_.try_emplace(primitives.dump());
        if (is_new)
            entry->second = file_.add("meshes", {{"name", node_at(node)["name"]}, {"primitives", primitives}});
        for (const Index morph : is_new ? morphs : std::set<Index>{}) {
            Json& mesh = file_.root["meshes"][entry->second];
            mesh["weights"].push_back(json_of(pack_.morphs[model_.morphs][morph].rest_weight));
            mesh["extras"]["targetNames"].push_back(pack_.text(pack_.morphs[model_.morphs][morph].name));
        }
        if (!morphs.empty())
            morphs_of_nodes_[node].assign(morphs.begin(), morphs.end());
        node_at(node)["mesh"] = entry->second;
        if (!skin.empty()) {
            const Index written = skin.write(file_);
            node_at(node)["skin"] = written;
        }
    }

    /// Null for a part whose triangles have all been folded away.
    Json describe_primitive(const pack::Part& part, const Transform& transform, const std::set<Index>& morphs,
                            GlbSkin& skin) {
        pack::DecodedPart decoded = pack::decode_part(pack_, model_, part);
        if (decoded.indices.empty())
            return {};
        pack::apply_transform(transform, decoded);
        const Index size = decoded.corners_per_primitive;
        Json primitive = {{"attributes", describe_attributes(pack_.materials[part.material], decoded.vertices)},
                          {"indices", file_.add_indices(decoded.indices)},
                          {"material", part.material},
                          {"mode", size == 3 ? 4 : size - 1}};
        Channels& channels = decoded.vertices.channels;
        if (Channel* joints = find_channel(channels, ChannelKind::joints)) {
            Channel& weights = *find_channel(channels, ChannelKind::weights);
            skin.adopt(*joints, weights, file_);
            primitive["attributes"]["JOINTS_0"] = file_.add_joints(joints->values);
            primitive["attributes"]["WEIGHTS_0"] = file_.add_floats(weights.values, 4, true);
        }
        for (const Index morph : morphs) {
            const auto offsets = [&](ChannelKind kind) {
                return file_.add_floats(ensure_channel(channels, kind, morph, decoded.vertices.size()).values, 3, true);
            };
            Json target = {{"POSITION", offsets(ChannelKind::morph_position)}};
            if (primitive["attributes"].contains("NORMAL"))
                target["NORMAL"] = offsets(ChannelKind::morph_normal);
            primitive["targets"].push_back(target);
        }
        return primitive;
    }

    Json describe_attributes(const pack::Material& material, Vertices& vertices) {
        // UV sets may have no gaps, and a texture's set must be there.
        Index uv_sets = 0;
        for (const pack::TextureSlot& slot : pack_.slots[material.slots])
            uv_sets = std::max(uv_sets, slot.uv_set + 1);
        for (const Channel& channel : vertices.channels)
            uv_sets = std::max(uv_sets, channel.kind == ChannelKind::uv ? channel.set + 1 : 0);
        for (Index set = 0; set < uv_sets; ++set)
            ensure_channel(vertices.channels, ChannelKind::uv, set, vertices.size());

        Json attributes = {
            {"POSITION", file_.add_floats({&vertices.positions[0].x, 3 * vertices.positions.size()}, 3, true)}};
        for (Channel& channel : vertices.channels)
            if (const std::string name = conform(channel, (material.flags & pack::Material::vertex_colors) != 0);
                !name.empty())
                attributes[name] = file_.add_floats(channel.values, channel.width, true);
        return attributes;
    }

    /// Brings the values within glTF's rules, and gives the attribute's name: none, if it is to be left out.
    static std::string conform(Channel& channel, bool shows_colors) {
        if (channel.kind == ChannelKind::uv)
            return fmt::format("TEXCOORD_{}", channel.set);
        if (channel.kind == ChannelKind::color && shows_colors && channel.set == 0) {
            for (float& value : channel.values)
                value = glm::clamp(value, 0.0F, 1.0F);
            return "COLOR_0";
        }
        if (channel.kind == ChannelKind::tangent && channel.set == 0) { // glTF's binormal points up the image.
            for (Vec4& tangent : channel.as<Vec4>())
                tangent = {unit_or_up(tangent), tangent.w < 0 ? 1 : -1};
            return "TANGENT";
        }
        if (channel.kind != ChannelKind::normal || channel.set != 0)
            return {};
        for (Vec3& normal : channel.as<Vec3>())
            normal = unit_or_up(normal);
        return "NORMAL";
    }

    const pack::Pack& pack_;
    const pack::Model& model_;
    GlbFile& file_;
    std::vector<Transform> frames_; ///< From each written node into the model, right-handed.
    std::map<std::array<Index, 5>, std::pair<Transform, Json>> primitives_;
    std::map<std::string, Index> meshes_;
    std::map<Index, std::vector<Index>> morphs_of_nodes_;
};

} // namespace

std::string export_glb(const pack::Pack& pack, const PackImages& images, std::uint32_t level) {
    GlbFile file;
    add_materials(pack, images, file);
    Json scene = Json::object();
    for (const pack::Model& model : pack.models)
        scene["nodes"].push_back(ModelWriter(pack, model, file).write(level));
    file.root["scene"] = file.add("scenes", scene);
    return file.finish();
}

} // namespace meshc
