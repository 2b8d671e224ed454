"""Writes small scenes as glTF, FBX and COLLADA."""

import base64
import json
import math
import struct

from support import CUBE_FACES, CUBE_POINTS

# Counter-clockwise from outside, as these formats have them.
CUBE_QUADS = [face[::-1] for face in CUBE_FACES]
CUBE_TRIANGLES = [corners for a, b, c, d in CUBE_QUADS for corners in ((a, b, c), (a, c, d))]


def flat(rows):
    return [value for row in rows for value in row]


class Gltf:
    """Put lists such as `nodes` in `json`; `text` makes a scene of the nodes that are no one's child."""

    def __init__(self):
        self.json, self.data = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}, b""

    def add(self, rows, kind="f"):
        """An accessor for rows of floats, or with the kind "H" of 16-bit integers."""
        columns, packed = list(zip(*rows)), struct.pack(f"<{len(flat(rows))}{kind}", *flat(rows))
        self.json["bufferViews"].append(dict(buffer=0, byteOffset=len(self.data), byteLength=len(packed)))
        self.data += packed + bytes(-len(packed) % 4)
        accessor = dict(bufferView=len(self.json["accessors"]), count=len(rows), componentType=5126 if kind == "f" else 5123)
        accessor["type"] = {1: "SCALAR", 16: "MAT4"}.get(len(columns), f"VEC{len(columns)}")
        self.json["accessors"].append(accessor | dict(min=list(map(min, columns)), max=list(map(max, columns))))
        return accessor["bufferView"]

    def primitive(self, points=CUBE_POINTS, triangles=CUBE_TRIANGLES, **attributes):
        accessors = {name: self.add(rows, "H" if "JOINTS" in name else "f") for name, rows in attributes.items()}
        return dict(attributes=accessors | {"POSITION": self.add(points)}, indices=self.add([[i] for i in flat(triangles)], "H"))

    def text(self):
        children = set(flat(node.get("children", []) for node in self.json["nodes"]))
        scene = {"nodes": [node for node in range(len(self.json["nodes"])) if node not in children]}
        buffer = dict(byteLength=len(self.data), uri="data:application/octet-stream;base64," + base64.b64encode(self.data).decode())
        return json.dumps(self.json | dict(scene=0, scenes=[scene], buffers=[buffer]))


def fbx(models, points=CUBE_POINTS, unit=1, z_up=False, objects="", links=()):
    """Each model is (name, its parent's place from 1 or 0, {property: (x, y, z)}), and has its own copy of a box."""
    axes = dict(UpAxis=2, FrontAxis=1, FrontAxisSign=-1) if z_up else dict(UpAxis=1, FrontAxis=2, FrontAxisSign=1)
    settings = [f'P: "{name}", "int", "Integer", "",{value}' for name, value in axes.items()]
    settings.append(f'P: "UnitScaleFactor", "double", "Number", "",{unit}')
    corners = ",".join(map(str, flat((a, b, c, ~d) for a, b, c, d in CUBE_QUADS)))
    lines = ["; FBX 7.4.0 project file", "FBXHeaderExtension: {", "FBXVersion: 7400", "}"]
    lines += ["GlobalSettings: {", "Properties70: {", *settings, "}", "}", "Objects: {", objects]
    connections = list(links)
    for number, (name, parent, properties) in enumerate(models, 1):
        lines += [f'Geometry: {100 + number}, "Geometry::", "Mesh" {{', "Vertices: *24 {", "a: " + ",".join(map(str, flat(points))), "}"]
        lines += ["PolygonVertexIndex: *24 {", "a: " + corners, "}", "}", f'Model: {number}, "Model::{name}", "Mesh" {{', "Properties70: {"]
        lines += [f'P: "{key}", "Vector3D", "Vector", "",{x},{y},{z}' for key, (x, y, z) in properties.items()] + ["}", "}"]
        connections += [f'C: "OO",{number},{parent}', f'C: "OO",{100 + number},{number}']
    return "\n".join([*lines, "}", "Connections: {", *connections, "}", ""])


