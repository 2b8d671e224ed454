#include "lib/compile/place.h"

#include "formats/scene/skin.h"
#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "lib/compile/rig.h"

namespace meshc {
namespace {

Transform user_transform(const Settings& settings) {
    const double scale = settings.scale;
    // In left-handed space, a right-handed source's +Z is -Z. That becomes +Y, and its +Y points away.
    return settings.z_up ? Transform(glm::dmat3(scale, 0, 0, 0, 0, scale, 0, -scale, 0)) : Transform(glm::dmat3(scale));
}

std::vector<std::vector<Use>> find_uses(const Settings& settings, Scene& scene) {
    const Transform root = user_transform(settings);
    for (Node& node : scene.nodes)
        if (node.parent == no_index)
            node.local = root * node.local;
    transform_rig(root, scene.nodes, scene.rig);

    const std::vector<Transform> frames = model_transforms(scene.nodes);
    std::vector<std::vector<Use>> uses(scene.objects.size());
    for (Index node = 0; node < scene.nodes.size(); ++node) {
        for (int column = 0; column < 4; ++column)
            if (!(glm::length(frames[node][column]) <= limits::coordinate))
                throw Error("not-finite",
                            fmt::format("the transform of \"{}\" reaches past 1e18; correct it, or --scale",
                                        scene.nodes[node].name));
        for (const Index object : scene.nodes[node].objects)
            if (uses[object].empty() ||
                !is_skinned(scene.objects[object].mesh)) // Its bones place it, whatever uses it.
                uses[object].push_back(
                    {scene.nodes[node].stands_for == no_index ? node : scene.nodes[node].stands_for,
                     scene.objects[object].in_model_space ? root : frames[node] * scene.nodes[node].geometry});
    }
    return uses;
}

void move_mesh(const Transform& transform, Mesh& mesh) {
    if (transform == identity_transform)
        return;
    apply_transform(transform, mesh);
    for (const Vec3 point : mesh.points)
        if (!glm::all(glm::lessThanEqual(glm::abs(point), Vec3(limits::coordinate))))
            throw Error("not-finite", "a transform takes a vertex past 1e18; correct it, or --scale");
}

/// The uses either all mirror, or none does.
PlacedMesh place(Mesh mesh, std::vector<Use> uses, LevelRange levels) {
    if (uses.size() == 1) {
        move_mesh(std::exchange(uses[0].transform, identity_transform), mesh);
    } else if (is_mirroring(uses[0].transform)) {
        const Transform flip(glm::dmat3(-1, 0, 0, 0, 1, 0, 0, 0, 1));
        move_mesh(flip, mesh);
        for (Use& use : uses)
            use.transform *= flip;
    }
    return {std::move(mesh), std::move(uses), levels};
}

/// One mesh each for polygons, lines and points, in each range of levels.
std::vector<PlacedMesh> merge(Scene& scene, const std::vector<std::vector<Use>>& uses) {
    double corners = 0;
    for (Index object = 0; object < uses.size(); ++object)
        corners += static_cast<double>(uses[object].size()) * scene.objects[object].mesh.corner_count();
    limits::check_corners(corners, "--merge");

    const bool is_rigged = !scene.rig.joints.empty() || !scene.rig.clips.empty();
    const std::vector<Transform> frames = model_transforms(scene.nodes);
    std::vector<PlacedMesh> merged;
    std::map<std::pair<Index, LevelRange>, Index> numbers;
    for (Index object = 0; object < uses.size(); ++object) {
        const Mesh source = std::move(scene.objects[object].mesh);
        const LevelRange levels = scene.objects[object].levels;
        const auto [entry, is_new] = numbers.try_emplace({source.corners_per_primitive(), levels}, count_of(merged));
        if (is_new)
            merged.push_back({{}, {Use{}}, levels});
        for (const Use& use : uses[object]) {
            Mesh piece = place(source, {use}, levels).mesh;
            if (is_rigged) // It loses its node, so it follows that as a bone.
                bind_loose_points({use.node, inverse_or_identity(frames[use.node])}, piece, scene.rig);
            append_mesh(merged[entry->second].mesh, piece);
        }
    }
    return merged;
}

} // namespace

std::vector<PlacedMesh> place_meshes(const Settings& settings, Scene& scene) {
    const std::vector<std::vector<Use>> uses = find_uses(settings, scene);
    if (settings.merge)
        return merge(scene, uses);
    std::vector<PlacedMesh> placed;
    for (Index object = 0; object < uses.size(); ++object) {
        std::vector<Use> plain, mirrored;
        for (const Use& use : uses[object])
            (is_mirroring(use.transform) ? mirrored : plain).push_back(use);
        Mesh& mesh = scene.objects[object].mesh;
        if (!plain.empty())
            placed.push_back(
                place(mirrored.empty() ? std::move(mesh) : Mesh(mesh), std::move(plain), scene.objects[object].levels));
        if (!mirrored.empty())
            placed.push_back(
                place(std::move(scene.objects[object].mesh), std::move(mirrored), scene.objects[object].levels));
    }
    return placed;
}

} // namespace meshc
