"""Skins, morphs and clips that come through Assimp, and the tools' view of them."""

import subprocess

import numpy as np
import posing
import scenes
from packfile import Semantic
from support import ASSIMP_MODELS, MeshcTest

SKINNED = "position:float3 normal:float3"


class CharacterTest(MeshcTest):
    def assert_same_poses(self, ours, source, share=1e-3, note=""):
        self.assertEqual(len(ours.clips), len(source.clips), note)
        moments = [(clip, part * source.duration(clip)) for clip in range(len(source.clips)) for part in (0, 0.23, 0.5, 0.71, 1)]
        for clip, time in [(None, 0), *moments]:
            expected = source.points(clip, time)
            size = np.linalg.norm(np.ptp(expected, axis=0))
            self.assertLess(posing.distance(ours.points(clip, time), expected), share * size, (note, clip, time))

    def tentacle(self, *options, **shape):
        """The pack; leaves the source's own evaluation in `source`."""
        pack = self.build(scenes.tentacle(**shape), *options, name="model.gltf")
        self.source = posing.from_gltf(self.folder / "model.gltf")
        return pack


class PoseTest(CharacterTest):
    def test_sample_files_and_their_glb_pose_as_their_sources_do(self):
        for name in (
            "X/Testwuson.X", "X/BCN_Epileptic.X", "FBX/huesitos.fbx", "FBX/animation_with_skeleton.fbx",
            "glTF2/simple_skin/simple_skin.gltf", "glTF2/glTF-Sample-Models/AnimatedMorphCube-glTF/AnimatedMorphCube.gltf",
        ):  # fmt: skip
            with self.subTest(name):
                path = ASSIMP_MODELS / name
                if path.suffix == ".gltf":
                    source = posing.from_gltf(path)
                else:
                    subprocess.run(["assimp", "export", path, "source.json", "-fassjson"], cwd=self.folder, check=True, capture_output=True)
                    source = posing.from_assimp_json(self.folder / "source.json", 0.01 if path.suffix == ".fbx" else 1)
                self.assertGreater(max(posing.distance(source.points(0, source.duration() * t), source.points(0, 0)) for t in (0.3, 0.6)), 1e-3)
                self.assert_same_poses(posing.from_pack(self.build(path)), source)
                self.meshc("export", "out.meshpack", "-o", "out.glb")
                self.assert_valid_glb("out.glb")
                self.assert_same_poses(posing.from_gltf(self.folder / "out.glb"), source, note="GLB")

    def test_layouts_splitting_and_conventions_keep_the_pose(self):
        for options in (
            [], ["--layout", "compact"], ["--layout", "tangent"], ["--max-bones", 2], ["--max-bones", 3, "--primitive", "strip"],
            ["--no-index", "--max-bones", 2], ["--right-handed"], ["--merge"], ["--smooth-angle", 100], ["--profile", "portable"],
            ["--layout", "position:float3 blendweight:float1 blendindices:d3dcolor"],
            ["--layout", "position:float3 | blendindices:short4 blendweight:float4"],
        ):  # fmt: skip
            self.assert_same_poses(posing.from_pack(self.tentacle(*options)), self.source, 1e-4, options)
            self.meshc("export", "out.meshpack", "-o", "out.glb")
            self.assert_same_poses(posing.from_gltf(self.folder / "out.glb"), self.source, 1e-4, options)

    def test_scale_and_up_axis_apply_to_the_whole_rig(self):
        pack = self.tentacle("--scale", 3, "--up", "z")
        self.source.root = posing.compose(rotation=(-1, 0, 0, 1), scale=(3, 3, 3))
        self.assert_same_poses(posing.from_pack(pack), self.source, 1e-4)

    def test_palettes_fit_and_morphs_cover_only_the_parts_that_they_move(self):
        pack = self.tentacle("--max-bones", 2)
        self.assertEqual([len(part.joints) for part in pack.parts], [2] * 5)
        lowest = [min(y for _, y, _ in pack.values(pack.models[0], part, Semantic.POSITION).values()) for part in pack.parts]
        self.assertEqual([bool(part.morph_streams) for part in pack.parts], [y < 3 for y in lowest])
        messages = self.refused(scenes.tentacle(), "--max-bones", 1, name="model.gltf")
        self.assertRegex(messages, r"needs 2 bones.*--max-bones.*\[too-many-bones\]")

    def test_each_kind_of_level_follows_the_rig(self):
        for kind in ("index", "vertex", "rebuilt"):
            pack = self.tentacle("--lod", 0.5, "--lod-kind", kind, "--max-bones", 8, bones=10)
            level = posing.from_pack(pack, 1)
            nearest = posing.cKDTree(self.source.points()).query(level.points())[1]
            self.assertLess(np.abs(level.points(0, 1) - self.source.points(0, 1)[nearest]).max(), 0.5 if kind == "rebuilt" else 1e-3, kind)

    def test_static_bakes_the_rest_pose(self):
        path = ASSIMP_MODELS / "X/BCN_Epileptic.X"
        rest = posing.from_pack(self.build(path)).points()
        pack = self.build(path, "--static")
        self.assertEqual((pack.joints, pack.clips, pack.morphs), ([], [], []))
        self.assertNotIn(Semantic.WEIGHTS, [attribute.semantic for attribute in pack.attributes])
        self.assertLess(posing.distance(posing.from_pack(pack).points(), rest), 1e-3 * pack.models[0].bounds.radius)

    def test_layout_without_blend_indices_names_what_is_lost(self):
        self.assertEqual(self.tentacle("--layout", SKINNED).joints, [])
        self.assertRegex(self.messages, r"warning: .*blendindices.*\[rig-left-out\]")


