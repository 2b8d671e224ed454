"""The Debian package, the man page, completion and the presets."""

import json
import re

from support import MESHC, ROOT, TESTDATA, MeshcTest


class InstallTest(MeshcTest):
    def options_by_command(self):
        commands = re.findall(r"^  (\w+)  ", self.meshc("--help").stdout.split("Commands:")[1], re.MULTILINE)
        self.assertIn("build", commands)
        return {name: set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", self.meshc(name, "--help").stdout, re.MULTILINE)) for name in commands}

    def test_debian_package_names_its_libraries_and_runs_the_main_job(self):
        self.tool("cpack", "--config", MESHC.parents[1] / "CPackConfig.cmake", "-B", self.folder)
        (package,) = self.files(".", "meshc_*.deb")[-1:]
        self.tool("dpkg-deb", "--extract", package, "root")
        program = "root/usr/bin/meshc"
        depends = {each.split()[0] for each in self.tool("dpkg-deb", "--field", package, "Depends").split(",")}
        libraries = re.findall(r"NEEDED +(\S+)", self.tool("objdump", "-p", program))
        self.assertIn("libassimp.so.5", libraries)
        for library in libraries:
            owners = {line.split(":")[0] for line in self.tool("dpkg-query", "--search", f"*/{library}").splitlines()}
            self.assertTrue(owners & depends, library)

        self.write("train.mqo", (TESTDATA / "locomotive.mqo").read_bytes())
        self.tool(program, "build", "train.mqo", "--lod", "auto")
        self.meshc("verify", "train.meshpack")
        shared = self.files("root/usr/share", "*")
        self.assertLessEqual({"man/man1/meshc.1", "bash-completion/completions/meshc", "doc/meshc/docs/runtime.md"}, set(shared))

    def test_version_names_the_decoders_that_shape_a_pack(self):
        lines = self.meshc("--version").stdout.splitlines()
        for name, package in (("Draco", "draco"), ("libjpeg-turbo", "libjpeg"), ("libwebp", "libwebp"), ("zstd", "libzstd")):
            self.assertIn(f"{name} {self.tool('pkg-config', '--modversion', package).strip()}", lines)

    def test_man_page_formats_cleanly_and_has_every_option(self):
        self.write("meshc.1", self.meshc("manpage").stdout)
        self.assertEqual(self.tool("groff", "-man", "-Tutf8", "-ww", "-z", "meshc.1"), "")
        sections = self.tool("groff", "-man", "-Tascii", "-P-cbou", "meshc.1").split("\nMESHC ")
        for command, options in self.options_by_command().items():
            (section,) = (text for text in sections if text.startswith(command + "\n"))
            self.assertLessEqual(options - {"--help"}, set(re.findall(r"--[\w-]+", section)))

    def test_completion(self):
        self.write("meshc.bash", self.meshc("completion").stdout)

        def offers(*words):
            call = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _meshc meshc "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
            return set(self.tool("bash", "-c", "source meshc.bash; " + call, "bash", "meshc", *words).split())

        self.assertEqual(offers("d"), {"dump", "diff"})
        self.assertEqual(offers("build", "a.mqo", "--lod-kind", ""), {"index", "vertex", "rebuilt"})
        self.assertEqual(offers("build", "a"), set())
        for command, options in self.options_by_command().items():
            self.assertEqual(offers(command, "--"), options)

    def test_presets_configure(self):
        for preset in ("default", "mingw"):
            self.tool("cmake", "-S", ROOT, "--preset", preset, "-B", self.folder / preset)
        self.assertIn("meshview", self.tool("cmake", "--build", "mingw", "--target", "help"))
        self.assertIn(json.loads((ROOT / "vcpkg.json").read_text())["version"], self.meshc("--version").stdout.split()[1])
