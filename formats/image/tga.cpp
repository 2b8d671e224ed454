#include "formats/image/tga.h"

#include "formats/image/decoding.h"

#include <fmt/format.h>

#include <algorithm>

namespace meshc {
namespace {

constexpr std::size_t tga_header_size = 18;

// Image types. The first three also come with `tga_runs_flag`.
constexpr unsigned tga_mapped = 1;
constexpr unsigned tga_true_color = 2;
constexpr unsigned tga_grey = 3;
constexpr unsigned tga_runs_flag = 8;
constexpr unsigned tga_huffman = 32;
constexpr unsigned tga_huffman_quadtree = 33;

/// What the extension area says of the fourth channel.
enum class TgaAlpha : std::uint8_t { unstated, unused, straight, premultiplied };

struct TgaHeader {
    unsigned id_size = 0;
    unsigned map_type = 0; ///< 1 if there is a palette, whether the texels use it or not.
    unsigned image_type = 0;
    unsigned first_index = 0;
    unsigned entry_count = 0;
    unsigned entry_bits = 0;
    Index width = 0;
    Index height = 0;
    unsigned bits = 0;
    unsigned alpha_bits = 0;
    bool is_right_to_left = false;
    bool is_top_down = false;
    unsigned interleave = 1; ///< The distance between rows that follow each other in the file.

