#include "lib/compile/layout/attribute_codec.h"

#include "formats/pack/element_codec.h"

namespace meshc {

AttributeCodec::AttributeCodec(const Layout& layout, const pack::Attribute& attribute)
    : attribute_(attribute), type_(layout.element_of(attribute).type), change_(layout.conventions, attribute.semantic) {
    MESHC_ASSERT(attribute.first_component + attribute.component_count <= Vec4::length());
}

void AttributeCodec::put(Vec4 value, pack::Float4& components) const {
    const Vec4 converted = change_(value);
    for (Index index = 0; index < attribute_.component_count; ++index) {
        const float from_origin = converted[static_cast<int>(index)] - attribute_.offset[index];
        components[attribute_.first_component + index] = from_origin / attribute_.scale[index];
    }
}

Vec4 AttributeCodec::get(const pack::Float4& components) const {
    Vec4 converted(0);
    for (Index index = 0; index < attribute_.component_count; ++index) {
        const float stored = components[attribute_.first_component + index];
        converted[static_cast<int>(index)] = stored * attribute_.scale[index] + attribute_.offset[index];
    }
    return change_(converted);
}

Vec4 AttributeCodec::round(Vec4 value) const {
    pack::Float4 components{};
    put(value, components);
    std::array<unsigned char, sizeof(pack::Float4)> bytes; // The largest type.
    pack::encode_element(type_, components, bytes.data());
    return get(pack::decode_element(type_, bytes.data()));
}

bool AttributeCodec::is_exact(Index width) const {
    const bool stores_every_component = attribute_.component_count >= width;
    const bool has_shift = change_.shift != Vec4(0); // Negation is exact, but addition rounds.
    return is_32_bit_float(type_) && stores_every_component && !has_shift;
}

} // namespace meshc
