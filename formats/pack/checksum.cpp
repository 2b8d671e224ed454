// XXH64, from Yann Collet's specification of xxHash. The shifts and rotations are the specification's.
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

/// A stripe has one 8-byte word for each of four accumulators.
constexpr std::size_t stripe_size = 32;

template <class Word>
std::uint64_t load(const unsigned char* bytes) {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

std::uint64_t rotate_left(std::uint64_t value, int bits) {
    return (value << bits) | (value >> (64 - bits));
}

std::uint64_t hash_round(std::uint64_t accumulator, std::uint64_t word) {
    return rotate_left(accumulator + word * prime2, 31) * prime1;
}

std::uint64_t hash_stripes(const unsigned char* bytes, std::size_t stripe_count) {
    // Four variables rather than an array, so that they stay in registers.
    std::uint64_t a = prime1 + prime2;
    std::uint64_t b = prime2;
    std::uint64_t c = 0;
    std::uint64_t d = 0 - prime1;
    for (std::size_t stripe = 0; stripe < stripe_count; ++stripe) {
        a = hash_round(a, load<std::uint64_t>(bytes));
        b = hash_round(b, load<std::uint64_t>(bytes + 8));
        c = hash_round(c, load<std::uint64_t>(bytes + 16));
        d = hash_round(d, load<std::uint64_t>(bytes + 24));
        bytes += stripe_size;
    }
    std::uint64_t hash = rotate_left(a, 1) + rotate_left(b, 7) + rotate_left(c, 12) + rotate_left(d, 18);
    for (const std::uint64_t accumulator : std::array<std::uint64_t, 4>{a, b, c, d})
        hash = (hash ^ hash_round(0, accumulator)) * prime1 + prime4;
    return hash;
}

/// Mixes in the bytes after the last whole stripe.
std::uint64_t hash_tail(std::uint64_t hash, const unsigned char* bytes, const unsigned char* end) {
    for (; end - bytes >= 8; bytes += 8) {
        hash ^= hash_round(0, load<std::uint64_t>(bytes));
        hash = rotate_left(hash, 27) * prime1 + prime4;
    }
    for (; end - bytes >= 4; bytes += 4) {
        hash ^= load<std::uint32_t>(bytes) * prime1;
        hash = rotate_left(hash, 23) * prime2 + prime3;
    }
    for (; bytes != end; ++bytes) {
        hash ^= *bytes * prime5;
        hash = rotate_left(hash, 11) * prime1;
    }
    return hash;
}

/// Lets every bit affect every other.
std::uint64_t avalanche(std::uint64_t hash) {
    hash = (hash ^ (hash >> 33)) * prime2;
    hash = (hash ^ (hash >> 29)) * prime3;
    return hash ^ (hash >> 32);
}

} // namespace

std::uint64_t checksum(const void* bytes, std::size_t size) {
    const auto* first = static_cast<const unsigned char*>(bytes);
    const std::size_t stripe_count = size / stripe_size;
    std::uint64_t hash = stripe_count > 0 ? hash_stripes(first, stripe_count) : prime5;
    hash += size;
    hash = hash_tail(hash, first + stripe_count * stripe_size, first + size);
    return avalanche(hash);
}

} // namespace meshc::pack
