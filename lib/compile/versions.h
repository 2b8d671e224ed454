#pragma once

#include <string>

namespace meshc {

/// "1.2.3".
const char* version();

/// The pack format and the libraries that shape what goes into it, a line each.
std::string library_versions();

} // namespace meshc
