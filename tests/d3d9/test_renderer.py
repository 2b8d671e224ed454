"""The runtime's shaders, instancing, levels and caps, and that meshview and `meshc preview` agree."""

import math
import os
import struct
import subprocess

import packfile
from d3d9 import wine
from d3d9.pack_builder import xxh64
from d3d9.view import BACKGROUND, SIZE, Camera, DrawingTest, drawn
from PIL import Image, ImageDraw, ImageGrab
from support import TESTDATA, MeshcTest, ball, cube, mqo, mqo_object

MATERIALS = ['"skin" tex("skin.png") spc(0.4) power(9)', '"net" tex("net.png") dbls(1)', '"glass" col(0 0.5 1 0.5)', '"paint" vcol(1) shader(1)']
PAINT = "M(3) COL(4278190335 4278255360 4294901760 4294967295)"


class SceneTest(DrawingTest, MeshcTest):
    """A ball of textured, masked and blended bands, and a painted cube."""

    def setUp(self):
        super().setUp()
        Image.merge("RGB", [Image.linear_gradient("L").rotate(turn) for turn in (0, 90, 180)]).save(self.folder / "skin.png")
        net = Image.new("RGBA", (64, 64), "orange")
        for left in range(0, 64, 16):
            ImageDraw.Draw(net).rectangle((left, 0, left + 6, 64), (0, 0, 0, 0))
        net.save(self.folder / "net.png")
        bands = ball(material=lambda ring, step: (0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 0, 0)[ring])
        self.model = mqo(bands, cube(size=0.3, at=(1, 0.8, 0.6), each=PAINT), materials=MATERIALS)

    def pack(self, *options, model=None):
        self.build(model or self.model, *options)
        return self.folder / "out.meshpack"

    def preview(self, pack, *options):
        self.meshc("preview", pack, "-o", "preview.png", "--size", SIZE, *options)
        return wine.Picture(self.folder / "preview.png")

    def host(self, pack, *settings):
        """The picture; leaves the counts in `calls`, `changes` and `level`."""
        picture = self.capture("embedding_host.exe", pack, "shot.png", SIZE, *settings)
        self.calls, self.changes, self.level = map(int, self.printed.split())
        return picture

    def agreement(self, first, second, tolerance=8):
        """Over the pixels that either covers, the share whose channels are all within the tolerance."""
        covered = drawn(first) | drawn(second)
        self.assertGreater(len(covered), 300)
        return sum(max(abs(a - b) for a, b in zip(first[place], second[place])) <= tolerance for place in covered) / len(covered)

    def assert_agree(self, first, second, least=0.95, note=""):
        self.assertGreaterEqual(self.agreement(first, second), least, note)


class PreviewTest(SceneTest):
    def test_each_preset_primitive_and_kind_of_level(self):
        wide = "texcoord0=uv1+uv0:float16_4 pad:8 position:float4 | color:ubyte4n normal3:short4"
        for options in (
            *(["--layout", layout] for layout in ("fixed", "tangent", "compact", wide)), ["--primitive", "strip"], ["--no-index"],
            ["--layout", "compact", "--right-handed", "--flip-v", "--flip-winding"], ["--textures", "external"],
            *(["--lod", "0.4", "--lod-kind", kind] for kind in ("index", "vertex", "rebuilt")),
        ):  # fmt: skip
            pack, level = self.pack(*options), ["--lod", int("--lod" in options)]
            self.assert_agree(self.show(pack, *level), self.preview(pack, *level), note=options)
        pack = self.pack(model=TESTDATA / "locomotive.mqo")
        self.assert_agree(self.show(pack), self.preview(pack))

    def test_lines_and_points(self):
        points = [(math.sin(at * 1.1) * at, math.cos(at * 1.7) * at, math.sin(at) * 99) for at in range(500)]
        for faces in ([(at, at + 1) for at in range(480, 499)], [(at,) for at in range(500)]):
            pack = self.pack("--keep-lines", model=mqo(mqo_object("o", points, faces)))
            self.assert_agree(self.show(pack), self.preview(pack))

    def test_a_wrong_offset_or_winding_fails_the_comparison(self):
        path = self.pack()
        good, expected = path.read_bytes(), self.preview(path)
        sections = {tag: offset for tag, _, offset, _, _ in struct.iter_unpack("<4s4I", good[32 : 32 + 20 * good[24]])}
        for field, value in ((sections[b"MODL"] + 4, 2), (sections[b"STRM"] + 4, 12)):
            bad = bytearray(good)
            struct.pack_into("<I", bad, field, value)
            struct.pack_into("<I", bad, sections[b"VBUF"] + 4, packfile.read(path).vertex_buffers[0].size + 12)
            struct.pack_into("<Q", bad, 16, xxh64(bad[24:]))
            self.assertLess(self.agreement(self.show(self.write("bad.meshpack", bad)), expected), 0.7)


