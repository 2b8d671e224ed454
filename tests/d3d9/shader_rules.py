"""Decodes a vs_2_0 or ps_2_0 shader and holds it to Microsoft's rules, which Windows checks and Wine does not.

The sources are the display driver documents on shader tokens, and the reference pages of the two versions' registers
and instructions. Only the instructions that the runtime uses are known here; any other is a fault.
"""

import math
from dataclasses import dataclass

VERTEX_VERSION, PIXEL_VERSION, END = 0xFFFE0200, 0xFFFF0200, 0x0000FFFF
TEMP, INPUT, CONST, ADDRESS, RASTER_OUT, COLOR_OUT, TEXCOORD_OUT, INTEGER, LOOP_COUNTER = 0, 1, 2, 3, 4, 5, 6, 7, 15
TEXCOORD, PIXEL_OUT, SAMPLER = 3, 8, 10  # In a pixel shader.
XYZW = (0, 1, 2, 3)
DCL, DEF = 31, 81
SATURATE = 1
# Each opcode's name, its number of sources, and its arithmetic slots.
COMMON_INSTRUCTIONS = {
    1: ("mov", 1, 1), 2: ("add", 2, 1), 4: ("mad", 3, 1), 5: ("mul", 2, 1), 6: ("rcp", 1, 1), 7: ("rsq", 1, 1),
    8: ("dp3", 2, 1), 9: ("dp4", 2, 1), 10: ("min", 2, 1), 11: ("max", 2, 1), 14: ("exp", 1, 1), 15: ("log", 1, 1),
    20: ("m4x4", 2, 4), 32: ("pow", 2, 3), 33: ("crs", 2, 2), 36: ("nrm", 1, 3),
}  # fmt: skip
SCALAR_INSTRUCTIONS = ("rcp", "rsq", "exp", "log", "pow")


class Fault(Exception):
    pass


def require(condition, rule):
    if not condition:
        raise Fault(rule)


@dataclass(frozen=True)
class Parameter:
    token: int
    index: "Parameter | None" = None  # The register that is added to its number.

    @property
    def kind(self):
        return (self.token >> 28 & 7) | (self.token >> 8 & 0x18)

    @property
    def register(self):
        return self.kind, self.token & 0x7FF

    @property
    def mask(self):
        return tuple(axis for axis in XYZW if self.token >> (16 + axis) & 1)

    @property
    def swizzle(self):
        return tuple(self.token >> (16 + 2 * axis) & 3 for axis in XYZW)

    @property
    def modifiers(self):
        """Of a destination: its modifiers and its shift."""
        return self.token >> 20 & 0xFF

    @property
    def source_modifier(self):
        return self.token >> 24 & 15


def parameters_of(tokens, counts):
    tokens = iter(tokens)
    for token in tokens:
        parameter = Parameter(token, Parameter(next(tokens, 0)) if token & 1 << 13 else None)
        require(token >> 31 == 1 and token & 0xC000 == 0, "a parameter has bit 31 set, and bits 14 and 15 clear")
        require(parameter.register[1] < counts.get(parameter.kind, 0), "a register must exist")
        yield parameter


def axes_read(name, destination):
    """The components of each source, before its swizzle, that the result depends on."""
    if name == "crs":
        return {(axis + step) % 3 for axis in destination.mask for step in (1, 2)}
    if name == "nrm":
        return {0, 1, 2, *destination.mask}
    return {"dp3": (0, 1, 2), "dp4": XYZW, "m4x4": XYZW, "lit": (0, 1, 3), "texld": (0, 1)}.get(name, destination.mask)


