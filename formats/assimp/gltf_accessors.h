#pragma once

#include "formats/support/json.h"
#include "formats/support/system/side_files.h"

namespace meshc::assimp {

/// An index, count, size or code. Anything else throws a JSON exception, where a plain conversion could overflow.
inline std::uint32_t whole(const Json& number) {
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>(number.get_ref<const Json::number_unsigned_t&>(), no_index));
}

inline std::uint32_t whole_or(const Json& object, const char* key, std::uint32_t absent) {
    return object.contains(key) ? whole(object.at(key)) : absent;
}

/// The numbers of an accessor, row after row.
struct Numbers {
    std::size_t width = 1;
    std::vector<float> values{};

    std::size_t rows() const { return values.size() / width; }
};

/// Reads the accessors of a glTF 2 document, and adds new ones. What lies outside its buffer is an Error.
class Accessors {
public:
    static constexpr std::uint32_t float_type = 5126;
    /// How the document names the buffer of the new ones.
    static constexpr const char* added_name = "meshc-added-accessors.bin";

    /// `own_buffer` is the binary chunk of a GLB.
    Accessors(Json& document, std::string_view own_buffer, SideFiles& side_files)
        : document_(document), own_buffer_(own_buffer), side_files_(side_files) {}

    /// As a shader would see them: integers converted, and sparse rows in place.
    Numbers read(std::size_t number);

    /// Gives the number of a new accessor of floats.
    std::size_t add(const Numbers& numbers);

    /// Declares the buffer of the new ones, if there are any, and gives it.
    FileContents finish();

private:
    std::string_view buffer(std::size_t number);
    std::vector<double> read_rows(const Json& place, std::uint32_t type, std::size_t rows, std::size_t width);

    Json& document_;
    std::string_view own_buffer_;
    SideFiles& side_files_;
    std::map<std::size_t, FileContents> buffers_;
    Bytes added_;
};

} // namespace meshc::assimp
