"""Lathe and patch."""

import math

from packfile import Semantic
from support import CUBE_FACES, CUBE_POINTS, MeshcTest, area_vector, corners_of, cube, mqo, mqo_object, square
from support import triangles_of, volume


def points_of(pack):
    return {point for triangle in triangles_of(pack) for point in triangle}


class LatheTest(MeshcTest):
    def can(self, axis, sides, lines=((0, 1), (1, 2), (2, 3))):
        """Of radius 2 and height 3, with its ends on the axis."""
        points = [[0, 0, 0] for _ in range(4)]
        for point, (radius, height) in zip(points, ((0, 0), (2, 0), (2, 3), (0, 3))):
            point[axis], point[(axis + 1) % 3] = height, radius
        return self.build(mqo(mqo_object("can", points, lines, f"lathe {sides}; lathe_axis {axis}; lathe_seg 12")))

    def test_each_axis_and_side(self):
        for axis in range(3):
            front, back, both = (triangles_of(self.can(axis, sides)) for sides in (1, 2, 3))
            self.assertEqual((len(front), len(back), len(both)), (48, 48, 96))
            self.assert_near(abs(volume(front)), 36, 1e-4)  # A 12-gon of radius r has the area 3r^2.
            self.assert_near((volume(back), volume(both)), (-volume(front), 0), 1e-4)
            self.assertEqual({abs(point[axis]) for triangle in front for point in triangle}, {0, 3})
        self.assertEqual(self.messages, "")

    def test_profile_drawn_downwards_faces_outward_round_y(self):
        self.assertGreater(volume(triangles_of(self.can(1, 1, [(3, 2), (2, 1), (1, 0)]))), 0)

    def test_a_line_drawn_backwards_leaves_no_crease_on_both_sides(self):
        points = [(2, 0, 0), (2.5, 1, 0), (2, 2, 0)]
        counts = [self.build(mqo(mqo_object("vase", points, [(0, 1), last], "lathe 3; lathe_seg 12"))).levels[0].vertex_count for last in ((1, 2), (2, 1))]
        self.assertEqual(counts, [72, 72])

    def test_polygons_stay_and_no_lines_is_fine(self):
        self.assertEqual(len(triangles_of(self.build(mqo(cube(fields="lathe 3; lathe_axis 1; lathe_seg 8"))))), 12)


class PatchTest(MeshcTest):
    def test_cube_has_catmull_and_clarks_points(self):
        for patch in (3, 4):
            pack = self.build(mqo(cube(fields=f"patch {patch}; segment 1")))
            shapes = {tuple(sorted(round(abs(x), 5) for x in point)) for point in points_of(pack)}
            self.assertEqual(shapes, {(0, 0, 1), (0, 0.75, 0.75), (0.55556,) * 3})
            self.assertEqual(len(triangles_of(pack)), 48)
            self.assertGreater(volume(triangles_of(pack)), 0)

    def test_limit_surface(self):
        pack = self.build(mqo(cube(fields="patch 4; segment 2; patchlimitsurface 1")))
        self.assertIn((0.5, 0.5, 0.5), {tuple(round(x, 5) for x in point) for point in points_of(pack)})

    def test_creases(self):
        def size(patch, crease):
            return volume(triangles_of(self.build(mqo(cube(fields=f"patch {patch}; segment 3", each=f"CRS({f'{crease} ' * 4})")))))

        self.assert_near((size(3, 1), size(4, 3)), (8, 8))
        self.assertLess(size(4, 0), size(4, 1))
        self.assertLess(size(4, 1), 7.9)

    def test_open_edges_are_curves_of_their_own(self):
        self.assertIn((0.125, 0.125, 0), points_of(self.build(mqo(square(fields="patch 3; segment 1")))))
        self.assertIn((0, 0, 0), points_of(self.build(mqo(square(fields="patch 4; segment 1; patchmeshinterp 2")))))

    def test_uvs_colors_and_materials_follow(self):
        attributes = "M(0) UV(0 0 0 1 1 1 1 0) COL(4278190080 4278190080 4278190335 4278190335)"
        pack = self.build(mqo(square(attributes, fields="patch 4; segment 2; patchmeshinterp 2"), materials=['"m" vcol(1)']))
        for (point, uv), (_, color) in zip(corners_of(pack, Semantic.UV), corners_of(pack, Semantic.COLOR)):
            self.assert_near((uv, color[0]), (point[:2], point[0]), 0.003)
        faces = [(face, f"M({int(face == CUBE_FACES[0])})") for face in CUBE_FACES]
        pack = self.build(mqo(mqo_object("o", CUBE_POINTS, faces, "patch 3; segment 2"), materials=['"a"', '"b"']))
        self.assertEqual([part.primitive_count for part in pack.parts], [160, 32])

    def test_smooth_across_a_mirrors_seam(self):
        half = [(max(x, 0), y, z) for x, y, z in CUBE_POINTS], [face for face in CUBE_FACES if face != (0, 2, 6, 4)]
        for mirror in (1, 2):
            pack = self.build(mqo(mqo_object("half", *half, f"mirror {mirror}; patch 3; segment 2")))
            seam = [normal[0] for point, normal in corners_of(pack, Semantic.NORMAL) if abs(point[0]) < 1e-6]
            self.assert_near(seam, [0] * 96)

    def test_triangles_become_quads_unless_kept(self):
        for keep, count in ((0, 6), (1, 4)):
            model = mqo_object("t", [(0, 0, 0), (0, 1, 0), (1, 0, 0)], [(0, 1, 2)], f"patch 3; segment 1; patchtri {keep}")
            triangles = triangles_of(self.build(mqo(model)))
            self.assertEqual([area_vector(triangle)[2] < 0 for triangle in triangles], [True] * count)

    def test_spline_patch_passes_through_its_points_with_a_warning(self):
        points = points_of(self.build(mqo(cube(fields="patch 1; segment 4"))))
        self.assertLess(min(math.dist(point, (1, 1, 1)) for point in points), 0.01)
        self.assertRegex(self.messages, r"model.mqo:4: warning: .*\[spline-patch\]")
