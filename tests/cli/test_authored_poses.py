"""Authored levels of models that move: their errors, and the nodes and morphs that a level's own file follows."""

import itertools
import math

import numpy as np
import posing
from clipfiles import gltf, node, turn
from scenes import Gltf, add_clip
from support import MeshcTest

REST = [0, 0, 0]


def errors(pack):
    return [level.error for level in pack.levels]


def strip(file, columns, **attributes):
    """A flat band along X, one unit deep in Z, with two points at each of the `columns`."""
    points = [(x, 0, z) for x in columns for z in (0, 1)]
    triangles = [corners for at in range(0, len(points) - 2, 2) for corners in ((at, at + 1, at + 2), (at + 1, at + 3, at + 2))]
    return file.primitive(points, triangles, **attributes)


def arm(levels, *angles):
    """A band from -1 to 1 with an elbow at 0, and a clip that bends it by each angle. `levels` has each one's columns."""
    file, meshes = Gltf(), []
    for columns in levels:
        joints = [(int(x > 0), 0, 0, 0) for x in columns for _ in range(2)]
        meshes.append(dict(primitives=[strip(file, columns, JOINTS_0=joints, WEIGHTS_0=[(1, 0, 0, 0)] * len(joints))]))
    nodes = [dict(name="shoulder", children=[1]), dict(name="elbow")]
    nodes += [dict(name=f"arm_LOD{level}", mesh=level, skin=0) for level in range(len(levels))]
    file.json |= dict(nodes=nodes, meshes=meshes, skins=[dict(joints=[0, 1], inverseBindMatrices=file.add([np.eye(4).flatten().tolist()] * 2))])
    for angle in angles:
        add_clip(file, f"bend{angle}", {(1, "rotation"): {0: turn(0), 0.5: turn(angle), 1: turn(0)}})
    return file.text()


def cube_corners(*centers, size=1):
    return np.array([np.add(center, corner) for center in centers for corner in itertools.product((-size, size), repeat=3)])


class ErrorsInPoses(MeshcTest):
    def test_level_without_the_elbow_cuts_the_corner_of_the_sharpest_bend(self):
        model = arm([(-1, 0, 1), (-1, 0, 1), (-1, 1)], 30, -100, 60)
        self.assert_near(errors(self.build(model, name="a.gltf")), [0, 0, math.sin(math.radians(50))])
        self.assert_near(errors(self.build(model, "--static", name="a.gltf")), [0, 0, 0])

    def test_error_in_a_pose_carries_over_to_coarser_levels(self):
        pack = self.build(arm([(-1, 0, 1), (-1, 1), (-1, 0, 1)], 60), name="a.gltf")
        self.assert_near(errors(pack), [0, 0.5, 0.5])

    def test_error_at_rest_counts_if_it_is_the_largest(self):
        pack = self.build(arm([(-1, 0, 1), (-1, 0)], 170), name="a.gltf")
        self.assert_near(errors(pack), [0, 1])

    def test_level_in_its_own_file_is_posed_by_the_models_clips(self):
        self.write("far.gltf", arm([(-1, 1)]))
        pack = self.build(arm([(-1, 0, 1)], 60), "--lod-model", "far.gltf", name="a.gltf")
        self.assert_near(errors(pack), [0, 0.5])

    def test_morph_that_the_level_lacks_counts_at_its_largest_weight(self):
        file = Gltf()
        ridge = strip(file, (-1, 0, 1)) | dict(targets=[{"POSITION": file.add([REST] * 2 + [(0, 2, 0)] * 2 + [REST] * 2)}])
        file.json["meshes"] = [dict(primitives=[ridge]), dict(primitives=[strip(file, (-1, 1))])]
        file.json["nodes"] = [dict(name="roof", mesh=0), dict(name="roof_LOD1", mesh=1)]
        add_clip(file, "rise", {(0, "weights"): {0: [0], 1: [0.75], 2: [0.25]}})
        self.assert_near(errors(self.build(file.text(), name="a.gltf")), [0, 1.5])

    def test_rigid_piece_that_the_level_lacks_counts_where_the_clip_takes_it(self):
        self.write("far.gltf", gltf([node("hull", mesh=[])]))
        model = gltf([node("hull", mesh=[]), node("hatch", mesh=[])], ("open", {("hatch", "translation"): {0: REST, 1: [0, 5, 0]}}))
        for options in ([], ["--merge"]):
            self.assert_near(errors(self.build(model, "--lod-model", "far.gltf", *options, name="a.gltf")), [0, 5])

    def test_every_instance_is_measured(self):
        def posts(*places):
            file = Gltf()
            file.json["meshes"] = [dict(primitives=[file.primitive()])]
            file.json["nodes"] = [dict(name=f"post{x}", mesh=0, translation=[x, 0, 0]) for x in places]
            return file.text()

        for places, error in (((9, 5, 0), 0), ((0, 5), 4)):
            self.write("far.gltf", posts(*places))
            self.assert_near(errors(self.build(posts(0, 5, 9), "--lod-model", "far.gltf", name="a.gltf")), [0, error])

    def test_clip_that_is_out_of_range_is_refused(self):
        nodes = [node("box", mesh=[]), node("box_LOD1", mesh=[], scale=[2, 2, 2])]
        nodes = [node("a"), node("b", "a"), *(each | dict(parent="b") for each in nodes)]
        model = gltf(nodes, ("grow", {(name, "scale"): {0: [1, 1, 1], 1: [1e17] * 3} for name in ("a", "b", "box")}))
        self.assertIn("past 1e30", self.refused(model, name="a.gltf"))


