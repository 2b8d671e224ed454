"""A morph stores only the vertices that it moves: in parts of their own, or in the sparse form."""

import random
import struct

import numpy as np
import packfile
import posing
import scenes
from cli.test_characters import CharacterTest
from cli.test_versions import sections_of
from d3d9.pack_builder import pack_file
from packfile import NONE
from support import TESTDATA, triangles_of

# In the first, splitting leaves little to save. In the second, every part still has many morphs.
CORNER = scenes.bumpy_sheet(40, [(2, 2, 3), (4, 3, 3), (3, 4, 2)])
SCATTERED = scenes.bumpy_sheet(24, scenes.scattered_bumps(24, 30, 2))
BLENDED = dict(alphaMode="BLEND", pbrMetallicRoughness=dict(baseColorFactor=[1, 1, 1, 0.5]))


class MorphCase(CharacterTest):
    def checked(self, model, *options):
        """The pack, which must pose as its source does."""
        pack = self.build(model, *options, name="model.gltf")
        self.source = posing.from_gltf(self.folder / "model.gltf")
        ours = posing.from_pack(pack)
        for clip in range(2):
            self.assertLess(posing.distance(ours.points(clip, 0.8), self.source.points(clip, 0.8)), 1e-4, options)
        return pack

    def size(self, name="out.meshpack"):
        return (self.folder / name).stat().st_size


class SplitTest(MorphCase):
    def test_streams_cover_only_the_faces_that_move(self):
        pack = self.checked(CORNER)
        self.assertEqual((pack.minor_version, sorted(len(part.morph_streams) for part in pack.parts)), (0, [0, 3]))
        self.assertEqual(len(triangles_of(pack)), 2 * 39 * 39)
        moving = next(part for part in pack.parts if part.morph_streams)
        offsets = [pack.morph_offsets(moving, pack.morph_streams[stream]) for stream in moving.morph_streams]
        for triangle in pack.triangles(moving):
            self.assertTrue(any(any(morph[vertex]) for morph in offsets for vertex in triangle))

    def test_a_split_that_saves_too_little_is_not_made(self):
        # One morph takes 24 bytes a vertex, so the 16 KiB that a draw must save are those of 683 vertices.
        self.assertEqual([len(self.checked(scenes.bumpy_sheet(side, [(0, 0, 1)])).parts) for side in (26, 27)], [1, 2])
        self.assertEqual(len(self.checked(scenes.bumpy_sheet(30, [(0, 0, 99), (9, 9, 99)])).parts), 1)

    def test_noise_all_over_the_mesh_moves_nothing(self):
        pack = self.checked(scenes.bumpy_sheet(30, [(2, 2, 3)], noise=1e-6))
        self.assertEqual(len(pack.parts), 2)
        self.assertLess(sum(part.vertex_span for part in pack.parts if part.morph_streams), 50)

    def test_blended_triangles_keep_their_order(self):
        model = scenes.bumpy_sheet(30, [(15, 15, 3), (2, 2, 2)], material=BLENDED)
        self.assertEqual(triangles_of(self.checked(model)), triangles_of(self.build(model, "--static", name="model.gltf")))

    def test_both_forms_of_random_morphs_are_the_same_model_under_each_option(self):
        all_options = (
            ["--right-handed", "--flip-winding"], ["--primitive", "strip"], ["--no-index"], ["--merge", "--layout", "tangent"],
            ["--lod", 0.4, "--geomorph"], ["--lod", 0.4, "--lod-kind", "vertex"], ["--lod", 0.4, "--lod-kind", "rebuilt"],
        )  # fmt: skip
        for seed, options in enumerate(all_options):
            with self.subTest(options):
                draw = random.Random(seed)
                bumps = [(draw.randrange(16), draw.randrange(16), draw.uniform(1, 2.5)) for _ in range(24)] + [(0, 0, 99)]
                pack = self.checked(scenes.bumpy_sheet(16, bumps, skinned=seed % 2 == 0), *options)
                self.assertEqual({stream.buffer == NONE for stream in pack.morph_streams}, {False, True})
                self.meshc("build", "model.gltf", "-o", "dense.meshpack", "--dense-morphs", *options)
                self.meshc("diff", "out.meshpack", "dense.meshpack", "--tolerance", 0)


