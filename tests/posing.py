"""Poses a character from a pack, from glTF, or from Assimp's JSON of a source file. It shares no code with meshc.

Matrices act on columns. Each reader gives right-handed space, so that the results compare.
"""

import base64
import json
import struct
from dataclasses import dataclass, field

import numpy as np
from packfile import NONE, Semantic
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation, Slerp

PROPERTIES = ("translation", "rotation", "scale", "weights")


@dataclass
class Mesh:
    points: np.ndarray
    joints: list  # (node or None, the matrix into that node's space, a weight for each point)
    morphs: dict = field(default_factory=dict)  # {morph: an offset for each point}


@dataclass
class Character:
    nodes: list = field(default_factory=list)  # (name, parent or None, local matrix)
    meshes: list = field(default_factory=list)
    clips: list = field(default_factory=list)  # {(property, node or morph): (times, values)}
    rest_weights: dict = field(default_factory=dict)
    root: np.ndarray = field(default_factory=lambda: np.eye(4))

    def duration(self, clip=0):
        return max(times[-1] for times, _ in self.clips[clip].values())

    def frame(self, node, tracks=(), time=0):
        """From a node's space into the model's."""
        if node is None:
            return self.root
        _, parent, local = self.nodes[node]
        keyed = {name: sample(name, *tracks[name, node], time) for name in PROPERTIES[:3] if (name, node) in tracks}
        return self.frame(parent, tracks, time) @ (compose(**decompose(local) | keyed) if keyed else local)

    def points(self, clip=None, time=0, weights=None):
        """Every vertex. `weights` replace those of the morphs that they name."""
        tracks = {} if clip is None else self.clips[clip]
        keyed = {morph: sample(name, *keys, time)[0] for (name, morph), keys in tracks.items() if name == "weights"}
        weights = self.rest_weights | keyed | (weights or {})
        posed = []
        for mesh in self.meshes:
            points = mesh.points + sum(weights.get(morph, 0) * offsets for morph, offsets in mesh.morphs.items())
            posed.append(sum(share[:, None] * moved(self.frame(node, tracks, time) @ bind, points) for node, bind, share in mesh.joints))
        return np.vstack(posed)

    def shares(self, name):
        """The weight of the joint of this name at every vertex."""
        return np.concatenate([sum((share for node, _, share in mesh.joints if self.nodes[node][0] == name), 0 * mesh.points[:, 0]) for mesh in self.meshes])


