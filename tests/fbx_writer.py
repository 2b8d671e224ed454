"""Writes FBX: a tree of records as text or binary, and one scene as the records of version 6100 or of 7x.

    scene = Scene()
    box = scene.mesh("box", properties={T: (1, 2, 3)})
    scene.take("slide", {(box, T): [line(0, 5), None, None]})
    data = binary(scene.records(7400), 7400)
"""

import base64
import itertools
import struct
import zlib
from collections import namedtuple
from dataclasses import dataclass, field

from scenes import flat

# Records

Record = namedtuple("Record", "name values children")
Name = namedtuple("Name", "kind name")
Array = namedtuple("Array", "type numbers prints_bits", defaults=[False])  # The type is "i", "l", "f" or "d".
STRUCT_CODES = dict(i="i", l="q", f="f", d="d")


class Word(str):
    """Has no quotes in the text form. In the binary form it is one letter."""


def record(name, *values, children=()):
    """A value is a number, a string, bytes, a Word, a Name or an Array."""
    return Record(name, values, list(children))


def block(name, *children):
    return record(name, children=children)


def array(name, kind, numbers):
    return record(name, Array(kind, list(numbers)))


def text_value(value):
    if isinstance(value, Word):
        return value
    if isinstance(value, Name):
        return text_value(f"{value.kind}::{value.name}")
    if isinstance(value, str):
        return '"' + value.replace('"', "&quot;").replace("\r", "&cr;").replace("\n", "&lf;") + '"'
    if isinstance(value, bytes):
        piece = 100  # No multiple of 3, so each piece has its own padding.
        return "".join(f',\n"{base64.b64encode(value[at : at + piece]).decode()}"' for at in range(0, len(value), piece))
    if isinstance(value, Array):
        numbers = value.numbers
        if value.prints_bits:
            numbers = [struct.unpack("<i", struct.pack("<f", number))[0] for number in numbers]
        return ",".join(map(str, numbers))
    return str(value)


def text_lines(records, version):
    for name, values, children in records:
        written = ",".join(map(text_value, values))
        if version >= 7000 and values and isinstance(values[0], Array):
            yield f"{name}: *{len(values[0].numbers)} {{ a: {written} }}"
        elif children or not values:
            yield f"{name}: {written} {{"
            yield from ("\t" + line for line in text_lines(children, version))
            yield "}"
        else:
            yield f"{name}: {written}"


def text(records, version):
    return "\n".join(["; FBX project file", *text_lines(records, version), ""])


@dataclass
class BinaryWriter:
    version: int
    order: str = "<"
    compresses: bool = False
    ends_every_list: bool = False  # Whether a record with no children has an empty header too.

    def pack(self, codes, *numbers):
        return struct.pack(self.order + codes, *numbers)

    def header(self, end=0, count=0, size=0, name=""):
        return self.pack("3QB" if self.version >= 7500 else "3IB", end, count, size, len(name)) + name.encode()

    def array(self, value):
        data = self.pack(f"{len(value.numbers)}{STRUCT_CODES[value.type]}", *value.numbers)
        data = zlib.compress(data) if self.compresses else data
        return value.type.encode() + self.pack("3I", len(value.numbers), self.compresses, len(data)) + data

    def values(self, value):
        """One stored value, except for an array of version 6100, which is a run of them."""
        if isinstance(value, Array) and self.version < 7000:
            return [value.type.upper().encode() + self.pack(STRUCT_CODES[value.type], number) for number in value.numbers]
        if isinstance(value, Array):
            return [self.array(value)]
        if isinstance(value, Word):
            return [b"C" + value.encode()]
        if isinstance(value, Name):
            return self.values(f"{value.name}\0\1{value.kind}")
        if isinstance(value, str):
            return [b"S" + self.pack("I", len(value.encode())) + value.encode()]
        if isinstance(value, bytes):
            return [b"R" + self.pack("I", len(value)) + value]
        if isinstance(value, int):
            return [b"I" + self.pack("i", value) if abs(value) < 2**31 else b"L" + self.pack("q", value)]
        return [b"D" + self.pack("d", value)]

    def records(self, records, offset):
        """A list that starts at this offset in the file, with the empty header that ends it."""
        written = b""
        for name, values, children in records:
            stored = flat(map(self.values, values))
            data = b"".join(stored)
            children_start = offset + len(written) + len(self.header(name=name)) + len(data)
            nested = self.records(children, children_start) if children or self.ends_every_list else b""
            written += self.header(children_start + len(nested), len(stored), len(data), name) + data + nested
        return written + self.header()


