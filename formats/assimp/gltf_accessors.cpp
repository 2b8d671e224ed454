#include "formats/assimp/gltf_accessors.h"

#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"
#include "formats/support/text.h"

#include <cstring>

namespace meshc::assimp {
namespace {

[[noreturn]] void fail_accessor(std::string_view fault) {
    throw Error("bad-index", fmt::format("an accessor {}; the file is damaged, so export it again", fault));
}

struct ComponentType {
    std::size_t size;
    double most; ///< What stands for 1 where it is normalised.
    double (*read)(const char* bytes);
};

template <class Number>
constexpr ComponentType component_type{
    sizeof(Number), std::is_integral_v<Number> ? std::numeric_limits<Number>::max() : 1, [](const char* bytes) {
        Number number;
        std::memcpy(&number, bytes, sizeof number);
        return static_cast<double>(number);
    }};

ComponentType component_type_of(std::uint32_t code) {
    switch (code) {
    case 5120: return component_type<std::int8_t>;
    case 5121: return component_type<std::uint8_t>;
    case 5122: return component_type<std::int16_t>;
    case 5123: return component_type<std::uint16_t>;
    case 5125: return component_type<std::uint32_t>;
    case Accessors::float_type: return component_type<float>;
    default: fail_accessor("has an unknown component type");
    }
}

const std::array<std::string, 4> type_names = {"SCALAR", "VEC2", "VEC3", "VEC4"};

Bytes from_base64(std::string_view text) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    Bytes bytes;
    std::size_t bits = 0, held = 0;
    for (const char digit : text.substr(0, text.find('='))) {
        bits = bits << 6 | (digits.find(digit) & 63);
        if ((held += 6) >= 8)
            bytes.push_back(static_cast<unsigned char>(bits >> (held -= 8)));
    }
    return bytes;
}

} // namespace

std::string_view Accessors::buffer(std::size_t number) {
    const Json& declared = document_.at("buffers").at(number);
    if (!declared.contains("uri"))
        return own_buffer_;
    if (!buffers_.contains(number)) {
        const std::string_view uri = declared.at("uri").get_ref<const std::string&>();
        if (uri.starts_with("data:"))
            buffers_[number] = to_contents(from_base64(uri.substr(uri.find(',') + 1)));
        else if (const std::optional<SideFiles::Found> found = side_files_.open(percent_decoded(uri)))
            buffers_[number] = found->contents;
        else
            throw Error("missing-buffer", fmt::format("cannot find \"{}\"; put it beside the model", uri));
    }
    return buffers_[number].bytes;
}

std::vector<double> Accessors::read_rows(const Json& place, std::uint32_t type, std::size_t rows, std::size_t width) {
    const ComponentType component = component_type_of(type);
    const Json& view = document_.at("bufferViews").at(whole(place.at("bufferView")));
    const std::string_view bytes = buffer(whole(view.at("buffer")));
    const std::uint64_t row_size = width * component.size,
                        stride = std::max<std::uint64_t>(whole_or(view, "byteStride", 0), row_size),
                        start = std::uint64_t{whole_or(view, "byteOffset", 0)} + whole_or(place, "byteOffset", 0);
    if (rows > bytes.size() || (rows > 0 && start + (rows - 1) * stride + row_size > bytes.size()))
        fail_accessor("reaches past the end of its buffer");
    std::vector<double> values(rows * width);
    for (std::size_t at = 0; at < values.size(); ++at)
        values[at] = component.read(&bytes[start + at / width * stride + at % width * component.size]);
    return values;
}

Numbers Accessors::read(std::size_t number) {
    const Json& accessor = document_.at("accessors").at(number);
    const auto name = std::find(type_names.begin(), type_names.end(), accessor.at("type").get<std::string>());
    if (name == type_names.end())
        fail_accessor("holds matrices where vectors belong");
    const std::size_t width = static_cast<std::size_t>(name - type_names.begin()) + 1,
                      rows = whole(accessor.at("count"));
    const std::uint32_t type = whole(accessor.at("componentType"));
    limits::check_corners(static_cast<double>(rows), "an accessor");
    std::vector<double> values =
        accessor.contains("bufferView") ? read_rows(accessor, type, rows, width) : std::vector<double>(rows * width);
    if (const auto sparse = accessor.find("sparse"); sparse != accessor.end()) {
        const Json& indices = sparse->at("indices");
        const std::vector<double> places = read_rows(indices, whole(indices.at("componentType")),
                                                     whole(sparse->at("count")), 1),
                                  changes = read_rows(sparse->at("values"), type, places.size(), width);
        for (std::size_t at = 0; at < places.size(); ++at) {
            if (!(places[at] >= 0 && places[at] < static_cast<double>(rows)))
                fail_accessor("changes a row that it does not have");
            std::copy_n(&changes[at * width], width, &values[static_cast<std::size_t>(places[at]) * width]);
        }
    }

    const double most = accessor.value("normalized", false) ? component_type_of(type).most : 1;
    Numbers numbers{width};
    numbers.values.reserve(values.size());
    for (const double value : values)
        numbers.values.push_back(static_cast<float>(most > 1 ? std::max(value / most, -1.0) : value));
    return numbers;
}

std::size_t Accessors::add(const Numbers& numbers) {
    const std::size_t size = numbers.values.size() * sizeof(float), view = document_.at("bufferViews").size();
    const Json added_view = {
        {"buffer", document_.at("buffers").size()}, {"byteOffset", added_.size()}, {"byteLength", size}};
    document_.at("bufferViews").push_back(added_view);
    document_.at("accessors")
        .push_back({{"bufferView", view},
                    {"componentType", float_type},
                    {"count", numbers.rows()},
                    {"type", type_names[numbers.width - 1]}});
    append(added_, ByteView(reinterpret_cast<const unsigned char*>(numbers.values.data()), size));
    return document_.at("accessors").size() - 1;
}

FileContents Accessors::finish() {
    if (!added_.empty())
        document_.at("buffers").push_back({{"uri", added_name}, {"byteLength", added_.size()}});
    return to_contents(std::move(added_));
}

} // namespace meshc::assimp
