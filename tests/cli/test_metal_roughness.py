"""Metalness and roughness from each format that has them, and back out to glTF."""

import random

from cli.test_gltf import srgb
from cli.test_gltf_materials import MaterialCase, glb_contents, moved
from cli.test_textures import saved
from d3d9.pack_builder import D3DCOLOR, PackBuilder, encode
from packfile import Semantic
from PIL import Image
from support import ROOT, mqo, square

GOLD = (1, 0.7, 0.3)  # Linear.
SRGB_GOLD = " ".join(str(srgb(value)) for value in GOLD)
PACKED = (204, 102, 153)  # Red 0.8, green 0.4 and blue 0.6.
OBJ = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n"
FBX = ROOT / "tests/golden/fbx-centimetres/sail.fbx"


def highlight(base, metalness, roughness):
    """The specular colour and power that the manual gives for a linear base colour."""
    width = roughness**2
    if width == 1:
        return (0, 0, 0), 0
    power = min(max(2 / width**2 - 2, 1), 1000) if width else 1000
    return tuple(srgb(0.04 + (value - 0.04) * metalness) * (1 - width) for value in base), power


class HighlightCase(MaterialCase):
    def setUp(self):
        super().setUp()
        self.write("a skin.png", saved(Image.new("RGB", (4, 4), PACKED)))
        self.write("packed.png", saved(Image.new("RGB", (4, 4), PACKED)))

    def assert_highlight(self, material, metalness, roughness, base=GOLD):
        specular, power = highlight(base, metalness, roughness)
        self.assert_near(material.specular[:3], specular, 0.005)
        self.assert_near(material.power, power, power / 100)


class MetalImportTest(HighlightCase):
    def gold(self, **fields):
        return self.material(pbrMetallicRoughness=dict(baseColorFactor=(*GOLD, 1), **fields))

    def test_gltf_factors(self):
        for metalness, roughness in ((1, 0.4), (0, 0.5), (0.5, 0), (1, 0.95), (0.3, 1)):
            self.assert_highlight(self.gold(metallicFactor=metalness, roughnessFactor=roughness), metalness, roughness)
        self.assert_highlight(self.gold(roughnessFactor=0.5), 1, 0.5)
        self.assert_highlight(self.gold(), 1, 1)

    def test_gltf_map_has_roughness_in_green_and_metalness_in_blue(self):
        self.assert_highlight(self.gold(metallicFactor=0.5, metallicRoughnessTexture=dict(index=0)), 0.3, 0.4)
        self.assertEqual((self.built.textures, self.messages.count("left out")), ([], 0))

    def test_gltf_map_adds_no_uv_set(self):
        self.gold(baseColorTexture=dict(index=1), metallicRoughnessTexture=moved(scale=(2, 2)))
        self.assertEqual([attribute.set for attribute in self.built.attributes if attribute.semantic == Semantic.UV], [0])

    def test_unlit_gltf_has_no_highlight(self):
        material = self.material(pbrMetallicRoughness=dict(roughnessFactor=0.5), extensions=dict(KHR_materials_unlit={}))
        self.assertEqual((material.specular[:3], material.power), ((0, 0, 0), 0))

    def mtl(self, statements):
        self.write("a.mtl", f"newmtl m\nKd {SRGB_GOLD}\nKs 0.5 0.5 0.5\n{statements}\n")
        return self.build(OBJ, "--strict", name="a.obj").materials[0]

    def test_mtl(self):
        for statements, metalness, roughness in (
            ("Pr 0.4\nPm 1\nillum 3", 1, 0.4), ("Ns 10\nPr 0.3", 0, 0.3), ("Pm 1\nNs 30", 1, 0.5), ("Pm 7\nPr -1", 1, 0),
            ("map_Pr packed.png\nmap_Pm packed.png", 0.6, 0.4), ("Pr 0.5\nPm 0\nmap_Pm -imfchan r packed.png", 0.8, 0.5),
            ("Pr 0.75\nmap_Pr packed.png", 0, 0.3),
        ):  # fmt: skip
            with self.subTest(statements):
                self.assert_highlight(self.mtl(statements), metalness, roughness)

    def test_stated_number_stands_in_for_a_missing_map(self):
        self.write("a.mtl", f"newmtl m\nKd {SRGB_GOLD}\nPr 0.5\nmap_Pr gone.png\nmap_Pm gone.png\n")
        self.assert_highlight(self.build(OBJ, name="a.obj").materials[0], 0, 0.5)
        self.assertIn("[missing-texture]", self.messages)

    def test_mtl_without_them_keeps_its_own_highlight(self):
        for statements in ("Ns 20", "Ns 20\nPm 0", "Ns 20\nPr unknown"):
            material = self.mtl(statements)
            self.assertEqual((material.specular[:3], material.power), ((0.5, 0.5, 0.5), 20))
        self.assertEqual(self.mtl("Pr 0.5\nillum 1").specular[:3], (0, 0, 0))

    def mqo_material(self, lines):
        shader = f'MaterialEx2 1 {{\nmaterial 0 {{\nshadertype "hlsl"\nshadername "glTF"\n{lines}\n}}\n}}'
        return self.build(mqo(shader, square("M(0)"), materials=[f'"m" col({SRGB_GOLD} 1) dif(1) spc(1)'])).materials[0]

    def test_mqo(self):
        self.assert_highlight(self.mqo_material("shaderparam 2 {\nMetallic float 0.75\nRoughness float 0.25\n}"), 0.75, 0.25)

    def test_mqo_names_the_maps_of_its_shader(self):
        self.mqo_material('shadermapping 2 {\nEmissive "glow.png"\nOcclusion ""\n}')
        self.assertRegex(self.messages, r'note: the emissive map of material "m".*\[material-left-out\]')
        self.assertNotIn("occlusion", self.messages)

    def fbx(self, numbers, maps=()):
        """The triangle of a golden case, with these properties, and packed.png connected to each of `maps`."""
        lines = [f'P: "DiffuseColor", "Color", "", "A",{SRGB_GOLD.replace(" ", ",")}']
        lines += [f'P: "{name}", "{"bool" if isinstance(value, bool) else "float"}", "", "",{value:g}' for name, value in numbers.items()]
        text = FBX.read_text().replace("lambert", "phong").replace('P: "DiffuseColor", "Color", "", "A",1,0.5,0', "\n".join(lines))
        texture = 'Texture: 4, "Texture::packed", "" {\nFileName: "packed.png"\nRelativeFilename: "packed.png"\n}\n'
        text = text.replace("\tMaterial: 3,", texture + "\tMaterial: 3,")
        text = text.replace('C: "OO",3,2', "\n".join(['C: "OO",3,2', *(f'C: "OP",4,3, "{name}"' for name in maps)]))
        return self.build(text, name="a.fbx").materials[0]

    def test_fbx_shaders(self):
        physical = {"3dsMax|Parameters|metalness": 1, "3dsMax|Parameters|roughness": 0.3}
        stingray = {"Maya|metallic": 1, "Maya|roughness": 0.3, "Maya|use_metallic_map": 1, "Maya|use_roughness_map": 0}
        for numbers, maps, metalness, roughness in (
            ({"Maya|metalness": 0.5, "Maya|specularRoughness": 0.3}, [], 0.5, 0.3),
            ({"Maya|metalness": 0.5, "Maya|specularRoughness": 0.3}, ["Maya|specularRoughness"], 0.5, 0.4),
            (stingray, ["Maya|TEX_metallic_map", "Maya|TEX_roughness_map"], 0.6, 0.3),
            (physical | {"3dsMax|Parameters|roughness_inv": True}, [], 1, 0.7),
            (physical | {"3dsMax|Parameters|metalness_map_on": False}, ["3dsMax|Parameters|metalness_map"], 1, 0.3),
            ({"3dsMax|main|metalness": 0, "3dsMax|main|roughness": 0.5, "3dsMax|main|useGlossiness": 2}, ["3dsMax|main|metalness_map"], 0.6, 0.5),
        ):
            with self.subTest(numbers=numbers, maps=maps):
                self.assert_highlight(self.fbx(numbers, maps), metalness, roughness)

    def test_fbx_phong_keeps_its_power(self):
        self.assertEqual(self.fbx({"ShininessExponent": 20}).power, 20)


