"""Where the draw list switches from one level to the next, and how much of the picture changes there."""

import itertools
import math

import numpy as np
from cli.test_visible_errors import COLORS, write_colored_levels
from d3d9.scene_script import SIZE, VISIBLE, WORST_DISTANCE, ScriptTest, placed, product
from d3d9.view import BACKGROUND, Camera
from support import TESTDATA, ball, cube, mqo

VIEW_SIDE = 8  # What the default camera sees, in world units.
NOTICEABLE = 32  # A difference in one channel, out of 255.
MAX_CHANGED_SHARE = 0.05
STRAY_PIXELS = 10  # Parts thinner than a pixel come and go, however little they move. It matters only for tiny pictures.


def cargo_pod():
    """A striped sphere with a box on top. Most of its triangles are crates inside it, which nobody outside sees."""
    hull = ball(16, material=lambda ring, step: ring // 4 % 2)
    hatch = cube("hatch", size=0.3, at=(-0.15, 0.9, -0.15), each="M(2)")
    places = itertools.product((-0.5, -0.3, -0.1, 0.1, 0.3), repeat=3)
    crates = [cube(f"crate{number}", size=0.12, at=place, each="M(2)") for number, place in enumerate(places)]
    return mqo(hull, hatch, *crates, materials=['"white"', '"red" col(1 0.2 0.2 1)', '"yellow" col(1 0.8 0.1 1)'])


def switch_size(pack, error):
    """The diameter in pixels of the model's bounding sphere at which this error covers one pixel."""
    return 2 * pack.models[0].bounds.radius / error if error > 0 else math.inf


def colors_of(shot):
    picture = shot.picture
    return np.frombuffer(b"".join(picture.rows), np.uint8).reshape(picture.height, picture.width, 3).astype(np.int16)


def lacks_match(colors, others):
    """For each pixel, whether `others` has no such colour at its place or beside it."""
    shifted = (np.roll(others, shift, (0, 1)) for shift in itertools.product((-1, 0, 1), repeat=2))
    return np.all([np.abs(colors - each).max(2) > NOTICEABLE for each in shifted], 0)


def changed_share(first, second):
    """Of the pixels that either shot covers, less STRAY_PIXELS. An edge may move by the list's tolerance of one pixel."""
    a, b = colors_of(first), colors_of(second)
    covered = (a != BACKGROUND).any(2) | (b != BACKGROUND).any(2)
    changed = lacks_match(a, b) | lacks_match(b, a)
    return max(changed.sum() - STRAY_PIXELS, 0) / covered.sum()


class ErrorMeasureTest(ScriptTest):
    def test_the_list_goes_by_the_visible_error_unless_it_is_told_otherwise(self):
        stored = self.load_pack(write_colored_levels(self.folder / "stored.meshpack", (0, 0.125, 4)))
        absent = self.load_pack(write_colored_levels(self.folder / "absent.meshpack"))
        limits = (0.1, 0.2, 1, 3, 5)  # In model units. The worst distances are 0, 0.5 and 2.
        by_visible_error, by_worst_distance = (0, 1, 1, 1, 2), (0, 0, 1, 2, 2)
        cases = [
            (stored, None, by_visible_error),
            (stored, WORST_DISTANCE, by_worst_distance),
            (absent, VISIBLE, by_worst_distance),
        ]
        shots = []
        for pack, measure, levels in cases:
            if measure is not None:
                self.say("error-measure", measure)
            for limit, level in zip(limits, levels):
                self.say("tolerance", limit * SIZE / VIEW_SIDE)
                self.actor(pack)
                shots.append((self.shot("list", f"of pack {pack}, measure {measure}, limit {limit}"), level))
        self.play()
        for shot, level in shots:
            self.assert_shows(shot, (0, 0), COLORS[level])


class SwitchPictureTest(ScriptTest):
    size = 400

    def shot_at(self, pack, diameter, level=None):
        """The model from meshview's first direction, with its bounding sphere this many pixels wide.

        Without a level, the draw list picks one.
        """
        bounds = self.packs[pack].models[0].bounds
        camera = Camera(bounds)
        turn = [(right, up, -back, 0) for right, up, back in zip(camera.right, camera.up, camera.back)] + [(0, 0, 0, 1)]
        scale = diameter / (2 * bounds.radius) * VIEW_SIDE / self.size
        centered = placed(*(-x for x in bounds.center))
        self.actor(pack, world=product(product(centered, turn), placed(scale=[scale] * 3)), level=level or 0)
        return self.shot("list" if level is None else "single", f"of level {level} at {diameter:.0f} pixels")

    def check_switches(self, pack):
        """A switch that comes at a larger size than the picture's is drawn at the picture's."""
        records = self.packs[pack]
        model = records.models[0]
        sizes = [switch_size(records, records.visible_error(model, level)) for level in range(len(model.levels))]
        self.assertGreater(len(sizes), 2)

        def level_at(diameter):
            return max(level for level, size in enumerate(sizes) if diameter <= size)

        picks, switches = [], []
        for size in sorted(set(sizes[1:])):
            below, above = min(0.99 * size, self.size), min(1.01 * size, self.size)
            for diameter in {below, above}:
                picks.append((self.shot_at(pack, diameter), self.shot_at(pack, diameter, level_at(diameter))))
            finer, coarser = max(sizes.index(size) - 1, 0), level_at(size)
            switches.append((self.shot_at(pack, below, finer), self.shot_at(pack, below, coarser)))
        self.play()

        for listed, expected in picks:
            self.assertTrue(listed.picture.rows == expected.picture.rows, f"the list's picture is not the {expected.name}")
        for finer, coarser in switches:
            self.assertLess(changed_share(finer, coarser), MAX_CHANGED_SHARE, coarser.name)

    def add_locomotive(self):
        self.meshc("build", TESTDATA / "locomotive.mqo", "-o", "locomotive.meshpack", "--lod", "auto")
        return self.load_pack(self.folder / "locomotive.meshpack")

    def test_few_pixels_of_the_locomotive_change(self):
        self.check_switches(self.add_locomotive())

    def test_few_pixels_of_a_model_with_a_hidden_interior_change(self):
        pack = self.add_pack(cargo_pod(), "--lod", "auto", name="pod.mqo")
        self.check_switches(pack)
        records = self.packs[pack]
        visible_error = records.visible_error(records.models[0], 1)
        self.assertGreater(switch_size(records, visible_error), 4 * switch_size(records, records.levels[1].error))

    def test_many_pixels_change_if_the_coarsest_level_is_drawn_large(self):
        pack = self.add_locomotive()
        shots = [self.shot_at(pack, self.size, level) for level in (0, len(self.packs[pack].levels) - 1)]
        self.play()
        self.assertGreater(changed_share(*shots), 2 * MAX_CHANGED_SHARE)
