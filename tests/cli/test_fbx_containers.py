"""The text and binary forms of FBX: that they agree, and what becomes of damaged files and files past a limit."""

import re
import struct
import zlib

import numpy as np
from cli.test_textures import saved
from fbx_case import FbxTest, points_of
from fbx_writer import (
    CONSTANT, ROOT, USER, WEDGE_POINTS, Curve, Key, R, S, Scene, T,
    array, binary, block, layer, line, record, text,
)  # fmt: skip
from PIL import Image


def full_scene():
    """Has each kind of object. Its numbers are exact as 32-bit floats."""
    scene = Scene(UnitScaleFactor=2.5, UpAxis=2, FrontAxis=1, FrontAxisSign=-1, TimeMode=11)
    materials = [scene.material("red", dict(DiffuseColor=(1, 0, 0))), scene.material("painted", shader="lambert")]
    scene.video("paint.bmp", scene.texture("paint.bmp", materials[1]), saved(Image.new("RGB", (8, 8), "blue"), "BMP"))
    layers = [
        layer("UV", "ByPolygonVertex", [(0, 0), (1, 0), (0.5, 1)], [0, 1, 2] * 4),
        layer("Material", "ByPolygon", [0, 1, 1, 0]),
        layer("Normal", "ByVertice", [(-1, -1, -1), (1, 0, 0), (0, 1, 0), (0, 0, 1)]),
    ]
    body = scene.mesh("body", {T: (1, 2, 3)}, layers=layers, materials=materials)
    bone = scene.model("bone", {R: (0, 45, 0), S: (1, 2, 1)}, subtype="LimbNode")
    scene.mesh("hat", dict(RotationPivot=(0.5, 0, 0)), bone, layers=layers[:1], materials=materials[:1])
    scene.cluster(scene.skin(body), bone, {2: 1, 3: 0.5}, Transform=np.eye(4), TransformLink=np.eye(4))
    smile = scene.channel(scene.blend_shape(body), "smile", [{1: (0.5, 0, 0)}], percent=25)
    eased = Curve([Key(0.5, 0, USER, (1.5, -2)), Key(1.5, 4, USER)])
    channels = {(bone, T): [eased, 2.0, line(0, 1, 0, flags=CONSTANT)], (smile, "DeformPercent"): line(0, 100)}
    scene.take("wave", channels, (0.5, 2))
    return scene


def wedge_scene(name="wedge", **more):
    scene = Scene()
    scene.mesh(name, **more)
    return scene


def line_of(source, start):
    return source[: source.index(start)].count("\n") + 1


