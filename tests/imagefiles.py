"""Writers for the forms of BMP, TGA, DDS, PNG and JPEG that Pillow does not write. They follow the specifications.

A picture is a list of rows, from the top. Each row is a list of the numbers that the file stores for its texels.
"""

import itertools
import struct
import zlib


def packed(row, bits):
    """Small numbers fill a byte from its high bits, and large ones are little-endian."""
    if bits > 8:
        return b"".join(number.to_bytes((bits + 7) // 8, "little") for number in row)
    digits = "".join(f"{number:0{bits}b}" for number in row)
    return bits_to_bytes(digits, "0")


def bits_to_bytes(digits, padding):
    digits += padding * (-len(digits) % 8)
    return bytes(int(digits[at : at + 8], 2) for at in range(0, len(digits), 8))


def padded(data, multiple):
    return data + b"\xee" * (-len(data) % multiple)


def bmp(rows, bits, header=40, compression=0, palette=(), masks=(), top_down=False, gap=0, data=None, count=None):
    """`data` replaces the texels, and `count` the stated size of the palette."""
    width, height = len(rows[0]), len(rows)
    if data is None:
        data = b"".join(padded(packed(row, bits), 4) for row in (rows if top_down else rows[::-1]))
    if header == 12:
        info = struct.pack("<I4H", header, width, height, 1, bits)
    else:
        count = len(palette) if count is None else count
        fields = (header, width, -height if top_down else height, 1, bits, compression, len(data), count)
        info = struct.pack("<I2i2H2I8xI4x", *fields)[:header]
        info = (info + struct.pack(f"<{len(masks)}I", *masks)).ljust(header, b"\0")
    entries = b"".join(bytes(color[2::-1]) + bytes(header != 12) for color in palette)
    start = info + entries + b"\xdd" * gap
    return b"BM" + struct.pack("<I4xI", 14 + len(start) + len(data), 14 + len(start)) + start + data


def bmp_runs(rows, bits, random):
    """RLE4, RLE8 or RLE24, with a random choice between repeated and written-out runs."""
    data = b""
    for row in rows[::-1]:
        while row:
            length = random.randint(1, len(row))
            if length >= 3 and random.random() < 0.5:
                data += bytes((0, length)) + padded(packed(row[:length], bits), 2)
            else:
                pattern = row[: 2 if bits == 4 else 1]
                length = len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], zip(row, itertools.cycle(pattern)))))
                data += bytes((length,)) + packed(pattern, bits)
            row = row[length:]
        data += b"\0\0"
    return data[:-1] + b"\1"


def tga_packets(numbers, bits):
    """They take no notice of where a row ends."""
    data = b""
    while numbers:
        repeats = len(list(next(itertools.groupby(numbers[:128]))[1]))
        length = repeats if repeats > 1 else min(len(numbers), 5)
        code, texels = (127 + length, numbers[:1]) if repeats > 1 else (length - 1, numbers[:length])
        data += bytes((code,)) + packed(texels, bits)
        numbers = numbers[length:]
    return data


def tga(rows, kind, bits, descriptor=0, palette=(), entry_bits=0, first=0, identifier=b"", attributes=None):
    """`attributes` is the attributes type of an extension area."""
    fields = (len(identifier), bool(palette), kind, first, len(palette), entry_bits, len(rows[0]), len(rows), bits, descriptor)
    rows = rows if descriptor & 0x20 else rows[::-1]
    rows = [row[::-1] for row in rows] if descriptor & 0x10 else rows
    step = 1 << (descriptor >> 6)
    numbers = [number for start in range(step) for row in rows[start::step] for number in row]
    file = struct.pack("<3B2HB4x2H2B", *fields) + identifier + packed(palette, entry_bits)
    file += tga_packets(numbers, bits) if kind & 8 else packed(numbers, bits)
    if attributes is None:
        return file
    return file + struct.pack("<H492xB2I", 495, attributes, len(file), 0) + b"TRUEVISION-XFILE.\0"