def moved(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def compose(translation=(0, 0, 0), rotation=(0, 0, 0, 1), scale=(1, 1, 1)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_quat(rotation).as_matrix() * scale[:3], translation[:3]
    return matrix


def decompose(matrix):
    scale = np.linalg.norm(matrix[:3, :3], axis=0) * np.sign(np.linalg.det(matrix))
    return dict(translation=matrix[:3, 3], rotation=Rotation.from_matrix(matrix[:3, :3] / scale if np.all(scale) else np.eye(3)).as_quat(), scale=scale)


def sample(name, times, values, time):
    if name == "rotation" and len(times) > 1:
        return Slerp(times, Rotation.from_quat(values))(np.clip(time, times[0], times[-1])).as_quat()
    return np.array([np.interp(time, times, column) for column in np.transpose(values)])


def distance(points, others):
    """The farthest that a point of either set is from the other set."""
    return max(cKDTree(a).query(b)[0].max() for a, b in ((points, others), (others, points)))


def by_joint(palette, slots, weights):
    return [(*palette[slot], (weights * (slots == slot)).sum(axis=1)) for slot in range(len(palette))]


def from_pack(pack, level=0):
    """As docs/pack-format.md specifies. Only the vertices that the level's triangles use are kept."""

    def matrix(rows):
        return np.vstack([np.transpose(rows), (0, 0, 0, 1)])

    model = pack.models[0]
    nodes = [pack.nodes[index] for index in model.nodes]
    character = Character([(node.name, None if node.parent == NONE else node.parent, matrix(node.local)) for node in nodes])
    character.root = np.diag([1, 1, 1 if model.flags & 1 else -1, 1])
    character.rest_weights = {morph: pack.morphs[index].rest_weight for morph, index in enumerate(model.morphs)}
    for part in pack.level_parts(model, level):
        used = sorted(set(pack.corners(part)))
        points, slots, weights = (pack.values(model, part, meaning) for meaning in (Semantic.POSITION, Semantic.JOINTS, Semantic.WEIGHTS))
        if part.joints:
            weights = np.array([(*weights.get(vertex, ()), 1 - sum(weights.get(vertex, ())), 0, 0, 0)[:4] for vertex in used])
            palette = [(pack.joints[index].node, matrix(pack.joints[index].inverse_bind)) for index in part.joints]
            joints = by_joint(palette, np.rint([(*slots[vertex], 0, 0, 0)[:4] for vertex in used]), weights)
        else:
            node, bind = (None, np.eye(4)) if part.node == NONE else (part.node, matrix(nodes[part.node].inverse_rest))
            joints = [(node, bind if part.matrix == NONE else bind @ matrix(pack.matrices[part.matrix]), np.ones(len(used)))]
        mesh = Mesh(np.array([points[vertex][:3] for vertex in used]), joints)
        for stream in (pack.morph_streams[index] for index in part.morph_streams):
            offsets = pack.morph_offsets(part, stream)
            mesh.morphs[stream.morph] = np.array([offsets[vertex][:3] for vertex in used])
        character.meshes.append(mesh)
    for index in model.clips:
        tracks = (pack.tracks[track] for track in pack.clips[index].tracks)
        character.clips.append({(PROPERTIES[track.property], track.target): tuple(zip(*(pack.keys[key] for key in track.keys))) for track in tracks})
    return character


def from_gltf(path):
    """A .gltf or .glb file, as the glTF 2.0 specification says. A morph is known by (node, its number)."""
    file = path.read_bytes()
    end = 20 + struct.unpack_from("<I", file, 12)[0]
    gltf = json.loads(file[20:end] if file.startswith(b"glTF") else file)
    uris = [buffer.get("uri") for buffer in gltf["buffers"]]
    buffers = [file[end + 8 :] if not uri else base64.b64decode(uri.split(",")[1]) if "," in uri else (path.parent / uri).read_bytes() for uri in uris]

    def read(index):
        accessor = gltf["accessors"][index]
        view, kind = gltf["bufferViews"][accessor["bufferView"]], np.dtype({5121: "u1", 5123: "u2", 5126: "f4"}[accessor["componentType"]])
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor["type"]]
        start, strides = view.get("byteOffset", 0) + accessor.get("byteOffset", 0), (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        values = np.ndarray((accessor["count"], width), kind, buffers[view["buffer"]], start, strides)
        return values / (np.iinfo(kind).max if accessor.get("normalized") else 1)

    character = Character()
    parents = {child: index for index, node in enumerate(gltf["nodes"]) for child in node.get("children", ())}
    for index, node in enumerate(gltf["nodes"]):
        local = np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else compose(**{name: node[name] for name in PROPERTIES[:3] if name in node})
        character.nodes.append((node.get("name"), parents.get(index), local))
        mesh = gltf["meshes"][node["mesh"]] if "mesh" in node else {}
        character.rest_weights |= {(index, morph): weight for morph, weight in enumerate(mesh.get("weights", ()))}
        for primitive in mesh.get("primitives", ()):
            attributes = primitive["attributes"]
            points = read(attributes["POSITION"])
            joints = [(index, np.eye(4), np.ones(len(points)))]
            if "skin" in node:
                skin = gltf["skins"][node["skin"]]
                palette = list(zip(skin["joints"], read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)))
                joints = by_joint(palette, read(attributes["JOINTS_0"]), read(attributes["WEIGHTS_0"]))
            morphs = {(index, morph): read(target["POSITION"]) for morph, target in enumerate(primitive.get("targets", ()))}
            character.meshes.append(Mesh(points, joints, morphs))
    for animation in gltf.get("animations", ()):
        character.clips.append(tracks := {})
        for channel in animation["channels"]:
            sampler, name, node = animation["samplers"][channel["sampler"]], channel["target"]["path"], channel["target"]["node"]
            times = read(sampler["input"])[:, 0]
            values = read(sampler["output"]).reshape(len(times), -1)
            targets = {(node, morph): column[:, None] for morph, column in enumerate(values.T)} if name == "weights" else {node: values}
            tracks |= {(name, target): (times, keys) for target, keys in targets.items()}
    return character


def from_assimp_json(path, metres=1):
    """What `assimp export FILE -fassjson` wrote, as Assimp's documentation of aiBone and aiNodeAnim says.

    Each vertex keeps its four largest weights, as in any pack.
    """
    scene, character, uses = json.loads(path.read_text()), Character(root=np.diag([metres, metres, metres, 1])), []

    def add(node, parent):
        index = len(character.nodes)
        character.nodes.append((node["name"], parent, np.reshape(node["transformation"], (4, 4))))
        uses.extend((index, scene["meshes"][mesh]) for mesh in node.get("meshes", ()))
        for child in node.get("children", ()):
            add(child, index)

    add(scene["rootnode"], None)
    named = {name: index for index, (name, _, _) in enumerate(character.nodes)}
    for node, mesh in uses:
        points, joints = np.reshape(mesh["vertices"], (-1, 3)), []
        for bone in mesh.get("bones", ()):
            joints.append((named[bone["name"]], np.reshape(bone["offsetmatrix"], (4, 4)), np.zeros(len(points))))
            for vertex, weight in bone["weights"]:
                joints[-1][2][vertex] += weight
        ranks = np.argsort(np.argsort([-share for _, _, share in joints], axis=0), axis=0)
        joints = [(bone, bind, share * (rank < 4)) for (bone, bind, share), rank in zip(joints, ranks)]
        totals = sum((share for _, _, share in joints), np.zeros(len(points)))
        joints = [(bone, bind, share / np.maximum(totals, 1e-30)) for bone, bind, share in joints]
        character.meshes.append(Mesh(points, [*joints, (node, np.eye(4), 1.0 * (totals == 0))]))
    for animation in scene["animations"]:
        character.clips.append(tracks := {})
        for channel in animation["channels"]:
            for name, key in zip(PROPERTIES, ("positionkeys", "rotationkeys", "scalingkeys")):
                ticks, values = zip(*channel[key])
                values = np.roll(values, -1, axis=1) if name == "rotation" else values
                tracks[name, named[channel["name"]]] = (np.divide(ticks, animation["tickspersecond"] or 25), values)
    return character
