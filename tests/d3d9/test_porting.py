"""The helpers for games that come from D3DX: StateGuard, draw_subset and TextureCache."""

import json
import struct

import packfile
import scenes
import xfile as x
from d3d9 import wine
from d3d9.pack_builder import PackBuilder, xxh64
from PIL import Image
from support import MeshcTest, cube, mqo

# The host's colour for each subset, its picture's scale, and the brightness of its sun on a face that looks along -Z.
SUBSET_COLORS = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (0, 1, 1), (1, 0, 1)]
SIDE, PIXELS_PER_UNIT, SUNLIT = 96, 8, 191
SQUARE = [(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 0, 0)]  # Clockwise from -Z.
TOWARD_CAMERA = (0, 0, -1)


def expected_picture(rectangles, brightness=SUNLIT):
    """The pixels that are not black. A rectangle is (subset, left, bottom, right, top) in model space."""
    pixels = {}
    for column in range(SIDE):
        for row in range(SIDE):
            # The host's world matrix takes (x, y) to (1 - y, x).
            model_x = (SIDE / 2 - row - 0.5) / PIXELS_PER_UNIT
            model_y = 1 - (column + 0.5 - SIDE / 2) / PIXELS_PER_UNIT
            for subset, left, bottom, right, top in rectangles:
                if left < model_x < right and bottom < model_y < top:
                    pixels[column, row] = tuple(brightness * channel for channel in SUBSET_COLORS[subset])
    return pixels