def collada(points, metres, up):
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{metres}"/><up_axis>{up}</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="24">{" ".join(map(str, flat(points)))}</float_array><technique_common>
<accessor source="#a" count="8" stride="3">{"".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ")}</accessor>
</technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="12"><input semantic="VERTEX" source="#v" offset="0"/><p>{" ".join(map(str, flat(CUBE_TRIANGLES)))}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node name="box"><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def tentacle(bones=6, keys=9, uvs=False):
    """glTF of a square tube along Y that a chain of bones curls, while a morph swells its lower half."""
    gltf, rings = Gltf(), 2 * bones - 1
    points = [(x / 2, ring / 2, z / 2) for ring in range(rings) for x, z in ((-1, -1), (-1, 1), (1, 1), (1, -1))]
    sides = [(4 * ring + side, 4 * ring + (side + 1) % 4) for ring in range(rings - 1) for side in range(4)]
    triangles = [corners for a, b in sides for corners in ((a, b, b + 4), (a, b + 4, a + 4))]
    joints = [(math.floor(y), math.ceil(y) if y % 1 else 0, 0, 0) for _, y, _ in points]
    weights = [(0.6, 0.4, 0, 0) if y % 1 else (1, 0, 0, 0) for _, y, _ in points]
    mapping = dict(TEXCOORD_0=[(x + z / 2, y / 2) for x, y, z in points]) if uvs else {}
    tube = gltf.primitive(points, triangles, JOINTS_0=joints, WEIGHTS_0=weights, **mapping)
    tube["targets"] = [{"POSITION": gltf.add([(x * (y < bones / 2), 0, z * (y < bones / 2)) for x, y, z in points])}]
    chain = [dict(name=f"bone{bone}", translation=[0, min(bone, 1), 0], children=[bone + 1]) for bone in range(bones)]
    del chain[-1]["children"]
    binds = gltf.add([(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -bone, 0, 1) for bone in range(bones)])

    times = [key / (keys - 1) for key in range(keys)]
    turns = gltf.add([(0.6 * math.sin(time / 4), 0, 0.8 * math.sin(time / 4), math.cos(time / 4)) for time in times])
    outputs = [("rotation", bone, turns) for bone in range(1, bones)] + [("weights", bones, gltf.add([[time] for time in times]))]
    clip = dict(name="curl", samplers=[dict(input=gltf.add([[time] for time in times]), output=output) for _, _, output in outputs])
    clip["channels"] = [dict(sampler=at, target=dict(node=node, path=path)) for at, (path, node, _) in enumerate(outputs)]
    gltf.json |= dict(nodes=[*chain, dict(name="tube", mesh=0, skin=0)], meshes=[dict(primitives=[tube])], animations=[clip])
    gltf.json["skins"] = [dict(joints=list(range(bones)), inverseBindMatrices=binds)]
    return gltf.text()


def add_clip(gltf, name, tracks):
    """`tracks` is {(node, path): {time: value}}. The value of "weights" has one for each morph."""
    clip = dict(name=name, samplers=[], channels=[])
    for (node, path), keys in tracks.items():
        values = [[weight] for weight in flat(keys.values())] if path == "weights" else list(keys.values())
        clip["channels"].append(dict(sampler=len(clip["samplers"]), target=dict(node=node, path=path)))
        clip["samplers"].append(dict(input=gltf.add([[time] for time in keys]), output=gltf.add(values)))
    gltf.json.setdefault("animations", []).append(clip)


def bumpy_sheet(side, bumps, skinned=False, material=None, noise=0):
    """glTF of `side` by `side` points from -1 to 1 that face +Z, with a morph for each bump: (column, row, radius).

    Clip "all" takes each weight from 0 to a value of its own, and "first" only the first. A bump leans, and turns its
    normals. `noise` is added to every offset of a position, and a thousand times as much to those of normals.
    """
    gltf = Gltf()
    places = [(column, row) for row in range(side) for column in range(side)]
    cells = [at for at in range(side * (side - 1)) if (at + 1) % side]
    triangles = [corners for at in cells for corners in ((at, at + 1, at + side), (at + 1, at + side + 1, at + side))]
    points = [(2 * column / (side - 1) - 1, 2 * row / (side - 1) - 1, 0) for column, row in places]
    columns, nodes = dict(NORMAL=[(0, 0, 1)] * len(points)), [dict(name="sheet", mesh=0)]
    if skinned:
        columns |= dict(JOINTS_0=[(int(x > 0), 0, 0, 0) for x, _, _ in points], WEIGHTS_0=[(1, 0, 0, 0)] * len(points))
        nodes = [nodes[0] | dict(skin=0), dict(name="left", children=[2]), dict(name="right")]
        gltf.json["skins"] = [dict(joints=[1, 2], inverseBindMatrices=gltf.add([[float(at % 5 == 0) for at in range(16)]] * 2))]
    sheet = gltf.primitive(points, triangles, **columns) | dict(material=0, targets=[])
    for *middle, radius in bumps:
        heights = [max(0, 1 - math.dist(place, middle) / radius) for place in places]
        positions = [(height / 8, 0, height / 2 + noise) for height in heights]
        normals = [(1000 * noise, height, -height / 2) for height in heights]
        sheet["targets"].append(dict(POSITION=gltf.add(positions), NORMAL=gltf.add(normals)))
    gltf.json |= dict(nodes=nodes, meshes=[dict(primitives=[sheet])], materials=[material or {}])

    rest = [0] * len(bumps)
    fold = {(2, "rotation"): {0: (0, 0, 0, 1), 1: (0, 0.28, 0, 0.96)}} if skinned else {}
    add_clip(gltf, "all", {(0, "weights"): {0: rest, 1: [(1, 0.5, -0.75)[morph % 3] for morph in range(len(bumps))]}} | fold)
    add_clip(gltf, "first", {(0, "weights"): {0: rest, 1: [1, *rest[1:]]}})
    return gltf.text()


def scattered_bumps(side, count, radius):
    return [(7 * bump % side, 11 * bump // 3 % side, radius) for bump in range(count)]
