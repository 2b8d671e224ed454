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
