"""The lighting of `meshc preview`, against the equation. Vectors are in glTF's space, with the viewer at +Z."""

import math
import random

import numpy as np
from cli.test_gltf import srgb
from cli.test_textures import saved
from PIL import Image
from scenes import Gltf
from support import MeshcTest

SIZE = 33  # Odd, so that the middle pixel lies on the camera's axis.
BACKGROUND = np.array((52, 58, 70)) / 255
AMBIENT = 0.25
CORNERS = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
TO_EYE = np.array((0, 0, 1))
TANGENT = ("--layout", "tangent")


def unit(vector):
    return np.array(vector) / np.linalg.norm(vector)


def lights():
    """(direction, colour) of those in first_view.h, which turn with the camera from its first angles."""
    yaw, pitch = math.radians(30), math.radians(20)
    right = np.array((math.cos(yaw), 0, math.sin(yaw)))
    back = np.array((math.sin(yaw) * math.cos(pitch), math.sin(pitch), -math.cos(yaw) * math.cos(pitch)))
    axes = np.array((right, np.cross(right, back), back))
    return [(axes @ unit((-2, 6, -9)), np.array((0.95, 0.92, 0.86))), (axes @ unit((12, 3, -4)), np.array((0.36, 0.39, 0.45)))]


def diffuse_light(normal):
    return sum(color * max(np.dot(normal, toward), 0) for toward, color in lights())


def specular_light(normal, power):
    return sum(color * max(np.dot(normal, unit(toward + TO_EYE)), 0) ** power * (np.dot(normal, toward) > 0) for toward, color in lights())


def in_srgb(color):
    return np.array([srgb(value) for value in color])


def rotated(quaternion, vector):
    *axis, w = quaternion
    return vector + 2 * np.cross(axis, np.cross(axis, vector) + w * np.array(vector))


def matte(color=(1, 1, 1, 1)):
    return dict(baseColorFactor=color, metallicFactor=0)


