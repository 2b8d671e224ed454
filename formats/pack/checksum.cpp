#include "formats/pack/checksum.h"

#include <array>
#include <cstring>

namespace meshc::pack {
namespace {

constexpr std::uint64_t prime1 = 0x9E3779B185EBCA87;
constexpr std::uint64_t prime2 = 0xC2B2AE3D27D4EB4F;
constexpr std::uint64_t prime3 = 0x165667B19E3779F9;
constexpr std::uint64_t prime4 = 0x85EBCA77C2B2AE63;
constexpr std::uint64_t prime5 = 0x27D4EB2F165667C5;

template <class Word>
std::uint64_t load(const unsigned char* at) {
    Word word;
    std::memcpy(&word, at, sizeof word);
    return word;
}

std::uint64_t rotate(std::uint64_t value, int bits) {
    return value << bits | value >> (64 - bits);
}

std::uint64_t mix(std::uint64_t lane, std::uint64_t word) {
    return rotate(lane + word * prime2, 31) * prime1;
}

std::uint64_t hash_stripes(const unsigned char* at, std::size_t stripe_count) {
    std::uint64_t a = prime1 + prime2, b = prime2, c = 0, d = 0 - prime1;
    for (; stripe_count > 0; --stripe_count, at += 32) {
        a = mix(a, load<std::uint64_t>(at));
        b = mix(b, load<std::uint64_t>(at + 8));
        c = mix(c, load<std::uint64_t>(at + 16));
        d = mix(d, load<std::uint64_t>(at + 24));
    }
    std::uint64_t hash = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18);
    for (const std::uint64_t lane : std::array<std::uint64_t, 4>{a, b, c, d})
        hash = (hash ^ mix(0, lane)) * prime1 + prime4;
    return hash;
}

} // namespace

std::uint64_t checksum(const void* bytes, std::size_t size) {
    const auto* at = static_cast<const unsigned char*>(bytes);
    const unsigned char* const end = at + size;
    std::uint64_t hash = (size >= 32 ? hash_stripes(at, size / 32) : prime5) + size;

    for (at += size / 32 * 32; end - at >= 8; at += 8)
        hash = rotate(hash ^ mix(0, load<std::uint64_t>(at)), 27) * prime1 + prime4;
    for (; end - at >= 4; at += 4)
        hash = rotate(hash ^ load<std::uint32_t>(at) * prime1, 23) * prime2 + prime3;
    for (; at != end; ++at)
        hash = rotate(hash ^ *at * prime5, 11) * prime1;

    hash = (hash ^ hash >> 33) * prime2;
    hash = (hash ^ hash >> 29) * prime3;
    return hash ^ hash >> 32;
}

} // namespace meshc::pack
