"""Levels of detail. Distances are measured here with NumPy, apart from meshc's own code."""

import itertools
import math
from collections import Counter

import numpy as np
import scenes
from cli.test_textures import gradient, saved
from packfile import Semantic
from support import TESTDATA, MeshcTest, area_vector, ball, corners_of, cube, land, mqo, mqo_object, square, triangles_of, volume, zipped

KINDS = ("index", "vertex", "rebuilt")
TWO_MATERIALS = ['"a"', '"b"']
BALL = mqo(ball(), materials=TWO_MATERIALS)


def seen(triangles):
    return [triangle for triangle in triangles if len(set(triangle)) == 3]


def open_edges(triangles):
    edges = Counter((triangle[at - 1], triangle[at]) for triangle in seen(triangles) for at in range(3))
    return [edge for edge, count in edges.items() if edges[edge[::-1]] != count]


def distance(first, second):
    """The larger of the two one-way distances, from corners, centres and the middles of edges."""

    def one_way(own, other):
        own, other = np.array(seen(own)), np.array(seen(other))
        points = np.unique(np.concatenate([*own, own.mean(1), *((own + np.roll(own, 1, 1)) / 2)]), axis=0)
        start = other - points[:, None, None]
        along = np.roll(other, -1, 1) - other
        share = np.clip(-(start * along).sum(-1) / (along**2).sum(-1), 0, 1)
        to_edges = np.linalg.norm(start + share[..., None] * along, axis=-1).min(-1)
        normals = np.cross(along[:, 0], along[:, 1])
        inside = ((np.cross(start, along) * normals[:, None]).sum(-1) > 0).all(-1)
        to_planes = np.abs((start[:, :, 0] * normals).sum(-1)) / (np.linalg.norm(normals, axis=-1) + 1e-30)
        return np.where(inside, to_planes, to_edges).min(-1).max()

    return max(one_way(first, second), one_way(second, first))


def blended(pack, level):
    """A level's triangles, with every vertex at its geomorph target."""
    model = pack.models[0]
    return [triangle for part in pack.level_parts(model, level) for triangle in pack.triangle_values(model, part, Semantic.NEXT_POSITION)]


def counts(pack):
    return [level.triangle_count for level in pack.levels]


def cube_sphere(side, radius_of=lambda point: math.hypot(*point)):
    """Six grids pushed out from a cube. Grid n has its U from 2n to 2n + 1."""
    numbers, faces = {}, []
    for island, (axis, sign) in enumerate(itertools.product(range(3), (1, -1))):
        for i, j in itertools.product(range(side), repeat=2):
            cell = [(i, j), (i, j + 1), (i + 1, j + 1), (i + 1, j)][::sign]
            corners = [tuple(np.roll((sign * side, 2 * u - side, 2 * v - side), axis)) for u, v in cell]
            uvs = " ".join(f"{2 * island + u / side} {v / side}" for u, v in cell)
            faces.append((tuple(numbers.setdefault(corner, len(numbers)) for corner in corners), f"UV({uvs})"))
    return [tuple(x / radius_of(point) for x in point) for point in numbers], faces


