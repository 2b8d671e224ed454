"""Where FBX puts a model: units, axes, pivots, rotation orders and scale inheritance."""

import itertools
import random

import numpy as np
import posing
from fbx_case import VERSIONS, FbxTest, points_of
from fbx_rules import Pose
from fbx_writer import ROOT, WEDGE_POINTS, R, S, Scene, T, line
from packfile import Semantic
from posing import moved
from scipy.spatial import cKDTree
from support import area_vector, triangles_of, volume

WEDGE = np.array(WEDGE_POINTS, float)
OFFSETS = ("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot", "GeometricTranslation")


def random_vector(rng, size):
    return tuple(round(rng.uniform(-size, size), 2) for _ in range(3))


def random_scale(rng, may_vanish):
    even = rng.choice((0.5, 1, 1.5, -1.25))
    uneven = tuple(rng.choice((0.5, 0.75, 1, 1.5, -1)) for _ in range(3))
    return rng.choice([(1, 1, 1), (even,) * 3, uneven, uneven] * 3 + [(0, 0, 0), (1, 0, 1.5)] * may_vanish)


def random_properties(rng, may_vanish):
    properties = {T: random_vector(rng, 3), R: random_vector(rng, 180), S: random_scale(rng, may_vanish)}
    properties |= dict(InheritType=rng.randrange(3), RotationOrder=rng.randrange(7), RotationActive=int(rng.random() < 0.8))
    properties |= {name: random_vector(rng, 1) for name in OFFSETS if rng.random() < 0.4}
    properties |= {name: random_vector(rng, 90) for name in ("PreRotation", "PostRotation", "GeometricRotation") if rng.random() < 0.4}
    return properties | dict(GeometricScaling=random_scale(rng, False))


def random_tree(rng, add, count, may_vanish):
    """`add` is Scene.mesh or Scene.model."""
    models = []
    for number in range(count):
        models.append(add(f"node{number}", random_properties(rng, may_vanish), rng.choice(models[-3:] or [ROOT])))
    return models


def random_channels(rng, models):
    channels = {}
    for model in models:
        ends = {T: random_vector(rng, 3), R: np.add(model.properties[R], random_vector(rng, 30)).tolist(), S: random_scale(rng, True)}
        for name in rng.sample(list(ends), rng.randrange(3)):
            channels[model, name] = [line(start, end) for start, end in zip(model.properties[name], ends[name])]
    return channels


class SpaceTest(FbxTest):
    def test_units(self):
        scenes = {centimetres: Scene(UnitScaleFactor=centimetres, OriginalUnitScaleFactor=7) for centimetres in (0.1, 2.54, 100)}
        scenes[1] = Scene()
        scenes[1].settings.clear()
        for scene in scenes.values():
            scene.mesh("wedge", {T: (10, 0, 0)})
        files = {(unit, version): scene.binary(version) for unit, scene in scenes.items() for version in VERSIONS}
        for (centimetres, _), (pack, _, _) in self.compile_all(files).items():
            self.assert_same_points(points_of(pack, "wedge") * 100 / centimetres, WEDGE + (10, 0, 0))
            self.assertEqual([node.name for node in pack.nodes], ["RootNode", "wedge"])
            self.assert_near(pack.nodes[1].local[3], (10, 0, 0))

    def test_every_system_of_axes_gives_y_up_and_outward_faces(self):
        files = {}
        for axes, signs in itertools.product(itertools.permutations(range(3)), itertools.product((1, -1), repeat=3)):
            names = ("CoordAxis", "UpAxis", "FrontAxis")
            scene = Scene(**dict(zip(names, axes)), **{name + "Sign": sign for name, sign in zip(names, signs)}, OriginalUpAxis=0)
            scene.mesh("wedge", {T: (4, 5, 6)})
            files[axes, signs] = scene.binary()
        for (axes, signs), (pack, _, _) in self.compile_all(files).items():
            self.assert_same_points(points_of(pack, "wedge"), (WEDGE + (4, 5, 6))[:, axes] * signs, note=(axes, signs))
            self.assert_near(volume(triangles_of(pack)), 1, 1e-3)
            normals = pack.triangle_values(pack.models[0], pack.parts[0], Semantic.NORMAL)
            for triangle, corner_normals in zip(triangles_of(pack), normals):
                self.assertGreater(np.dot(area_vector(triangle), np.sum(corner_normals, axis=0)), 0, (axes, signs))


