"""Runs Windows programs under Wine on a private X server, and reads the PNG files that they save.

One Xvfb and one wineserver serve the whole run. The prefix is kept in $MESHC_WINEPREFIX, or else build/wine.
"""

import atexit
import functools
import os
import subprocess
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("MESHC_BIN", ROOT / "build/bin")).resolve()
PREFIX = Path(os.environ.get("MESHC_WINEPREFIX", ROOT / "build/wine")).resolve()
TIME_LIMIT = 120


def start_xvfb():
    """Starts a server on a free display, and gives the display's name once it is ready."""
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    atexit.register(server.communicate)
    atexit.register(server.terminate)
    number = server.stdout.readline().strip()
    if not number:
        raise RuntimeError("Xvfb did not start")
    return ":" + number


@functools.cache
def environment():
    """Starts the servers on first use, and gives the environment for a Windows program."""
    variables = os.environ | {
        "DISPLAY": start_xvfb(),
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        # The pictures are tiny, so the threads of Direct3D and of the software rasteriser would only wait, and spin.
        "WINE_D3D_CONFIG": "csmt=0",
        "LP_NUM_THREADS": "0",
        "LC_ALL": "C.UTF-8",
    }
    # Wine's background processes keep the streams that they inherit, so they start here with none of ours.
    run_quietly = functools.partial(
        subprocess.run, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=TIME_LIMIT
    )
    PREFIX.mkdir(parents=True, exist_ok=True)
    if run_quietly(["wineserver", "--persistent"]).returncode == 0:  # It fails if the prefix has a server already.
        atexit.register(run_quietly, ["wineserver", "--kill"])
    run_quietly(["wine", "wineboot"], check=True)
    # The desktop's process is one of them. It starts with the first window, here rundll32's, and ends when no program is
    # running, so an idle one stays.
    idle = subprocess.Popen(
        ["wine", "cmd"], env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    atexit.register(idle.communicate, b"exit\n")
    idle.stdout.readline()
    run_quietly(["wine", "rundll32"])
    return variables


def run(program, *arguments, cwd=None):
    """Runs a program of the build to its end, and gives its status and its output as text."""
    command = ["wine", BIN / program, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(), cwd=cwd, capture_output=True, encoding="utf-8", timeout=TIME_LIMIT
    )


def start(program, *arguments, **popen):
    streams = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    return subprocess.Popen(["wine", BIN / program, *map(str, arguments)], env=environment(), **streams | popen)


def windows_path(path):
    """Wine shows the root folder as the drive Z."""
    return "Z:" + str(path).replace("/", "\\")


class Picture:
    """`picture[x, y]` is a pixel's (red, green, blue), counted from the top left."""

    def __init__(self, path):
        with Image.open(path) as image:
            self.width, self.height = image.size
            data = image.convert("RGB").tobytes()
        self.rows = [data[at : at + 3 * self.width] for at in range(0, len(data), 3 * self.width)]

    def __getitem__(self, place):
        x, y = place
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise IndexError(f"{place} is outside the picture")
        return tuple(self.rows[y][3 * x : 3 * x + 3])

    def pixels(self):
        return {(x, y): self[x, y] for y in range(self.height) for x in range(self.width)}
