#include "cli/meshc/command.h"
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
    if (output.stem() == input.stem() && holds_other_than("meshc", output))
        throw UsageError(
            "bad-option",
            fmt::format(
                "--output {}: that may be the pack's own source, so it will not be written over; choose another name",
                to_text(output)));

    const pack::PackFile pack = pack::open_file(input);
    const PackImages images = images_of(pack, arguments);
    if (extension == ".glb")
        write_file(output, export_glb(pack, images, level));
    else
        for (const auto& [path, contents] : export_obj(pack, images, level, output))
            write_file(path, contents);
    return Exit::done;
}

} // namespace

Command export_command() {
    return {"export",
            "Write a pack in a format that other tools read",
            {"PACK", "A .meshpack file", 1, 1},
            {{"output", "FILE", "A .glb file, or an .obj file, whose .mtl and images go beside it", "", 'o'},
             {"lod", "N", "The level of detail (default: 0)"},
             texture_path_option},
            {"export ship.meshpack -o ship.glb", "export ship.meshpack -o far.obj --lod 2"},
            run_export};
}

} // namespace meshc::cli
