"""The runtime draws what each field of a record says. Each test lays its cases out as tiles of one picture."""

import struct

import packfile
from d3d9.pack_builder import D3DCOLOR, LINEAR, POINT, PackBuilder, encode
from d3d9.view import BACKGROUND, FRONT, LIGHTS, SIZE, Camera, DrawingTest, add, dot, drawn, lit, to_bytes, unit
from packfile import Primitive

TWO_SIDED, UNLIT, VERTEX_COLORS = 1, 2, 4
MASKED, BLENDED = 1, 2
RIGHT_HANDED, FLIPPED_WINDING, FLIPPED_V = 1, 2, 4
REPEAT, MIRROR, CLAMP = 1, 2, 3
RED, GREEN, BLUE, WHITE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)
TOP_LEFT, TOP_RIGHT, BOTTOM_RIGHT, BOTTOM_LEFT = QUARTERS = [(0.25, 0.25), (0.75, 0.25), (0.75, 0.75), (0.25, 0.75)]
UVS = [(0, 0), (1, 0), (1, 1), (0, 1)]
NORMALS = [FRONT] * 4


def spot(tile, across=0.5, down=0.5, z=0):
    """A point on one of 3 by 3 tiles, measured from the tile's top left corner."""
    return (tile % 3 + 0.05 + 0.9 * across, 2.95 - tile // 3 - 0.9 * down, z)


def quad(tile, z=0):
    """Clockwise from the top left."""
    return [spot(tile, u, v, z) for u, v in UVS]


def times(a, b):
    return tuple(x * y for x, y in zip(a, b))


class RecordsTest(DrawingTest):
    def setUp(self):
        super().setUp()
        self.pack = PackBuilder()

    def write(self, **model):
        return self.pack.write(self.folder / "tiles.meshpack", (0, 0, -0.1), (3, 3, 0.1), **model)

    def unlit(self, color=WHITE, flags=0, **fields):
        return self.pack.material(diffuse=color, flags=UNLIT | flags, **fields)

    def quartered_texture(self, colors=(RED, GREEN, BLUE, WHITE)):
        """16 by 16 texels, with the colours clockwise from the top left."""
        texels = [colors[((0, 1), (3, 2))[y // 8][x // 8]] for y in range(16) for x in range(16)]
        return self.pack.add_data("TEXR", encode(D3DCOLOR, texels), format=21, width=16, height=16, mip_count=1)

    def assert_quarters(self, tile, colors):
        for quarter, color in zip(QUARTERS, colors, strict=True):
            self.assert_color(spot(tile, *quarter), to_bytes(color), f"tile {tile}")

    def test_triangle_types_with_and_without_indices(self):
        orders = {
            Primitive.TRIANGLE_LIST: [0, 1, 2, 0, 2, 3],
            Primitive.TRIANGLE_STRIP: [0, 1, 3, 2],
            Primitive.TRIANGLE_FAN: [0, 1, 2, 3],
        }
        red, unused = self.unlit(RED), [(0, 0, 0)]
        for tile, (primitive, order) in enumerate(orders.items()):
            self.pack.part(red, primitive, positions=unused + [quad(tile)[at] for at in order], base_vertex=1)
            for other, size in ((tile + 3, 2), (tile + 6, 4)):
                indices = [0] + [at + 2 for at in order]
                positions = unused * 3 + quad(other)
                self.pack.part(red, primitive, 2, indices, size, positions=positions, base_vertex=1, start_index=1)
        self.show(self.write())
        self.assert_covers([corners for a, b, c, d in map(quad, range(9)) for corners in ((a, b, c), (a, c, d))])

    def test_lines_and_points(self):
        red = self.pack.material(diffuse=RED)  # With no normals to light, it shows its diffuse colour.
        self.pack.part(red, Primitive.LINE_LIST, 2, positions=quad(0))
        self.pack.part(red, Primitive.LINE_LIST, 2, [1, 2, 3, 0], positions=quad(1))
        self.pack.part(red, Primitive.LINE_STRIP, 3, positions=quad(2))
        self.pack.part(red, Primitive.LINE_STRIP, 2, [2, 3, 0], positions=quad(3))
        self.pack.part(red, Primitive.POINT_LIST, 4, positions=quad(4))
        self.show(self.write())

        def near_red(point):
            x, y = self.camera.pixel(point)
            return any(self.picture[x + dx, y + dy] == (255, 0, 0) for dx in (-1, 0, 1) for dy in (-1, 0, 1))

        middles = {"top": (0.5, 0), "right": (1, 0.5), "bottom": (0.5, 1), "left": (0, 0.5), "inside": (0.5, 0.5)}
        found = [" ".join(name for name, at in middles.items() if near_red(spot(tile, *at))) for tile in range(5)]
        self.assertEqual(found, ["top bottom", "right left", "top right bottom", "bottom left", ""])
        self.assertTrue(all(map(near_red, quad(4))))

    def test_part_matrix_moves_positions_and_normals(self):
        grey = self.pack.material(diffuse=(0.8, 0.8, 0.8, 1))
        floor = [(0, 0, 1), (1, 0, 1), (1, 0, 0), (0, 0, 0)]
        stand_up = self.pack.add("MTRX", x=(0.5, 0, 0), y=(0, 0, -0.5), z=(0, 0.5, 0), translation=(2, 1, 0))
        self.pack.part(grey, positions=floor, normals=[(0, 1, 0)] * 4, matrix=stand_up)
        self.pack.part(grey, positions=quad(0), normals=NORMALS)
        self.show(self.write())
        moved = [(2, 1.5, 0), (2.5, 1.5, 0), (2.5, 1, 0), (2, 1, 0)]
        self.assert_covers([corners for a, b, c, d in (moved, quad(0)) for corners in ((a, b, c), (a, c, d))])
        self.assert_color((2.25, 1.25, 0), lit(FRONT, (0.8, 0.8, 0.8)))

    def test_vertex_colors_and_unlit_materials(self):
        diffuse, color, tint = (0.2, 0.4, 0.6, 1), (1, 0.6, 0.2, 1), (0.5, 0.75, 1, 1)
        material = dict(diffuse=diffuse, vertex_tint=tint, ambient=(0.5, 0.25, 0, 1), emissive=(0.4, 0, 0.1, 1))
        glow = (0.4 * 0.5 + 0.4, 0.4 * 0.25, 0.1)
        cases = [
            (VERTEX_COLORS, lit(FRONT, times(color, tint), (glow[0], glow[1] * color[1], glow[2]))),
            (0, lit(FRONT, diffuse, glow)),
            (UNLIT | VERTEX_COLORS, to_bytes(times(color, tint))),
            (UNLIT, to_bytes(diffuse)),
        ]
        for tile, (flags, _) in enumerate(cases):
            shading = self.pack.material(flags=flags, **material)
            self.pack.part(shading, positions=quad(tile), normals=NORMALS, colors=[color] * 4)
        self.pack.part(self.pack.material(flags=VERTEX_COLORS, **material), positions=quad(4), normals=NORMALS)
        self.show(self.write(ambient=(0.4, 0.4, 0.4)))
        for tile, (flags, expected) in enumerate(cases):
            self.assert_color(spot(tile), expected, f"flags {flags}")
        self.assert_color(spot(4), lit(FRONT, diffuse, glow), "without colours")

    def test_specular_highlight(self):
        normal = unit((0.1, 0.45, -0.9))
        shiny = self.pack.material(diffuse=(0, 0, 0, 1), specular=(0.7, 0.5, 0.3, 1), power=4)
        self.pack.part(shiny, positions=quad(4), normals=[normal] * 4)
        self.show(self.write())
        expected = (0, 0, 0)
        for toward, color in LIGHTS:
            halfway = unit(add(unit(toward), unit(add(self.camera.eye, spot(4), -1))))
            expected = add(expected, times(color, (0.7, 0.5, 0.3)), dot(normal, halfway) ** 4)
        self.assert_color(spot(4), to_bytes(expected))

    def test_opaque_masked_and_blended(self):
        half_red = (1, 0, 0, 0.5)
        holes = self.quartered_texture([(1, 0, 0, alpha / 255) for alpha in (0, 99, 100, 255)])
        self.pack.part(self.unlit(half_red), positions=quad(0))
        self.pack.part(self.unlit(texture=holes, blend=MASKED, alpha_reference=100), positions=quad(1), uvs=UVS)
        self.pack.part(self.unlit(half_red, blend=BLENDED), positions=quad(2))
        self.pack.part(self.unlit(half_red, texture=holes, blend=BLENDED), positions=quad(3), uvs=UVS)
        tinted = self.pack.material(flags=VERTEX_COLORS, vertex_tint=(1, 1, 1, 0.5), blend=BLENDED)
        self.pack.part(tinted, positions=quad(4), normals=NORMALS, colors=[(1, 0, 0, 0.4)] * 4)
        self.pack.part(self.unlit((0, 0, 0, 0.5), blend=BLENDED), positions=quad(5, z=-0.05))
        self.pack.part(self.unlit((0, 0, 0, 0.5), blend=BLENDED), positions=quad(5, z=0.05))
        self.show(self.write())

        def over_background(color, alpha):
            return add(BACKGROUND, add(color, BACKGROUND, -1), alpha)

        red, clear = to_bytes(RED), [channel / 255 for channel in BACKGROUND]
        self.assert_color(spot(0), red, "opaque")
        self.assert_quarters(1, [clear, clear, RED, RED])
        self.assert_color(spot(2), over_background(red, 0.5), "material alpha")
        self.assert_color(spot(3, *BOTTOM_RIGHT), over_background(red, 0.5 * 100 / 255), "texel alpha")
        self.assert_color(spot(4), over_background(lit(FRONT, RED), 0.5 * 0.4), "vertex alpha")
        self.assert_color(spot(5), over_background((0, 0, 0), 0.75), "a blended part hides nothing")

    def add_textured_tiles(self):
        texture = self.quartered_texture()
        beyond = [(u + 1, v + 1) for u, v in UVS]
        self.pack.part(self.unlit(texture=texture), positions=quad(0), uvs=UVS)
        for tile, wrap in ((1, (MIRROR, REPEAT)), (2, (REPEAT, CLAMP))):
            self.pack.part(self.unlit(texture=texture, wrap=wrap), positions=quad(tile), uvs=beyond)
        pairs = [(1 - u, v, u, 1 - v) for u, v in UVS]
        for tile, uv_set in ((3, 1), (4, 2)):
            self.pack.part(self.unlit(texture=texture, uv_set=uv_set), positions=quad(tile), uvs=UVS, uv_pairs=pairs)
        grey = self.pack.material(texture=texture, diffuse=(0.6, 0.6, 0.6, 1))
        self.pack.part(grey, positions=quad(5), normals=NORMALS, uvs=UVS)

        # Blocks of one RGB565 colour each, row by row, then a black mip.
        blocks = b"".join(struct.pack("<HHI", color, 0, 0) * 2 for color in [0xF800, 0x07E0] * 2 + [0xFFFF, 0x001F] * 2)
        dxt1 = self.pack.add_data("TEXR", blocks + bytes(32), format=0x31545844, width=16, height=16, mip_count=2)
        self.pack.part(self.unlit(texture=dxt1), positions=quad(6), uvs=UVS)
        texels = encode(D3DCOLOR, [RED] * 4 + [GREEN])
        mips = self.pack.add_data("TEXR", texels, format=22, width=2, height=2, mip_count=2)
        self.pack.part(self.unlit(texture=mips), positions=quad(7), uvs=[(200 * u, 200 * v) for u, v in UVS])
        self.pack.part(self.unlit(BLUE, texture=self.pack.add("TEXR", storage=2)), positions=quad(8), uvs=UVS)

    def test_textures(self):
        self.add_textured_tiles()
        self.show(self.write())
        self.assert_quarters(0, [RED, GREEN, BLUE, WHITE])
        self.assert_quarters(1, [GREEN, RED, WHITE, BLUE])
        self.assert_quarters(2, [WHITE, BLUE, BLUE, WHITE])
        self.assert_quarters(3, [GREEN, RED, WHITE, BLUE])
        self.assert_quarters(4, [WHITE, BLUE, GREEN, RED])
        self.assert_color(spot(5, *TOP_RIGHT), lit(FRONT, (0, 0.6, 0)), "lit")
        self.assert_quarters(6, [RED, GREEN, BLUE, WHITE])
        self.assert_color(spot(7), to_bytes(GREEN), "the second mip")
        self.assert_color(spot(8), to_bytes(BLUE), "a texture that is only named")

    def test_point_filtering_gives_only_the_colours_of_texels(self):
        """Red and green texels alternate with blue and black ones, and only the second pair is blended."""
        for tile in range(9):
            is_point = tile % 2 == 0
            texels = encode(D3DCOLOR, [RED, GREEN] if is_point else [BLUE, (0, 0, 0, 1)])
            texture = self.pack.add_data("TEXR", texels, format=22, width=2, height=1, mip_count=1)
            repeats = 1 if tile < 6 else 37.3  # The last row is minified.
            uvs = [(repeats * u, v) for u, v in UVS]
            self.pack.part(self.unlit(texture=texture), indices=[0, 1, 2, 3], positions=quad(tile), uvs=uvs)
            self.pack.add("SMPL", filter=POINT if is_point else LINEAR)
        pack = self.write()
        for way, settings in (("fixed function", ["shaders=0"]), ("instancing", ["instances=4"])):
            with self.subTest(way):
                colors = set(self.capture("embedding_host.exe", pack, "shot.png", SIZE, *settings).pixels().values())
                self.assertEqual({color for color in colors - {BACKGROUND} if color[0] or color[1]}, {(255, 0, 0), (0, 255, 0)})
                self.assertGreater(len({color for color in colors if color[:2] == (0, 0)}), 20)
        self.assertEqual(self.printed.split()[0], "9", "draw calls")

    def test_point_filtering_under_a_shader(self):
        texture = self.pack.add_data("TEXR", encode(D3DCOLOR, [RED, GREEN]), format=22, width=2, height=1, mip_count=1)
        for tile, sampler in enumerate((POINT, LINEAR, POINT)):
            # Fixed function cannot read the second pair of an element.
            self.pack.part(self.unlit(texture=texture, uv_set=2), positions=quad(tile), uv_pairs=[(0, 0, *uv) for uv in UVS])
            self.pack.add("SMPL", filter=sampler)
        self.show(self.write())
        for tile in (0, 2):
            self.assert_color(spot(tile, 0.45), to_bytes(RED))
            self.assert_color(spot(tile, 0.55), to_bytes(GREEN))
        self.assertAlmostEqual(self.picture[self.camera.pixel(spot(1))][0], 128, delta=12)

    def test_opaque_material_ignores_its_textures_alpha_while_it_fades(self):
        holes = self.quartered_texture([(1, 0, 0, alpha) for alpha in (0, 0.5, 1, 1)])
        self.pack.part(self.unlit(texture=holes), positions=quad(3), uvs=UVS)
        self.pack.part(self.unlit(texture=holes, uv_set=2), positions=quad(4), uv_pairs=[(0, 0, *uv) for uv in UVS])
        self.pack.add("LEVL", parts=(0, 0))  # So level 1 fades in over nothing.
        pack = self.write()
        self.camera = Camera(packfile.read(pack).models[0].bounds)
        self.capture("embedding_host.exe", pack, "shot.png", SIZE, "blend=0.25", "fade=1")
        faded = self.picture[self.camera.pixel(spot(3, *BOTTOM_LEFT))]
        self.assertTrue(BACKGROUND[0] < faded[0] < 255, faded)
        for tile in (3, 4):
            self.assert_quarters(tile, [[channel / 255 for channel in faded]] * 4)

    def test_model_flags_do_not_change_the_picture(self):
        for flags in (0, RIGHT_HANDED, FLIPPED_WINDING | FLIPPED_V, RIGHT_HANDED | FLIPPED_WINDING):
            self.pack = PackBuilder()
            z = -1 if flags & RIGHT_HANDED else 1
            front = [3, 2, 1, 0] if flags & FLIPPED_WINDING else [0, 1, 2, 3]
            uvs = [(u, 1 - v if flags & FLIPPED_V else v) for u, v in UVS]
            textured = self.unlit(texture=self.quartered_texture(), wrap=(CLAMP, CLAMP))
            self.pack.part(textured, indices=front, positions=quad(0, 0.1 * z), uvs=uvs)
            self.pack.part(self.pack.material(diffuse=RED), indices=front, positions=quad(1), normals=[(0, 0, -z)] * 4)
            self.pack.part(self.unlit(), indices=front[::-1], positions=quad(2))
            self.pack.part(self.unlit(GREEN, TWO_SIDED), indices=front[::-1], positions=quad(3))
            with self.subTest(flags=flags):
                self.show(self.write(flags=flags))
                self.assert_quarters(0, [RED, GREEN, BLUE, WHITE])
                self.assert_color(spot(1), lit(FRONT, RED))
                self.assert_color(spot(2), BACKGROUND, "a back face")
                self.assert_color(spot(3), to_bytes(GREEN), "a two-sided back face")
                shown = (quad(0, 0.1), quad(1), quad(3))
                self.assert_covers([corners for a, b, c, d in shown for corners in ((a, b, c), (a, c, d))])

    def test_both_kinds_of_device_draw_the_same_from_memory_after_a_reset(self):
        self.add_textured_tiles()
        pack = self.write()
        expected = self.show(pack).pixels()
        self.assertGreater(len(drawn(self.picture)), SIZE * SIZE // 4)
        for device in ("ex=0", "ex=1"):
            with self.subTest(device=device):
                actual = self.capture("embedding_host.exe", pack, "shot.png", SIZE, device).pixels()
                self.assertEqual([place for place in expected if actual[place] != expected[place]], [])

    def test_variant_swaps_the_color_stream(self):
        self.pack.part(self.unlit(flags=VERTEX_COLORS, vertex_tint=WHITE), positions=quad(0), colors=[RED] * 4)
        blue = self.pack.add_data("VBUF", bytes(8) + (encode(D3DCOLOR, [BLUE]) + bytes(4)) * 4)
        self.pack.add("VARI", swaps=(self.pack.add("SWAP", from_buffer=blue - 1, to_buffer=blue), 1))
        pack = self.write()
        self.show(pack)
        self.assert_color(spot(0), to_bytes(RED))
        self.capture("embedding_host.exe", pack, "shot.png", SIZE, "variant=0")
        self.assert_color(spot(0), to_bytes(BLUE))
