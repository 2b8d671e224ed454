#include "formats/support/signature.h"

#include "formats/support/diagnostics.h"
#include "formats/support/text.h"

#include <algorithm>
#include <array>

namespace meshc {
namespace {

constexpr std::array signatures = {
    Signature{"Metasequoia Document", "a Metasequoia document", ".mqo"},
    Signature{"PK\x03\x04", "a ZIP archive", ".mqoz .3mf .amf .ifczip .pk3 .zae"},
    Signature{"xof ", "a DirectX .x file", ".x"},
    Signature{"Kaydara FBX Binary", "an FBX file", ".fbx"},
    Signature{"; FBX", "an FBX file", ".fbx"},
    Signature{"glTF", "a binary glTF file", ".glb .vrm"},
    Signature{"ply", "a PLY file", ".ply"},
    Signature{"solid ", "an STL file", ".stl"},
    Signature{"BLENDER", "a Blender file", ".blend"},
    Signature{"MESHPACK", "already a compiled pack", ""},
    Signature{"\x89PNG", "a PNG image", ""},
    Signature{"\xFF\xD8\xFF", "a JPEG image", ""},
    Signature{"\xFF\xFE", "UTF-16 text (save it as UTF-8)", "", true},
    Signature{"\xFE\xFF", "UTF-16 text (save it as UTF-8)", "", true},
    Signature{"version https://git-lfs", "a Git LFS pointer (run git lfs pull)", ""},
    Signature{"<!DOCTYPE html", "a web page", ""},
};

// These have no fixed start.
constexpr Signature collada{"", "a COLLADA file", ".dae .xml"}, gltf{"", "a glTF file", ".gltf .vrm"},
    obj{"", "an OBJ file", ".obj"};

/// Whether only comments and names come before the first vertex. NFF files start alike, but go on with a view.
bool is_obj(std::string_view start) {
    for (const std::string_view line : split(start, "\r\n")) {
        const std::vector<std::string_view> words = split(line, " \t");
        if (!words.empty() && !words[0].starts_with('#') && words[0] != "mtllib" && words[0] != "o" && words[0] != "g")
            return words[0] == "v" && words.size() > 3;
    }
    return false;
}

} // namespace

const Signature* find_signature(std::string_view contents) {
    const std::string_view start = trim(without_byte_order_mark(contents).substr(0, 4096));
    for (const Signature& signature : signatures)
        if (equal_ignoring_case(start.substr(0, signature.start.size()), signature.start))
            return &signature;

    const auto has = [&](std::string_view text) { return start.find(text) != std::string_view::npos; };
    if (start.starts_with('<') && has("<COLLADA"))
        return &collada;
    if (start.starts_with('{') && (has("\"asset\"") || has("\"accessors\"")))
        return &gltf;
    return is_obj(start) ? &obj : nullptr;
}

void reject_misnamed_file(std::string_view contents, std::string_view extension) {
    const Signature* signature = find_signature(contents);
    if (signature == nullptr || extension.empty())
        return;
    // Assimp reads UTF-16 in the formats that are not OBJ.
    const std::vector<std::string_view> extensions = split(signature->extensions, " ");
    if (std::find(extensions.begin(), extensions.end(), extension) != extensions.end() ||
        (signature->is_utf16 && extension != ".mqo" && extension != ".mqoz" && extension != ".obj"))
        return;
    const std::string remedy = extensions.empty() ? "" : fmt::format("; rename it to {}", extensions[0]);
    throw Error("wrong-extension",
                fmt::format("the name says {}, but this is {}{}", extension, signature->description, remedy), 1);
}

} // namespace meshc