class Checker:
    """The rules that both kinds of shader have. A subclass gives the tables."""

    COUNTS: dict
    WRITABLE: tuple
    READABLE: tuple
    READ_LIMITS: dict  # How many different registers of a kind one instruction may read, and how many times in all.
    INSTRUCTIONS: dict
    MAX_SLOTS: int
    RESULT: tuple  # The register that must be written whole.

    def __init__(self):
        self.written = set()  # Of (register, axis).
        self.slots = 0

    def instruction(self, opcode, tokens):
        if opcode in (DCL, DEF):
            return self.declaration(opcode, tokens)
        require(opcode in self.INSTRUCTIONS, f"opcode {opcode} is not one for this kind of shader")
        name, source_count, slots = self.INSTRUCTIONS[opcode]
        self.slots += slots
        parameters = list(parameters_of(tokens, self.COUNTS))
        is_flow = name in ("loop", "endloop")
        require(len(parameters) == source_count + (not is_flow), f"{name} has the wrong number of parameters")
        return self.flow(name, parameters) if is_flow else self.arithmetic(name, parameters[0], parameters[1:])

    def declaration(self, opcode, tokens):
        require(self.slots == 0, "declarations come before instructions")
        if opcode == DEF:
            require(len(tokens) == 5 and next(parameters_of(tokens, self.COUNTS)).kind == CONST, "def gives a constant four floats")
            return
        require(len(tokens) == 2, "dcl has a usage and a register")
        (declared,) = parameters_of(tokens[1:], self.COUNTS)
        require(all((declared.register, axis) not in self.written for axis in XYZW), "an input is declared once")
        self.input(tokens[0], declared)
        self.written |= {(declared.register, axis) for axis in declared.mask}

    def arithmetic(self, name, destination, sources):
        require(destination.kind in self.WRITABLE and not destination.index and destination.mask, "a destination can be written")
        for kind, (ports, reads) in self.READ_LIMITS.items():
            used = [(source.register, source.index) for source in sources if source.kind == kind]
            require(len(set(used)) <= ports and len(used) <= reads, "an instruction has few read ports")
        for source in sources:
            self.source(source, axes_read(name, destination))
        self.restrictions(name, destination, sources)
        self.written |= {(destination.register, axis) for axis in destination.mask}

    def source(self, source, axes):
        require(source.kind in self.READABLE, "a source can be read")
        require(source.source_modifier in (0, 1), "a source is plain or negated")
        if source.kind != CONST:
            needed = {(source.register, source.swizzle[axis]) for axis in axes}
            require(needed <= self.written, "what is read was written or declared")

    def restrictions(self, name, destination, sources):
        if name in SCALAR_INSTRUCTIONS:
            require(all(len(set(source.swizzle)) == 1 for source in sources), f"{name} reads one component")
        if name in ("crs", "nrm", "m4x4", "pow"):
            require(destination.register not in [source.register for source in sources], f"{name} does not write a source")
        if name in ("crs", "nrm", "pow"):
            require(destination.kind == TEMP, f"{name} writes a temporary")
        if name in ("crs", "m4x4"):
            require(all(source.swizzle == XYZW for source in sources), f"{name} takes no swizzle")
            require(destination.mask == XYZW if name == "m4x4" else 3 not in destination.mask, f"{name} has a fixed mask")

    def finish(self):
        require(self.slots <= self.MAX_SLOTS, f"a shader has at most {self.MAX_SLOTS} slots")
        require({(self.RESULT, axis) for axis in XYZW} <= self.written, "all of the result is written")


class VertexChecker(Checker):
    COUNTS = {TEMP: 12, INPUT: 16, CONST: 256, ADDRESS: 1, RASTER_OUT: 3, COLOR_OUT: 2, TEXCOORD_OUT: 8, INTEGER: 16, LOOP_COUNTER: 1}
    WRITABLE = (TEMP, ADDRESS, RASTER_OUT, COLOR_OUT, TEXCOORD_OUT)
    READABLE = (TEMP, INPUT, CONST)
    READ_LIMITS = {TEMP: (3, math.inf), INPUT: (1, math.inf), CONST: (1, 2), INTEGER: (1, 1), LOOP_COUNTER: (1, 2)}
    INSTRUCTIONS = COMMON_INSTRUCTIONS | {
        12: ("slt", 2, 1), 13: ("sge", 2, 1), 16: ("lit", 1, 3), 27: ("loop", 2, 3), 29: ("endloop", 0, 2), 46: ("mova", 1, 1),
    }  # fmt: skip
    MAX_SLOTS = 256
    RESULT = (RASTER_OUT, 0)

    def __init__(self):
        super().__init__()
        self.usages = set()
        self.in_loop = False

    def input(self, usage, declared):
        require(usage & 0xFFF0FFE0 == 0x80000000, "dcl has a usage and a register")
        require(declared.kind == INPUT and declared.mask == XYZW, "dcl names a whole input")
        require(usage not in self.usages, "an input is declared once")
        self.usages.add(usage)

    def flow(self, name, sources):
        require(self.in_loop == (name == "endloop"), "loops are closed, and not nested")
        require([source.kind for source in sources] in ([], [LOOP_COUNTER, INTEGER]), "loop takes aL and an integer")
        self.in_loop = not self.in_loop

    def source(self, source, axes):
        super().source(source, axes)
        if index := source.index:
            require(source.kind == CONST and index.token >> 31 == 1, "only a constant has a relative address")
            is_component_of_a0 = len(set(index.swizzle)) == 1 and ((ADDRESS, 0), index.swizzle[0]) in self.written
            require(self.in_loop if index.kind == LOOP_COUNTER else is_component_of_a0, "an index is aL, or a component of a0")

    def restrictions(self, name, destination, sources):
        super().restrictions(name, destination, sources)
        require(destination.modifiers == 0, "a destination has no modifier or shift")
        require((destination.kind == ADDRESS) == (name == "mova"), "mova writes a0, and nothing else does")

    def finish(self):
        require(not self.in_loop, "loops are closed, and not nested")
        super().finish()


