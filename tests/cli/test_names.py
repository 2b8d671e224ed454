"""Names from a model cannot steer a terminal, start a line, or end a comment in anything that meshc writes as text."""

import json
import re
import struct
import subprocess

from scenes import tentacle
from support import MESHC, MeshcTest, cube, mqo

# Escape sequences in their 7-bit and 8-bit forms, DEL, both ends of the C1 range, and what ends a line or a comment.
CONTROLS = "\x1b[31m\x07\x08\t\x7f\x80\x85\x9b31m\x9f"
NAME = f"a{CONTROLS}\r\nINJECTED */ )\" \\"
FILE_NAME = f"f{CONTROLS}\nINJECTED"
# U+00A0 follows the C1 range, and the UTF-8 of the others has bytes that lie within it.
HARMLESS = "\xa0Ā機関車"
RAW_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]|^INJECTED", re.MULTILINE)
ONE_TEXEL_TGA = struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, 1, 1, 24, 0) + b"\x10\x20\x30"


def character(name):
    """glTF in which every node, morph, clip and material has this name, and then a word of its own."""
    gltf = json.loads(tentacle(bones=2))
    for number, node in enumerate(gltf["nodes"]):
        node["name"] = f"{name}node{number}"
    gltf["animations"][0]["name"] = name + "clip"
    gltf["materials"] = [dict(name=name + "material")]
    gltf["meshes"][0]["extras"] = dict(targetNames=[name + "morph"])
    gltf["meshes"][0]["primitives"][0]["material"] = 0
    return json.dumps(gltf)


def textured_cube(name, texture=None, **more):
    """MQO, whose names can hold no line break and no quote."""
    return mqo(cube(name + "object", each="M(0) UV(0 0 0 1 1 1 1 0)", **more), materials=[f'"{name}material" tex("{texture or name}.tga")'])


class NamesTest(MeshcTest):
    def checked(self, data):
        """The text of some bytes, which must be UTF-8 with no control character but the line feed."""
        text = data.decode()
        self.assertIsNone(RAW_CONTROL.search(text), ascii(text[:2000]))
        return text

    def printed(self, *arguments, status=0):
        """All that meshc printed, checked. It is read as bytes, since text mode would hide a carriage return."""
        done = subprocess.run([MESHC, *arguments], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)
        self.assertEqual(done.returncode, status, done.stdout)
        return self.checked(done.stdout)

    def written(self, name):
        return self.checked((self.folder / name).read_bytes())

    def write_models(self):
        self.write(f"in/{FILE_NAME}character.gltf", character(NAME))
        self.write(f"in/{FILE_NAME}cube.mqo", textured_cube(CONTROLS))
        self.write(f"in/{CONTROLS}.tga", ONE_TEXEL_TGA)

    def packs(self):
        """The paths of the character's pack and the cube's."""
        self.write_models()
        self.printed("build", "in", "-o", "out/")
        return [f"out/{FILE_NAME}{kind}.meshpack" for kind in ("character", "cube")]

    def test_text_shows_escapes(self):
        for pack in self.packs():
            for command in ("info", "dump", "verify"):
                self.assertIn(r"\x1B[31m\x07\x08\x09\x7F\xC2\x80\xC2\x85\xC2\x9B31m\xC2\x9F", self.printed(command, pack))

    def test_json_gives_the_names_back(self):
        rigged, textured = (json.loads(self.printed("info", pack, "--json")) for pack in self.packs())
        model = rigged["models"][0]
        self.assertEqual(model["name"], FILE_NAME + "character")
        self.assertIn(NAME + "node0", [node["name"] for node in model["nodes"]])
        self.assertEqual(model["morphs"], [NAME + "morph"])
        self.assertEqual(model["clips"][0]["name"], NAME + "clip")
        self.assertEqual(rigged["materials"][0]["name"], NAME + "material")
        self.assertEqual(textured["parts"][0]["name"], CONTROLS + "object")
        self.assertIn(CONTROLS, textured["textures"][0]["name"])

    def test_other_characters_are_not_escaped(self):
        self.build(character(HARMLESS), name="model.gltf")
        for words in (["info"], ["info", "--json"], ["dump"]):
            self.assertIn(HARMLESS + "material", self.printed(*words, "out.meshpack"))

    def test_no_name_goes_into_cpp(self):
        self.build(character("plain"), name="model.gltf")
        self.assertEqual(self.printed("info", self.packs()[0], "--cpp"), self.printed("info", "out.meshpack", "--cpp"))

    def test_diff(self):
        rigged, textured = self.packs()
        self.assertIn("is only in the first", self.printed("diff", rigged, textured, status=1))
        self.printed("build", "in", "-o", "other/", "--scale", "2", "--textures", "names")
        self.write(f"other/{FILE_NAME}.meshpack", "")
        self.assertIn("position differs", self.printed("diff", "out", "other", status=1))

    def test_messages_and_reports(self):
        self.write_models()
        self.write(f"in/{FILE_NAME}warned.mqo", textured_cube(CONTROLS, texture=CONTROLS + "missing"))
        self.write(f"in/{FILE_NAME}broken.mqo", CONTROLS)
        for report in ("report.html", "report.json"):
            messages = self.printed("build", "in", "-o", "out/", "--report", report, status=1)
            self.assertIn("missing.tga", messages)
            self.assertIn("missing.tga", self.written(report))
        inputs = [file["input"] for file in json.loads(self.written("report.json"))["files"]]
        self.assertIn(f"in/{FILE_NAME}broken.mqo", inputs)

    def test_messages_of_the_other_commands(self):
        rigged, _ = self.packs()
        self.printed("export", rigged, "-o", "far.glb", "--lod", "9", status=2)
        self.printed("preview", rigged, "-o", "clip.png", "--clip", "absent", status=2)
        self.printed("info", FILE_NAME, status=1)
        self.printed("info", rigged, FILE_NAME, status=2)

    def test_exports(self):
        for pack in self.packs():
            self.printed("export", pack, "-o", "model.obj")
            self.written("model.obj")
            self.written("model.mtl")
            self.printed("export", pack, "-o", "model.glb")
            glb = (self.folder / "model.glb").read_bytes()
            (json_size,) = struct.unpack_from("<I", glb, 12)
            self.assertIn(CONTROLS, json.loads(self.checked(glb[20 : 20 + json_size]))["materials"][0]["name"])
