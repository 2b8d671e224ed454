#include "formats/pack/element_codec.h"

#include "formats/pack/d3d9_rules.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace meshc::pack {
namespace {

// An IEEE 754 half float has a sign bit, 5 bits of exponent and 10 bits of fraction.
constexpr std::uint32_t half_sign_bit = 0x8000;
constexpr std::uint32_t half_exponent_mask = 0x1F;
constexpr std::uint32_t half_fraction_mask = 0x3FF;
constexpr int half_fraction_bits = 10;
constexpr int half_implicit_one = 1 << half_fraction_bits;
constexpr int half_exponent_bias = 15;
constexpr int half_min_exponent = -14; // Subnormal numbers have it too.
constexpr float half_min_normal = 0x1p-14F;

/// `value` must lie within the range of half floats.
std::uint32_t to_half(float value) {
    const float magnitude = std::abs(value);
    const int exponent = magnitude < half_min_normal ? half_min_exponent : std::ilogb(magnitude);
    const long significand = std::lrint(std::ldexp(magnitude, half_fraction_bits - exponent));
    // The significand is added, so its leading one raises the exponent field to its biased value. One that was rounded
    // up to the next power of two carries further, as it should.
    const auto bits = static_cast<std::uint32_t>((exponent - half_min_exponent) * half_implicit_one + significand);
    const bool is_negative = value < 0 && bits != 0;
    return is_negative ? bits | half_sign_bit : bits;
}

float from_half(std::uint32_t bits) {
    const auto biased_exponent = static_cast<int>((bits >> half_fraction_bits) & half_exponent_mask);
    auto significand = static_cast<float>(bits & half_fraction_mask);
    int exponent = half_min_exponent;
    if (biased_exponent != 0) {
        significand += half_implicit_one;
        exponent = biased_exponent - half_exponent_bias;
    }
    const float magnitude = std::ldexp(significand, exponent - half_fraction_bits);
    return (bits & half_sign_bit) != 0 ? -magnitude : magnitude;
}

/// Where a component lies, for the types of 8 bytes or fewer that are not 32-bit floats.
struct BitField {
    std::uint32_t shift;
    std::uint64_t mask;
};

BitField field_of(ElementType type, std::uint32_t component) {
    const std::uint32_t width = element_size(type) * 8 / component_count(type); // 8, 10 or 16.
    std::uint32_t place = component;
    if (type == ElementType::d3dcolor && component % 2 == 0)
        place = 2 - component; // Its bytes are B, G, R, A.
    return {place * width, (std::uint64_t{1} << width) - 1};
}

/// `bits` is one component, and `mask` covers its width.
float decode_component(std::uint64_t bits, std::uint64_t mask, const ValueRange& range) {
    if (range.steps_a_unit == 0)
        return from_half(static_cast<std::uint32_t>(bits));
    auto steps = static_cast<float>(bits);
    const bool is_negative = range.min < 0 && bits > mask / 2;
    if (is_negative)
        steps -= static_cast<float>(mask + 1); // Two's complement.
    return steps / range.steps_a_unit;
}

/// A negative result is in two's complement, and must be masked to the component's width.
std::uint64_t encode_component(float value, const ValueRange& range) {
    const float clamped = std::clamp(value, range.min, range.max);
    if (range.steps_a_unit == 0)
        return to_half(clamped);
    return static_cast<std::uint64_t>(std::llrint(double{clamped} * range.steps_a_unit));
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
    default: return {std::numeric_limits<float>::lowest(), (std::numeric_limits<float>::max)(), 0};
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
        const std::uint64_t bits = (packed >> field.shift) & field.mask;
        value[component] = decode_component(bits, field.mask, range);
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
        const std::uint64_t bits = encode_component(value[component], range);
        packed |= (bits & field.mask) << field.shift;
    }
    std::memcpy(bytes, &packed, element_size(type));
}

} // namespace meshc::pack
