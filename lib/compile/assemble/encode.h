// Vertices to and from the bytes of a layout.
#pragma once

#include "formats/packing/conventions.h"
#include "lib/compile/layout/layout.h"
#include "lib/process/batches.h"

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

/// Writes one stream of the batch's vertices. An attribute that they lack gets its default.
/// A `layer` above 0 is another copy of the stream: with that variant's colours, or that level's geomorph targets.
void encode_stream(const Layout& layout, Index stream, Index layer, const Vertices& vertices, const Batch& batch,
                   unsigned char* out);

} // namespace meshc
