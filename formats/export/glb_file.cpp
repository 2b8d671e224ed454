#include "formats/export/glb_file.h"

#include "formats/support/limits.h"
#include "formats/support/text.h"

namespace meshc {
namespace {

// OpenGL's numbers, which glTF keeps.
constexpr int unsigned_short = 5123, unsigned_int = 5125, float_type = 5126, array_buffer = 34962,
              element_array_buffer = 34963;

void put_word(std::size_t value, std::string& out) {
    const auto word = static_cast<std::uint32_t>(value);
    out.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void put_chunk(std::string_view type, std::string_view contents, char filler, std::string& out) {
    const std::size_t padding = (4 - contents.size() % 4) % 4;
    put_word(contents.size() + padding, out);
    out.append(type).append(contents).append(padding, filler);
}

} // namespace

Index GlbFile::add(const char* list, Json item) {
    root[list].push_back(std::move(item));
    return count_of(root[list]) - 1;
}

Index GlbFile::add_view(const void* bytes, std::size_t size, int target) {
    binary_.resize((binary_.size() + 3) / 4 * 4);
    Json view = {{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", size}};
    if (target != 0)
        view["target"] = target;
    binary_.append(static_cast<const char*>(bytes), size);
    return add("bufferViews", std::move(view));
}

Index GlbFile::add_floats(std::span<const float> values, Index width, bool of_vertices) {
    std::vector<float> least(values.begin(), values.begin() + width), most = least;
    for (std::size_t at = 0; at < values.size(); ++at) {
        least[at % width] = std::min(least[at % width], values[at]);
        most[at % width] = std::max(most[at % width], values[at]);
    }
    const Index view = add_view(values.data(), values.size_bytes(), of_vertices ? array_buffer : 0);
    return add("accessors", {{"bufferView", view},
                             {"componentType", float_type},
                             {"count", values.size() / width},
                             {"type", width == 1    ? "SCALAR"
                                      : width == 16 ? "MAT4"
                                                    : fmt::format("VEC{}", width)},
                             {"min", least},
                             {"max", most}});
}

Index GlbFile::add_indices(std::span<const Index> indices) {
    const Index view = add_view(indices.data(), indices.size_bytes(), element_array_buffer);
    return add("accessors",
               {{"bufferView", view}, {"componentType", unsigned_int}, {"count", indices.size()}, {"type", "SCALAR"}});
}

Index GlbFile::add_joints(std::span<const float> joints) {
    const std::vector<std::uint16_t> stored(joints.begin(), joints.end());
    const Index view = add_view(stored.data(), 2 * stored.size(), array_buffer);
    return add(
        "accessors",
        {{"bufferView", view}, {"componentType", unsigned_short}, {"count", joints.size() / 4}, {"type", "VEC4"}});
}

Index GlbFile::add_png(const std::string& name, const Image& image) {
    const std::string png = encode_png(image);
    const Index view = add_view(png.data(), png.size(), 0);
    return add("images", {{"name", name}, {"bufferView", view}, {"mimeType", "image/png"}});
}

std::string GlbFile::finish() {
    if (!binary_.empty())
        add("buffers", {{"byteLength", binary_.size()}});
    std::string chunks, file = "glTF";
    put_chunk("JSON", trim(to_text(root, -1)), ' ', chunks);
    if (!binary_.empty())
        put_chunk(std::string("BIN") + '\0', binary_, 0, chunks);
    if (chunks.size() + 12 > limits::pack_bytes)
        throw Error("export-too-large", "a GLB file cannot pass 4 GiB; export a coarser level with --lod");
    put_word(2, file);
    put_word(chunks.size() + 12, file);
    return file + chunks;
}

} // namespace meshc
