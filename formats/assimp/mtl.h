// The material library of an OBJ. Assimp's own reader drops or misreads much that exporters write, so it never sees
// one.
#pragma once

#include "formats/pack/records.h"
#include "formats/scene/geometry.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/side_files.h"

namespace meshc::assimp {

/// An image is looked up at `uv * scale + offset`, where V grows upward.
struct UvTransform {
    Vec2 scale{1};
    Vec2 offset{0};

    bool operator==(const UvTransform&) const = default;
};

struct MtlMap {
    std::string path; ///< The file's raw bytes.
    bool clamp = false;
    UvTransform transform;
};

/// What the file states, and no defaults. A number may be infinite or NaN.
struct MtlMaterial {
    std::optional<Vec3> ambient;       ///< `Ka`
    std::optional<Vec3> diffuse;       ///< `Kd`
    std::optional<Vec3> specular;      ///< `Ks`
    std::optional<Vec3> emissive;      ///< `Ke`
    std::optional<float> power;        ///< `Ns`
    std::optional<float> dissolve;     ///< `d`
    std::optional<float> transparency; ///< `Tr`
    std::map<pack::TextureRole, MtlMap> maps;
};

/// By name, as raw bytes with one space between words.
using MtlMaterials = std::map<std::string, MtlMaterial>;

/// Adds to `materials`, and skips statements that a pack cannot hold. Throws an Error if a number is missing.
void read_mtl(const SideFiles::Found& file, MtlMaterials& materials, Diagnostics& diagnostics);

} // namespace meshc::assimp
