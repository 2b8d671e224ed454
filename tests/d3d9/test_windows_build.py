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

BUILD = MESHC.parents[1]
MINGW = "x86_64-w64-mingw32-g++-posix -idirafter /usr/include -DNOMINMAX -D_USE_MATH_DEFINES -Werror".split()
# Each unit fits in 1 GiB, and GCC would spend a tenth of its time collecting garbage.
NO_COLLECTION = "--param=ggc-min-heapsize=1048576"
COMMON_HEADERS = """algorithm atomic charconv chrono cmath filesystem functional map memory optional set span string
    unordered_map variant vector fmt/core.h glm/glm.hpp glm/gtc/quaternion.hpp""".split()


def sources_of(unit):
    """The sources that one of CMake's unity files stands for, or else the file itself."""
    if unit.parent.name != "Unity":
        return [Path(str(unit).replace("_posix.", "_windows."))]
    return [Path(name) for name in re.findall(r'#include "(.*)"', unit.read_text())]


def flags_of(command):
    """Its language, warnings, macros and include paths, each as one word."""
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-std", "-W", "-D", "-I", "-isystem")) and word not in ("-DMESHC_ASSERTS", "-Winvalid-pch")]


class WindowsBuildTest(MeshcTest):
    def test_every_source_compiles_with_mingw(self):
        # Headers take most of the time, so each target is one unit. Only the system's own files are apart.
        sources, flags = defaultdict(list), defaultdict(dict)
        for entry in json.loads((BUILD / "compile_commands.json").read_text()):
            for source in sources_of(Path(entry["file"])):
                if source.is_relative_to(ROOT / "tests") or source.is_relative_to(BUILD):
                    continue
                target = re.search(r" -o \S*CMakeFiles/(\w+)\.dir", entry["command"])[1]
                unit = "system" if source.stem.endswith("_windows") else target
                sources[unit].append(source)
                flags[unit] |= dict.fromkeys(flags_of(entry["command"]))
        expected = {path for folder in ("cli/meshc", "formats", "lib") for path in (ROOT / folder).rglob("*.cpp")}
        expected -= {*ROOT.glob("formats/support/system/*_posix.cpp"), *ROOT.glob("lib/runtime/*.cpp")}
        self.assertEqual({source for unit in sources.values() for source in unit}, expected)

        common = self.write("common.h", "".join(f"#include <{header}>\n" for header in COMMON_HEADERS))
        self.tool(*MINGW, "-std=c++20", "-DFMT_SHARED", "-DNDEBUG", "-x", "c++-header", common)

        def compile_unit(unit):
            file = self.write(f"{unit}.cpp", "".join(f'#include "{source}"\n' for source in sources[unit]))
            self.tool(*MINGW, *flags[unit], "-fsyntax-only", NO_COLLECTION, "-include", common, file)

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(compile_unit, sources))
