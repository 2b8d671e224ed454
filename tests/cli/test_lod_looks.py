"""What generated levels keep for the eye: poles, outsides, flat faces, foliage, joints and borders."""

import itertools
import math

import numpy as np
from cli.test_lod import KINDS, counts, cube_sphere, distance, seen
from cli.test_textures import saved
from clipfiles import turn
from packfile import Semantic
from PIL import Image, ImageDraw
from scenes import Gltf, add_clip
from support import TESTDATA, MeshcTest, area_vector, ball, cube, land, mqo, mqo_object, triangles_of

MATERIALS = ['"a"', '"b"']
COMPASS = [(math.cos(angle), 0, math.sin(angle)) for angle in np.arange(8) * math.pi / 4 + 0.1]


def tube(rings):
    """Points and MQO faces. Seen from its first ring, each ring runs anticlockwise."""
    sides = len(rings[0])
    cells = [(ring * sides + side, ring * sides + (side + 1) % sides) for ring in range(len(rings) - 1) for side in range(sides)]
    return [tuple(point) for ring in rings for point in ring], [(a, b, b + sides, a + sides) for a, b in cells]


def circle(sides):
    return [(math.sin(angle), math.cos(angle)) for angle in np.arange(sides) * 2 * math.pi / sides]


def pole(radius, bottom, top, rings, sides):
    return tube([[(radius * x, y, radius * z) for x, z in circle(sides)] for y in np.linspace(top, bottom, rings)])


def sphere(radius, side, **more):
    points, faces = cube_sphere(side)
    return mqo_object(f"sphere{radius}", [tuple(radius * x for x in point) for point in points], faces, **more)