class FormTest(FbxTest):
    def assert_same_packs(self, files):
        results = self.compile_all(files)
        first = next(iter(results.values()))
        self.assertEqual([label for label, result in results.items() if result.data != first.data or result.messages], [])
        return first.pack

    def test_one_scene_in_every_form_gives_the_same_bytes(self):
        scene, files = full_scene(), {}
        for version in (6100, 7100, 7200, 7300, 7400, 7500, 7700):
            files[version, "text"] = scene.text(version)
            files[version, "plain"] = scene.binary(version)
            files[version, "zlib"] = scene.binary(version, compresses=True, ends_every_list=True)
            files[version, "big-endian"] = scene.binary(version, order=">")
            files[version, "big-endian zlib"] = scene.binary(version, order=">", compresses=True)
        pack = self.assert_same_packs(files)
        self.assertEqual([[named.name for named in records] for records in (pack.clips, pack.morphs, pack.textures)], [["wave"], ["smile"], ["paint.bmp"]])
        self.assertEqual((pack.levels[0].triangle_count, len(pack.materials)), (8, 2))
        self.assertTrue(pack.joints)

    def test_layout_of_text_means_nothing(self):
        for version in (6100, 7400):
            plain = full_scene().text(version)
            comment, body = plain.split("\n", 1)
            self.assert_same_packs({
                "plain": plain,
                "CR": plain.replace("\n", "\r"),
                "CRLF": plain.replace("\n", "\r\n"),
                "BOM": "\ufeff" + plain,
                "no first comment": body,
                "no last line end": plain.rstrip(),
                "one line": comment + "\n" + body.replace("\n", " "),
                "leading commas": plain.replace(",", "\n,"),
                "comments": plain.replace("\n", ' ; Model: "x { \n').replace(",", ", ; } 7\n"),
            })  # fmt: skip

    def test_numbers_of_any_type_and_spelling(self):
        files = {"plain": wedge_scene().binary()}
        for kind in "ilf":
            scene = wedge_scene()
            vertices, corners = scene.objects[1].children
            scene.objects[1].children = [array("Vertices", kind, vertices.values[0].numbers), array(corners.name, "d", corners.values[0].numbers)]
            files[kind], files[kind, 6100] = scene.binary(compresses=True), scene.binary(6100)
        scene.objects[1].children = [record(each.name, *each.values[0].numbers) for each in (vertices, corners)]
        files["scalars in 7x"] = scene.binary()
        spelled = [(0, "0.", "0e-999"), ("+1", "0.000", 0), (0, "20E-1", ".0"), (0, 0, "0.03e+002")]
        files["spelling"] = wedge_scene(points=spelled).text()
        self.assert_same_points(points_of(self.assert_same_packs(files), "wedge"), WEDGE_POINTS)

    def test_numbers_that_are_not_finite_lose_only_their_faces(self):
        words = ("1.#INF", "-1.#IND", "1.#QNAN", "nan", "-nan(ind)", "inf", "1e999")
        files = {word: wedge_scene(points=[*WEDGE_POINTS[:3], (0, 0, word)]).text() for word in words}
        for word, (pack, messages, _) in self.compile_all(files).items():
            self.assertEqual(pack.levels[0].triangle_count, 1, word)
            self.assertIn("[not-finite]", messages)

    def test_names_keep_escapes_and_punctuation(self):
        names = ['say "hi"', "two\r\nlines", "a&amp;b & c\\", "rig::arm:L", "a;b {c}, d", "腕"]
        scene = Scene()
        for name in names:
            scene.mesh(name)
        pack = self.assert_same_packs({"text": scene.text(), "binary": scene.binary(), "6100": scene.text(6100)})
        self.assertEqual([node.name for node in pack.nodes[1:]], names)

    def test_encoding_is_for_version_6100(self):
        old, new = (wedge_scene("表腕").text(version) for version in (6100, 7400))
        results = self.compile_all({"old": old.encode("cp932"), "new": new, "bad": new.encode("cp932")}, "--encoding", "cp932")
        for label in ("old", "new"):
            self.assertEqual((results[label].pack.nodes[1].name, results[label].messages), ("表腕", ""))
        self.assertIn("[bad-encoding]", results["bad"].messages)
        self.build(old.encode("cp932"), name="a.fbx")
        self.assertIn("--encoding", self.messages)

    def test_stray_connections_and_repeated_properties(self):
        scene = Scene()
        parent = scene.model("parent", {T: (5, 0, 0)})
        scene.connect(scene.mesh("twice", parent=parent), scene.model("other", {T: (5, 0, 0)}))
        scene.mesh("orphan", {T: (9, 9, 9)}, parent=None)
        scene.connect(scene.material("loose"), ROOT)
        source = scene.text().replace("9,9,9", '9,9,9\nP: "Lcl Translation","","","A",0,7,0\nP: "Empty","Compound","",""')
        pack = self.build(source.replace("Connections:  {", 'Connections: {\nC: "OO",77,0\nC: "OO",0,77\nC: "PP",1,"a",2,"b"'), name="a.fbx")
        self.assertEqual((len(pack.parts), self.messages), (2, ""))
        self.assert_same_points(points_of(pack, "twice"), np.add(WEDGE_POINTS, (5, 0, 0)))
        self.assert_same_points(points_of(pack, "orphan"), np.add(WEDGE_POINTS, (0, 7, 0)))


