#include "formats/assimp/gltf_accessors.h"

#include "formats/support/assert.h"
#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "formats/support/text.h"

#include <cstring>

namespace meshc::assimp {
namespace {

[[noreturn]] void fail_accessor(std::string_view problem) {
    throw Error("bad-index", fmt::format("an accessor {}; the file is damaged, so export it again", problem));
}

struct ComponentType {
    std::size_t size;
    double max_value; ///< What stands for 1 in a normalised accessor.
    double (*read)(const char* bytes);
};

template <class Number>
double read_component(const char* bytes) {
    Number number;
    std::memcpy(&number, bytes, sizeof number);
    return static_cast<double>(number);
}

template <class Integer>
ComponentType integer_component() {
    return {.size = sizeof(Integer), .max_value = std::numeric_limits<Integer>::max(), .read = read_component<Integer>};
}

ComponentType component_type_of(std::uint32_t code) {
    switch (code) {
    case component_code::int8: return integer_component<std::int8_t>();
    case component_code::uint8: return integer_component<std::uint8_t>();
    case component_code::int16: return integer_component<std::int16_t>();
    case component_code::uint16: return integer_component<std::uint16_t>();
    case component_code::uint32: return integer_component<std::uint32_t>();
    case component_code::float32: return {.size = sizeof(float), .max_value = 1, .read = read_component<float>};
    default: fail_accessor("has an unknown component type");
    }
}

/// The `type` of an accessor whose rows have 1, 2, 3 and 4 components.
constexpr std::array type_names = {"SCALAR", "VEC2", "VEC3", "VEC4"};

std::size_t width_of_type(const std::string& type_name) {
    for (std::size_t index = 0; index < type_names.size(); ++index)
        if (type_name == type_names[index])
            return index + 1;
    fail_accessor("holds matrices where vectors belong");
}

/// A character that is not a digit counts as the last one.
std::uint32_t base64_digit_value(char digit) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    return static_cast<std::uint32_t>(std::min(digits.find(digit), digits.size() - 1));
}

Bytes from_base64(std::string_view text) {
    constexpr unsigned bits_per_digit = 6;
    constexpr unsigned bits_per_byte = 8;
    const std::string_view unpadded = text.substr(0, text.find('='));
    Bytes bytes;
    std::uint32_t bits = 0;
    unsigned pending_bits = 0; // How many of the lowest `bits` are not yet in a byte.
    for (const char digit : unpadded) {
        bits = (bits << bits_per_digit) | base64_digit_value(digit);
        pending_bits += bits_per_digit;
        if (pending_bits >= bits_per_byte) {
            pending_bits -= bits_per_byte;
            bytes.push_back(static_cast<unsigned char>(bits >> pending_bits));
        }
    }
    return bytes;
}

} // namespace

FileContents Accessors::load_buffer(std::string_view uri) {
    if (uri.starts_with("data:"))
        return to_contents(from_base64(uri.substr(uri.find(',') + 1)));
    const std::optional<SideFiles::Found> found = side_files_.open(percent_decoded(uri));
    if (!found)
        throw Error("missing-buffer", fmt::format("cannot find \"{}\"; put it beside the model", uri));
    return found->contents;
}

std::string_view Accessors::buffer(std::size_t index) {
    const Json& declared = document_.at("buffers").at(index);
    if (!declared.contains("uri"))
        return glb_buffer_;
    if (!buffers_.contains(index))
        buffers_.emplace(index, load_buffer(declared.at("uri").get_ref<const std::string&>()));
    return buffers_.at(index).bytes;
}

