#include "formats/support/assert.h"

#include <cstdio>
#include <cstdlib>

namespace meshc {

void assertion_failed(const char* condition, const char* file, int line) {
    std::fprintf(stderr, "meshc: internal error at %s:%d: %s does not hold\n", file, line, condition);
    std::abort();
}

} // namespace meshc
