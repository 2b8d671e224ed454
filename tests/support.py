"""What the command-line tests share: running meshc in a temporary folder, and writing small models."""

import io
import json
import math
import os
import subprocess
import tempfile
import time
import unittest
import zipfile
from pathlib import Path

import packfile

ROOT = Path(__file__).resolve().parents[1]
TESTDATA = ROOT / "testdata"
MESHC = Path(os.environ.get("MESHC_BIN", ROOT / "build" / "bin")).resolve() / "meshc"
ASSIMP_MODELS = Path("/usr/share/assimp/models")
CORPUS = ROOT.parent / "shared" / "corpus"

# In MQO's space: right-handed, with front faces clockwise. Point i has x, y and z from bits 0, 1 and 2 of i.
CUBE_POINTS = [(x, y, z) for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)]
CUBE_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
# A unit square that faces +Z.
SQUARE_POINTS = [(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 0, 0)]
TRIANGLE_OBJ = "mtllib paint.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def mqo_object(name, points, faces, fields="", each=""):
    """A face is its points, or (points, attributes). `fields` has `;` between lines; `each` goes on every face."""
    lines = [f'Object "{name}" {{', *(f"\t{field.strip()}" for field in fields.split(";") if field)]
    lines += [f"\tvertex {len(points)} {{", *(f"\t\t{x} {y} {z}" for x, y, z in points), "\t}"]
    lines.append(f"\tface {len(faces)} {{")
    for face in faces:
        corners, attributes = face if isinstance(face[-1], str) else (face, "")
        lines.append(f"\t\t{len(corners)} V({' '.join(map(str, corners))}) {each} {attributes}".rstrip())
    return "\n".join([*lines, "\t}", "}"])


def mqo(*chunks, materials=()):
    """A UTF-8 document. Each material is its whole line."""
    head = ["Metasequoia Document", "Format Text Ver 1.2", "CodePage utf8"]
    if materials:
        head += [f"Material {len(materials)} {{", *(f"\t{line}" for line in materials), "}"]
    return "\n".join([*head, *chunks, "Eof", ""])


def cube(name="cube", size=1, at=(0, 0, 0), **more):
    points = [tuple(size * p + shift for p, shift in zip(point, at)) for point in CUBE_POINTS]
    return mqo_object(name, points, CUBE_FACES, **more)


def land(side, name="land", **more):
    """A bumpy square of `side` by `side` points, facing up."""
    points = [(x, (x * 7 + z * z) % 5 / 9, z) for x in range(side) for z in range(side)]
    cells = [at for at in range(side * (side - 1)) if (at + 1) % side]
    return mqo_object(name, points, [(at, at + side, at + side + 1, at + 1) for at in cells], **more)


