#include "formats/pack/checksum.h"

#include <doctest/doctest.h>
#include <xxhash.h>

#include <random>
#include <vector>

TEST_CASE("checksum: equals libxxhash's XXH64 at every length and alignment") {
    std::mt19937 random(1);
    std::vector<unsigned char> bytes(300);
    for (unsigned char& byte : bytes)
        byte = static_cast<unsigned char>(random());
    for (std::size_t start = 0; start < 8; ++start)
        for (std::size_t size = 0; start + size < bytes.size(); ++size)
            REQUIRE(meshc::pack::checksum(&bytes[start], size) == XXH64(&bytes[start], size, 0));
}
