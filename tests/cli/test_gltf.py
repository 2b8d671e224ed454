"""The parts of glTF 2.0 that are restated for Assimp. Expected values follow the specification."""

import json
import math

import posing
from packfile import Semantic
from scenes import Gltf
from support import MeshcTest, by_position

POINTS = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


class GltfTest(MeshcTest):
    def setUp(self):
        super().setUp()
        self.scene = Gltf()
        self.primitive = self.scene.primitive(POINTS, [(0, 1, 2)])
        self.scene.json |= dict(meshes=[dict(primitives=[self.primitive])], nodes=[dict(name="a", mesh=0)])

    def attribute(self, name, rows, kind="f", **fields):
        self.primitive["attributes"][name] = self.scene.add(rows, kind)
        self.scene.json["accessors"][-1] |= fields

    def compiled(self, semantic):
        values = by_position(self.build(self.scene.text(), name="a.gltf"), semantic)
        return [values[point] for point in POINTS]

    def animated(self, interpolation, times, values, node=0):
        """The height of a node's origin, as a function of time."""
        sampler = dict(input=self.scene.add([[time] for time in times]), interpolation=interpolation)
        sampler["output"] = self.scene.add([(0, value, 0) for value in values])
        self.scene.json["animations"] = [dict(samplers=[sampler], channels=[dict(sampler=0, target=dict(node=node, path="translation"))])]
        self.character = posing.from_pack(self.build(self.scene.text(), name="a.gltf"))
        return lambda time: self.character.points(0, time)[:, 1].max() - 1

    def test_integer_uvs_and_colours_without_alpha(self):
        self.attribute("TEXCOORD_0", [(0, 0), (65535, 0), (0, 13107)], "H", normalized=True)
        self.attribute("COLOR_0", [(1, 0, 0), (0, 1, 0), (0, 0, 1)])
        self.assert_near(self.compiled(Semantic.UV), [(0, 0), (1, 0), (0, 0.2)])
        self.assert_near(self.compiled(Semantic.COLOR), [(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)])

    def test_integer_positions_with_a_sparse_row(self):
        place = dict(bufferView=self.scene.add([[2]], "H"), componentType=5123)
        sparse = dict(count=1, indices=place, values=dict(bufferView=self.scene.add([(0, 7, 0)], "H")))
        self.attribute("POSITION", [(0, 0, 0), (300, 0, 0), (0, 1, 0)], "H", sparse=sparse)
        self.assert_near(self.build(self.scene.text(), name="a.gltf").models[0].bounds.max, (300, 7, 0))

    def test_texture_transform_scales_rotates_and_then_moves(self):
        self.attribute("TEXCOORD_0", [(0, 0), (1, 0), (0, 1)])
        transform = dict(offset=(10, 20), rotation=math.pi / 2, scale=(2, 3))
        texture = dict(index=0, extensions=dict(KHR_texture_transform=transform))
        self.primitive["material"] = 0
        self.scene.json |= dict(materials=[dict(pbrMetallicRoughness=dict(baseColorTexture=texture))], textures=[dict(source=0)])
        self.scene.json |= dict(images=[dict(uri="skin.png")], extensionsUsed=["KHR_texture_transform"])
        self.assert_near(self.compiled(Semantic.UV), [(10, 20), (10, 18), (13, 20)])

    def test_stepped_keys_hold(self):
        height = self.animated("STEP", (0, 1, 2), (0, 5, 9))
        self.assert_near([height(time) for time in (0, 0.5, 0.99, 1, 1.7, 2)], [0, 0, 0, 5, 5, 9], 1e-3)

    def test_spline_keys_follow_their_curve(self):
        height = self.animated("CUBICSPLINE", (0, 2), (0, 0, 0, 12, 8, 0))  # The values and slopes of time cubed.
        self.assert_near([height(time) for time in (0.5, 1, 1.3, 2)], [0.125, 1, 2.197, 8], 0.02)

    def test_nodes_that_share_a_name_move_apart(self):
        self.scene.json["nodes"].append(dict(name="a", mesh=0))
        self.assert_near(self.animated("LINEAR", (0, 1), (0, 4), node=1)(1), 4)
        self.assert_near(self.character.points(0, 1)[:, 1].min(), 0)
        self.assertEqual([name for name, _, _ in self.character.nodes][-2:], ["a", "a"])

    def test_keys_before_zero_decide_the_start(self):
        height = self.animated("LINEAR", (-1, 1), (2, 6))
        self.assert_near([self.character.duration(), height(0), height(1)], [1, 4, 6])

    def test_compression_that_assimp_lacks_is_named(self):
        document = json.loads(self.scene.text()) | dict(extensionsRequired=["EXT_meshopt_compression"])
        self.assertIn("EXT_meshopt_compression; export", self.refused(json.dumps(document), name="a.gltf"))
