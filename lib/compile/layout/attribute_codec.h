#pragma once

#include "formats/packing/conventions.h"
#include "lib/compile/layout/layout.h"

namespace meshc {

/// Whether the type is one of float1 to float4.
inline bool is_32_bit_float(pack::ElementType type) {
    return type <= pack::ElementType::float4;
}

/// Converts the values of one attribute of a layout, by its conventions, its scale and offset, and its type.
class AttributeCodec {
public:
    /// The attribute must be one of the layout's, and outlive the codec.
    AttributeCodec(const Layout& layout, const pack::Attribute& attribute);

    /// Sets this attribute's components among those that a shader reads from its element.
    void put(Vec4 value, pack::Float4& components) const;

    /// The value after it has been encoded and decoded. Components that are not stored become 0.
    Vec4 round(Vec4 value) const;

    /// Whether `round` changes no value of `width` components.
    bool is_exact(Index width) const;

private:
    /// The inverse of `put`.
    Vec4 get(const pack::Float4& components) const;

    const pack::Attribute& attribute_;
    pack::ElementType type_;
    pack::ConventionChange change_;
};

} // namespace meshc
