"""Compiling each image once for a batch, and not again when only a model changes."""

import re
import shutil

import numpy as np
import packfile
from cli.test_blending import quads
from cli.test_texture_quality import confetti, painted
from cli.test_textures import DXT1, X8R8G8B8, saved, textured
from PIL import Image
from support import MeshcTest, mqo

CACHE = "out/.meshc-cache-textures"


class TextureCacheTest(MeshcTest):
    def setUp(self):
        super().setUp()
        for number in range(12):
            self.write(f"in/m{number:02}.mqo", textured(f'tex("{"ab"[number // 6]}.png")'))
        self.paint("in/a.png", painted(256))
        self.paint("in/b.png", painted(512))

    def paint(self, name, texels):
        self.write(name, saved(Image.fromarray(texels)))

    def work(self, *arguments):
        """How many images a build decodes, and how many textures it encodes."""
        done = self.meshc("build", *(arguments or ("in", "-o", "out")), "--timings")
        self.messages = done.stderr
        counts = re.search(r"(\d+) images? decoded, (\d+) textures? encoded", done.stdout)
        return tuple(map(int, counts.groups())) if counts else (0, 0)

    def assert_as_if_alone(self, name):
        self.meshc("build", f"in/{name}.mqo", "-o", "alone.meshpack")
        self.assertEqual((self.folder / f"out/{name}.meshpack").read_bytes(), (self.folder / "alone.meshpack").read_bytes())

    def test_once_whichever_workers_need_it_and_whatever_its_name(self):
        self.write("in/sub/other.mqo", textured('tex("copy.png")'))
        shutil.copy(self.folder / "in/b.png", self.folder / "in/sub/copy.png")
        for jobs in (1, 5):
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            self.assertEqual(self.work("in", "-o", "out", "--jobs", jobs), (2, 2))
            self.assertEqual(len(self.files("out")), 13)
        for name in ("m00", "m11", "sub/other"):
            self.assert_as_if_alone(name)

    def test_once_for_a_bundle_and_not_again(self):
        command = ("in", "--bundle", "-o", "out/all.meshpack", "--jobs", 3)
        self.assertEqual(self.work(*command), (2, 2))
        self.write("in/m03.mqo", textured('tex("a.png") col(1 0 0 1)'))
        self.assertEqual(self.work(*command), (0, 0))
        self.assertEqual(packfile.read(self.folder / "out/all.meshpack").materials[1].diffuse[1], 0)

    def test_only_what_changed_is_compiled_again(self):
        self.work()
        self.write("in/m03.mqo", mqo(quads((0, 0, 40, 60)), materials=['"paint" tex("a.png")']))
        self.assertEqual(self.work(), (0, 0))
        self.assert_as_if_alone("m03")

        file_count = len(self.files(CACHE, "*"))
        self.paint("in/a.png", painted(256)[::-1])
        self.assertEqual(self.work(), (1, 1))
        self.assert_as_if_alone("m03")
        self.assertEqual(self.work("in", "-o", "out", "--max-texture-size", 256), (1, 1))
        self.assertEqual(len(self.files(CACHE, "*")), file_count, "what no pack uses is removed")

    def test_each_model_gets_the_format_that_it_would_alone(self):
        texels = painted(256)
        texels[:, 128:] = confetti(256)[:, 128:]
        self.paint("in/a.png", texels)
        for number in range(6):
            left = 128 * (number % 2)
            self.write(f"in/m{number:02}.mqo", mqo(quads((left, 0, left + 128, 256), side=256), materials=['"p" tex("a.png")']))
        self.assertEqual(self.work()[1], 3)
        formats = [packfile.read(self.folder / f"out/m{number:02}.meshpack").textures[0].format for number in range(6)]
        self.assertEqual(formats, [DXT1, X8R8G8B8] * 3)

    def test_damaged_or_unwritable_cache_only_costs_time(self):
        self.work()
        random = np.random.default_rng(6)
        for damage in (lambda data: data[: len(data) // 2], lambda data: data[:99] + random.bytes(9) + data[108:], lambda data: b""):
            for path in (self.folder / CACHE).iterdir():
                path.write_bytes(damage(path.read_bytes()))
            (self.folder / "out/.meshc-cache").unlink()
            self.assertEqual(self.work(), (2, 2))
            self.assert_as_if_alone("m11")
        shutil.rmtree(self.folder / "out")
        self.write(CACHE, "a file in the folder's place")
        self.work()
        self.assert_as_if_alone("m11")

    def test_build_that_keeps_no_cache_leaves_only_its_packs(self):
        before = self.files(".", "*")
        self.assertEqual(self.work("in/m00.mqo"), (1, 1))
        self.assertEqual(self.work("in/m00.mqo", "in/m01.mqo", "in/m02.mqo"), (1, 1))
        self.assertEqual(self.files(".", "*"), sorted(before + [f"in/m0{number}.meshpack" for number in range(3)]))
        self.assertEqual(list(self.folder.rglob(".*")), [])

    def test_note_gives_the_bytes_that_external_textures_would_save(self):
        def total(folder):
            return sum((self.folder / folder / name).stat().st_size for name in self.files(folder, "[!.]*.*"))

        for _ in ("built", "up to date"):
            self.work()
            note = re.search(r'note: 6 packs embed "b.png"; --textures external .* ([\d,]+) bytes.*\[repeated-textures\]', self.messages)
            self.assertTrue(note, self.messages)
        self.work("in", "-o", "shared", "--textures", "external")
        self.assertEqual(self.messages, "")
        self.assertAlmostEqual(int(note[1].replace(",", "")), total("out") - total("shared"), delta=1000)
