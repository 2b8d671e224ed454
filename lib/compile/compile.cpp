// The driver: the stages in their order. Each runs over all meshes before the next starts.
#include "lib/compile/compile.h"

#include "formats/scene/skin.h"
#include "formats/support/system/parallel.h"
#include "formats/support/text.h"
#include "lib/compile/assemble/draws.h"
#include "lib/compile/import.h"
#include "lib/compile/layout/choose_layout.h"
#include "lib/compile/layout/quantize.h"
#include "lib/compile/levels/authored_levels.h"
#include "lib/compile/levels/levels.h"
#include "lib/compile/materials.h"
#include "lib/compile/modifiers.h"
#include "lib/compile/rig.h"
#include "lib/compile/select.h"
#include "lib/compile/textures/textures.h"
#include "lib/compile/variants.h"
#include "lib/process/blocks.h"
#include "lib/process/clean.h"
#include "lib/process/rig_stages.h"
#include "lib/process/smooth.h"
#include "lib/process/tangents.h"
#include "lib/process/triangulate.h"

namespace meshc {
namespace {

/// Below this, starting threads costs more than they save.
constexpr std::uint64_t fewest_corners_for_threads = 30'000;

void count_source(const Scene& scene, Statistics& statistics) {
    for (const Object& object : scene.objects) {
        statistics.source_points += object.mesh.points.size();
        statistics.source_faces += object.mesh.face_count();
        statistics.source_corners += object.mesh.corner_count();
    }
}

class Compiler {
public:
    Compiler(const Settings& settings, Compilation& compilation)
        : settings_(settings), compilation_(compilation), diagnostics_(compilation.diagnostics) {}

    CompiledModel compile(Scene scene) {
        why_empty_ = select_objects(settings_, scene, diagnostics_);
        settle_importance(settings_, scene);
        drop_rig_unless_kept(settings_, scene, diagnostics_);
        count_source(scene, compilation_.statistics);
        is_small_ = check_modifiers(scene, diagnostics_) < fewest_corners_for_threads;
        shape_objects(scene);
        std::vector<PlacedMesh> placed = place_meshes(settings_, scene);
        keep_used_materials(scene.materials, placed);
        find_moved_meshes(placed);
        finish_rig(placed, scene);
        std::vector<Array<Index>> triangles = triangulate_meshes(placed);

        CompiledModel model = start_model(scene);
        model.layout = choose_layout(settings_, placed, diagnostics_);
        fit_materials_to_layout(model.layout, scene.materials, diagnostics_);
        compilation_.statistics.time("textures", [&] {
            model.materials =
                compile_materials(scene, settings_, compilation_.side_files, model.textures, diagnostics_);
        });

        std::vector<IndexedMesh> meshes = index_meshes(model.layout, placed, std::move(triangles));
        compilation_.statistics.time("lod", [&] { add_levels(placed, meshes, model); });
        model.meshes.resize(meshes.size());
        run_stage("order", meshes.size(), [&](Index mesh) {
            const bool has_own_levels = meshes[mesh].levels.size() > 1 && placed[mesh].levels == LevelRange{};
            std::vector<Batch> batches = make_draws(settings_, model.materials, meshes[mesh]);
            const LevelRange levels = placed[mesh].levels;
            if (!has_own_levels)
                repeat_in_levels(levels.first, std::min(levels.last, count_of(model.level_errors) - 1), batches);
            model.meshes[mesh] = {std::move(placed[mesh].uses), std::move(meshes[mesh].vertices), std::move(batches)};
        });
        std::erase_if(model.meshes, [](const CompiledMesh& mesh) { return mesh.batches.empty(); });
        if (model.meshes.empty())
            diagnostics_.warn("nothing-visible", "the pack is empty: " + why_empty_.value_or("no face has any area"));
        return model;
    }

private:
    /// Runs and times one stage: `work(mesh)` for each of `count` meshes.
    void run_stage(const char* stage, std::size_t count, const std::function<void(Index)>& work) {
        std::optional<ThreadBudget> one_thread;
        if (is_small_)
            one_thread.emplace(1);
        compilation_.statistics.time(stage, [&] { parallel_tasks(count, work); });
    }

    void finish_rig(std::vector<PlacedMesh>& placed, Scene& scene) {
        reduce_clips(settings_, scene.nodes, placed, scene.rig);
        const Index most = scene.rig.joints.empty() ? 0 : influences_per_vertex(settings_);
        for (PlacedMesh& mesh : placed)
            warn_of_dropped_weights(round_weights(most, mesh.mesh),
                                    mesh.uses[0].node == no_index ? "the model" : scene.nodes[mesh.uses[0].node].name,
                                    diagnostics_);
    }

    CompiledModel start_model(Scene& scene) const {
        CompiledModel model;
        model.nodes = std::move(scene.nodes);
        model.ambient = scene.ambient;
        model.rig = std::move(scene.rig);
        model.level_errors.resize(count_authored_levels(scene));
        model.variant_names = scene.variant_names;
        model.least_index_size = settings_.index_bits == 32 ? 4 : 2;
        model.most_buffer_vertices = settings_.limits().max_vertex_index + 1;
        return model;
    }

