"""FBX files from real exporters, which are kept outside the repository."""

import re
import unittest

import numpy as np
import posing
from fbx_case import FbxTest
from support import CORPUS


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus of real models beside the checkout")
class CorpusTest(FbxTest):
    def test_every_export_of_one_scene_has_the_same_pose(self):
        exports = {path.name: path.read_bytes() for path in sorted(CORPUS.glob("fbx/*.fbx"))}
        first_poses, compared = {}, 0
        for name, result in self.compile_all(exports, "--textures", "names").items():
            points = posing.from_pack(result.pack).points()
            first = first_poses.setdefault(re.sub(r"_\d+_(ascii|binary)", "", name), points)
            self.assert_same_points(points, first, 1e-4 * np.ptp(first, axis=0).max(), name)
            compared += first is not points
        self.assertGreater(compared, 30)
