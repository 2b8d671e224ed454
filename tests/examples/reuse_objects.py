"""A compiler launcher that copies an object from the main build, where that was compiled in the very same way.

Usage: reuse_objects.py MAIN_BUILD FETCHED_SOURCE FETCHED_BUILD COMPILER ARGUMENT...

FETCHED_SOURCE is a copy of this checkout. Any difference in a flag, or in a unity file's list, means a real compile.
"""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def flags_of(words):
    """Without the files, which CMake puts last."""
    return words[: words.index("-MD" if "-MD" in words else "-o")]


def find_object(main_build, fetched_source, fetched_build, command):
    def in_main_build(text):
        return text.replace(fetched_build, main_build).replace(fetched_source, str(ROOT))

    source = Path(command[-1])
    flags = [in_main_build(word) for word in flags_of(command)]
    for entry in json.loads(Path(main_build, "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        is_same_command = entry["file"] == in_main_build(str(source)) and flags_of(words) == flags
        if is_same_command and Path(entry["file"]).read_text() == in_main_build(source.read_text()):
            return Path(entry["directory"], words[words.index("-o") + 1])
    return None


def main(main_build, fetched_source, fetched_build, *command):
    found = find_object(main_build, fetched_source, fetched_build, command)
    if found is None:
        return subprocess.call(command)
    shutil.copy(found, command[command.index("-o") + 1])
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
