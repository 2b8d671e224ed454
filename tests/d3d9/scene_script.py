"""Writes scripts for scene_host, and the flat model that most of them draw.

The default camera is orthographic, at EYE, and sees from -4 to 4 in X and Y.
"""

import math
import struct
from dataclasses import dataclass

import packfile
import scenes
from d3d9 import wine
from d3d9.view import BACKGROUND, add, dot, unit
from support import MeshcTest

SIZE = 64
EYE = (0, 0, -5)
ORTHOGRAPHIC = [(0.25, 0, 0, 0), (0, 0.25, 0, 0), (0, 0, 0.1, 0), (0, 0, 0, 1)]
PERSPECTIVE = [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1.001, 1), (0, 0, -1.001, 0)]
AMBIENT = (0.2, 0.2, 0.2)
EVERY_MATERIAL = 0xFFFFFFFE
CULL_BACK, CULL_FRONT, CULL_NONE = 1, 2, 3
WORST_DISTANCE, VISIBLE = 0, 1
POINT, SPOT, DIRECTIONAL = 1, 2, 3


def placed(x=0, y=0, z=0, scale=(1, 1, 1)):
    return [(scale[0], 0, 0, 0), (0, scale[1], 0, 0), (0, 0, scale[2], 0), (x, y, z, 1)]


def product(first, second):
    return [[dot(row, column) for column in zip(*second)] for row in first]


def times(a, b):
    return tuple(x * y for x, y in zip(a, b))


def mixed(behind, color, alpha):
    return tuple(b + alpha * (c - b) for b, c in zip(behind, color))


