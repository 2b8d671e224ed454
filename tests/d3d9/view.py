"""Works out what meshview should show, from the first view in docs/runtime.md and Direct3D's lighting equation."""

import itertools
import math
import tempfile
import unittest
from pathlib import Path

import packfile
from d3d9 import wine

SIZE = 192
BACKGROUND = (52, 58, 70)
LIGHTS = [((-2, 6, -9), (0.95, 0.92, 0.86)), ((12, 3, -4), (0.36, 0.39, 0.45))]
YAW, PITCH, HALF_VIEW, FILL = math.radians(30), math.radians(20), 0.25, 0.92
FRONT = (0, 0, -1)


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def cross(a, b):
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def add(a, b, times=1):
    return tuple(x + times * y for x, y in zip(a, b))


def unit(vector):
    return tuple(x / math.hypot(*vector) for x in vector)


def to_bytes(color):
    return tuple(255 * min(channel, 1) for channel in color[:3])


def lit(normal, diffuse, glow=(0, 0, 0)):
    """The colour of a matt surface. `glow` is its ambient and emissive terms together."""
    for toward, color in LIGHTS:
        glow = add(glow, [c * d for c, d in zip(color, diffuse)], max(dot(unit(normal), unit(toward)), 0))
    return to_bytes(glow)


class Camera:
    """The first view of a model with these bounds. Points are in left-handed space."""

    def __init__(self, bounds, size=SIZE):
        self.size = size
        self.back = (math.sin(YAW) * math.cos(PITCH), math.sin(PITCH), -math.cos(YAW) * math.cos(PITCH))
        self.right = unit(cross(self.back, (0, 1, 0)))
        self.up = cross(self.right, self.back)

        middle = [(low + high) / 2 for low, high in zip(bounds.min, bounds.max)]
        corners = [add(corner, middle, -1) for corner in itertools.product(*zip(bounds.min, bounds.max))]
        slope = HALF_VIEW * FILL
        for_box = max(abs(dot(c, side)) / slope + dot(c, self.back) for c in corners for side in (self.right, self.up))
        for_sphere = (bounds.radius + math.dist(bounds.center, middle)) / math.sin(math.atan(slope))
        self.eye = add(middle, self.back, min(for_box, for_sphere))

    def project(self, point):
        """Where the point is seen, in pixels from the picture's top left corner."""
        ray = add(point, self.eye, -1)
        scale = self.size / 2 / (HALF_VIEW * -dot(ray, self.back))
        return (self.size / 2 + scale * dot(ray, self.right), self.size / 2 - scale * dot(ray, self.up))

    def pixel(self, point):
        return tuple(math.floor(place) for place in self.project(point))

    def covered(self, triangle):
        """The pixels whose centres the triangle covers."""
        a, b, c = map(self.project, triangle)

        def inside(x, y):
            sides = [(q[0] - p[0]) * (y - p[1]) - (q[1] - p[1]) * (x - p[0]) for p, q in ((a, b), (b, c), (c, a))]
            return min(sides) >= 0 or max(sides) <= 0

        return {(x, y) for x in range(self.size) for y in range(self.size) if inside(x + 0.5, y + 0.5)}


def drawn(picture):
    """The pixels that are not background."""
    return {place for place, color in picture.pixels().items() if color != BACKGROUND}


class DrawingTest(unittest.TestCase):
    """Has a temporary `folder`. `show` sets the `picture` and the `camera` that `assert_color` uses."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def capture(self, program, *arguments):
        """Runs a program that saves shot.png."""
        (self.folder / "shot.png").unlink(missing_ok=True)
        result = wine.run(program, *arguments, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.printed, self.picture = result.stdout, wine.Picture(self.folder / "shot.png")
        self.assertEqual((self.picture.width, self.picture.height), (SIZE, SIZE))
        return self.picture

    def show(self, pack, *options):
        self.camera = Camera(packfile.read(pack).models[0].bounds)
        return self.capture("meshview.exe", pack, "--size", SIZE, "--screenshot", "shot.png", *options)

    def assert_color(self, point, expected, note=""):
        """Allows for rounding to 8 bits in the states, the stages and the picture."""
        actual = self.picture[self.camera.pixel(point)]
        difference = max(abs(a - b) for a, b in zip(actual, expected))
        self.assertLessEqual(difference, 2, f"{note} at {point}: {actual} is not {tuple(map(round, expected))}")

    def assert_covers(self, triangles):
        """Allows for the few centres that lie within the rasteriser's precision of an edge."""
        expected = set().union(*map(self.camera.covered, triangles))
        self.assertGreater(len(expected), 500)
        self.assertLessEqual(len(drawn(self.picture) ^ expected), 4)
