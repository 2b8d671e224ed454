"""Which way a normal map leans, from each format into a pack and out again.

Every model is the triangle (0, 0), (1, 0), (0, 1), with its image upright: the image's right is +X and its top is +Y.
"""

import io

import numpy as np
import xfile
from cli.test_gltf_materials import MaterialCase, glb_contents
from cli.test_textures import mips_of, saved
from d3d9.pack_builder import D3DCOLOR, PackBuilder, encode
from packfile import Semantic
from PIL import Image
from support import mqo, mqo_object

NORMAL_ROLE = 1
RIGHT_HANDED, FLIPPED_V = 1, 4
LEAN = np.array([0.36, 0.48, 0.8])
TEXEL = tuple(round(127.5 * (1 + value)) for value in LEAN)
EXACT = ("--layout", "tangent", "--texture-format", "32bit")
CONVENTIONS = ((), ("--flip-v",), ("--right-handed",), ("--right-handed", "--flip-v", "--flip-winding"))
OBJ = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n"


def shaded_normal(texel, normal, tangent):
    """The rule of both glTF and the pack, given the format's own normal and tangent."""
    frame = np.array([tangent[:3], np.cross(normal, tangent[:3]) * tangent[3], normal])
    return (np.array(texel[:3]) / 127.5 - 1) @ frame


class NormalMapCase(MaterialCase):
    def setUp(self):
        super().setUp()
        # The right half leans the other way, so that the image is flat on average, as a real normal map is.
        image = Image.new("RGB", (8, 8), TEXEL)
        image.paste((255 - TEXEL[0], 255 - TEXEL[1], TEXEL[2]), (4, 0, 8, 8))
        self.write("a skin.png", saved(image))
        self.write("lean.png", saved(image))
        self.attribute("TEXCOORD_0", [(0, 1), (1, 1), (0, 0)])
        self.scene.json["materials"] = [dict(normalTexture=dict(index=0))]

    def assert_leans(self, pack, x, y):
        model, part = pack.models[0], pack.parts[0]
        normal, tangent = (pack.values(model, part, semantic)[0] for semantic in (Semantic.NORMAL, Semantic.TANGENT))
        (slot,) = pack.slots
        texel = mips_of(pack, slot.texture)[0].getpixel((1, 1))
        self.assert_near(shaded_normal(texel, normal, tangent)[:2].tolist(), (x, y), 0.02)

    def assert_scaled(self, pack, scale):
        scaled = LEAN * (scale, scale, 1)
        self.assert_leans(pack, *(scaled / np.linalg.norm(scaled))[:2])


class NormalImportTest(NormalMapCase):
    def test_green_is_up_in_gltf_whatever_the_packs_conventions(self):
        for options in CONVENTIONS:
            with self.subTest(options):
                self.assert_leans(self.pack(*EXACT, *options), 0.36, 0.48)

    def test_gltf_scale(self):
        for scale in (0.5, 3, -1):
            self.assert_scaled(self.pack(*EXACT, materials=[dict(normalTexture=dict(index=0, scale=scale))]), scale)
            self.assertNotIn("gltf-left-out", self.messages)

    def test_green_is_up_in_obj(self):
        for statement, scale in (("norm lean.png", 1), ("map_Bump lean.png", 1), ("map_Bump -bm 0.5 lean.png", 0.5)):
            with self.subTest(statement):
                self.write("a.mtl", f"newmtl m\n{statement}\n")
                self.assert_scaled(self.build(OBJ, *EXACT, name="a.obj"), scale)

    def test_green_is_up_through_assimp(self):
        self.write("a.mtl", "newmtl m\nnorm lean.png\n")
        self.write("a.obj", OBJ)
        self.tool("assimp", "export", "a.obj", "a.dae")
        self.assert_leans(self.build(self.folder / "a.dae", *EXACT), 0.36, 0.48)

    def test_green_is_down_in_x(self):
        uvs = xfile.Object("MeshTextureCoords", "", xfile.counted([(0.0, 1.0), (0.0, 0.0), (1.0, 1.0)]))
        material = xfile.material((1, 1, 1, 1))
        material.children = (xfile.Object("NormalmapFilename", "", ("lean.png",)),)
        model = xfile.write([xfile.triangle(uvs, xfile.material_list([0], material))], "txt")
        self.assert_leans(self.build(model, *EXACT, name="a.x"), 0.36, -0.48)

    def test_green_is_down_in_mqo_except_under_its_gltf_shader(self):
        triangle = mqo_object("a", [(0, 0, 0), (0, 1, 0), (1, 0, 0)], [((0, 1, 2), "M(0) UV(0 1 0 0 1 1)")])
        materials = ['"m" bump("lean.png")']
        self.assert_leans(self.build(mqo(triangle, materials=materials), *EXACT), 0.36, -0.48)
        shader = 'MaterialEx2 1 {\nmaterial 0 {\nshadername "glTF"\nshadermappingparam Bump 1 {\nNormalScale float 2\n}\n}\n}'
        self.assert_scaled(self.build(mqo(shader, triangle, materials=materials), *EXACT), 2)