class MetalExportTest(HighlightCase):
    def exported(self, cases, texel=None):
        """The (metalness, roughness) in the GLB of a pack that has the highlight of each (base, metalness, roughness)."""
        pack, texture = PackBuilder(), None
        if texel:
            texture = pack.add_data("TEXR", encode(D3DCOLOR, [(*texel, 1)]), format=22, width=1, height=1, mip_count=1)
        for base, metalness, roughness in cases:
            specular, power = highlight(base, metalness, roughness)
            diffuse = (1, 1, 1) if texel else map(srgb, base)
            pack.material(texture, diffuse=(*diffuse, 1), specular=(*specular, 1), power=power)
        pack.part(0, count=1, positions=[(0, 0, 0), (0, 1, 0), (1, 0, 0)])
        self.meshc("export", pack.write(self.folder / "out.meshpack", (0, 0, 0), (1, 1, 0)), "-o", "out.glb")
        terms = (material["pbrMetallicRoughness"] for material in glb_contents(self.folder / "out.glb")[0]["materials"])
        return [(each["metallicFactor"], each["roughnessFactor"]) for each in terms]

    def test_export_is_the_inverse_where_the_power_is_not_at_a_limit(self):
        chance = random.Random(1)
        bases = [chance.sample([chance.uniform(0.7, 1), chance.random(), chance.uniform(0.1, 0.4)], 3) for _ in range(100)]
        cases = [(base, chance.uniform(0.2, 1), chance.uniform(0.22, 0.8)) for base in bases]
        self.assert_near(self.exported(cases), [case[1:] for case in cases], 0.001)

    def test_export_takes_a_white_highlight_for_plastic(self):
        for color in ("1 1 1", "1 0 0"):
            self.build(mqo(square("M(0)"), materials=[f'"paint" col({color} 1) spc(0.9) power(30)']))
            self.meshc("export", "out.meshpack", "-o", "out.glb")
            terms = glb_contents(self.folder / "out.glb")[0]["materials"][0]["pbrMetallicRoughness"]
            self.assert_near((terms["metallicFactor"], terms["roughnessFactor"]), (0, 0.5), 0.001)

    def test_export_takes_the_base_colour_from_the_texture_too(self):
        self.assert_near(self.exported([(GOLD, 0.8, 0.5)], texel=[srgb(value) for value in GOLD]), [(0.8, 0.5)], 0.01)

    def test_round_trip(self):
        terms = dict(baseColorFactor=(*GOLD, 1), baseColorTexture=dict(index=0), metallicFactor=0.8, roughnessFactor=0.4)
        first = self.material(pbrMetallicRoughness=terms)
        self.meshc("export", "out.meshpack", "-o", "out.glb")
        second = self.build(self.folder / "out.glb").materials[0]
        self.assertGreater(first.specular[0], 0.5)
        self.assert_near((second.specular, second.power), (first.specular, first.power), 0.02)
