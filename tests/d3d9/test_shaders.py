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
    "plain": ["model.vsh"],
    "instanced": ["model.vsh", "INSTANCED"],
    "skinned": ["model.vsh", "CHARACTER"],
    "plain_maps": ["model.vsh", "MAPS"],
    "instanced_maps": ["model.vsh", "INSTANCED", "MAPS"],
    "skinned_maps": ["model.vsh", "CHARACTER", "MAPS"],
    "maps_pixel": ["maps.psh"],
}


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
        self.assertEqual([header.stem for header in headers], sorted(SHADERS))
        for header in headers:
            with self.subTest(header.name):
                shader_rules.check([int(token, 16) for token in re.findall(r"0x\w{8}", header.read_text())])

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