class SparseTest(MorphCase):
    def test_it_is_used_only_where_it_halves_the_pack(self):
        forms = set()
        for count in (1, 2, 3, 4, 6, 12):
            pack = self.checked(scenes.bumpy_sheet(12, scenes.scattered_bumps(12, count, 1)))
            self.meshc("build", "model.gltf", "-o", "dense.meshpack", "--dense-morphs")
            dense = packfile.read(self.folder / "dense.meshpack")
            self.assertEqual((dense.minor_version, dense.sparse_streams), (0, []))
            # Each morph has 24 bytes for each of 144 points, or 36 bytes for its one.
            halves = 2 * (self.size("dense.meshpack") - count * (24 * 144 - 36)) <= self.size("dense.meshpack")
            self.assertEqual((pack.minor_version, len(pack.sparse_vertices)), (1, count) if halves else (0, 0))
            forms.add(halves)
        self.assertEqual(forms, {False, True})

    def test_a_settings_file_keeps_one_model_of_a_bundle_dense(self):
        self.write("in/a.gltf", scenes.bumpy_sheet(6, scenes.scattered_bumps(6, 4, 1)))
        self.write("in/b.gltf", SCATTERED)
        self.write("meshc.toml", '[[rule]]\nmatch = "**/a.gltf"\ndense-morphs = true\n')
        self.meshc("build", "in", "--bundle", "--config", "meshc.toml", "-o", "out.meshpack")
        pack = packfile.read(self.folder / "out.meshpack")
        for model, is_sparse in zip(list(pack.models), (False, True), strict=True):
            streams = [pack.morph_streams[stream] for part in pack.level_parts(model) for stream in part.morph_streams]
            self.assertEqual({stream.buffer == NONE for stream in streams}, {is_sparse})
            pack.models[0] = model
            source = posing.from_gltf(self.folder / f"in/{model.name}.gltf")
            self.assertLess(posing.distance(posing.from_pack(pack).points(0, 1), source.points(0, 1)), 1e-5)

    def test_tools_and_exports_read_it(self):
        pack = self.checked(SCATTERED)
        self.assertGreater(len(pack.parts), 1)
        self.assertIn("morphs, stored sparse", self.meshc("info", "out.meshpack").stdout)
        self.assertEqual(self.info()["format"], "1.1")
        expected = self.source.points(0, 1)
        bounds = pack.clips[0].bounds
        margins = np.r_[(expected * (1, 1, -1)).min(axis=0) - bounds.min, bounds.max - (expected * (1, 1, -1)).max(axis=0)]
        self.assertTrue((margins >= 0).all() and (margins < 0.3).all(), margins)

        self.meshc("export", "out.meshpack", "-o", "out.glb")
        self.assert_valid_glb("out.glb")
        self.assert_same_poses(posing.from_gltf(self.folder / "out.glb"), self.source, 1e-5)
        self.meshc("export", "out.meshpack", "-o", "pose.obj", "--clip", "all", "--time", 1)
        points = [line.split()[1:4] for line in (self.folder / "pose.obj").read_text().splitlines() if line.startswith("v ")]
        self.assertLess(posing.distance(np.array(points, float), expected), 1e-5)

    def test_bad_records_are_refused_by_their_rule(self):
        good = (TESTDATA / "packs/v1-sparse.meshpack").read_bytes()
        for tag, index, offset, value, words in (
            (b"MSTR", 0, 8, 99, "part 0 is invalid: a sparse morph stream does not exist"),
            (b"SPMS", 0, 4, 9999, "sparse stream 0 is invalid: its vertices do not exist"),
            (b"SPMS", 1, 0, 0, "sparse stream 1 is invalid: its vertices do not follow"),
            (b"SPMV", 0, 0, 9999, "sparse stream 0 is invalid: its vertices' indices do not rise"),
            (b"SPMV", 2, 20, 0x7FC00000, "sparse vertex 2 is invalid: it holds a number that is not finite"),
        ):
            sections = {name: (flags, records) for name, flags, records in sections_of(good)}
            record = bytearray(sections[tag][1][index])
            struct.pack_into("<I", record, offset, value)
            sections[tag][1][index] = bytes(record)
            self.write("bad.meshpack", pack_file([(name, flags, len(records[0]), b"".join(records)) for name, (flags, records) in sections.items()], 1))
            self.assertIn(words, self.meshc("verify", "bad.meshpack", status=1).stderr)
