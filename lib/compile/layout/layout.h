#pragma once

#include "formats/pack/records.h"
#include "formats/support/array.h"

namespace meshc {

/// How one model's vertices are stored.
struct Layout {
    std::vector<pack::Element> elements; ///< Without the terminator.
    std::vector<std::uint16_t> strides;
    std::vector<pack::Attribute> attributes;
    std::uint32_t conventions = 0; ///< The flags of a `pack::Model`.

    /// The attribute must be one of this layout's.
    const pack::Element& element_of(const pack::Attribute& attribute) const;

    /// Null if there is none.
    const pack::Attribute* find(pack::Semantic semantic, Index set = 0) const;
};

/// The mesh data that fills an element, or a part of one.
struct AttributeSource {
    pack::Semantic semantic;
    Index set = 0;
};

/// How many numbers the mesh has for it.
Index component_count(pack::Semantic semantic);

/// Appends an element to the last stream, which must exist. The sources fill its components in order, and must fit
/// unless there is only one. With none given it holds what its usage usually means, if that is mesh data.
void add_element(Layout& layout, pack::Usage usage, Index usage_index, pack::ElementType type,
                 std::vector<AttributeSource> sources = {});

/// Moves the element that holds colour set 0 into a last stream of its own, unless it is alone in one already.
/// The layout must have the attribute.
void isolate_colors(Layout& layout);

} // namespace meshc
