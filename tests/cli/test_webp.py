"""WebP textures. Pillow makes the images."""

import io
import random
import struct

from cli.test_textures import BLENDED, MASKED, OPAQUE, gradient, mips_of, textured, worst_difference
from PIL import Image
from support import MeshcTest


def webp(image, **options):
    memory = io.BytesIO()
    image.save(memory, "WEBP", **options)
    return memory.getvalue()


def with_alpha(image, alpha_of_column):
    alpha = Image.new("L", image.size)
    alpha.putdata([alpha_of_column(x) for _ in range(image.height) for x in range(image.width)])
    return Image.merge("RGBA", (*image.split(), alpha))


def riff(chunks):
    return b"RIFF" + struct.pack("<I", 4 + len(chunks)) + b"WEBP" + chunks


class WebpTest(MeshcTest):
    def pack_of(self, file):
        self.write("skin.img", file)
        return self.build(textured('tex("skin.img")'))

    def assert_left_out(self, file, cause):
        self.assertEqual(self.pack_of(file).textures, [])
        self.assertRegex(self.messages, rf'^model.mqo: warning: material "m0" uses "skin.img".*{cause}')

    def test_lossless_texels_are_exact(self):
        noise = Image.frombytes("RGB", (32, 8), random.Random(1).randbytes(32 * 8 * 3))
        for image in (noise, with_alpha(noise, lambda x: 9 + 7 * x)):
            self.assertEqual(worst_difference(mips_of(self.pack_of(webp(image, lossless=True)))[0], image), 0)
            self.assertEqual(self.messages, "")

    def test_lossy_texels_are_close_and_their_alpha_is_exact(self):
        for image in (gradient(64, 32), with_alpha(gradient(64, 32), lambda x: 3 + 4 * x)):
            texels = mips_of(self.pack_of(webp(image, quality=95)))[0]
            self.assertLessEqual(worst_difference(texels, image), 12)
            self.assertEqual(texels.getchannel("A").tobytes(), image.convert("RGBA").getchannel("A").tobytes())

    def test_alpha_decides_the_blending(self):
        for alpha_of_column, blend in ((lambda x: 255, OPAQUE), (lambda x: 255 * (x < 8), MASKED), (lambda x: 100, BLENDED)):
            pack = self.pack_of(webp(with_alpha(gradient(16, 16), alpha_of_column), lossless=True))
            self.assertEqual(pack.materials[0].blend, blend)

    def test_an_alpha_of_zero_everywhere_is_clear(self):
        pack = self.pack_of(webp(Image.new("RGBA", (4, 4)), lossless=True))
        self.assertEqual(mips_of(pack)[0].getchannel("A").getextrema(), (0, 0))

    def test_bytes_after_the_image_are_ignored(self):
        file = webp(gradient(16, 16))
        self.assertEqual(self.pack_of(file + b"\r\n").checksum, self.pack_of(file).checksum)

    def test_no_truncation_passes_for_a_whole_image(self):
        sizes = 0
        for kind, file in enumerate((webp(gradient(8, 8)), webp(with_alpha(gradient(8, 8), lambda x: 30 * x), lossless=True))):
            for size in range(len(file)):
                self.write(f"{kind}-{size}.webp", file[:size])
                sizes += 1
        pack = self.build(textured(*(f'tex("{name}")' for name in self.files(".", "*.webp"))))
        self.assertGreater(sizes, 100)
        self.assertEqual(pack.textures, [])
        self.assert_left_out(file[:-1], r"cut short.*\[bad-image\]")

    def test_causes_are_named(self):
        frames = webp(gradient(8, 8), save_all=True, append_images=[Image.new("RGB", (8, 8))])
        self.assert_left_out(frames, r"animated WebP.*\[bad-image\]")
        self.assert_left_out(riff(b"VP8 " + struct.pack("<I", 20) + bytes(20)), r"damaged WebP.*\[bad-image\]")
        self.assert_left_out(b"RIFF\0\0\0\0WAVE" + bytes(40), r"not a PNG, .*WebP.*\[bad-image\]")

    def test_size_past_the_limit_is_refused_by_its_header(self):
        sides_less_one = (20_000 - 1).to_bytes(3, "little") * 2
        self.write("skin.img", riff(b"VP8X" + struct.pack("<II", 10, 0) + sides_less_one))
        self.assertRegex(self.refused(textured('tex("skin.img")')), r"20000 by 20000.*\[image-too-large\]")

    def test_exports_hold_it_as_png(self):
        image = gradient(16, 16)
        self.pack_of(webp(image, lossless=True))
        self.meshc("export", "out.meshpack", "-o", "out.obj")
        self.meshc("export", "out.meshpack", "-o", "out.glb")
        glb = (self.folder / "out.glb").read_bytes()
        for png in ((self.folder / "out-0.png").read_bytes(), glb[glb.index(b"\x89PNG") :]):
            self.assertEqual(worst_difference(Image.open(io.BytesIO(png), formats=["PNG"]), image), 0)
