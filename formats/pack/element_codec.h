// Vertex elements to and from the numbers that a vertex shader sees.
#pragma once

#include "formats/pack/records.h"

namespace meshc::pack {

/// What a shader reads from the element at `bytes`. Components that the type lacks are 0, 0, 0, 1.
Float4 decode_element(ElementType type, const unsigned char* bytes);

/// Stores the nearest value that the type can hold. `value` must be finite. Never writes a negative zero, nor the
/// lowest integer of a signed normalised type, which would decode to less than -1.
void encode_element(ElementType type, const Float4& value, unsigned char* bytes);

/// The values that a type's components can take.
struct ValueRange {
    float min;
    float max;
    float steps_a_unit; ///< Integer steps per unit: 255 for a normalised byte. 0 for floating-point types.
};
ValueRange value_range(ElementType type);

} // namespace meshc::pack
