"""From an MQO file through meshc and Direct3D to pixels.

Points here are in pack space. An MQO is right-handed, so its Z is written negated; its front faces are clockwise too.
"""

import math
import subprocess

import packfile
from d3d9 import wine
from d3d9.view import BACKGROUND, FRONT, SIZE, DrawingTest, drawn, lit
from packfile import Semantic
from PIL import Image

SCENE_AMBIENT = 0.2


def material(color, dif=0.8, amb=0.0, emi=0.0, extra="shader(3)"):
    return f'"m" {extra} col({" ".join(map(str, color))} 1) dif({dif}) amb({amb}) emi({emi}) spc(0) power(5)'


def mqo(materials, faces):
    """A face is (its material's number, its corners), and may end with more of its MQO text."""
    lines = ["Metasequoia Document", "Format Text Ver 1.0", "Scene {", "amb" + f" {SCENE_AMBIENT}" * 3, "}"]
    lines += [f"Material {len(materials)} {{", *materials, "}"]
    vertices = {corner: None for _, corners, *_ in faces for corner in corners}
    numbers = {corner: number for number, corner in enumerate(vertices)}
    lines += ['Object "shape" {', "shading 0", f"vertex {len(vertices)} {{"]
    lines += [f"{x:.6f} {y:.6f} {-z:.6f}" for x, y, z in vertices] + ["}", f"face {len(faces)} {{"]
    for number, corners, *extra in faces:
        lines.append(f"{len(corners)} V({' '.join(str(numbers[c]) for c in corners)}) M({number}) {''.join(extra)}")
    return "\r\n".join([*lines, "}", "}", "Eof", ""])


def square(x, y, z=0, side=1):
    """Faces the front, with its bottom left corner here."""
    return [(x, y + side, z), (x + side, y + side, z), (x + side, y, z), (x, y, z)]


