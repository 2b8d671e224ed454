#pragma once

#include <string_view>

namespace meshc {

/// For a file that no reader takes. Throws an Error that says what it is, if its first bytes tell, and what to do.
[[noreturn]] void reject_unknown_image(std::string_view file);

} // namespace meshc
