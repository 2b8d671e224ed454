"""meshc.exe gives the bytes of the Linux program, and its messages."""

import re
import shlex
import subprocess
import unittest

import numpy as np
import xfile
from cli.test_blending import atlas
from cli.test_large_files import scattered_obj, x_ribbon
from cli.test_texture_quality import bumps, painted
from cli.test_textures import gradient, saved
from PIL import Image
from support import ASSIMP_MODELS, CORPUS, MESHC, ROOT, TESTDATA, MeshcTest, ball, land, mqo, square
from windows.under_wine import EXE, UnderWine

GOLDEN = ROOT / "tests/golden"
# Assimp maps these onto a sphere with asinf from the C library, whose last bit differs.
SPHERE_MAPPED = [ASSIMP_MODELS / "NFF/NFF/spheres.nff", ASSIMP_MODELS / "X3D/HelloX3dTrademark.x3d"]


class ComparingTest(UnderWine, MeshcTest):
    maxDiff = None

    def on_linux(self, *arguments, cwd=None):
        return subprocess.run([MESHC, *map(str, arguments)], cwd=cwd or self.folder, capture_output=True, encoding="utf-8")

    def assert_same_files(self, count):
        """Of the folders `linux` and `windows`, which must hold at least `count`."""
        names = self.files("linux", "[!.]*")
        self.assertGreaterEqual(len(names), count)
        self.assertEqual(self.files("windows", "[!.]*"), names)
        differing = [name for name in names if (self.folder / "linux" / name).read_bytes() != (self.folder / "windows" / name).read_bytes()]
        self.assertEqual(differing, [])

    def build_on_both(self, *arguments, output=""):
        linux = self.on_linux("build", *arguments, "-o", "linux/" + output)
        self.meshc("build", *arguments, "-o", "windows/" + output, status=linux.returncode)

    def build_each_on_both(self, folder, extensions, *options):
        """A batch for each extension, so that no two models would write one pack."""
        for extension in extensions:
            self.build_on_both(folder, "--match", "*." + extension, *options, output=extension)


class GoldenTest(ComparingTest):
    def test_every_case(self):
        cases = sorted(path for path in GOLDEN.iterdir() if path.is_dir())
        for case in cases:
            with self.subTest(case.name):
                words = shlex.split((case / "options.txt").read_text(), comments=True)
                self.on_linux("build", *words, "-o", self.folder / "linux" / case.name / "out.meshpack", cwd=case)
                compiles = (case / "dump.txt").exists()
                done = self.meshc("build", *words, "-o", self.absolute(f"windows/{case.name}/out.meshpack"), cwd=case, status=int(not compiles))
                self.assertEqual(done.stderr, (case / "messages.txt").read_text())
        self.assert_same_files(sum((case / "dump.txt").exists() for case in cases))


