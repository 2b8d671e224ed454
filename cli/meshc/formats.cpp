#include "cli/meshc/command.h"
#include "formats/assimp/assimp.h"
#include "formats/support/text.h"
#include "lib/inspect/table.h"

#include <algorithm>

namespace meshc::cli {
namespace {

Exit run_formats(const Arguments& /*arguments*/) {
    std::vector<Row> rows;
    for (const assimp::Format& format : assimp::formats())
        rows.push_back({join(format.extensions, " "), format.name});
    std::sort(rows.begin(), rows.end());
    print(fmt::format("Read by meshc:\n  .mqo .mqoz  Metasequoia\n\nRead through Assimp {}:\n{}\nTextures: PNG, JPEG, "
                      "BMP, TGA and DDS\n",
                      assimp::version(), format_table(rows, "<<")));
    return Exit::done;
}

} // namespace

Command formats_command() {
    return {"formats", "List the kinds of file that can be read", {"", "", 0, 0}, {}, {"formats"}, run_formats};
}

} // namespace meshc::cli