def binary(records, version, **form):
    """`form` has fields of BinaryWriter."""
    writer = BinaryWriter(version, **form)
    start = b"Kaydara FBX Binary  \0\x1a" + writer.pack("?I", writer.order == ">", version)
    return start + writer.records(records, len(start)) + b"\xfa\xbc" * 16


# Curves

TICKS_PER_SECOND = 46186158000
CONSTANT, CONSTANT_NEXT, LINEAR, CUBIC = 0x2, 0x102, 0x4, 0x8
AUTO, TCB, USER, BROKEN = CUBIC | 0x100, CUBIC | 0x200, CUBIC | 0x400, CUBIC | 0xC00
CLAMP, TIME_INDEPENDENT, PROGRESSIVE = 0x1000, 0x2000, 0x4000
RIGHT_WEIGHT, NEXT_LEFT_WEIGHT = 0x1000000, 0x2000000


def packed_pair(shares):
    """The float whose bits are two 16-bit counts of 1/10000."""
    return struct.unpack("<f", struct.pack("<2H", *(round(10000 * share) for share in shares)))[0]


@dataclass
class Key:
    time: float  # In seconds.
    value: float
    flags: int = LINEAR
    numbers: tuple = (0, 0)  # The right slope and the next key's left slope, or tension, continuity and bias.
    weights: tuple = (None, None)  # The right one, and the next key's left one.
    velocities: tuple = (0, 0)

    def attribute(self):
        """The flags and the four numbers of version 7x."""
        right, left = self.weights
        flags = self.flags | (RIGHT_WEIGHT if right else 0) | (NEXT_LEFT_WEIGHT if left else 0)
        numbers = (*self.numbers, packed_pair(weight or 1 / 3 for weight in self.weights))[:3]
        return flags, (*numbers, packed_pair(self.velocities))

    def letters(self):
        """What follows the time and the value in version 6100."""
        plain = {LINEAR: "L", CONSTANT: "Cs", CONSTANT_NEXT: "Cn"}
        if self.flags in plain:
            return list(map(Word, plain[self.flags]))
        mode = {USER: "s", BROKEN: "b", AUTO | TIME_INDEPENDENT | PROGRESSIVE: "a"}[self.flags]
        slopes = () if mode == "a" else self.numbers
        right, left = self.weights
        given = "nrla"[bool(right) + 2 * bool(left)]
        return [Word("U"), Word(mode), *slopes, Word(given), *filter(None, self.weights)]


@dataclass
class Curve:
    keys: list
    before: str = "C"  # The letters of its extrapolation.
    after: str = "C"
    repetitions: int = -1

    def extrapolations(self):
        sides = (("Pre-Extrapolation", self.before), ("Post-Extrapolation", self.after))
        count = record("Repetition", self.repetitions)
        return [block(name, record("Type", Word(letter)), count) for name, letter in sides if letter != "C"]

    def records(self, version, ticks):
        if version < 7000:
            keys = flat([round(key.time * ticks), float(key.value), *key.letters()] for key in self.keys)
            return [record("KeyVer", 4005), record("KeyCount", len(self.keys)), record("Key", *keys), *self.extrapolations()]
        runs = [(*attribute, len(list(run))) for attribute, run in itertools.groupby(self.keys, Key.attribute)]
        flags, numbers, lengths = zip(*runs)
        return [
            array("KeyTime", "l", (round(key.time * ticks) for key in self.keys)),
            array("KeyValueFloat", "f", (key.value for key in self.keys)),
            array("KeyAttrFlags", "i", flags),
            record("KeyAttrDataFloat", Array("f", flat(numbers), prints_bits=version >= 7200)),
            array("KeyAttrRefCount", "i", lengths),
            *self.extrapolations(),
        ]


