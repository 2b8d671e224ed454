"""The colours that multiply specular and emissive maps, and ambient light: from each format, and back out."""

from cli.test_gltf import srgb
from cli.test_gltf_materials import DIFFUSE, EMISSIVE, NORMAL, SPECULAR, MaterialCase, glb_contents
from cli.test_metal_roughness import FBX, OBJ
from cli.test_textures import saved
from PIL import Image
from support import ASSIMP_MODELS

BLACK, WHITE = (0, 0, 0), (1, 1, 1)
WITH_UVS = ("--layout", "tangent")


class FactorCase(MaterialCase):
    def setUp(self):
        super().setUp()
        self.write("map.png", saved(Image.new("RGB", (4, 4), (204, 102, 51))))

    def mtl(self, statements):
        self.write("a.mtl", f"newmtl m\n{statements}\n")
        return self.build(OBJ, name="a.obj")

    def fbx(self, properties, maps, image="map.png"):
        """The triangle of a golden case, with these properties, and the image connected to each of `maps`."""
        lines = [
            f'P: "{name}", "Color", "", "A",{",".join(map(str, value))}' if isinstance(value, tuple) else f'P: "{name}", "float", "", "",{value}'
            for name, value in properties.items()
        ]
        text = FBX.read_text().replace("lambert", "phong").replace('P: "DiffuseColor", "Color", "", "A",1,0.5,0', "\n".join(lines))
        texture = f'Texture: 4, "Texture::map", "" {{\nFileName: "{image}"\nRelativeFilename: "{image}"\n}}\n'
        text = text.replace("\tMaterial: 3,", texture + "\tMaterial: 3,")
        text = text.replace('C: "OO",3,2', "\n".join(['C: "OO",3,2', *(f'C: "OP",4,3, "{name}"' for name in maps)]))
        return self.build(text, *WITH_UVS, name="a.fbx")

    def assert_factor(self, pack, role, color):
        material = pack.materials[0]
        self.assertEqual([slot.role for slot in pack.slots], [role])
        self.assert_near(material.specular[:3] if role == SPECULAR else pack.emissive_map_factor(0), color)
        self.assertEqual(material.emissive[:3], BLACK)  # A program that draws no map must not show the whole surface lit.
        self.assertEqual(pack.minor_version, int(role == EMISSIVE and tuple(color) != WHITE))


