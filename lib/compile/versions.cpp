#include "lib/compile/versions.h"

#include "formats/assimp/assimp.h"
#include "formats/mqo/archive.h"
#include "lib/process/patch.h"

#include <meshoptimizer.h>

namespace meshc {

const char* version() {
    return MESHC_PROJECT_VERSION;
}

std::string library_versions() {
    return fmt::format("pack format {}.{}\nAssimp {}\nmeshoptimizer {}.{}\nOpenSubdiv {}\nlibzip {}",
                       pack::major_version, pack::minor_version, assimp::version(), MESHOPTIMIZER_VERSION / 1000,
                       MESHOPTIMIZER_VERSION % 1000 / 10, subdivision_version(), mqo::zip_version());
}

} // namespace meshc