class TruncationTest(FbxTest):
    def assert_whole_or_refused(self, whole, lengths):
        results = self.compile_all({length: whole[:length] for length in (*lengths, len(whole))}, status=1)
        expected = results[len(whole)].data
        self.assertTrue(expected)
        for length, (_, messages, data) in results.items():
            if data != expected:
                with self.subTest(end=whole[:length][-20:]):
                    self.assertRegex(messages, r"^(:\d+)?: error: .*\[fbx-truncated\]$")

    def test_binary(self):
        for version in (6100, 7400, 7500):
            whole = full_scene().binary(version, compresses=True)
            self.assert_whole_or_refused(whole, [18, 26, 27, *range(28, len(whole), 151), *range(len(whole) - 70, len(whole), 7)])

    def test_text(self):
        for version in (6100, 7400):
            whole = full_scene().text(version).encode()
            self.assert_whole_or_refused(whole, [*range(30, len(whole), 83), *range(len(whole) - 5, len(whole))])

    def test_text_that_ends_before_the_brace_of_a_section(self):
        for version in (6100, 7400):
            whole = full_scene().text(version).encode()
            self.assert_whole_or_refused(whole, [found.end() for found in re.finditer(rb"\n(Objects|Connections|Takes):", whole)])

    def test_text_that_ends_between_sections(self):
        for version in (6100, 7400):
            scene = full_scene()
            if version == 6100:  # Nothing in such a file says that takes should follow its connections.
                scene.takes.clear()
            whole = scene.text(version).encode()
            self.assert_whole_or_refused(whole, [found.end() for found in re.finditer(rb"\n}\n", whole)])


