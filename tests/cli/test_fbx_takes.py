"""FBX takes: their curves, layers, ranges and names, and how closely a clip's keys follow them."""

import random

import numpy as np
import posing
from fbx_case import VERSIONS, FbxTest
from fbx_rules import Pose, curve_values, rotation
from fbx_writer import (
    AUTO, BROKEN, CLAMP, CONSTANT, CONSTANT_NEXT, LINEAR, PROGRESSIVE, TCB, TICKS_PER_SECOND, TIME_INDEPENDENT, USER,
    WEDGE_POINTS, Curve, Key, R, S, Scene, T, block, line, record, text,
)  # fmt: skip
from posing import Rotation, Slerp

DEFAULT_TOLERANCE = 1e-4
WEDGE_SIZE = np.linalg.norm(np.ptp(WEDGE_POINTS, axis=0))
UNEVEN_KEYS = [(0, 0), (0.5, 1), (0.75, 1.125), (1.5, 1.125), (2, -1), (3, 0.5)]


def uneven(flags, numbers=(0, 0), weights=(None, None)):
    return Curve([Key(time, value, flags, numbers, weights) for time, value in UNEVEN_KEYS])


def times_in(start, stop, count=600):
    """They are clear of round times, where a curve may jump."""
    return start + (np.arange(count) + 0.382) * (stop - start) / count


def track_of(character, name, kind, clip=0):
    node = [node_name for node_name, _, _ in character.nodes].index(name)
    return character.clips[clip][kind, node]


def x_values(character, name, times, kind="translation", clip=0):
    key_times, values = track_of(character, name, kind, clip)
    return np.interp(times, key_times, [value[0] for value in values])


def turns(character, name, times):
    """Right-handed."""
    key_times, values = track_of(character, name, "rotation")
    rotations = Rotation.from_quat(np.multiply(values, (-1, -1, 1, 1)))
    return Slerp(key_times, rotations)(np.clip(times, 0, key_times[-1])) if len(key_times) > 1 else rotations[[0] * len(times)]


def angles_between(rotations, matrices):
    return (rotations.inv() * Rotation.from_matrix([matrix[:3, :3] for matrix in matrices])).magnitude()


def sliding_scene(curves, span, **settings):
    """Each of {name: curve} moves a model along X."""
    scene = Scene(**settings)
    scene.take("slide", {(scene.mesh(name), T): [curve, None, None] for name, curve in curves.items()}, span)
    return scene


