#include "lib/compile/import.h"

#include "formats/assimp/assimp.h"
#include "formats/mqo/archive.h"
#include "formats/mqo/mqo.h"
#include "formats/support/text.h"

#include <set>

namespace meshc {

namespace {

/// Gives the document, and makes the other entries its side files.
FileContents unpack(FileContents file, const std::string& encoding, SideFiles& side_files) {
    const auto archive = std::make_shared<const mqo::Archive>(std::move(file), encoding);
    const Index document = archive->find_document();
    const std::string& name = archive->names()[document];
    const std::string folder = name.substr(0, name.rfind('/') + 1);
    for (Index entry = 0; entry < archive->names().size(); ++entry) {
        const std::string& path = archive->names()[entry];
        side_files.add_archived(path.substr(path.starts_with(folder) ? folder.size() : 0),
                                [archive, entry] { return archive->read(entry); });
    }
    return archive->read(document);
}

Scene read_scene(const Path& path, const Settings& settings, SourceFiles& files, SideFiles& side_files,
                 Diagnostics& diagnostics) {
    for (const std::string& folder : settings.texture_paths)
        side_files.add_folder(to_path(folder));
    FileContents file = files.read(path);
    if (!is_metasequoia(path))
        return assimp::read({to_text(path.filename()), file}, settings.encoding, side_files, diagnostics);
    const std::string encoding = settings.encoding.empty() ? "CP932" : settings.encoding;
    if (extension_of(path) == ".mqoz")
        file = unpack(file, encoding, side_files);
    return mqo::parse(file.bytes, encoding, side_files, diagnostics);
}

} // namespace

Scene import_scene(const Path& path, const Settings& settings, Compilation& compilation) {
    return read_scene(path, settings, compilation.files, compilation.side_files, compilation.diagnostics);
}

Scene import_companion(const Path& path, const Settings& settings, Compilation& compilation) {
    SideFiles side_files({path.parent_path()}, compilation.files);
    Diagnostics diagnostics(to_text(path));
    try {
        Scene scene = read_scene(path, settings, compilation.files, side_files, diagnostics);
        for (const Diagnostic& diagnostic : diagnostics.all())
            compilation.diagnostics.add(diagnostic);
        return scene;
    } catch (const Error& error) {
        throw Error(error.code, error.what(), error.line, error.file.empty() ? to_text(path) : error.file);
    }
}

bool is_metasequoia(const Path& path) {
    return extension_of(path) == ".mqo" || extension_of(path) == ".mqoz";
}

bool looks_like_model(const Path& path) {
    if (is_metasequoia(path))
        return true;
    static const std::set<std::string> extensions = [] {
        std::set<std::string> all;
        for (const assimp::Format& format : assimp::formats())
            all.insert(format.extensions.begin(), format.extensions.end());
        // Assimp reads these too, but they hold no mesh, or are more often something else.
        for (const char* other :
             {".bvh", ".csm", ".md5anim", ".md5camera", ".mot", ".pk3", ".prj", ".raw", ".uc", ".vta", ".xml"})
            all.erase(other);
        return all;
    }();
    return extensions.contains(extension_of(path)) || to_lower(to_text(path)).ends_with(".mesh.xml");
}

} // namespace meshc
