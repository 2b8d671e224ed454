"""The linter's rules for includes."""

import unittest

from layers import broken_rule


class LayerTest(unittest.TestCase):
    def test_a_folder_uses_those_before_it_and_never_the_reverse(self):
        for earlier, later in (
            ("formats/pack/reader.h", "formats/scene/scene.h"),
            ("formats/pack/reader.h", "formats/unpack/unpack.h"),
            ("formats/unpack/unpack.h", "formats/support/text.h"),
            ("formats/support/system/files.h", "formats/image/image.h"),
            ("formats/image/image.h", "formats/packing/writer.h"),
            ("formats/packing/writer.h", "formats/new/reader.h"),
            ("formats/export/obj.h", "lib/process/weld.h"),
            ("lib/process/weld.h", "lib/compile/layout/layout.h"),
            ("lib/compile/settings.h", "lib/compile/layout/layout.h"),
            ("lib/compile/layout/quantize.h", "lib/compile/assemble/encode.h"),
            ("lib/compile/levels/levels.h", "lib/compile/importers.h"),
            ("lib/compile/importers.h", "lib/options/options.h"),
            ("lib/inspect/info.h", "lib/build/job.h"),
            ("lib/build/job.h", "cli/meshc/command.h"),
        ):
            self.assertIsNone(broken_rule(later, earlier), (later, earlier))
            self.assertIn("comes after", broken_rule(earlier, later))

    def test_no_importer_uses_another(self):
        self.assertIsNone(broken_rule("formats/new/reader.cpp", "formats/new/scanner.h"))
        self.assertIn("importer", broken_rule("formats/new/reader.cpp", "formats/mqo/scanner.h"))

    def test_shipped_code_and_the_compiler_keep_apart(self):
        for source, header in (
            ("lib/runtime/renderer.cpp", "formats/support/text.h"),
            ("lib/runtime/device_pack.cpp", "formats/unpack/unpack.h"),
            ("lib/include/meshc/pack.h", "formats/unpack/unpack.h"),
            ("cli/meshview/main.cpp", "lib/build/job.h"),
            ("lib/include/meshc/pack.h", "lib/runtime/renderer.h"),
            ("lib/include/meshc/compiler.h", "lib/options/options.h"),
            ("lib/compile/settings.h", "formats/scene/scene.h"),
            ("lib/build/job.cpp", "lib/runtime/matrix.h"),
        ):
            self.assertIsNotNone(broken_rule(source, header), (source, header))

    def test_unknown_folders_and_relative_includes(self):
        self.assertIsNotNone(broken_rule("lib/new/thing.cpp", "formats/pack/reader.h"))
        self.assertIsNotNone(broken_rule("lib/build/job.cpp", "job.h"))
        self.assertIsNotNone(broken_rule("formats/pack/reader.cpp", "formats/pack/../scene/scene.h"))

    def test_the_header_that_newer_releases_of_fmt_have_emptied(self):
        self.assertIn("fmt/format.h", broken_rule("lib/build/job.cpp", "fmt/core.h"))
        self.assertIsNone(broken_rule("lib/build/job.cpp", "fmt/format.h"))