class PixelChecker(Checker):
    COUNTS = {TEMP: 12, INPUT: 2, CONST: 32, TEXCOORD: 8, PIXEL_OUT: 1, SAMPLER: 16}
    WRITABLE = (TEMP, PIXEL_OUT)
    READABLE = (TEMP, INPUT, CONST, TEXCOORD, SAMPLER)
    READ_LIMITS = {TEMP: (3, math.inf), INPUT: (1, math.inf), CONST: (1, 2), TEXCOORD: (1, 1), SAMPLER: (1, 1)}
    INSTRUCTIONS = COMMON_INSTRUCTIONS | {66: ("texld", 2, 0), 88: ("cmp", 3, 1)}
    MAX_SLOTS = 64
    RESULT = (PIXEL_OUT, 0)
    SWIZZLES = {XYZW, (1, 2, 0, 3), (2, 0, 1, 3), (3, 2, 1, 0), *((axis,) * 4 for axis in XYZW)}
    TWO_DIMENSIONAL = 2 << 27

    def input(self, usage, declared):
        require(declared.kind in (INPUT, TEXCOORD, SAMPLER), "dcl names an input or a sampler")
        require(usage == 0x80000000 | (self.TWO_DIMENSIONAL if declared.kind == SAMPLER else 0), "dcl has no usage")

    def source(self, source, axes):
        super().source(source, axes)
        require(source.swizzle in self.SWIZZLES and not source.index, "a source has one of a few swizzles")

    def restrictions(self, name, destination, sources):
        super().restrictions(name, destination, sources)
        require(destination.modifiers in (0, SATURATE), "a destination may only saturate")
        require((sources[-1].kind == SAMPLER) == (name == "texld"), "texld reads a sampler, and nothing else does")
        if name == "texld" or destination.kind == PIXEL_OUT:
            are_plain = all(source.swizzle == XYZW and source.source_modifier == 0 for source in sources)
            require(are_plain and destination.mask == XYZW and destination.modifiers == 0, f"this {name} has no swizzle or modifier")
        if destination.kind == PIXEL_OUT:
            require(name == "mov" and (self.RESULT, 0) not in self.written, "one mov writes oC0")


def check(tokens):
    """Raises a Fault for the first rule that the shader breaks. Returns the components of the registers that it writes or declares."""
    require(tokens[0] in (VERTEX_VERSION, PIXEL_VERSION) and tokens[-1] == END, "a shader lies between its version and its end")
    checker, at = VertexChecker() if tokens[0] == VERTEX_VERSION else PixelChecker(), 1
    while at < len(tokens) - 1:
        require(tokens[at] & 0xF0FF0000 == 0, "an instruction has only an opcode and a length")
        end = at + 1 + (tokens[at] >> 24)
        require(end < len(tokens), "an instruction ends before the shader does")
        checker.instruction(tokens[at] & 0xFFFF, tokens[at + 1 : end])
        at = end
    checker.finish()
    return checker.written


def check_linkage(vertex_tokens, pixel_tokens):
    """Raises a Fault if the pixel shader declares a component that the vertex shader does not write."""
    outputs, feeds = check(vertex_tokens), {INPUT: COLOR_OUT, TEXCOORD: TEXCOORD_OUT}
    inputs = {((feeds[kind], number), axis) for (kind, number), axis in check(pixel_tokens) if kind in feeds}
    require(inputs <= outputs, "what a pixel shader declares, its vertex shader writes")
