"""Input past each limit is refused by its own name, under caps on time and memory that the work itself would break."""

import os
import shutil
import struct
import subprocess
import zlib

import scenes
from cli.test_textures import dds_header, gradient, saved
from support import MESHC, MeshcTest, cube, mqo, mqo_object, square, zipped

CAPS = ["--memory-limit", 100, "--time-limit", 20]
HUGE = 2_000_000_000


def stating(archive, size):
    """The archive of one entry, with another unpacked size in both its headers."""
    changed = bytearray(archive)
    for place in (22, archive.rindex(b"PK\1\2") + 24):
        struct.pack_into("<I", changed, place, size)
    return bytes(changed)


def png_header(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">2I5B", side, side, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(99))) + chunk(b"IEND", b"")


class LimitTest(MeshcTest):
    def assert_refused(self, code, model, name="model.mqo"):
        self.assertRegex(self.refused(model, *CAPS, name=name), rf"^{name}(:\d+)?: error: .* \[{code}\]\n$")

    def test_huge_declared_counts(self):
        model = mqo(cube(), materials=['"m"'])
        for old, new, code in (
            ("vertex 8", f"vertex {HUGE}", "mqo-count"), ("face 6", f"face {HUGE}", "mqo-count"),
            ("vertex 8 {", f"BVertex {HUGE // 12} {{\nVector {HUGE // 12} [{HUGE // 12 * 12}]", "mqo-truncated"),
            ("4 V(0 1 3 2)", f"{HUGE} V(0 1 3 2)", "polygon-size"),
        ):  # fmt: skip
            with self.subTest(new):
                self.assert_refused(code, model.replace(old, new))

    def test_polygon_at_and_past_its_limit(self):
        def fan(corners):
            return mqo(mqo_object("o", [(at, at * at / corners, 0) for at in range(corners)], [range(corners)]))

        self.assertIn("0 failed", self.meshc("build", self.write("in/a.mqo", fan(65_535)).parent, *CAPS).stdout)
        self.assert_refused("polygon-size", fan(65_536))

    def test_file_past_2_gib(self):
        os.truncate(self.write("vast.mqo", mqo(cube())), 2**31 + 1)
        self.assertIn("[file-too-large]", self.meshc("build", "vast.mqo", *CAPS, status=1).stderr)

    def test_archive_that_unpacks_without_end(self):
        endless = zipped({"model.mqo": mqo(cube()).encode() + bytes(150_000_000)})
        self.assert_refused("bad-archive", stating(endless, 5000), "model.mqoz")
        self.assert_refused("file-too-large", stating(endless, 2**31 + 1), "model.mqoz")
        self.assert_refused("bad-archive", stating(zipped({"model.mqo": mqo(cube())}), HUGE), "model.mqoz")

    def test_deep_nesting(self):
        deep = 200_000
        self.assert_refused("too-deep", mqo("Future {\n" * deep + "}\n" * deep))
        self.assert_refused("too-deep", '{"asset": {"version": "2.0"}, "extras": ' + "[" * deep + "]" * deep + "}", "a.gltf")
        self.write("deep.toml", "lod = " + "[" * deep)
        self.assertIn("[bad-config]", self.refused(mqo(cube()), "--config", "deep.toml", status=2))
        self.write("model.mqx", "<a>" * deep + "</a>" * deep)
        self.assertEqual(self.build(mqo('IncludeXml "model.mqx"', cube()), *CAPS).levels[0].triangle_count, 12)

    def test_long_chain_of_objects(self):
        chain = [square(fields=f"depth {depth}") for depth in range(5000)]
        self.assertEqual(self.build(mqo(*chain), *CAPS).nodes[-1].parent, 4998)

    def test_modifiers_that_multiply_past_the_limit(self):
        line = mqo_object("o", [(1, 0, 0), (1, 1, 0)], [(0, 1)], f"lathe 3; lathe_seg {HUGE}")
        each_within_it = [cube(fields="patch 3; segment 10")] * 5
        for objects in ([cube(fields="patch 3; segment 12")], [cube(fields=f"patch 4; segment {HUGE}")], [line], each_within_it):
            self.assert_refused("too-many-corners", mqo(*objects))

    def test_huge_gltf_accessor(self):
        scene = scenes.Gltf()
        scene.json |= dict(meshes=[dict(primitives=[scene.primitive(COLOR_0=[(1, 0, 0)] * 8)])], nodes=[dict(mesh=0)])
        for count, code in ((HUGE, "too-many-corners"), (90_000_000, "bad-index")):
            scene.json["accessors"][0]["count"] = count
            self.assert_refused(code, scene.text(), "a.gltf")

    def test_huge_images(self):
        model = mqo(square("M(0)"), materials=['"m" tex("skin.png")'])
        for header in (png_header(16_385), dds_header(HUGE)):
            self.write("skin.png", header)
            self.assertRegex(self.refused(model, *CAPS), r"skin.png.*\[image-too-large\]")
        self.write("skin.png", dds_header(16_384))
        self.assertEqual(self.build(model, *CAPS).textures, [])
        self.assertRegex(self.messages, r"skin.png.*cut short.*\[bad-image\]")

    def test_coordinates_that_are_not_finite(self):
        for number in ("nan", "inf", "-1.#IND00", "1e39", "1e19"):
            self.assertRegex(self.refused(mqo(cube()).replace("\t1 1 1", f"\t1 {number} 1"), *CAPS), r"error: .*\[not-finite\]")

    def test_damaged_images_do_not_take_a_batch_down(self):
        kinds = ("PNG", "JPEG", "BMP", "TGA")
        for kind in kinds:
            whole = saved(gradient(16, 16), kind)
            for at in range(0, min(len(whole), 200), 8):
                self.write(f"in/{kind}{at}/skin.img", whole[:at] + b"\x7f\xff" + whole[at + 2 :])
                self.write(f"in/{kind}{at}/a.mqo", mqo(square("M(0)"), materials=['"m" tex("skin.img")']))
        self.write("in/zebra.mqo", mqo(cube()))
        done = self.meshc("build", "in", "-o", "out", *CAPS, status=None)
        self.assertIn("[bad-image]", done.stderr)
        self.assertIn("zebra.meshpack", self.files("out"))
        self.assertEqual(len(self.files("out")) + done.stderr.count(": error: "), len(self.files("in", "*.mqo")))

    def test_unreadable_input_and_unwritable_output(self):
        self.write("open.mqo", mqo(cube()))
        self.write("secret.mqo", mqo(cube())).chmod(0)
        (self.folder / "shut").mkdir(0o555)
        self.folder.chmod(0o777)
        program = shutil.copy(MESHC, self.folder)
        someone = dict(user=65534) if os.geteuid() == 0 else {}  # No permission stops root.
        for arguments, code in ((["secret.mqo"], "cannot-read"), (["open.mqo", "-o", "shut/"], "cannot-write")):
            done = subprocess.run([program, "build", *arguments], cwd=self.folder, capture_output=True, text=True, **someone)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, rf"error: .*Permission denied.*\[{code}\]")