class ErrorTest(FbxTest):
    def assert_errors(self, cases):
        """Each case is (the file, its code, the line or a pattern for the start of the message)."""
        results = self.compile_all({number: case[0] for number, case in enumerate(cases)}, status=1)
        for (_, code, place), (pack, messages, _) in zip(cases, results.values()):
            with self.subTest(code=code, place=place):
                start = f":{place}: error: " if isinstance(place, int) else f"(:\\d+)?: error: {place}"
                self.assertRegex(messages, f"^{start}.*\\[{code}\\]$")
                self.assertIsNone(pack)

    def test_text_errors_give_their_line(self):
        new, old = full_scene().text(), full_scene().text(6100)

        def changed(source, before, after, code, at=None):
            return source.replace(before, after, 1), code, line_of(source, at or before)

        runaway = wedge_scene()
        runaway.take("away", {(runaway.objects[0], T): [line(0, 1e17, after="K"), None, None]}, (0, 100))
        self.assert_errors([
            (runaway.text(), "not-finite", line_of(runaway.text(), "Model::wedge")),
            ("", "not-fbx", 1),
            ("noise", "not-fbx", 1),
            (new.replace("FBXVersion: 7400", "FBXVersion: 6000"), "fbx-version", ".*6000"),
            (new.replace("FBXVersion: 7400", "FBXVersion: 8000"), "fbx-version", ".*8000"),
            changed(new, "Objects:", "} Objects:", "fbx-syntax"),
            changed(new, "a: 0,0,0,1,", "a: 0,0,0,1x,", "fbx-syntax"),
            changed(new, "a: 0,0,0,1,", 'a: 0,0,0,"one",', "fbx-syntax"),
            changed(new, "a: 0,0,0,1,", "a: 0,0,1,", "fbx-syntax"),
            changed(new.replace("\n", "\r\n"), "a: 0,0,0,1,", "a: 0,0,1,", "fbx-syntax"),
            changed(new, "a: 0,2,-2", "a: 0,4,-2", "bad-index"),
            changed(new, 'C: "OO"', 'C: "OO"\nC: "OO"', "fbx-syntax"),
            changed(new, "Material: -", 'Material: "no id",-', "fbx-syntax"),
            changed(new, '"A",1,2,3', '"A",1,1.#INF,3', "not-finite", '"Model::body"'),
            changed(new, "a: 1,0.5 }", "a: 1 }", "bad-rig", '"Cluster"'),
            changed(new, "Transform: *16 { a: 1.0,", "Transform: *15 { a: ", "bad-rig", '"Cluster"'),
            changed(new, "a: 0.5,0,0 }", "a: 0.5,0 }", "bad-rig", '"Shape"'),
            changed(new, "a: 0,4 }", "a: 0 }", "bad-rig", "AnimationCurve:"),
            changed(old, ",U,s,1.5", ",Q,s,1.5", "fbx-syntax"),
        ])  # fmt: skip

    def test_binary_errors_give_their_offset(self):
        plain, packed = wedge_scene().binary(), wedge_scene().binary(compresses=True)
        values = plain.index(b"Vertices") + len("Vertices")  # The type, count, encoding and size of an array follow.
        header = values - len("Vertices") - 13

        def changed(source, offset, stored, code, place):
            return source[:offset] + stored + source[offset + len(stored) :], code, f"at byte {place:,}: "

        self.assert_errors([
            (wedge_scene().binary(3000), "fbx-version", ".*3000"),
            changed(plain, header, struct.pack("<I", header), "fbx-syntax", header),
            changed(plain, header, struct.pack("<I", len(plain) - 40), "fbx-syntax", header),
            changed(plain, header + 8, struct.pack("<I", 2**32 - 1), "fbx-syntax", header),
            changed(plain, 27, struct.pack("<I", 2**32 - 1), "fbx-truncated", 27),
            changed(plain, values, b"?", "fbx-syntax", values),
            changed(plain, values + 1, struct.pack("<I", 2**32 - 1), "fbx-syntax", values),
            changed(packed, values + 1, struct.pack("<I", 2**32 - 1), "fbx-syntax", values),
            changed(plain, values + 5, struct.pack("<I", 2), "fbx-syntax", values),
            changed(plain, values + 9, struct.pack("<I", 10**6), "fbx-syntax", values),
            changed(packed, values + 1, struct.pack("<I", 15), "fbx-compression", values + 13),
            changed(packed, values + 1, struct.pack("<I", 9), "fbx-compression", values + 13),
            changed(packed, values + 16, b"\xff\xff", "fbx-compression", values + 13),
            (wedge_scene(faces=[(0, 1, 9)]).binary(), "bad-index", r'at byte [\d,]+: mesh "wedge" uses vertex 9'),
        ])  # fmt: skip

    def test_cycles_of_parents(self):
        cases = []
        for length in (1, 3):
            scene = wedge_scene()
            ring = [scene.model(f"ring{number}", parent=None) for number in range(length)]
            for child, parent in zip(ring, ring[1:] + ring[:1]):
                scene.connect(child, parent)
            cases += [(source, "fbx-hierarchy", line_of(source, "Model::ring0")) for source in (scene.text(6100), scene.text())]
        self.assert_errors(cases)

    def test_limits(self):
        nested = record("Leaf", 1)
        for _ in range(70):
            nested = block("Deep", nested)
        deep = [*wedge_scene().records(7400), nested]

        uneven, parent = wedge_scene(), ROOT
        for number in range(300):
            parent = uneven.model(str(number), {S: (1, 1.001, 1)}, parent)

        endless = wedge_scene()
        endless.take("hum", {(endless.objects[0], T): [line(0, 1, 0, step=0.001, after="R"), None, None]}, (0, 1e8))
        spinning = wedge_scene()
        spinning.take("spin", {(spinning.objects[0], R): [line(0, 1e8), None, None]})

        self.assert_errors([
            (text(deep, 7400), "too-deep", ".*64"),
            (binary(deep, 7400), "too-deep", r"at byte [\d,]+: .*64"),
            (uneven.binary(), "fbx-limit", ".*256"),
            (endless.binary(), "fbx-limit", ".*keys"),
            (spinning.binary(), "fbx-limit", ".*keys"),
            (wedge_scene(faces=[(0, 1, 2, 3) * 16384]).binary(), "polygon-size", ".*65536"),
            (self.file_that_claims(2**31 + 8), "file-too-large", r"at byte [\d,]+: .*2 GiB"),
        ])  # fmt: skip

    def file_that_claims(self, size):
        """Has an array whose stream is long enough to unpack to this many bytes."""
        stream = zlib.compress(b"").ljust(size // 1000, b"\0")
        stand_in = bytes(len(stream) + 8)  # An array's header is 8 bytes longer than that of raw data.
        source = binary([record("Huge", stand_in), *wedge_scene().records(7400)], 7400)
        return source.replace(b"R" + struct.pack("<I", len(stand_in)) + stand_in, b"d" + struct.pack("<3I", size // 8, 1, len(stream)) + stream)

    def test_stated_size_of_a_text_array_allocates_nothing(self):
        source = wedge_scene().text().replace("Vertices: *12", "Vertices: *999999999999")
        self.assert_same_points(points_of(self.build(source, "--memory-limit", 256, name="a.fbx"), "wedge"), WEDGE_POINTS)

    def test_long_chain_of_models_is_no_nesting(self):
        scene, parent = Scene(), ROOT
        for number in range(1000):
            parent = scene.model(str(number), {T: (1, 0, 0)}, parent)
        scene.mesh("tip", parent=parent)
        self.assert_same_points(points_of(self.build(scene.text(), name="a.fbx"), "tip"), np.add(WEDGE_POINTS, (1000, 0, 0)))
