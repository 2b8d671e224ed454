"""Compiles the compiler's every source for Windows. Its libraries are here only as headers, so nothing is linked.

Assertions are off, as in a user's build.
"""

import json
import os
import re
import shlex
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import MESHC, ROOT, MeshcTest

MINGW = "x86_64-w64-mingw32-g++-posix -idirafter /usr/include -DNOMINMAX -D_USE_MATH_DEFINES".split()


def sources_of(unit):
    """The sources that one of CMake's unity files stands for, or else the file itself."""
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(name) for name in re.findall(r'#include "(.*)"', unit.read_text())]


class WindowsBuildTest(MeshcTest):
    def test_every_source_compiles_with_mingw(self):
        groups = defaultdict(list)  # Sources with the same flags are one unit, since headers take most of the time.
        for entry in json.loads((MESHC.parents[1] / "compile_commands.json").read_text()):
            words = shlex.split(entry["command"])
            for source in sources_of(Path(entry["file"].replace("_posix.", "_windows."))):
                if not source.is_relative_to(ROOT / "tests") and not source.is_relative_to(MESHC.parents[1]):
                    groups[tuple(words[1 : words.index("-o")]), source.stem.endswith("_windows")].append(source)
        expected = {path for folder in ("cli/meshc", "formats", "lib") for path in (ROOT / folder).rglob("*.cpp")}
        expected -= {*ROOT.glob("formats/support/system/*_posix.cpp"), *ROOT.glob("lib/runtime/*.cpp")}
        self.assertEqual({source for sources in groups.values() for source in sources}, expected)

        def compile_group(number, key):
            unit = self.write(f"{number}.cpp", "".join(f'#include "{source}"\n' for source in groups[key]))
            self.tool(*MINGW, *key[0], "-UMESHC_ASSERTS", "-Werror", "-fsyntax-only", unit)

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(compile_group, range(len(groups)), groups))
