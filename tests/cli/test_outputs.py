"""No output replaces a file that the run reads, another output, or a file that may be a source."""

import os
import resource

from cli.test_textures import gradient, saved
from support import TRIANGLE_OBJ, MeshcTest, land, mqo, square

TEXTURED = mqo(square("M(0) UV(0 0 0 1 1 1 1 0)"), materials=['"m" tex("ship.png")'])


class OutputTest(MeshcTest):
    def setUp(self):
        super().setUp()
        self.write("car.obj", TRIANGLE_OBJ)
        self.write("paint.mtl", "newmtl paint\nKd 1 0 0\n")
        self.write("ship.mqo", TEXTURED)
        self.write("ship.png", saved(gradient(8, 8), "PNG"))

    def assert_spares(self, name, command, status=2):
        path = self.folder / name
        before = path.exists() and path.read_bytes()
        self.assertIn("written over", self.meshc(*command.split(), status=status).stderr)
        self.assertEqual(path.exists() and path.read_bytes(), before)

    def test_inputs_that_are_known_beforehand(self):
        self.write("meshc.toml", "")
        self.write("list.txt", "car.obj")
        self.write("far.model", TRIANGLE_OBJ)
        self.assert_spares("meshc.toml", "build car.obj --config meshc.toml --depfile ./meshc.toml")
        self.assert_spares("meshc.toml", "build car.obj --config meshc.toml -o meshc.toml")
        self.assert_spares("list.txt", "build @list.txt --depfile list.txt")
        self.assert_spares("far.model", "build car.obj --lod-model far.model --depfile far.model")
        self.assertEqual(self.files(), [])

    def test_side_files_by_any_path(self):
        os.symlink(".", self.folder / "here")
        self.assert_spares("paint.mtl", "build car.obj --depfile paint.mtl")
        self.write("broken.mqo", TEXTURED[:-40])
        self.assert_spares("ship.png", "build car.obj broken.mqo --depfile ship.png")
        self.write("paint.mtl", "newmtl like:rule\nnewmtl paint\n")
        for name in ("paint.mtl", "here/paint.mtl", self.folder / "paint.mtl"):
            self.assert_spares("paint.mtl", f"build car.obj --depfile {name}", status=1)
        self.write("paint.json", "newmtl paint\n")
        self.write("in/van.obj", TRIANGLE_OBJ.replace("paint.mtl", "../paint.json"))
        for _built_and_then_cached in range(2):
            self.assert_spares("paint.json", "build in -o out --report paint.json", status=1)

    def test_pack_over_a_side_file(self):
        self.write("paint.meshpack", "newmtl paint\n")
        self.write("van.obj", TRIANGLE_OBJ.replace("paint.mtl", "paint.meshpack"))
        self.assert_spares("paint.meshpack", "build van.obj -o paint.meshpack", status=1)

    def test_one_output_over_another(self):
        os.symlink(".", self.folder / "here")
        self.assert_spares("car.meshpack", "build car.obj --depfile here/car.meshpack")
        self.assert_spares("out.json", "build car.obj -o out.json --report out.json")
        self.assert_spares("a.json", "build car.obj --depfile a.json --report ./a.json")
        self.assert_spares("out/ship.meshpack", "build car.obj ship.mqo -o out --depfile out/ship.meshpack")
        self.assert_spares("out/.meshc-cache", "build car.obj ship.mqo -o out --depfile out/.meshc-cache")
        self.assert_spares(".meshc-cache", "build car.obj ship.mqo --bundle -o .meshc-cache")
        self.meshc("build", "ship.mqo", "--textures", "external")
        (texture,) = self.files(".", "*.dds")
        for flag in ("--depfile", "-o"):
            (self.folder / texture).unlink()
            self.assertIn("[output-clash]", self.meshc("build", "ship.mqo", "--textures", "external", flag, texture, status=1).stderr)
            self.assertEqual((self.folder / texture).read_bytes()[:4], b"DDS ")

    def test_two_models_for_one_pack_by_any_path(self):
        os.symlink(".", self.folder / "here")
        self.write("ship.obj", TRIANGLE_OBJ)
        for other in (self.folder / "ship.obj", "here/ship.obj", f"../{self.folder.name}/ship.obj"):
            self.assertIn("[output-clash]", self.meshc("build", "ship.mqo", other, status=1).stderr)
        self.assertEqual(self.files(), [])

    def test_export_replaces_only_earlier_exports(self):
        self.meshc("build", "ship.mqo", "-o", "out.meshpack")
        self.write("mine.glb", "glTF of an artist")
        self.write("new-0.png", saved(gradient(4, 4), "PNG"))
        for spared, output in (("car.obj", "car.obj"), ("paint.mtl", "paint.obj"), ("mine.glb", "mine.glb"), ("new-0.png", "new.obj")):
            self.assert_spares(spared, f"export out.meshpack -o {output}")
        self.assertEqual(self.files(".", "*.obj"), ["car.obj"])

        for side in (8, 16):
            self.write("ship.png", saved(gradient(side, side), "PNG"))
            self.meshc("build", "ship.mqo", "-o", "out.meshpack", "--scale", side)
            for output in ("own.obj", "own.glb"):
                self.meshc("export", "out.meshpack", "-o", output)
            self.assertIn(f"v {side} {side} 0", (self.folder / "own.obj").read_text())
        self.write("own.mtl", "newmtl m\nKd 1 0 0\n")
        self.assert_spares("own.mtl", "export out.meshpack -o own.obj")

    def test_preview_spares_textures_and_replaces_other_pictures(self):
        for storage in ("embed", "names"):
            self.meshc("build", "ship.mqo", "--textures", storage)
            self.assert_spares("ship.png", "preview ship.meshpack -o ship.png")
        self.write("shot.png", saved(gradient(4, 4), "PNG"))
        for size in (16, 24):
            for output in ("shot.png", "pictures/ship.png"):
                self.meshc("preview", "ship.meshpack", "-o", output, "--size", size)
                self.assertEqual((self.folder / output).read_bytes()[16:20], size.to_bytes(4))

    def test_a_limit_on_file_size_is_an_error_for_every_output(self):
        self.build(mqo(land(20)))
        limit = dict(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        for command in ("export out.meshpack -o a.glb", "preview out.meshpack -o a.png", "build model.mqo -o out.meshpack --report a.json"):
            self.assertIn("[cannot-write]", self.meshc(*command.split(), status=1, **limit).stderr)
        self.assertEqual(self.files(".", "a.*"), [])
