"""The tests of batches, the cache, depfiles and limits, and the transcripts, against meshc.exe.

A test that is set to None here needs something that Windows lacks.
"""

import os
import re
import signal

from cli import test_batch, test_cases, test_limits, test_pipeline, test_texture_cache
from support import cube, mqo
from windows.under_wine import EXE, UnderWine


class DiscoveryTest(UnderWine, test_batch.DiscoveryTest):
    test_terminal_gets_colour = None  # test_console.py has it.

    def test_terminal_gets_a_bar(self):
        """Wine draws the console on the terminal with escape sequences of its own."""
        shown = re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", self.shown_on_terminal("build", "assets/ships"))
        self.assertRegex(shown, r"(?s)\[#+-+\] ?1/2.*2 ?built")
        self.assertNotIn("->", shown)

    def test_looping_links(self):
        os.symlink("..", self.folder / "assets/ships/up")
        self.assertRegex(self.meshc("build", "assets", "-o", "assets/out").stderr, r"^assets/ships/up: warning: .*\[link-loop\]\n$")
        self.assertEqual(len(self.files("assets/out")), 4)


class IsolationTest(UnderWine, test_batch.IsolationTest):
    crash_signal, crash_words = signal.SIGKILL, "exit status 0x"

    def limit_file_size(self):
        super().limit_file_size()
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)  # Wine would not.

    def test_ctrl_c_ends_the_workers_too(self):
        self.write("in/huge.mqo", mqo(cube(fields="patch 3; segment 10")))
        process = self.start("build", "in", "-o", "out", "-j", "1")
        self.worker_of(process)
        process.send_signal(signal.SIGINT)  # Wine makes it a Ctrl-C.
        self.assertEqual(process.communicate(), ("", ""))
        self.wait_until(lambda: not self.processes("--worker"))
        self.assertEqual(self.files("out", "*"), [])


class IncrementalTest(UnderWine, test_batch.IncrementalTest):
    def test_compiler_changed(self):
        other = self.write("meshc.exe", EXE.read_bytes() + b"\0")
        self.assertIn("3 built", self.tool("wine", other, "build", "in", "-o", "out"))


class LimitTest(UnderWine, test_limits.LimitTest):
    test_unreadable_input_and_unwritable_output = None  # Wine's server opens files with its own rights.


class DepfileTest(UnderWine, test_pipeline.DepfileTest):
    awkward_name = "色 #1 $a 50%.mtl"


class CaseTest(UnderWine, test_cases.CaseTest):
    pass


class TextureCacheTest(UnderWine, test_texture_cache.TextureCacheTest):
    pass
