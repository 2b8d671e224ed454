"""glTF 2.0: colours, textures and their coordinates, on import and on export."""

import base64
import json
import math
import struct

from cli.test_gltf import GltfCase, srgb
from cli.test_textures import gradient, saved
from packfile import Semantic

OPAQUE, MASKED, BLENDED = range(3)
TWO_SIDED, UNLIT, VERTEX_COLORS = 1, 2, 4
DIFFUSE, NORMAL, _, SPECULAR, EMISSIVE = range(5)
UVS = [(0, 0), (1, 0), (0, 1)]


def moved(index=0, **transform):
    """A material's reference to a texture."""
    return dict(index=index, extensions=dict(KHR_texture_transform=transform))


def glb_contents(path):
    """The JSON of a GLB file, and a function that gives the bytes of a buffer view."""
    file = path.read_bytes()
    end = 20 + struct.unpack_from("<I", file, 12)[0]
    document = json.loads(file[20:end])

    def view_bytes(index):
        view = document["bufferViews"][index]
        return file[end + 8 + view["byteOffset"] :][: view["byteLength"]]

    return document, view_bytes


class MaterialCase(GltfCase):
    """The triangle has UVS and a material, and there are two textures."""

    def setUp(self):
        super().setUp()
        self.attribute("TEXCOORD_0", UVS)
        self.primitive["material"] = 0
        self.write("a skin.png", saved(gradient(4, 4)))
        images = [dict(uri="a%20skin.png"), dict(bufferView=self.view(saved(gradient(2, 2))), mimeType="image/png")]
        self.scene.json |= dict(materials=[{}], images=images, textures=[dict(source=0), dict(source=1)])

    def material(self, **fields):
        """Leaves the pack in `built`, and the material's slots by role in `slots`."""
        self.scene.json["materials"] = [fields]
        self.built = self.pack()
        self.slots = {slot.role: slot for slot in self.built.slots}
        return self.built.materials[0]


