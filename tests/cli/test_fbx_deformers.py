"""FBX skins and blend shapes."""

import numpy as np
import posing
from fbx_case import VERSIONS, FbxTest
from fbx_rules import translation
from fbx_writer import WEDGE_POINTS, R, S, Scene, T, array, block, line, record

WEDGE = np.array(WEDGE_POINTS, float)
EVERY_POINT = dict.fromkeys(range(4), 1)


def shifted(**offsets):
    """The wedge with some of its points moved, such as `p1=(1, 0, 0)`."""
    return WEDGE + [offsets.get(f"p{point}", (0, 0, 0)) for point in range(4)]


class SkinTest(FbxTest):
    def characters(self, scene):
        return map(posing.from_pack, self.each_version(scene))

    def test_weights_are_normalised_and_unweighted_points_follow_the_mesh(self):
        scene = Scene()
        mesh, up, right = scene.mesh("body", {T: (0, 0, 10)}), scene.model("up", subtype="LimbNode"), scene.model("right")
        skin, bound = scene.skin(mesh), dict(Transform=translation((0, 0, 10)), TransformLink=np.eye(4))
        scene.cluster(skin, up, {0: 0.25, 1: 4, 3: 0}, **bound)
        scene.cluster(skin, right, {1: 1, 2: 1}, **bound)
        scene.cluster(skin, scene.model("idle"), {}, **bound)
        scene.take("part", {(up, T): [None, line(0, 4), None], (right, T): [line(0, 8), None, None], (mesh, T): [None, None, line(10, 15)]})
        for character in self.characters(scene):
            self.assert_same_points(character.points(), WEDGE + (0, 0, 10))
            self.assert_same_points(character.points(0, 1), shifted(p0=(0, 4, 0), p1=(1.6, 3.2, 0), p2=(8, 0, 0), p3=(0, 0, 5)) + (0, 0, 10), 1e-3)

    def test_saved_pose_is_not_the_bind_pose(self):
        """The bone was bound at X = 1 and saved turned at X = 5. The mesh node's own place does not count."""
        scene = Scene(UnitScaleFactor=50, UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
        mesh = scene.mesh("body", {T: (70, 70, 70), "GeometricTranslation": (0, 1, 0)})
        bone = scene.model("bone", {T: (5, 0, 0), R: (0, 0, 90)})
        scene.cluster(scene.skin(mesh), bone, EVERY_POINT, Transform=translation((-1, 0, 0)), TransformLink=translation((1, 0, 0)))
        expected = [np.divide((5 - (y + 1), z, -(x - 1)), 2) for x, y, z in WEDGE]
        for character in self.characters(scene):
            self.assert_same_points(character.points(), expected)
        self.assert_same_points(posing.from_pack(self.compile(scene, "--static")).points(), expected)

    def test_missing_matrices_come_from_the_link_the_bind_pose_or_the_saved_pose(self):
        def scene_with(**matrices):
            scene = Scene()
            scene.cluster(scene.skin(scene.mesh("body", {T: (0, 3, 0)})), scene.model("bone", {T: (5, 0, 0)}), EVERY_POINT, **matrices)
            return scene

        def pose_node(scene, version, name, offset):
            reference = next(model for model in scene.objects if model.name == name).reference(version)
            return block("PoseNode", record("Node", reference), array("Matrix", "d", translation(offset).T.ravel().tolist()))

        files, expected = {}, dict(saved=(0, 3, 0), link=(4, 3, 0), pose=(3, 7, 0))
        for version in VERSIONS:
            posed = scene_with()
            posed.add("Pose", "bind", "BindPose", children=[pose_node(posed, version, "bone", (2, 0, 0)), pose_node(posed, version, "body", (0, 7, 0))])
            scenes = dict(saved=scene_with(), link=scene_with(TransformLink=translation((1, 0, 0))), pose=posed)
            files |= {(label, version): scene.binary(version) for label, scene in scenes.items()}
        for (label, _), result in self.compile_all(files).items():
            self.assert_same_points(posing.from_pack(result.pack).points(), WEDGE + expected[label], note=label)

    def test_weights_that_cannot_be_kept_are_named(self):
        scene = Scene()
        skin = scene.skin(scene.mesh("body"))
        for number in range(5):
            scene.cluster(skin, scene.model(str(number), {T: (100 * (number == 0), 0, 0)}), {0: 1 + number}, Transform=np.eye(4))
        boneless = scene.cluster(skin, None, {1: 1})
        wild = scene.cluster(skin, scene.model("wild"), {99: 1, -1: 1, 2: float("nan")})
        self.assert_same_points(posing.from_pack(self.compile(scene)).points(), WEDGE)
        for cluster in (boneless, wild):
            self.assertRegex(self.messages, rf'warning: cluster "{cluster.name}".*\[rig-left-out\]')
        self.assertRegex(self.messages, r'warning: "body".*\[weights-dropped\]')


class ShapeTest(FbxTest):
    def setUp(self):
        super().setUp()
        self.scene = Scene()
        self.face = self.scene.mesh("face")
        self.deformer = self.scene.blend_shape(self.face)

    def test_channels_of_all_deformers_add_up_in_every_version(self):
        smile = self.scene.channel(self.deformer, "smile", [{1: (2, 0, 0), 3: (0, 0, 4)}], percent=25)
        self.scene.channel(self.deformer, "frown", [{1: (0, 2, 0)}], percent=-50)
        blink = self.scene.channel(self.scene.blend_shape(self.face), "blink", [{2: (0, 0, 2)}], percent=150)
        self.scene.take("talk", {(smile, "DeformPercent"): line(0, 100), (blink, "DeformPercent"): 50.0})
        files = {version: self.scene.binary(version) for version in (6100, 7100, 7400)}
        for pack, messages, _ in self.compile_all(files).values():
            self.assertEqual((list(map(tuple, pack.morphs)), messages), ([("smile", 0.25), ("frown", -0.5), ("blink", 1.5)], ""))
            character = posing.from_pack(pack)
            self.assert_same_points(character.points(), shifted(p1=(0.5, -1, 0), p2=(0, 0, 3), p3=(0, 0, 1)))
            self.assert_same_points(character.points(0, 0.5), shifted(p1=(1, -1, 0), p2=(0, 0, 1), p3=(0, 0, 2)))
        baked = posing.from_pack(self.compile(self.scene, "--static"))
        self.assert_same_points(baked.points(), shifted(p1=(0.5, -1, 0), p2=(0, 0, 3), p3=(0, 0, 1)))

    def test_percentage_in_a_child_record_yields_to_the_property(self):
        for name in ("record", "both"):
            self.scene.channel(self.deformer, name, [{1: (1, 0, 0)}], percent=75).children.append(record("DeformPercent", 25.0))
        next(channel for channel in self.scene.objects if channel.name == "record").properties.clear()
        self.assertEqual([morph.rest_weight for morph in self.compile(self.scene).morphs], [0.25, 0.75])

    def test_in_between_shapes(self):
        stops = {100: (4, 0, 0), -50: (0, 0, 1), 50: (1, 2, 0)}
        bend = self.scene.channel(self.deformer, "bend", [{1: offset} for offset in stops.values()], list(stops), percent=75)
        self.scene.take("sweep", {(bend, "DeformPercent"): line(-100, 150, step=2.5)}, (0, 2.5))
        pack = self.compile(self.scene)
        self.assertEqual({morph.name: morph.rest_weight for morph in pack.morphs}, {"bend": 0.5, "bend@50": 0.5, "bend@-50": 0})
        character = posing.from_pack(pack)
        between = {-100: (0, 0, 2), -25: (0, 0, 0.5), 0: (0, 0, 0), 25: (0.5, 1, 0), 75: (2.5, 1, 0), 150: (7, -2, 0)}
        for percent, offset in (stops | between).items():
            self.assert_same_points(character.points(0, 1 + percent / 100), shifted(p1=offset), 2e-3, percent)

    def test_single_shape_that_is_full_before_100_percent(self):
        self.scene.channel(self.deformer, "quick", [{1: (1, 0, 0), 2: (0, 1, 0)}], [50], percent=100)
        self.assert_same_points(posing.from_pack(self.compile(self.scene)).points(), shifted(p1=(2, 0, 0), p2=(0, 2, 0)))

    def test_blender_masks_each_offset(self):
        self.scene.channel(self.deformer, "masked", [{1: (4, 0, 0), 2: (0, 4, 0), 3: (0, 0, 4)}], [100, 25, 0], percent=100)
        self.assert_same_points(posing.from_pack(self.compile(self.scene)).points(), shifted(p1=(4, 0, 0), p2=(0, 1, 0)))

    def test_shapes_apply_before_the_geometric_transform_and_the_skin(self):
        self.face.properties |= {"GeometricScaling": (2, 1, 1), "GeometricTranslation": (0, 0, 1)}
        self.scene.channel(self.deformer, "long", [{1: (1, 0, 0)}], percent=100)
        bone = self.scene.model("bone", {R: (0, 0, 90), S: (1, 1, -1)})
        self.scene.cluster(self.scene.skin(self.face), bone, EVERY_POINT, Transform=np.eye(4), TransformLink=np.eye(4))
        for pack in self.each_version(self.scene):
            self.assert_same_points(posing.from_pack(pack).points(), [(-y, 2 * x, -z - 1) for x, y, z in shifted(p1=(1, 0, 0))])

    def test_each_instance_has_the_shapes(self):
        self.scene.channel(self.deformer, "long", [{1: (1, 0, 0)}], percent=100)
        self.scene.mesh("mirror", {S: (-2, 1, 1), T: (0, 9, 0)}, like=self.face)
        long = shifted(p1=(1, 0, 0))
        self.assert_same_points(posing.from_pack(self.compile(self.scene)).points(), [*long, *(long * (-2, 1, 1) + (0, 9, 0))])

    def test_stored_normals_are_ignored(self):
        self.scene.channel(self.deformer, "long", [{1: (1, 0, 0)}])
        plain = self.scene.binary()
        self.scene.objects[-1].children.append(array("Normals", "d", (0, 5, 0)))
        without, stored = self.compile_all(dict(without=plain, stored=self.scene.binary())).values()
        self.assertEqual(stored.data, without.data)

    def test_offsets_that_cannot_be_kept_are_named(self):
        self.scene.channel(self.deformer, "wild", [{1: (1, 0, 0), 99: (1, 0, 0), 2: (float("inf"), 0, 0)}], percent=100)
        self.assert_same_points(posing.from_pack(self.compile(self.scene)).points(), shifted(p1=(1, 0, 0)))
        self.assertRegex(self.messages, r'warning: shape "wild".*\[rig-left-out\]')
