"""The shaders' headers are what their source assembles to, and Windows would accept them.

`./dev shaders` writes them anew.
"""

import os
import re
import unittest

from d3d9 import shader_rules, wine

FOLDER = wine.ROOT / "lib/runtime/shaders"
# Each header's source and macros.
SHADERS = {
    "plain_lit": ["model.vsh"],
    "instanced_lit": ["model.vsh", "INSTANCED"],
    "skinned_lit": ["model.vsh", "CHARACTER"],
    "plain_maps": ["model.vsh", "MAPS"],
    "instanced_maps": ["model.vsh", "INSTANCED", "MAPS"],
    "skinned_maps": ["model.vsh", "CHARACTER", "MAPS"],
    "maps_pixel": ["maps.psh"],
}
RELEASED = ["plain", "instanced", "skinned"]  # They have no source, and never change.


def tokens_of(name):
    return [int(token, 16) for token in re.findall(r"0x\w{8}", (FOLDER / f"{name}.h").read_text())]


class ShaderTest(unittest.TestCase):
    def test_headers_are_up_to_date(self):
        for name, (source, *macros) in SHADERS.items():
            result = wine.run("assemble_shader.exe", source, name, *macros, cwd=FOLDER)
            self.assertEqual(result.returncode, 0, result.stderr)
            if os.environ.get("MESHC_REWRITE_SHADERS"):
                (FOLDER / f"{name}.h").write_text(result.stdout)
            self.assertEqual((FOLDER / f"{name}.h").read_text(), result.stdout)

    def test_tokens_obey_the_documented_rules(self):
        headers = sorted(FOLDER.glob("*.h"))
        self.assertEqual([header.stem for header in headers], sorted([*SHADERS, *RELEASED]))
        for header in headers:
            with self.subTest(header.name):
                shader_rules.check(tokens_of(header.stem))

    def test_the_pixel_shader_gets_all_its_inputs(self):
        for name in ("plain", "instanced", "skinned"):
            shader_rules.check_linkage(tokens_of(f"{name}_maps"), tokens_of("maps_pixel"))
        with self.assertRaisesRegex(shader_rules.Fault, "its vertex shader writes"):
            shader_rules.check_linkage(tokens_of("plain_lit"), tokens_of("maps_pixel"))

    def test_each_kind_of_fault_in_a_pixel_shader_is_found(self):
        to_r0, to_color, r0, t0 = 0x800F0000, 0x800F0800, 0x80E40000, 0xB0E40000
        declare_t0, copy_t0 = [0x0200001F, 0x80000000, 0xB00F0000], [0x02000001, to_r0, t0]

        def check(*tokens):
            shader_rules.check([0xFFFF0200, *declare_t0, *copy_t0, *tokens, 0x02000001, to_color, r0, 0x0000FFFF])

        check(*copy_t0 * 62)
        for rule, tokens in (
            ("64 slots", copy_t0 * 63),
            ("read ports", [0x03000005, to_r0, t0, t0]),
            ("few swizzles", [0x02000001, to_r0, 0xB0EE0000]),  # t0.zwzw
            ("one mov", [0x03000002, to_color, r0, r0]),
            ("written or declared", [0x03000042, to_r0, t0, 0xA0E40800]),  # texld from s0
            ("opcode 16", [0x02000010, to_r0, r0]),  # lit
        ):
            with self.assertRaisesRegex(shader_rules.Fault, rule):
                check(*tokens)

    def test_each_kind_of_fault_is_found(self):
        to_r0, to_position = 0x800F0000, 0xC00F0000
        r0, v0, v1, c0, c1 = 0x80E40000, 0x90E40000, 0x90E40001, 0xA0E40000, 0xA0E40001
        declare_v0, copy_v0 = [0x0200001F, 0x80000000, 0x900F0000], [0x02000001, to_r0, v0]

        def check(*tokens):
            shader_rules.check([0xFFFE0200, *declare_v0, *tokens, 0x02000001, to_position, v0, 0x0000FFFF])

        check(*copy_v0, 0x03000002, to_r0, r0, c0)
        for rule, tokens in (
            ("opcode 3", [0x03000003, to_r0, v0, c0]),  # D3DSIO_SUB
            ("read ports", [0x03000002, to_r0, c0, c1]),
            ("written or declared", [0x02000001, to_r0, v1]),
            ("written or declared", [0x02000001, 0x80070000, v0, 0x03000009, to_r0, r0, c0]),  # dp4 of r0.xyz
            ("does not write a source", [*copy_v0, 0x02000024, to_r0, r0]),
            ("one component", [0x02000006, to_r0, v0]),
            ("number of parameters", [0x02000002, to_r0, v0]),
            ("must exist", [0x02000001, to_r0 + 12, v0]),
            ("component of a0", [0x03000001, to_r0, c0 | 1 << 13, 0xB0000000]),
            ("256 slots", copy_v0 * 256),
        ):
            with self.assertRaisesRegex(shader_rules.Fault, rule):
                check(*tokens)
