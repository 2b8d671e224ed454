#include "formats/gltf/buffers.h"

#include "formats/gltf/meshopt.h"
#include "formats/support/base64.h"
#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "formats/support/text.h"

namespace meshc::gltf {
namespace {

FileContents open_buffer_uri(Value uri, SideFiles& side_files) {
    if (is_data_uri(uri.raw_text())) {
        const std::optional<FileContents> decoded = decode_data_uri(uri.raw_text());
        if (!decoded)
            uri.fail("gltf-invalid", "is a data URI that is not valid base64");
        return *decoded;
    }
    const std::string path = percent_decoded(uri.raw_text());
    const std::optional<SideFiles::Found> found = side_files.open(path);
    if (!found)
        throw Error("missing-buffer", fmt::format("cannot find \"{}\"; put it beside the model", path));
    return found->contents;
}

} // namespace

bool is_data_uri(std::string_view uri) {
    constexpr std::string_view scheme = "data:";
    return equal_ignoring_case(uri.substr(0, scheme.size()), scheme);
}

std::optional<FileContents> decode_data_uri(std::string_view uri) {
    const std::size_t comma = uri.find(',');
    if (comma == std::string_view::npos || !to_lower(uri.substr(0, comma)).ends_with(";base64"))
        return std::nullopt;
    const std::string_view digits = uri.substr(comma + 1);
    const bool has_escapes = digits.find('%') != std::string_view::npos;
    std::optional<Bytes> bytes = has_escapes ? decode_base64(percent_decoded(digits)) : decode_base64(digits);
    if (!bytes)
        return std::nullopt;
    return to_contents(std::move(*bytes));
}

FileContents Buffers::load(Value buffer, Index index) {
    const Value uri = buffer["uri"];
    FileContents contents;
    if (uri && !uri.raw_text().empty())
        contents = open_buffer_uri(uri, side_files_);
    else if (index == 0 && binary_chunk_)
        contents = *binary_chunk_;
    else
        buffer.fail("missing-buffer", "has no \"uri\", and is not the binary chunk of a GLB");

    // Too small a `byteLength` does no harm, and some files have one.
    const Index length = buffer.required("byteLength").integer();
    if (contents.bytes.size() < length)
        buffer.fail("gltf-truncated", fmt::format("ends early: it has {} of its {}", with_commas(contents.bytes.size()),
                                                  counted(length, "byte")));
    return contents;
}

FileContents Buffers::slice(Value range) {
    const Value reference = range.required("buffer");
    const Index index = reference.index_into("buffers");
    if (!buffers_.contains(index))
        buffers_.emplace(index, load(reference.follow("buffers"), index));
    const FileContents& buffer = buffers_.at(index);

    const Index offset = range["byteOffset"].integer_or(0);
    const Index length = range.required("byteLength").integer();
    if (std::uint64_t{offset} + length > buffer.bytes.size())
        range.fail("bad-index", "reaches past the end of its buffer");
    return {.owner = buffer.owner, .bytes = buffer.bytes.substr(offset, length)};
}

FileContents Buffers::view(Value reference) {
    const Value view = reference.follow("bufferViews");
    const Value compression = view.extension("EXT_meshopt_compression");
    if (!compression)
        return slice(view);

    const Index index = reference.integer();
    if (!decompressed_views_.contains(index)) {
        decompressed_bytes_ += meshopt_decoded_size(compression);
        if (decompressed_bytes_ > limits::file_bytes)
            throw Error("gltf-limit", "the compressed buffers unpack to more than the limit of 2 GiB; split the model");
        decompressed_views_.emplace(index, to_contents(decode_meshopt(compression, slice(compression).bytes)));
    }
    return decompressed_views_.at(index);
}

} // namespace meshc::gltf
