// meshview reports failures as exceptions. Their messages are UTF-8.
#pragma once

#include "lib/runtime/status.h"

#include <stdexcept>

namespace meshc::view {

/// An invalid command line.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Throws a failure as std::runtime_error.
inline void check(const runtime::Status& status) {
    if (!status.ok())
        throw std::runtime_error(status.message);
}

/// Throws a failure as "cannot <action>".
inline void check(HRESULT result, const char* action) {
    check(runtime::status_of(result, action));
}

} // namespace meshc::view
