"""The compiler's calls to Windows, run under Wine."""

import os

from d3d9 import wine
from support import MeshcTest


class WindowsTest(MeshcTest):
    def probe(self, *words, status=0):
        done = wine.run("os_probe.exe", *words, cwd=self.folder)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout.splitlines()

    def test_files_with_names_outside_any_one_code_page(self):
        for contents in (b"a\r\nb\n\x1a\0", b""):
            self.write("船 é/🚢.mqo", contents)
            self.write("船 é/한.meshpack", "an earlier one")
            self.probe("copy", "船 é/🚢.mqo", "船 é\\한.meshpack")
            self.assertEqual((self.folder / "船 é/한.meshpack").read_bytes(), contents)

    def test_failed_write_leaves_nothing(self):
        self.write("folder/a", "text")
        self.probe("copy", "folder/a", "folder", status=1)
        self.assertEqual(self.files(".", "*"), ["folder/a"])

    def test_write_time_is_finer_than_seconds(self):
        os.utime(self.write("船.mqo", ""), (0, 1234567890.25))
        self.assertEqual(self.probe("time", "船.mqo") + self.probe("time", "absent"), ["1234567890250", "0"])

    def test_encodings(self):
        self.write("name", "表\\ソ①".encode("cp932"))
        self.assertEqual(self.probe("decode", "name", "cp932"), ["表\\ソ①"])
        self.assertEqual(self.probe("decode", "name", "UTF-8"), ["not text"])
        for encoding in ("CP", "CP99999", "CP932x", "C"):
            self.assertEqual(self.probe("decode", "name", encoding), ["unknown encoding"])

    def test_worker_answers_until_it_crashes_while_another_hangs(self):
        expected = ["got 船", "m" * 2**20, "exit status 0xC0000005", "still hanging"]
        self.assertEqual(self.probe("ask", "船", "much", "crash"), expected)