class GeneratedTest(MeshcTest):
    def each_kind(self, model, *options):
        return [self.build(model, "--lod-kind", kind, *options) for kind in KINDS]

    def test_what_each_kind_shares(self):
        index, vertex, rebuilt = self.each_kind(BALL, "--lod", "0.5,0.25")
        for pack in (index, vertex, rebuilt):
            self.assertEqual(counts(pack), [528, 264, 132])
            self.assertEqual([len(seen(triangles_of(pack, level))) for level in range(3)], counts(pack))
        plain = self.build(BALL)
        self.assertEqual(index.vertex_buffers[0].size, plain.vertex_buffers[0].size)
        self.assertEqual((vertex.index_buffers[0].size, {part.start_index for part in vertex.parts}), (plain.index_buffers[0].size, {0}))
        radii = [[math.hypot(*np.mean(triangle, 0)) for triangle in triangles_of(pack, 2)] for pack in (index, rebuilt)]
        self.assertLess(abs(1 - np.mean(radii[1])), 0.7 * abs(1 - np.mean(radii[0])))

    def test_export_counts_only_the_triangles_that_remain(self):
        self.build(BALL, "--lod", 0.25, "--lod-kind", "vertex")
        self.meshc("export", "out.meshpack", "--lod", 1, "-o", "a.obj")
        self.assertEqual((self.folder / "a.obj").read_text().count("\nf "), 132)

    def test_stored_error_is_the_measured_distance(self):
        for pack in self.each_kind(BALL, "--lod", "0.5,0.1", "--scale", 30):
            measured = [distance(triangles_of(pack), triangles_of(pack, level)) for level in (1, 2)]
            self.assert_near([level.error for level in pack.levels], [0, *measured], 1e-3)

    def test_no_cracks_between_materials_mirrored_halves_or_objects(self):
        points, faces = cube_sphere(8)
        right, left = ([face for face in faces if all(side * points[at][0] >= 0 for at in face[0])] for side in (1, -1))
        for model in (
            mqo(ball(material=lambda ring, step: int(ring + step % 7 > 8)), materials=TWO_MATERIALS),
            mqo(mqo_object("half", points, right, "mirror 1")),
            mqo(mqo_object("right", points, right), mqo_object("left", points, left)),
        ):
            for pack in self.each_kind(model, "--lod", "0.25,0.02"):
                self.assertEqual([open_edges(triangles_of(pack, level)) for level in range(3)], [[]] * 3)

    def test_hard_edges_and_seams_do_not_stall_it(self):
        for model, share in ((ball(fields="shading 0"), 0.25), (ball(24), 0.01), (mqo_object("o", *cube_sphere(8)), 0.01)):
            for pack in self.each_kind(mqo(model, materials=TWO_MATERIALS), "--lod", share):
                self.assertIn(round(counts(pack)[0] * share) - counts(pack)[1], range(3))
                self.assertEqual(self.messages, "")

    def test_no_triangle_spans_two_islands(self):
        for pack in self.each_kind(mqo(mqo_object("o", *cube_sphere(8))), "--lod", "0.25,0.06"):
            for level in (1, 2):
                uvs = pack.triangle_values(pack.models[0], pack.level_parts(pack.models[0], level)[0], Semantic.UV)
                for triangle, corners in zip(triangles_of(pack, level), uvs):
                    self.assertTrue(len(set(triangle)) < 3 or len({(u + 0.5) // 2 for u, _ in corners}) == 1, corners)

    def test_large_faces_of_a_bevelled_box_stay_flat(self):
        points, faces = cube_sphere(6, lambda point: 6)
        points = [tuple(x * (1 - 0.1 * (sum(abs(y) == 1 for y in point) - 1)) if abs(x) == 1 else 1.2 * x for x in point) for point in points]
        for pack in self.each_kind(mqo(mqo_object("box", points, [face for face, _ in faces], "facet 20")), "--lod", 0.25):
            corners, large = corners_of(pack, Semantic.NORMAL, 1), 0
            for at in range(0, len(corners), 3):
                area = np.array(area_vector([point for point, _ in corners[at : at + 3]]))
                if np.linalg.norm(area) > 0.3:
                    large += 1
                    self.assertGreater(min(np.dot(normal, area) for _, normal in corners[at : at + 3]), 0.995 * np.linalg.norm(area))
            self.assertGreaterEqual(large, 12)

    def test_triangles_go_where_they_matter_and_outlines_stay(self):
        flat = [(x / 6, -2, z / 6) for x in range(17) for z in range(17)]
        floor = mqo_object("floor", flat, [(at, at + 17, at + 18, at + 1) for at in range(16 * 17) if (at + 1) % 17])
        pack = self.build(mqo(ball(), floor, materials=TWO_MATERIALS), "--lod", 0.5)
        sphere, ground = pack.level_parts(pack.models[0], 1)
        self.assertLess(ground.primitive_count, 40)
        self.assert_near(sum(area_vector(triangle)[1] for triangle in pack.triangle_positions(pack.models[0], ground)), (16 / 6) ** 2)

    def test_tiled_floor_stretches_its_tiles_and_keeps_its_area(self):
        for side, windings in itertools.product((2, 5, 16), ([1], [1, -1])):
            points = [(x, 0, z) for x in range(side + 1) for z in range(side + 1)]
            tiles = [(at, at + side + 1, at + side + 2, at + 1) for at in range(side * (side + 1)) if (at + 1) % (side + 1)]
            faces = [(tile[::winding], "UV(0 0 1 0 1 1 0 1)") for winding in windings for tile in tiles]
            for kind, pack in zip(KINDS, self.each_kind(mqo(mqo_object("floor", points, faces)), "--lod", "0.5,0.25")):
                for level in (1, 2):
                    area = sum(abs(area_vector(triangle)[1]) for triangle in triangles_of(pack, level))
                    self.assert_near(area / len(windings) / side**2, 1, 0.01 if kind == "rebuilt" else 1e-5)  # It fits its corners.

    def test_small_pieces_thin_out_gradually(self):
        pieces = [cube(str(n), 0.2 + n / 400, (n % 10, 0, n // 10)) for n in range(100)]
        pack = self.build(mqo(*pieces), "--lod", "0.5,0.1,0.03")
        left = [level.parts for level in pack.levels]
        self.assertEqual(sorted(map(len, left), reverse=True), list(map(len, left)))
        self.assertGreater(len(left[3]), 2)
        self.assert_near(counts(pack), [1200, 600, 120, 36], 3)

    def test_auto_picks_a_falling_chain(self):
        pack = self.build(TESTDATA / "locomotive.mqo", "--lod", "auto")
        self.assertGreater(len(pack.levels), 3)
        self.assertTrue(all(0.45 * a < b < 0.55 * a for a, b in itertools.pairwise(counts(pack))))
        self.assertEqual(counts(self.build(mqo(cube()), "--lod", "auto")), [12])

    def test_error_cap_and_its_message(self):
        for pack in self.each_kind(BALL, "--lod", 0.05, "--lod-error", 0.06):
            self.assertLessEqual(distance(triangles_of(pack), triangles_of(pack, 1)), 0.06)
            self.assertLess(counts(pack)[1], 400)
        self.assertRegex(self.messages, r"where 26 were asked for: --lod-error stopped it \[lod-count-missed\]")

    def test_a_hair_that_the_error_cap_holds_does_not_hold_the_rest(self):
        hair = mqo_object("hair", [(2, 0, 0), (2, 1e-5, 0), (3, 0, 0)], [(0, 1, 2)])
        for pack in self.each_kind(mqo(ball(), hair, materials=TWO_MATERIALS), "--lod", 0.05, "--lod-error", 0.06):
            self.assertLessEqual(distance(triangles_of(pack), triangles_of(pack, 1)), 0.06)
            self.assertLess(counts(pack)[1], 400)

    def test_keep_protects_objects_and_materials(self):
        model = mqo(ball(material=lambda ring, step: int(ring < 3)), land(9), materials=TWO_MATERIALS)
        for name, part in (("land", 2), ("b", 1)):
            for pack in self.each_kind(model, "--lod", 0.4, "--lod-keep", name):
                before, after = (pack.triangle_positions(pack.models[0], pack.level_parts(pack.models[0], level)[part]) for level in (0, 1))
                self.assertEqual({frozenset(triangle) for triangle in before}, {frozenset(triangle) for triangle in after})
        self.build(model, "--lod", 0.4, "--lod-keep", "*")
        self.assertIn("--lod-keep stopped it", self.messages)

    def test_painted_weights_protect_vertices_when_asked(self):
        weights = "\n".join(["\tvertexattr {", "weit {", *(f"{point} 1" for point in range(24)), "}", "}", "\tface"])
        for options, protected in (([], False), (["--lod-weights"], True)):
            pack = self.build(BALL.replace("\tface", weights), "--lod", 0.15, *options)
            top_ring = {point for triangle in triangles_of(pack, 1) for point in triangle if 0.95 < point[1] < 1}
            self.assertEqual(len(top_ring) == 24, protected)

    def test_fully_blended_geomorph_has_the_next_levels_shape(self):
        for layout in ("fixed", "compact"):
            for pack in self.each_kind(BALL, "--lod", "0.5,0.2", "--geomorph", "--layout", layout):
                self.assertEqual([(e.stream, e.usage, e.usage_index) for e in pack.elements[-3:-1]], [(1, 0, 1), (1, 3, 1)])
                for level in range(3):
                    self.assertLess(distance(blended(pack, level), triangles_of(pack, min(level + 1, 2))), 1e-6)
                    targets = {normal for _, normal in corners_of(pack, Semantic.NEXT_NORMAL, level)}
                    self.assertLessEqual({normal for _, normal in corners_of(pack, Semantic.NORMAL, min(level + 1, 2))}, targets)


class AuthoredTest(MeshcTest):
    def test_names_make_levels(self):
        model = mqo(ball(name="ship"), cube("ship_LOD1", fields="visible 0"), ball(3, name="ship_lod2"), cube("flag", at=(5, 0, 0)), cube("odd_LOD1"), materials=TWO_MATERIALS)
        pack = self.build(model, "--lod", "auto")
        self.assertEqual(counts(pack), [528 + 24, 12 + 24, 24 + 24])
        self.assertEqual([{pack.nodes[part.node].name for part in pack.level_parts(pack.models[0], level)} for level in range(3)], [{"ship", "flag", "odd_LOD1"}] * 3)
        self.assertEqual(pack.index_buffers[0].size, 6 * (528 + 12 + 24 + 24))

    def test_files_make_levels_with_their_distances(self):
        self.write("far.mqo", mqo(cube("ball", 0.5, each="M(1)"), materials=['"x"', '"a"']))
        pack = self.build(BALL, "--lod-model", "far.mqo", "--geomorph")
        self.assertEqual((counts(pack), len(pack.materials), pack.parts[1].node), ([528, 12], 1, 0))
        self.assert_near(pack.levels[1].error, distance(triangles_of(pack), triangles_of(pack, 1)))
        self.assert_near([max(map(abs, point)) for triangle in blended(pack, 0) for point in triangle], [0.5] * 3 * 528)

    def test_level_that_only_moves_vertices_shares_the_indices(self):
        model = mqo(cube("box", fields="facet 180"), cube("box_LOD1", 0.5), cube("box_LOD2", 0.25, (3, 0, 0)))
        pack = self.build(model, "--geomorph")
        self.assertEqual((pack.index_buffers[0].size, counts(pack)), (72, [12] * 3))
        self.assertEqual({normal for _, normal in corners_of(pack, Semantic.NORMAL, 1)}, {p for p in itertools.product((-1, 0, 1), repeat=3) if math.hypot(*p) == 1})
        self.assertEqual([blended(pack, level) for level in range(3)], [triangles_of(pack, level) for level in (1, 2, 2)])
        self.assertEqual(pack.parts[2].bounds.center, (3, 0, 0))

    def test_two_meshes_of_one_level_with_the_originals_faces_are_both_drawn(self):
        self.write("far.mqo", mqo(cube("box", 0.5), cube("box", 0.25, (3, 0, 0))))
        pack = self.build(mqo(cube("box")), "--lod-model", "far.mqo")
        self.assert_near([volume(triangles_of(pack, level)) for level in range(2)], [8, 1 + 0.125], 1e-4)

    def test_one_mesh_can_serve_several_levels(self):
        scene = scenes.Gltf()
        nodes = [dict(name="tree_LOD0", mesh=0), dict(name="tree_LOD1", mesh=0, scale=[2, 2, 2]), dict(name="rock", mesh=0)]
        scene.json |= dict(meshes=[dict(primitives=[scene.primitive()])], nodes=nodes)
        for options in ([], ["--merge"]):
            pack = self.build(scene.text(), *options, name="a.gltf")
            self.assert_near([volume(triangles_of(pack, level)) for level in range(2)], [8 + 8, 64 + 8], 1e-3)

    def test_a_level_models_images_are_found_beside_it_and_then_beside_the_model(self):
        def textured(*names):
            materials = [f'"{name}" tex("{image}")' for name, image in names]
            faces = [square(f"M({number}) UV(0 0 0 1 1 1 1 0)") for number in range(len(names))]
            return mqo(*faces, materials=materials)

        self.write("skin.png", saved(gradient(4, 4), "PNG"))
        self.write("shared.png", saved(gradient(32, 32), "PNG"))
        self.write("far/skin.png", saved(gradient(8, 8), "PNG"))
        self.write("far/a.mqo", textured(("far", "skin.png"), ("both", "shared.png"), ("lost", "lost.png")))
        self.write("farthest.mqoz", zipped({"a.mqo": textured(("farthest", "skin.png")), "skin.png": saved(gradient(16, 16), "PNG")}))
        self.build(textured(("near", "skin.png")), "--lod-model", "far/a.mqo", "--lod-model", "farthest.mqoz")
        info = self.info()
        widths = {material["name"]: [info["textures"][slot["texture"]]["width"] for slot in material["textures"]] for material in info["materials"]}
        self.assertEqual(widths, {"near": [4], "far": [8], "both": [32], "lost": [], "farthest": [16]})
        self.assertRegex(self.messages, r'^far/a.mqo: warning: material "lost" .*\[missing-texture\]\n$')
