// Prints how many vertical rays miss a pack's first model, of a grid of them over its box. The search is compiled for
// the x87 unit, and this sets that to single precision, as Direct3D does in a 32-bit program.
//
//     single_precision_rays PACK
#include <meshc/pack.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <vector>

namespace {

namespace pack = meshc::pack;

constexpr int rays_per_side = 256;

void set_single_precision() {
    constexpr unsigned short control_word = 0x007F; // Every exception masked, 24 bits, rounding to nearest.
    __asm__ volatile("fldcw %0" : : "m"(control_word));
}

} // namespace

int main(int count, char** arguments) {
    std::ifstream file(count == 2 ? arguments[1] : "", std::ios::binary);
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
    pack::Pack records;
    if (!pack::open(bytes.data(), bytes.size(), records).ok())
        return 1;

    set_single_precision();
    const pack::RayCaster caster(records, records.models[0]);
    const pack::Bounds& bounds = records.models[0].bounds;
    const auto along = [&](std::size_t axis, int step) {
        return bounds.min[axis] + (bounds.max[axis] - bounds.min[axis]) * static_cast<float>(step) / rays_per_side;
    };
    int misses = 0;
    for (int x = 1; x < rays_per_side; ++x) {
        for (int z = 1; z < rays_per_side; ++z) {
            if (!caster.cast({{along(0, x), 100, along(2, z)}, {0, -1, 0}}))
                ++misses;
        }
    }
    std::printf("%d\n", misses);
    return 0;
}
