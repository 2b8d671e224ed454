"""`dump` and `diff`."""

import random
import re

from scenes import Gltf
from support import CUBE_FACES, CUBE_POINTS, MeshcTest, cube, land, mqo, mqo_object

SIDE = 13
BONES = 40
IDENTITY = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
# Each changes only how the triangles are ordered, indexed and divided into draws.
STORAGE_OPTIONS = ("--overdraw", "--max-bones 20", "--index 32", "--primitive strip", "--no-index", "--index 16 --primitive strip --max-bones 24 --overdraw")


def sheet(skinned=False, morphed=False, uses=1, change=lambda joints, weights, binds, offsets: None):
    """glTF of a bumpy sheet in two materials. Bones run along it, and each of two morphs lifts one end.

    `change` may edit the lists of rows before they are written.
    """
    points = [(x, (x * 7 + z * z) % 5 / 9, z) for x in range(SIDE) for z in range(SIDE)]
    cells = [at for at in range(SIDE * (SIDE - 1)) if (at + 1) % SIDE]
    triangles = [corners for a in cells for corners in ((a, a + 1, a + SIDE + 1), (a, a + SIDE + 1, a + SIDE))]
    first_bones = [point * (BONES - 1) // len(points) for point in range(len(points))]
    joints = [(bone, bone + 1, 0, 0) for bone in first_bones]
    weights = [(0.8, 0.2, 0, 0)] * len(points)
    binds = [IDENTITY] * BONES
    offsets = [[(0, float(x == end), 0) for x, _, _ in points] for end in (0, SIDE - 1)]
    change(joints, weights, binds, offsets)

    gltf, half = Gltf(), len(triangles) // 2
    skin = dict(JOINTS_0=joints, WEIGHTS_0=weights) if skinned else {}
    primitives = [gltf.primitive(points, part, **skin) | dict(material=at) for at, part in enumerate((triangles[:half], triangles[half:]))]
    if morphed:  # With normals of its own, a morph changes no vertex that it does not move.
        for primitive in primitives:
            primitive["attributes"]["NORMAL"] = gltf.add([(0, 1, 0)] * len(points))
            primitive["targets"] = [dict(POSITION=gltf.add(rows), NORMAL=gltf.add([(y / 2, 0, 0) for _, y, _ in rows])) for rows in offsets]
    nodes = [dict(name=f"use{use}", mesh=0, translation=[0, 3 * use, 0], scale=[(-1) ** use, 1, 1]) for use in range(uses)]
    gltf.json |= dict(nodes=nodes, meshes=[dict(primitives=primitives)], materials=[dict(name="near"), dict(name="far", doubleSided=True)])
    if skinned:
        nodes[0]["skin"] = 0
        nodes += [dict(name=f"bone{bone}") for bone in range(BONES)]
        gltf.json["skins"] = [dict(joints=list(range(uses, uses + BONES)), inverseBindMatrices=gltf.add(binds))]
    return gltf.text()


class DiffTest(MeshcTest):
    def diff(self, first, second, *options, status=1):
        for name, model in (("first", first), ("second", second)):
            self.meshc("build", self.write(name + ".mqo", model))
        return self.meshc("diff", "first.meshpack", "second.meshpack", *options, status=status).stdout

    def test_order_of_vertices_triangles_objects_and_materials_plays_no_part(self):
        shuffle = random.Random(1)
        triangles = [face[:3] for face in CUBE_FACES] + [(face[0], *face[2:]) for face in CUBE_FACES]
        first = mqo(mqo_object("a", CUBE_POINTS, triangles, each="M(0)"), cube("b", each="M(1)"), materials=['"x"', '"y"'])
        for _ in range(5):
            order = shuffle.sample(range(8), 8)
            faces = [tuple(order.index(face[(corner + 1) % 3]) for corner in range(3)) for face in shuffle.sample(triangles, 12)]
            other = mqo_object("a", [CUBE_POINTS[point] for point in order], faces, each="M(1)")
            self.assertEqual(self.diff(first, mqo(cube("b", each="M(0)"), other, materials=['"y"', '"x"']), status=0), "")
            dumps = [self.meshc("dump", name).stdout.partition('part "a"')[2] for name in ("first.meshpack", "second.meshpack")]
            self.assertEqual(*dumps)

    def test_tolerance_holds_even_when_it_changes_the_sorted_order(self):
        shake = random.Random(2)
        lines = land(12).split("\n")
        shaken = [" ".join(f"{float(x) + shake.uniform(-1e-4, 1e-4)}" for x in line.split()) if 2 <= at < 146 else line for at, line in enumerate(lines)]
        triangles = [re.sub(r"4 V\((\d+ \d+ \d+) \d+", r"3 V(\1", "\n".join(text)) for text in (lines, shaken)]
        self.diff(*map(mqo, triangles), "--tolerance", 0.001, status=0)
        self.assertIn("position differs", self.diff(*map(mqo, triangles), "--tolerance", 0.00005))

    def test_says_what_differs_and_by_how_much(self):
        plain = mqo(cube(each="M(0) UV(0 0 0 1 1 1 1 0)"), materials=['"m" power(5)'])
        part = 'model "first", level 0, part "cube" with material "m": '
        for old, new, expected in (
            ("0 1 1 1 1 0)", "0 1 1 1.25 1 0)", part + "uv0 differs by up to 0.25 in "),
            ("\t\t1 1 1\n", "\t\t1 1 1.5\n", part + "position differs by up to "),
            ("V(0 1 3 2)", "V(0 2 3 1)", part + "position differs"),
            ("4 V(0 1 3 2) M(0) UV(0 0 0 1", "3 V(0 1 3) M(0) UV(0 0", part + "12 triangles became 11"),
            (" UV(0 0 0 1 1 1 1 0)", "", part + "uv0 is only in the first"),
            ("power(5)", "power(7)", 'material "m": power differs by 2'),
            ('"cube"', '"box"', 'model "first", node "box" is only in the second'),
        ):
            self.assertIn(expected, self.diff(plain, plain.replace(old, new)))
        self.assertIn("up to 0.125 in 12 of 12", self.diff(mqo(cube()), mqo(cube(at=(0, 0.125, 0)))))

    def test_folders(self):
        for name, size in (("a/same", 1), ("b/same", 1), ("a/x/grown", 1), ("b/x/grown", 2), ("a/gone", 1), ("b/new", 1)):
            self.write(name + ".mqo", mqo(cube(size=size)))
        self.meshc("diff", "a", "b", status=1)  # No packs yet: comparing nothing is no pass.
        self.meshc("build", "a", "b")
        self.meshc("diff", "a", "a")
        expected = r"^gone.meshpack is only in the first\nnew.meshpack is only in the second\nx/grown.meshpack: .* by up to 1 .*\n$"
        self.assertRegex(self.meshc("diff", "a", "b", status=1).stdout, expected)


class StorageTest(MeshcTest):
    def pack(self, name, model, options):
        self.meshc("build", self.write("sheet.gltf", model), "-o", name, *options.split())
        return name

    def meaning(self, pack):
        """The dump, without the lines that say how each part is stored."""
        return re.sub(r"(?m)^ *stored: .*\n", "", self.meshc("dump", pack).stdout)

    def assert_storage_is_ignored(self, model, options):
        plain = self.pack("plain.meshpack", model, options)
        expected = self.meaning(plain)
        for storage in STORAGE_OPTIONS:
            with self.subTest(options=options, storage=storage):
                other = self.pack("other.meshpack", model, f"{options} {storage}")
                self.assertEqual(self.meshc("diff", plain, other, status=None).stdout, "")
                self.assertTrue(self.meaning(other) == expected, "the dumps differ")

    def test_every_kind_of_model_and_level(self):
        for model in (sheet(skinned=True), sheet(morphed=True), sheet(skinned=True, morphed=True), sheet(uses=3)):
            for kind in ("index", "vertex", "rebuilt"):
                self.assert_storage_is_ignored(model, f"--lod 0.5,0.1 --lod-kind {kind}")

    def test_geomorphs(self):
        for model in (sheet(), sheet(skinned=True)):
            for kind in ("index", "vertex", "rebuilt"):
                self.assert_storage_is_ignored(model, f"--lod 0.5,0.1 --lod-kind {kind} --geomorph")

    def test_joint_slots_that_the_layout_does_not_store(self):
        layout = "position:float3,blendweight:float1,blendindices:short2,normal:float3"
        self.assert_storage_is_ignored(sheet(skinned=True), f"--layout {layout}")

    def test_real_differences_in_the_rig_are_reported_however_it_is_split(self):
        def other_joint(joints, weights, binds, offsets):
            joints[1] = (0, 2, 0, 0)

        def distant_joint(joints, weights, binds, offsets):
            joints[1] = (0, BONES - 1, 0, 0)

        def other_weight(joints, weights, binds, offsets):
            weights[1] = (0.8 - 1 / 255, 0.2 + 1 / 255, 0, 0)

        def smallest_weight(joints, weights, binds, offsets):
            joints[1], weights[1] = (0, 1, 2, 0), (0.8 - 1 / 255, 0.2, 1 / 255, 0)

        def other_bind(joints, weights, binds, offsets):
            binds[3] = (*IDENTITY[:12], 0.5, 0, 0, 1)

        def other_offset(joints, weights, binds, offsets):
            offsets[0][1] = (0, 1.25, 0)

        def wider_morph(joints, weights, binds, offsets):
            offsets[1][1] = (0, 1, 0)

        plain = self.pack("plain.meshpack", sheet(skinned=True, morphed=True), "")
        for change, expected in (
            (other_joint, "joints differs"),
            (distant_joint, f'"bone{BONES - 1}" is only in the second'),
            (other_weight, "weights differs by up to 0.00392"),
            (smallest_weight, "joints differs"),
            (other_bind, '"bone3" differs by 0.5'),
            (other_offset, "morph0 position differs by up to 0.25"),
            (wider_morph, "morph1 position is only in the second"),
        ):
            for storage in ("", "--max-bones 12 --primitive strip"):
                with self.subTest(change=change.__name__, storage=storage):
                    changed = self.pack("changed.meshpack", sheet(skinned=True, morphed=True, change=change), storage)
                    self.assertIn(expected, self.meshc("diff", plain, changed, status=1).stdout)
                    self.assertIn(expected.replace("second", "first"), self.meshc("diff", changed, plain, status=1).stdout)
                    self.assertTrue(self.meaning(plain) != self.meaning(changed), "the dumps are equal")