class SameBytesTest(ComparingTest):
    def test_it_needs_only_the_dlls_of_windows(self):
        for program in (EXE, EXE.with_name("meshview.exe")):
            dlls = {name.lower() for name in re.findall(r"DLL Name: (\S+)\.dll", self.tool("objdump", "-p", program))}
            self.assertIn("kernel32", dlls)
            self.assertLessEqual(dlls, {"advapi32", "d3d9", "gdi32", "kernel32", "msvcrt", "ole32", "shell32", "user32"})
            self.assertRegex(program.read_bytes(), rb"<longPathAware [^>]*>true<")

    def test_formats_and_versions(self):
        for arguments in (["formats"], ["--version"], ["build", "--help"]):
            self.assertEqual(self.meshc(*arguments).stdout, self.on_linux(*arguments).stdout)
        self.assertEqual(self.meshc("/?").stdout, self.on_linux("--help").stdout)

    def test_formats_that_need_other_libraries(self):
        """Draco, minizip, zlib and pugixml."""
        for name in ("glTF2/draco/2CylinderEngine.gltf", "3MF/box.3mf", "Collada/duck.zae", "FBX/box.fbx", "Collada/duck.dae"):
            self.build_on_both(ASSIMP_MODELS / name, output=name + ".meshpack")
        self.assert_same_files(5)

    def test_turned_texture_coordinates(self):
        self.build_on_both(ASSIMP_MODELS / "glTF2/textureTransform/TextureTransformTest.gltf", output="turned.meshpack")
        self.assert_same_files(1)

    def test_every_form_that_our_own_readers_take(self):
        seeds = [(path, kind) for kind in ("x", "obj", "gltf", "fbx", "ply", "stl") for path in sorted((TESTDATA / "seeds" / kind).iterdir())]
        for number, (path, kind) in enumerate(seeds):
            self.write(f"in/{number}.{kind}", path.read_bytes())
        self.write("in/grass.webp", saved(gradient(16, 16), "WEBP"))
        self.write("in/lawn.mqo", mqo(square("M(0) UV(0 0 0 1 1 1 1 0)"), materials=['"m" tex("grass.webp")']))
        self.build_on_both("in", "--rotate", "10,20,30", "--center", "--keep-lines")
        self.assert_same_files(len(seeds) + 1)

    def test_mistyped_table_in_a_settings_file(self):
        self.write("a.mqo", mqo(square()))
        self.write("meshc.toml", "[[!material]]\n")
        arguments = ("build", "a.mqo", "--config", "meshc.toml")
        messages = self.meshc(*arguments, status=2).stderr
        self.assertRegex(messages, r"^meshc.toml:1: error: .*\[bad-config\]")
        self.assertEqual(messages, self.on_linux(*arguments).stderr)

    def test_textures_that_workers_share(self):
        grain = np.random.default_rng(1).integers(0, 9, (300, 300, 3), np.uint8)
        self.write("in/photo.jpg", saved(Image.fromarray(painted(300) + grain), "JPEG"))
        self.write("in/atlas.png", saved(Image.fromarray(atlas(300))))
        self.write("in/bumps.png", saved(Image.fromarray(bumps(200, 0.5))))
        for number in range(6):
            materials = ['"a" tex("atlas.png") bump("bumps.png")', '"b" tex("photo.jpg")']
            self.write(f"in/{number}.mqo", mqo(ball(6 + number, material=lambda ring, step: ring % 2), materials=materials))
        self.build_on_both("in", "--layout", "tangent", "--jobs", 3)
        self.assert_same_files(6)

    def test_a_model_of_every_folder_of_assimps_samples(self):
        """The smallest that compiles, so every reader runs."""
        compared = 0
        for folder in sorted(path for path in ASSIMP_MODELS.iterdir() if path.is_dir() and path.name != "invalid"):
            for model in sorted(set(folder.rglob("*.*")) - set(SPHERE_MAPPED), key=lambda path: (path.stat().st_size, path)):
                if self.on_linux("build", model, "-o", f"linux/{folder.name}.meshpack").returncode == 0:
                    self.meshc("build", model, "-o", f"windows/{folder.name}.meshpack")
                    compared += 1
                    break
        self.assertGreater(compared, 25)
        self.assert_same_files(compared)

    def test_assimps_own_arithmetic(self):
        for model in SPHERE_MAPPED:
            self.build_on_both(model, output="spheres.meshpack")
            self.meshc("diff", "linux/spheres.meshpack", "windows/spheres.meshpack", "--tolerance", "2e-7")

    def test_tools_write_the_same_files(self):
        self.on_linux("build", TESTDATA / "locomotive.mqo", "-o", "a.meshpack", "--lod", "0.5")
        for command, name in (("preview", "a.png"), ("export", "a.obj"), ("export", "a.glb"), ("export", "a.x")):
            self.on_linux(command, "a.meshpack", "-o", "linux/" + name)
            self.meshc(command, "a.meshpack", "-o", "windows\\" + name)
        self.assert_same_files(5)
        for arguments in (["dump"], ["info"], ["info", "--json"]):
            self.assertEqual(self.meshc(*arguments, "a.meshpack").stdout, self.on_linux(*arguments, "a.meshpack").stdout)

    def test_large_files(self):
        self.write("in/land.mqo", mqo(land(190, fields="normal_weight 1")))
        self.write("in/scattered.obj", scattered_obj(1500))
        self.write("in/ribbon.x", xfile.write(x_ribbon(40_000)))
        self.build_on_both("in")
        self.assert_same_files(3)

    def test_compressed_packs(self):
        self.write("paint.png", saved(Image.fromarray(painted(600))))
        self.write("ball.mqo", mqo(ball(100), materials=['"m" tex("paint.png")']))
        for model, option in ((TESTDATA / "locomotive.mqo", "--primitive=strip"), ("ball.mqo", "--texture-format=32bit")):
            self.build_on_both(model, option, "--compress")
        self.assert_same_files(2)
        self.assertEqual(self.meshc("info", "linux/ball.meshpack").stdout, self.on_linux("info", "linux/ball.meshpack").stdout)

    def test_a_bundle_has_one_order(self):
        """A backslash sorts after the digits and a slash before them. UTF-16 puts the last two the other way round."""
        for name in ("a/b", "a0", "aZ", "ｚ", "🚢"):
            self.write(f"in/{name}.mqo", (GOLDEN / "mqo-quad/panel.mqo").read_bytes())
        self.build_on_both("in", "--bundle", output="all.meshpack")
        self.assert_same_files(1)

    def test_names_are_spelled_as_on_disk(self):
        self.write("in/Tex/Skin.PNG", saved(gradient(4, 4), "PNG"))
        self.write("in/Ship.mqo", mqo(square("M(0) UV(0 0 0 1 1 1 1 0)"), materials=['"m" tex("TEX\\skin.png")']))
        self.on_linux("build", "in/Ship.mqo", "-o", "linux/")
        self.meshc("build", "IN\\SHIP.MQO", "-o", "windows\\")
        self.assert_same_files(1)
        self.assertEqual(self.info("windows/Ship.meshpack")["textures"][0]["name"], "Tex/Skin.PNG")


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus of real models beside the checkout")
class CorpusTest(ComparingTest):
    def test_metasequoia(self):
        self.build_each_on_both(CORPUS, ("mqo", "mqoz"), "--lod", "auto")
        self.assert_same_files(100)

    def test_other_formats(self):
        self.build_each_on_both(CORPUS, ("fbx", "obj", "x"))
        self.assert_same_files(100)
