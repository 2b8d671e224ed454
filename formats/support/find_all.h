#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

// Every 64-bit x86 processor has SSE2, so there is nothing to choose at run time.
#if defined(__SSE2__) || defined(_M_X64)
#define MESHC_HAS_SSE2
#include <emmintrin.h>
#endif

namespace meshc {

/// Calls `visit(offset)` for each place where the text has `byte`, in order. Where those are as close together as a
/// model's line ends, this is several times as quick as a search for each.
template <class Visit>
void find_all(std::string_view text, char byte, const Visit& visit) {
    std::size_t at = 0;
#ifdef MESHC_HAS_SSE2
    for (; at + 64 <= text.size(); at += 64) {
        std::uint64_t found = 0; // A bit for each byte.
        for (std::size_t part = 0; part < 64; part += 16) {
            const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + at + part));
            const int equal = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
            found |= static_cast<std::uint64_t>(equal) << part;
        }
        for (; found != 0; found &= found - 1)
            visit(at + static_cast<std::size_t>(std::countr_zero(found)));
    }
#endif
    // The last few bytes or, on another processor, all of them.
    for (at = text.find(byte, at); at != std::string_view::npos; at = text.find(byte, at + 1))
        visit(at);
}

} // namespace meshc
