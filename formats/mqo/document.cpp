#include "formats/mqo/document.h"

#include "formats/mqo/mqo.h"
#include "formats/support/signature.h"
#include "formats/support/system/os.h"

namespace meshc::mqo {
namespace {

void read_header(Scanner& scanner) {
    const std::string_view contents = scanner.rest();
    if (!equal_ignoring_case(scanner.word(), "Metasequoia") || !equal_ignoring_case(scanner.word(), "Document")) {
        reject_misnamed_file(contents, ".mqo");
        throw Error("not-mqo",
                    contents.empty()
                        ? "the file is empty"
                        : "this is not a Metasequoia document: it does not start with 'Metasequoia Document'",
                    1);
    }
    if (!equal_ignoring_case(scanner.word(), "Format"))
        scanner.fail("mqo-version", "the line 'Format Text Ver 1.x' is missing");
    if (const std::string_view format = scanner.word(); !equal_ignoring_case(format, "Text"))
        scanner.fail("mqo-version", fmt::format("format '{}' cannot be read; save the document as text", format));
    scanner.word();
    if (const float version = scanner.number(); version < 1 || version >= 2)
        scanner.fail("mqo-version",
                     fmt::format("version {} cannot be read; save the document as version 1.x", version));
}

std::string read_code_page(Scanner& scanner) {
    scanner.more();
    const std::string page = to_lower(trim(scanner.peek_line()));
    std::string encoding = page == "utf8" || page == "utf-8" || page == "65001" ? "UTF-8" : "CP" + page;
    if (!os::knows_encoding(encoding))
        scanner.fail("bad-encoding", fmt::format("code page '{}' is unknown; save the document as UTF-8", page));
    scanner.skip_chunk();
    return encoding;
}

/// Of the editor's camera and lights, only the ambient light belongs to the model: each material's `amb` scales it.
void read_ambient_light(Scanner& scanner, Scene& scene) {
    for (scanner.open_block(); scanner.more_in_block(); scanner.skip_chunk())
        if (equal_ignoring_case(scanner.word(), "amb"))
            scene.ambient = {scanner.number(), scanner.number(), scanner.number()};
}

/// An object's parent is the nearest one before it with a smaller depth.
void build_hierarchy(Scene& scene, const std::vector<ObjectPlace>& places) {
    for (Index node = 1; node < places.size(); ++node) {
        Index parent = node - 1;
        while (parent != no_index && places[parent].depth >= places[node].depth)
            parent = scene.nodes[parent].parent;
        scene.nodes[node].parent = parent;
    }
    const std::vector<Transform> frames = model_transforms(scene.nodes);
    for (Index node = 0; node < places.size(); ++node)
        if (places[node].mirrors_in_own_frame)
            scene.objects[node].mirror.frame = frames[node];
}

/// Gives the faces with no material a plain white one, as Metasequoia's exports do.
void resolve_materials(Scene& scene, Diagnostics& diagnostics) {
    const Index declared = count_of(scene.materials);
    for (const Node& node : scene.nodes) {
        Object& object = scene.objects[node.objects[0]];
        Index missing = no_index;
        for (Index& material : object.mesh.face_materials) {
            missing = material >= declared ? std::min(missing, material) : missing;
            material = std::min(material, declared);
        }
        if (missing != no_index)
            diagnostics.warn("missing-material",
                             fmt::format("object \"{}\" uses material {}, but the document has {}; "
                                         "those faces are plain white",
                                         node.name, missing, counted(declared, "material")),
                             object.line);
    }
    scene.materials.emplace_back().name = "default";
}

} // namespace

std::string Document::decode(std::string_view bytes) {
    const std::optional<std::string> text = os::decode_text(bytes, encoding);
    if (!text)
        scanner.fail("bad-encoding", fmt::format("\"{}\" is not {} text; if the file has no CodePage line, name its "
                                                 "encoding with --encoding, such as --encoding UTF-8",
                                                 bytes, encoding));
    return to_valid_utf8(*text);
}

Scene parse(std::string_view bytes, const std::string& encoding, SideFiles& side_files, Diagnostics& diagnostics) {
    const std::string_view text = without_byte_order_mark(bytes);
    const bool marked_as_utf8 = text.size() < bytes.size();
    Document document{Scanner(text), diagnostics, marked_as_utf8 ? "UTF-8" : encoding};
    Scanner& scanner = document.scanner;
    read_header(scanner);

    std::vector<ObjectPlace> places;
    std::string included;
    bool ended = false;
    while (!ended && scanner.more()) {
        const std::string name = to_lower(scanner.word());
        if (name == "object")
            places.push_back(read_object(document));
        else if (name == "material")
            read_materials(document);
        else if (name == "materialex2")
            read_material_extensions(document);
        else if (name == "includexml")
            included = document.decode(scanner.quoted());
        else if (name == "scene")
            read_ambient_light(scanner, document.scene);
        else if (name == "codepage" && !marked_as_utf8) // An editor that adds the mark converts the text too.
            document.encoding = read_code_page(scanner);
        else if (name == "trialnoise")
            scanner.fail("mqo-trial-noise", "an unlicensed Metasequoia saved this file (TrialNoise), so its shapes "
                                            "may be distorted; save it again with a licensed copy");
        else if (name == "eof")
            ended = true;
        else if (name.empty())
            scanner.fail_expecting("the name of a chunk");
        else
            scanner.skip_chunk();
    }
    if (!ended)
        diagnostics.warn("mqo-no-eof", "the closing 'Eof' is missing; check that the file was not cut short",
                         scanner.line());

    build_hierarchy(document.scene, places);
    resolve_materials(document.scene, diagnostics);
    if (const std::optional<SideFiles::Found> mqx = included.empty() ? std::nullopt : side_files.open(included))
        read_mqx(*mqx, places, document);
    else if (!included.empty())
        diagnostics.warn(
            "missing-mqx",
            fmt::format("cannot find \"{}\", so any bones and morphs are left out; put it beside the model",
                        portable_name(included)));
    return std::move(document.scene);
}

} // namespace meshc::mqo
