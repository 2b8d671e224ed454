"""A clip stores only the nodes and morphs that it moves, and the tools and exports make up for the rest."""

import math
import random
import re

import numpy as np
import posing
import scenes
from cli.test_characters import CharacterTest

STILL, TURNED = (0, 0, 0, 1), (0, 0.6, 0, 0.8)
SLIDE = {0: (0, 0, 0), 1: (4, 0, 0)}


def boxes(nodes, clips):
    """Each node shows a box. `clips` is {name: the tracks that `scenes.add_clip` takes}."""
    gltf = scenes.Gltf()
    gltf.json["meshes"] = [dict(primitives=[gltf.primitive()])]
    gltf.json["nodes"] = [dict(name=f"box{number}", mesh=0) | node for number, node in enumerate(nodes)]
    for name, tracks in clips.items():
        scenes.add_clip(gltf, name, tracks)
    return gltf.text()


def boxes_with_a_clip_each(count):
    rows = [dict(translation=(0, 3 * box, 0)) for box in range(count)]
    return boxes(rows, {f"slide{box}": {(box, "translation"): SLIDE} for box in range(count)})


def held(value):
    return {0: value, 0.5: value, 2: value}


class ClipCase(CharacterTest):
    def stored(self, model, *options):
        """For each clip, the names of the nodes that have tracks. It checks the poses, and leaves the `pack`."""
        self.pack = self.build(model, *options, name="model.gltf")
        self.source = posing.from_gltf(self.folder / "model.gltf")
        self.assert_same_poses(posing.from_pack(self.pack), self.source)
        tracks = ([self.pack.tracks[track] for track in clip.tracks] for clip in self.pack.clips)
        return [sorted({self.pack.nodes[track.target].name for track in own if track.property < 3}) for own in tracks]


class StorageTest(ClipCase):
    def test_each_clip_has_its_own_node(self):
        self.assertEqual(self.stored(boxes_with_a_clip_each(3)), [["box0"], ["box1"], ["box2"]])
        self.assertEqual((len(self.pack.tracks), self.pack.minor_version), (9, 0))
        self.assertEqual(self.stored(boxes_with_a_clip_each(3), "--dense-clips"), [["box0", "box1", "box2"]] * 3)

    def test_tracks_that_hold_the_rest_transform_are_dropped(self):
        nodes = [{}, dict(translation=(1, 2, 3), rotation=TURNED, scale=(2, -1, 3)), dict(scale=(0, 0, 0)), {}, {}]
        baked = {(0, "translation"): SLIDE, (2, "scale"): held((0, 0, 0))}
        baked |= {(1, "translation"): held((1, 2, 3 + 1e-6)), (1, "rotation"): held((0, -0.6, 0, -0.8)), (1, "scale"): held((2, -1, 3))}
        baked |= {(3, "rotation"): held(TURNED), (4, "translation"): {0: (0, 0, 0), 1: (0, 0.01, 0), 2: (0, 0, 0)}}
        for options in ([], ["--right-handed"]):
            self.assertEqual(self.stored(boxes(nodes, dict(baked=baked)), *options), [["box0", "box3", "box4"]])

    def test_a_small_move_stays_if_a_clip_magnifies_it(self):
        nodes = [dict(scale=(1e-6,) * 3, children=[1]), {}, dict(translation=(0, 5, 0))]
        grow = {(0, "scale"): {0: (1e-6,) * 3, 1: (1, 1, 1)}, (1, "translation"): held((3, 0, 0))}
        self.assertEqual(self.stored(boxes(nodes, dict(grow=grow))), [["box0", "box1"]])

    def test_only_the_weights_that_leave_their_rest_are_stored(self):
        self.stored(scenes.bumpy_sheet(5, scenes.scattered_bumps(5, 4, 1)))
        self.assertEqual([[self.pack.tracks[track].target for track in clip.tracks] for clip in self.pack.clips], [[0, 1, 2, 3], [0]])

    def test_a_clip_that_moves_nothing_keeps_its_name_and_length(self):
        self.assertEqual(self.stored(boxes([{}], dict(idle={(0, "rotation"): held(STILL)}))), [[]])
        clip = self.pack.clips[0]
        self.assert_near((clip.duration, clip.bounds.min, clip.bounds.max), (2, (-1, -1, -1), (1, 1, 1)))
        for name in ("out.glb", "out.x"):
            self.meshc("export", "out.meshpack", "-o", name)
            self.meshc("build", name, "-o", "back.meshpack")
            self.assertEqual([(clip["name"], clip["duration"]) for clip in self.info("back.meshpack")["models"][0]["clips"]], [("idle", 2)])
        self.assert_valid_glb("out.glb")

    def test_bounds_hold_the_moved_and_the_resting_nodes_of_random_trees(self):
        for seed in range(6):
            draw = random.Random(seed)

            def place():
                return [draw.uniform(-9, 9) for _ in range(3)]

            nodes = [dict(translation=place()) for _ in range(9 + seed)]
            for child in range(2, len(nodes)):
                nodes[draw.randrange(child)].setdefault("children", []).append(child)
            clips = {}
            for clip in range(4):
                slid, turned = (draw.randrange(len(nodes)) for _ in range(2))
                clips[str(clip)] = {(slid, "translation"): {0: place(), 1: place()}, (turned, "rotation"): {0: STILL, 1: TURNED}}
            self.stored(boxes(nodes, clips))
            for number, clip in enumerate(self.pack.clips):
                points = np.vstack([self.source.points(number, time) for time in np.linspace(0, 1, 9)]) * (1, 1, -1)
                margins = np.r_[points.min(axis=0) - clip.bounds.min, clip.bounds.max - points.max(axis=0)]
                self.assertTrue((margins >= 0).all() and (margins < 0.7).all(), (seed, number, margins))

    def test_diff_takes_a_track_that_holds_the_rest_for_none(self):
        self.stored(boxes_with_a_clip_each(2))
        self.meshc("build", "model.gltf", "-o", "dense.meshpack", "--dense-clips")
        self.meshc("diff", "dense.meshpack", "out.meshpack")
        self.meshc("diff", "out.meshpack", "dense.meshpack")
        clips = dict(slide0={(0, "translation"): SLIDE, (1, "rotation"): {0: TURNED}}, slide1={(1, "translation"): SLIDE})
        self.meshc("build", self.write("turned.gltf", boxes([{}, dict(translation=(0, 3, 0))], clips)))
        self.assertIn('"box1" rotation', self.meshc("diff", "out.meshpack", "turned.meshpack", status=1).stdout)


