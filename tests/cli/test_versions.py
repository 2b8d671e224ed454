"""Packs of each released format version must open, whole, for ever. The files in testdata/packs are never rebuilt."""

import struct

import packfile
import unpacking
from d3d9.pack_builder import pack_file
from support import TESTDATA, MeshcTest

COMPRESSED = TESTDATA / "packs/v1-compressed.meshpack"
PACKS = sorted(set((TESTDATA / "packs").glob("v1-*.meshpack")) - {COMPRESSED})
CANNOT_GROW = (b"STRS", b"DATA", b"ELEM")


def sections_of(file):
    """(tag, flags, records) for each section."""
    table = file[32 : 32 + 20 * struct.unpack_from("<I", file, 24)[0]]
    for tag, flags, start, size, count in struct.iter_unpack("<4s4I", table):
        yield tag, flags, [file[start + at * size :][:size] for at in range(count)]


def from_the_future(file, flags):
    """The same pack as version 1.7 might write it: with longer records, and a new section that has these flags."""
    sections = [(b"NEWS", flags, [b"12345678"])]
    for tag, own_flags, records in sections_of(file):
        sections += [(tag, own_flags, records if tag in CANNOT_GROW else [record + b"\xff" * 8 for record in records])] * bool(records)
    return pack_file([(tag, own_flags, len(records[0]), b"".join(records)) for tag, own_flags, records in sections], 7)


class VersionTest(MeshcTest):
    def test_kept_packs_use_every_section(self):
        used = {tag.decode() for path in PACKS for tag, _, records in sections_of(path.read_bytes()) if records}
        self.assertEqual(used, {*packfile.SECTIONS, "STRS", "DATA"})

    def test_kept_compressed_pack_uses_every_codec(self):
        self.assertEqual({piece.codec for piece in unpacking.pieces_of(COMPRESSED.read_bytes())}, {unpacking.BYTES, *unpacking.DECODERS})

    def test_kept_packs_open_and_mean_what_they_meant(self):
        for path in (*PACKS, COMPRESSED):
            self.assertEqual(self.meshc("dump", path).stdout, path.with_suffix(".txt").read_text(encoding="utf-8"), path.name)

    def test_later_minor_version_opens(self):
        for path in PACKS:
            self.write("later.meshpack", from_the_future(path.read_bytes(), 0))
            self.assertEqual(self.info("later.meshpack")["format"], "1.7")
            self.assertEqual(self.meshc("diff", path, "later.meshpack", "--tolerance", 0).stdout, "")
            for pack, picture in ((path, "now.png"), ("later.meshpack", "later.png")):
                self.meshc("preview", pack, "-o", picture, "--size", 64)
            self.assertEqual((self.folder / "now.png").read_bytes(), (self.folder / "later.png").read_bytes())

    def test_unknown_required_section_is_refused_by_name(self):
        self.write("later.meshpack", from_the_future(PACKS[0].read_bytes(), 1))
        self.assertRegex(self.meshc("verify", "later.meshpack", status=1).stderr, r"NEWS.*\[pack-too-new\]")
