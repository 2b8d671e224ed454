"""The sources that games compile with their own toolchain."""

import re
from pathlib import Path

from support import ROOT, MeshcTest

FOLDERS = ("formats/pack", "formats/unpack", "lib/runtime", "lib/include")
# With Microsoft's compiler, <windows.h> defines these. With MinGW it does not.
MACROS = """
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char
"""


class ShippedSourceTest(MeshcTest):
    files = sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cpp"))

    def test_they_compile_for_32_bits_under_the_macros_of_windows_h(self):
        # MinGW's standard library cannot be read under the macros, so it comes first.
        texts = [path.read_text() for path in (*self.files, ROOT / "lib/compile/settings.h", ROOT / "lib/compiler.h")]
        system_headers = sorted({line for text in texts for line in re.findall(r"^#include <(?!meshc/).*>\n", text, re.MULTILINE)})
        ours = [f'#include "{path}"\n' for path in self.files]
        self.write("unit.cpp", "".join([*system_headers, MACROS, *ours]))
        for header in ("meshoptimizer.h", "zstd.h", "zstd_errors.h"):  # Their folder also has Linux's C library.
            self.write(f"libraries/{header}", Path("/usr/include", header).read_bytes())
        flags = "-std=c++17 -fno-exceptions -Wall -Wextra -Wconversion -Werror -isystem libraries -c".split()
        self.tool("i686-w64-mingw32-g++-posix", "-I", ROOT, "-I", ROOT / "lib/include", *flags, "unit.cpp")

    def test_they_are_ascii(self):
        """Microsoft's compiler reads a file in the system's code page, unless the game's project says otherwise."""
        self.assertGreater(len(self.files), 40)
        self.assertEqual([path for path in self.files if not path.read_bytes().isascii()], [])