class PortingTest(MeshcTest):
    def host(self, *actions):
        """The report of each action of porting_host, all in one run."""
        done = wine.run("porting_host.exe", *scenes.flat(actions), cwd=self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def compile(self, source, output, *options):
        self.meshc("build", source, "-o", output, *options)
        return packfile.read(self.folder / output)

    def assert_reports(self, report, **expected):
        self.assertEqual({key: report[key] for key in expected}, expected)


class StateGuardTest(PortingTest):
    def test_it_restores_every_state_on_ordinary_and_pure_devices(self):
        """The host itself fails if the guard allocates, makes a call that a pure device refuses, or blocks Reset."""
        Image.new("RGBA", (4, 4), (255, 0, 0, 128)).save(self.folder / "glass.png")
        self.write("box.mqo", mqo(cube(each="M(0) UV(0 0 0 1 1 1 1 0)"), materials=['"glass" tex("glass.png") spc(1)']))
        self.compile("box.mqo", "fixed.meshpack")
        self.compile("box.mqo", "compact.meshpack", "--layout", "compact")
        reports = self.host(("guard", "fixed.meshpack", "pure"), ("guard", "compact.meshpack", "ordinary"))
        expected = {
            "left by drawing": "",
            "left by random states": "",
            "while recording": "cannot save the device's states (HRESULT 0x8876086C)",  # D3DERR_INVALIDCALL
            "without a device": "cannot save the device's states (HRESULT 0x80004003)",  # E_POINTER
        }
        self.assertEqual(reports, [expected, expected])


class SubsetTest(PortingTest):
    def assert_picture(self, name, expected):
        drawn = {place: color for place, color in wine.Picture(self.folder / name).pixels().items() if any(color)}
        self.assertEqual(set(drawn), set(expected), name)
        self.assertEqual([place for place in drawn if drawn[place] != expected[place]], [], name)

    def write_row_of_squares(self, subsets):
        """Material 0 is unused, 1 and 2 are equal, and 3 is opaque on the left half of its image and glass on the right."""
        image = Image.new("RGBA", (64, 64), "white")
        image.paste((255, 255, 255, 100), (32, 0, 64, 64))
        image.save(self.folder / "half.png")
        materials = [x.material((1, 0, 0, 1)), x.material(), x.material(), x.material(texture="half.png")]
        points = [(px + 2 * number - 5, py, 0) for number in range(len(subsets)) for px, py, _ in SQUARE]
        uvs = [(0.2 + 0.1 * px + 0.5 * (number % 2), 0.4 + 0.1 * py) for number in range(len(subsets)) for px, py, _ in SQUARE]
        faces = [tuple(range(first, first + 4)) for first in range(0, len(points), 4)]
        normals = x.normals([TOWARD_CAMERA] * len(points), faces)
        self.write("row.x", x.write([x.mesh(points, faces, normals, x.uvs(uvs), x.material_list(subsets, *materials))]))
        return [(subset, 2 * number - 5, 0, 2 * number - 4, 1) for number, subset in enumerate(subsets)]

    def test_a_loop_draws_what_drawsubset_does(self):
        squares = self.write_row_of_squares([2, 1, 3, 3, 2])
        pack = self.compile("row.x", "row.meshpack", "--keep-materials")
        self.assertEqual((len(pack.materials), len(pack.parts)), (5, 4))  # Material 3 is split.
        self.compile("row.x", "tangent.meshpack", "--keep-materials", "--layout", "tangent", "--primitive", "strip")
        self.compile("row.x", "compact.meshpack", "--keep-materials", "--layout", "compact")

        runs = [("row", "ordinary"), ("row", "pure"), ("row", "table"), ("row", "shader"), ("tangent", "ordinary")]
        d3dx, compact, *reports = self.host(
            ("d3dx", "row.x", "d3dx.bmp"),
            ("subsets", "compact.meshpack", "compact.bmp", "ordinary"),
            *(("subsets", f"{name}.meshpack", f"{name}-{mode}.bmp", mode) for name, mode in runs),
        )
        self.assert_picture("d3dx.bmp", expected_picture(squares))
        self.assert_reports(d3dx, changed="", error="")
        self.assertGreaterEqual(d3dx["draws"], 3)  # The watcher sees D3DX's calls.
        for (name, mode), report in zip(runs, reports, strict=True):
            self.assert_picture(f"{name}-{mode}.bmp", expected_picture(squares, 255 if mode == "shader" else SUNLIT))
            self.assert_reports(report, changed="", error="", allocations=0, creations=0, refused=0, draws=4)
            self.assertEqual((report["model 9"], report["level 9"]), ("there is no model 9", "there is no level 9"))

        self.assertRegex(compact["error"], "--layout fixed.*Instance::subset")
        self.assertEqual(compact["draws"], 0)
        self.assertGreater(compact["allocations"], 0)  # The counter sees the message.

    def test_shared_meshes_are_placed_lit_and_culled(self):
        builder = PackBuilder()
        materials = [builder.material(), builder.material()]
        placements = [
            (0, (1, 0, 0, 0, 1, 0, 0, 0, 1, 2, 3, 0), (2, 3, 3, 4)),
            (0, (2, 0, 0, 0, 2, 0, 0, 0, 2, 2, -3, 0), (2, -3, 4, -1)),  # Its normals would be half as long.
            (0, (-1, 0, 0, 0, 1, 0, 0, 0, -1, -4, 0, 0), None),  # Turned away.
            (1, (0, 1, 0, -1, 0, 0, 0, 0, 1, -2, -2, 0), (-3, -2, -2, -1)),
            (1, None, (0, 0, 1, 1)),
        ]
        for subset, rows, _ in placements:
            matrix = packfile.NONE
            if rows:
                matrix = builder.add("MTRX", x=rows[0:3], y=rows[3:6], z=rows[6:9], translation=rows[9:12])
            builder.part(materials[subset], positions=SQUARE, normals=[TOWARD_CAMERA] * 4, matrix=matrix)
        builder.write(self.folder / "placed.meshpack", (-5, -5, 0), (5, 5, 0))

        # A tile's lower square faces the camera, and its upper one faces away. A mirroring frame turns both over.
        upper = [(px, py + 2, 0) for px, py, _ in SQUARE]
        tile = x.mesh(SQUARE + upper, [(0, 1, 2, 3), (7, 6, 5, 4)], name="Tile")
        tiles = [x.frame(f"At{left}", x.reference("Tile"), rows=x.translation(left, 2, 0)) for left in (1, 3)]
        for right in (-1, -3):
            tiles.append(x.frame(f"To{-right}", x.reference("Tile"), rows=((-1, 0, 0, 0), *x.translation(right, 2, 0)[1:])))
        self.write("tiles.x", x.write([tile, *tiles]))
        self.compile("tiles.x", "shared.meshpack")
        self.compile("tiles.x", "merged.meshpack", "--merge")

        modes = ("ordinary", "table", "pure")
        *reports, _, shared, merged = self.host(
            *(("subsets", "placed.meshpack", f"{mode}.bmp", mode) for mode in modes),
            ("subsets", "shared.meshpack", "tiles.bmp", "pure"),
            *(("subsets", f"{name}.meshpack", f"{name}.bmp", "shader") for name in ("shared", "merged")),
        )
        expected = expected_picture([(subset, *box) for subset, _, box in placements if box])
        for mode, report in zip(modes, reports, strict=True):
            self.assert_picture(f"{mode}.bmp", expected)
            self.assert_reports(report, changed="", error="", allocations=0, draws=len(placements))
            self.assertEqual(report["refused"] > 0, mode == "pure")
        self.assertRegex(shared["error"], "--merge.*Instance::subset")
        self.assert_reports(merged, error="")
        boxes = [(0, -4, 4, -3, 5), (0, -2, 4, -1, 5), (0, 1, 2, 2, 3), (0, 3, 2, 4, 3)]
        boxes.append((0, 0, 0, 1, 1))  # A mesh outside all frames is drawn too.
        self.assert_picture("tiles.bmp", expected_picture(boxes))
        self.assert_picture("merged.bmp", expected_picture(boxes, 255))


class TextureCacheTest(PortingTest):
    def compile_with_images(self, name, *images):
        boxes = [cube(name=f"box{number}", each=f"M({number}) UV(0 0 0 1 1 1 1 0)") for number in range(len(images))]
        self.write(f"{name}.mqo", mqo(*boxes, materials=[f'"{image}" tex("{image}.png")' for image in images]))
        return self.compile(f"{name}.mqo", f"{name}.meshpack", "--textures", "external", "--texture-output", "textures")

    def write_transposed(self, source, name):
        """A copy of a pack of one texture, with the width and height of its record exchanged."""
        (texture,) = packfile.read(self.folder / source).textures
        stored = struct.pack("<3I", texture.format, texture.width, texture.height)
        transposed = struct.pack("<3I", texture.format, texture.height, texture.width)
        data = (self.folder / source).read_bytes().replace(stored, transposed)
        self.write(name, data[:16] + struct.pack("<Q", xxh64(data[24:])) + data[24:])

    def test_packs_share_a_file_only_if_they_agree_about_it(self):
        for color in ("red", "green", "blue"):
            Image.new("RGB", (32, 16), color).save(self.folder / f"{color}.png")
        self.compile_with_images("a", "red", "green")
        self.compile_with_images("b", "blue", "red")
        self.compile_with_images("red", "red")
        self.write_transposed("red.meshpack", "transposed.meshpack")
        self.compile("red.mqo", "embedded.meshpack")

        both, conflict, embedded, missing = self.host(
            ("textures", "textures", "a.meshpack", "b.meshpack"),
            ("textures", "textures", "red.meshpack", "transposed.meshpack"),
            ("textures", "textures", "red.meshpack", "embedded.meshpack"),
            ("textures", "elsewhere", "a.meshpack", "b.meshpack"),
        )
        loaded = {"first error": "", "second error": ""}
        self.assertEqual(both, loaded | {"created": 3, "shared": 1, "held while unloading": "3 2 0"})
        self.assertEqual(embedded, loaded | {"created": 1, "shared": 0, "held while unloading": "1 0 0"})
        self.assertRegex(conflict["second error"], r"^texture \w+\.dds is not the file that meshc wrote$")
        self.assert_reports(conflict, created=1, shared=0)
        self.assertRegex(missing["first error"], r"^texture \w+\.dds: cannot open the file")
        self.assertEqual(missing["held while unloading"], "0 0 0")
