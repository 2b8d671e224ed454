"""Release 1.0's reader, built from the repository's history, on today's packs."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import posing
from cli.test_clip_storage import boxes_with_a_clip_each
from cli.test_morph_storage import CORNER, SCATTERED
from cli.test_versions import COMPRESSED, sections_of
from d3d9.pack_builder import pack_file
from support import ROOT, MeshcTest

RELEASE_1_0 = "ec2d148"
SOURCES = "animation checksum d3d9_rules deform element_codec pose reader validate".split()
# Prints why a pack is refused, or its vertices at a blend of the ends of its first two clips.
PROGRAM = r"""
#include <cstdlib>
using namespace meshc::pack;

int main(int, char** arguments) {
    std::vector<char> file(1 << 22);
    file.resize(std::fread(file.data(), 1, file.size(), std::fopen(arguments[1], "rb")));
    Pack pack;
    const Status status = open(file.data(), file.size(), pack);
    if (!status.ok())
        return std::puts(status.message.data()) < 0;

    const Model& model = pack.models[0];
    Frame frame = sample_clip(pack, model, &pack.clips[0], 1);
    if (arguments[2] != nullptr)
        frame = blend(frame, sample_clip(pack, model, &pack.clips[1], 1), std::atof(arguments[2]));
    const Pose pose = pose_of(pack, model, frame);
    for (const Part& part : pack.parts) {
        const Deformer deform(pack, model, part, pose, frame.morph_weights);
        const AttributeReader positions(pack, model, part, Semantic::position);
        for (std::uint32_t index = part.min_index; index < part.min_index + part.vertex_span; ++index) {
            const Float4 rest = positions(index);
            const Float3 morphed = deform(index, {{rest[0], rest[1], rest[2]}, {}}).position;
            const Float3 point = transform_point(part_matrix(pack, model, part, pose), morphed);
            std::printf("%f %f %f\n", point[0], point[1], -point[2]);
        }
    }
}
"""


class OldReaderTest(MeshcTest):
    @classmethod
    def setUpClass(cls):
        archive = subprocess.run(["git", "archive", RELEASE_1_0, "formats/pack"], cwd=ROOT, capture_output=True)
        if archive.returncode != 0:
            raise unittest.SkipTest("this copy of the sources lacks their history")
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
        (folder / "main.cpp").write_text("".join(f'#include "formats/pack/{name}.cpp"\n' for name in SOURCES) + PROGRAM)
        subprocess.run(["c++", "-std=c++17", "-I.", "main.cpp", "-o", "reader"], cwd=folder, check=True)
        cls.reader = folder / "reader"

    def points(self, model, *options, blend=()):
        self.build(model, *options, name="model.gltf")
        self.source = posing.from_gltf(self.folder / "model.gltf")
        return np.loadtxt(self.tool(self.reader, "out.meshpack", *blend).splitlines())

    def test_it_poses_split_morphs_and_clips_that_lack_nodes(self):
        for model, options in ((CORNER, []), (SCATTERED, ["--dense-morphs"]), (boxes_with_a_clip_each(3), [])):
            points = self.points(model, *options)
            self.assertGreater(len(self.info()["parts"]), 1)
            self.assertLess(posing.distance(points, self.source.points(0, 1)), 1e-5)

    def test_it_refuses_sparse_morphs_by_name(self):
        self.build(SCATTERED, name="model.gltf")
        self.assertIn("section SPMS is required but unknown", self.tool(self.reader, "out.meshpack"))

    def test_it_refuses_a_compressed_pack_by_name(self):
        self.assertIn("section ZSTD is required but unknown", self.tool(self.reader, COMPRESSED))

    def test_it_skips_visible_errors(self):
        self.build(CORNER, name="model.gltf")
        path = self.folder / "out.meshpack"
        sections = [(tag, flags, len(records[0]), b"".join(records)) for tag, flags, records in sections_of(path.read_bytes())]
        self.write("visible.meshpack", pack_file([*sections, (b"VERR", 0, 4, bytes(4))], minor_version=1))
        self.meshc("verify", "visible.meshpack")
        self.assertEqual(self.tool(self.reader, "visible.meshpack"), self.tool(self.reader, path))

    def test_it_blends_dense_clips(self):
        points = self.points(boxes_with_a_clip_each(2), "--dense-clips", blend=["0.25"])
        self.assertLess(posing.distance(points, 0.75 * self.source.points(0, 1) + 0.25 * self.source.points(1, 1)), 1e-5)
