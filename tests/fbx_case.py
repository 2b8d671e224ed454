"""What the tests of the FBX reader share."""

from collections import namedtuple

import numpy as np
import packfile
import posing
from support import MeshcTest

VERSIONS = (6100, 7400)
Result = namedtuple("Result", "pack messages data")  # The pack and its bytes are None if the build failed.


def parts_of(pack, name, level=0):
    """The parts of the node of this name."""
    return [part for part in pack.level_parts(pack.models[0], level) if pack.nodes[part.node].name == name]


def drawn_names(pack, level=0):
    return sorted({pack.nodes[part.node].name for part in pack.level_parts(pack.models[0], level)})


def corner_values(pack, part, semantic, set_index=0):
    """(position, value) at each corner of a part. The position is right-handed, as in the file."""
    model = pack.models[0]
    positions = np.reshape(pack.triangle_positions(model, part), (-1, 3)) * (1, 1, -1)
    values = [value for triangle in pack.triangle_values(model, part, semantic, set_index) for value in triangle]
    return list(zip(map(tuple, positions.round(4).tolist()), values))


def points_of(pack, name):
    """The right-handed corners of the node of this name."""
    triangles = [triangle for part in parts_of(pack, name) for triangle in pack.triangle_positions(pack.models[0], part)]
    return np.reshape(triangles, (-1, 3)) * (1, 1, -1)


class FbxTest(MeshcTest):
    def compile(self, scene, *options, version=7400):
        return self.build(scene.binary(version), *options, name="a.fbx")

    def compile_all(self, files, *options, status=0):
        """Builds {label: text or bytes} in one run, and gives {label: Result}. Every model has the same name."""
        for number, contents in enumerate(files.values()):
            self.write(f"in/{number}/a.fbx", contents)
        lines = self.meshc("build", "in", "-o", "out", "--all-messages", *options, status=status).stderr.splitlines()
        results = {}
        for number, label in enumerate(files):
            path, source = self.folder / f"out/{number}/a.meshpack", f"in/{number}/a.fbx"
            data = path.read_bytes() if path.exists() else None
            messages = "\n".join(line.removeprefix(source) for line in lines if line.startswith(source))
            results[label] = Result(data and packfile.Pack(data), messages, data)
            path.unlink(missing_ok=True)
            (self.folder / source).unlink()
        return results

    def each_version(self, scene, *options):
        """The pack of a scene that gives no warning, from each of VERSIONS."""
        results = self.compile_all({version: scene.binary(version) for version in VERSIONS}, *options)
        for result in results.values():
            self.assertNotIn("warning", result.messages)
        return [result.pack for result in results.values()]

    def assert_same_points(self, actual, expected, tolerance=1e-4, note=None):
        self.assertLess(posing.distance(np.array(actual, float), np.array(expected, float)), tolerance, note)
