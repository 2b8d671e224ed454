#include "formats/pack/device_limits.h"

namespace meshc::pack {
namespace {

constexpr std::uint32_t max_16_bit_index = 0xFFFF;

// The D3DDTCAPS_ constants of the same names.
constexpr std::uint32_t caps_ubyte4 = 0x001;
constexpr std::uint32_t caps_ubyte4n = 0x002;
constexpr std::uint32_t caps_short2n = 0x004;
constexpr std::uint32_t caps_short4n = 0x008;
constexpr std::uint32_t caps_float16_2 = 0x100;
constexpr std::uint32_t caps_float16_4 = 0x200;
constexpr std::uint32_t caps_all_types = 0x3FF;

/// The D3DDTCAPS bit that a device needs for a type, or 0 if every device has the type.
std::uint32_t required_caps(ElementType type) {
    if (type == ElementType::ubyte4)
        return caps_ubyte4;
    if (type < ElementType::ubyte4n)
        return 0;
    // From UBYTE4N on, the bits are in the order of the types.
    return caps_ubyte4n << (static_cast<unsigned>(type) - static_cast<unsigned>(ElementType::ubyte4n));
}

const char* exceeded_limit(const Pack& pack, const Declaration& declaration, const DeviceLimits& limits) {
    if (declaration.stream_count > limits.max_streams)
        return "it has more vertex streams than the device; rebuild it with fewer in --layout, or without --colors or "
               "--geomorph";
    for (std::uint32_t stream = 0; stream < declaration.stream_count; ++stream)
        if (declaration.strides[stream] > limits.max_stream_stride)
            return "its vertex stride is longer than the device takes; rebuild it with a shorter --layout";
    for (const Element& element : pack.elements[declaration.elements])
        if (!limits.accepts(element.type))
            return "it has a vertex element type that the device lacks; rebuild it with --layout fixed, or a lower "
                   "--profile";
    return nullptr;
}

const char* exceeded_limit(const Pack& pack, const Part& part, const DeviceLimits& limits) {
    if (part.primitive_count > limits.max_primitive_count)
        return "a draw has more primitives than the device takes; rebuild it with --profile portable";
    if (part.joints.count > limits.max_bones)
        return "a draw has more bones than the device has constants for; rebuild it with --max-bones";
    if (part.index_buffer == none)
        return nullptr;
    const bool has_32_bit_indices = pack.index_buffers[part.index_buffer].index_size == 4;
    if (has_32_bit_indices && limits.max_vertex_index <= max_16_bit_index)
        return "it has 32-bit indices, which the device lacks; rebuild it with --profile portable";
    const std::uint64_t last_vertex = std::uint64_t{part.base_vertex} + part.min_index + part.vertex_span - 1;
    if (last_vertex > limits.max_vertex_index)
        return "a draw reaches past the device's highest vertex; rebuild it with --profile portable";
    return nullptr;
}

} // namespace

bool DeviceLimits::accepts(ElementType type) const {
    const std::uint32_t required = required_caps(type);
    return (decl_types & required) == required;
}

DeviceLimits limits_of(Profile profile) {
    // Each profile raises the limits of the one before it.
    // A bone takes three shader constants. Of 96 or 256, the rest are left for the camera, lights and material.
    DeviceLimits limits{};
    limits.max_streams = 1;
    limits.max_stream_stride = 255;
    limits.max_vertex_index = 65534;
    limits.max_primitive_count = 65535;
    limits.max_bones = 24;
    if (profile == Profile::portable)
        return limits;

    limits.decl_types = caps_ubyte4;
    limits.max_streams = 8;
    limits.max_vertex_index = 0xFFFFF;
    limits.max_primitive_count = 0xFFFFF;
    limits.max_bones = 64;
    if (profile == Profile::sm2)
        return limits;

    limits.decl_types |= caps_ubyte4n | caps_short2n | caps_short4n | caps_float16_2 | caps_float16_4;
    limits.max_streams = 16;
    if (profile == Profile::sm3)
        return limits;

    limits.decl_types = caps_all_types;
    limits.max_stream_stride = 0xFFFF;
    limits.max_vertex_index = 0xFFFFFFFE;
    limits.max_primitive_count = 0xFFFFFFFF;
    limits.max_bones = 256;
    return limits;
}

const char* exceeded_limit(const Pack& pack, const DeviceLimits& limits) {
    for (const Declaration& declaration : pack.declarations)
        if (const char* limit = exceeded_limit(pack, declaration, limits))
            return limit;
    for (const Part& part : pack.parts)
        if (const char* limit = exceeded_limit(pack, part, limits))
            return limit;
    return nullptr;
}

} // namespace meshc::pack