def crown(count, half_side):
    """Square cards of material 0, turned at random, within 2 of (0, 6, 0)."""
    random, points = np.random.default_rng(4), []
    for _ in range(count):
        center = random.uniform(-2, 2, 3) + (0, 6, 0)
        along, across, _ = np.linalg.qr(random.normal(size=(3, 3)))[0] * half_side
        points += [tuple(center + u * along + v * across) for u, v in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return mqo_object("crown", points, np.arange(len(points)).reshape(-1, 4).tolist(), each="M(0) UV(0 0 1 0 1 1 0 1)")


def of_material(pack, level, name):
    model = pack.models[0]
    parts = [part for part in pack.level_parts(model, level) if pack.materials[part.material].name == name]
    return seen([triangle for part in parts for triangle in pack.triangle_positions(model, part)])


def shown_areas(triangles):
    """The area that faces each direction of the compass."""
    areas = np.array([area_vector(triangle) for triangle in triangles]).reshape(-1, 3)
    return np.array([(areas @ direction).clip(0).sum() for direction in COMPASS])


def coverage(triangles):
    """The pixels that the triangles cover, in three pictures along the axes. Each is 12 units wide."""
    total = 0
    for axes in itertools.combinations(range(3), 2):
        image = Image.new("1", (600, 600))
        for triangle in (np.array(triangles) - (0, 6, 0))[:, :, axes] * 50 + 300:
            ImageDraw.Draw(image).polygon(triangle.flatten().tolist(), fill=1)
        total += np.count_nonzero(image)
    return total


def total_area(triangles):
    return sum(math.hypot(*area_vector(triangle)) for triangle in triangles)


def diagonal(pack):
    return np.linalg.norm(np.ptp(np.reshape(triangles_of(pack), (-1, 3)), axis=0))


class PolesTest(MeshcTest):
    def assert_pole_stays(self, pack):
        """A three-sided pole within a round one shows at least half of its width from every side."""
        full = shown_areas(of_material(pack, 0, "b"))
        for level in range(1, len(pack.levels)):
            self.assertGreater(min(shown_areas(of_material(pack, level, "b")) / full), 0.45, f"level {level}")

    def test_trunk_keeps_its_width_from_every_side(self):
        for radius, rings, sides in ((0.15, 6, 8), (0.02, 6, 8), (0.05, 30, 12)):
            trunk = mqo_object("trunk", *pole(radius, 0, 5, rings, sides), each="M(1)")
            pack = self.build(mqo(crown(600, 0.5), trunk, materials=MATERIALS), "--lod", "auto")
            self.assertGreater(len(pack.levels), 3)
            self.assert_pole_stays(pack)

    def test_trunk_is_not_thinned_away_when_the_limit_holds_the_leaves(self):
        for leaves, bottom in itertools.product((600, 1200), (0, 2)):
            trunk = mqo_object("trunk", *pole(0.1, bottom, 5, 3, 6), each="M(1)")
            pack = self.build(mqo(crown(leaves, 0.15), trunk, materials=MATERIALS), "--lod", "auto", "--lod-kind", "rebuilt")
            self.assertGreater(len(pack.levels), 4)
            self.assert_pole_stays(pack)

    def test_mast_stays_on_a_small_model_and_on_a_very_large_one(self):
        mast = mqo_object("mast", *pole(0.005, 1, 3, 20, 6), each="M(1)")
        for rings, shares in ((12, "0.5,0.25,0.1"), (140, "0.9,0.05")):
            self.assert_pole_stays(self.build(mqo(ball(rings), mast, materials=MATERIALS), "--lod", shares))

    def test_auto_keeps_its_limit_and_goes_on_past_a_piece_that_must_stay(self):
        speck = mqo_object("speck", [(4, 0, 0), (4, 0.001, 0), (4, 0, 0.001)], [(0, 1, 2)], each="M(1)")
        for kind in KINDS:
            pack = self.build(mqo(ball(), speck, materials=MATERIALS), "--lod", "auto", "--lod-kind", kind)
            self.assertEqual((len(pack.levels), self.messages), (5, ""))
            self.assertLessEqual(distance(triangles_of(pack), triangles_of(pack, 4)), 0.1 * diagonal(pack))

    def test_auto_makes_no_first_level_past_its_limit(self):
        """Specks lie on a lattice, farther apart than the limit. Of two in each place half can go, and of one none."""

        def specks(copies):
            places = itertools.product((-1, 0, 1, 2), repeat=3)
            points = [(x + u, y + v, z + copy / 1000) for x, y, z in places for copy in range(copies) for u, v in ((0, 0), (0, 0.01), (0.01, 0))]
            return mqo(mqo_object("specks", points, np.arange(len(points)).reshape(-1, 3).tolist()))

        self.assertEqual(counts(self.build(specks(2), "--lod", "auto")), [128, 64])
        self.assertEqual(counts(self.build(specks(1), "--lod", "auto")), [64])


class HiddenTest(MeshcTest):
    def inner_share(self, outer_material, *options):
        """Of the triangles of a level of two nested spheres, the share that is on the inner one."""
        model = mqo(sphere(1, 8, each="M(0)"), sphere(0.9, 8, each="M(1)"), materials=[f'"a" {outer_material}', '"b"'])
        self.pack = self.build(model, "--lod", 0.5, *options)
        return len(of_material(self.pack, 1, "b")) / counts(self.pack)[1]

    def test_hidden_interior_goes_first_unless_it_is_kept(self):
        self.assertLess(self.inner_share(""), 0.2)
        self.assertLess(self.pack.visible_error(self.pack.models[0], 1), 0.35 * self.pack.levels[1].error)
        self.assert_near(self.inner_share("", "--lod-keep-hidden"), 0.5, 0.1)
        self.assertGreaterEqual(self.pack.visible_error(self.pack.models[0], 1), self.pack.levels[1].error)

    def test_glass_and_cut_outs_hide_nothing(self):
        holes = Image.fromarray(np.uint8([[(255, 255, 255, 255 * ((x + y) % 2)) for x in range(64)] for y in range(64)]))
        self.write("holes.png", saved(holes, "PNG"))
        self.write("solid.png", saved(holes.convert("RGB"), "PNG"))
        self.assert_near(self.inner_share("col(1 1 1 0.5)"), 0.5, 0.1)
        self.assert_near(self.inner_share('tex("holes.png")'), 0.5, 0.1)
        self.assertLess(self.inner_share('tex("solid.png")'), 0.2)

    def test_back_of_a_wall_hides_only_if_it_is_drawn(self):
        points, faces = cube_sphere(8)
        room = mqo_object("room", points, [face[::-1] for face, _ in faces], each="M(0)")
        shares = []
        for wall in ('"a"', '"a" dbls(1)'):
            pack = self.build(mqo(room, sphere(0.9, 8, each="M(1)"), materials=[wall, '"b"']), "--lod", 0.5)
            shares.append(len(of_material(pack, 1, "b")) / counts(pack)[1])
        self.assertGreater(shares[0], 0.4)
        self.assertLess(shares[1], 0.2)

    def test_hidden_part_does_not_come_through_its_cover(self):
        def hoop(name, radius, steps, material):
            angles = np.linspace(0, 2 * math.pi, steps + 1)
            rings = [[((1 + radius * u) * round(math.cos(a), 9), radius * v, (1 + radius * u) * round(math.sin(a), 9)) for u, v in circle(8)] for a in angles]
            return mqo_object(name, *tube(rings), each=f"M({material})")

        pack = self.build(mqo(hoop("tyre", 0.1, 48, 0), hoop("wire", 0.06, 48, 1), materials=MATERIALS), "--lod", 0.3)
        wire = np.array(of_material(pack, 1, "b")).reshape(-1, 3, 3)
        middles = (wire + np.roll(wire, 1, 1)) / 2
        from_center_line = np.hypot(np.hypot(middles[..., 0], middles[..., 2]) - 1, middles[..., 1])
        self.assertLess(len(wire), 0.3 * counts(pack)[1])
        self.assertLess(from_center_line.max(initial=0), 0.13)

    def test_authored_level_without_the_interior_has_a_small_visible_error(self):
        self.write("far.mqo", mqo(cube("box", each="M(0)"), materials=MATERIALS))
        for paint, options, shows in (("", [], False), ("col(1 1 1 0.5)", [], True), ("", ["--lod-keep-hidden"], True)):
            model = mqo(cube("box", each="M(0)"), cube("cargo", 0.5, each="M(1)"), materials=[f'"a" {paint}', '"b"'])
            pack = self.build(model, "--lod-model", "far.mqo", *options)
            self.assert_near([pack.levels[1].error, pack.visible_error(pack.models[0], 1)], [0.5, 0.5 if shows else 0.005])


class ShadingTest(MeshcTest):
    def test_locomotives_cab_stays_flat_at_a_fifth(self):
        for kind in KINDS:
            pack = self.build(TESTDATA / "locomotive.mqo", "--lod", "0.5,0.2", "--lod-kind", kind)
            cab_center = (0, 165, 91)
            model, flat_area, whole_area = pack.models[0], 0, 0
            for part in pack.level_parts(model, 2):
                if pack.materials[part.material].name != "cream paint":
                    continue
                for corners, normals in zip(pack.triangle_positions(model, part), pack.triangle_values(model, part, Semantic.NORMAL)):
                    faces_outward = np.dot(area_vector(corners), np.mean(corners, 0) - cab_center) > 0
                    whole_area += total_area([corners]) * faces_outward
                    flat_area += total_area([corners]) * (faces_outward and np.ptp(normals, axis=0).max() < 0.01)
            self.assertGreater(flat_area, 0.97 * whole_area)

    def test_tiled_box_keeps_its_area_and_corners(self):
        for side, kind in itertools.product((3, 8), KINDS):
            points, faces = cube_sphere(side, lambda point: side)
            box = mqo_object("box", points, [face for face, _ in faces], "facet 30", each="UV(0 0 1 0 1 1 0 1)")
            pack = self.build(mqo(box), "--lod", "0.5,0.25", "--lod-kind", kind)
            for level in (1, 2):
                triangles = seen(triangles_of(pack, level))
                self.assert_near(total_area(triangles), 24, 1e-3)
                self.assertLessEqual(set(itertools.product((-1, 1), repeat=3)), set(map(tuple, np.round(triangles, 4).reshape(-1, 3))))

    def test_auto_does_not_make_holes_in_a_floor_of_separate_tiles(self):
        points = [(x + u, 0, z + v) for x in range(16) for z in range(16) for u, v in ((0, 0), (0.96, 0), (0.96, 0.96), (0, 0.96))]
        floor = mqo_object("floor", points, np.arange(1024).reshape(-1, 4).tolist(), each="M(1)")
        self.assertEqual(counts(self.build(mqo(floor, materials=MATERIALS), "--lod", "auto")), [512])
        pack = self.build(mqo(floor, ball(24), materials=MATERIALS), "--lod", "auto")
        self.assertGreater(len(pack.levels), 2)
        self.assertGreater(total_area(of_material(pack, len(pack.levels) - 1, "b")), 0.65 * 256 * 0.96**2)

    def test_stretched_tiles_are_a_visible_error_though_nothing_moves(self):
        points = [(x, 0, z) for x in range(9) for z in range(9)]
        tiles = [(at, at + 9, at + 10, at + 1) for at in range(72) if (at + 1) % 9]
        tiled, plain = (self.build(mqo(mqo_object("floor", points, tiles, each=uvs)), "--lod", 0.25) for uvs in ("UV(0 0 1 0 1 1 0 1)", ""))
        self.assert_near([tiled.levels[1].error, plain.visible_error(plain.models[0], 1)], [0, 0], 1e-4)
        self.assertGreater(tiled.visible_error(tiled.models[0], 1), 0.25)  # A quarter of a tile.


class FoliageTest(MeshcTest):
    def test_cards_go_whole_and_the_rest_grow_where_the_kind_allows(self):
        for kind in KINDS:
            pack = self.build(mqo(crown(800, 0.12), materials=MATERIALS), "--lod", "0.5,0.2", "--lod-kind", kind)
            full = coverage(triangles_of(pack))
            for level in (1, 2):
                triangles = seen(triangles_of(pack, level))
                self.assertEqual(len({point for triangle in triangles for point in triangle}), 2 * len(triangles))
                if kind == "index":
                    self.assert_near(total_area(triangles), len(triangles) * 0.24**2 / 2, 1e-3)
                else:
                    self.assert_near(coverage(triangles) / full, 1, 0.12)

    def test_growth_keeps_within_the_error_limit(self):
        pack = self.build(mqo(crown(150, 0.7), materials=MATERIALS), "--lod", 0.5, "--lod-kind", "rebuilt", "--lod-error", 0.9)
        self.assertLess(counts(pack)[1], 200)
        self.assertLessEqual(distance(triangles_of(pack), triangles_of(pack, 1)), 0.9)

    def test_separate_tiles_are_not_foliage_and_do_not_grow(self):
        points = [(x + u, 0, z + v) for x in range(0, 16, 2) for z in range(0, 16, 2) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
        pack = self.build(mqo(mqo_object("stones", points, np.arange(256).reshape(-1, 4).tolist())), "--lod", 0.5, "--lod-kind", "rebuilt")
        self.assert_near(total_area(triangles_of(pack, 1)), 32)


class PoseTest(MeshcTest):
    def arm(self, has_clip=True):
        """A straight tube 2 long, whose two bones blend between 0.85 and 1.15. The clip bends it by 90 degrees."""
        file = Gltf()
        points, faces = pole(0.2, 0, 2, 25, 12)
        shares = [min(max((y - 0.85) / 0.3, 0), 1) for _, y, _ in points]
        triangles = [corners for a, b, c, d in faces for corners in ((a, c, b), (a, d, c))]
        skin = dict(JOINTS_0=[(0, 1, 0, 0)] * len(points), WEIGHTS_0=[(1 - share, share, 0, 0) for share in shares])
        to_elbow = np.eye(4)
        to_elbow[3, 1] = -1
        file.json["meshes"] = [dict(primitives=[file.primitive(points, triangles, **skin)])]
        file.json["nodes"] = [dict(name="upper", children=[1]), dict(name="lower", translation=[0, 1, 0]), dict(name="arm", mesh=0, skin=0)]
        file.json["skins"] = [dict(joints=[0, 1], inverseBindMatrices=file.add([np.eye(4).flatten().tolist(), to_elbow.flatten().tolist()]))]
        if has_clip:
            add_clip(file, "bend", {(1, "rotation"): {0: turn(0), 1: turn(90)}})
        return file.text()

    def posed_triangles(self, level):
        self.meshc("export", "out.meshpack", "--clip", 0, "--time", 1, "--lod", level, "-o", "posed.obj")
        rows = [line.split() for line in (self.folder / "posed.obj").read_text().splitlines() if line]
        points = [tuple(map(float, row[1:4])) for row in rows if row[0] == "v"]
        return [tuple(points[int(corner.split("/")[0]) - 1] for corner in row[1:]) for row in rows if row[0] == "f"]

    def test_elbow_keeps_its_loops_and_the_error_is_that_of_the_bend(self):
        for kind in KINDS:
            pack = self.build(self.arm(), "--lod", 0.2, "--lod-kind", kind, name="a.gltf")
            bent = distance(self.posed_triangles(0), self.posed_triangles(1))
            self.assertLess(bent, 0.06)  # With no loops it would be 0.7.
            self.assertGreaterEqual(pack.levels[1].error, bent - 1e-4)
            self.assertLess(pack.levels[1].error, 0.06)

    def test_elbow_keeps_loops_even_without_a_clip(self):
        pack = self.build(self.arm(has_clip=False), "--lod", 0.2, name="a.gltf")
        self.assertGreaterEqual(len({point for triangle in triangles_of(pack, 1) for point in triangle if 0.8 < point[1] < 1.2}), 12)

    def morphing_sheet(self):
        """A flat square, whose morph raises the point (4, 0, 7) by 2."""
        file = Gltf()
        points = [(x, 0, z) for x in range(13) for z in range(13)]
        triangles = [corners for at in range(156) if (at + 1) % 13 for corners in ((at, at + 1, at + 13), (at + 1, at + 14, at + 13))]
        bump = file.add([(0, 2 * (point == (4, 0, 7)), 0) for point in points])
        file.json |= dict(meshes=[dict(primitives=[file.primitive(points, triangles) | dict(targets=[{"POSITION": bump}])])], nodes=[dict(mesh=0)])
        return file

    def test_morph_keeps_the_points_that_it_raises(self):
        file = self.morphing_sheet()
        add_clip(file, "rise", {(0, "weights"): {0: [0], 1: [1]}})
        self.build(file.text(), "--lod", 0.15, name="a.gltf")
        self.assertLess(distance(self.posed_triangles(0), self.posed_triangles(1)), 0.01)

    def test_morph_counts_even_if_no_clip_sets_it(self):
        pack = self.build(self.morphing_sheet().text(), "--lod", 0.15, name="a.gltf")
        kept = {(x, abs(z)) for triangle in triangles_of(pack, 1) for x, _, z in triangle}
        self.assertLessEqual({(4, 7), (3, 7), (5, 7), (4, 6), (4, 8), (3, 8), (5, 6)}, kept)

    def test_error_is_that_of_the_instance_that_a_clip_enlarges(self):
        file = Gltf()
        points, faces = pole(1, 0, 2, 3, 24)
        triangles = [corners for a, b, c, d in faces for corners in ((a, c, b), (a, d, c))]
        file.json["meshes"] = [dict(primitives=[file.primitive(points, triangles)])]
        file.json["nodes"] = [dict(name="still", mesh=0), dict(name="growing", mesh=0, translation=[30, 0, 0])]
        add_clip(file, "grow", {(1, "scale"): {0: [1, 1, 1], 1: [10, 10, 10]}})
        pack = self.build(file.text(), "--lod", 0.15, name="a.gltf")
        grown = distance(self.posed_triangles(0), self.posed_triangles(1))
        self.assertGreater(grown, 0.3)
        self.assertGreaterEqual(pack.levels[1].error, grown - 1e-3)

    def test_pieces_that_touch_at_rest_and_part_in_a_clip_stay_whole(self):
        file = Gltf()
        points = [(x + 4 * half, 0, z) for half in (0, 1) for x in range(5) for z in range(5)]
        cells = [25 * half + at for half in (0, 1) for at in range(20) if (at + 1) % 5]
        triangles = [corners for at in cells for corners in ((at, at + 1, at + 5), (at + 1, at + 6, at + 5))]
        skin = dict(JOINTS_0=[(at // 25, 0, 0, 0) for at in range(50)], WEIGHTS_0=[(1, 0, 0, 0)] * 50)
        file.json["meshes"] = [dict(primitives=[file.primitive(points, triangles, **skin)])]
        file.json["nodes"] = [dict(name="left"), dict(name="right"), dict(name="doors", mesh=0, skin=0)]
        file.json["skins"] = [dict(joints=[0, 1], inverseBindMatrices=file.add([np.eye(4).flatten().tolist()] * 2))]
        add_clip(file, "open", {(1, "translation"): {0: [0, 0, 0], 1: [3, 0, 0]}})
        pack = self.build(file.text(), "--lod", 0.0625, name="a.gltf")
        self.assert_near([counts(pack)[1], total_area(self.posed_triangles(1)), pack.levels[1].error], [4, 32, 0], 1e-4)


class BorderTest(MeshcTest):
    def border_edges(self, pack, level):
        edges = {(triangle[at - 1], triangle[at]) for triangle in seen(triangles_of(pack, level)) for at in range(3)}
        return {edge for edge in edges if edge[::-1] not in edges}

    def test_locked_borders_keep_every_open_edge(self):
        for kind in KINDS:
            pack = self.build(mqo(land(20)), "--lod", "0.5,0.2", "--lod-kind", kind, "--lod-lock-borders")
            self.assertEqual(len(self.border_edges(pack, 0)), 76)
            self.assertEqual([self.border_edges(pack, level) for level in (1, 2)], [self.border_edges(pack, 0)] * 2)
            self.assert_near(counts(pack), [722, 361, 144], 1)
        self.assertLess(len(self.border_edges(self.build(mqo(land(20)), "--lod", 0.2), 1)), 60)

    def test_sheet_with_a_back_cut_along_other_diagonals_has_a_border_too(self):
        points = [(x, (x + z) % 2 * (2 <= min(x, z) and max(x, z) <= 10), z) for x in range(13) for z in range(13)]
        quads = [(at, at + 13, at + 14, at + 1) for at in range(156) if (at + 1) % 13]
        faces = [face for a, b, c, d in quads for face in ((a, b, c), (a, c, d), (b, a, d), (b, d, c))]
        pack = self.build(mqo(mqo_object("sheet", points, faces)), "--lod", 0.25, "--lod-lock-borders")
        on_border = {(x, z) for triangle in triangles_of(pack, 1) for x, _, z in triangle if {x, abs(z)} & {0, 12}}
        self.assertEqual(len(on_border), 48)
        self.assertLessEqual(counts(pack)[1], 144)

    def test_a_count_that_they_prevent_is_reported(self):
        self.build(mqo(land(20)), "--lod", 0.05, "--lod-lock-borders")
        self.assertIn("--lod-lock-borders stopped it", self.messages)


class LimitTest(MeshcTest):
    def test_tight_limit_still_takes_most_of_a_detailed_model(self):
        pack = self.build(TESTDATA / "locomotive.mqo", "--lod", 0.1, "--lod-error", 3)
        self.assertLess(counts(pack)[1], 0.4 * counts(pack)[0])
        self.assertLessEqual(pack.levels[1].error, 3)

    def test_large_kept_part_does_not_stop_the_rest(self):
        model = mqo(land(182, each="M(1)"), crown(1000, 0.1), materials=MATERIALS)
        pack = self.build(model, "--lod", 0.98, "--lod-keep", "b")
        self.assertEqual(self.messages, "")
        self.assert_near(counts(pack)[1], 0.98 * counts(pack)[0], 2)


class CrowdedTest(MeshcTest):
    def test_hubs_and_stacked_faces_meet_their_count(self):
        rim = [(x, 0.5, z) for x, z in circle(400)]
        pages = mqo_object("pages", [(0, 0, 0), (0, 1, 0), *rim], [(0, 1, tip) for tip in range(2, 402)])
        cone = mqo_object("cone", [(0, 1, 0), *rim], [(0, 1 + (side + 1) % 400, 1 + side) for side in range(400)])
        net = mqo_object("net", [(x, z * z, z) for x, z in circle(14)], list(itertools.combinations(range(14), 3)))
        for model in (pages, cone, net):
            pack = self.build(mqo(model), "--lod", 0.25)
            self.assertLessEqual(counts(pack)[1], round(counts(pack)[0] / 4))
            self.assertGreater(counts(pack)[1], counts(pack)[0] / 8)
