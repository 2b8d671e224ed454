"""Replays each transcript in tests/cases in a copy of tests/cases/inputs. `./dev golden` writes them anew.

A line `$ meshc ARGUMENTS` is followed by what it prints, then by `[exit N]` unless N is 0. Lines before the first
command say what the case is for. To add a case, write its commands and run `./dev golden`.
"""

import os
import re
import shlex
import shutil
import subprocess

from support import ROOT, MeshcTest

CASES = ROOT / "tests" / "cases"


class CaseTest(MeshcTest):
    maxDiff = None

    def replay(self, path):
        shutil.copytree(CASES / "inputs", self.folder, dirs_exist_ok=True)
        expected = path.read_text(encoding="utf-8")
        actual = expected[: expected.index("$ meshc")]
        for arguments in re.findall(r"^\$ meshc(.*)$", expected, re.MULTILINE):
            streams = dict(stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
            done = subprocess.run([*self.command(), *shlex.split(arguments)], cwd=self.folder, env=self.environment(None), **streams)
            printed = re.sub(r" in [\d.]+ s$", " in ... s", done.stdout, flags=re.MULTILINE)
            actual += f"$ meshc{arguments}\n{printed}" + (f"[exit {done.returncode}]\n" if done.returncode else "")
        if os.environ.get("MESHC_REWRITE_GOLDEN"):
            path.write_text(actual, encoding="utf-8")
        else:
            self.assertEqual(expected, actual)


for case in sorted(CASES.glob("*.txt")):
    setattr(CaseTest, "test_" + case.stem.replace("-", "_"), lambda self, case=case: self.replay(case))
