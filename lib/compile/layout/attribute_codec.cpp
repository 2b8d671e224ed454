#include "lib/compile/layout/attribute_codec.h"

#include "formats/pack/element_codec.h"

namespace meshc {

AttributeCodec::AttributeCodec(const Layout& layout, const pack::Attribute& attribute)
    : attribute_(attribute), type_(layout.element_of(attribute).type), change_(layout.conventions, attribute.semantic) {
}

void AttributeCodec::put(Vec4 value, pack::Float4& components) const {
    value = change_(value);
    for (Index at = 0; at < attribute_.component_count; ++at)
        components[attribute_.first_component + at] =
            (value[static_cast<int>(at)] - attribute_.offset[at]) / attribute_.scale[at];
}

Vec4 AttributeCodec::round(Vec4 value) const {
    pack::Float4 components{};
    std::array<unsigned char, 16> bytes;
    put(value, components);
    pack::encode_element(type_, components, bytes.data());
    components = pack::decode_element(type_, bytes.data());
    Vec4 restored(0);
    for (Index at = 0; at < attribute_.component_count; ++at)
        restored[static_cast<int>(at)] =
            components[attribute_.first_component + at] * attribute_.scale[at] + attribute_.offset[at];
    return change_(restored);
}

bool AttributeCodec::is_exact(Index width) const {
    return type_ <= pack::ElementType::float4 && attribute_.component_count >= width && change_.shift == Vec4(0);
}

} // namespace meshc