class ImportTest(FactorCase):
    def test_mtl(self):
        for role, keyword in ((SPECULAR, "Ks"), (EMISSIVE, "Ke")):
            for statement, color in ((f"{keyword} 0.5 0.25 2", (0.5, 0.25, 2)), (f"{keyword} 0 0 0", WHITE), ("", WHITE)):
                self.assert_factor(self.mtl(f"{statement}\nmap_{keyword} map.png"), role, color)
        for statement in ("Ns 0", "Ns 50\nillum 1"):
            self.assert_factor(self.mtl(f"{statement}\nKs 1 1 1\nmap_Ks map.png"), SPECULAR, BLACK)

    def test_missing_map_leaves_no_factor(self):
        material = self.mtl("Ns 9\nKs 0 0 0\nKe 1 1 1\nmap_Ks gone.png\nmap_Ke gone.png").materials[0]
        self.assertEqual((material.specular[:3], material.emissive[:3]), (BLACK, BLACK))

    def test_fbx(self):
        shiny = dict(ShininessExponent=30, SpecularColor=(0.2, 0.4, 0.2), SpecularFactor=0.5)
        for properties, connected, role, color in (
            (shiny, "SpecularColor", SPECULAR, (0.5, 0.5, 0.5)),
            (shiny, "SpecularFactor", SPECULAR, (0.2, 0.4, 0.2)),
            (dict(EmissiveColor=BLACK), "EmissiveColor", EMISSIVE, WHITE),
            (dict(EmissiveColor=BLACK, EmissiveFactor=0.5), "EmissiveColor", EMISSIVE, (0.5, 0.5, 0.5)),
            (dict(EmissiveColor=(1, 0.5, 0)), "EmissiveFactor", EMISSIVE, (1, 0.5, 0)),
            ({"Maya|emission": 0.25}, "Maya|emissionColor", EMISSIVE, [srgb(0.25)] * 3),
            ({"Maya|use_emissive_map": 1, "Maya|emissive_intensity": 4}, "Maya|TEX_emissive_map", EMISSIVE, [1 / srgb(0.25)] * 3),
            ({"3dsMax|Parameters|emission": 1}, "3dsMax|Parameters|emit_color_map", EMISSIVE, WHITE),
            (dict(EmissiveColor=(3, 0, 3)), "3dsMax|main|emit_color_map", EMISSIVE, WHITE),
        ):
            with self.subTest(connected):
                self.assert_factor(self.fbx(properties, [connected]), role, color)

    def test_fbx_map_that_is_turned_off(self):
        for switch, connected in (("emission", "emissionColor"), ("use_emissive_map", "TEX_emissive_map"), ("use_normal_map", "TEX_normal_map")):
            pack = self.fbx({f"Maya|{switch}": 0}, [f"Maya|{connected}"])
            self.assertEqual((pack.slots, pack.materials[0].emissive[:3]), ([], BLACK))

    def test_fbx_bump_factor_scales_a_normal_map(self):
        self.write("tilt.png", saved(Image.new("RGB", (4, 4), (218, 128, 218))))
        for factor, slope in ((0.5, 0.5), (0, 1)):
            pack = self.fbx(dict(BumpFactor=factor), ["NormalMap"], "tilt.png")
            self.meshc("export", "out.meshpack", "-o", "tilted.obj")
            with Image.open(self.folder / "tilted-0-normal.png") as image:
                red, _, blue = image.convert("RGB").getpixel((0, 0))
            self.assertEqual(pack.slots[0].role, NORMAL)
            self.assert_near((red - 127.5) / (blue - 127.5), slope, 0.02)

    def test_3ds_specular_map_replaces_the_colour(self):
        # The file's specular colour is white, and its strength 20%.
        model = (ASSIMP_MODELS / "3DS/cube_with_specular_texture.3DS").read_bytes()
        specular_chunk = bytes.fromhex("30a00f000000 110009000000")
        self.assertIn(specular_chunk + b"\xff\xff\xff", model)
        red = model.replace(specular_chunk + b"\xff\xff\xff", specular_chunk + b"\xff\0\0")
        self.assert_factor(self.build(red, "--texture-path", ASSIMP_MODELS / "3DS", name="a.3ds"), SPECULAR, (0.2, 0.2, 0.2))

    def test_gltf_strength_takes_the_same_texel_to_white(self):
        strong = dict(KHR_materials_emissive_strength=dict(emissiveStrength=8))
        for texture in (0, 1):
            fields = dict(emissiveFactor=(1, 0.1, 0), emissiveTexture=dict(index=texture), extensions=strong)
            material = self.material(pbrMetallicRoughness=dict(baseColorTexture=dict(index=0)), **fields)
            self.assertEqual(list(self.slots), [DIFFUSE, EMISSIVE])
            self.assertEqual(material.emissive[:3], BLACK)
            self.assert_near(self.built.emissive_map_factor(0), (1 / srgb(1 / 8), srgb(0.8), 0))

    def test_vertex_colours_replace_an_ambient_colour_that_copies_the_diffuse(self):
        header = ["ply", "format ascii 1.0", "element vertex 3", *(f"property float {name}" for name in "x y z red green blue".split())]
        header += ["element face 1", "property list uchar int vertex_indices", "element material 1"]
        rows = ["end_header", "0 0 0 0 1 0", "1 0 0 0 1 0", "0 1 0 0 1 0", "3 0 1 2"]
        colors = [f"property float {term}_{name}" for term in ("diffuse", "ambient") for name in ("red", "green", "blue")]
        copied = "\n".join([*header, *colors[:3], *rows, "1 0 0", ""])
        stated = "\n".join([*header, *colors, *rows, "1 0 0 0 0.5 0", ""])
        self.assertEqual(self.build(copied, name="a.ply").materials[0].ambient[:3], WHITE)
        self.assertEqual(self.build(copied, "--layout", "compact", name="a.ply").materials[0].ambient[:3], (1, 0, 0))
        self.assertEqual(self.build(stated, name="a.ply").materials[0].ambient[:3], (0, 0.5, 0))
        self.meshc("export", "out.meshpack", "-o", "a.x")
        self.assertEqual(self.build(self.folder / "a.x").materials[0].ambient[:3], WHITE)


class ExportTest(FactorCase):
    def exported(self, name):
        """The pack of an export of the last one. Leaves what the export printed in `losses`."""
        self.losses = self.meshc("export", "out.meshpack", "-o", name).stderr
        return self.build(self.folder / name)

    def test_emissive_map_comes_back(self):
        for name in ("b.obj", "b.obj", "b.glb"):
            self.mtl("Ke 0.5 2 0\nmap_Ke map.png")
            self.assert_factor(self.exported(name), EMISSIVE, (0.5, 2, 0))
        self.assertEqual(glb_contents(self.folder / "b.glb")[0]["extensionsUsed"], ["KHR_materials_emissive_strength"])

    def test_specular_map_comes_back_or_is_named(self):
        self.mtl("Ks 0.5 0.25 0\nNs 10\nmap_Ks map.png")
        self.assert_factor(self.exported("b.obj"), SPECULAR, (0.5, 0.25, 0))
        self.exported("b.glb")
        self.assertIn("[maps-left-out]", self.losses)

    def test_factor_goes_with_a_map_that_is_left_out(self):
        self.attribute("TEXCOORD_1", [(0, 0)] * 3)
        for name in ("b.x", "b.obj"):
            self.material(pbrMetallicRoughness=dict(baseColorTexture=dict(index=0)), emissiveFactor=WHITE, emissiveTexture=dict(index=1, texCoord=1))
            self.assertEqual(self.exported(name).materials[0].emissive[:3], BLACK)
            self.assertIn("[maps-left-out]", self.losses)