class HoldTest(ClipCase):
    """A player may leave a node where the last clip put it, so an exported clip holds what the others move."""

    def exported_glb(self):
        self.messages = self.meshc("export", "out.meshpack", "-o", "out.glb").stderr
        return posing.from_gltf(self.folder / "out.glb")

    def test_every_clip_sets_every_moving_node(self):
        nodes = [dict(scale=(1, -2, 1), rotation=TURNED), dict(translation=(0, 5, 0)), dict(translation=(0, 9, 0))]
        model = boxes(nodes, dict(first={(0, "translation"): SLIDE}, second={(1, "translation"): SLIDE}))
        for options in ([], ["--right-handed"]):
            self.stored(model, *options)
            glb = self.exported_glb()
            self.assert_same_poses(glb, self.source)
            self.assertEqual([sorted({glb.nodes[node][0] for _, node in clip}) for clip in glb.clips], [["box0", "box1"]] * 2)
            mirrored = [name for name, _, _ in glb.nodes].index("box0")
            self.assert_near([clip["scale", mirrored][1][0] for clip in glb.clips], [(1, -2, 1)] * 2)

            self.meshc("export", "out.meshpack", "-o", "out.x")
            sets = (self.folder / "out.x").read_text().split("AnimationSet")[1:]
            self.assertEqual([sorted(re.findall(r"\{ (box\d) \}", text)) for text in sets], [["box0", "box1"]] * 2)
            self.assert_same_poses(posing.from_pack(self.build(self.folder / "out.x")), self.source)
        self.assert_valid_glb("out.glb")

    def test_a_clip_without_weights_sets_them_to_rest(self):
        gltf = scenes.Gltf()
        box = gltf.primitive() | dict(targets=[dict(POSITION=gltf.add(scenes.CUBE_POINTS))])
        gltf.json |= dict(nodes=[dict(mesh=0)], meshes=[dict(primitives=[box], weights=[0.25])])
        scenes.add_clip(gltf, "swell", {(0, "weights"): {0: [0], 1: [1]}})
        scenes.add_clip(gltf, "slide", {(0, "translation"): SLIDE, (0, "weights"): held([0.25])})
        self.stored(gltf.text())
        self.assertEqual([len(clip.tracks) for clip in self.pack.clips], [1, 3])
        weights = [values.tolist() for (name, _), (_, values) in self.exported_glb().clips[1].items() if name == "weights"]
        self.assertEqual(weights, [[[0.25]]])

    def test_a_bone_that_rests_at_a_scale_of_0_stays_hidden(self):
        self.stored(boxes([dict(scale=(0, 0, 0)), dict(translation=(0, 5, 0))], dict(grow={(0, "scale"): {0: (0, 0, 0), 1: (1, 1, 1)}})))
        self.assert_same_poses(self.exported_glb(), self.source)

    def test_holds_that_would_outgrow_the_model_are_left_out_with_a_warning(self):
        count = math.isqrt(2000) + 3
        self.build(boxes_with_a_clip_each(count), name="model.gltf")
        self.assertEqual([len(clip) for clip in self.exported_glb().clips], [3] * count)
        self.assertRegex(self.messages, r"warning: .*--dense-clips \[rest-keys-left-out\]")