class CurveTest(FbxTest):
    def assert_follows(self, curves, span=(0, 3), versions=(7400,), tolerance=DEFAULT_TOLERANCE):
        scene, times = sliding_scene(curves, span), times_in(*span)
        results = self.compile_all({version: scene.text(version) for version in versions}, "--clip-tolerance", tolerance)
        expected = {name: curve_values(curve, times) for name, curve in curves.items()}
        for version, (pack, messages, _) in results.items():
            self.assertEqual(messages, "")
            character = posing.from_pack(pack)
            for name in curves:
                with self.subTest(name, version=version):
                    error = np.abs(x_values(character, name, times - span[0]) - expected[name]).max()
                    self.assertLessEqual(error, tolerance * WEDGE_SIZE)
        return pack

    def test_values_that_can_be_worked_out_on_paper(self):
        cases = dict(
            constant=(line(1, 3, flags=CONSTANT), 1),
            next=(line(1, 3, flags=CONSTANT_NEXT), 3),
            linear=(line(1, 3), 1.5),
            eased=(line(0, 1, flags=USER), 3 / 16 - 2 / 64),
            cube=(Curve([Key(0, 0, USER, (0, 3)), Key(1, 1, USER)]), 1 / 64),
        )
        for pack in self.each_version(sliding_scene({name: curve for name, (curve, _) in cases.items()}, (0, 1))):
            for name, (curve, value) in cases.items():
                self.assert_near([x_values(posing.from_pack(pack), name, 0.25), curve_values(curve, [0.25])[0]], [value] * 2, 1e-3)

    def test_keys_that_every_version_has(self):
        mixed = [Key(0, 0, LINEAR), Key(0.5, 1, CONSTANT), Key(1, 2, BROKEN, (-3, 4)), Key(2, 0, CONSTANT_NEXT), Key(2.5, 1, LINEAR), Key(3, 0)]
        curves = {
            "constant": uneven(CONSTANT),
            "next": uneven(CONSTANT_NEXT),
            "linear": uneven(LINEAR),
            "user": uneven(USER, (2, 2)),
            "broken": uneven(BROKEN, (3, -1.5)),
            "both weights": uneven(BROKEN, (1, -2), (0.8, 0.6)),
            "right weight": uneven(USER, (2, 2), (0.05, None)),
            "left weight": uneven(USER, (2, 2), (None, 0.9)),
            "auto": uneven(AUTO | TIME_INDEPENDENT | PROGRESSIVE),
            "mixed": Curve(mixed),
            "one key": line(2, start=1),
            "inside the take": line(1, 2, start=1),
            "past the take": line(-2, 4, start=-1, step=6, flags=USER),
        }
        self.assert_follows(curves, versions=(6100, 7100, 7400))

    def test_tangents_that_the_reader_computes(self):
        self.assert_follows({
            "auto": uneven(AUTO),
            "time-independent": uneven(AUTO | TIME_INDEPENDENT),
            "clamp": uneven(AUTO | CLAMP),
            "progressive": uneven(AUTO | PROGRESSIVE),
            "progressive with weights": uneven(AUTO | PROGRESSIVE, weights=(0.5, 0.25)),
            "auto after user": Curve([Key(0, 0, USER, (1, 99)), Key(1, 1, AUTO, (0, -1)), Key(3, 0.5, USER)]),
            "tcb": uneven(TCB, (0, 0, 0)),
            "tension": uneven(TCB, (0.5, 0, 0)),
            "continuity": uneven(TCB, (0, 0.5, 0)),
            "bias": uneven(TCB, (0, 0, -0.5)),
            "all three": uneven(TCB, (-0.25, -0.5, 0.75)),
        })  # fmt: skip

    def test_bias_turns_an_automatic_tangent_towards_one_chord(self):
        slopes = {-100: 1, -50: 1.5, 0: 2, 50: 2.5, 100: 3}  # The chords' slopes are 1 and 3.
        curves = {str(bias): Curve([Key(0, 0, USER), Key(1, 1, AUTO, (bias, 0)), Key(2, 4, USER)]) for bias in slopes}
        character = posing.from_pack(self.compile(sliding_scene(curves, (0, 2))))
        # Halfway along, a cubic that ends flat is an eighth of its first slope above its chord.
        self.assert_near([x_values(character, name, 1.5) for name in curves], [2.5 + slope / 8 for slope in slopes.values()], 1e-3)

    def test_extrapolation(self):
        keys = [Key(0, 0.5), Key(0.25, 1, USER, (0, 1)), Key(1, 1.5)]
        curves = {f"{before}{after}": Curve(keys, before, after) for before, after in ("RR", "AA", "MM", "KK", "CR", "MC")}
        curves |= {f"{letter} {count} times": Curve(keys, letter, letter, count) for letter in "RAM" for count in (1, 2)}
        self.assert_follows(curves, (-3.5, 4.5), VERSIONS, 1e-3)

    def test_random_curves_at_two_tolerances(self):
        rng, curves = random.Random(1), {}
        for number in range(12):
            keys = []
            for time in sorted(rng.sample(range(13), 5)):
                weights = [rng.choice((None, rng.randrange(500, 9000) / 10000)) for _ in range(2)]
                keys.append(Key(time / 4, rng.uniform(-2, 2), BROKEN, (rng.uniform(-9, 9), rng.uniform(-9, 9)), weights))
            curves[str(number)] = Curve(keys)
        coarse, fine = (self.assert_follows(curves, tolerance=tolerance) for tolerance in (1e-2, 1e-4))
        self.assertLess(3 * len(coarse.keys), len(fine.keys))

    def test_step_has_its_new_value_at_its_key_and_lines_keep_two_keys(self):
        curves = dict(step=line(0, 5, 2, flags=CONSTANT), straight=line(0, 1, 2))
        character = posing.from_pack(self.compile(sliding_scene(curves, (0, 2))))
        self.assert_near(x_values(character, "step", [0.9998, 1, 1.9998, 2]), [0, 5, 5, 2])
        self.assertEqual(track_of(character, "straight", "translation")[0], (0, 2))

    def test_cubic_keys_a_frame_apart_keep_their_curve(self):
        baked = line(*(frame % 3 for frame in range(25)), step=1 / 30, flags=USER)
        self.assert_follows(dict(baked=baked), span=(0, 0.8))

    def test_flip_of_euler_angles_between_two_frames_does_not_spin(self):
        for flags in (LINEAR, AUTO):
            scene = Scene()
            flip = line(170, 174, 178, -178, -174, -170, step=1 / 30, flags=flags)
            scene.take("turn", {(scene.mesh("baked"), R): [None, None, flip]}, (0, 5 / 30))
            times = times_in(0, 5 / 30, 50)
            steady = [rotation((0, 0, 170 + 120 * time)) for time in times]
            self.assertLess(angles_between(turns(posing.from_pack(self.compile(scene)), "baked", times), steady).max(), 1e-3)