class LightingCase(MeshcTest):
    """`scene` has a square that faces +Z, with its images upright."""

    def setUp(self):
        super().setUp()
        self.start_scene()

    def start_scene(self, uvs=((0, 1), (1, 1), (1, 0), (0, 0)), **attributes):
        self.scene = Gltf()
        square = self.scene.primitive(CORNERS, [(0, 1, 2), (0, 2, 3)], TEXCOORD_0=uvs, NORMAL=[(0, 0, 1)] * 4, **attributes)
        self.scene.json |= dict(meshes=[dict(primitives=[square | dict(material=0)])], nodes=[dict(mesh=0)])

    def texture(self, texels, sampler=None, **info):
        """`texels` is one colour, or rows of them."""
        number = len(self.scene.json.setdefault("images", []))
        self.write(f"{number}.png", saved(Image.fromarray(np.array(texels, np.uint8, ndmin=3))))
        self.scene.json["images"].append(dict(uri=f"{number}.png"))
        self.scene.json.setdefault("samplers", []).append(sampler or {})
        self.scene.json.setdefault("textures", []).append(dict(source=number, sampler=number))
        return dict(index=number, **info)

    def compile(self, *options, **material):
        self.scene.json["materials"] = [material]
        return self.build(self.scene.text(), *options, name="a.gltf")

    def picture(self, *options, view="front"):
        self.meshc("preview", "out.meshpack", "-o", "a.png", "--size", SIZE, "--view", view, *options)
        with Image.open(self.folder / "a.png") as image:
            return np.array(image.convert("RGB")) / 255

    def assert_middle(self, expected, *options, view="front"):
        middle = self.picture(*options, view=view)[SIZE // 2, SIZE // 2]
        self.assert_near(middle.tolist(), np.clip(expected, 0, 1).tolist(), 2.5 / 255)


class VertexLightingTest(LightingCase):
    def test_vertex_colours_tint_ambient_light_but_not_emission(self):
        painted, base, glow = (0.5, 0.1, 0), (0.6, 0.6, 0.6), (0, 0, 0.2)
        self.start_scene(COLOR_0=[painted] * 4)
        self.compile(pbrMetallicRoughness=matte((*base, 1)), emissiveFactor=glow)
        self.assert_middle(in_srgb(painted) * in_srgb(base) * (diffuse_light(TO_EYE) + AMBIENT) + in_srgb(glow))

    def test_back_face_is_lit_from_its_own_side(self):
        self.compile(pbrMetallicRoughness=matte((0.3, 0.3, 0.3, 1)), doubleSided=True)
        for view in ("front", "back"):
            self.assert_middle(srgb(0.3) * (diffuse_light(TO_EYE) + AMBIENT), view=view)
        self.compile(pbrMetallicRoughness=matte())
        self.assert_middle(BACKGROUND, view="back")

    def test_back_faces_come_first_only_if_the_part_is_lit(self):
        # A red front face, and then a green back face behind it.
        points = [(-1, -1, 0.1), (1, -1, 0.1), (0, 1, 0.1), (-1, -1, -0.1), (0, 1, -0.1), (1, -1, -0.1)]
        red, green = np.array((1, 0, 0)), np.array((0, 1, 0))
        pair = self.scene.primitive(points, [(0, 1, 2), (3, 4, 5)], COLOR_0=[(1, 0, 0)] * 3 + [(0, 1, 0)] * 3)
        self.scene.json["meshes"] = [dict(primitives=[pair | dict(material=0)])]
        glass = dict(pbrMetallicRoughness=matte((1, 1, 1, 0.5)), doubleSided=True, alphaMode="BLEND")
        self.compile(**glass)
        light = np.minimum(diffuse_light(TO_EYE) + AMBIENT, 1)
        self.assert_middle(BACKGROUND / 4 + light * (green / 4 + red / 2))
        self.compile(**glass, extensions=dict(KHR_materials_unlit={}))
        self.assert_middle(BACKGROUND / 4 + red / 4 + green / 2)

    def test_ply_face_is_lit_on_the_side_of_its_normals_whichever_way_it_winds(self):
        header = ["ply", "format ascii 1.0", "element vertex 4", *(f"property float {name}" for name in "x y z nx ny nz red green blue".split())]
        header += ["element face 1", "property list uchar int vertex_indices", "end_header"]
        for face in ("4 0 1 2 3", "4 3 2 1 0"):
            self.build("\n".join([*header, *(f"{x} {y} 0 0 0 1 0.6 0.2 0" for x, y, _ in CORNERS), face, ""]), name="a.ply")
            self.assert_middle(np.array((0.6, 0.2, 0)) * (diffuse_light(TO_EYE) + AMBIENT))


class MapTest(LightingCase):
    def test_whole_equation(self):
        base, bump, shine, glow = (np.array(texel) for texel in ((200, 90, 40), (100, 150, 240), (60, 200, 120), (0, 40, 90)))
        painted, diffuse, specular, emissive = (1, 0.5, 0.8), (0.5, 0.9, 0.7), (0.8, 0.3, 0.6), (1, 0.2, 0.5)
        self.start_scene(COLOR_0=[painted] * 4)
        glossy = dict(diffuseFactor=(*diffuse, 1), specularFactor=specular, glossinessFactor=0.02)
        glossy |= dict(diffuseTexture=self.texture(base), specularGlossinessTexture=self.texture((*shine, 102)))
        maps = dict(normalTexture=self.texture(bump), emissiveTexture=self.texture(glow))
        self.compile(*TANGENT, extensions=dict(KHR_materials_pbrSpecularGlossiness=glossy), emissiveFactor=emissive, **maps)

        normal, power = unit(bump / 127.5 - 1), 1000 * 0.02 * 0.4
        lit = np.minimum(in_srgb(painted) * in_srgb(diffuse) * (diffuse_light(normal) + AMBIENT), 1)
        highlight = np.minimum(specular_light(normal, power) * in_srgb(specular), 1)
        self.assert_middle((lit * base + highlight * shine + in_srgb(emissive) * glow) / 255)

    def place(self, how, rotation, scale):
        """Turns and scales the square by its node, by a clip or by a joint. Gives the options that preview needs."""
        nodes = self.scene.json["nodes"]
        nodes[0]["scale"] = scale
        if how == "node":
            nodes[0]["rotation"] = rotation
            return ()
        if how == "joint":
            nodes.append(dict(mesh=nodes[0].pop("mesh"), skin=0))
            self.scene.json["skins"] = [dict(joints=[0])]
        keys = dict(input=self.scene.add([[0], [1]]), output=self.scene.add([(0, 0, 0, 1), rotation]))
        self.scene.json["animations"] = [dict(samplers=[keys], channels=[dict(sampler=0, target=dict(node=0, path="rotation"))])]
        return "--clip", 0, "--time", 1

    def test_normal_map_leans_the_same_way_however_it_is_stored(self):
        generator = random.Random(1)
        elements = "position:float3 normal:float3 texcoord:float2 blendweight:float4 blendindices:ubyte4"
        layouts = ["tangent", f"{elements} tangent:short4n", f"{elements} tangent:float3 binormal:float3"]
        for case in range(36):
            how, layout = ("node", "clip", "joint")[case % 3], layouts[case // 3 % 3]
            flags = [(), ("--right-handed",), ("--flip-v",), ("--right-handed", "--flip-v", "--flip-winding")][case // 9]
            mirrors_u, is_behind = generator.random() < 0.5, generator.random() < 0.5
            scale = (1 if how == "joint" else generator.choice((-1, 1)), 1, 1)
            tilt = [generator.uniform(-0.25, 0.25), generator.uniform(-0.25, 0.25), generator.uniform(-2, 2), 1]
            rotation = unit(tilt[2:] + tilt[:2] if is_behind else tilt).tolist()
            texel = np.array((generator.choice((60, 190)), generator.choice((50, 200)), 215))

            with self.subTest(case=case, how=how, layout=layout, flags=flags):
                skin = dict(JOINTS_0=[(0, 0, 0, 0)] * 4, WEIGHTS_0=[(1, 0, 0, 0)] * 4) if how == "joint" else {}
                self.start_scene([((1 - x if mirrors_u else 1 + x) / 2, (1 - y) / 2) for x, y, _ in CORNERS], **skin)
                options = self.place(how, rotation, scale)
                material = dict(pbrMetallicRoughness=matte((0.4, 0.4, 0.4, 1)), normalTexture=self.texture(texel), doubleSided=True)
                self.compile("--layout", layout, *flags, **material)
                leaning = unit(texel / 127.5 - 1) * (-1 if mirrors_u else 1, 1, 1) * scale
                normal = rotated(rotation, leaning) * (-1 if is_behind else 1)
                self.assert_middle(srgb(0.4) * (diffuse_light(normal) + AMBIENT), *options)

    def test_normal_map_needs_tangents(self):
        self.compile(pbrMetallicRoughness=matte((0.4, 0.4, 0.4, 1)), normalTexture=self.texture((218, 128, 218)))
        self.assertRegex(self.messages, r"will not be drawn.*--layout tangent \[no-tangents\]")
        self.assert_middle(srgb(0.4) * (diffuse_light(TO_EYE) + AMBIENT))

    def glow(self, texture, *options):
        self.compile(*options, pbrMetallicRoughness=matte((0, 0, 0, 1)), emissiveFactor=(1, 1, 1), emissiveTexture=texture)

    def test_map_has_its_own_uv_set_wrap_mode_and_filter(self):
        row = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]
        repeat, clamp, mirror, nearest, linear = 10497, 33071, 33648, 9728, 9729
        for wrap, kind, expected in ((repeat, nearest, (0, 1, 0)), (clamp, nearest, (1, 1, 0)), (mirror, nearest, (0, 0, 1)), (repeat, linear, (0.3, 0.7, 0))):
            self.start_scene(TEXCOORD_1=[(1.3, 0.5)] * 4)
            self.glow(self.texture([row], dict(wrapS=wrap, magFilter=kind), texCoord=1))
            self.assert_middle(expected)

    def test_map_has_its_own_mips(self):
        checks = np.indices((8, 8)).sum(axis=0) % 2 * 255
        self.start_scene(TEXCOORD_1=[(50 * x + 1 / 16, 50 * y + 1 / 16) for x, y, _ in CORNERS])
        self.glow(self.texture(np.dstack([checks] * 3), texCoord=1))
        self.assert_middle([srgb(0.5)] * 3)

    def test_emissive_map_that_cannot_be_drawn_gives_no_light(self):
        self.start_scene(TEXCOORD_1=[(0, 0)] * 4)
        self.glow(self.texture((255, 0, 0), texCoord=1), "--layout", "compact")
        self.assertRegex(self.messages, r"warning: the emissive map of material.*no uv1.*\[attribute-lost\]")
        self.assert_middle((0, 0, 0))
        self.glow(dict(index=0), "--textures", "names")
        self.assert_middle((1, 0, 0))
        (self.folder / "0.png").unlink()
        self.assert_middle((0, 0, 0))
        self.glow(dict(index=0))
        self.assert_middle((0, 0, 0))

    def test_unlit_material_shows_no_maps(self):
        self.glow(self.texture((255, 0, 0)), "--material", "*:unlit=true")
        self.assert_middle((0, 0, 0))
