#include "formats/assimp/assimp.h"

#include "formats/assimp/convert.h"
#include "formats/assimp/file_system.h"
#include "formats/assimp/gltf.h"
#include "formats/assimp/obj_text.h"
#include "formats/support/signature.h"
#include "formats/support/system/os.h"
#include "formats/support/text.h"

#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/importerdesc.h>
#include <assimp/postprocess.h>
#include <assimp/version.h>

namespace meshc::assimp {
namespace {

FileContents restated(const FileContents& file, std::string_view extension, SideFiles& side_files) {
    if (is_gltf(extension))
        return restate_gltf(file, side_files);
    return extension == ".obj" ? restate_obj(file) : file;
}

/// The result lives as long as the importer.
const aiScene& parse_file(Assimp::Importer& importer, const std::string& name, std::string_view extension) {
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    // A pack has no texture matrices or projections, so these two steps put them into the UVs.
    const unsigned uv_steps = aiProcess_GenUVCoords | aiProcess_TransformUVCoords;
    const aiScene* imported = importer.ReadFile(name, is_gltf(extension) ? 0 : uv_steps);
    if (imported == nullptr) {
        if (importer.GetErrorString() == std::string_view(std::bad_alloc().what()))
            throw std::bad_alloc();
        throw Error("assimp-refused", fmt::format("Assimp cannot read the file: {}", trim(importer.GetErrorString())));
    }
    if (extension == ".fbx" && imported->mRootNode != nullptr) // From 5.4 on, it repeats the metadata's axes.
        imported->mRootNode->mTransformation = {};
    return *imported;
}

/// OBJ has no rule for vertex colours. Most programs write fractions, but some write whole numbers up to 255.
bool has_byte_colors(const aiScene& scene) {
    bool past_one = false;
    for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
        if (!mesh->HasVertexColors(0))
            continue;
        for (const aiColor4D& color : std::span(mesh->mColors[0], mesh->mNumVertices)) {
            for (const float value : {color.r, color.g, color.b}) {
                if (value != std::floor(value))
                    return false;
                past_one |= value > 1;
            }
        }
    }
    return past_one;
}

/// The nodes that use each mesh.
std::vector<std::vector<Index>> find_users(const Source& source, const std::vector<NodeOrigin>& origins) {
    std::vector<std::vector<Index>> users(source.scene.mNumMeshes);
    for (Index node = 0; node < origins.size(); ++node) {
        const aiNode& from = *origins[node].chain.back();
        for (const unsigned mesh : std::span(from.mMeshes, from.mNumMeshes)) {
            if (mesh >= users.size() || source.scene.mMeshes[mesh] == nullptr)
                throw Error("bad-index",
                            fmt::format("node \"{}\" uses a mesh that does not exist", source.decode(from.mName)));
            users[mesh].push_back(node);
        }
    }
    return users;
}

/// Assimp cuts a mesh into one for each material. Pieces that the same nodes use are joined again, so that they
/// are smoothed and simplified as one.
void convert_objects(const Source& source, const std::vector<std::vector<Index>>& users, RigConverter& rig,
                     Scene& scene) {
    std::map<std::vector<Index>, Index> object_of_users;
    for (Index index = 0; index < users.size(); ++index) {
        if (users[index].empty())
            continue;
        Mesh mesh = convert_mesh(source, *source.scene.mMeshes[index]);
        const auto [entry, is_new] = object_of_users.emplace(users[index], count_of(scene.objects));
        rig.add_piece(*source.scene.mMeshes[index], entry->second, users[index], mesh);
        if (!is_new) {
            append_mesh(scene.objects[entry->second].mesh, mesh);
            continue;
        }
        Object& object = scene.objects.emplace_back();
        object.mesh = std::move(mesh);
        object.smoothing.weight_by_corner_angle = true;
        object.smoothing.join_equal_points = true;
        for (const Index node : users[index])
            scene.nodes[node].objects.push_back(entry->second);
    }
    for (const auto& [nodes, object] : object_of_users)
        rig.finish_object(object, nodes[0]);
}

} // namespace

std::string Source::decode(const aiString& bytes) const {
    std::string_view raw(bytes.data, std::min<std::size_t>(bytes.length, sizeof bytes.data - 1));
    raw = raw.substr(0, raw.find(repeat_mark));
    const bool declares_encoding = is_gltf() || extension == ".fbx" || extension == ".dae";
    const bool is_utf8 = declares_encoding || encoding.empty();
    if (const std::optional<std::string> text = os::decode_text(raw, is_utf8 ? "UTF-8" : encoding))
        return to_valid_utf8(*text);
    diagnostics.warn("bad-encoding", "some names are not in the expected encoding, and lost characters; "
                                     "name the right one with --encoding, such as --encoding CP932");
    return to_valid_utf8(raw);
}

Scene import_model(const ImportRequest& request) {
    const std::string extension = extension_of(to_path(request.name));
    reject_misnamed_file(request.contents.bytes, extension);
    const FileContents contents = restated(request.contents, extension, request.side_files);
    Assimp::Importer importer;
    auto* const files = new FileSystem({request.name, contents}, request.side_files);
    importer.SetIOHandler(files); // The importer owns it.
    const aiScene& imported = parse_file(importer, request.name, extension);

    Source source{imported, request.name, extension, request.encoding, request.diagnostics};
    if (extension == ".obj" && has_byte_colors(imported))
        source.full_color = 255;
    if (!files->material_libraries().empty())
        source.uv_transforms = describe_obj_materials(source, files->material_libraries(), request.side_files);

    Scene scene;
    convert_materials(source, scene);
    const std::vector<NodeOrigin> origins = convert_nodes(source, scene);
    RigConverter rig(source, origins, scene);
    convert_objects(source, find_users(source, origins), rig, scene);
    convert_clips(source, origins, rig.node_morphs, scene);
    return scene;
}

std::vector<Format> formats() {
    const Assimp::Importer importer;
    std::vector<Format> all;
    for (std::size_t index = 0; index < importer.GetImporterCount(); ++index) {
        const aiImporterDesc& description = *importer.GetImporterInfo(index);
        Format& format = all.emplace_back(Format{description.mName, {}});
        for (const std::string_view extension : split(description.mFileExtensions, " "))
            format.extensions.push_back(fmt::format(".{}", to_lower(extension)));
    }
    return all;
}

bool is_model_extension(std::string_view extension) {
    constexpr std::array<std::string_view, 11> others = {".bvh", ".csm", ".md5anim", ".md5camera", ".mot", ".pk3",
                                                         ".prj", ".raw", ".uc",      ".vta",       ".xml"};
    return std::find(others.begin(), others.end(), extension) == others.end();
}

std::string version() {
    return fmt::format("{}.{}.{}", aiGetVersionMajor(), aiGetVersionMinor(), aiGetVersionPatch());
}

} // namespace meshc::assimp