class NormalExportTest(NormalMapCase):
    def exported_image(self, name):
        self.meshc("export", "out.meshpack", "-o", name)
        if name.endswith(".obj"):
            (line,) = (line for line in (self.folder / "out.mtl").read_text().splitlines() if line.startswith("norm "))
            file = (self.folder / line.split()[1]).read_bytes()
        else:
            document, view_bytes = glb_contents(self.folder / name)
            file = view_bytes(document["images"][0]["bufferView"])
        return Image.open(io.BytesIO(file)).convert("RGB")

    def test_green_is_turned_up_unless_v_is_flipped(self):
        for flags, green in ((0, 255 - 51), (RIGHT_HANDED, 255 - 51), (FLIPPED_V, 51)):
            pack = PackBuilder()
            texture = pack.add_data("TEXR", encode(D3DCOLOR, [(0.6, 0.2, 0.8, 1)]), format=22, width=1, height=1, mip_count=1)
            corners = [(0, 0), (0, 1), (1, 1), (1, 0)]
            pack.part(pack.material(texture, role=NORMAL_ROLE), positions=[(*corner, 0) for corner in corners], uvs=corners)
            pack.write(self.folder / "out.meshpack", (0, 0, 0), (1, 1, 0), flags=flags)
            for name in ("out.glb", "out.obj"):
                self.assertEqual(self.exported_image(name).getpixel((0, 0)), (153, green, 204), (flags, name))

    def test_glb_tangents_agree_with_its_image(self):
        for options in (*CONVENTIONS, ("--textures", "names")):
            with self.subTest(options):
                self.pack(*EXACT, *options)
                texel = self.exported_image("out.glb").getpixel((1, 1))
                document, view_bytes = glb_contents(self.folder / "out.glb")
                attributes = document["meshes"][0]["primitives"][0]["attributes"]
                views = (document["accessors"][attributes[name]]["bufferView"] for name in ("NORMAL", "TANGENT"))
                normal, tangent = (np.frombuffer(view_bytes(view), "<f4") for view in views)
                self.assert_near(shaded_normal(texel, normal[:3], tangent[:4]).tolist(), LEAN.tolist(), 0.02)

    def test_round_trip_gives_the_same_texels(self):
        for options in ((), ("--flip-v",)):
            first = self.pack(*EXACT, *options)
            for name in ("out.glb", "out.obj"):
                self.meshc("export", "out.meshpack", "-o", name)
            for name in ("out.glb", "out.obj"):
                second = self.build(self.folder / name, *EXACT, *options)
                self.assert_near(mips_of(second)[0].getpixel((1, 1)), mips_of(first)[0].getpixel((1, 1)), 1)