    unsigned kind() const { return image_type & ~tga_runs_flag; }
    bool has_runs() const { return (image_type & tga_runs_flag) != 0; }
    bool has_huffman_codes() const { return image_type == tga_huffman || image_type == tga_huffman_quadtree; }
    std::size_t texel_size() const { return (bits + 7) / 8; }
    std::size_t entry_size() const { return (entry_bits + 7) / 8; }
};

TgaHeader read_tga_header(ImageBytes& bytes) {
    TgaHeader header;
    header.id_size = bytes.read<std::uint8_t>();
    header.map_type = bytes.read<std::uint8_t>();
    header.image_type = bytes.read<std::uint8_t>();
    header.first_index = bytes.read<std::uint16_t>();
    header.entry_count = bytes.read<std::uint16_t>();
    header.entry_bits = bytes.read<std::uint8_t>();
    bytes.take(4); // The image's place on a screen.
    header.width = bytes.read<std::uint16_t>();
    header.height = bytes.read<std::uint16_t>();
    header.bits = bytes.read<std::uint8_t>();

    constexpr unsigned alpha_bits_mask = 0x0F;
    constexpr unsigned right_to_left_flag = 0x10;
    constexpr unsigned top_down_flag = 0x20;
    constexpr unsigned interleave_shift = 6;
    const unsigned descriptor = bytes.read<std::uint8_t>();
    header.alpha_bits = descriptor & alpha_bits_mask;
    header.is_right_to_left = (descriptor & right_to_left_flag) != 0;
    header.is_top_down = (descriptor & top_down_flag) != 0;
    header.interleave = 1U << (descriptor >> interleave_shift);
    return header;
}

bool is_tga_depth(unsigned bits) {
    return bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

void check_tga_form(const TgaHeader& header) {
    constexpr unsigned max_interleave = 4;
    if (header.has_huffman_codes())
        reject_image("it is a TGA with Huffman codes, which meshc does not read; save it as PNG");
    if (header.interleave > max_interleave)
        reject_damaged_image("TGA", "its rows are interleaved in an unknown way");
    if (header.bits == 1 && header.image_type != tga_grey)
        reject_image("it is a 1-bit TGA with runs or colours, which meshc does not read; save it as PNG");
    if (header.kind() != tga_mapped)
        return;
    if (header.bits != 8 && header.bits != 16)
        reject_damaged_image("TGA", fmt::format("its palette indices have {} bits", header.bits));
    if (!is_tga_depth(header.entry_bits))
        reject_damaged_image("TGA", fmt::format("its palette entries have {} bits", header.entry_bits));
}

TgaAlpha read_tga_alpha_type(std::string_view file) {
    using namespace std::string_view_literals;
    constexpr std::string_view signature = "TRUEVISION-XFILE.\0"sv;
    constexpr std::size_t footer_size = 26;
    constexpr std::size_t extension_size = 495; // Its last byte is the attributes type.
    if (file.size() < tga_header_size + extension_size + footer_size || !file.ends_with(signature))
        return TgaAlpha::unstated;

    const std::size_t footer = file.size() - footer_size;
    const std::size_t extension = load_packed(&file[footer], 4);
    if (extension < tga_header_size || extension > footer - extension_size)
        return TgaAlpha::unstated;
    if (load_packed(&file[extension], 2) < extension_size)
        return TgaAlpha::unstated;

    // Type 2 is data of no stated meaning, to be kept. DirectXTex writes it for ordinary alpha.
    constexpr std::array types = {TgaAlpha::unused, TgaAlpha::unused, TgaAlpha::unstated, TgaAlpha::straight,
                                  TgaAlpha::premultiplied};
    const std::size_t type = load_packed(&file[extension + extension_size - 1], 1);
    return type < types.size() ? types[type] : TgaAlpha::unstated;
}

/// Of the texels, or of the palette's entries if the texels are indices.
ChannelMasks tga_masks(const TgaHeader& header, TgaAlpha alpha) {
    const unsigned bits = header.kind() == tga_mapped ? header.entry_bits : header.bits;
    const bool declares_alpha =
        header.alpha_bits > 0 || alpha == TgaAlpha::straight || alpha == TgaAlpha::premultiplied;
    switch (bits) {
    case 8: return l8_masks;
    case 15: return r5g5b5_masks;
    case 16:
        if (header.kind() == tga_grey)
            return a8l8_masks;
        return declares_alpha ? a1r5g5b5_masks : r5g5b5_masks;
    case 24: return r8g8b8_masks;
    default: return a8r8g8b8_masks; // Many programs write alpha here and still declare no alpha bits.
    }
}

/// Texels that are written out, or one texel that repeats. A packet may go on into the next row.
struct TgaPacket {
    std::size_t length = 0;
    std::string_view bytes{};
    std::size_t stride = 0; ///< 0 if the texel repeats.
};

/// Calls `visit` with each packet. An uncompressed image is one packet.
template <class Visit>
void for_each_tga_packet(const TgaHeader& header, ImageBytes bytes, const Visit& visit) {
    constexpr unsigned repeat_flag = 0x80;
    const std::size_t size = header.texel_size();
    std::size_t left = std::size_t{header.width} * header.height;
    while (left > 0) {
        TgaPacket packet{.length = left, .stride = size};
        if (header.has_runs()) {
            const unsigned code = bytes.read<std::uint8_t>();
            packet.length = std::min<std::size_t>((code & ~repeat_flag) + 1, left);
            packet.stride = (code & repeat_flag) != 0 ? 0 : size;
        }
        packet.bytes = bytes.take(packet.stride == 0 ? size : packet.length * size);
        visit(packet);
        left -= packet.length;
    }
}

/// In the file's order. `to_texel` takes the number that the file stores for a texel.
template <class ToTexel>
Image decode_tga_packets(const TgaHeader& header, ImageBytes bytes, const ToTexel& to_texel) {
    for_each_tga_packet(header, bytes, [](const TgaPacket&) {}); // Finds a short file before anything is allocated.
    Image image(header.width, header.height);
    Texel* next = image.texels.data();
    const std::size_t size = header.texel_size();
    for_each_tga_packet(header, bytes, [&](const TgaPacket& packet) {
        for (std::size_t step = 0; step < packet.length; ++step)
            *next++ = to_texel(load_packed(&packet.bytes[step * packet.stride], size));
    });
    return image;
}

Image decode_one_bit_tga(const TgaHeader& header, ImageBytes bytes) {
    const std::size_t pitch = (header.width + 7) / 8;
    const std::string_view rows = bytes.take(pitch * header.height);
    Image image(header.width, header.height);
    for (Index y = 0; y < image.height; ++y) {
        for (Index x = 0; x < image.width; ++x) {
            const std::uint8_t level = load_small_number(rows.substr(y * pitch), x, 1) != 0 ? 255 : 0;
            image.at(x, y) = {level, level, level, 255};
        }
    }
    return image;
}

/// In the file's order. `bytes` starts at the palette.
Image decode_tga_texels(const TgaHeader& header, TgaAlpha alpha, ImageBytes bytes) {
    const std::string_view entries = bytes.take(header.map_type != 0 ? header.entry_count * header.entry_size() : 0);
    if (header.bits == 1)
        return decode_one_bit_tga(header, bytes);
    const TexelUnpacker unpacker(tga_masks(header, alpha));
    if (header.kind() != tga_mapped)
        return decode_tga_packets(header, bytes, [&](std::uint32_t packed) { return unpacker.unpack(packed); });

    std::vector<Texel> palette;
    for (std::size_t at = 0; at < entries.size(); at += header.entry_size())
        palette.push_back(unpacker.unpack(load_packed(&entries[at], header.entry_size())));
    return decode_tga_packets(header, bytes, [&](std::uint32_t index) {
        if (index < header.first_index || index - header.first_index >= palette.size())
            reject_damaged_image("TGA", "a texel's colour is not in its palette");
        return palette[index - header.first_index];
    });
}

/// Puts the top left texel first.
Image arrange_tga_rows(const TgaHeader& header, const Image& stored) {
    Image image(stored.width, stored.height);
    const Texel* next = stored.texels.data();
    for (Index pass = 0; pass < header.interleave; ++pass) {
        for (Index row = pass; row < image.height; row += header.interleave) {
            Texel* const out = &image.at(0, header.is_top_down ? row : image.height - 1 - row);
            if (header.is_right_to_left)
                std::reverse_copy(next, next + image.width, out);
            else
                std::copy_n(next, image.width, out);
            next += image.width;
        }
    }
    return image;
}

} // namespace

bool is_tga(std::string_view file) {
    if (file.size() < tga_header_size)
        return false;
    ImageBytes bytes(file);
    const TgaHeader header = read_tga_header(bytes);
    if (header.map_type > 1 || !(header.bits == 1 || is_tga_depth(header.bits)))
        return false;
    if (header.kind() == tga_mapped || header.has_huffman_codes())
        return header.map_type == 1;
    return header.kind() == tga_true_color || header.kind() == tga_grey;
}

DecodedImage decode_tga(std::string_view file) {
    ImageBytes bytes(file);
    const TgaHeader header = read_tga_header(bytes);
    check_tga_form(header);
    check_image_size(header.width, header.height);
    bytes.take(header.id_size);

    const TgaAlpha alpha = read_tga_alpha_type(file);
    DecodedImage decoded{.image = arrange_tga_rows(header, decode_tga_texels(header, alpha, bytes))};
    ignore_unused_alpha(decoded.image);
    if (alpha == TgaAlpha::premultiplied)
        undo_premultiplied_alpha(decoded.image);
    if (alpha == TgaAlpha::unused && !has_uniform_alpha(decoded.image, 255)) {
        make_opaque(decoded.image);
        if (header.alpha_bits > 0)
            add_caveat(decoded, "whose TGA extension area says that its fourth channel is not alpha; it is opaque");
    }
    return decoded;
}

} // namespace meshc