std::vector<double> Accessors::read_rows(const Json& location, std::uint32_t type, std::size_t rows,
                                         std::size_t width) {
    const ComponentType component = component_type_of(type);
    const Json& view = document_.at("bufferViews").at(to_uint(location.at("bufferView")));
    const std::string_view bytes = buffer(to_uint(view.at("buffer")));
    const std::uint64_t row_size = width * component.size;
    const std::uint64_t stride = std::max<std::uint64_t>(uint_or(view, "byteStride", 0), row_size);
    const std::uint64_t start = std::uint64_t{uint_or(view, "byteOffset", 0)} + uint_or(location, "byteOffset", 0);
    if (rows == 0)
        return {};
    // The first test keeps the second from overflowing.
    if (rows > bytes.size() || start + (rows - 1) * stride + row_size > bytes.size())
        fail_accessor("reaches past the end of its buffer");

    std::vector<double> values(rows * width);
    for (std::size_t row = 0; row < rows; ++row) {
        const char* const row_bytes = bytes.data() + start + row * stride;
        for (std::size_t column = 0; column < width; ++column)
            values[row * width + column] = component.read(row_bytes + column * component.size);
    }
    return values;
}

/// Replaces the rows of `values` that an accessor's `sparse` lists.
void Accessors::apply_sparse(const Json& sparse, std::uint32_t type, std::size_t width, std::vector<double>& values) {
    MESHC_ASSERT(width > 0 && values.size() % width == 0);
    const std::size_t rows = values.size() / width;
    const std::size_t count = to_uint(sparse.at("count"));
    const Json& indices = sparse.at("indices");
    // Doubles, since a damaged file may give the indices any component type.
    const std::vector<double> changed_rows = read_rows(indices, to_uint(indices.at("componentType")), count, 1);
    const std::vector<double> changes = read_rows(sparse.at("values"), type, count, width);
    for (std::size_t change = 0; change < count; ++change) {
        const bool row_exists = changed_rows[change] >= 0 && changed_rows[change] < static_cast<double>(rows);
        if (!row_exists)
            fail_accessor("changes a row that it does not have");
        const auto row = static_cast<std::size_t>(changed_rows[change]);
        std::copy_n(&changes[change * width], width, &values[row * width]);
    }
}

Numbers Accessors::read(std::size_t index) {
    const Json& accessor = document_.at("accessors").at(index);
    const std::size_t width = width_of_type(accessor.at("type").get<std::string>());
    const std::size_t rows = to_uint(accessor.at("count"));
    const std::uint32_t type = to_uint(accessor.at("componentType"));
    limits::check_corners(static_cast<double>(rows), "an accessor");

    std::vector<double> values;
    if (accessor.contains("bufferView"))
        values = read_rows(accessor, type, rows, width);
    else
        values.assign(rows * width, 0);
    if (accessor.contains("sparse"))
        apply_sparse(accessor.at("sparse"), type, width, values);

    const bool is_normalized = accessor.value("normalized", false) && type != component_code::float32;
    if (is_normalized) {
        const double max_value = component_type_of(type).max_value;
        // The lowest signed integer is one step past -1.
        for (double& value : values)
            value = std::max(value / max_value, -1.0);
    }

    Numbers numbers{.width = width};
    numbers.values.reserve(values.size());
    for (const double value : values)
        numbers.values.push_back(static_cast<float>(value));
    return numbers;
}

std::size_t Accessors::add(const Numbers& numbers) {
    MESHC_ASSERT(numbers.width >= 1 && numbers.width <= type_names.size());
    const std::size_t size = numbers.values.size() * sizeof(float);
    const std::size_t buffer_index = document_.at("buffers").size(); // `finish` declares it.

    Json& views = document_.at("bufferViews");
    const std::size_t view_index = views.size();
    views.push_back({{"buffer", buffer_index}, {"byteOffset", added_.size()}, {"byteLength", size}});
    append(added_, ByteView(reinterpret_cast<const unsigned char*>(numbers.values.data()), size));

    Json& accessors = document_.at("accessors");
    accessors.push_back({{"bufferView", view_index},
                         {"componentType", component_code::float32},
                         {"count", numbers.rows()},
                         {"type", type_names[numbers.width - 1]}});
    return accessors.size() - 1;
}

FileContents Accessors::finish() {
    if (!added_.empty())
        document_.at("buffers").push_back({{"uri", added_name}, {"byteLength", added_.size()}});
    return to_contents(std::move(added_));
}

} // namespace meshc::assimp