class RepeatedNames(MeshcTest):
    def assert_level_ends_at(self, expected, model, *levels):
        """`expected` has the vertices of the last level at the end of the model's clip."""
        options = []
        for number, level in enumerate(levels):
            options += ["--lod-model", self.write(f"far{number}.gltf", level).name]
        pack = self.build(model, *options, name="a.gltf")
        self.assertLess(posing.distance(posing.from_pack(pack, len(levels)).points(0, 1), expected), 1e-4)

    def test_siblings_of_one_name_follow_those_that_rest_in_their_places(self):
        def wheels(*places, **fields):
            return [node("wheel", mesh=[], translation=[x, 0, 0], **fields) for x in places]

        model = gltf(wheels(0, 5, 10), ("lift", {(1, "translation"): {0: [5, 0, 0], 1: [5, 3, 0]}}))
        ends = {0: REST, 5: (5, 3, 0), 10: (10, 0, 0)}
        for places in ((0, 5, 10), (10, 0, 5), (5, 10)):
            with self.subTest(places):
                level = gltf(wheels(*places, scale=[0.5] * 3))
                self.assert_level_ends_at(cube_corners(*map(ends.get, places), size=0.5), model, level)
                self.assert_level_ends_at(cube_corners(*map(ends.get, places), size=0.5), model, gltf(wheels(0, 5)), level)

    def test_nodes_of_one_name_and_place_are_told_apart_by_their_parents(self):
        model = [node("left"), node("right"), node("door", "left", mesh=[]), node("door", "right", mesh=[])]
        clip = ("open", {("right", "translation"): {0: REST, 1: [7, 0, 0]}})
        level = gltf([node("right"), node("door", "right", mesh=[])])
        self.assert_level_ends_at(cube_corners((7, 0, 0)), gltf(model, clip), level)

    def test_bones_of_one_name_keep_their_own_vertices(self):
        def alike(text):
            return text.replace('"shoulder"', '"bone"').replace('"elbow"', '"bone"')

        self.write("far.gltf", alike(arm([(-1, 0, 1)])))
        pack = self.build(alike(arm([(-1, -0.5, 0, 1)], 90)), "--lod-model", "far.gltf", name="a.gltf")
        expected = np.array([(x, y, z) for x, y in ((-1, 0), (0, 0), (0, 1)) for z in (0, 1)])
        self.assertLess(posing.distance(posing.from_pack(pack, 1).points(0, 0.5), expected), 1e-4)

    def test_morphs_of_one_name_stay_with_their_meshes(self):
        nodes = [node("head", mesh=["smile"]), node("teeth", mesh=["smile"], translation=[0, 5, 0])]
        model = gltf(nodes, ("grin", {("teeth", "weights"): {0: [0], 1: [1]}}))
        self.assert_level_ends_at(cube_corners(REST, (1, 5, 0)), model, gltf(nodes))

    def test_level_numbers_in_both_files_names_are_ignored(self):
        model = gltf([node("hull_LOD0", mesh=[])], ("sail", {(0, "translation"): {0: REST, 1: [7, 0, 0]}}))
        self.assert_level_ends_at(cube_corners((7, 0, 0)), model, gltf([node("hull_LOD1", mesh=[])]))