class ClipTest(CharacterTest):
    def test_keys_that_interpolation_reproduces_are_dropped(self):
        pack = self.tentacle(keys=200)  # Each track changes at a steady rate.
        self.assertEqual({len(track.keys) for track in pack.tracks}, {1, 2})
        path = ASSIMP_MODELS / "X/Testwuson.X"
        exact, coarse = self.build(path, "--clip-tolerance", 0), self.build(path, "--clip-tolerance", 0.01)
        self.assertLess(len(coarse.keys), len(exact.keys) / 2)
        self.assert_same_poses(posing.from_pack(coarse), posing.from_pack(exact), 0.01)

    def test_bounds_hold_through_each_clip(self):
        for pack in (self.tentacle(), self.build(ASSIMP_MODELS / "X/Testwuson.X")):
            character = posing.from_pack(pack)
            for number, clip in enumerate(pack.clips):
                points = np.vstack([character.points(number, time) for time in np.linspace(0, clip.duration, 11)]) * (1, 1, -1)
                self.assertTrue((points >= clip.bounds.min).all() and (points <= clip.bounds.max).all())
                self.assertLessEqual(np.linalg.norm(points - clip.bounds.center, axis=1).max(), clip.bounds.radius)
                self.assertLess(clip.bounds.radius, np.linalg.norm(np.ptp(points, axis=0)))

    def test_track_of_an_fbx_node_with_a_pre_rotation(self):
        second = 46186158000
        curve = f'AnimationCurve: 53, "AnimCurve::", "" {{\nKeyTime: *2 {{\na: 0,{second}\n}}\nKeyValueFloat: *2 {{\na: 0,90\n}}\n}}'
        objects = [f'{kind}: {50 + at}, "{kind}::turn", "" {{\n}}' for at, kind in enumerate(("AnimationStack", "AnimationLayer", "AnimationCurveNode"))]
        links = ['C: "OO",51,50', 'C: "OO",52,51', 'C: "OP",52,1,"Lcl Rotation"', 'C: "OP",53,52,"d|Y"']
        points = [(x + 5, 2 * y, 3 * z) for x, y, z in scenes.CUBE_POINTS]
        for pivot in ((0, 0, 0), (1, 2, 3)):
            properties = {"Lcl Translation": (7, 0, 0), "PreRotation": (0, 0, 90), "RotationPivot": pivot}
            model = scenes.fbx([("box", 0, properties)], points, 100, objects="\n".join([*objects, curve]), links=links)
            character = posing.from_pack(self.build(model, name="model.fbx"))
            self.assertNotIn("warning", self.messages)
            for time in (0, 0.5, 1):
                turn = posing.Rotation.from_euler("ZY", (90, 90 * time), degrees=True)
                expected = turn.apply(np.subtract(points, pivot)) + pivot + (7, 0, 0)
                self.assertLess(posing.distance(character.points(0, time), expected), 1e-3, (pivot, time))


class ToolsTest(CharacterTest):
    def test_info_and_dump(self):
        self.tentacle()
        model = self.info()["models"][0]
        self.assertEqual(([(clip["name"], clip["duration"]) for clip in model["clips"]], len(model["morphs"])), ([("curl", 1)], 1))
        self.assertEqual([model["nodes"][node]["name"] for node in self.info()["parts"][0]["joints"]], [f"bone{n}" for n in range(6)])
        self.assertIn("curl", self.meshc("info", "out.meshpack").stdout)
        self.assertRegex(self.meshc("dump", "out.meshpack").stdout, r"(?s)curl.*bone5")

    def test_diff_ignores_the_order_of_bones(self):
        scene = scenes.Gltf()
        joints, weights = [(0, 1, 0, 0)] * 8, [(0.25, 0.75, 0, 0)] * 8
        scene.json["meshes"] = [dict(primitives=[scene.primitive(JOINTS_0=joints, WEIGHTS_0=weights)])]
        scene.json["nodes"] = [dict(name="root", children=[1, 2]), dict(name="left"), dict(name="right"), dict(name="box", mesh=0, skin=0)]
        binds = scene.add([np.eye(4).flatten().tolist()] * 2)
        for name, children, order in (("a", [1, 2], [1, 2]), ("b", [2, 1], [1, 2]), ("swapped", [1, 2], [2, 1])):
            scene.json["nodes"][0]["children"], scene.json["skins"] = children, [dict(joints=order, inverseBindMatrices=binds)]
            self.meshc("build", self.write(name + ".gltf", scene.text()))
        self.meshc("diff", "a.meshpack", "b.meshpack")
        self.meshc("diff", "a.meshpack", "swapped.meshpack", status=1)

    def test_diff_finds_a_changed_rig(self):
        self.tentacle()
        (self.folder / "out.meshpack").rename(self.folder / "good.meshpack")
        text = scenes.tentacle()
        for changed, word in ((text.replace('"curl"', '"bend"'), "curl"), (text.replace('"joints": [0, 1', '"joints": [1, 0'), "bone")):
            self.build(changed, name="model.gltf")
            self.assertIn(word, self.meshc("diff", "good.meshpack", "out.meshpack", status=1).stdout)

    def test_verify_holds_palettes_to_the_profile(self):
        self.tentacle("--profile", "any", "--layout", "position:float3 blendweight:float3 blendindices:d3dcolor", bones=100)
        self.assertIn("bones", self.meshc("verify", "out.meshpack", "--profile", "sm2", status=1).stderr)
        self.tentacle("--profile", "sm2", bones=100)
        self.meshc("verify", "out.meshpack", "--profile", "sm2")
