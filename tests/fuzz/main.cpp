// The entry point for libFuzzer. MESHC_FUZZ_TARGET in the environment names the target.
#include "tests/fuzz/targets.h"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <random>
#include <stdexcept>
#include <string>

namespace {

const meshc::fuzz::Target& chosen_target() {
    const char* const name = std::getenv("MESHC_FUZZ_TARGET");
    for (const meshc::fuzz::Target& target : meshc::fuzz::targets())
        if (name != nullptr && target.name == name)
            return target;
    throw std::invalid_argument("MESHC_FUZZ_TARGET names no target");
}

/// Changes of single bytes seldom lead to the numbers that break geometry. This puts one in place of a number in text.
void plant_in_text(std::string& input, std::minstd_rand& random) {
    constexpr std::array extremes = {"0",     "1",          "2",          "3",     "-1",    "0.5",   "180",
                                     "65535", "2147483647", "4294967295", "1e-45", "1e-30", "1e-19", "1e-7",
                                     "1e9",   "9e17",       "-9e17",      "3e38",  "-3e38"};
    const std::size_t start = input.find_first_of("-0123456789", random() % input.size());
    if (start != std::string::npos)
        input.replace(start, input.find_first_not_of("-.e0123456789", start) - start,
                      extremes[random() % extremes.size()]);
}

/// The same for an aligned word, as an integer or a float.
void plant_in_words(std::string& input, std::minstd_rand& random) {
    constexpr std::array<std::uint32_t, 14> extremes = {0,          1,          2,          3,          0xFFFF,
                                                        0x10000,    0x7FFFFFFF, 0xFFFFFFFF, 0x00800000, 0x3F800000,
                                                        0x5F000000, 0x7F7FFFFF, 0xFF7FFFFF, 0x7F800000};
    std::memcpy(&input[random() % (input.size() / 4) * 4], &extremes[random() % extremes.size()], 4);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose these names.
extern "C" std::size_t LLVMFuzzerMutate(char* bytes, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t size, std::size_t most, unsigned seed) {
    std::minstd_rand random(seed);
    if (size < 4 || random() % 2 == 0)
        return LLVMFuzzerMutate(bytes, size, most);
    std::string input(bytes, size);
    (input.find('\0') == std::string::npos ? plant_in_text : plant_in_words)(input, random);
    return input.copy(bytes, most);
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    static const meshc::fuzz::Target& target = chosen_target();
    meshc::fuzz::accepts(target, {bytes, size});
    return 0;
}
// NOLINTEND(readability-identifier-naming)