def dds(size, data, flags=4, code=0, bits=0, masks=(0, 0, 0, 0), pitch=0, mips=0, dxgi=None, alpha_mode=0, caps2=0, depth=0):
    """`code` is a FourCC or a D3DFORMAT. `dxgi` adds a DX10 header."""
    code = b"DX10" if dxgi else code
    code = int.from_bytes(code, "little") if isinstance(code, bytes) else code
    header = struct.pack("<7I44x", 124, 0x1007 | (8 if pitch else 0), size[1], size[0], pitch, depth, mips)
    header += struct.pack("<10I12x", 32, flags, code, bits, *masks, 0x1000, caps2)
    return b"DDS " + header + (struct.pack("<5I", dxgi, 3, 0, 1, alpha_mode) if dxgi else b"") + data


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_filtered(lines, texel_size):
    """Each line takes the next of the five filters."""
    data = bytearray()
    for number, line in enumerate(lines):
        above = lines[number - 1] if number else bytes(len(line))
        kind = (number + len(line)) % 5
        data.append(kind)
        for byte, left, up, corner in zip(line, bytes(texel_size) + line, above, bytes(texel_size) + above):
            paeth = min((left, up, corner), key=lambda near, aim=left + up - corner: abs(aim - near))
            data.append((byte - (0, left, up, (left + up) // 2, paeth)[kind]) % 256)
    return bytes(data)


# The first column and row of each pass, and its steps.
ADAM7 = ((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2))


def png(rows, color, depth, interlaced=False, chunks=b"", spare=b""):
    """Each texel is a tuple of channels. `chunks` go before the texels, and `spare` is compressed after them."""
    data = b""
    for x, y, x_step, y_step in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        lines = ["".join(f"{value:0{depth}b}" for texel in row[x::x_step] for value in texel) for row in rows[y::y_step]]
        data += png_filtered([bits_to_bytes(line, "0") for line in lines if line], max(1, len(rows[0][0]) * depth // 8))
    data = zlib.compress(data + spare)
    header = png_chunk(b"IHDR", struct.pack(">2I5B", len(rows[0]), len(rows), depth, color, 0, 0, interlaced))
    texels = b"".join(png_chunk(b"IDAT", piece) for piece in (data[:7], b"", data[7:]))
    return b"\x89PNG\r\n\x1a\n" + header + chunks + texels + png_chunk(b"IEND", b"")


def jpeg_segment(marker, data):
    return struct.pack(">2BH", 0xFF, marker, len(data) + 2) + data


def jpeg_scan(units, restart):
    """Each unit is a list of (channel, level) for its flat blocks. A DC code is its size in 4 bits, and "0" ends a block."""
    data, interval = b"", restart or len(units)
    for number, first in enumerate(range(0, len(units), interval)):
        digits, last = "", {}
        for channel, level in itertools.chain(*units[first : first + interval]):
            difference = level - last.get(channel, 128)
            last[channel] = level
            size = abs(difference).bit_length()
            value = difference if difference > 0 else difference + (1 << size) - 1
            digits += f"{size:04b}" + (f"{value:0{size}b}" if size else "") + "0"
        data += bytes((0xFF, 0xD0 + (number - 1) % 8)) if number else b""
        data += bits_to_bytes(digits, "1").replace(b"\xff", b"\xff\0")
    return data


def jpeg(size, sampling, level, restart=0, interleaved=True, adobe=None):
    """`sampling` has (across, down) for each channel. Each block is flat, at `level(channel, column, row)`."""
    across, down = (max(factors) for factors in zip(*sampling))
    channels = range(len(sampling))
    file = b"\xff\xd8" + (b"" if adobe is None else jpeg_segment(0xEE, b"Adobe\0d\0\0\0\0" + bytes((adobe,))))
    file += jpeg_segment(0xDB, b"\0" + b"\x08" * 64)
    components = b"".join(bytes((channel + 1, 16 * h + v, 0)) for channel, (h, v) in enumerate(sampling))
    file += jpeg_segment(0xC0, struct.pack(">B2HB", 8, size[1], size[0], len(sampling)) + components)
    file += jpeg_segment(0xC4, b"\0\0\0\0\x0c" + bytes(12) + bytes(range(12)) + b"\x10\x01" + bytes(16))
    file += jpeg_segment(0xDD, struct.pack(">H", restart))

    def grid(columns, rows):
        return [(x, y) for y in range(rows) for x in range(columns)]

    def blocks(channel, x, y):
        h, v = sampling[channel]
        return [(channel, level(channel, x * h + dx, y * v + dy)) for dx, dy in grid(h, v)]

    def cover(h, v):
        return grid(-(-size[0] * h // (8 * across)), -(-size[1] * v // (8 * down)))

    for members in [channels] if interleaved else [[channel] for channel in channels]:
        if len(members) > 1:
            units = [[block for channel in members for block in blocks(channel, *at)] for at in cover(1, 1)]
        else:
            units = [[(members[0], level(members[0], *at))] for at in cover(*sampling[members[0]])]
        selectors = b"".join(bytes((channel + 1, 0)) for channel in members)
        file += jpeg_segment(0xDA, bytes((len(members),)) + selectors + b"\0\x3f\0") + jpeg_scan(units, restart)
    return file + b"\xff\xd9"