def ball(rings=12, name="ball", material=lambda ring, step: 0, uv=None, **more):
    """A unit sphere of 4 * rings * (rings - 1) triangles. UVs wrap round it, unless `uv(ring, step)` gives others."""
    steps = 2 * rings
    uv = uv or (lambda ring, step: (step / steps, ring / rings))
    angles = [(math.pi * ring / rings, math.pi * step / rings) for ring in range(1, rings) for step in range(steps)]
    points = [(math.sin(a) * math.sin(b), math.cos(a), math.sin(a) * math.cos(b)) for a, b in angles] + [(0, 1, 0), (0, -1, 0)]

    def face(ring, step):
        corners = {}
        for r, s in ((ring, step), (ring, step + 1), (ring + 1, step + 1), (ring + 1, step)):
            corners[len(angles) + r // rings if r % rings == 0 else (r - 1) * steps + s % steps] = uv(r, s)
        return tuple(corners), f"M({material(ring, step)}) UV({' '.join(f'{u} {v}' for u, v in corners.values())})"

    return mqo_object(name, points, [face(ring, step) for ring in range(rings) for step in range(steps)], **more)


def square(attributes="", **more):
    return mqo_object("square", SQUARE_POINTS, [((0, 1, 2, 3), attributes)], **more)


def by_position(pack, semantic, part=0, set_index=0):
    """{position: value} for the vertices of a part."""
    model, part = pack.models[0], pack.parts[part]
    values = pack.values(model, part, semantic, set_index)
    return {point: values[vertex] for vertex, point in pack.values(model, part, packfile.Semantic.POSITION).items()}


def corners_of(pack, semantic, level=0, set_index=0):
    """(position, value) at each corner of a level."""
    model, parts = pack.models[0], pack.level_parts(pack.models[0], level)
    values = [triangle for part in parts for triangle in pack.triangle_values(model, part, semantic, set_index)]
    return [corner for pair in zip(triangles_of(pack, level), values) for corner in zip(*pair)]


def zipped(entries):
    memory = io.BytesIO()
    with zipfile.ZipFile(memory, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in entries.items():
            archive.writestr(name, contents)
    return memory.getvalue()


def triangles_of(pack, level=0, model=0):
    """Every triangle of a level, as three points in model space."""
    record = pack.models[model]
    return [triangle for part in pack.level_parts(record, level) for triangle in pack.triangle_positions(record, part)]


def area_vector(triangle):
    """Points outward, and is as long as the triangle's area."""
    a, b, c = triangle
    u, v = ([q[axis] - a[axis] for axis in range(3)] for q in (b, c))
    return tuple((u[i] * v[j] - u[j] * v[i]) / 2 for i, j in ((1, 2), (2, 0), (0, 1)))


def volume(triangles):
    """Of a closed surface; negative if it faces inward."""
    return sum(sum(p * n for p, n in zip(triangle[0], area_vector(triangle))) for triangle in triangles) / 3


class MeshcTest(unittest.TestCase):
    """Each test has a temporary `folder`, in which meshc runs."""

    def command(self):
        """The words that start meshc."""
        return [MESHC]

    def environment(self, variables):
        """For meshc, from a test's own variables, or from None for those of this process."""
        return variables

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def absolute(self, name):
        """The path as the system that meshc runs on writes it."""
        return str(self.folder / name)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def meshc(self, *arguments, status=0, **popen):
        """Runs meshc, and checks its exit status; None allows success and failure."""
        popen.setdefault("cwd", self.folder)
        popen["env"] = self.environment(popen.get("env"))
        command = [*self.command(), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **popen)
        self.assertIn(done.returncode, (0, 1) if status is None else (status,), done.stderr)
        return done

    def tool(self, *command):
        """Runs another program, which must succeed, and gives all that it printed."""
        streams = dict(stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        done = subprocess.run(command, cwd=self.folder, env=self.environment(None), **streams)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def build(self, model, *options, name="model.mqo"):
        """Compiles a Path, or the text or bytes of a file called `name`, into out.meshpack, and reads that.

        Leaves what meshc printed in `messages`.
        """
        source = model if isinstance(model, Path) else self.write(name, model).relative_to(self.folder)
        self.messages = self.meshc("build", source, "-o", "out.meshpack", *options).stderr
        self.meshc("verify", "out.meshpack")
        return packfile.read(self.folder / "out.meshpack")

    def refused(self, model, *options, name="model.mqo", status=1):
        """The messages of a build that must fail and write nothing."""
        self.write(name, model)
        messages = self.meshc("build", name, "-o", "refused.meshpack", *options, status=status).stderr
        self.assertFalse((self.folder / "refused.meshpack").exists())
        return messages

    def info(self, pack="out.meshpack"):
        return json.loads(self.meshc("info", pack, "--json").stdout)

    def files(self, folder=".", pattern="*.meshpack"):
        """The files under a folder, as sorted relative paths."""
        root = self.folder / folder
        return sorted(path.relative_to(root).as_posix() for path in root.rglob(pattern) if path.is_file())

    def node(self, script, *arguments, text=None):
        """The JSON that a script of tests/node prints."""
        environment = os.environ | {"NODE_PATH": str(ROOT / "build/node/node_modules")}
        command = ["node", ROOT / "tests/node" / script, *arguments]
        return json.loads(subprocess.check_output(command, cwd=self.folder, env=environment, input=text, text=True))

    def assert_valid_glb(self, *names):
        self.assertEqual(self.node("validate.js", *names), {name: [] for name in names})

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.002)
        return result

    def start(self, *arguments, **popen):
        """Starts meshc; it is killed at the end of the test."""
        popen = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE) | popen
        popen["env"] = self.environment(popen.get("env"))
        process = self.enterContext(subprocess.Popen([*self.command(), *arguments], cwd=self.folder, text=True, **popen))
        self.addCleanup(process.kill)
        return process

    def assert_near(self, actual, expected, tolerance=1e-5):
        """For numbers, and nested sequences of them."""
        if isinstance(expected, (int, float)):
            self.assertAlmostEqual(actual, expected, delta=tolerance)
            return
        self.assertEqual(len(actual), len(expected), f"{actual} is not {expected}")
        for one, other in zip(actual, expected):
            self.assert_near(one, other, tolerance)
