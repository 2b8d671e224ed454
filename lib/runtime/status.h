#pragma once

#include <d3d9.h>

#include <string>

namespace meshc::runtime {

/// What every call that can fail returns. The runtime throws nothing.
struct [[nodiscard]] Status {
    HRESULT code = S_OK;
    std::string message; ///< Does not name the pack; empty on success.

    bool ok() const { return SUCCEEDED(code); }
};

/// Wraps an HRESULT. The message of a failure is "cannot <action>", with the code.
Status status_of(HRESULT result, const char* action);

} // namespace meshc::runtime