    void shape_objects(Scene& scene) {
        std::vector<Object>& objects = scene.objects;
        std::vector<Mesh> loose(objects.size());
        const std::vector<Vec3> joints = joint_places(scene);
        run_stage("modifiers", objects.size(),
                  [&](Index index) { loose[index] = apply_modifiers(joints, objects[index]); });
        run_stage("smooth", objects.size(), [&](Index index) {
            Object& object = objects[index];
            if (settings_.smooth_angle) {
                object.smoothing.flat = false;
                object.smoothing.angle = static_cast<float>(*settings_.smooth_angle);
                erase_channels(object.mesh.corner_channels,
                               {ChannelKind::normal, ChannelKind::morph_normal, ChannelKind::hard_edge});
            }
            // Assimp gives most formats a point for each corner, and joining them for good saves later stages work.
            // Authored levels keep theirs, by which they are matched.
            if (object.mesh.point_channels.empty() && object.levels == LevelRange{} &&
                std::exchange(object.smoothing.join_equal_points, false))
                join_equal_points(object.mesh);
            smooth(object.smoothing, object.mesh);
            add_morph_normals(object.smoothing, object.mesh);
        });

        std::uint64_t loose_faces = 0;
        for (const Mesh& mesh : loose)
            loose_faces += mesh.face_count();
        if (loose_faces > 0 && settings_.keep_lines) {
            add_loose_objects(std::move(loose), scene);
        } else if (loose_faces > 0) {
            diagnostics_.note("lines-left-out",
                              fmt::format("left out {} with only one or two corners; --keep-lines keeps them",
                                          counted(loose_faces, "face")));
            why_empty_ = "the model has only lines and points; pass --keep-lines to keep them";
        }
    }

    std::vector<Array<Index>> triangulate_meshes(std::vector<PlacedMesh>& placed) {
        std::vector<Array<Index>> triangles(placed.size());
        run_stage("triangulate", placed.size(), [&](Index mesh) {
            if (placed[mesh].mesh.corners_per_primitive() == 3) // A moved mesh is cut as its original is.
                triangles[mesh] = triangulate(placed[placed[mesh].moves == no_index ? mesh : placed[mesh].moves].mesh);
        });
        if (needs_tangents(settings_)) {
            run_stage("tangents", placed.size(), [&](Index mesh) {
                if (triangles[mesh].empty())
                    return;
                split_into_triangles(triangles[mesh], placed[mesh].mesh);
                add_tangents(placed[mesh].mesh);
                triangles[mesh] = numbers_below(triangles[mesh].size());
            });
        }
        return triangles;
    }

    std::vector<IndexedMesh> index_meshes(const Layout& layout, std::vector<PlacedMesh>& placed,
                                          std::vector<Array<Index>> triangles) {
        std::vector<Deduplicated> deduplicated(placed.size());
        run_stage("dedup", placed.size(), [&](Index index) {
            snap_to_layout(layout, placed[index].mesh.points, placed[index].mesh.corner_channels);
        });
        for (Index index = 0; index < placed.size(); ++index) {
            if (placed[index].moves != no_index) {
                deduplicated[index] = deduplicate(placed[index].mesh);
                link_corners(placed[index], deduplicated[index].corner_vertices, placed[placed[index].moves].mesh);
            }
        }
        run_stage("dedup", placed.size(), [&](Index index) {
            if (placed[index].moves == no_index)
                deduplicated[index] = deduplicate(placed[index].mesh);
            placed[index].mesh.corner_channels.clear(); // They are most of its memory.
        });
        std::vector<IndexedMesh> meshes(placed.size());
        run_stage("blocks", placed.size(), [&](Index index) {
            const Mesh mesh = std::move(placed[index].mesh);
            Blocks blocks = mesh.corners_per_primitive() == 3
                                ? group_by_material(mesh, triangles[index], deduplicated[index])
                                : group_loose_by_material(mesh, deduplicated[index]);
            meshes[index] = {std::move(deduplicated[index].vertices), {}, mesh.corners_per_primitive()};
            meshes[index].levels.push_back({std::move(blocks)});
        });
        return meshes;
    }

    void add_levels(std::span<const PlacedMesh> placed, std::vector<IndexedMesh>& meshes, CompiledModel& model) {
        if (model.level_errors.size() > 1) {
            finish_authored_levels(settings_, placed, meshes, model);
            if (settings_.generates_levels())
                diagnostics_.note("authored-levels", "the model has levels of its own, so none are generated");
        } else if (settings_.generates_levels()) {
            generate_levels(settings_, placed, meshes, model, diagnostics_);
            if (model.level_errors.size() == 1)
                diagnostics_.note("no-levels",
                                  "no level was worth making; name the shares, as in --lod 0.5, to force one");
        } else if (settings_.geomorph || settings_.lod_kind != LodKind::index) {
            diagnostics_.note("no-levels", "--geomorph and --lod-kind make no levels by themselves; add --lod auto");
        }
    }

    const Settings& settings_;
    Compilation& compilation_;
    Diagnostics& diagnostics_;
    bool is_small_ = false;
    std::optional<std::string> why_empty_;
};

} // namespace

CompiledModel compile_scene(Scene scene, const Settings& settings, Compilation& compilation) {
    return Compiler(settings, compilation).compile(std::move(scene));
}

CompiledModel compile_file(const Path& path, const Settings& settings, Compilation& compilation) {
    Scene scene;
    compilation.statistics.time("read", [&] {
        scene = import_scene(path, settings, compilation);
        for (const std::string& file : settings.color_files)
            add_color_variant(import_companion(to_path(file), settings, compilation), file, scene);
        find_named_levels(scene);
        for (const std::string& file : settings.lod_models)
            add_level_model(import_companion(to_path(file), settings, compilation), scene);
    });
    return compile_scene(std::move(scene), settings, compilation);
}

} // namespace meshc
