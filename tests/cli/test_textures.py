"""Finding, encoding and classing textures. Pillow makes the images, and decodes the DXT."""

import io
import json
import random
import struct

import packfile
from PIL import Image, ImageDraw
from support import MeshcTest, mqo, square, zipped

OPAQUE, MASKED, BLENDED = range(3)
A8R8G8B8, X8R8G8B8, DXT1, DXT5 = 21, 22, 0x31545844, 0x35545844


def saved(image, kind="PNG"):
    memory = io.BytesIO()
    image.save(memory, kind)
    return memory.getvalue()


def dds_header(side):
    """Of a square DXT1 image with no mips."""
    return b"DDS " + struct.pack("<7I44x2I4s40x", 124, 0x1007, side, side, 0, 0, 0, 32, 4, b"DXT1")


def textured(*fields):
    objects = [square(f"M({number}) UV(0 1 0 0 1 0 1 1)") for number in range(len(fields))]
    return mqo(*objects, materials=[f'"m{number}" {field}' for number, field in enumerate(fields)])


def mips_of(pack, number=0):
    texture, mips = pack.textures[number], []
    data = pack.contents(texture)
    for mip in range(texture.mip_count):
        size = max(texture.width >> mip, 1), max(texture.height >> mip, 1)
        if texture.format in (DXT1, DXT5):
            mips.append(Image.frombytes("RGBA", size, data, "bcn", 1 if texture.format == DXT1 else 3))
            data = data[(size[0] + 3) // 4 * ((size[1] + 3) // 4) * (8 if texture.format == DXT1 else 16) :]
        else:
            mips.append(Image.frombytes("RGBA", size, data, "raw", "BGRA"))
            data = data[4 * size[0] * size[1] :]
    return mips


def gradient(width, height):
    image = Image.new("RGB", (width, height))
    image.putdata([(255 * x // width, 255 * y // height, 40) for y in range(height) for x in range(width)])
    return image


def worst_difference(a, b):
    return max(abs(x - y) for x, y in zip(a.convert("RGBA").tobytes(), b.convert("RGBA").tobytes()))


def without_clear_colors(image):
    """With black in the texels that are too clear to see, where meshc puts their neighbours' colour."""
    image = image.convert("RGBA")
    image.putdata([texel if texel[3] > 8 else (0, 0, 0, texel[3]) for texel in image.getdata()])
    return image


RED = saved(Image.new("RGB", (4, 4), (255, 0, 0)))


class FindingTest(MeshcTest):
    def test_paths_as_real_files_write_them(self):
        for written, stored, name in (
            ("img\\Skin.PNG", "art/IMG/skin.png", "IMG/skin.png"),
            ("..\\共有 files\\ソ.png", "共有 files/ソ.png", "../共有 files/ソ.png"),
            ("C:\\Users\\someone\\maps\\wood.png", "art/maps/wood.png", "maps/wood.png"),
            ("\\\\server\\share\\iron.png", "art/iron.png", "iron.png"),
            ("D:\\x\\far.png", "library/far.png", "far.png"),
            ("moved/away.png", "art/away.png", "away.png"),
        ):
            self.write(stored, RED)
            model = textured(f'tex("{written}")').replace("utf8", "932").encode("cp932")
            pack = self.build(model, "--texture-path", "library", name="art/model.mqo")
            self.assertEqual((self.messages, pack.textures[0].name), ("", name))

    def test_absolute_path_is_never_opened_as_written(self):
        path = self.write("elsewhere/a.png", RED)
        for mode, names in (("embed", []), ("names", ["a.png"])):
            pack = self.build(textured(f'tex("{path}")'), "--textures", mode, name="art/model.mqo")
            self.assertEqual([texture.name for texture in pack.textures], names)
            self.assertRegex(self.messages, r'^art/model.mqo: warning: material "m0" uses "a.png".*\[missing-texture\]')

    def test_inside_an_archive(self):
        archive = zipped({"doc/a.mqo": textured('tex("C:\\old\\maps\\A.png")'), "doc/Maps/a.png": RED})
        self.assertEqual(mips_of(self.build(archive, name="model.mqoz"))[0].getpixel((0, 0)), (255, 0, 0, 255))

    def test_damaged_image_is_a_warning(self):
        for kind in ("PNG", "JPEG", "BMP", "TGA", "DDS"):
            self.write("a.img", saved(gradient(64, 64), kind)[:-150])
            self.assertEqual(self.build(textured('tex("a.img")')).textures, [], kind)
            self.assertRegex(self.messages, r'^model.mqo: warning: material "m0" uses "a.img".*\[bad-image\]')

    def test_each_texture_is_stored_once(self):
        self.write("a.png", RED)
        self.write("copy.bmp", saved(Image.open(io.BytesIO(RED)), "BMP"))
        pack = self.build(textured('tex("a.png")', 'tex(".\\A.PNG")', 'tex("copy.bmp")'))
        self.assertEqual((len(pack.textures), [slot.texture for slot in pack.slots]), (1, [0, 0, 0]))

    def test_external_files_are_shared_and_reported(self):
        self.write("in/a.png", saved(gradient(256, 256)))
        self.write("in/one.mqo", textured('tex("a.png")'))
        self.write("in/sub/two.mqo", textured('tex("../a.png")'))
        command = ["build", "in", "-o", "out", "--textures", "external", "--texture-output", "dds", "--report", "r.json"]
        self.meshc(*command)
        (name,) = self.files("dds", "*")
        texture = packfile.read(self.folder / "out/sub/two.meshpack").textures[0]
        self.assertEqual((texture.name, texture.storage, texture.size), (name, 1, 0))
        self.assertLess(worst_difference(Image.open(self.folder / "dds" / name), gradient(256, 256)), 12)
        self.assertIn("dds/" + name, json.loads((self.folder / "r.json").read_text())["files"][0]["written"])
        (self.folder / "dds" / name).unlink()
        self.assertIn("2 built", self.meshc(*command).stdout)

    def test_texture_that_appears_in_another_case_is_noticed(self):
        self.write("in/a.mqo", textured('tex("maps/a.png")'))
        self.meshc("build", "in")
        self.write("in/MAPS/A.png", RED)
        self.assertIn("1 built", self.meshc("build", "in", "--depfile", "d").stdout)
        self.assertIn("in/MAPS/A.png", (self.folder / "d").read_text())


class EncodingTest(MeshcTest):
    def pack_of(self, image, *options, kind="PNG"):
        self.write("a.img", saved(image, kind))
        return self.build(textured('tex("a.img")'), *options)

    def test_each_kind_of_file_comes_out_the_right_way_up(self):
        for kind, tolerance in (("PNG", 0), ("BMP", 0), ("TGA", 0), ("DDS", 0), ("JPEG", 16)):
            self.assertLessEqual(worst_difference(mips_of(self.pack_of(gradient(64, 32), kind=kind))[0], gradient(64, 32)), tolerance, kind)

    def test_formats_and_sizes(self):
        for mode, size, option, expected in (
            ("RGB", (128, 128), "auto", (X8R8G8B8, 128, 128, 8)), ("RGBA", (100, 3), "auto", (A8R8G8B8, 128, 4, 8)),
            ("RGB", (260, 200), "auto", (DXT1, 256, 256, 9)), ("RGBA", (256, 1), "auto", (DXT5, 256, 4, 9)),
            ("RGB", (256, 256), "32bit", (X8R8G8B8, 256, 256, 9)), ("RGB", (2, 2), "dxt5", (DXT5, 4, 4, 3)),
        ):  # fmt: skip
            pack = self.pack_of(Image.new(mode, size, (255, 130, 0, 102)), "--texture-format", option)
            self.assertEqual(pack.textures[0][3:7], expected)
            for mip in mips_of(pack):
                self.assertLess(worst_difference(mip, Image.new(mode, mip.size, (255, 130, 0, 102))), 3)
        self.assertEqual(self.pack_of(gradient(256, 64), "--max-texture-size", 100).textures[0][4:6], (64, 64))

    def test_mips_mix_light_and_not_bytes(self):
        checks = Image.new("L", (2, 2))
        checks.putdata([0, 255, 255, 0])
        self.assertEqual(mips_of(self.pack_of(checks))[1].getpixel((0, 0)), (188, 188, 188, 255))

    def test_cut_out_keeps_its_coverage_and_its_color(self):
        leaves, place = Image.new("RGBA", (128, 128), (255, 0, 255, 0)), random.Random(1)
        for _ in range(330):
            x, y = place.randrange(128), place.randrange(128)
            ImageDraw.Draw(leaves).ellipse((x, y, x + 3, y + 3), (0, 200, 0, 255))
        for option in ("auto", "dxt1"):
            mips = mips_of(self.pack_of(leaves, "--texture-format", option))[:5]
            kept = [[texel for texel in mip.getdata() if texel[3] >= 128] for mip in mips]
            shares = [len(texels) / (mip.width * mip.height) for texels, mip in zip(kept, mips)]
            self.assert_near(shares, [shares[0]] * 5, 0.04)
            self.assertLess(max(texel[0] for texels in kept for texel in texels), 30)

    def test_dxt_file_keeps_its_blocks(self):
        blocks = random.Random(2).randbytes(8 * 4 * 4)
        header = dds_header(16)
        self.write("a.dds", header + blocks)
        pack = self.build(textured('tex("a.dds")'))
        self.assertEqual((pack.contents(pack.textures[0])[:128], pack.textures[0].mip_count), (blocks, 5))
        for four_cc in (b"DXT1", b"DXT3", b"DXT5"):
            path = self.write("a.dds", header.replace(b"DXT1", four_cc) + blocks * 2)
            decoded = mips_of(self.build(textured('tex("a.dds") col(1 1 1 0.5)'), "--texture-format", "32bit"))[0]
            self.assertLessEqual(worst_difference(without_clear_colors(decoded), without_clear_colors(Image.open(path))), 1, four_cc)

    def test_aplane_becomes_alpha(self):
        self.write("red.png", RED)
        self.write("grey.bmp", saved(Image.new("L", (8, 8), 90), "BMP"))
        pack = self.build(textured('tex("red.png") aplane("grey.bmp")', 'aplane("grey.bmp")'))
        self.assertEqual([mips_of(pack, number)[0].getpixel((7, 7)) for number in (0, 1)], [(255, 0, 0, 90), (255, 255, 255, 90)])
        self.assertEqual([slot.role for slot in pack.slots], [0, 0])

    def test_materials_are_classed_and_drawn_in_that_order(self):
        soft = Image.new("RGBA", (256, 256))
        ImageDraw.Draw(soft).ellipse((9, 9, 240, 240), "white")
        self.write("cut.png", saved(soft.resize((64, 64), Image.BOX)))
        ImageDraw.Draw(soft).rectangle((90, 90, 140, 140), (255, 255, 255, 99))
        self.write("pane.png", saved(soft))
        self.write("solid.tga", saved(Image.new("RGBA", (4, 4), (9, 9, 9, 0)), "TGA"))
        fields = ['tex("pane.png")', 'tex("cut.png")', 'tex("solid.tga")', 'tex("cut.png") col(1 1 1 0.5)', "vcol(1)", "vcol(0)"]
        pack = self.build(textured(*fields).replace("UV(", "COL(255 255 255 255) UV("))
        self.assertEqual([material.blend for material in pack.materials], [BLENDED, MASKED, OPAQUE, BLENDED, BLENDED, OPAQUE])
        self.assertEqual([part.material for part in pack.parts], [2, 5, 1, 0, 3, 4])
