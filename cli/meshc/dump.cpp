#include "lib/inspect/dump.h"
#include "cli/meshc/command.h"
#include "formats/packing/pack_file.h"

namespace meshc::cli {
namespace {

Exit run_dump(const Arguments& arguments) {
    print(dump(pack::open_file(to_path(arguments.operands[0]))));
    return Exit::done;
}

} // namespace

Command dump_command() {
    return {"dump",
            "Print a pack as stable text, for review and golden files",
            {"PACK", "A .meshpack file", 1, 1},
            {},
            {"dump ship.meshpack > ship.txt"},
            run_dump};
}

} // namespace meshc::cli
