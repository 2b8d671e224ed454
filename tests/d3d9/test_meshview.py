"""meshview's command line and its errors."""

import unpacking
from d3d9 import wine
from d3d9.pack_builder import PackBuilder
from d3d9.view import SIZE, DrawingTest, drawn
from support import TESTDATA


class CommandLineTest(DrawingTest):
    def setUp(self):
        super().setUp()
        builder = PackBuilder()
        red = builder.material(diffuse=(1, 0, 0, 1))
        builder.part(red, positions=[(0, 1, 0), (1, 1, 0), (1, 0, 0), (0, 0, 0)])
        self.pack = builder.write(self.folder / "square.meshpack", (0, 0, 0), (1, 1, 0))

    def assert_fails(self, status, message, *arguments):
        result = wine.run("meshview.exe", "--screenshot", "shot.png", *arguments, cwd=self.folder)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(message, result.stderr)
        self.assertFalse((self.folder / "shot.png").exists())

    def test_japanese_paths(self):
        self.show(self.pack.rename(self.folder / "四角 表.meshpack"))
        self.assert_color((0.5, 0.5, 0), (255, 0, 0))
        wine.run("meshview.exe", "四角 表.meshpack", "--size", SIZE, "--screenshot", "絵.png", cwd=self.folder)
        self.assertEqual(wine.Picture(self.folder / "絵.png").rows, self.picture.rows)

    def test_compressed_pack(self):
        compressed = (TESTDATA / "packs/v1-compressed.meshpack").read_bytes()
        self.pack.write_bytes(unpacking.unpack(compressed))
        expected = self.show(self.pack)
        self.assertGreater(len(drawn(expected)), 500)
        self.pack.write_bytes(compressed)
        self.assertEqual(self.capture("meshview.exe", self.pack, "--size", SIZE, "--screenshot", "shot.png").rows, expected.rows)

        (self.folder / "shot.png").unlink()
        self.pack.write_bytes(compressed[:-1])
        self.assert_fails(1, "shorter than its header says", self.pack)

    def test_bad_packs(self):
        self.assert_fails(1, "無.meshpack: error: cannot open the file", "無.meshpack")
        self.assert_fails(1, "there is no level 1; the last is 0", self.pack, "--lod", 1)
        self.pack.write_bytes(self.pack.read_bytes()[:-1] + b"\xff")
        self.assert_fails(1, "checksum does not match", self.pack)

    def test_screenshot_that_cannot_be_written(self):
        self.assert_fails(1, "cannot write absent/shot.png", self.pack, "--screenshot", "absent/shot.png")

    def test_bad_usage(self):
        self.assert_fails(2, "give a pack")
        self.assert_fails(2, "--size takes a whole number from 1 to 8192, not '0'", self.pack, "--size", 0)
        self.assert_fails(2, "--lod needs a value", self.pack, "--lod")
        self.assert_fails(2, "there is no option --level", self.pack, "--level", 1)
