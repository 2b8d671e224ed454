// What the readers of the root chunks share.
#pragma once

#include "formats/mqo/scanner.h"
#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/side_files.h"

namespace meshc::mqo {

struct Document {
    Scanner scanner;
    Diagnostics& diagnostics;
    std::string encoding;
    Scene scene{};
    std::vector<Vec3> base_colors{}; ///< The `col` of each material.

    /// A name or path as UTF-8.
    std::string decode(std::string_view bytes);
};

/// `Material n { }`, from after its name.
void read_materials(Document& document);

/// `MaterialEx2 n { }`, which adds to the materials before it.
void read_material_extensions(Document& document);

/// What can be settled only once the whole document is known.
struct ObjectPlace {
    std::int64_t depth;
    bool mirrors_in_own_frame;
    std::int64_t uid;            ///< As the .mqx names it.
    std::string_view point_uids; ///< The text of `vertexattr`'s `uid` block, if there is one.
};

/// Adds the bones, weights and morphs of an .mqx file, and takes the faces out of the morph targets.
void read_mqx(const SideFiles::Found& file, const std::vector<ObjectPlace>& places, Document& document);

/// `Object "name" { }`, from after its keyword. Adds the object, and a node with no parent.
ObjectPlace read_object(Document& document);

} // namespace meshc::mqo
