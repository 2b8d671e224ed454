"""The draw list: culling, levels, batching and order."""

import itertools
import math
import random
import shutil

import scenes
from d3d9 import wine
from d3d9.scene_script import PERSPECTIVE, SIZE, ScriptTest, mixed, panel, placed, product
from d3d9.test_appearance import BEHIND, matte
from support import ROOT, ball, cube, mqo, mqo_object


def unlit(*color):
    return f'"m" shader(1) col({" ".join(map(str, color))})'


def turned(angle):
    cosine, sine = math.cos(angle), math.sin(angle)
    return [(cosine, 0, -sine, 0), (0, 1, 0, 0), (sine, 0, cosine, 0), (0, 0, 0, 1)]


class DrawListTest(ScriptTest):
    def add_mqo(self, *objects, materials, options=()):
        return self.add_pack(mqo(*objects, materials=materials), *options, name="model.mqo")

    def assert_same_picture(self, first, second):
        different = [place for place, color in first.picture.pixels().items() if math.dist(color, second.picture[place]) > 6]
        self.assertLessEqual(len(different), 0.01 * len(first.covered()), second.name)

    def test_what_lies_outside_any_plane_is_not_drawn(self):
        self.camera(projection=[(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1.1, 1), (0, 0, -1.1, 0)])  # It sees from depth 1 to 11.
        rigid, skinned = self.add_pack(panel(matte()())), self.add_pack(panel(matte()(), skinned=True))
        outside = [(-6.1, 0, 0), (6.1, 0, 0), (0, -6.1, 0), (0, 6.1, 0), (0, 0, -4.1), (0, 0, 6.1), (0, 0, -9)]
        inside = [(-5.7, 0, 0), (5.7, 0, 0), (0, -5.7, 0), (0, 5.7, 0), (0, 0, -3.9), (0, 0, 5.9)]
        shots = []
        for way, pack, fields in (("list", rigid, {}), ("character-list", skinned, dict(time=1))):
            for place in outside + inside:
                self.actor(pack, world=placed(*place), **fields)
                shots.append((place in inside, self.shot(way, place)))
        self.play()
        for is_inside, shot in shots:
            self.assertEqual((shot.draws, bool(shot.covered())), (int(is_inside), is_inside), shot.name)

    def test_a_pose_or_a_morph_that_reaches_into_view_is_drawn(self):
        gltf = scenes.Gltf()
        gltf.json["meshes"] = [dict(primitives=[gltf.primitive()]), dict(primitives=[gltf.primitive()], weights=[1])]
        gltf.json["meshes"][1]["primitives"][0]["targets"] = [{"POSITION": gltf.add([(-20, 2, 0)] * 8)}]
        gltf.json["nodes"] = [dict(mesh=0, translation=[20, 0, 0]), dict(mesh=1, translation=[20, 0, 0]), dict(mesh=0, translation=[30, 0, 0])]
        move = dict(input=gltf.add([[0], [1]]), output=gltf.add([(20, 0, 0), (0, -2, 0)]))
        gltf.json["animations"] = [dict(samplers=[move], channels=[dict(sampler=0, target=dict(node=0, path="translation"))])]
        cases = [(self.add_pack(gltf.text()), placed()), (self.add_pack(scenes.tentacle()), placed(5.5, -2))]
        pairs = []
        for pack, world in cases:
            for way in ("character", "character-list"):
                self.actor(pack, world=world, time=1)
                self.shot(way)
            pairs.append(self.shots[-2:])
        self.play()
        for alone, listed in pairs:
            self.assertGreater(len(alone.covered()), 30)
            self.assertEqual(listed.picture.rows, alone.picture.rows)
        self.assertEqual([shot.draws for shot in pairs[0]], [3, 2])

    def test_levels_are_picked_by_their_error_in_pixels(self):
        self.camera(projection=PERSPECTIVE)
        pack = self.add_mqo(ball(), materials=['"m"'], options=["--lod", "0.05"])
        model = self.packs[pack].models[0]
        error, radius = self.packs[pack].visible_error(model, 1), model.bounds.radius
        pixels = error * 2 * SIZE / 2 / (5 - 2 * radius)
        world, levels = placed(scale=(2, 2, 2)), []
        for level in (0, 1):
            self.actor(pack, world=world, level=level)
            levels.append(self.shot("single"))
        for tolerance, given, expected in ((0.98 * pixels, 1, 0), (1.02 * pixels, 0, 1), (0, 1, 1)):
            self.say("tolerance", tolerance)
            self.actor(pack, world=world, level=given)
            levels.append((self.shot("list"), expected))
        self.play()
        self.assertNotEqual(levels[0].picture.rows, levels[1].picture.rows)
        for shot, expected in levels[2:]:
            self.assertEqual((shot.picture.rows, shot.draws), (levels[expected].picture.rows, 1))

    def test_see_through_parts_come_last_from_back_to_front(self):
        square = lambda color: self.add_mqo(cube(size=2, at=(-1, -1, 0), each="M(0)"), materials=[unlit(*color)])  # noqa: E731
        red, green, solid = square((1, 0, 0, 0.5)), square((0, 1, 0, 0.5)), square((0, 0, 1, 1))
        thin = lambda z: placed(z=z, scale=(1, 1, 0.01))  # noqa: E731
        actors = [(solid, dict(world=thin(3))), (red, dict(world=thin(2))), (solid, dict(world=thin(1), tint=(1, 1, 1, 0.5))), (green, dict(world=thin(0))), (red, dict(world=thin(-1)))]
        negate_z = placed(scale=(1, 1, -1))
        for order in list(itertools.permutations(actors))[::17]:
            if len(self.shots) == 4:  # The rest have a right-handed camera.
                self.camera(projection=product(negate_z, PERSPECTIVE), view=product(placed(z=5), negate_z))
            for pack, fields in order:
                self.actor(pack, **fields)
            self.shot("list")
        self.play()
        expected = (0, 0, 1)
        for color in ((1, 0, 0), (0, 0, 1), (0, 1, 0), (1, 0, 0)):
            expected = mixed(expected, color, 0.5)
        for shot in self.shots:
            self.assert_shows(shot, (0, 0), expected)

    def test_a_fading_model_keeps_its_glass(self):
        # The wall's middle is nearer than the pane's, but the pane lies in front of it.
        wall = mqo_object("wall", [(-3, -1, 3), (-3, 1, 3), (1, 1, -1), (1, -1, -1)], [(0, 1, 2, 3)], each="M(0)")
        pane = mqo_object("pane", [(-0.5, -1, 0.7), (-0.5, 1, 0.7), (0.5, 1, -0.3), (0.5, -1, -0.3)], [(0, 1, 2, 3)], each="M(1)")
        self.actor(self.add_mqo(wall, pane, materials=[unlit(1, 0, 0, 1), unlit(0, 1, 0, 0.5)]), tint=(1, 1, 1, 0.99))
        shot = self.shot("list")
        self.play()
        self.assert_shows(shot, (0, 0), (0.5, 0.5, 0))

    def test_a_mixed_crowd_takes_a_call_a_part_and_looks_as_if_drawn_one_by_one(self):
        two_parts = self.add_mqo(cube(each="M(0)"), cube("b", at=(0, 1, 0), each="M(1)"), materials=['"a" col(1 0 0 1)', '"b" col(0 1 0 1)'])
        compact = self.add_mqo(ball(4), materials=['"m"'], options=["--layout", "compact"])
        team = (0, [0, 0, 1, 1] * 2 + [0] * 9)
        for count in (24, 63):
            for way in ("single", "list"):
                generator = random.Random(count)
                for cell in range(count):
                    world = product(turned(generator.uniform(0, 6)), placed(cell % 8 - 3.5, cell // 8 - 3.5, 0, (0.2, 0.2, 0.2)))
                    kinds = [(two_parts, {}), (compact, {}), (two_parts, dict(colors=team))]
                    pack, fields = kinds[cell % 3]
                    self.actor(pack, world=world, tint=(generator.random(), 1, 1, 1), **fields)
                self.shot(way)
        self.play()
        few, few_listed, many, many_listed = self.shots
        self.assert_same_picture(few, few_listed)
        self.assert_same_picture(many, many_listed)
        self.assertEqual([few_listed.draws, many_listed.draws], [4, 4])
        self.assertLessEqual(many_listed.calls, few_listed.calls)

    def test_without_instancing_opaque_parts_are_sorted_by_state(self):
        self.caps(0, 0)
        packs = [self.add_mqo(cube(each="M(0)"), materials=[f'"m" col({color} 1)']) for color in ("1 0 0", "0 1 0")]
        for count in (2, 42):
            for index in range(count):
                self.actor(packs[index % 2], world=placed(index / 20))
            self.shot("list")
        self.play()
        self.assertEqual(self.shots[1].calls - self.shots[0].calls, 2 * 40)  # A world transform and a draw for each.

    def test_two_thousand_instances_take_a_fifth_of_the_calls_of_a_loop_of_draw_subset(self):
        shutil.copytree(ROOT / "tests/examples/yard/data", self.folder / "yard")
        self.meshc("build", "yard")
        done = wine.run("count_calls.exe", "yard", cwd=self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        theirs, ours = (int(line.split()[0]) for line in done.stdout.splitlines())
        self.assertLessEqual(5 * ours, theirs, done.stdout)

    def test_a_bad_instance_is_reported_and_the_rest_are_drawn(self):
        pack = self.add_mqo(cube(each="M(0)"), materials=[unlit(1, 0, 0, 1)])
        self.actor(pack, world=placed(2), level=3)
        self.actor(pack)
        self.actor(pack, world=placed(math.nan))
        shot = self.shot("list")
        self.play()
        self.assertEqual((shot.message, shot.at(0.3, 0.3)), ("there is no level 3; the last is 0", (255, 0, 0)))
        self.assertEqual(shot.at(2.3, 0.3), tuple(round(255 * channel) for channel in BEHIND))

    def test_bringing_more_into_view_allocates_nothing(self):
        packs = [self.add_mqo(ball(), materials=['"m" dbls(1)'], options=["--lod", "0.3,0.05", "--geomorph"]), self.add_pack(panel(matte()(), skinned=True))]
        for view in (placed(z=-50), placed(z=5)):
            self.camera(projection=PERSPECTIVE, view=view)
            for index in range(20):
                self.actor(packs[index % 2], world=placed(z=index * 2), **(dict(time=index / 20) if index % 2 else {}))
            self.shot("character-list")
        self.play()
        self.assertEqual([(shot.draws > 0, shot.allocations, shot.first_allocations > 0) for shot in self.shots], [(False, 0, True), (True, 0, False)])

    def test_nor_does_a_finer_level_of_a_model_that_the_cpu_skins(self):
        pack = self.add_pack(panel(matte()(), skinned=True), "--lod", "0.2", "--lod-kind", "rebuilt")
        for level in (1, 0):
            self.actor(pack, level=level, time=1)
            self.shot("cpu")
        self.play()
        self.assertEqual([shot.first_allocations > 0 for shot in self.shots], [True, False])