def line(*values, start=0, step=1, flags=LINEAR, **more):
    """A curve with a key every `step` seconds."""
    return Curve([Key(start + step * place, value, flags) for place, value in enumerate(values)], **more)


# Scenes

T, R, S = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
# No turn or mirror takes it onto itself. Its faces are counter-clockwise from outside, and its volume is 1.
WEDGE_POINTS = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)]
WEDGE_FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
LAYER_ARRAYS = dict(Normal="Normals", Color="Colors", Material="Materials", Smoothing="Smoothing", Hole="Hole")


def layer(kind, mapping, rows, indices=None, number=0, name="", reference=None):
    """A LayerElement record. Each row is a tuple of reals, or an integer."""
    data_name = LAYER_ARRAYS.get(kind, "UV" if kind.endswith("UV") else "TextureId")
    is_indexed = indices is not None or data_name in ("Materials", "TextureId")
    children = [
        record("Name", name),
        record("MappingInformationType", mapping),
        record("ReferenceInformationType", reference or ("IndexToDirect" if is_indexed else "Direct")),
        array(data_name, "i", rows) if isinstance(rows[0], int) else array(data_name, "d", flat(rows)),
    ]
    if indices is not None:
        children.append(array({"Colors": "Color"}.get(data_name, data_name) + "Index", "i", indices))
    return record("LayerElement" + kind, number, children=children)


def shape_arrays(offsets):
    """From {control point: offset}."""
    return [array("Indexes", "i", offsets), array("Vertices", "d", flat(offsets.values()))]


def property_block(properties, version):
    entries = []
    for name, value in properties.items():
        values = value if isinstance(value, tuple) else (value,)
        kind = "KString" if isinstance(value, str) else {1: "Number", 3: "Vector3D", 4: "ColorAndAlpha"}[len(values)]
        entries.append(record("Property", name, kind, "A", *values) if version < 7000 else record("P", name, kind, "", "A", *values))
    return block("Properties60" if version < 7000 else "Properties70", *entries)


@dataclass(eq=False)
class Object:
    kind: str
    name: str
    subtype: str = ""
    properties: dict = field(default_factory=dict)
    children: list = field(default_factory=list)
    geometry: "Object" = None  # Of a model.
    parent: "Object" = None
    # Ids are negative, and neighbours would be equal as doubles.
    id: int = field(default_factory=itertools.count(-(2**62)).__next__)

    def reference(self, version):
        return Name(self.kind, self.name) if version < 7000 else self.id


ROOT = Object("Model", "Scene", id=0)
# Each layer is (properties, channels). Channels are {(object, property): one component, or a list of three}, and a
# component is a Curve, a number or None. `span` is the start and the stop in seconds, or None.
Take = namedtuple("Take", "name layers span properties")


def components_of(name, components):
    """{the component's name: its curve or number}"""
    named = dict(zip("XYZ", components)) if isinstance(components, list) else {name: components}
    return {axis: component for axis, component in named.items() if component is not None}