class MotionTest(FbxTest):
    def test_angles_and_scales_at_two_tolerances(self):
        scene = Scene()
        angles = {
            scene.mesh("three turns"): [None, line(0, 1080), None],
            scene.mesh("one turn"): [line(0, -360, flags=USER), None, None],
            scene.mesh("tumble", dict(RotationActive=1, RotationOrder=4, PreRotation=(10, 20, 30))): [line(0, 170), line(90, -90), line(0, 400)],
        }
        swell = line(1, 3, 0.5, step=0.5, flags=USER)
        channels = {(model, R): curves for model, curves in angles.items()}
        scene.take("spin", channels | {(scene.mesh("swell"), S): [swell] * 3})
        times = times_in(0, 1, 60)
        expected = {model.name: [Pose(channels, time).turn(model) for time in times] for model in angles}
        for tolerance in (1e-2, 1e-4):
            character = posing.from_pack(self.compile(scene, "--clip-tolerance", tolerance))
            for name, matrices in expected.items():
                self.assertLessEqual(angles_between(turns(character, name, times), matrices).max(), tolerance, name)
            self.assert_near(x_values(character, "swell", times, "scale"), curve_values(swell, times), tolerance)

    def test_child_keeps_its_motion_under_a_parent_that_was_saved_small(self):
        scene, channels = Scene(), {}
        scene.mesh("still")
        eased, times = line(0, 1, 0, step=0.5, flags=USER), times_in(0, 1, 60)
        for name, saved in dict(zero=0, tiny=0.001).items():
            parent = scene.model(name + " parent", {S: (saved,) * 3})
            channels |= {(parent, S): [1.0] * 3, (scene.mesh(name, parent=parent), T): [eased, None, None]}
        scene.take("appear", channels)
        character = posing.from_pack(self.compile(scene))
        for name in ("zero", "tiny"):
            with self.subTest(name):
                error = np.abs(x_values(character, name, times) - curve_values(eased, times)).max()
                self.assertLessEqual(error, DEFAULT_TOLERANCE * WEDGE_SIZE)

    def test_scale_that_was_saved_at_zero_needs_no_more_keys(self):
        scene = Scene()
        grow = [line(0, 1, flags=USER)] * 3
        scene.take("grow", {(scene.mesh(name, {S: (saved,) * 3}), S): grow for name, saved in dict(zero=0, one=1).items()})
        character = posing.from_pack(self.compile(scene))
        zero, one = (len(track_of(character, name, "scale")[0]) for name in ("zero", "one"))
        self.assertLessEqual(zero, 2 * one)

    def test_component_without_a_curve_takes_the_value_of_its_curve_node(self):
        scene = Scene()
        model = scene.mesh("wedge", {T: (1, 2, 3), S: (2, 2, 2)})
        scene.take("slide", {(model, T): [line(0, 4), 7.0, None]})
        for pack in self.each_version(scene):
            character = posing.from_pack(pack)
            self.assert_same_points(character.points(), np.multiply(WEDGE_POINTS, 2) + (1, 2, 3))
            self.assert_same_points(character.points(0, 0.5), np.multiply(WEDGE_POINTS, 2) + (2, 7, 3))

    def layered(self, name, base, cases):
        """Each of {model's name: (a layer's properties, its channels for that model)} goes over the same base layer."""
        scene = Scene()
        models = {label: scene.mesh(label) for label in cases}
        layers = [(properties, {(None if key == "Weight" else models[label], key): value for key, value in channels.items()})
                  for label, (properties, channels) in cases.items()]  # fmt: skip
        scene.take("mix", {(model, name): base for model in models.values()}, more_layers=layers)
        character = posing.from_pack(self.compile(scene))
        self.assertEqual(self.messages, "")
        return character

    def test_layers_of_translations(self):
        six = {T: [line(6, 6), None, None]}
        cases = dict(
            added=({}, six), half=(dict(Weight=50), six), replaced=(dict(BlendMode=1), six), mixed=(dict(BlendMode=2, Weight=25), six),
            faded=({}, six | dict(Weight=line(0, 50))), muted=(dict(Mute=1), six),
        )  # fmt: skip
        character = self.layered(T, [line(0, 4), None, None], cases)
        self.assert_near([x_values(character, name, 0.5) for name in cases], [8, 5, 6, 3, 3.5, 2], 1e-3)

    def test_solo_layer_silences_the_others_but_not_the_base(self):
        six = {T: [line(6, 6), None, None]}
        cases = dict(solo=(dict(Solo=1), six), other=({}, six))
        character = self.layered(T, [line(0, 4), None, None], cases)
        self.assert_near([x_values(character, name, 0.5) for name in cases], [8, 2], 1e-3)

    def test_layers_of_scales(self):
        four = {S: [line(4, 4)] * 3}
        cases = dict(multiplied=({}, four), half=(dict(Weight=50), four), added=(dict(ScaleAccumulationMode=1), four))
        character = self.layered(S, [line(3, 3)] * 3, cases)
        self.assert_near([x_values(character, name, 0.5, "scale") for name in cases], [12, 6, 7], 1e-3)

    def test_layers_of_rotations(self):
        about_z = {R: [0.0, 0.0, line(80, 80)]}
        cases = dict(composed=({}, about_z), half=(dict(Weight=50), about_z), by_channel=(dict(RotationAccumulationMode=1), about_z))
        character, base = self.layered(R, [line(60, 60), 0.0, 0.0], cases), rotation((60, 0, 0))
        for name, expected in zip(cases, (base @ rotation((0, 0, 80)), base @ rotation((0, 0, 40)), rotation((60, 0, 80)))):
            self.assertLess(angles_between(turns(character, name, [0.5]), [expected])[0], 1e-3, name)


