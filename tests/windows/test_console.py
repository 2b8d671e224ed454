"""What a console shows, and what it is like afterwards."""

import os
import pty
import re
import select
import subprocess

from d3d9 import wine
from support import MeshcTest, cube, mqo
from windows.under_wine import EXE, UnderWine

MESHC_EXE = wine.windows_path(EXE)


class ConsoleTest(UnderWine, MeshcTest):
    def setUp(self):
        super().setUp()
        self.write("in/船.mqo", mqo(cube()))
        self.write("in/é.mqo", mqo(cube(fields="visible 0")))

    def in_console(self, command, page=437):
        """The rows of the screen, with `{N}` where the colour changes, and a line on the console's state."""
        *rows, state = wine.run("bystander.exe", "console", page, command, cwd=self.folder).stdout.splitlines()
        return "\n".join(rows), state

    def test_names_and_colours_in_any_code_page(self):
        screen, state = self.in_console(f"{MESHC_EXE} build in 無.mqo")
        self.assertRegex(screen, r"(?m)^in/é.mqo: \{E\}warning\{7\}: ")
        self.assertRegex(screen, r"(?m)^無+ ?.mqo: \{C\}error\{7\}: cannot read")
        self.assertRegex(screen, r"\n2 built, 0 up to date, 1 failed, 1 warning in [\d.]+ s\n$")
        self.assertNotRegex(screen, r"\[[#-]+\]|->")  # The bar stood for the lines, and is gone.
        self.assertEqual(state, "status 1, page 437, same mode")

    def test_no_color(self):
        self.assertRegex(self.in_console(f"set NO_COLOR=1& {MESHC_EXE} info absent")[0], "^absent: error: ")

    def test_meshview_leaves_the_code_page_alone(self):
        screen, state = self.in_console(f"{wine.windows_path(EXE.with_name('meshview.exe'))} é.meshpack")
        self.assertRegex(screen, r"^é.meshpack: \{C\}error\{7\}: ")
        self.assertEqual(state, "status 1, page 437, same mode")

    def test_redirected_text_is_utf8(self):
        self.in_console(f"{MESHC_EXE} build in 無.mqo >out.txt 2>errors.txt", page=932)
        self.assertRegex((self.folder / "out.txt").read_bytes().decode(), r"\] in/船.mqo -> in/船.meshpack: [^\r]*\n")
        self.assertIn("無.mqo: error: ", (self.folder / "errors.txt").read_text(encoding="utf-8"))

    def test_visual_studio_gets_the_consoles_code_page(self):
        self.in_console(f"{MESHC_EXE} build 無.mqo --message-format msvc 2>errors.txt", page=932)
        self.assertIn(self.absolute("無.mqo") + " : error cannot-read: ", (self.folder / "errors.txt").read_text(encoding="cp932"))

    def test_a_drop_waits_for_enter_only_in_a_console_of_its_own(self):
        screen, state = self.in_console(f"{MESHC_EXE} {self.absolute('in')}")
        self.assertRegex(screen, r"\n2 built.* s\n$")
        self.assertRegex(state, "^status 0")

        # A program that Wine starts on a terminal has a console to itself.
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        process = self.start(self.absolute("in"), stdin=theirs, stdout=theirs, stderr=theirs)
        shown = b""
        while not re.search(rb"(?s)date.*Press.*window", shown):
            self.assertTrue(select.select([ours], [], [], 60)[0], shown)
            shown += os.read(ours, 9999)
        self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.3)
        os.write(ours, b"\r")
        self.assertEqual(process.wait(60), 0)