class ModelTest(DrawingTest):
    def build(self, materials, faces, *options):
        source, pack = self.folder / "model.mqo", self.folder / "model.meshpack"
        source.write_bytes(mqo(materials, faces).encode())
        result = subprocess.run([wine.BIN / "meshc", "build", source, "-o", pack, *options], capture_output=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return pack

    def test_triangle_covers_the_pixels_that_it_projects_to_at_any_scale(self):
        for scale in (0.01, 1, 100000):
            triangle = [tuple(scale * x for x in corner) for corner in ((10, 20, 1), (11, 24, 2), (15, 21, 3))]
            with self.subTest(scale=scale):
                self.show(self.build([material((1, 1, 1))], [(0, triangle)]))
                self.assert_covers([triangle])

    def test_concave_polygon_keeps_its_notch(self):
        a, b, c, d, e = outline = [(0, 0, 0), (0, 4, 0), (2, 1, 0), (4, 4, 0), (4, 0, 0)]
        self.show(self.build([material((1, 1, 1))], [(0, outline)]))
        self.assert_covers([(a, b, c), (a, c, e), (c, d, e)])

    def test_left_stays_left_and_up_stays_up(self):
        materials = [material(color) for color in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]
        picture = self.show(self.build(materials, [(0, square(-2, 0)), (1, square(1, 0)), (2, square(-0.5, 2))]))
        places = [[place for place in drawn(picture) if picture[place][channel] > 100] for channel in range(3)]
        red, green, blue = places
        self.assertLess(max(x for x, _ in red), SIZE / 2)
        self.assertGreater(min(x for x, _ in green), SIZE / 2)
        self.assertLess(max(y for _, y in blue), min(y for _, y in red + green))

    def test_each_side_of_a_cube_is_lit_by_its_normal(self):
        color, dif, amb, emi = (0.9, 0.6, 0.3), 0.7, 0.5, 0.1
        top = [(0, 1, 1), (1, 1, 1), (1, 1, 0), (0, 1, 0)]
        right = [(1, 1, 0), (1, 1, 1), (1, 0, 1), (1, 0, 0)]
        self.show(self.build([material(color, dif, amb, emi)], [(0, square(0, 0)), (0, top), (0, right)]))
        diffuse, glow = [dif * c for c in color], [amb * SCENE_AMBIENT + emi * c for c in color]
        for middle, normal in (((0.5, 0.5, 0), FRONT), ((0.5, 1, 0.5), (0, 1, 0)), ((1, 0.5, 0.5), (1, 0, 0))):
            self.assert_color(middle, lit(normal, diffuse, glow))

    def test_back_faces_are_culled_unless_two_sided(self):
        materials = [material((1, 0, 0), dif=0, emi=1), material((0, 1, 0), dif=0, emi=1, extra="shader(3) dbls(1)")]
        self.show(self.build(materials, [(0, square(0, 0)), (0, square(1.5, 0)[::-1]), (1, square(3, 0)[::-1])]))
        self.assert_color((0.5, 0.5, 0), (255, 0, 0), "front")
        self.assert_color((2, 0.5, 0), BACKGROUND, "back")
        self.assert_color((3.5, 0.5, 0), (0, 255, 0), "two-sided")

    def test_nearer_face_hides_one_drawn_later(self):
        materials = [material((1, 0, 0)), material((0, 1, 0))]
        self.show(self.build(materials, [(0, square(1, 1, -0.2)), (1, square(0, 0, 0, side=3))]))
        self.assert_color((1.5, 1.5, -0.2), lit(FRONT, (0.8, 0, 0)))
        self.assert_color((0.3, 0.3, 0), lit(FRONT, (0, 0.8, 0)))

    def test_vertex_colors_show_only_where_the_material_asks(self):
        orange = "COL(" + " ".join([str(0xFF0099FF)] * 4) + ")"  # 0xAABBGGRR
        materials = [material((0, 0, 1), extra="shader(3) vcol(1)"), material((0, 0, 1))]
        self.show(self.build(materials, [(0, square(0, 0), orange), (1, square(2, 0), orange)]))
        self.assert_color((0.5, 0.5, 0), lit(FRONT, (0.8, 0.8 * 0.6, 0)))
        self.assert_color((2.5, 0.5, 0), lit(FRONT, (0, 0, 0.8)))

    def test_opaque_masked_and_blended_textures(self):
        corners = [(255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 0, 0)]  # Top row first.
        image = Image.new("RGBA", (2, 2))
        image.putdata(corners)
        image.resize((256, 256), Image.NEAREST).convert("RGB").save(self.folder / "solid.png")
        image.resize((256, 256), Image.NEAREST).save(self.folder / "cut.png")
        Image.new("RGBA", (8, 8), (255, 255, 255, 102)).save(self.folder / "glass.png")
        materials = [material((1, 1, 1), extra=f'shader(1) tex("{name}.png")') for name in ("glass", "cut", "solid")]
        uvs = "UV(0 0 1 0 1 1 0 1)"
        faces = [(0, square(0, 1.1, -0.01), uvs), (1, square(1.1, 0), uvs), (2, square(0, 0), uvs), (2, square(0, 1.1), uvs)]
        self.show(self.build(materials, faces))
        for (x, y), color in zip(((0.25, 0.75), (0.75, 0.75), (0.25, 0.25), (0.75, 0.25)), corners):
            self.assert_color((x, y, 0), color[:3], "opaque")
            self.assert_color((x + 1.1, y, 0), color[:3] if color[3] else BACKGROUND, "masked")
            self.assert_color((x, y + 1.1, 0), [102 + 0.6 * value for value in color[:3]], "blended")

    def test_other_draws_streams_and_conventions_show_the_same_picture(self):
        Image.effect_mandelbrot((64, 64), (-2, -1, 1, 2), 20).save(self.folder / "a.png")
        attributes = "UV(0 0 1 0 1 1 0 1) COL(4278190335 4278255360 4294901760 4294967295)"
        faces = [(0, square(x, y, x * y / 4), attributes) for x in range(3) for y in range(2)]
        materials = [material((1, 1, 1), extra='vcol(1) tex("a.png")')]
        expected = self.show(self.build(materials, faces)).pixels()
        for options in (
            ["--primitive", "strip"], ["--no-index"], ["--primitive", "strip", "--no-index"], ["--index", "32"],
            ["--layout", "position:float3 normal:float3 | color:d3dcolor texcoord:float2"],
            ["--right-handed"], ["--flip-winding", "--flip-v"],
        ):  # fmt: skip
            pixels = self.show(self.build(materials, faces, *options)).pixels()
            self.assertLessEqual(sum(math.dist(pixels[place], color) > 4 for place, color in expected.items()), 4, options)

    def test_each_level_shows_its_own_triangles(self):
        rim = [(math.sin(step * math.tau / 48), math.cos(step * math.tau / 48), 0) for step in range(48)]
        fan = [(0, [(0, 0, 0), rim[step - 1], rim[step]]) for step in range(48)]
        path = self.build([material((1, 1, 1))], fan, "--lod", "0.15")
        finest = drawn(self.show(path))
        self.assert_covers([corners for _, corners in fan])

        pack = packfile.read(path)
        (part,) = pack.level_parts(pack.models[0], 1)
        coarse = drawn(self.show(path, "--lod", 1))
        self.assert_covers(pack.triangle_values(pack.models[0], part, Semantic.POSITION))
        self.assertGreater(len(finest - coarse), 100)

    def test_model_with_nothing_visible_leaves_the_background(self):
        pack = self.build([material((1, 1, 1))], [])
        self.assertEqual(drawn(self.show(pack)), set())
