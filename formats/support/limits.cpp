#include "formats/support/limits.h"

#include "formats/support/diagnostics.h"

namespace meshc::limits {

void check_corners(double corners, const char* cause, std::uint32_t line) {
    if (corners > static_cast<double>(model_corners)) {
        const std::string message = fmt::format(
            "{} gives {:.0f} polygon corners, past the limit of 100 million a model; reduce it or split the model",
            cause, corners);
        throw Error("too-many-corners", message, line);
    }
}

} // namespace meshc::limits
