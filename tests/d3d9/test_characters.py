"""The shader, the CPU path and preview draw a posed model alike, and where a separate evaluation puts it."""

import packfile
import posing
import scenes
from d3d9.test_renderer import SceneTest
from d3d9.view import Camera, drawn
from support import ASSIMP_MODELS


class CharacterDrawingTest(SceneTest):
    def assert_paths_agree(self, *moment):
        pack = self.folder / "out.meshpack"
        preview = self.preview(pack, *moment)
        self.assert_agree(self.show(pack, *moment, "--keys", "s"), preview, note="CPU")
        self.assert_agree(self.show(pack, *moment), preview, note="shader")
        self.assertLess(self.agreement(self.preview(pack, *moment[:2]), preview), 0.8)

    def test_skin_and_morph_in_each_layout_whole_or_split(self):
        for options in ([], ["--layout", "compact"], ["--max-bones", 2, "--right-handed"], ["--layout", "position:float3 blendweight:float1 blendindices:d3dcolor normal:float3"]):
            with self.subTest(options):
                self.build(scenes.tentacle(), *options, name="model.gltf")
                self.assert_paths_agree("--clip", "curl", "--time", 0.8)

    def test_outline_is_that_of_the_source(self):
        pack = self.build(scenes.tentacle(), name="model.gltf")
        picture = self.show(self.folder / "out.meshpack", "--clip", "curl", "--time", 0.8)
        points = posing.from_gltf(self.folder / "model.gltf").points(0, 0.8) * (1, 1, -1)
        expected = list(zip(*map(Camera(pack.clips[0].bounds).project, points)))
        self.assert_near([(min(axis), max(axis)) for axis in zip(*drawn(picture))], [(min(axis), max(axis) - 1) for axis in expected], 1.5)

    def test_sample_files(self):
        for name, clip in (("X/Testwuson.X", 0), ("glTF2/glTF-Sample-Models/AnimatedMorphCube-glTF/AnimatedMorphCube.gltf", 0)):
            with self.subTest(name):
                self.build(ASSIMP_MODELS / name)
                self.assert_paths_agree("--clip", clip, "--time", 0.4 * packfile.read(self.folder / "out.meshpack").clips[clip].duration)
