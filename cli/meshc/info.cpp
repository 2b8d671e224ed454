#include "lib/inspect/info.h"
#include "cli/meshc/command.h"
#include "formats/packing/pack_file.h"

namespace meshc::cli {
namespace {

Exit run_info(const Arguments& arguments) {
    const pack::PackFile pack = pack::open_file(to_path(arguments.operands[0]));
    print(arguments.flag("json") ? info_json(pack) : arguments.flag("cpp") ? info_cpp(pack) : info_text(pack));
    return Exit::done;
}

} // namespace

Command info_command() {
    return {"info",
            "Show what a pack holds",
            {"PACK", "A .meshpack file", 1, 1},
            {{"json", "", "Print JSON, for scripts"},
             {"cpp", "", "Print each declaration as a C++ struct, a D3DVERTEXELEMENT9 array and an HLSL input"}},
            {"info ship.meshpack", "info ship.meshpack --json", "info ship.meshpack --cpp > vertex.h"},
            run_info};
}

} // namespace meshc::cli
