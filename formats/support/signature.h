#pragma once

#include <string_view>

namespace meshc {

/// A kind of file that its first bytes give away.
struct Signature {
    std::string_view start;
    std::string_view description; ///< With its article: "a DirectX .x file".
    std::string_view extensions;  ///< With spaces between. None if no name would make it a model that can be read.
    bool is_utf16 = false;
};

/// Null if the contents are of no kind that is easy to tell.
const Signature* find_signature(std::string_view contents);

/// Throws an Error that says what the file really is, if that is known and is not what `extension` says.
void reject_misnamed_file(std::string_view contents, std::string_view extension);

} // namespace meshc
