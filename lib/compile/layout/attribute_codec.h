#pragma once

#include "formats/packing/conventions.h"
#include "lib/compile/layout/layout.h"

namespace meshc {

/// One attribute of a layout: its conventions, its scale and offset, and its type.
class AttributeCodec {
public:
    AttributeCodec(const Layout& layout, const pack::Attribute& attribute);

    /// Sets this attribute's components among those that a shader reads from its element.
    void put(Vec4 value, pack::Float4& components) const;

    /// What is left of a value after it has been stored and restored. Components that are not stored become 0.
    Vec4 round(Vec4 value) const;

    /// Whether `round` changes no value of `width` components.
    bool is_exact(Index width) const;

private:
    const pack::Attribute& attribute_;
    pack::ElementType type_;
    pack::ConventionChange change_;
};

} // namespace meshc
