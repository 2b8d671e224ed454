"""The shader, the CPU path and preview draw a posed model alike, and where a separate evaluation puts it."""

import packfile
import posing
import scenes
from d3d9.scene_script import ScriptTest, placed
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

    def test_sparse_morphs_draw_as_dense_ones_do(self):
        # More than the shader's four are active in each part, and the last one stays dense.
        bumps = [*scenes.scattered_bumps(26, 36, 3), (0, 0, 60)]
        moment = ("--clip", "all", "--time", 1)
        for skinned, options in ((False, []), (True, ["--layout", "compact"])):
            with self.subTest(skinned=skinned):
                self.build(scenes.bumpy_sheet(26, bumps, skinned), "--dense-morphs", *options, name="model.gltf")
                dense = self.preview(self.folder / "out.meshpack", *moment)
                pack = self.build(self.folder / "model.gltf", *options)
                self.assertEqual({stream.buffer == packfile.NONE for stream in pack.morph_streams}, {False, True})
                self.assertEqual(self.agreement(self.preview(self.folder / "out.meshpack", *moment), dense, tolerance=0), 1)
                self.assert_paths_agree(*moment)


class SparseMorphTest(ScriptTest):
    def test_each_character_gets_its_own_weights_without_allocating(self):
        # One part, of more vertices than the runtime adds up at a time.
        blended = dict(alphaMode="BLEND", pbrMetallicRoughness=dict(baseColorFactor=[1, 1, 1, 0.9], metallicFactor=0))
        model = scenes.bumpy_sheet(30, scenes.scattered_bumps(30, 20, 4), material=blended)
        sparse, dense = self.add_pack(model), self.add_pack(model, "--dense-morphs")
        self.assertEqual([pack.minor_version for pack in self.packs], [1, 0])
        for pack, way in ((dense, "cpu"), (sparse, "cpu"), (sparse, "character"), (sparse, "character-list")):
            for x, time in ((-2.5, 1), (0, 0), (2.5, 0.5)):
                self.actor(pack, world=placed(x), time=time)
            self.shot(way)
        self.play()
        expected = self.shots[0]
        self.assertGreater(len({expected.picture[place] for place in expected.covered()}), 10)
        for shot in self.shots[1:]:
            self.assertEqual((shot.message, shot.draws, shot.allocations), ("", 3, 0), shot.name)
            errors = [max(abs(a - b) for a, b in zip(shot.picture[place], expected.picture[place])) for place in expected.covered()]
            self.assertLess(sum(error > 3 for error in errors), len(errors) / 50, shot.name)
