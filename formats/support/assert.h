// Checks of contracts. Input is validated where it enters, so a failed assertion is always a bug in meshc.
//
// This is not the standard `assert`, because turning that on would also turn on the libraries' own: glm's slow every
// inner loop, and stb's abort on a damaged image.
#pragma once

namespace meshc {

/// Prints the condition and its place, then aborts.
[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

} // namespace meshc

/// Evaluated only in builds with the CMake option MESHC_ASSERTS, so the condition must have no side effects.
#ifdef MESHC_ASSERTS
#define MESHC_ASSERT(condition) ((condition) ? void() : ::meshc::assertion_failed(#condition, __FILE__, __LINE__))
#else
#define MESHC_ASSERT(condition) static_cast<void>(sizeof(static_cast<bool>(condition)))
#endif
