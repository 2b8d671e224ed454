#include "cli/meshc/command.h"
#include "cli/meshc/own_files.h"
#include "formats/export/glb.h"
#include "formats/export/obj.h"
#include "formats/packing/pack_file.h"

namespace meshc::cli {
namespace {

Exit run_export(const Arguments& arguments) {
    const Path output = to_path(arguments.required("output"));
    const std::uint32_t level = arguments.count("lod", 0, 0, 255);
    const std::string extension = extension_of(output);
    if (extension != ".obj" && extension != ".glb")
        throw UsageError("bad-option",
                         fmt::format("--output {}: expected a name that ends in .glb or .obj", to_text(output)));

    const Path input = to_path(arguments.operands[0]);
    const pack::PackFile pack = pack::open_file(input);
    SourceFiles textures;
    const PackImages images = images_of(pack, arguments, textures);
    std::map<Path, std::string> files;
    if (extension == ".glb")
        files[output] = export_glb(pack, images, level);
    else
        files = export_obj(pack, images, level, output);

    // A pack does not say what it was made from, so any file that an export did not write may be one of its sources.
    for (const auto& [path, contents] : files) {
        check_not_read(path, input, textures);
        if (holds_something(path) && !is_earlier_export(path))
            refuse_to_replace(path, "was not written by meshc, and may be one of the pack's sources");
    }
    for (const auto& [path, contents] : files)
        write_file(path, contents);
    return Exit::done;
}

} // namespace

Command export_command() {
    return {"export",
            "Write a pack in a format that other tools read",
            {"PACK", "A .meshpack file", 1, 1},
            {output_option("A .glb file, or an .obj file, whose .mtl and images go beside it"),
             {"lod", "N", "The level of detail (default: 0)"},
             texture_path_option()},
            {"export ship.meshpack -o ship.glb", "export ship.meshpack -o far.obj --lod 2"},
            run_export};
}

} // namespace meshc::cli
