"""meshc as one step of a larger build."""

import json
import os
import shlex
import time

from support import MESHC, TRIANGLE_OBJ, MeshcTest, cube, mqo

PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(game NONE)
find_package(meshc 1 REQUIRED)
meshc_add_packs(art SOURCES "絵 art/木 tree.obj" "絵 art/sub/box.mqo" OPTIONS --config meshc.toml OUTPUT_DIR "出力 packs")
"""


class SavingTest(MeshcTest):
    def save(self, name, contents):
        time.sleep(0.02)  # File times move in ticks of a few milliseconds.
        return self.write(name, contents)


class DepfileTest(SavingTest):
    awkward_name = "色 #1 $a: 50%.mtl"

    def test_make_and_ninja_read_the_depfile(self):
        mtl = self.awkward_name
        self.write("a.obj", TRIANGLE_OBJ.replace("paint.mtl", mtl))
        command = f"{shlex.join(map(str, self.command()))} build a.obj -o a.meshpack --depfile a.d"
        self.write("Makefile", f"a.meshpack:\n\t@{command} && touch $@\n-include a.d\n")
        self.write("build.ninja", f"rule m\n command = {command}\n depfile = a.d\n restat = 1\nbuild a.meshpack: m\n")
        for number, tool in enumerate(("make", "ninja")):
            self.save(mtl, f"newmtl paint\nKd {number} 0 0\n")
            self.assertIn("1 triangle", self.tool(tool))
            self.assertNotIn("1 triangle", self.tool(tool))
            self.save(mtl, f"newmtl paint\nKd {number} 1 0\n")
            self.assertIn("1 triangle", self.tool(tool))

    def test_percent_sign_in_a_packs_name_suits_ninja_and_gets_a_warning_for_make(self):
        self.write("100%.obj", TRIANGLE_OBJ)
        command = f"{shlex.join(map(str, self.command()))} build 100%.obj --depfile a.d"
        self.write("build.ninja", f"rule m\n command = {command}\n depfile = a.d\n restat = 1\nbuild 100%.meshpack: m\n")
        for green in (0, 1):
            self.save("paint.mtl", f"newmtl paint\nKd 0 {green} 0\n")
            self.assertRegex(self.tool("ninja"), r"warning: Make takes .*100%.meshpack.*\[depfile-name\]")
            self.assertIn("no work to do", self.tool("ninja"))

    def test_a_name_cannot_add_to_a_makefile(self):
        self.write("a;touch b.mtl", "newmtl paint\n")
        self.build(TRIANGLE_OBJ.replace("paint.mtl", "a;touch b.mtl"), "--depfile", "a.d", name="a.obj")
        self.assertIn("[depfile-name]", self.messages)
        self.assertEqual((self.folder / "a.d").read_text(), "out.meshpack: \\\n  a.obj\na.obj:\n")


class PipelineTest(SavingTest):
    def test_installed_cmake_package(self):
        self.tool("cmake", "--install", MESHC.parents[1], "--prefix", "the prefix")
        self.write("my game/CMakeLists.txt", PROJECT)
        self.write("my game/絵 art/木 tree.obj", TRIANGLE_OBJ)
        self.write("my game/絵 art/sub/box.mqo", mqo(cube()))
        for generator in ("Ninja", "Unix Makefiles"):
            self.write("my game/絵 art/paint.mtl", "newmtl paint\nKd 1 0 0\n")
            self.write("my game/meshc.toml", "scale = 2")
            self.tool("cmake", "-S", "my game", "-B", generator, "-G", generator, f"-DCMAKE_PREFIX_PATH={self.folder}/the prefix")

            def compiled():
                return self.tool("cmake", "--build", generator).count("Compiling")

            self.assertEqual([compiled(), compiled()], [2, 0])
            self.assertEqual(self.files(generator), ["出力 packs/sub/box.meshpack", "出力 packs/木 tree.meshpack"])
            self.save("my game/絵 art/paint.mtl", "newmtl paint\nKd 0 1 0\n")
            self.assertEqual([compiled(), compiled()], [1, 0])
            self.save("my game/meshc.toml", "scale = 2 # the same packs")
            self.assertEqual([compiled(), compiled()], [2, 0])

    def test_report(self):
        self.write("in/bad.mqo", "Metasequoia Document\nFormat Text Ver 9\n")
        source = self.write('in/"箱".mqo', mqo(cube()))
        self.meshc("build", "in", "-o", "out", "--report", "report.json", status=1)
        report = json.loads((self.folder / "report.json").read_text())
        good, bad = report["files"]
        self.assertEqual(report["summary"], {"built": 1, "up-to-date": 0, "failed": 1})
        self.assertEqual((bad["status"], bad["diagnostics"][0]["code"], bad["diagnostics"][0]["line"]), ("failed", "mqo-version", 2))
        self.assertEqual((good["input"], good["before"]), ('in/"箱".mqo', {"points": 8, "faces": 6, "corners": 24}))
        self.assertEqual((good["after"]["triangles"], good["after"]["vertices"]), (12, 24))
        self.assertEqual(good["vertex_cache"], {"acmr": 2, "atvr": 1})
        sizes = dict(pack=os.path.getsize(self.folder / good["output"]), vertices=24 * 24, indices=72, textures=0)
        self.assertEqual(good["bytes"], sizes | {"unpacked": sizes["pack"], "source": os.path.getsize(source)})
        self.assertLessEqual({"read", "smooth", "write"}, set(good["seconds"]))

    def test_one_file_build_is_hermetic(self):
        self.write("a.obj", TRIANGLE_OBJ)
        nowhere = {name: str(self.folder / "nowhere") for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME")}
        self.meshc("build", "a.obj", "-o", "out/a.meshpack", "--depfile", "out/a.d", env=nowhere)
        self.assertEqual(self.files(".", "*"), ["a.obj", "out/a.d", "out/a.meshpack"])
