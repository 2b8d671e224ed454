#include "lib/runtime/status.h"

#include <array>
#include <cassert>
#include <cstdio>

namespace meshc::runtime {

Status status_of(HRESULT result, const char* action) {
    if (SUCCEEDED(result))
        return {};
    assert(action != nullptr);
    std::array<char, 9> digits{}; // Eight, and the terminator.
    std::snprintf(digits.data(), digits.size(), "%08lX", static_cast<unsigned long>(result));
    return {result, std::string("cannot ") + action + " (HRESULT 0x" + digits.data() + ')'};
}

} // namespace meshc::runtime
