#include "formats/assimp/convert.h"
#include "formats/support/limits.h"
#include "formats/support/system/parallel.h"

namespace meshc::assimp {
namespace {

bool usable(Vec4 value) {
    return std::abs(value.x) <= limits::coordinate && std::abs(value.y) <= limits::coordinate &&
           std::abs(value.z) <= limits::coordinate && std::abs(value.w) <= limits::coordinate;
}

Vec4 to_left_handed(const aiVector3D& vector) {
    return {vector.x, vector.y, -vector.z, 0};
}

void convert_faces(const Source& source, const aiMesh& from, bool has_unusable_points, Mesh& mesh) {
    const auto fail = [&](const char* code, std::string_view fault) {
        throw Error(code, fmt::format("mesh \"{}\" {}", source.decode(from.mName), fault));
    };
    if (from.mMaterialIndex >= source.scene.mNumMaterials)
        fail("bad-index", "uses a material that does not exist");
    const Index material = from.mMaterialIndex + (from.HasVertexColors(0) ? source.scene.mNumMaterials : 0);
    const auto end_face = [&] {
        const auto is_usable = [&](Index point) { return usable(to_left_handed(from.mVertices[point])); };
        if (!has_unusable_points ||
            std::all_of(mesh.corner_points.begin() + mesh.face_starts.back(), mesh.corner_points.end(), is_usable))
            mesh.end_face(material);
        else
            mesh.corner_points.resize(mesh.face_starts.back());
    };
    mesh.corner_points.reserve(from.mNumVertices);
    for (const aiFace& face : std::span(from.mFaces, from.mFaces != nullptr ? from.mNumFaces : 0)) {
        if (face.mNumIndices > limits::polygon_corners)
            fail("polygon-size", fmt::format("has a face of {} corners; the limit is 65535", face.mNumIndices));
        if (face.mNumIndices == 0 || face.mIndices == nullptr)
            continue;
        for (Index corner = 0; corner < face.mNumIndices; ++corner) {
            const Index point = face.mIndices[corner == 0 ? 0 : face.mNumIndices - corner]; // Reversed: clockwise.
            if (point >= mesh.points.size())
                fail("bad-index", fmt::format("uses vertex {}, but has only {}", point, mesh.points.size()));
            mesh.corner_points.push_back(point);
        }
        end_face();
    }
    // A point cloud has no faces at all.
    for (Index point = 0; from.mNumFaces == 0 && point < mesh.points.size(); ++point) {
        mesh.corner_points.push_back(point);
        end_face();
    }
    limits::check_corners(mesh.corner_count(), "a mesh");
}

/// Adds a corner channel from `value_of(point)`. False if some values were not numbers, and got the default.
template <class ValueOf>
bool add_channel(Mesh& mesh, ChannelKind kind, Index set, const ValueOf& value_of) {
    Channel& channel = mesh.corner_channels.emplace_back(kind, set, mesh.corner_count());
    std::atomic<bool> all_usable = true;
    parallel_for(mesh.corner_count(), [&](Index corner) {
        Vec4 value = value_of(mesh.corner_points[corner]);
        if (!usable(value)) {
            value = default_of(kind);
            all_usable = false;
        }
        channel.put(corner, value);
    });
    return all_usable;
}

void convert_channels(const Source& source, const aiMesh& from, Mesh& mesh) {
    bool all_usable = true;
    if (from.HasNormals()) // A normal that is zero or no number is computed later.
        add_channel(mesh, ChannelKind::normal, 0,
                    [&](Index point) { return Vec4(unit_or_zero(to_left_handed(from.mNormals[point])), 0); });
    const UvTransform transform =
        source.uv_transforms.empty() ? UvTransform{} : source.uv_transforms[from.mMaterialIndex];
    for (Index set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS; ++set) {
        if (const aiVector3D* uvs = from.mTextureCoords[set])
            all_usable &= add_channel(mesh, ChannelKind::uv, set, [&](Index point) {
                const Vec2 uv = Vec2(uvs[point].x, uvs[point].y) * transform.scale + transform.offset;
                return Vec4(uv.x, 1 - uv.y, 0, 0);
            });
    }
    for (Index set = 0; set < AI_MAX_NUMBER_OF_COLOR_SETS; ++set) {
        if (const aiColor4D* colors = from.mColors[set])
            all_usable &= add_channel(mesh, ChannelKind::color, set, [&](Index point) {
                return Vec4(Vec3(colors[point].r, colors[point].g, colors[point].b) / source.full_color,
                            colors[point].a);
            });
    }
    if (!all_usable)
        source.diagnostics.warn("not-finite", fmt::format("mesh \"{}\" has UVs or colours that are not finite numbers; "
                                                          "they became 0 and white",
                                                          source.decode(from.mName)));
}

} // namespace

Mesh convert_mesh(const Source& source, const aiMesh& from) {
    Mesh mesh;
    mesh.points.resize(from.HasPositions() ? from.mNumVertices : 0);
    std::atomic<Index> unusable = 0;
    parallel_for(mesh.points.size(), [&](Index point) {
        const Vec4 position = to_left_handed(from.mVertices[point]);
        mesh.points[point] = usable(position) ? position : Vec4(0);
        if (!usable(position))
            ++unusable;
    });
    if (unusable > 0)
        source.diagnostics.warn(
            "not-finite",
            fmt::format(
                "mesh \"{}\" has {} not finite, or not within 1e18 of zero; the faces that use them are left out",
                source.decode(from.mName), counted(unusable, "vertex")));
    convert_faces(source, from, unusable > 0, mesh);
    convert_channels(source, from, mesh);
    return mesh;
}

} // namespace meshc::assimp
