#include "lib/compile/read_model.h"

#include "lib/compile/animation/clip_edits.h"
#include "lib/compile/animation/clip_files.h"
#include "lib/compile/importers.h"
#include "lib/compile/material_overrides.h"
#include "lib/compile/variants.h"

namespace meshc {
namespace {

std::shared_ptr<ModelFile> make_model_file(const Path& path, const Settings& settings, SourceFiles& files) {
    std::vector<Path> folders{path.parent_path()};
    append(folders, settings.texture_paths);
    return std::make_shared<ModelFile>(ModelFile{to_text(path), SideFiles(std::move(folders), files)});
}

Scene import_scene(const std::shared_ptr<ModelFile>& model, const Settings& settings, Compilation& compilation,
                   Diagnostics& diagnostics, const std::vector<Node>* clip_target = nullptr) {
    const Path path = to_path(model->path);
    const ImportRequest request{.name = to_text(path.filename()),
                                .contents = compilation.files.read(path),
                                .encoding = settings.encoding,
                                .side_files = model->side_files,
                                .diagnostics = diagnostics,
                                .ticks_per_second = settings.ticks_per_second,
                                .clip_tolerance = settings.clip_tolerance,
                                .clip_target = clip_target};
    const Importer& importer = importer_for(path, request.contents.bytes);
    if (!importer.library.empty())
        compilation.statistics.used_library = true;
    Scene scene = importer.import_model(request);
    for (ImageSource& image : scene.images)
        image.named_by = model;
    return scene;
}

/// Reads a second file for the same model, so that its messages name it. See `ImportRequest` for `clip_target`.
Scene import_companion(const Path& path, const std::shared_ptr<ModelFile>& main_model, const Settings& settings,
                       Compilation& compilation, const std::vector<Node>* clip_target = nullptr) {
    const std::shared_ptr<ModelFile> model = make_model_file(path, settings, compilation.files);
    model->main_model = main_model;
    Diagnostics diagnostics(model->path);
    try {
        Scene scene = import_scene(model, settings, compilation, diagnostics, clip_target);
        for (const Diagnostic& diagnostic : diagnostics.all())
            if (clip_target == nullptr || concerns_clips(diagnostic))
                compilation.diagnostics.add(diagnostic);
        return scene;
    } catch (Error& error) {
        if (error.file.empty())
            error.file = model->path;
        throw;
    }
}

void add_and_edit_clips(const std::shared_ptr<ModelFile>& main_model, const Settings& settings,
                        Compilation& compilation, Scene& scene) {
    const auto import_clips = [&](const Path& file) {
        return import_companion(file, main_model, settings, compilation, &scene.nodes);
    };
    add_clip_files(settings, import_clips, scene, compilation.diagnostics);
    edit_clips(settings.clip_edits, scene.rig.clips, compilation.diagnostics);
}

void override_all_materials(const std::shared_ptr<ModelFile>& main_model, const Settings& settings,
                            Compilation& compilation, SourceModel& source) {
    if (settings.material_overrides.empty())
        return;
    OverrideImages images(main_model, settings, compilation.files);
    std::vector<std::string>& names = compilation.statistics.material_names;
    const auto override_scene = [&](Scene& scene, const std::string& file) {
        override_materials(settings, file, images, scene, compilation.diagnostics);
        for (const Material& material : scene.materials)
            names.push_back(material.name);
    };
    override_scene(source.scene, main_model->path);
    for (Index level = 0; level < source.level_models.size(); ++level)
        override_scene(source.level_models[level], to_text(settings.lod_models[level]));
    if (const std::optional<std::string> message = describe_unmatched(settings.material_overrides, names))
        compilation.diagnostics.note(unused_override_code, *message);
}

} // namespace

SourceModel read_model(const Path& path, const Settings& settings, Compilation& compilation) {
    const std::shared_ptr<ModelFile> main_model = make_model_file(path, settings, compilation.files);
    SourceModel source;
    source.scene = import_scene(main_model, settings, compilation, compilation.diagnostics);
    for (Index number = 0; number < source.scene.materials.size(); ++number)
        source.scene.materials[number].source_number = number;
    for (const Path& file : settings.color_files)
        add_color_variant(import_companion(file, main_model, settings, compilation), to_text(file), source.scene);
    for (const Path& file : settings.lod_models)
        source.level_models.push_back(import_companion(file, main_model, settings, compilation));
    if (!settings.is_static)
        add_and_edit_clips(main_model, settings, compilation, source.scene);
    override_all_materials(main_model, settings, compilation, source);
    return source;
}

std::vector<Path> imported_files(const Path& path, const Settings& settings) {
    std::vector<Path> files{path};
    append(files, settings.color_files);
    append(files, settings.lod_models);
    for (const ClipFiles& file : settings.clip_files)
        files.push_back(file.path);
    return files;
}

} // namespace meshc
