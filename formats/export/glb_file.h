#pragma once

#include "formats/image/image.h"
#include "formats/support/array.h"
#include "formats/support/json.h"

#include <span>
#include <string>

namespace meshc {

/// The JSON and the binary chunk of a GLB file, as they are put together. Each `add` returns the new item's index.
class GlbFile {
public:
    GlbFile();

    /// Appends to a top-level list, such as "nodes".
    Index add(const char* list, Json item);

    /// An accessor for a vertex attribute of `width` floats, 2 to 4.
    Index add_attribute(std::span<const float> values, Index width);
    /// An accessor for other rows of `width` floats: 1 to 4, or 16 for matrices.
    Index add_floats(std::span<const float> values, Index width);
    Index add_indices(std::span<const Index> indices);
    /// An accessor for rows of four joint indices, as a channel holds them.
    Index add_joints(std::span<const float> joints);
    /// An image.
    Index add_png(const std::string& name, const Image& image);

    /// The reference holds until the next `add`.
    Json& node(Index index) { return root["nodes"][index]; }
    void add_child(Index parent, Index child);

    /// The bytes of the file. Throws an Error if they would pass 4 GiB.
    std::string finish();

    Json root;

private:
    /// What a buffer view is bound as, in OpenGL's numbers.
    enum class Target { none = 0, array_buffer = 34962, element_array_buffer = 34963 };

    Index add_view(const void* bytes, std::size_t size, Target target);
    Index add_float_accessor(std::span<const float> values, Index width, Target target);

    std::string binary_;
};

} // namespace meshc