class NodeTest(FbxTest):
    def assert_moves(self, cases):
        """Each case is a model's properties, and where they take the point (x, y, z)."""
        scene = Scene()
        for number, (properties, _) in enumerate(cases):
            scene.mesh(str(number), properties)
        for pack in self.each_version(scene):
            for number, (properties, move) in enumerate(cases):
                self.assert_same_points(points_of(pack, str(number)), [move(*point) for point in WEDGE], note=properties)

    def test_pivots_offsets_and_geometric_transforms(self):
        self.assert_moves([
            ({R: (0, 0, 90), "RotationPivot": (1, 0, 0)}, lambda x, y, z: (1 - y, x - 1, z)),
            ({R: (0, 0, 90), "RotationOffset": (1, 0, 0)}, lambda x, y, z: (1 - y, x, z)),
            ({R: (0, 0, 90), "ScalingOffset": (1, 0, 0)}, lambda x, y, z: (-y, x + 1, z)),
            ({S: (3, 1, 1), "ScalingPivot": (1, 5, 5)}, lambda x, y, z: (3 * x - 2, y, z)),
            ({S: (2, 1, 1), R: (0, 0, 90), T: (0, 0, 7)}, lambda x, y, z: (-y, 2 * x, z + 7)),
            ({S: (2, 2, 2), "GeometricTranslation": (1, 0, 0)}, lambda x, y, z: (2 * x + 2, 2 * y, 2 * z)),
            ({"GeometricScaling": (2, 1, 1), "GeometricRotation": (0, 0, 90), "GeometricTranslation": (5, 0, 0)}, lambda x, y, z: (5 - y, 2 * x, z)),
        ])  # fmt: skip

    def test_rotation_orders_and_when_they_count(self):
        turned = {R: (90, 0, 90), "RotationActive": 1}
        x_first, z_first = (lambda x, y, z: (z, x, y)), (lambda x, y, z: (-y, -z, x))
        ignored = turned | dict(RotationOrder=5, PreRotation=(10, 20, 30), PostRotation=(40, 50, 60))
        self.assert_moves([
            *((turned | dict(RotationOrder=order), z_first if order in (2, 4, 5) else x_first) for order in range(7)),
            (dict(RotationActive=1, RotationOrder=5, PreRotation=(90, 0, 90)), x_first),
            ({"RotationActive": 1, "PreRotation": (0, 0, 90), R: (90, 0, 0)}, x_first),
            ({"RotationActive": 1, "PostRotation": (-90, 0, 0), R: (0, 0, 90)}, x_first),
            (ignored | dict(RotationActive=0), x_first),
            (ignored | dict(RotationSpaceForLimitOnly=1), x_first),
        ])  # fmt: skip

    def test_template_gives_what_a_model_omits(self):
        scene = Scene()
        scene.templates["Model"] = {"RotationActive": 0, T: (5, 0, 0)}
        scene.mesh("omits", dict(PreRotation=(0, 0, 180)))
        scene.mesh("states", {"PreRotation": (0, 0, 180), "RotationActive": 1, T: (0, 0, 0)})
        pack = self.compile(scene)
        self.assert_same_points(points_of(pack, "omits"), WEDGE + (5, 0, 0))
        self.assert_same_points(points_of(pack, "states"), WEDGE * (-1, -1, 1))

    def test_three_kinds_of_scale_inheritance(self):
        scene = Scene()
        parent = scene.model("parent", {S: (2, 1, 1), "GeometricTranslation": (9, 9, 9)})
        child = {T: (1, 0, 0), R: (0, 0, 90)}
        scene.mesh("default", child, parent)
        for kind in range(3):
            scene.mesh(str(kind), child | dict(InheritType=kind), parent)
        x, y, z = WEDGE.T
        expected = {"default": (2 - y, 2 * x, z), "0": (2 - y, 2 * x, z), "1": (2 - 2 * y, x, z), "2": (2 - y, x, z)}
        for pack in self.each_version(scene):
            for name, columns in expected.items():
                self.assert_same_points(points_of(pack, name), np.transpose(columns), note=name)

    def test_only_an_uneven_or_vanishing_scale_adds_a_node(self):
        scene = Scene()
        for name, scale, kind in (("even0", (2, 2, 2), 0), ("even2", (2, 2, 2), 2), ("whole", (1, 2, 3), 1), ("uneven", (1, 2, 3), 0), ("zero", (0, 0, 0), 2)):
            scene.mesh(name + " child", dict(InheritType=kind), scene.model(name, {S: scale}))
        added = [node.name for node in self.compile(scene).nodes if node.name.endswith(".unscaled")]
        self.assertEqual(added, ["uneven.unscaled", "zero.unscaled"])

    def test_node_origin_is_its_rotation_pivot(self):
        scene = Scene()
        scene.mesh("door", {T: (10, 0, 0), R: (0, 30, 0), "RotationPivot": (1, 2, 3)})
        character = posing.from_pack(self.compile(scene))
        self.assert_near(character.frame(1)[:3, 3].tolist(), (11, 2, 3))

    def test_model_that_is_scaled_flat_follows_its_node(self):
        scene = Scene()
        decal = scene.mesh("decal", {T: (5, 0, 0), S: (1, 0, 1)})
        scene.take("slide", {(decal, T): [line(5, 6), None, None]})
        character = posing.from_pack(self.compile(scene))
        for time in (0, 1):
            self.assert_same_points(character.points(0, time), WEDGE * (1, 0, 1) + (5 + time, 0, 0))

    def test_mirrored_models_face_outward(self):
        scene = Scene()
        mirror = scene.mesh("scale", {S: (-1, 1, 1)})
        scene.mesh("geometric", dict(GeometricScaling=(1, -1, 1)), like=mirror)
        scene.mesh("inherits", {}, mirror, like=mirror)
        scene.mesh("twice", {S: (1, 1, -1)}, mirror, like=mirror)
        scene.mesh("ignores", dict(InheritType=2), mirror, like=mirror)
        for pack in self.each_version(scene):
            self.assert_near([volume(pack.triangle_positions(pack.models[0], part)) for part in pack.parts], [1] * 5)


