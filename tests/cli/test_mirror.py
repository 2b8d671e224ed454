"""Metasequoia's mirror, in each of its forms."""

from support import CUBE_FACES, CUBE_POINTS, MeshcTest, cube, mqo, mqo_object, triangles_of, volume


def half_box(gap, fields):
    """A cube from x = gap to gap + 2, open towards the plane x = 0."""
    points = [(x + 1 + gap, y, z) for x, y, z in CUBE_POINTS]
    return mqo(mqo_object("half", points, [face for face in CUBE_FACES if face != (0, 2, 6, 4)], fields))


class MirrorTest(MeshcTest):
    def test_each_axis_doubles_the_object(self):
        for axes in range(1, 8):
            pack = self.build(mqo(cube(at=(3, 3, 3), fields=f"mirror 1; mirror_axis {axes}")))
            self.assert_near(volume(triangles_of(pack)), 8 * 2 ** axes.bit_count())
            self.assert_near(pack.models[0].bounds.center, [0 if axes >> n & 1 else c for n, c in enumerate((3, 3, -3))])

    def test_axis_alone_does_nothing(self):
        self.assertEqual(len(triangles_of(self.build(mqo(cube(fields="mirror 0; mirror_axis 7"))))), 12)

    def test_joined_halves_share_the_points_on_the_plane(self):
        for mirror, vertices in ((2, 4), (1, 6)):
            roof = mqo_object("roof", [(0, 0, 0), (0, 0, 1), (9, 1, 0)], [(0, 1, 2)], f"mirror {mirror}; mirror_dis 1")
            level = self.build(mqo(roof)).levels[0]
            self.assertEqual((level.triangle_count, level.vertex_count), (2, vertices))
        self.assert_near(volume(triangles_of(self.build(half_box(0, "mirror 2")))), 16)

    def test_open_edges_are_bridged_within_the_distance(self):
        triangles = triangles_of(self.build(half_box(1, "mirror 2")))
        self.assertEqual(len(triangles), 28)
        self.assert_near(volume(triangles), 24)
        for distance, count in ((2.5, 28), (0.5, 20)):
            self.assertEqual(len(triangles_of(self.build(half_box(1, f"mirror 2; mirror_dis {distance}")))), count)

    def test_local_frame(self):
        frame = "mirror 1; translation 0 10 0; rotation 0 0 90; mirror_axis "  # Its X axis is the model's Y.
        self.assert_near(self.build(mqo(cube(at=(3, 0, 0), fields=frame + "9"))).models[0].bounds.center, (3, 10, 0))
        self.assert_near(self.build(mqo(cube(at=(3, 0, 0), fields=frame + "1"))).models[0].bounds.center, (0, 0, 0))
