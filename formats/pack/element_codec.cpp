#include "formats/pack/element_codec.h"

#include "formats/pack/d3d9_rules.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace meshc::pack {
namespace {

// IEEE 754 half floats have 10 bits of fraction; the smallest step is 2^-24.

std::uint32_t to_half(float value) {
    const float size = std::abs(value);
    const int exponent = size < 0x1p-14F ? -14 : std::ilogb(size);
    // A fraction that rounds up to the next power of two carries into the exponent, as it should.
    const auto bits = static_cast<std::uint32_t>((exponent + 14) * 1024 + std::lrint(std::ldexp(size, 10 - exponent)));
    return value < 0 && bits != 0 ? bits | 0x8000 : bits;
}

float from_half(std::uint32_t bits) {
    const auto exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<float>(bits & 1023);
    const float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    return (bits & 0x8000) != 0 ? -size : size;
}

/// Where a component lies, for the types of 8 bytes or fewer that are not 32-bit floats.
struct BitField {
    std::uint32_t shift;
    std::uint64_t mask;
};

BitField field_of(ElementType type, std::uint32_t component) {
    const std::uint32_t width = element_size(type) * 8 / component_count(type); // 8, 10 or 16.
    const bool swapped = type == ElementType::d3dcolor && component % 2 == 0;   // Its bytes are B, G, R, A.
    return {(swapped ? 2 - component : component) * width, (std::uint64_t{1} << width) - 1};
}

} // namespace

ValueRange value_range(ElementType type) {
    switch (type) {
    case ElementType::d3dcolor:
    case ElementType::ubyte4n: return {0, 1, 255};
    case ElementType::ubyte4: return {0, 255, 1};
    case ElementType::short2:
    case ElementType::short4: return {-32767, 32767, 1};
    case ElementType::short2n:
    case ElementType::short4n: return {-1, 1, 32767};
    case ElementType::ushort2n:
    case ElementType::ushort4n: return {0, 1, 65535};
    case ElementType::udec3: return {0, 1023, 1};
    case ElementType::dec3n: return {-1, 1, 511};
    case ElementType::float16_2:
    case ElementType::float16_4: return {-65504, 65504, 0};
    default: return {std::numeric_limits<float>::lowest(), std::numeric_limits<float>::max(), 0};
    }
}

Float4 decode_element(ElementType type, const unsigned char* bytes) {
    Float4 value = {0, 0, 0, 1};
    if (type <= ElementType::float4) {
        std::memcpy(value.data(), bytes, element_size(type));
        return value;
    }
    std::uint64_t packed = 0;
    std::memcpy(&packed, bytes, element_size(type));
    const ValueRange range = value_range(type);
    for (std::uint32_t component = 0; component < component_count(type); ++component) {
        const BitField field = field_of(type, component);
        const std::uint64_t bits = packed >> field.shift & field.mask;
        const bool negative = range.min < 0 && bits > field.mask / 2;
        const float steps = static_cast<float>(bits) - (negative ? static_cast<float>(field.mask + 1) : 0);
        value[component] =
            range.steps_a_unit == 0 ? from_half(static_cast<std::uint32_t>(bits)) : steps / range.steps_a_unit;
    }
    return value;
}

void encode_element(ElementType type, const Float4& value, unsigned char* bytes) {
    if (type <= ElementType::float4) {
        const Float4 without_negative_zeros = {value[0] + 0.0F, value[1] + 0.0F, value[2] + 0.0F, value[3] + 0.0F};
        std::memcpy(bytes, without_negative_zeros.data(), element_size(type));
        return;
    }
    std::uint64_t packed = 0;
    const ValueRange range = value_range(type);
    for (std::uint32_t component = 0; component < component_count(type); ++component) {
        const BitField field = field_of(type, component);
        const float held = std::clamp(value[component], range.min, range.max);
        const std::uint64_t bits = range.steps_a_unit == 0
                                       ? to_half(held)
                                       : static_cast<std::uint64_t>(std::llrint(double{held} * range.steps_a_unit));
        packed |= (bits & field.mask) << field.shift;
    }
    std::memcpy(bytes, &packed, element_size(type));
}

} // namespace meshc::pack