class Scene:
    """Its unit is the metre, unless the settings give another."""

    def __init__(self, **settings):
        self.settings = {"UnitScaleFactor": 100} | settings
        self.objects, self.connections, self.takes = [], [], []
        self.templates = {}  # {kind: properties}
        self.header = [record("FBXHeaderVersion", 1003)]
        self.ticks = TICKS_PER_SECOND

    def add(self, kind, name, subtype="", properties=(), children=(), to=None, on=None):
        """An object, connected to `to`, or to its property `on`."""
        self.objects.append(added := Object(kind, name, subtype, dict(properties), list(children)))
        if to:
            self.connect(added, to, on)
        return added

    def connect(self, source, destination, on=None):
        self.connections.append((source, destination, on))

    def model(self, name, properties=(), parent=ROOT, subtype="Null"):
        model = self.add("Model", name, subtype, properties, to=parent)
        model.parent = parent
        return model

    def mesh(self, name, properties=(), parent=ROOT, points=WEDGE_POINTS, faces=WEDGE_FACES, layers=(), like=None, materials=()):
        """A model with a new geometry, or with that of the model `like`."""
        model = self.model(name, properties, parent, "Mesh")
        corners = flat((*face[:-1], ~face[-1]) for face in faces)
        arrays = [array("Vertices", "d", flat(points)), array("PolygonVertexIndex", "i", corners), *layers]
        model.geometry = like.geometry if like else self.add("Geometry", name, "Mesh", children=arrays)
        for source in (model.geometry, *materials):
            self.connect(source, model)
        return model

    def material(self, name, properties=(), shader="phong"):
        return self.add("Material", name, "", properties, [record("ShadingModel", shader)])

    def texture(self, path, to, on="DiffuseColor", properties=(), name=None):
        name = name or f"texture{len(self.objects)}"
        return self.add("Texture", name, "", properties, [record("RelativeFilename", path)], to, on)

    def video(self, path, texture, content=None):
        children = [record("RelativeFilename", path), *([record("Content", content)] if content else [])]
        return self.add("Video", f"video{len(self.objects)}", "Clip", children=children, to=texture)

    def skin(self, model, *children):
        return self.add("Deformer", f"skin{len(self.objects)}", "Skin", children=children, to=model.geometry)

    def cluster(self, skin, bone, weights, **matrices):
        """`weights` is {control point: weight}. The matrices are numpy's, and act on columns."""
        children = [array("Indexes", "i", weights), array("Weights", "d", weights.values())] if weights else []
        children += [array(name, "d", flat(matrix.T.tolist())) for name, matrix in matrices.items()]
        cluster = self.add("Deformer", f"cluster{len(self.objects)}", "Cluster", children=children, to=skin)
        if bone:
            self.connect(bone, cluster)
        return cluster

    def blend_shape(self, model):
        return self.add("Deformer", f"shapes{len(self.objects)}", "BlendShape", to=model.geometry)

    def channel(self, deformer, name, shapes, full_weights=(100,), percent=0):
        """Each shape is {control point: offset}. Versions before 7200 take only one."""
        children = [array("FullWeights", "d", full_weights)]
        channel = self.add("Deformer", name, "BlendShapeChannel", {"DeformPercent": percent}, children, deformer)
        for offsets in shapes:
            self.add("Geometry", name, "Shape", children=shape_arrays(offsets), to=channel)
        return channel

    def take(self, name, channels, span=(0, 1), more_layers=(), properties=()):
        self.takes.append(Take(name, [({}, channels), *more_layers], span, dict(properties)))

    def records(self, version):
        return SceneWriter(self, version).records()

    def text(self, version=7400):
        return text(self.records(version), version)

    def binary(self, version=7400, **form):
        return binary(self.records(version), version, **form)


