"""`meshc build --compress`, and the commands that read its packs."""

import json
import re
import unittest

import packfile
import unpacking
from cli.test_morph_storage import SCATTERED
from cli.test_textures import gradient, saved
from support import CORPUS, TESTDATA, MeshcTest, ball, cube, land, mqo, square
from unpacking import BYTES, INDICES, TRIANGLES, VERTICES

LOCOMOTIVE = TESTDATA / "locomotive.mqo"


class CompressTest(MeshcTest):
    def read(self, name):
        return (self.folder / name).read_bytes()

    def build_both(self, *arguments):
        """Writes plain.meshpack and small.meshpack, which must unpack to it. Gives the bytes in each codec."""
        self.meshc("build", *arguments, "-o", "plain.meshpack")
        self.meshc("build", *arguments, "-o", "small.meshpack", "--compress")
        self.assertTrue(unpacking.unpack(self.read("small.meshpack")) == self.read("plain.meshpack"))
        self.assertEqual(self.meshc("verify", "small.meshpack").stdout, "small.meshpack: ok\n")
        self.pieces = unpacking.pieces_of(self.read("small.meshpack"))
        return {codec: sum(piece.plain_size for piece in self.pieces if piece.codec == codec) for codec in range(4)}

    def assert_buffers_are_encoded(self, *arguments, index_codec=TRIANGLES):
        sizes, pack = self.build_both(*arguments), packfile.read(self.folder / "plain.meshpack")
        self.assertEqual(sizes[VERTICES], sum(buffer.size for buffer in pack.vertex_buffers), arguments)
        self.assertEqual(sizes[index_codec], sum(buffer.size for buffer in pack.index_buffers), arguments)

    def test_all_vertices_and_indices_go_through_their_codecs(self):
        self.write("ball.mqo", mqo(ball(), cube()))
        self.write("morphs.gltf", SCATTERED)
        for arguments in (
            [LOCOMOTIVE, "--layout", "compact"],
            [LOCOMOTIVE, "--flip-winding", "--index", 32],
            ["ball.mqo", "--lod", "0.5,0.2", "--geomorph"],
            ["ball.mqo", "--lod", "0.5", "--lod-kind", "vertex"],
            ["ball.mqo", "--colors", "ball.mqo"],
            ["ball.mqo", "--no-index"],
            ["morphs.gltf", "--dense-morphs"],
            ["ball.mqo", LOCOMOTIVE, "morphs.gltf", "--bundle"],
        ):
            self.assert_buffers_are_encoded(*arguments)
        self.assert_buffers_are_encoded("ball.mqo", "--primitive", "strip", index_codec=INDICES)

    def test_lines_points_and_nothing(self):
        self.write("mixed.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nl 1 4\np 2\n")
        sizes = self.build_both("mixed.obj", "--keep-lines")
        self.assertEqual((sizes[TRIANGLES], sizes[INDICES]), (3 * 2, 2 * 2))
        self.write("empty.mqo", mqo())
        self.assertEqual(self.build_both("empty.mqo")[BYTES], len(self.read("plain.meshpack")))

    def test_large_buffers_and_textures_are_cut_into_pieces_alike_on_any_number_of_threads(self):
        self.write("paint.png", saved(gradient(512, 512)))
        self.write("land.mqo", mqo(land(230), square("M(0) UV(0 0 0 1 1 1 1 0)"), materials=['"m" tex("paint.png")']))
        for width in (16, 32):
            arguments = ["land.mqo", "--texture-format", "32bit", "--index", width]
            self.assert_buffers_are_encoded(*arguments, "-j", 4)
            for codec in (BYTES, VERTICES, TRIANGLES):
                self.assertGreater(sum(piece.codec == codec and piece.plain_size > 200_000 for piece in self.pieces), 1)
        self.meshc("build", *arguments, "-j", 1, "--compress", "-o", "one.meshpack")
        self.assertTrue(self.read("one.meshpack") == self.read("small.meshpack"))

    def test_every_command_reads_it(self):
        self.build_both(LOCOMOTIVE, "--lod", "0.5")
        for words in (["dump"], ["info", "--cpp"]):
            self.assertEqual(self.meshc(*words, "small.meshpack").stdout, self.meshc(*words, "plain.meshpack").stdout)
        for command, name in (("preview", "a.png"), ("export", "a.obj"), ("export", "a.glb"), ("export", "a.x")):
            for kind in ("plain", "small"):
                self.meshc(command, f"{kind}.meshpack", "-o", f"{kind}/{name}")
            self.assertTrue(self.read(f"small/{name}") == self.read(f"plain/{name}"), name)
        self.meshc("diff", "plain.meshpack", "small.meshpack", "--tolerance", 0)
        self.meshc("build", LOCOMOTIVE, "--lod", "0.5", "--scale", 2, "--compress", "-o", "other.meshpack")
        self.assertIn("differs", self.meshc("diff", "small.meshpack", "other.meshpack", status=1).stdout)

    def test_info_gives_both_sizes(self):
        self.build_both(LOCOMOTIVE)
        small, plain = len(self.read("small.meshpack")), len(self.read("plain.meshpack"))
        self.assertLess(small, plain / 2)
        sizes = {"format": "1.0", "bytes": plain, "compressed": False, "unpacked_bytes": plain}
        self.assertEqual(self.info("plain.meshpack") | sizes, self.info("plain.meshpack"))
        sizes |= {"format": "1.1", "bytes": small, "compressed": True}
        self.assertEqual(self.info("small.meshpack"), self.info("plain.meshpack") | sizes)
        shown = re.match(r"Pack format 1.1, (\S+) KiB compressed, (\S+) KiB unpacked: ", self.meshc("info", "small.meshpack").stdout)
        self.assert_near([float(size) for size in shown.groups()], [small / 1024, plain / 1024], 0.5)

    def test_reports_and_the_budget_count_the_file(self):
        self.build_both(LOCOMOTIVE)
        small, plain = len(self.read("small.meshpack")), len(self.read("plain.meshpack"))
        build = ["build", LOCOMOTIVE, "--compress", "-o", "out.meshpack", "--max-bytes"]
        printed = self.meshc(*build, small, "--report", "report.json", "--report", "report.html").stdout
        self.assert_near(float(re.search(r"(\S+) KiB", printed)[1]), small / 1024, 0.5)
        sizes = json.loads(self.read("report.json"))["files"][0]["bytes"]
        self.assertEqual((sizes["pack"], sizes["unpacked"]), (small, plain))
        self.assertIn(f'"{small}"'.encode(), self.read("report.html"))
        self.assertIn(f"{small:,} bytes", self.meshc(*build, small - 1, status=1).stderr)

    def test_settings_file_and_cache(self):
        self.write("in/a.mqo", mqo(cube()))
        self.write("in/b.mqo", mqo(land(3)))
        self.write("meshc.toml", "[[rule]]\nmatch = 'in/b.mqo'\ncompress = true\n")

        def built(*options):
            self.meshc("build", "in", "-o", "out", "--config", "meshc.toml", "--report", "report.json", *options)
            files = json.loads(self.read("report.json"))["files"]
            return [(file["status"], self.info(file["output"])["compressed"]) for file in files]

        self.assertEqual(built(), [("built", False), ("built", True)])
        self.assertEqual(built("--compress"), [("built", True), ("up-to-date", True)])
        self.assertEqual(built("--compress=false"), [("built", False), ("built", False)])

        bundle = ["build", "in", "--bundle", "-o", "all.meshpack", "--config", "meshc.toml"]
        self.assertRegex(self.meshc(*bundle).stderr, r"^[^\n]*warning: .* sets compress, but a bundle .*\[unused-rule\]\n$")
        self.assertFalse(self.info("all.meshpack")["compressed"])
        self.write("meshc.toml", "compress = true\n")
        self.meshc(*bundle)
        self.assertTrue(self.info("all.meshpack")["compressed"])

    def test_damage_is_named(self):
        self.build_both(LOCOMOTIVE)
        good = self.read("small.meshpack")
        for file, words in ((good[:-1], "shorter than its header says"), (good[:99] + b"?" + good[100:], "checksum")):
            self.write("bad.meshpack", file)
            self.assertRegex(self.meshc("info", "bad.meshpack", status=1).stderr, rf"^bad.meshpack: error: .*{words}.*\[bad-pack\]")


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus of real models beside the checkout")
class CorpusSizeTest(MeshcTest):
    def test_models_without_textures_are_no_larger_than_gltfpacks(self):
        """gltfpack gets each model as a GLB of floats, and quantises it in its own way."""
        ours, names = 0, []
        for number, model in enumerate(sorted((CORPUS / "models").rglob("*.mqo*"))):
            self.meshc("build", model, "-o", "floats.meshpack", "--textures", "names")
            pack = packfile.read(self.folder / "floats.meshpack")
            if pack.textures or not pack.parts:
                continue
            names.append(f"{number}.glb")
            self.meshc("export", "floats.meshpack", "-o", names[-1])
            self.meshc("build", model, "-o", "small.meshpack", "--layout", "compact", "--compress")
            ours += (self.folder / "small.meshpack").stat().st_size
        self.assertGreater(len(names), 50)
        theirs = sum(self.node("gltfpack_sizes.js", *names))
        print(f"{len(names)} models: {ours:,} bytes from meshc, and {theirs:,} from gltfpack -cc")
        self.assertLessEqual(ours, theirs)
