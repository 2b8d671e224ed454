"""Runs the examples of the manual, each page in a folder of its own that holds a copy of testdata/.

In the order of the page, a block marked ```LANGUAGE file=NAME is written to that file, and a ```sh block is run with
`bash -e`, unless it is marked ```sh norun or starts with ./dev or sudo. On a page that mentions $MESHC_PREFIX, that
variable names an installation of the build.
"""

import os
import re
import shutil
import subprocess
import textwrap

from support import MESHC, ROOT, TESTDATA, MeshcTest

FENCED_BLOCK = re.compile(r"^ *(`{3,})([^`\n]*)\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)


def steps_of(page):
    """(line, file name or None for a script, text) for each block that is to be written or run."""
    for block in FENCED_BLOCK.finditer(page):
        marks, text = block[2].split(), textwrap.dedent(block[3])
        name = next((mark.removeprefix("file=") for mark in marks if mark.startswith("file=")), None)
        if name or (marks[:1] == ["sh"] and "norun" not in marks and not text.startswith(("./dev", "sudo"))):
            yield page.count("\n", 0, block.start()) + 1, name, text


class ManualTest(MeshcTest):
    def run_page(self, title, page):
        work = self.folder / "work"
        shutil.copytree(TESTDATA, work / "testdata", ignore=shutil.ignore_patterns("*.meshpack", ".meshc-cache*"))
        environment = os.environ | {"PATH": f"{MESHC.parent}{os.pathsep}{os.environ['PATH']}"}

        def run(command, where):
            streams = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            done = subprocess.run(command, cwd=work, env=environment, timeout=300, **streams)
            self.assertEqual(done.returncode, 0, f"{where} failed:\n{done.stdout.decode(errors='replace')}")

        if re.search(r"\$\{?MESHC_PREFIX", page):
            environment["MESHC_PREFIX"] = str(self.folder / "prefix")
            run(["cmake", "--install", MESHC.parents[1], "--prefix", environment["MESHC_PREFIX"]], "cmake --install")
        for line, name, text in steps_of(page):
            if name:
                self.write(work / name, text)
            else:
                run(["bash", "-exc", text], f"{title}:{line}")

    def test_a_failing_command_fails_its_page(self):
        page = "```text file=a/b.txt\nhello\n```\n```sh norun\nfalse\n```\n```sh\ngrep hello a/b.txt\n```\n"
        with self.assertRaisesRegex(AssertionError, "page:10 failed"):
            self.run_page("page", page + "```sh\nmeshc verify a/b.txt\ntrue\n```\n")


def add_page(path):
    page, title = path.read_text(encoding="utf-8"), path.relative_to(ROOT).as_posix()
    if any(steps_of(page)):
        setattr(ManualTest, "test_" + re.sub(r"\W", "_", title), lambda self: self.run_page(title, page))


for path in sorted((ROOT / "docs").rglob("*.md")):
    add_page(path)