def float_state(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


@dataclass(frozen=True)
class Light:
    """`place` is the position of a point light, or the direction towards a directional one."""

    place: tuple
    color: tuple
    kind: int = DIRECTIONAL
    ambient: tuple = (0, 0, 0)
    attenuation: float = 1

    def numbers(self):
        colors = (*self.color, 1, *self.color, 1, *self.ambient, 1)
        return (self.kind, *colors, *self.place, *(-x for x in self.place), 1000, 1, self.attenuation, 0, 0, 0, 0)

    def toward(self, point):
        return unit(self.place if self.kind == DIRECTIONAL else add(self.place, point, -1))

    @property
    def strength(self):
        return 1 if self.kind == DIRECTIONAL else 1 / self.attenuation


SUN = Light((1, 2, -2), (0.9, 0.8, 0.7))


def light_terms(material, normal, point=(0, 0, 0), lights=(SUN,)):
    """Direct3D's diffuse, ambient and specular light at a point, each times the material's colour for it."""
    diffuse, ambient, specular = (0, 0, 0), AMBIENT, (0, 0, 0)
    for light in lights:
        ambient = add(ambient, light.ambient, light.strength)
        lambert = dot(unit(normal), light.toward(point))
        if lambert > 0:
            halfway = unit(add(light.toward(point), unit(add(EYE, point, -1))))
            diffuse = add(diffuse, light.color, lambert * light.strength)
            specular = add(specular, light.color, max(dot(unit(normal), halfway), 0) ** material.power * light.strength)
    return times(diffuse, material.diffuse), times(ambient, material.ambient), times(specular, material.specular)


def panel(material, skinned=False, morphs=0, **attributes):
    """glTF of a square from -1 to 1 that faces the camera. An attribute is a function of a vertex's U and V.

    If it is skinned, it rests a quarter turn about Z away, and its clip turns it back. Its morphs add up to nothing.
    """
    gltf, side = scenes.Gltf(), 5
    uvs = [(column / (side - 1), row / (side - 1)) for row in range(side) for column in range(side)]
    cells = [at for at in range(side * (side - 1)) if (at + 1) % side]
    triangles = [corners for at in cells for corners in ((at, at + side, at + 1), (at + 1, at + side, at + side + 1))]
    points = [(1 - 2 * v, 1 - 2 * u, 0) if skinned else (2 * u - 1, 1 - 2 * v, 0) for u, v in uvs]
    columns = {name: [value(*uv) for uv in uvs] for name, value in attributes.items()}
    columns |= dict(NORMAL=[(0, 0, 1)] * len(uvs), TEXCOORD_0=uvs)
    nodes = [dict(name="panel", mesh=0)]
    if skinned:
        columns |= dict(JOINTS_0=[(0, 0, 0, 0)] * len(uvs), WEIGHTS_0=[(1, 0, 0, 0)] * len(uvs))
        nodes = [nodes[0] | dict(skin=0), dict(name="bone")]
        turn = dict(input=gltf.add([[0], [1]]), output=gltf.add([(0, 0, 0, 1), (0, 0, math.sqrt(0.5), math.sqrt(0.5))]))
        gltf.json["skins"] = [dict(joints=[1])]
        gltf.json["animations"] = [dict(samplers=[turn], channels=[dict(sampler=0, target=dict(node=1, path="rotation"))])]

    mesh = dict(primitives=[gltf.primitive(points, triangles, **columns) | dict(material=0)])
    if morphs:
        shifts = [3] * (morphs - 1) + [-3 * (morphs - 1)]
        mesh["primitives"][0]["targets"] = [{"POSITION": gltf.add([(shift, 0, 0)] * len(uvs))} for shift in shifts]
        mesh["weights"] = [1] * morphs
    images = [texture.pop("image") for texture in (*material.values(), *material.get("pbrMetallicRoughness", {}).values()) if isinstance(texture, dict) and "image" in texture]
    gltf.json |= dict(nodes=nodes, meshes=[mesh], materials=[material])
    if images:
        gltf.json |= dict(images=[dict(uri=name) for name in images], textures=[dict(source=at) for at in range(len(images))])
    return gltf.text()


@dataclass
class Shot:
    """A picture, with the counts of its frame and the message of its status."""

    name: str
    picture: wine.Picture = None
    draws: int = 0
    calls: int = 0
    allocations: int = 0  # Calls of operator new, and of the device's Create functions.
    first_allocations: int = 0  # The same in the frame before.
    message: str = ""

    def at(self, x, y):
        return self.picture[math.floor((4 + x) * SIZE / 8), math.floor((4 - y) * SIZE / 8)]

    def covered(self):
        return {place for place, color in self.picture.pixels().items() if color != BACKGROUND}


def words_of(value):
    return [word for item in value for word in words_of(item)] if isinstance(value, (list, tuple)) else [value + 0]


class ScriptTest(MeshcTest):
    """Add packs, actors and shots, then call `play`, which fills the shots in."""

    size = SIZE

    def setUp(self):
        super().setUp()
        self.lines, self.shots, self.packs = [], [], []
        self.camera()

    def say(self, command, *numbers):
        self.lines.append(" ".join([command, *map(str, words_of(numbers))]))

    def camera(self, lights=(SUN,), projection=ORTHOGRAPHIC, view=placed(z=-EYE[2])):
        self.say("camera", view, projection, AMBIENT)
        for light in lights:
            self.say("light", light.numbers())

    def caps(self, vertex_shaders=3, pixel_shaders=3, streams=16):
        self.say("caps", vertex_shaders, pixel_shaders, streams)

    def add_pack(self, model, *options, name="model.gltf"):
        """Its number in the script, which is its index in `packs`."""
        path = self.folder / f"{len(self.packs)}.meshpack"
        self.meshc("build", self.write(name, model), "-o", path, *options)
        return self.load_pack(path)

    def load_pack(self, path):
        """The same for a pack that is in the test's folder already."""
        self.packs.append(packfile.read(path))
        self.lines.append(f"pack {path.name}")
        return len(self.packs) - 1

    def actor(self, pack, **fields):
        self.say("actor", pack)
        for command, value in fields.items():
            self.say(command, value)

    def shot(self, way, note=""):
        self.lines.append(f"shot {way} {len(self.shots)}.png")
        self.shots.append(Shot(f"{way} {note}"))
        return self.shots[-1]

    def play(self):
        self.write("script.txt", "\n".join(self.lines))
        done = wine.run("scene_host.exe", "script.txt", self.size, cwd=self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        for number, (shot, line) in enumerate(zip(self.shots, done.stdout.splitlines(), strict=True)):
            *counts, shot.message = line.split(" ", 4)
            shot.first_allocations, shot.draws, shot.calls, shot.allocations = map(int, counts)
            shot.picture = wine.Picture(self.folder / f"{number}.png")

    def assert_shows(self, shot, point, expected, tolerance=3):
        """`expected` has channels from 0 to 1, and is clamped."""
        actual = shot.at(*point[:2])
        wanted = [round(255 * min(channel, 1)) for channel in expected[:3]]
        self.assertEqual(shot.message, "")
        self.assertLessEqual(max(abs(a - b) for a, b in zip(actual, wanted)), tolerance, f"{shot.name} at {point}: {actual} is not {wanted}")


class EveryWayTest(ScriptTest):
    """Draws a panel as static, instanced, geomorphed and skinned models are drawn."""

    def add_panels(self, material, *options, **attributes):
        """`material` is a function that gives a new glTF material. Returns the pack's material."""
        self.static = self.add_pack(panel(material(), **attributes), *options)
        self.geomorphed = self.add_pack(panel(material(), **attributes), "--lod", "0.5", "--geomorph", *options)
        self.skinned = self.add_pack(panel(material(), skinned=True, morphs=2, **attributes), *options)
        self.assertEqual(len(self.packs[self.geomorphed].levels), 2)
        return self.packs[self.static].materials[0]

    def every_way(self, note="", world=placed(), **fields):
        """A shot for each way. The panel has a twin, 2.5 to the right unless `world` projects it elsewhere."""
        ways = [
            ("single", self.static, {}),
            ("array", self.static, {}),
            ("list", self.static, {}),
            ("single", self.geomorphed, dict(blend=0.5)),
            ("array", self.geomorphed, dict(blend=0.5)),
            ("character", self.skinned, dict(time=1)),
            ("cpu", self.skinned, dict(time=1)),
            ("character-list", self.skinned, dict(time=1)),
        ]
        shots = []
        for way, pack, own_fields in ways:
            for x in (0, 2.5):
                self.actor(pack, world=product(placed(x * world[0][0] / abs(world[0][0])), world), **own_fields, **fields)
            shots.append(self.shot(way, f"of pack {pack} {note}"))
        return shots

    def assert_all_show(self, shots, expected, point=(0, 0), tolerance=3):
        for shot in shots:
            self.assert_shows(shot, point, expected, tolerance)
            self.assertEqual(shot.allocations, 0, shot.name)
