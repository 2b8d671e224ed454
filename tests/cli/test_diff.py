"""`dump` and `diff`."""

import random
import re

from support import CUBE_FACES, CUBE_POINTS, MeshcTest, cube, land, mqo, mqo_object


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
