"""Writes skeletons with clips, as glTF and .x, and checks where a pack's clip puts their nodes."""

import math

import numpy as np
import posing
from scenes import Gltf
from support import MeshcTest


def turn(degrees, axis=(0, 0, 1)):
    half = math.radians(degrees) / 2
    return [*(math.sin(half) * part for part in axis), math.cos(half)]


def node(name, parent=None, **fields):
    """`parent` is a name or a place in the list. A `mesh` is the list of the names of a cube's morphs."""
    return fields | dict(name=name, parent=parent)


def arm(prefix="", unit=1, root=None):
    """Three bones, with no mesh."""
    return [
        node(prefix + "Hips", root, translation=[0, unit, 0]),
        node(prefix + "Left Arm", prefix + "Hips", translation=[2 * unit, 0, 0], rotation=turn(20)),
        node(prefix + "Hand", prefix + "Left Arm", translation=[0, 0, 3 * unit]),
    ]


def swing(prefix="", unit=1):
    return {
        (prefix + "Hips", "translation"): {0: [0, unit, 0], 1: [4 * unit, unit, unit]},
        (prefix + "Left Arm", "rotation"): {0: turn(0), 0.4: turn(70, (1, 0, 0)), 1: turn(100)},
    }


def gltf(nodes, *clips, interpolation="LINEAR"):
    """A clip is (its name or None, {(node, path): {time: value}})."""
    file, names = Gltf(), [each["name"] for each in nodes]

    def place(reference):
        return reference if isinstance(reference, int) else names.index(reference)

    listed = [{key: value for key, value in each.items() if key != "parent" and value is not None} for each in nodes]
    for index, each in enumerate(nodes):
        if each["parent"] is not None:
            listed[place(each["parent"])].setdefault("children", []).append(index)
        if "mesh" in each:
            cube = file.primitive()
            if each["mesh"]:
                cube["targets"] = [{"POSITION": file.add([(1, 0, 0)] * 8)} for _ in each["mesh"]]
            listed[index]["mesh"] = len(file.json.setdefault("meshes", []))
            file.json["meshes"].append(dict(primitives=[cube], extras=dict(targetNames=each["mesh"])))
    for name, tracks in clips:
        clip = dict(samplers=[], channels=[]) | ({"name": name} if name else {})
        for (target, path), keys in tracks.items():
            values = [[weight] for row in keys.values() for weight in row] if path == "weights" else list(keys.values())
            clip["channels"].append(dict(sampler=len(clip["samplers"]), target=dict(node=place(target), path=path)))
            clip["samplers"].append(dict(input=file.add([[time] for time in keys]), output=file.add(values), interpolation=interpolation))
        file.json.setdefault("animations", []).append(clip)
    if not file.data:
        file.add([[0]])
    file.json["nodes"] = listed
    return file.text()


HERO = [*arm(), node("Sword", "Hand", mesh=[], translation=[1, 0, 0])]


def x_file(frames=True, mesh=False, rate=24, ticks=(0, 24)):
    """The frame Hand lies 3 along Z from Hips, and turns by 180 degrees about Y while Hips goes along X, 1 a tick."""
    triangle = "Mesh { 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;; }" if mesh else ""
    hand = f"Frame Hand {{ FrameTransformMatrix {{ 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,3,1;; }} {triangle} }}"
    text = f"xof 0303txt 0032\nAnimTicksPerSecond {{ {rate}; }}\n" + (f"Frame Hips {{ {hand} }}\n" if frames else "")
    if not ticks:
        return text
    first, last = ticks
    slide = f"Animation {{ {{ Hips }} AnimationKey {{ 2; 2; {first};3;{first},0,0;;, {last};3;{last},0,0;;; }} }}"
    spin = f"Animation {{ {{ Hand }} AnimationKey {{ 0; 2; {first};4;1,0,0,0;;, {last};4;0,0,1,0;;; }} }}"
    return text + f"AnimationSet {{ {slide} {spin} }}\n"


def frame_of(character, name, clip=-1, time=0):
    """`name` may also be a node's number. Both the model's space and the node's are right-handed."""
    number = name if isinstance(name, int) else [each[0] for each in character.nodes].index(name)
    return character.frame(number, character.clips[clip], time) @ character.root


class ClipTest(MeshcTest):
    def clips(self, pack="out.meshpack"):
        """{name: duration}, in the pack's order."""
        return {clip["name"]: round(clip["duration"], 4) for clip in self.info(pack)["models"][0]["clips"]}

    def assert_close(self, actual, expected, tolerance=2e-3):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)

    def character(self, model, *options, name="hero.gltf"):
        return posing.from_pack(self.build(model, *options, name=name))