class RandomHierarchyTest(FbxTest):
    """Each seed is also a version, and the packs are compared with the formulas of fbx_rules."""

    def compile_seeds(self, scenes):
        files = {seed: scene.binary(VERSIONS[seed % 2]) for seed, scene in enumerate(scenes)}
        return [result.pack for result in self.compile_all(files).values()]

    def assert_draws(self, points, matrices, share, note):
        """A mesh that a scale of 0 flattens may lose its faces, but any that it keeps must be in place."""
        expected = np.vstack([moved(matrix, WEDGE) for matrix in matrices])
        tolerance = share * np.linalg.norm(np.ptp(expected, axis=0))
        self.assertLess(cKDTree(expected).query(points)[0].max(), tolerance, note)
        solid = [moved(matrix, WEDGE) for matrix in matrices if abs(np.linalg.det(matrix)) > 1e-6]
        self.assertLess(cKDTree(points).query(np.vstack(solid))[0].max(), tolerance, note)

    def random_scene(self, rng, count, may_vanish=True):
        scene = Scene()
        return scene, [scene.mesh("still"), *random_tree(rng, scene.mesh, count, may_vanish)]

    def test_at_rest(self):
        scenes, models = zip(*(self.random_scene(random.Random(seed), 12) for seed in range(24)))
        for seed, pack in enumerate(self.compile_seeds(scenes)):
            points = np.reshape(triangles_of(pack), (-1, 3)) * (1, 1, -1)
            self.assert_draws(points, list(map(Pose().drawn, models[seed])), 1e-5, seed)

    def test_animated(self):
        self.assert_animates(may_rest_at_zero=False)

    def test_animated_from_scales_of_zero(self):
        self.assert_animates(may_rest_at_zero=True)

    def assert_animates(self, may_rest_at_zero):
        cases = []
        for rng in map(random.Random, range(12)):
            scene, models = self.random_scene(rng, 7, may_rest_at_zero)
            scene.take("move", channels := random_channels(rng, models[1:]))
            cases.append((scene, models, channels))
        for seed, pack in enumerate(self.compile_seeds([scene for scene, _, _ in cases])):
            character, (_, models, channels) = posing.from_pack(pack), cases[seed]
            with self.subTest(seed=seed):
                for time in (0, 0.37, 1):
                    self.assert_draws(character.points(0, time), list(map(Pose(channels, time).drawn, models)), 2e-3, time)

    def random_skin(self, rng, saved_scale):
        """A scene, its channels, and a function from a Pose to the skinned points."""
        scene = Scene()
        bones = random_tree(rng, scene.model, 5, may_vanish=False)
        mesh = scene.mesh("skin", random_properties(rng, False), rng.choice([ROOT, *bones]))
        bound, skin = Pose(random_channels(rng, bones), rng.choice((0, 0.1))), scene.skin(mesh)
        weights = np.zeros((len(bones), len(WEDGE)))
        for point in range(len(WEDGE) - 1):  # The last point has no weight.
            byte = rng.randrange(1, 255)  # A pack stores weights as bytes that sum to 255.
            weights[rng.sample(range(len(bones)), 2), point] = np.multiply((byte, 255 - byte), rng.uniform(0.001, 0.01))
        binds = [np.linalg.inv(bound.world(bone)) @ bound.world(mesh) for bone in bones]
        for bone, shares, bind in zip(bones, weights, binds):
            stored = {point: share for point, share in enumerate(shares.tolist()) if share}
            scene.cluster(skin, bone, stored, Transform=bind, TransformLink=bound.world(bone))
        if saved_scale:
            rng.choice(bones).properties[S] = saved_scale
        scene.take("move", channels := random_channels(rng, [*bones, mesh]))

        def skinned(pose):
            placed = [moved(pose.world(bone) @ bind @ pose.geometric(mesh), WEDGE) for bone, bind in zip(bones, binds)]
            blended = np.einsum("bp,bpx->px", weights, placed)[:-1] / weights.sum(axis=0)[:-1, None]
            return np.vstack([blended, moved(pose.drawn(mesh), WEDGE[-1:])])

        return scene, channels, skinned

    def test_skinned(self):
        self.assert_skins([None] * 10)

    def test_skinned_to_a_bone_that_was_saved_at_a_scale_of_zero(self):
        self.assert_skins([(0, 0, 0), (1, 0, 1.5)] * 4)

    def assert_skins(self, saved_scales):
        cases = [self.random_skin(random.Random(seed), scale) for seed, scale in enumerate(saved_scales)]
        for seed, pack in enumerate(self.compile_seeds([scene for scene, _, _ in cases])):
            character, (_, channels, skinned) = posing.from_pack(pack), cases[seed]
            size = max(1, np.linalg.norm(np.ptp(skinned(Pose()), axis=0)))
            with self.subTest(seed=seed):
                self.assertTrue(pack.parts)
                self.assert_same_points(character.points(), skinned(Pose()), 1e-4 * size)
                for time in (0.37, 1):
                    self.assert_same_points(character.points(0, time), skinned(Pose(channels, time)), 5e-3 * size, time)
