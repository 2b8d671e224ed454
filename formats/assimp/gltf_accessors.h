#pragma once

#include "formats/support/json.h"
#include "formats/support/system/side_files.h"

namespace meshc::assimp {

/// An index, count, size or code. Anything else throws a JSON exception, where a plain conversion could overflow.
inline std::uint32_t to_uint(const Json& number) {
    const std::uint64_t value = number.get_ref<const Json::number_unsigned_t&>();
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(value, no_index));
}

inline std::uint32_t uint_or(const Json& object, const char* key, std::uint32_t fallback) {
    return object.contains(key) ? to_uint(object.at(key)) : fallback;
}

/// The values of an accessor's `componentType`.
namespace component_code {
inline constexpr std::uint32_t int8 = 5120;
inline constexpr std::uint32_t uint8 = 5121;
inline constexpr std::uint32_t int16 = 5122;
inline constexpr std::uint32_t uint16 = 5123;
inline constexpr std::uint32_t uint32 = 5125;
inline constexpr std::uint32_t float32 = 5126;
} // namespace component_code

/// The numbers of an accessor, row after row.
struct Numbers {
    std::size_t width = 1;
    std::vector<float> values{};

    std::size_t rows() const { return values.size() / width; }
};

/// Reads the accessors of a glTF 2 document, and adds new ones. Data outside its buffer throws an Error.
class Accessors {
public:
    /// The URI of the buffer that holds the added accessors.
    static constexpr const char* added_name = "meshc-added-accessors.bin";

    /// `glb_buffer` is the binary chunk of a GLB.
    Accessors(Json& document, std::string_view glb_buffer, SideFiles& side_files)
        : document_(document), glb_buffer_(glb_buffer), side_files_(side_files) {}

    /// As a shader would see them: integers converted, and sparse rows in place.
    Numbers read(std::size_t index);

    /// Adds an accessor of floats, and returns its index.
    std::size_t add(const Numbers& numbers);

    /// Declares the buffer of the added accessors, if there are any, and returns its contents.
    FileContents finish();

private:
    std::string_view buffer(std::size_t index);
    FileContents load_buffer(std::string_view uri);
    /// `location` has a `bufferView`, and perhaps a `byteOffset` into it.
    std::vector<double> read_rows(const Json& location, std::uint32_t type, std::size_t rows, std::size_t width);
    void apply_sparse(const Json& sparse, std::uint32_t type, std::size_t width, std::vector<double>& values);

    Json& document_;
    std::string_view glb_buffer_;
    SideFiles& side_files_;
    std::map<std::size_t, FileContents> buffers_;
    Bytes added_;
};

} // namespace meshc::assimp
