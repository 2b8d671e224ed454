"""The shaders' headers are what their source assembles to. `./dev shaders` writes them anew."""

import os
import unittest

from d3d9 import wine

FOLDER = wine.ROOT / "lib/runtime/shaders"
MACROS = {"plain": [], "instanced": ["INSTANCED"], "skinned": ["CHARACTER"]}


class ShaderTest(unittest.TestCase):
    def test_headers_are_up_to_date(self):
        for name, macros in MACROS.items():
            result = wine.run("assemble_shader.exe", name, *macros, cwd=FOLDER)
            self.assertEqual(result.returncode, 0, result.stderr)
            if os.environ.get("MESHC_REWRITE_SHADERS"):
                (FOLDER / f"{name}.h").write_text(result.stdout)
            self.assertEqual((FOLDER / f"{name}.h").read_text(), result.stdout)
