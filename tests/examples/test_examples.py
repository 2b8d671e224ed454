"""The examples, built as projects of their own against the installed package and through FetchContent."""

import math
import shutil

from d3d9 import wine
from support import MESHC, ROOT, MeshcTest

EXAMPLES = ROOT / "tests/examples"
GEM = EXAMPLES / "game/gem.mqo"
MINGW = f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/cmake/mingw-x86_64.cmake"
NO_LIBRARIES = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("assimp", "fmt", "glm", "PkgConfig")]
FETCHING = """
cmake_minimum_required(VERSION 3.25)
project(user CXX)
include(FetchContent)
FetchContent_Declare(meshc GIT_REPOSITORY "{url}" GIT_TAG main)
FetchContent_MakeAvailable(meshc)
add_executable({name} "{examples}/{name}/main.cpp")
target_link_libraries({name} PRIVATE meshc::{target})
"""


class ExampleTest(MeshcTest):
    def cmake(self, source, *settings):
        self.tool("cmake", "-S", source, "-B", "out", "-G", "Ninja", *settings)
        self.tool("cmake", "--build", "out")

    def assert_reads(self):
        self.build(GEM)
        self.assertEqual(self.tool("out/reader", "out.meshpack"), "gem: 4 in ruby\ngem: 4 in sapphire\n")

    def assert_converts(self):
        self.build(GEM, "--layout", "compact", "--merge")
        self.tool("out/converter", GEM, "theirs.meshpack", "layout", "compact", "merge", "true")
        self.assertEqual((self.folder / "theirs.meshpack").read_bytes(), (self.folder / "out.meshpack").read_bytes())

    def assert_draws(self):
        done = wine.run(self.folder / "out/game.exe", "--once", cwd=self.folder / "out")
        self.assertEqual(done.returncode, 0, done.stdout)
        lit = 255 * 0.8 * 80 / math.hypot(80, 50, 80)  # The faces' normals lie along (80, 50, 80).
        colors = [list(map(int, line.split())) for line in done.stdout.splitlines()]
        self.assert_near(colors, [(0, 0, 0), (lit, 0, 0), (0, 0, lit)], 2)


class InstalledTest(ExampleTest):
    def example(self, name, *settings):
        self.tool("cmake", "--install", MESHC.parents[1], "--prefix", "first place")
        prefix = (self.folder / "first place").rename(self.folder / "the prefix")
        self.cmake(EXAMPLES / name, f"-DCMAKE_PREFIX_PATH={prefix}", *settings)

    def test_reader_needs_no_libraries(self):
        self.example("reader", *NO_LIBRARIES)
        self.assert_reads()

    def test_converter_gives_the_programs_bytes(self):
        self.example("converter", "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_glm=ON")
        self.assert_converts()

    def test_game_compiles_its_asset_and_draws_it(self):
        self.example("game", MINGW, *NO_LIBRARIES)
        self.assert_draws()

    def test_component_that_does_not_suit_is_named(self):
        with self.assertRaisesRegex(AssertionError, "There is no meshc::runtime here"):
            self.example("game")


class FetchedTest(ExampleTest):
    def example(self, name, target, *settings):
        """Fetches from a new repository of this tree, so that what is not committed yet is tested too."""
        shutil.copytree(ROOT, self.folder / "meshc", ignore=lambda folder, names: {"build", ".git"} if folder == str(ROOT) else ())
        for words in ("init -b main", "add .", "-c user.name=test -c user.email= commit -m Copy"):
            self.tool("git", "-C", "meshc", *words.split())
        url = (self.folder / "meshc").as_uri()
        self.write("user/CMakeLists.txt", FETCHING.format(url=url, name=name, target=target, examples=EXAMPLES))
        self.cmake("user", "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0", *settings)

    def test_reader(self):
        self.example("reader", "pack", "-DMESHC_COMPILER=OFF", *NO_LIBRARIES)
        self.assert_reads()

    def test_converter(self):
        self.example("converter", "compiler", "-DMESHC_PROGRAM=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON")
        self.assert_converts()

    def test_game(self):
        self.example("game", "runtime", MINGW, "-DMESHC_COMPILER=OFF", *NO_LIBRARIES)
        self.meshc("build", GEM, "--scale", 0.01, "-o", "out/gem.meshpack")
        self.assert_draws()