class ColorTest(MaterialCase):
    def test_factors_and_vertex_colours_become_srgb_but_alpha_does_not(self):
        self.attribute("COLOR_0", [(0.2, 0.002, 1, 0.2)] * 3)
        self.attribute("COLOR_1", [(0, 13107, 65535)] * 3, "H", normalized=True)
        base = dict(baseColorFactor=(0.216, 0.5, 0, 0.5))
        material = self.material(pbrMetallicRoughness=base, emissiveFactor=(0.1, 0, 1), alphaMode="BLEND")
        self.assert_near([material.diffuse, material.vertex_tint], [(srgb(0.216), srgb(0.5), 0, 0.5)] * 2)
        self.assert_near(material.emissive, (srgb(0.1), 0, 1, 1))
        self.assertEqual((material.blend, material.flags), (BLENDED, VERTEX_COLORS))
        self.assert_near(self.compiled(Semantic.COLOR)[0], (srgb(0.2), srgb(0.002), 1, 0.2), 0.002)
        self.assert_near(self.compiled(Semantic.COLOR, 1)[0], (0, srgb(0.2), 1, 1), 0.002)

    def test_export_makes_them_linear_again(self):
        self.attribute("COLOR_0", [(0.2, 0.6, 1, 0.2)] * 3)
        self.material(pbrMetallicRoughness=dict(baseColorFactor=(0.216, 0.5, 0, 0.5)), emissiveFactor=(0.1, 0, 1), alphaMode="BLEND")
        self.meshc("export", "out.meshpack", "-o", "out.glb")
        document, view_bytes = glb_contents(self.folder / "out.glb")
        self.assert_near(document["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"], (0.216, 0.5, 0, 0.5))
        self.assert_near(document["materials"][0]["emissiveFactor"], (0.1, 0, 1))
        colors = document["accessors"][document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"]]
        self.assert_near(struct.unpack_from("<4f", view_bytes(colors["bufferView"])), (0.2, 0.6, 1, 0.2), 0.004)

    def test_alpha_modes_and_flags(self):
        clear = dict(baseColorFactor=(1, 1, 1, 0.25))
        opaque = self.material(pbrMetallicRoughness=clear, doubleSided=True)
        self.assertEqual((opaque.blend, opaque.diffuse[3], opaque.flags), (OPAQUE, 1, TWO_SIDED))
        masked = self.material(alphaMode="MASK", alphaCutoff=0.25)
        self.assertEqual((masked.blend, masked.alpha_reference), (MASKED, 64))
        unlit = self.material(emissiveFactor=(1, 1, 1), extensions=dict(KHR_materials_unlit={}))
        self.assertEqual((unlit.flags, unlit.emissive), (UNLIT, (0, 0, 0, 1)))

    def test_specular_glossiness_replaces_its_fallback(self):
        glossy = dict(diffuseFactor=(0, 1, 0, 1), specularFactor=(0.5, 0, 1), glossinessFactor=0.5, specularGlossinessTexture=dict(index=1))
        material = self.material(pbrMetallicRoughness=dict(baseColorTexture=dict(index=0)), extensions=dict(KHR_materials_pbrSpecularGlossiness=glossy))
        self.assert_near([material.diffuse, material.specular, material.power], [(0, 1, 0, 1), (srgb(0.5), 0, 1, 1), 500])
        self.assertEqual(list(self.slots), [SPECULAR])

    def test_emission(self):
        strong = dict(KHR_materials_emissive_strength=dict(emissiveStrength=4))
        self.assert_near(self.material(emissiveFactor=(0.1, 0.5, 0), extensions=strong).emissive, (srgb(0.4), 1, 0, 1))
        base = dict(baseColorTexture=dict(index=0))
        for factor, texture, color, roles in (
            ((0, 0, 0), 1, (0, 0, 0), [DIFFUSE]),
            ((1, 0, 1), 1, (0, 0, 0), [DIFFUSE, EMISSIVE]),
            ((1, 0, 0), 0, (1, 0, 0), [DIFFUSE]),  # Direct3D multiplies the colour by the diffuse texture.
        ):
            material = self.material(pbrMetallicRoughness=base, emissiveFactor=factor, emissiveTexture=dict(index=texture))
            self.assertEqual((material.emissive[:3], list(self.slots)), (color, roles))

    def test_what_a_pack_cannot_hold_is_named(self):
        self.attribute("TANGENT", [(1, 0, 0, 1)] * 3)
        maps = dict(occlusionTexture=dict(index=0), normalTexture=dict(index=0), emissiveTexture=dict(index=1))
        self.material(name="rust", emissiveFactor=(1, 0, 0), **maps)
        for words in ('occlusion map in material "rust"', "tangents"):
            self.assertRegex(self.messages, rf"note: .*{words}.*\[gltf-left-out\]")


class TextureTest(MaterialCase):
    def diffuse_texture(self):
        self.material(pbrMetallicRoughness=dict(baseColorTexture=dict(index=0)))
        return [(texture.name, texture.width) for texture in self.built.textures]

    def test_images_in_files_views_and_uris(self):
        uri = "data:image/png;base64," + base64.b64encode(saved(gradient(8, 8))).decode()
        self.scene.json["images"] += [dict(name="inline", uri=uri), dict(uri=uri + "!")]
        for source, expected in enumerate([[("a skin.png", 4)], [("images[1]", 2)], [("inline", 8)], []]):
            self.scene.json["textures"][0] = dict(source=source)
            self.assertEqual(self.diffuse_texture(), expected)
        self.assertIn("[bad-image]", self.messages)

    def test_webp_source_wins_over_its_fallback(self):
        self.scene.json["textures"][0]["extensions"] = dict(EXT_texture_webp=dict(source=1))
        self.assertEqual(self.diffuse_texture(), [("images[1]", 2)])

    def test_texture_with_no_image_that_is_read(self):
        self.scene.json["textures"][0] = dict(extensions=dict(KHR_texture_basisu=dict(source=1)))
        self.assertEqual(self.diffuse_texture(), [])
        self.assertRegex(self.messages, r'"textures\[0\]".*\[missing-texture\]')

    def test_wrap_modes(self):
        self.scene.json["samplers"] = [dict(wrapS=33071, wrapT=33648)]
        self.scene.json["textures"][0]["sampler"] = 0
        self.material(pbrMetallicRoughness=dict(baseColorTexture=dict(index=0)), normalTexture=dict(index=1))
        self.assertEqual([(slot.wrap_u, slot.wrap_v) for slot in self.slots.values()], [(3, 2), (1, 1)])

    def test_transform_scales_rotates_and_then_moves(self):
        self.material(pbrMetallicRoughness=dict(baseColorTexture=moved(offset=(10, 20), rotation=math.pi / 2, scale=(2, 3))))
        self.assert_near(self.compiled(Semantic.UV), [(10, 20), (10, 18), (13, 20)])

    def test_each_texture_of_a_material_gets_its_own_coordinates(self):
        second = [(5, 5), (6, 5), (5, 6)]
        self.attribute("TEXCOORD_1", second)
        glossy = dict(diffuseTexture=moved(scale=(2, 2)), specularGlossinessTexture=moved(1, texCoord=1, offset=(1, 0)))
        maps = dict(normalTexture=dict(index=1), emissiveTexture=dict(index=1, texCoord=1), emissiveFactor=(1, 1, 1))
        self.material(extensions=dict(KHR_materials_pbrSpecularGlossiness=glossy), **maps)
        expected = {DIFFUSE: [(0, 0), (2, 0), (0, 2)], NORMAL: UVS, EMISSIVE: second, SPECULAR: [(6, 5), (7, 5), (6, 6)]}
        self.assertEqual({role: self.compiled(Semantic.UV, slot.uv_set) for role, slot in self.slots.items()}, expected)
        self.assertEqual(self.slots[DIFFUSE].uv_set, 0)