class RendererTest(SceneTest):
    def test_shaders_light_as_fixed_function_does(self):
        for settings in ([], ["lamps=1"], ["ex=1"]):
            fixed = self.host(self.pack(), *settings)
            shaded = self.host(self.pack("--layout", "position:float4 normal:float4 color:float4 texcoord:float2"), *settings)
            self.assertGreaterEqual(self.agreement(fixed, shaded, 3), 0.995, settings)

    def test_shaders_add_no_fog_of_their_own(self):
        pack = self.pack("--layout", "compact")
        self.assertEqual(self.host(pack, "fog=1").rows, self.host(pack).rows)

    def test_instancing_takes_one_call_a_part_and_draws_what_a_loop_does(self):
        opaque = self.model.replace("col(0 0.5 1 0.5)", "")
        parts = 7  # Three bands and the cube. The net is split by class, and each half has two sides.
        for options, calls in (([], 2 * parts), (["--no-index"], 9 * parts)):
            pack = self.pack(*options, model=opaque)
            looped = self.host(pack, "instances=9", "mirrored=1", "shaders=2")
            self.assertEqual(self.calls, 9 * parts)
            self.assert_agree(self.host(pack, "instances=9", "mirrored=1"), looped, 0.99)
            self.assertEqual(self.calls, calls)

    def test_repeated_binds_are_skipped(self):
        changes = []
        for count in (1, 50):
            self.host(self.pack(model=mqo(cube())), f"instances={count}", "shaders=0")
            changes.append((self.calls, self.changes))
        self.assertEqual(changes, [(1, changes[0][1]), (50, changes[0][1])])

    def test_geomorph_and_fade_lead_to_the_next_level(self):
        pack = self.pack("--lod", "0.1", "--geomorph", "--lod-kind", "vertex", model=mqo(ball(), materials=['"m"']))
        fine, coarse = self.host(pack), self.host(pack, "level=1")
        self.assertLess(self.agreement(fine, coarse), 0.9)
        self.assert_agree(self.host(pack, "blend=1"), coarse, 0.99)
        self.assertTrue(len(drawn(coarse)) + 200 < len(drawn(self.host(pack, "blend=0.5"))) < len(drawn(fine)) - 200)
        self.assert_agree(self.host(pack, "blend=1", "instances=4"), self.host(pack, "level=1", "instances=4"), 0.99)
        for settings in (["fade=1"], ["shaders=0"]):
            faded = self.host(pack, "blend=0.75", *settings)
            for place in drawn(fine) - drawn(coarse):
                self.assertLess(math.dist(faded[place], [(a + b) / 2 for a, b in zip(fine[place], BACKGROUND)]), 3)

    def test_level_is_picked_by_its_error_in_pixels(self):
        path = self.pack("--lod", "0.3,0.05", model=mqo(ball(), materials=['"m"']))
        pack = packfile.read(path)
        bounds = pack.models[0].bounds
        pixels = pack.levels[1].error * SIZE * 2 / (3 * math.dist(Camera(bounds).eye, bounds.center) - bounds.radius)
        for tolerance, level in ((0.98 * pixels, 0), (1.02 * pixels, 1), (99, 2)):
            self.host(path, "distance=3", f"tolerance={tolerance}")
            self.assertEqual(self.level, level)

    def test_moving_a_node_takes_its_children_along(self):
        def model(lift):
            frame = mqo_object("frame", [(-4, -4, 0), (4, 4, 0), (4, 3.9, 0)], [(0, 1, 2)])
            return mqo(cube("a", at=(-2, lift, 0), fields="rotation 0 0 40"), cube("b", at=(2, lift, 0), fields="depth 1"), frame)

        self.assert_agree(self.host(self.pack(model=model(0)), "lift=2"), self.host(self.pack(model=model(2))), 0.99)

    def test_color_variant_with_and_without_shaders(self):
        self.write("blue.mqo", self.model.replace(PAINT, f"M(3) COL({'4294901760 ' * 4})"))
        for layout in ("fixed", "compact"):
            pack = self.pack("--colors", "blue.mqo", "--layout", layout)
            self.assert_agree(self.host(pack, "variant=0"), self.preview(pack, "--variant", "blue"))
            self.assertGreater(list(self.picture.pixels().values()).count((0, 0, 255)), 500)

    def test_own_states_and_own_vertices(self):
        picture = self.host(self.pack(model=mqo(cube())), "own=1", "distance=1.5")
        self.assertEqual(picture[SIZE // 2, SIZE // 2], (255, 0, 255))
        green = [place for place, color in picture.pixels().items() if math.dist(color, (26, 157, 35)) < 3]
        counts = [sum(x // 16 == cell for x, _ in green) for cell in range(6)]
        self.assert_near(counts[:4] + counts[5:], [4, 20, 30, 55, 100], 1)
        self.assertGreater(counts[4], 40)  # The strip's two triangles overlap, and are greener there.

    def test_weak_caps_get_the_option_to_rebuild_with(self):
        self.write("blue.mqo", self.model)
        for options, setting, expected in (
            (["--layout", "compact"], "types=0", "--layout fixed"), (["--layout", "compact"], "shaders=1", "--layout fixed"),
            (["--colors", "blue.mqo"], "streams=1", "--colors"), (["--index", "32"], "index=65535", "--profile portable"),
            ([], "primitives=20", "--profile portable"), ([], "texture=128", "--max-texture-size"),
        ):  # fmt: skip
            result = wine.run("embedding_host.exe", self.pack(*options), "shot.png", 8, setting, cwd=self.folder)
            self.assertEqual((result.returncode, expected in result.stderr), (1, True), result.stderr)


class ViewerTest(SceneTest):
    def test_keys(self):
        self.write("blue.mqo", self.model.replace(PAINT, f"M(3) COL({'4294901760 ' * 4})"))
        pack = self.pack("--lod", "0.2", "--colors", "blue.mqo")
        shots = {keys: self.show(pack, "--keys", keys) for keys in ("h", "w", "n", "b", "p", "l", "v", "f", "-", ">", ">-r")}
        colors = {keys: set(picture.pixels().values()) for keys, picture in shots.items()}
        self.assertEqual([(0, 255, 255) in colors["n"], (255, 255, 0) in colors["b"], (0, 255, 255) in colors["h"]], [True, True, False])
        for keys in ("w", "p", "-"):
            self.assertLess(len(drawn(shots[keys])), 0.8 * len(drawn(shots["h"])), keys)
        self.assert_agree(shots["l"], self.preview(pack, "--lod", 1))
        self.assert_agree(shots["v"], self.preview(pack, "--variant", "blue"))
        self.assertEqual(shots[">-r"].rows, shots["h"].rows)
        self.assertLess(max(self.agreement(shots[keys], shots["h"]) for keys in ">f"), 0.5)

    def test_window_shows_text_and_reloads(self):
        def build(color, seconds):
            """The packs have one size, and are saved within one second."""
            self.build(mqo(cube(each="M(0)"), materials=[f'"m" shader(1) col({color} 1)']))
            os.utime(self.folder / "out.meshpack", (1e9 + seconds,) * 2)
            os.replace(self.folder / "out.meshpack", self.folder / "shown.meshpack")

        def count(color):
            return list(ImageGrab.grab(xdisplay=wine.environment()["DISPLAY"]).getdata()).count(color)

        build("1 0 0", 0.25)
        viewer = self.enterContext(subprocess.Popen(["wine", wine.BIN / "meshview.exe", "shown.meshpack", "--size", "400"], cwd=self.folder, env=wine.environment()))
        self.addCleanup(viewer.kill)
        self.wait_until(lambda: count((255, 0, 0)) > 9000)
        self.assertGreater(count((127, 0, 0)), 1000)  # The cube, seen through the panel.
        build("0 1 0", 0.5)
        self.wait_until(lambda: count((0, 255, 0)) > 9000)
