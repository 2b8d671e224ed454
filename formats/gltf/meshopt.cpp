// The filters are those of the extension's appendix B. meshoptimizer has them too, but its results may differ in the
// last bit from one instruction set to another, and a pack may not.
#include "formats/gltf/meshopt.h"

#include "formats/scene/geometry.h"
#include "formats/support/rounding.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <cstring>
#include <numbers>

namespace meshc::gltf {
namespace {

/// At best, two bits stand for 16 bytes of an attribute. Indices shrink less.
constexpr std::uint64_t max_compression_ratio = 64;
constexpr Index max_attribute_stride = 256;

/// The nearest signed normalised integer.
template <class Integer>
Integer to_snorm(double value) {
    return static_cast<Integer>(portable_round(std::clamp(value, -1.0, 1.0) * std::numeric_limits<Integer>::max()));
}

/// X and Y are on an unfolded octahedron, and the third number is what stands for 1. The fourth is not filtered.
template <class Integer>
std::array<Integer, 4> undo_octahedral_filter(std::array<Integer, 4> stored) {
    const double one = std::max<double>(stored[2], 1);
    Vec3d vector(stored[0] / one, stored[1] / one, 0);
    vector.z = 1 - std::abs(vector.x) - std::abs(vector.y);
    if (vector.z < 0) {
        vector.x -= std::copysign(vector.z, vector.x);
        vector.y -= std::copysign(vector.z, vector.y);
    }
    const Vec3 unit = unit_or_zero(vector);
    return {to_snorm<Integer>(unit.x), to_snorm<Integer>(unit.y), to_snorm<Integer>(unit.z), stored[3]};
}

/// The largest component is left out. The last number is what stands for 1, but its two lowest bits say which that is.
std::array<std::int16_t, 4> undo_quaternion_filter(std::array<std::int16_t, 4> stored) {
    constexpr int place_mask = 3;
    const auto largest = static_cast<std::size_t>(stored[3] & place_mask);
    const double one = (stored[3] | place_mask) * std::numbers::sqrt2;

    std::array<std::int16_t, 4> rotation{};
    double largest_squared = 1;
    for (std::size_t index = 0; index < 3; ++index) {
        const double component = stored[index] / one;
        largest_squared -= component * component;
        rotation[(largest + 1 + index) % rotation.size()] = to_snorm<std::int16_t>(component);
    }
    rotation[largest] = to_snorm<std::int16_t>(std::sqrt(std::max(largest_squared, 0.0)));
    return rotation;
}

/// The top byte is a signed exponent of 2, and the rest a signed mantissa.
float undo_exponential_filter(std::int32_t stored) {
    constexpr int mantissa_bits = 24;
    constexpr int exponent_bits = 8;
    const int exponent = stored >> mantissa_bits;
    const int mantissa = (stored << exponent_bits) >> exponent_bits;
    return std::ldexp(static_cast<float>(mantissa), exponent);
}

template <class Stored, class Result>
void filter_elements(Result (*undo)(Stored), Bytes& bytes) {
    static_assert(sizeof(Stored) == sizeof(Result));
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Stored)) {
        Stored stored{};
        std::memcpy(&stored, &bytes[offset], sizeof stored);
        const Result result = undo(stored);
        std::memcpy(&bytes[offset], &result, sizeof result);
    }
}

void undo_filter(Value filter, Index stride, Bytes& bytes) {
    const std::string name = filter.text_or("NONE");
    if (name == "OCTAHEDRAL" && stride == 4)
        filter_elements(undo_octahedral_filter<std::int8_t>, bytes);
    else if (name == "OCTAHEDRAL" && stride == 8)
        filter_elements(undo_octahedral_filter<std::int16_t>, bytes);
    else if (name == "QUATERNION" && stride == 8)
        filter_elements(undo_quaternion_filter, bytes);
    else if (name == "EXPONENTIAL" && stride % 4 == 0)
        filter_elements(undo_exponential_filter, bytes);
    else if (name != "NONE")
        filter.fail("gltf-invalid", "is unknown, or does not suit the \"byteStride\"");
}

using MeshoptDecoder = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);

/// Checks what the library only asserts.
MeshoptDecoder choose_decoder(Value mode, Index count, Index stride) {
    const std::string name = mode.text();
    const bool is_index_stride = stride == 2 || stride == 4;
    const bool is_attribute_stride = stride > 0 && stride <= max_attribute_stride && stride % 4 == 0;
    if (name == "ATTRIBUTES" && is_attribute_stride)
        return meshopt_decodeVertexBuffer;
    if (name == "TRIANGLES" && is_index_stride && count % 3 == 0)
        return meshopt_decodeIndexBuffer;
    if (name == "INDICES" && is_index_stride)
        return meshopt_decodeIndexSequence;
    mode.fail("gltf-invalid", "is unknown, or does not suit the \"byteStride\" and \"count\"");
}

} // namespace

std::uint64_t meshopt_decoded_size(Value compression) {
    return std::uint64_t{compression.required("count").integer()} * compression.required("byteStride").integer();
}

Bytes decode_meshopt(Value compression, std::string_view compressed) {
    const Index count = compression.required("count").integer();
    const Index stride = compression.required("byteStride").integer();
    const MeshoptDecoder decode = choose_decoder(compression.required("mode"), count, stride);
    const std::uint64_t size = meshopt_decoded_size(compression);
    if (size == 0 || size > max_compression_ratio * compressed.size())
        compression.fail("gltf-compression", "has a \"count\" that its data cannot hold");

    Bytes bytes(static_cast<std::size_t>(size));
    const auto* const source = reinterpret_cast<const unsigned char*>(compressed.data());
    if (decode(bytes.data(), count, stride, source, compressed.size()) != 0)
        compression.fail("gltf-compression", "has data that is damaged");
    undo_filter(compression["filter"], stride, bytes);
    return bytes;
}

} // namespace meshc::gltf
