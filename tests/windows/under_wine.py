"""Runs a command-line test against meshc.exe."""

import contextlib
import re
import subprocess
from pathlib import Path

from d3d9 import wine

EXE = wine.BIN / "meshc.exe"


class UnderWine:
    """It goes before a MeshcTest among a class's bases."""

    def command(self):
        return ["wine", EXE]

    def environment(self, variables):
        return wine.environment() | (variables or {})

    def absolute(self, name):
        return wine.windows_path(self.folder / name)

    def processes(self, word):
        """Those in the test's folder that have this argument. Wine's processes are not one another's children."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if word.encode() in (process / "cmdline").read_bytes().split(b"\0") and (process / "cwd").samefile(self.folder):
                    found.append(int(process.name))
        return found

    def worker_of(self, process):
        """Once it has grown so large that it must be at work on its model."""

        def busy_workers():
            with contextlib.suppress(OSError, TypeError):
                statuses = {worker: Path(f"/proc/{worker}/status").read_text() for worker in self.processes("--worker")}
                return [worker for worker, status in statuses.items() if int(re.search(r"RssAnon:\s*(\d+) kB", status)[1]) > 40_000]

        return self.wait_until(busy_workers)[0]

    def cmd(self, line, program=EXE):
        """Runs a line as cmd.exe does from a batch file, so that its quotes reach meshc as they are."""
        self.write("run.bat", f"@{wine.windows_path(program)} {line}\r\n")
        return subprocess.run(["wine", "cmd", "/c", "run.bat"], cwd=self.folder, env=wine.environment(), capture_output=True, text=True)
