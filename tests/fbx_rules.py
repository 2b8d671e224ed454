"""What the curves and the transforms of an fbx_writer.Scene mean, by FBX's rules. It shares no code with meshc.

Matrices act on columns, in the file's own space.
"""

import math

import numpy as np
from fbx_writer import AUTO, CLAMP, CONSTANT, CONSTANT_NEXT, LINEAR, PROGRESSIVE, ROOT, TCB, TIME_INDEPENDENT, Curve, R, S, T

ROTATION_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX", "XYZ")


def chord(first, second):
    return (second.value - first.value) / (second.time - first.time)


def weights_after(key):
    return [weight or 1 / 3 for weight in key.weights]


def auto_slope(keys, place):
    key = keys[place]
    if place in (0, len(keys) - 1):
        return 0 if key.flags & PROGRESSIVE else chord(*(keys[:2] if place == 0 else keys[-2:]))
    last, following = keys[place - 1], keys[place + 1]
    before, after, slope = chord(last, key), chord(key, following), chord(last, following)
    if not key.flags & TIME_INDEPENDENT:
        share = (key.time - last.time) / (following.time - last.time)
        slope = (slope + (1 - share) * before + share * after) / 2
    if key.flags & CLAMP and before * after == 0:
        return 0
    if key.flags & PROGRESSIVE:
        limit = min(abs(before) / weights_after(last)[1], abs(after) / weights_after(key)[0])
        return np.clip(slope, -limit, limit) if before * after > 0 else 0
    return slope


def tcb_slope(keys, place, side):
    """`side` is -1 for the left slope, and 1 for the right."""
    tension, continuity, bias = keys[place].numbers
    before = chord(keys[place - 1], keys[place]) if place > 0 else 0
    after = chord(keys[place], keys[place + 1]) if place + 1 < len(keys) else 0
    factor = (1 - tension) / (2 if 0 < place < len(keys) - 1 else 1)
    return factor * ((1 + bias) * (1 + side * continuity) * before + (1 - bias) * (1 - side * continuity) * after)


def slope_at(keys, place, side):
    flags = keys[place].flags
    if flags & AUTO == AUTO:
        return auto_slope(keys, place)
    if flags & TCB == TCB:
        return tcb_slope(keys, place, side)
    return keys[place].numbers[0] if side > 0 else keys[place - 1].numbers[1]


def bezier(points, at):
    return sum(math.comb(3, power) * at**power * (1 - at) ** (3 - power) * point for power, point in enumerate(points))


def segment_values(keys, place, times):
    key, following = keys[place : place + 2]
    if key.flags in (CONSTANT, CONSTANT_NEXT):
        return np.full(len(times), key.value if key.flags == CONSTANT else following.value)
    if key.flags == LINEAR:
        return key.value + chord(key, following) * (times - key.time)
    right, left = np.multiply(weights_after(key), following.time - key.time)
    point_times = (key.time, key.time + right, following.time - left, following.time)
    inner_values = (key.value + right * slope_at(keys, place, 1), following.value - left * slope_at(keys, place + 1, -1))
    steps = np.linspace(0, 1, 20001)
    return bezier((key.value, *inner_values, following.value), np.interp(times, bezier(point_times, steps), steps))


def held_values(keys, times):
    """The end values hold outside the keys."""
    values = np.where(times < keys[0].time, float(keys[0].value), keys[-1].value)
    for place in range(len(keys) - 1):
        is_inside = (keys[place].time <= times) & (times < keys[place + 1].time)
        if is_inside.any():
            values[is_inside] = segment_values(keys, place, times[is_inside])
    return values


