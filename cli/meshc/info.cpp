#include "lib/inspect/info.h"
#include "cli/meshc/command.h"
#include "formats/packing/pack_file.h"

namespace meshc::cli {
namespace {

Exit run_info(const Arguments& arguments) {
    const pack::PackFile pack = pack::open_file(to_path(arguments.operands[0]));
    if (arguments.is_on("json"))
        print(info_json(pack, pack.compressed_header));
    else if (arguments.is_on("cpp"))
        print(info_cpp(pack));
    else
        print(info_text(pack, pack.compressed_header));
    return Exit::done;
}

} // namespace

Command info_command() {
    return {
        "info",
        "Show what a pack holds",
        {"PACK", "A .meshpack file", 1, 1},
        {switch_option("json", "Print JSON, for scripts"),
         switch_option("cpp", "Print each declaration as a C++ struct, a D3DVERTEXELEMENT9 array and an HLSL input")},
        {"info ship.meshpack", "info ship.meshpack --json", "info ship.meshpack --cpp > vertex.h"},
        run_info};
}

} // namespace meshc::cli
