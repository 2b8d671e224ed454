#include "formats/image/unknown_image.h"

#include "formats/image/decoding.h"
#include "formats/support/signature.h"

#include <fmt/format.h>

namespace meshc {
namespace {

using namespace std::string_view_literals;

struct OtherImageFormat {
    std::string_view signature;
    std::string_view description;
    std::size_t offset = 0;
};

constexpr auto other_image_formats = std::to_array<OtherImageFormat>({
    {"GIF87a", "a GIF image"},
    {"GIF89a", "a GIF image"},
    {"II*\0"sv, "a TIFF image"},
    {"MM\0*"sv, "a TIFF image"},
    {"II+\0"sv, "a TIFF image"},
    {"MM\0+"sv, "a TIFF image"},
    {"II\xBC", "a JPEG XR image"},
    {"8BPS", "a Photoshop (PSD) document"},
    {"gimp xcf", "a GIMP (XCF) document"},
    {"PDN3", "a Paint.NET document"},
    {"\xABKTX", "a KTX texture"},
    {"PVR\x03", "a PVR texture"},
    {"VTF\0"sv, "a Valve (VTF) texture"},
    {"\x13\xAB\xA1\x5C", "an ASTC texture"},
    {"\x76\x2F\x31\x01", "an OpenEXR image"},
    {"#?RADIANCE", "a Radiance HDR image"},
    {"#?RGBE", "a Radiance HDR image"},
    {"jP  \r\n", "a JPEG 2000 image", 4},
    {"\xFF\x4F\xFF\x51", "a JPEG 2000 image"},
    {"JXL \r\n", "a JPEG XL image", 4},
    {"\xFF\x0A", "a JPEG XL image"},
    {"ftypavi", "an AVIF image", 4},
    {"ftyphei", "a HEIF image", 4},
    {"ftypmif1", "a HEIF or AVIF image", 4},
    {"qoif", "a QOI image"},
    {"\x01\xDA", "an SGI image"},
    {"\x0A\x05\x01", "a PCX image"},
    {"\0\0\1\0"sv, "a Windows icon"},
    {"BA(\0"sv, "an OS/2 bitmap array"},
    {"<svg", "an SVG drawing"},
    {"%PDF", "a PDF document"},
});

/// "P", a letter or digit for the kind, and white space.
bool is_netpbm(std::string_view file) {
    if (file.size() < 3 || file[0] != 'P')
        return false;
    const bool has_kind = "1234567Ff"sv.find(file[1]) != std::string_view::npos;
    return has_kind && " \t\r\n"sv.find(file[2]) != std::string_view::npos;
}

/// Empty if it is not known.
std::string_view describe_other_image(std::string_view file) {
    for (const OtherImageFormat& format : other_image_formats)
        if (file.size() > format.offset && file.substr(format.offset).starts_with(format.signature))
            return format.description;
    return is_netpbm(file) ? "a Netpbm (PPM, PGM, PBM or PFM) image" : "";
}

} // namespace

void reject_unknown_image(std::string_view file) {
    if (file.empty())
        reject_image("it is an empty file");
    if (const std::string_view description = describe_other_image(file); !description.empty())
        reject_image(fmt::format("it is {}, which meshc does not read; save it as PNG", description));
    if (const Signature* signature = find_signature(file)) {
        // A signature is also found after white space or a byte order mark, which no image may have.
        if (signature->description.ends_with(" image"))
            reject_image(fmt::format("it is {} whose first bytes are damaged", signature->description));
        reject_image(fmt::format("it is not an image, but {}", signature->description));
    }
    reject_image("it is damaged, or is not a PNG, JPEG, WebP, BMP, TGA or DDS image");
}

} // namespace meshc