class SceneWriter:
    """Moves a copy of a scene's objects to where a version keeps them."""

    def __init__(self, scene, version):
        self.source, self.version = scene, version
        self.scene = Scene()
        self.scene.objects, self.scene.connections = list(scene.objects), list(scene.connections)
        self.moved_properties = {owner: {} for owner in scene.objects}
        self.moved_children = {owner: [] for owner in scene.objects}
        self.moved_targets = {}  # {(object, property): where it is animated instead}

    def sources(self, destination, subtype):
        return [source for source, to, _ in self.source.connections if to is destination and source.subtype == subtype]

    def remove(self, *objects):
        self.scene.objects = [kept for kept in self.scene.objects if kept not in objects]
        self.scene.connections = [link for link in self.scene.connections if link[0] not in objects and link[1] not in objects]

    def move_shapes(self, model):
        owner = model if self.version < 7000 else model.geometry
        for deformer in self.sources(model.geometry, "BlendShape"):
            for channel in self.sources(deformer, "BlendShapeChannel"):
                (shape,) = self.sources(channel, "Shape")
                self.moved_children[owner].append(record("Shape", channel.name, children=shape.children))
                self.moved_properties[owner][channel.name] = channel.properties["DeformPercent"]
                self.moved_targets[channel, "DeformPercent"] = (owner, channel.name)
                self.remove(deformer, channel, shape)

    def move_geometry(self, model):
        self.moved_children[model] += [*model.geometry.children, record("NodeAttributeName", Name("Geometry", model.geometry.name))]
        for skin in self.sources(model.geometry, "Skin"):
            self.scene.connect(skin, model)
        self.remove(model.geometry)

    def targets(self, channels):
        return [(*self.moved_targets.get(target, target), components) for target, components in channels.items()]

    def ticks(self, span):
        return [round(seconds * self.source.ticks) for seconds in span]

    def add_stack(self, take):
        span = dict(zip(("LocalStart", "LocalStop"), self.ticks(take.span or ())))
        stack = self.scene.add("AnimationStack", take.name, properties=span | take.properties)
        for number, (properties, channels) in enumerate(take.layers):
            added = self.scene.add("AnimationLayer", f"layer{number}", properties=properties, to=stack)
            for owner, name, components in self.targets(channels):
                node = self.scene.add("AnimationCurveNode", name, to=added)
                self.scene.connect(node, owner or added, name)  # With no object, it is the layer's own property.
                for axis, component in components_of(name, components).items():
                    if isinstance(component, Curve):
                        keys = component.records(self.version, self.source.ticks)
                        self.scene.add("AnimationCurve", "", children=keys, to=node, on="d|" + axis)
                    else:
                        node.properties["d|" + axis] = component

    def leaf_channel(self, name, component):
        if isinstance(component, Curve):
            return record("Channel", name, children=[record("Default", 0.0), *component.records(self.version, self.source.ticks)])
        return record("Channel", name, children=[record("Default", component)])

    def take_record(self, take):
        """For version 6100."""
        ((_, channels),) = take.layers
        transforms, others = {}, {}
        for owner, name, components in self.targets(channels):
            leaves = [self.leaf_channel(*named) for named in components_of(name, components).items()]
            if name in (T, R, S):
                transforms.setdefault(owner, []).append(record("Channel", name[len("Lcl ")], children=leaves))
            else:
                others.setdefault(owner, []).extend(leaves)
        children = [record("LocalTime", *self.ticks(take.span))] if take.span else []
        for owner in transforms | others:
            transform = record("Channel", "Transform", children=transforms.get(owner, ()))
            children.append(record(owner.kind, owner.reference(self.version), children=[transform, *others.get(owner, ())]))
        return record("Take", take.name, children=children)

    def object_record(self, written):
        values = [Name(written.kind, written.name), written.subtype]
        if self.version >= 7000:
            values.insert(0, written.id)
        properties = property_block(written.properties | self.moved_properties.get(written, {}), self.version)
        return record(written.kind, *values, children=[properties, *written.children, *self.moved_children.get(written, ())])

    def connection_record(self, source, destination, on):
        ends = (source.reference(self.version), destination.reference(self.version))
        return record("Connect" if self.version < 7000 else "C", *(("OP", *ends, on) if on else ("OO", *ends)))

    def records(self):
        for model in self.source.objects:
            if model.geometry and self.version < 7200:
                self.move_shapes(model)
            if model.geometry and self.version < 7000:
                self.move_geometry(model)
        if self.version >= 7000:
            for take in self.source.takes:
                self.add_stack(take)

        header = block("FBXHeaderExtension", *self.source.header, record("FBXVersion", self.version))
        settings = block("GlobalSettings", property_block(self.source.settings, self.version))
        objects = list(map(self.object_record, self.scene.objects))
        connections = block("Connections", *(self.connection_record(*link) for link in self.scene.connections))
        if self.version < 7000:
            return [header, block("Objects", *objects, settings), connections, block("Takes", *map(self.take_record, self.source.takes))]
        templates = [
            record("ObjectType", kind, children=[record("PropertyTemplate", "Fbx" + kind, children=[property_block(properties, self.version)])])
            for kind, properties in self.source.templates.items()
        ]
        return [header, settings, block("Definitions", *templates), block("Objects", *objects), connections]