def extrapolated_values(curve, letter, times):
    keys, first, last = curve.keys, curve.keys[0], curve.keys[-1]
    if letter == "C":
        return held_values(keys, times)
    if letter == "K":
        step = 1e-6
        start, early, late, end = held_values(keys, np.array([first.time, first.time + step, last.time - step, last.time]))
        return np.where(times < first.time, start + (times - first.time) * (early - start) / step, end + (times - last.time) * (end - late) / step)
    length = last.time - first.time
    cycles = np.floor((times - first.time) / length)
    if curve.repetitions >= 0:
        cycles = np.clip(cycles, -curve.repetitions, curve.repetitions)
    offsets = times - first.time - cycles * length
    if letter == "M":
        offsets = np.where(cycles % 2, length - offsets, offsets)
    return held_values(keys, first.time + offsets) + (cycles * (last.value - first.value) if letter == "A" else 0)


def curve_values(curve, times):
    times = np.asarray(times, float)
    values = held_values(curve.keys, times)
    for letter, is_outside in ((curve.before, times < curve.keys[0].time), (curve.after, times > curve.keys[-1].time)):
        values[is_outside] = extrapolated_values(curve, letter, times[is_outside])
    return values


def translation(offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def scaling(factors):
    return np.diag([*factors, 1.0])


def rotation(degrees, order="XYZ"):
    """The first letter acts first."""
    matrix = np.eye(4)
    for axis in map("XYZ".index, order):
        turn, u, v = np.eye(4), (axis + 1) % 3, (axis + 2) % 3
        turn[u, u] = turn[v, v] = math.cos(math.radians(degrees[axis]))
        turn[v, u] = math.sin(math.radians(degrees[axis]))
        turn[u, v] = -turn[v, u]
        matrix = turn @ matrix
    return matrix


class Pose:
    """The models as they were saved, or as the channels of a take have them at a time."""

    def __init__(self, channels=(), time=0):
        self.channels, self.time = dict(channels), time
        self.frames = {ROOT: (np.eye(4), np.ones(3), np.ones(3))}

    def vector(self, model, name):
        vector = np.array(model.properties.get(name, (name in (S, "GeometricScaling"),) * 3), float)
        for axis, component in enumerate(self.channels.get((model, name), ())):
            if component is not None:
                vector[axis] = curve_values(component, [self.time])[0] if isinstance(component, Curve) else component
        return vector

    def turn(self, model):
        properties = model.properties
        if not properties.get("RotationActive", 1) or properties.get("RotationSpaceForLimitOnly"):
            return rotation(self.vector(model, R))
        own = rotation(self.vector(model, R), ROTATION_ORDERS[properties.get("RotationOrder", 0)])
        return rotation(self.vector(model, "PreRotation")) @ own @ rotation(self.vector(model, "PostRotation")).T

    def local(self, model):
        def about(pivot, matrix):
            return translation(self.vector(model, pivot)) @ matrix @ translation(-self.vector(model, pivot))

        turned = translation(self.vector(model, T) + self.vector(model, "RotationOffset")) @ about("RotationPivot", self.turn(model))
        return turned @ translation(self.vector(model, "ScalingOffset")) @ about("ScalingPivot", scaling(self.vector(model, S)))

    def frame(self, model):
        """Its frame without its own scale, the scale that it inherits, and that times its own."""
        if model not in self.frames:
            unscaled, inherited, effective = self.frame(model.parent)
            offset, inheritance = self.local(model)[:3, 3], model.properties.get("InheritType", 0)
            if inheritance == 1:
                unscaled, inherited = self.world(model.parent) @ translation(offset), np.ones(3)
            else:
                unscaled, inherited = unscaled @ translation(effective * offset), (effective if inheritance == 0 else inherited)
            self.frames[model] = (unscaled @ self.turn(model), inherited, inherited * self.vector(model, S))
        return self.frames[model]

    def world(self, model):
        unscaled, _, effective = self.frame(model)
        return unscaled @ scaling(effective)

    def geometric(self, model):
        offset, degrees, factors = (self.vector(model, "Geometric" + name) for name in ("Translation", "Rotation", "Scaling"))
        return translation(offset) @ rotation(degrees) @ scaling(factors)

    def drawn(self, model):
        """From the points of its mesh into the world."""
        return self.world(model) @ self.geometric(model)
