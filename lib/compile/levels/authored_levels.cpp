#include "lib/compile/levels/authored_levels.h"

#include "formats/scene/skin.h"
#include "formats/support/system/parallel.h"
#include "formats/support/text.h"
#include "lib/compile/levels/geomorph.h"
#include "lib/compile/levels/model_surface.h"
#include "lib/process/surface_distance.h"

#include <set>

namespace meshc {
namespace {

/// "hull_LOD2" is "hull" and 2; any other name is itself and 0.
std::pair<std::string, Index> name_and_level(const std::string& name) {
    const std::size_t size = name.size();
    if (size < 5 || !equal_ignoring_case(name.substr(size - 5, 4), "_lod") || name.back() < '0' || name.back() > '9')
        return {name, 0};
    return {name.substr(0, size - 5), name.back() - '0'};
}

/// Has a level's meshes use the model's bones and morphs of the same names. Its own nodes will start at `first_node`.
void adopt_rig(Index first_node, Scene& level, Scene& scene) {
    const auto find_named = [](const auto& items, const std::string& name) {
        return static_cast<Index>(
            std::find_if(items.begin(), items.end(), [&](const auto& item) { return item.name == name; }) -
            items.begin());
    };
    const auto first_joint = static_cast<float>(scene.rig.joints.size());
    for (const Joint& joint : level.rig.joints) {
        const Index node = find_named(scene.nodes, level.nodes[joint.node].name);
        scene.rig.joints.push_back({node < first_node ? node : first_node + joint.node, joint.inverse_bind});
    }
    std::vector<Index> morphs;
    for (const Morph& morph : level.rig.morphs)
        if (morphs.emplace_back(find_named(scene.rig.morphs, morph.name)) == scene.rig.morphs.size())
            scene.rig.morphs.push_back(morph);
    for (Object& object : level.objects) {
        for (Channels* channels : {&object.mesh.point_channels, &object.mesh.corner_channels}) {
            for (Channel& channel : *channels) {
                if (is_of_morphs(channel.kind))
                    channel.set = morphs[channel.set];
                for (float& joint :
                     channel.kind == ChannelKind::joints ? std::span(channel.values) : std::span<float>{})
                    joint += first_joint;
            }
        }
    }
}

NearSurface surface_at(Index level, std::span<const PlacedMesh> placed, std::span<const IndexedMesh> meshes) {
    Array<Vec3> points;
    Array<Index> corners;
    for (Index mesh = 0; mesh < meshes.size(); ++mesh) {
        if (!placed[mesh].levels.holds(level) || meshes[mesh].corners_per_primitive != 3)
            continue;
        const Index first = count_of(points);
        append(points, meshes[mesh].vertices.positions);
        apply_transform(largest_use(placed[mesh]), std::span(points).subspan(first));
        for (const Block& block : meshes[mesh].levels[0].blocks)
            for (const Index vertex : block.indices)
                corners.push_back(first + vertex);
    }
    return {std::move(points), std::move(corners)};
}

/// Vertices whose mesh is not in the next level head for the nearest place on it.
void aim_at_surface(const NearSurface& next, Index layer, Vertices& vertices) {
    add_geomorph_layer(vertices, layer);
    const std::span<Vec3> targets = find_channel(vertices.channels, ChannelKind::next_position, layer)->as<Vec3>();
    parallel_for(next.empty() ? 0 : targets.size(),
                 [&](Index vertex) { targets[vertex] = next.nearest(vertices.positions[vertex]); });
}

void fold_into(IndexedMesh& original, Index first_level, Index last_level, const IndexedMesh& moved) {
    const Channel links = *find_channel(original.vertices.channels, ChannelKind::moved_to, first_level);
    MeshLevel level;
    for (const Vec2 link : links.as<Vec2>())
        level.moved.push_back(original.vertices.size() + static_cast<Index>(link.x) +
                              (static_cast<Index>(link.y) << 16));
    append_vertices(original.vertices, moved.vertices);
    original.levels.resize(std::max<std::size_t>(original.levels.size(), last_level + 1));
    std::fill(original.levels.begin() + first_level, original.levels.begin() + last_level + 1, level);
}

/// Where a level and the next both move the vertices of level 0, each vertex's target is known exactly.
void aim_moved_levels(IndexedMesh& mesh, Index last_unmoved, Index own_vertices) {
    for (Index level = last_unmoved; level + 1 < mesh.levels.size(); ++level) {
        const Array<Index>&from = mesh.levels[level].moved, &to = mesh.levels[level + 1].moved;
        add_geomorph_layer(mesh.vertices, level);
        for (Index vertex = 0; vertex < own_vertices && !to.empty() && (level == last_unmoved || !from.empty());
             ++vertex)
            aim_at_vertex(mesh.vertices, level, from.empty() ? vertex : from[vertex], to[vertex]);
    }
}

} // namespace

void find_named_levels(Scene& scene) {
    std::map<std::string, std::map<Index, Index>> families; // The node of each level.
    for (Index node = 0; node < scene.nodes.size(); ++node) {
        const auto [name, level] = name_and_level(scene.nodes[node].name);
        families[name].emplace(level, node);
    }
    std::erase_if(families, [](const auto& family) { return family.second.size() < 2 || !family.second.contains(0); });
    std::set<Index> numbers{0}; // So that a model with only _LOD0 and _LOD2 has two levels.
    for (const auto& [name, family] : families)
        for (const auto& [number, node] : family)
            numbers.insert(number);
    const auto level_of = [&](Index number) {
        return static_cast<Index>(std::distance(numbers.begin(), numbers.find(number)));
    };

    std::vector<std::optional<LevelRange>> ranges(scene.nodes.size());
    for (const auto& [name, family] : families) {
        const Index original = family.at(0);
        for (auto member = family.begin(); member != family.end(); ++member) {
            const auto after = std::next(member);
            ranges[member->second] = {level_of(member->first),
                                      after == family.end() ? no_index : level_of(after->first) - 1};
            if (Node& node = scene.nodes[member->second]; member->second != original) {
                node.stands_for = original;
                node.visible = scene.nodes[original].visible; // Artists hide the coarser levels while they work.
            }
        }
    }
    for (Index index = 0; index < scene.nodes.size(); ++index) {
        const Node& node = scene.nodes[index];
        // What hangs from a group or a coarser level goes with it. What hangs from an original stays in all levels.
        if (!ranges[index] && node.parent != no_index && ranges[node.parent]) {
            const Node& parent = scene.nodes[node.parent];
            const bool has_faces = std::any_of(parent.objects.begin(), parent.objects.end(), [&](Index object) {
                return scene.objects[object].mesh.face_count() > 0;
            });
            if (!has_faces || ranges[node.parent]->first > 0 || families.count(name_and_level(parent.name).first) == 0)
                ranges[index] = ranges[node.parent];
        }
        for (const Index object : node.objects)
            scene.objects[object].levels = ranges[index].value_or(LevelRange{});
    }
}

Index count_authored_levels(const Scene& scene) {
    Index count = 1;
    for (const Object& object : scene.objects)
        count = std::max({count, object.levels.first + 1, object.levels.last == no_index ? 0 : object.levels.last + 2});
    return count;
}

void add_level_model(Scene level, Scene& scene) {
    const Index number = count_authored_levels(scene), first_object = count_of(scene.objects),
                first_node = count_of(scene.nodes);
    for (Object& object : scene.objects)
        object.levels.last = std::min(object.levels.last, number - 1);

    // A material that the model has by name is the model's.
    std::map<std::pair<std::string, bool>, Index> known;
    for (Index material = 0; material < scene.materials.size(); ++material)
        known.try_emplace({scene.materials[material].name, scene.materials[material].vertex_colors}, material);
    std::vector<Index> materials;
    for (Material& material : level.materials) {
        const auto found = known.find({material.name, material.vertex_colors});
        materials.push_back(found != known.end() ? found->second : count_of(scene.materials));
        for (TextureUse& use : material.textures)
            use.image += count_of(scene.images);
        if (found == known.end())
            scene.materials.push_back(std::move(material));
    }
    append(scene.images, level.images);
    adopt_rig(first_node, level, scene);
    for (Object& object : level.objects) {
        for (Index& material : object.mesh.face_materials)
            material = materials[material];
        object.levels = {number, no_index};
        scene.objects.push_back(std::move(object));
    }

    std::map<std::string, Index> originals;
    for (Index node = 0; node < first_node; ++node)
        originals.emplace(scene.nodes[node].name, node);
    for (Node& node : level.nodes) {
        node.parent += node.parent == no_index ? 0 : first_node;
        for (Index& object : node.objects)
            object += first_object;
        if (const auto original = originals.find(name_and_level(node.name).first); original != originals.end())
            node.stands_for = original->second;
        scene.nodes.push_back(std::move(node));
    }
}

void find_moved_meshes(std::vector<PlacedMesh>& placed) {
    std::multimap<Index, Index> originals; // By node.
    for (Index index = 0; index < placed.size(); ++index)
        if (placed[index].levels.first == 0 && placed[index].levels.last != no_index && placed[index].uses.size() == 1)
            originals.emplace(placed[index].uses[0].node, index);
    for (PlacedMesh& level : placed) {
        const auto [first, end] = originals.equal_range(level.uses[0].node);
        for (auto original = first; original != end && level.levels.first > 0 && level.uses.size() == 1; ++original) {
            const Mesh &a = placed[original->second].mesh, &b = level.mesh;
            if (a.corners_per_primitive() == 3 && is_skinned(a) == is_skinned(b) &&
                a.corner_points == b.corner_points && a.face_starts == b.face_starts &&
                a.face_materials == b.face_materials)
                level.moves = original->second;
        }
    }
}

void link_corners(const PlacedMesh& moved, std::span<const Index> corner_vertices, Mesh& original) {
    Channel& links =
        ensure_channel(original.corner_channels, ChannelKind::moved_to, moved.levels.first, original.corner_count());
    for (Index corner = 0; corner < corner_vertices.size(); ++corner)
        links.as<Vec2>()[corner] = {corner_vertices[corner] & 0xFFFF, corner_vertices[corner] >> 16};
}

void finish_authored_levels(const Settings& settings, std::span<const PlacedMesh> placed,
                            std::vector<IndexedMesh>& meshes, CompiledModel& model) {
    const Index count = count_of(model.level_errors);
    std::vector<NearSurface> surfaces;
    for (Index level = 0; level < count; ++level) {
        surfaces.push_back(surface_at(level, placed, meshes));
        if (level > 0)
            model.level_errors[level] =
                std::max(model.level_errors[level - 1], NearSurface::distance_between(surfaces[0], surfaces[level]));
    }
    std::vector<Index> own_vertices;
    own_vertices.reserve(meshes.size());
    for (const IndexedMesh& mesh : meshes)
        own_vertices.push_back(mesh.vertices.size());
    for (Index mesh = 0; mesh < meshes.size(); ++mesh)
        if (const PlacedMesh& level = placed[mesh]; level.moves != no_index)
            fold_into(meshes[level.moves], level.levels.first, std::min(level.levels.last, count - 1),
                      std::exchange(meshes[mesh], {}));
    if (!settings.geomorph)
        return;

    model.geomorph_layers = count;
    for (Index index = 0; index < meshes.size(); ++index) {
        IndexedMesh& mesh = meshes[index];
        const Index last = placed[index].levels.last;
        for (Index level = last; level < count - 1 && placed[index].uses.size() == 1; ++level)
            if (level == last || (level < mesh.levels.size() && !mesh.levels[level].moved.empty() &&
                                  (level + 1 == mesh.levels.size() || mesh.levels[level + 1].moved.empty())))
                aim_at_surface(surfaces[level + 1], level, mesh.vertices);
        if (mesh.levels.size() > 1)
            aim_moved_levels(mesh, last, own_vertices[index]);
    }
}

} // namespace meshc
