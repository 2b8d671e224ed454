#include "formats/export/glb_file.h"

#include "formats/support/assert.h"
#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "formats/support/text.h"

#include <algorithm>
#include <vector>

namespace meshc {
namespace {

constexpr std::size_t glb_version = 2;
constexpr std::size_t glb_header_size = 12;
/// Of chunks and buffer views.
constexpr std::size_t glb_alignment = 4;
constexpr std::string_view json_chunk_type = "JSON";
constexpr std::string_view binary_chunk_type{"BIN\0", 4};

/// OpenGL's numbers, which glTF keeps.
enum class GlComponentType { unsigned_short = 5123, unsigned_int = 5125, float32 = 5126 };

std::size_t glb_aligned(std::size_t size) {
    return (size + glb_alignment - 1) / glb_alignment * glb_alignment;
}

void append_uint32(std::size_t value, std::string& out) {
    const auto word = static_cast<std::uint32_t>(value);
    out.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void append_chunk(std::string_view type, std::string_view contents, char filler, std::string& out) {
    const std::size_t padded_size = glb_aligned(contents.size());
    append_uint32(padded_size, out);
    out += type;
    out += contents;
    out.append(padded_size - contents.size(), filler);
}

const char* accessor_type(Index width) {
    MESHC_ASSERT((width >= 1 && width <= 4) || width == 16);
    switch (width) {
    case 1: return "SCALAR";
    case 2: return "VEC2";
    case 3: return "VEC3";
    case 4: return "VEC4";
    default: return "MAT4";
    }
}

Json accessor_json(Index view, GlComponentType type, std::size_t component_count, Index width) {
    MESHC_ASSERT(component_count % width == 0);
    Json accessor;
    accessor["bufferView"] = view;
    accessor["componentType"] = static_cast<int>(type);
    accessor["count"] = component_count / width;
    accessor["type"] = accessor_type(width);
    return accessor;
}

} // namespace

GlbFile::GlbFile() {
    root["asset"]["version"] = "2.0";
    root["asset"]["generator"] = "meshc";
}

Index GlbFile::add(const char* list, Json item) {
    Json& items = root[list];
    items.push_back(std::move(item));
    return count_of(items) - 1;
}

void GlbFile::add_child(Index parent, Index child) {
    node(parent)["children"].push_back(child);
}

Index GlbFile::add_view(const void* bytes, std::size_t size, Target target) {
    binary_.resize(glb_aligned(binary_.size()));
    Json view;
    view["buffer"] = 0;
    view["byteOffset"] = binary_.size();
    view["byteLength"] = size;
    if (target != Target::none)
        view["target"] = static_cast<int>(target);
    binary_.append(static_cast<const char*>(bytes), size);
    return add("bufferViews", std::move(view));
}

/// Every such accessor gets bounds, although glTF needs them only for positions and key times.
Index GlbFile::add_float_accessor(std::span<const float> values, Index width, Target target) {
    MESHC_ASSERT(values.size() >= width);
    std::vector<float> min_values(values.begin(), values.begin() + width);
    std::vector<float> max_values = min_values;
    for (std::size_t at = 0; at < values.size(); ++at) {
        const std::size_t component = at % width;
        min_values[component] = std::min(min_values[component], values[at]);
        max_values[component] = std::max(max_values[component], values[at]);
    }

    const Index view = add_view(values.data(), values.size_bytes(), target);
    Json accessor = accessor_json(view, GlComponentType::float32, values.size(), width);
    accessor["min"] = min_values;
    accessor["max"] = max_values;
    return add("accessors", std::move(accessor));
}

Index GlbFile::add_attribute(std::span<const float> values, Index width) {
    return add_float_accessor(values, width, Target::array_buffer);
}

Index GlbFile::add_floats(std::span<const float> values, Index width) {
    return add_float_accessor(values, width, Target::none);
}

Index GlbFile::add_indices(std::span<const Index> indices) {
    const Index view = add_view(indices.data(), indices.size_bytes(), Target::element_array_buffer);
    return add("accessors", accessor_json(view, GlComponentType::unsigned_int, indices.size(), 1));
}

Index GlbFile::add_joints(std::span<const float> joints) {
    const std::vector<std::uint16_t> stored(joints.begin(), joints.end());
    const Index view = add_view(stored.data(), stored.size() * sizeof(std::uint16_t), Target::array_buffer);
    return add("accessors", accessor_json(view, GlComponentType::unsigned_short, stored.size(), 4));
}

Index GlbFile::add_png(const std::string& name, const Image& image) {
    const std::string png = encode_png(image);
    Json json;
    json["name"] = name;
    json["bufferView"] = add_view(png.data(), png.size(), Target::none);
    json["mimeType"] = "image/png";
    return add("images", std::move(json));
}

std::string GlbFile::finish() {
    if (!binary_.empty()) {
        Json buffer;
        buffer["byteLength"] = binary_.size();
        add("buffers", std::move(buffer));
    }
    std::string chunks;
    append_chunk(json_chunk_type, trim(to_text(root, -1)), ' ', chunks);
    if (!binary_.empty())
        append_chunk(binary_chunk_type, binary_, '\0', chunks);

    const std::size_t file_size = glb_header_size + chunks.size();
    if (file_size > limits::pack_bytes)
        throw Error("export-too-large", "a GLB file cannot pass 4 GiB; export a coarser level with --lod");
    std::string header = "glTF";
    append_uint32(glb_version, header);
    append_uint32(file_size, header);
    return header + chunks;
}

} // namespace meshc