class TakeTest(FbxTest):
    def setUp(self):
        super().setUp()
        self.scene = Scene()
        # The model's X is the time in the file.
        self.clock = {(self.scene.mesh("clock"), T): [line(-10, 20, start=-10, step=30), None, None]}

    def assert_ranges(self, pack, ranges):
        """`ranges` is {name: (start, stop)}, in the order of the clips."""
        self.assertEqual([clip.name for clip in pack.clips], list(ranges))
        character = posing.from_pack(pack)
        for number, (clip, (start, stop)) in enumerate(zip(pack.clips, ranges.values())):
            self.assert_near(clip.duration, stop - start)
            self.assert_near(x_values(character, "clock", [0, clip.duration], clip=number), (start, stop), 1e-3)

    def test_clip_has_the_name_of_its_take_and_starts_at_0(self):
        ranges = {"Take 001": (0, 1), "Armature|Run": (2.5, 4), "before zero": (-2, -1)}
        self.scene.take("empty", {})
        for name, span in ranges.items():
            self.scene.take(name, self.clock, span)
        self.scene.take("no range", self.clock, None)
        for pack in self.each_version(self.scene):
            self.assert_ranges(pack, ranges | {"no range": (-10, 20)})

    def test_where_a_stack_finds_its_range(self):
        second = TICKS_PER_SECOND
        reference = dict(ReferenceStart=3 * second, ReferenceStop=5 * second)
        self.scene.take("local", self.clock, (1, 2), properties=reference)
        self.scene.take("stop alone", self.clock, None, properties=dict(LocalStop=4 * second))
        self.scene.take("reference", self.clock, None, properties=reference)
        self.scene.take("listed", self.clock, None)
        listed = [record("Take", name, children=[record("LocalTime", 6 * second, 9 * second)]) for name in ("local", "listed")]
        pack = self.build(text([*self.scene.records(7400), block("Takes", *listed)], 7400), name="a.fbx")
        self.assert_ranges(pack, {"local": (1, 2), "stop alone": (0, 4), "reference": (3, 5), "listed": (6, 9)})

    def test_both_rates_of_ticks(self):
        self.scene.take("run", self.clock, (1, 3))
        files = {}
        for header, definition, ticks in ((1004, 0, 141120000), (1004, 127, TICKS_PER_SECOND), (1003, 0, TICKS_PER_SECOND), (1004, None, TICKS_PER_SECOND)):
            flags = [] if definition is None else [record("TCDefinition", definition)]
            self.scene.header, self.scene.ticks = [record("FBXHeaderVersion", header), block("OtherFlags", *flags)], ticks
            files[header, definition] = self.scene.binary(7700)
        for result in self.compile_all(files).values():
            self.assert_ranges(result.pack, {"run": (1, 3)})

    def test_rare_letters_of_a_6100_key_list_are_automatic_tangents(self):
        self.scene = sliding_scene(dict(wedge=uneven(AUTO | TIME_INDEPENDENT | PROGRESSIVE)), (0, 3))
        source = self.scene.text(6100)
        self.assertIn("U,a,n", source)
        files = {letters: source.replace("U,a,n", letters) for letters in ("U,a,n", "U,p,0,0,n,n", "U,q,0,0,n,n", "U,t,0,0,0", "U,d,0,n")}
        results = self.compile_all(files)
        self.assertEqual([letters for letters, result in results.items() if result.data != results["U,a,n"].data], [])
