"""FBX files that hold a character's clips, as --clips and [[clip]] take them."""

import numpy as np
import posing
from fbx_case import FbxTest
from fbx_rules import Pose
from fbx_writer import CONSTANT, WEDGE_POINTS, R, S, Scene, T, line

BONES = ("upper", "lower", "hand")


def arm(has_meshes=True, per_metre=1):
    """A chain with Maya's segment scale compensation, and a wedge on each bone. Returns the scene, bones and wedges."""
    scene, bones, wedges = Scene(UnitScaleFactor=100 / per_metre), [], []
    for name in BONES:
        properties = {T: (2 * per_metre, 0, 0), R: (0, 0, 30), "InheritType": 2}
        bones.append(scene.model(name, properties, *bones[-1:], subtype="LimbNode"))
        if has_meshes:
            wedges.append(scene.mesh(name + "_shape", dict(InheritType=1), bones[-1]))
    return scene, bones, wedges


def stretch(bones):
    return {(bones[0], S): [line(1, 3), None, None], (bones[1], S): [None, line(1, 2), None], (bones[1], R): [None, line(0, 80), None]}


def swing(bones):
    return {(bones[0], R): [line(0, 50), None, None], (bones[2], R): [None, None, line(30, 90)]}


class ClipFileTest(FbxTest):
    def write_clip(self, name, channels_of, version=7400, span=(0, 1), **form):
        scene, bones, _ = arm(has_meshes=False, **form)
        scene.take("Take 001", channels_of(bones), span)
        self.write(name, scene.binary(version))

    def assert_plays(self, character, clip, channels, wedges):
        for time in (0, 0.37, 1):
            expected = np.vstack([posing.moved(Pose(channels, time).drawn(wedge), np.array(WEDGE_POINTS)) for wedge in wedges])
            self.assert_same_points(character.points(clip, time), expected, 5e-3, (clip, time))

    def test_clips_in_any_version_and_unit_and_with_scale_compensation(self):
        scene, bones, wedges = arm()
        self.write_clip("a@reach.fbx", stretch, version=6100)
        self.write_clip("a@stretch.fbx", stretch, per_metre=100)
        self.write_clip("a@swing.fbx", swing, per_metre=100)
        pack = self.compile(scene, "--clips", "{model}@*.fbx")
        self.assertEqual([clip.name for clip in pack.clips], ["reach", "stretch", "swing"])
        self.assertNotIn("warning", self.messages)
        for clip, channels_of in enumerate((stretch, stretch, swing)):
            self.assert_plays(posing.from_pack(pack), clip, channels_of(bones), wedges)

    def test_only_the_model_has_scale_compensation(self):
        scene, bones, wedges = arm()
        scene.take("own", stretch(bones))
        self.write_clip("swing.fbx", swing)
        character = posing.from_pack(self.compile(scene, "--clips", "swing.fbx"))
        self.assertNotIn("warning", self.messages)
        for clip, channels_of in enumerate((stretch, swing)):
            self.assert_plays(character, clip, channels_of(bones), wedges)

    def test_file_with_only_a_clip_is_not_called_empty(self):
        self.write_clip("swing.fbx", swing)
        pack = self.build((self.folder / "swing.fbx").read_bytes(), "--strict", name="a.fbx")
        self.assertEqual([clip.name for clip in pack.clips], ["Take 001"])
        self.assertRegex(self.messages, r"note: .*--clips.*\[clips-only\]")

    def test_clip_file_warns_only_of_what_its_clips_lose(self):
        scene, bones, _ = arm()
        scene.take("Take 001", swing(bones))
        scene.model("surface", subtype="Nurb")
        scene.add("Constraint", "aim", "Aim")
        self.write("swing.fbx", scene.binary(7400))
        self.compile(arm()[0], "--clips", "swing.fbx")
        self.assertRegex(self.messages, r'swing.fbx: warning: left out the constraints of "aim"')
        self.assertNotIn("NURBS", self.messages)

    def test_frames_are_those_of_the_authoring_tool(self):
        scene = Scene(TimeMode=11)  # 24 frames a second.
        steps = line(*range(1, 26), start=1 / 24, step=1 / 24, flags=CONSTANT)  # X is the frame's number.
        scene.take("Take 001", {(scene.mesh("wedge"), T): [steps, None, None]}, (1 / 24, 25 / 24))
        character = posing.from_pack(self.compile(scene, "--clip", "name=middle,frames=10..14"))
        self.assertAlmostEqual(character.duration(), 4 / 24, 6)
        for frame, x in ((0, 10), (0.9, 10), (1, 11), (3.9, 13), (4, 14)):
            self.assert_same_points(character.points(0, frame / 24), np.add(WEDGE_POINTS, (x, 0, 0)), note=frame)

    def test_another_up_axis_moves_only_the_matched_nodes(self):
        scene, bones, wedges = arm()
        wedges.append(scene.mesh("prop", {T: (0, 0, 5)}))
        clip = Scene(UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
        # The same skeleton, under a node that takes Y up to Z up.
        parents = [clip.model("turn", {R: (90, 0, 0)})]
        for bone in bones:
            parents.append(clip.model(bone.name, bone.properties, parents[-1], "LimbNode"))
        clip.take("swing", swing(parents[1:]))
        self.write("swing.fbx", clip.binary())
        pack = self.compile(scene, "--clips", "swing.fbx", "--strict")
        self.assert_plays(posing.from_pack(pack), 0, swing(bones), wedges)
        self.assertEqual({pack.nodes[track.target].name for track in pack.tracks}, {"upper", "hand"})

    def test_bone_with_another_name_is_a_warning(self):
        scene = Scene()
        scene.mesh("hand", {}, scene.mesh("arm", {}, scene.model("hips")))
        clip = Scene()
        clip.model("hand", {}, renamed := clip.model("upper_arm", {}, clip.model("hips")))
        clip.take("wave", {(renamed, R): [line(0, 50), None, None]})
        self.write("wave.fbx", clip.binary())
        self.compile(scene, "--clips", "wave.fbx")
        self.assertRegex(self.messages, r'warning: .*"upper_arm".*\[unmatched-nodes\]')

    def test_morph_weights_of_a_file_that_lacks_the_shapes(self):
        scene = Scene()
        shapes = scene.blend_shape(scene.mesh("face"))
        scene.channel(shapes, "smile", [{0: (-1, 0, 0)}, {0: (0, -1, 0)}], (50, 100))
        scene.channel(shapes, "blink", [{0: (0, 0, -1)}])

        channels = Scene()
        smile = channels.channel(channels.add("Deformer", "shapes", "BlendShape"), "smile", [], (50, 100))
        channels.take("smile", {(smile, "DeformPercent"): line(0, 100)})
        null = Scene()
        null.take("blink", {(null.model("face", dict(blink=0)), "blink"): line(0, 100)})
        self.write("clip1.fbx", channels.binary())
        self.write("clip2.fbx", null.binary(6100))
        character = posing.from_pack(self.compile(scene, "--clips", "clip?.fbx", "--strict"))
        for clip, time, moved in ((0, 0.5, (-1, 0, 0)), (0, 1, (0, -1, 0)), (1, 0.5, (0, 0, -0.5))):
            self.assert_same_points(character.points(clip, time), [moved, *WEDGE_POINTS[1:]], 1e-3)

    def test_static_says_that_it_drops_the_only_content(self):
        self.write_clip("swing.fbx", swing)
        self.build((self.folder / "swing.fbx").read_bytes(), "--static", name="a.fbx")
        self.assertIn("only clips, which --static drops", self.messages)
