// stb decodes the texels. It checks no CRC, and reads unset memory for a colour that the palette lacks, so it is given
// a copy of the file that holds only checked chunks.
#include "formats/image/png.h"

#include "formats/image/decoding.h"
#include "formats/image/stb.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <limits>

namespace meshc {
namespace {

constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";
constexpr std::size_t png_entry_size = 3;
constexpr std::size_t png_max_entries = 256;

enum class PngColor : std::uint8_t { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

struct PngHeader {
    Index width = 0;
    Index height = 0;
    unsigned depth = 0;
    PngColor color = PngColor::grey;
};

/// The contents of the chunks that matter.
struct PngChunks {
    std::string_view header;
    std::string_view palette;
    std::string_view transparency;
    std::vector<std::string_view> texels;
    std::size_t texels_size = 0;
    bool is_animated = false;
};

/// 0 for an unknown colour type.
unsigned png_channel_count(PngColor color) {
    switch (color) {
    case PngColor::grey:
    case PngColor::palette: return 1;
    case PngColor::grey_alpha: return 2;
    case PngColor::rgb: return 3;
    case PngColor::rgba: return 4;
    }
    return 0;
}

PngHeader read_png_header(std::string_view chunk) {
    constexpr std::size_t header_size = 13;
    if (chunk.size() != header_size)
        reject_damaged_image("PNG", "it has no valid IHDR chunk");
    ImageBytes bytes(chunk, std::endian::big);
    PngHeader header;
    header.width = bytes.read<std::uint32_t>();
    header.height = bytes.read<std::uint32_t>();
    header.depth = bytes.read<std::uint8_t>();
    header.color = bytes.read<PngColor>();

    const unsigned channel_count = png_channel_count(header.color);
    const unsigned min_depth = channel_count == 1 ? 1 : 8;
    const unsigned max_depth = header.color == PngColor::palette ? 8 : 16;
    const bool is_valid_depth =
        std::has_single_bit(header.depth) && header.depth >= min_depth && header.depth <= max_depth;
    if (channel_count == 0 || !is_valid_depth)
        reject_damaged_image("PNG", "its colour type and bit depth are not valid");
    check_image_size(header.width, header.height);
    return header;
}

/// The CRC covers the chunk's type and contents.
void check_png_crc(std::string_view type, std::string_view contents, std::uint32_t stated) {
    MESHC_ASSERT(contents.data() == type.data() + type.size());
    if (crc32_z(0, reinterpret_cast<const Bytef*>(type.data()), type.size() + contents.size()) != stated)
        reject_damaged_image("PNG", fmt::format("the checksum of its {} chunk is wrong", type));
}

/// A reader may skip a chunk that it does not know only if the name starts with a small letter.
void check_unknown_png_chunk(std::string_view type) {
    const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    for (const char letter : type)
        if (!is_capital(letter) && !(letter >= 'a' && letter <= 'z'))
            reject_damaged_image("PNG", "a chunk has no valid name");
    if (type == "CgBI")
        reject_image("it is in Apple's CgBI variant of PNG, which meshc does not read; save it as a standard PNG");
    if (is_capital(type[0]))
        reject_image(fmt::format("it is a PNG that needs the unknown chunk {}; save it again", type));
}

PngChunks read_png_chunks(std::string_view file) {
    ImageBytes bytes(file, std::endian::big);
    if (bytes.take(png_signature.size()) != png_signature)
        reject_damaged_image("PNG", "its line ends were changed, as if it were text");

    PngChunks chunks;
    while (true) {
        const auto size = bytes.read<std::uint32_t>();
        const std::string_view type = bytes.take(4);
        const std::string_view contents = bytes.take(size);
        const auto crc = bytes.read<std::uint32_t>();
        if (type == "IEND")
            return chunks;
        if (type == "IHDR") {
            chunks.header = contents;
        } else if (type == "PLTE") {
            chunks.palette = contents;
        } else if (type == "tRNS") {
            chunks.transparency = contents;
        } else if (type == "IDAT") {
            chunks.texels.push_back(contents);
            chunks.texels_size += contents.size();
        } else {
            check_unknown_png_chunk(type);
            if (type == "acTL" && contents.size() >= 4)
                chunks.is_animated = ImageBytes(contents, std::endian::big).read<std::uint32_t>() > 1;
            continue;
        }
        check_png_crc(type, contents, crc);
    }
}

/// Refuses a file that cannot hold its texels, before any memory is allocated for them.
void check_png_size(const PngHeader& header, const PngChunks& chunks) {
    constexpr std::uint64_t max_deflate_ratio = 1032;
    const std::uint64_t bits =
        std::uint64_t{header.width} * header.height * header.depth * png_channel_count(header.color);
    if (bits / 8 >= max_deflate_ratio * chunks.texels_size)
        reject_short_image();

    // stb counts bytes in an int, and holds four channels of the file's depth and a filter byte for each row.
    const std::uint64_t working_size = (std::uint64_t{header.width} * header.depth / 2 + 1) * header.height;
    if (working_size > static_cast<std::uint64_t>(std::numeric_limits<int>::max()))
        reject_image("it is too large for a PNG with 16 bits per channel; save it with 8");
}

/// A colour that a palette of fewer than 256 entries does not have: the first shade of red that none of them uses.
Texel color_outside_palette(std::string_view palette) {
    std::array<bool, png_max_entries> is_used{};
    for (std::size_t at = 0; at < palette.size(); at += png_entry_size)
        is_used[static_cast<std::uint8_t>(palette[at])] = true;
    const auto red = std::find(is_used.begin(), is_used.end(), false) - is_used.begin();
    return {static_cast<std::uint8_t>(red), 0, 0, 255};
}

/// The part of the tRNS chunk that means something. Some programs write more.
std::string_view usable_png_transparency(const PngHeader& header, const PngChunks& chunks) {
    if (header.color == PngColor::palette)
        return chunks.transparency.substr(0, chunks.palette.size() / png_entry_size);
    if (header.color == PngColor::grey_alpha || header.color == PngColor::rgba || chunks.transparency.empty())
        return {};
    if (chunks.transparency.size() != 2 * std::size_t{png_channel_count(header.color)})
        reject_damaged_image("PNG", "its tRNS chunk has the wrong size");
    return chunks.transparency;
}

/// The CRC is left as 0, since stb does not read it.
void append_png_chunk(std::string_view type, std::span<const std::string_view> pieces, std::string& file) {
    std::size_t size = 0;
    for (const std::string_view piece : pieces)
        size += piece.size();
    for (int shift = 24; shift >= 0; shift -= 8)
        file += static_cast<char>(size >> shift);
    file += type;
    for (const std::string_view piece : pieces)
        file += piece;
    file.append(4, '\0');
}

Image decode_png_chunks(const PngHeader& header, const PngChunks& chunks, std::string_view palette) {
    constexpr std::size_t room_for_other_chunks = 2048;
    std::string file(png_signature);
    file.reserve(chunks.texels_size + room_for_other_chunks);
    append_png_chunk("IHDR", {&chunks.header, 1}, file);
    if (!palette.empty())
        append_png_chunk("PLTE", {&palette, 1}, file);
    if (const std::string_view transparency = usable_png_transparency(header, chunks); !transparency.empty())
        append_png_chunk("tRNS", {&transparency, 1}, file);
    append_png_chunk("IDAT", chunks.texels, file);
    append_png_chunk("IEND", {}, file);
    return decode_with_stb(file, std::size_t{header.width} * header.height);
}

/// A short palette is filled up with a colour that it lacks, so that an index past its end can be seen in the result.
Image decode_png_with_palette(const PngHeader& header, const PngChunks& chunks) {
    const std::size_t entry_count = chunks.palette.size() / png_entry_size;
    if (entry_count == 0 || entry_count > png_max_entries || chunks.palette.size() % png_entry_size != 0)
        reject_damaged_image("PNG", "it has no valid palette");
    if (entry_count >= std::size_t{1} << header.depth)
        return decode_png_chunks(header, chunks, chunks.palette);

    const Texel marker = color_outside_palette(chunks.palette);
    std::string palette(chunks.palette);
    for (std::size_t entry = entry_count; entry < png_max_entries; ++entry)
        palette.append(marker.begin(), marker.begin() + png_entry_size);
    Image image = decode_png_chunks(header, chunks, palette);
    for (const Texel& texel : image.texels)
        if (texel[0] == marker[0])
            reject_damaged_image("PNG", "a texel's colour is not in its palette");
    return image;
}

} // namespace

bool is_png(std::string_view file) {
    return file.starts_with(png_signature.substr(0, 4));
}

DecodedImage decode_png(std::string_view file) {
    const PngChunks chunks = read_png_chunks(file);
    const PngHeader header = read_png_header(chunks.header);
    check_png_size(header, chunks);

    DecodedImage decoded;
    if (header.color == PngColor::palette)
        decoded.image = decode_png_with_palette(header, chunks);
    else
        decoded.image = decode_png_chunks(header, chunks, {});
    if (chunks.is_animated)
        add_caveat(decoded, "which is an animated PNG; only its still image is used");
    return decoded;
}

} // namespace meshc
