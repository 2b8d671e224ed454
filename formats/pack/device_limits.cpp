#include "formats/pack/device_limits.h"

namespace meshc::pack {
namespace {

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
    if (pack.index_buffers[part.index_buffer].index_size == 4 && limits.max_vertex_index <= 0xFFFF)
        return "it has 32-bit indices, which the device lacks; rebuild it with --profile portable";
    if (std::uint64_t{part.base_vertex} + part.min_index + part.vertex_span - 1 > limits.max_vertex_index)
        return "a draw reaches past the device's highest vertex; rebuild it with --profile portable";
    return nullptr;
}

} // namespace

bool DeviceLimits::accepts(ElementType type) const {
    // D3DDTCAPS has a bit for UBYTE4, and one for each type from UBYTE4N on. Every device has the others.
    const unsigned bit = type == ElementType::ubyte4   ? 1
                         : type < ElementType::ubyte4n ? 0
                                                       : 1U << (static_cast<unsigned>(type) - 7);
    return (decl_types & bit) == bit;
}

DeviceLimits limits_of(Profile profile) {
    // A bone takes three shader constants. Of 96 or 256, the rest are left for the camera, lights and material.
    switch (profile) {
    case Profile::portable: return {0, 1, 255, 65534, 65535, 24};
    case Profile::sm2: return {0x001, 8, 255, 0xFFFFF, 0xFFFFF, 64};
    case Profile::sm3: return {0x30F, 16, 255, 0xFFFFF, 0xFFFFF, 64};
    default: return {0x3FF, 16, 0xFFFF, none - 1, none, 256};
    }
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
