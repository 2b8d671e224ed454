"""What holds across formats, those that are read through Assimp, and export to GLB."""

import base64
import re
import subprocess

from cli.test_textures import RED, gradient, mips_of, saved, textured
from packfile import NONE, Semantic
from scenes import CUBE_QUADS, Gltf, collada, fbx
from support import ASSIMP_MODELS, CUBE_POINTS, TESTDATA, TRIANGLE_OBJ, MeshcTest, by_position, corners_of, cube, mqo
from support import triangles_of, volume

CUBE_OBJ = "".join(["mtllib paint.mtl\no box\n", *(f"v {x} {y} {z}\n" for x, y, z in CUBE_POINTS), "usemtl red\n",
                    *(f"f {a + 1} {b + 1} {c + 1} {d + 1}\n" for a, b, c, d in CUBE_QUADS)])  # fmt: skip
PAINT_MTL = "newmtl red\nKd 1 0 0\nKs 0.5 0.5 0.5\nNs 20\nd 0.5\nmap_Kd maps\\Red One.png\n"


def instanced_cubes():
    scene = Gltf()
    scene.json["meshes"] = [{"primitives": [scene.primitive()]}]
    scales = [(1, 1, 1), (-1, 1, 1), (-1, -1, 1), (1, 1, -2)]
    scene.json["nodes"] = [dict(name=str(at), mesh=0, scale=scale, translation=(5 * at, 0, 1)) for at, scale in enumerate(scales)]
    return scene.text()


class ImportTest(MeshcTest):
    def test_each_main_format_faces_outward_and_keeps_its_hand(self):
        self.write("box.obj", CUBE_OBJ.replace("v 1 1 1", "v 1 1 3"))
        self.write("paint.mtl", "newmtl red\n")
        for kind, extension in (("x", "x"), ("ply", "ply"), ("stlb", "stl"), ("glb2", "glb"), ("collada", "dae")):
            subprocess.run(["assimp", "export", "box.obj", f"box.{extension}", f"-f{kind}", "-tri"], cwd=self.folder, check=True, capture_output=True)
            pack = self.build(self.folder / f"box.{extension}")
            self.assertGreater(volume(triangles_of(pack)), 8, kind)
            self.assert_near(pack.models[0].bounds[:2], [(-1, -1, -3), (1, 1, 1)])

    def test_one_box_in_other_units_and_axes(self):
        def box(scale, z_up):
            """1 by 2 by 3 metres, from the origin to the right, up and towards the viewer."""
            points = [((x + 1) / 2, y + 1, (z + 1) * 1.5) for x, y, z in CUBE_POINTS]
            return [tuple(scale * value for value in ((x, -z, y) if z_up else (x, y, z))) for x, y, z in points]

        one = [("box", 0, {})]
        for name, model in (
            ("cm.fbx", fbx(one, box(100, False))), ("m.fbx", fbx(one, box(1, False), unit=100)),
            ("z.fbx", fbx(one, box(100, True), z_up=True)), ("z.dae", collada(box(100, True), 0.01, "Z_UP")),
        ):  # fmt: skip
            pack = self.build(model, name=name)
            self.assert_near((pack.models[0].bounds[:2], volume(triangles_of(pack))), ([(0, 0, -3), (1, 2, 0)], 6), 1e-4)

    def test_fbx_pivots_and_geometric_offsets(self):
        parent = {"GeometricTranslation": (10, 0, 0), "Lcl Translation": (0, 5, 0)}
        door = {"RotationPivot": (1, 0, 0), "Lcl Rotation": (0, 0, 180)}
        pack = self.build(fbx([("parent", 0, parent), ("child", 1, {}), ("door", 0, door)], unit=100), name="a.fbx")
        self.assertEqual([node.name for node in pack.nodes][1:], ["parent", "child", "door"])
        self.assert_near([part.bounds.center for part in pack.parts], [(10, 5, 0), (0, 5, 0), (2, 0, 0)])
        self.assert_near([node.local[3] for node in pack.nodes][1:], [(0, 5, 0), (0, 0, 0), (1, 0, 0)])

    def test_shared_mesh_is_stored_once_for_each_hand_and_faces_outward(self):
        for options, vertices, parts in (([], 48, 4), (["--merge"], 96, 1)):
            pack = self.build(instanced_cubes(), *options, name="a.gltf")
            self.assertEqual((pack.levels[0].vertex_count, len(pack.parts)), (vertices, parts))
            self.assert_near(volume(triangles_of(pack)), 40, 1e-4)
        self.assertEqual(pack.parts[0].matrix, NONE)

    def test_several_sets_and_unlike_meshes(self):
        scene = Gltf()
        uvs = [[(x * scale, y * scale) for x, y, _ in CUBE_POINTS] for scale in (1, 3)]
        rich = scene.primitive(TEXCOORD_0=uvs[0], TEXCOORD_1=uvs[1], COLOR_0=[(1, 0, 0, 1)] * 8, COLOR_1=[(0, 1, 0, 1)] * 8)
        scene.json["meshes"] = [{"primitives": [primitive | {"material": 0}]} for primitive in (scene.primitive(), rich)]
        scene.json["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": (0.5, 0.5, 1, 1)}, "doubleSided": True}]
        scene.json["nodes"] = [{"mesh": 0}, {"mesh": 1}]
        pack = self.build(scene.text(), name="a.gltf")
        self.assertEqual(pack.declarations[0].fvf, 0x2D2)
        blue = (0.735357, 0.735357, 1)  # As sRGB.
        self.assert_near([(m.flags, m.diffuse[:3], m.vertex_tint[:3]) for m in pack.materials], [(flags, blue, blue) for flags in (1, 5)])
        self.assertEqual(by_position(pack, Semantic.UV, 1, 1)[1, -1, 1], (3, -3))
        self.assertEqual(by_position(pack, Semantic.COLOR, 1, 1)[1, -1, 1], (0, 1, 0, 1))

    def test_own_normals_are_kept_unless_an_angle_is_given(self):
        model = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 3 4\nf 1//1 2//1 3//1\n"
        self.assert_near(corners_of(self.build(model, name="a.obj"), Semantic.NORMAL)[0][1], (0, 0.6, -0.8))
        self.assert_near(corners_of(self.build(model, "--smooth-angle", 30, name="a.obj"), Semantic.NORMAL)[0][1], (0, 0, -1))

    def test_polygons_stay_whole_until_our_own_cut(self):
        pack = self.build("v 0 0 0\nv 4 0 0\nv 4 4 0\nv 2 1 0\nv 0 4 0\nf 3 4 5 1 2\n", name="a.obj")
        self.assert_near(volume([[(x, y, -3) for x, y, _ in triangle] for triangle in triangles_of(pack)]), 10)

    def test_obj_as_people_save_it(self):
        self.write("maps/red one.png", RED)

        def checksum(change):
            self.write("Paint.MTL", change(PAINT_MTL))
            pack = self.build(change(CUBE_OBJ), name="a.obj")
            self.assertEqual((pack.materials[0][1:6:2], len(pack.textures)), (((1, 0, 0, 0.5), (0.5, 0.5, 0.5, 1), 20), 1))
            return pack.checksum

        changes = [str, str.rstrip, lambda text: "\ufeff" + text]
        changes += [lambda text, end=end: text.replace("\n", end) for end in ("\r\n", "\r", " \t\n\n", "\n  ")]
        changes += [lambda text, gap=gap: re.sub(" (?!One)", gap, text) for gap in ("\t", "   ")]
        self.assertEqual(len(set(map(checksum, changes))), 1)

    def test_obj_numbers_without_a_leading_zero_and_closing_comments(self):
        clean = "o a .5 #1\nv 0.5 0 0\nv 0 -0.5 0\nv 0 0 0.5\nv 9 9 9\nvt 0.25 0.5\nf 1/1 2/1 3/1\n"
        pack = self.build(clean, name="a.obj")
        self.assertEqual(by_position(pack, Semantic.UV), dict.fromkeys([(0.5, 0, 0), (0, -0.5, 0), (0, 0, -0.5)], (0.25, 0.5)))
        self.assertEqual(pack.nodes[1].name, "a .5 #1")
        for old, new in (("v 0.5", "v .5"), ("-0.5", "-.5"), ("0 0.5", "0 +.5"), ("0.25", ".25"), ("3/1\n", "3/1 # end"), ("9\n", "9#9\n")):
            for name in ("a .5 #1", "a"):  # The first name alone makes the text look untidy.
                expected = self.build(clean.replace("a .5 #1", name), name="a.obj").checksum
                self.assertEqual(self.build(clean.replace(old, new).replace("a .5 #1", name), name="a.obj").checksum, expected, new)

    def test_obj_faces_belong_to_the_object_named_before_them(self):
        for names in (["left door", "left wheel"], ["a", "b", "a"]):
            model = "".join(f"o {name}\nv 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf -3 -2 -1\n" for z, name in enumerate(names))
            pack = self.build(model, name="a.obj")
            self.assertEqual({-part.bounds.center[2]: pack.nodes[part.node].name for part in pack.parts}, dict(enumerate(names)))

    def test_obj_vertex_colors_as_fractions_or_bytes(self):
        for colors, expected in ((("1 0 0.2", "0 0 1"), (1, 0, 0.2, 0, 0, 1)), (("255 0 51", "0 0 1"), (1, 0, 0.2, 0, 0, 1 / 255)), (("1 0 0", "0 0 1"), (1, 0, 0, 0, 0, 1))):
            model = "".join(f"o {z}\nv 0 0 {z} {color}\nv 1 0 {z} {color}\nv 0 1 {z} {color}\nf -3 -2 -1\n" for z, color in enumerate(colors))
            found = dict(corners_of(self.build(model, name="a.obj"), Semantic.COLOR))
            self.assert_near([*found[0, 0, 0][:3], *found[0, 0, -1][:3]], expected)

    def test_missing_mtl_is_a_warning_with_both_names(self):
        self.write("paint.mtl", "newmtl paint\n")  # In the current folder, which is not the model's.
        self.build(TRIANGLE_OBJ, name="art/a.obj")
        self.assertRegex(self.messages, r'^art/a.obj: warning: cannot find "paint.mtl".*\[missing-materials\]')

    def test_embedded_images(self):
        video = f'Video: 52, "Video::v", "Clip" {{\nRelativeFilename: "C:\\x\\red.png"\nContent: , "{base64.b64encode(RED).decode()}"\n}}'
        objects = 'Material: 50, "Material::m", "" {\n}\nTexture: 51, "Texture::t", "" {\nRelativeFilename: "C:\\x\\red.png"\n}\n' + video
        links = ['C: "OO",50,1', 'C: "OP",51,50, "DiffuseColor"', 'C: "OO",52,51']
        model = fbx([("box", 0, {})], objects=objects, links=links)
        layer = 'LayerElementMaterial: 0 {\nMappingInformationType: "AllSame"\nReferenceInformationType: "IndexToDirect"\nMaterials: *1 {\na: 0\n}\n}\n'
        layer += 'Layer: 0 {\nLayerElement: {\nType: "LayerElementMaterial"\nTypedIndex: 0\n}\n}\n'
        pack = self.build(model.replace("PolygonVertexIndex", layer + "PolygonVertexIndex"), name="a.fbx")
        self.assertEqual((pack.textures[0].name, mips_of(pack)[0].getpixel((0, 0))), ("red.png", (255, 0, 0, 255)))

    def test_wrong_extension_and_refusals(self):
        for contents, name, expected in (
            (mqo(cube()), "a.obj", "rename it to .mqo"), (fbx([]), "a.x", "rename it to .fbx"), (RED, "a.stl", "PNG"),
            (instanced_cubes(), "a.fbx", "rename it to .gltf"), (collada(CUBE_POINTS, 1, "Y_UP"), "a.obj", "rename it to .dae"),
            (CUBE_OBJ, "a.mqo", "rename it to .obj"), (CUBE_OBJ, "a.fbx", "rename it to .obj"),
            (CUBE_OBJ + "f 1 2 99\n", "a.obj", "vertex 99 does not exist"), 
        ):  # fmt: skip
            self.assertRegex(self.refused(contents, name=name), f"^{name}.*{expected}")

    def test_faces_at_a_vertex_that_is_no_number_are_left_out_with_a_warning(self):
        for word in ("nan", "inf", "1e30"):
            self.assertEqual(len(triangles_of(self.build(CUBE_OBJ.replace("v 1 1 1", f"v {word} 1 1"), name="a.obj"))), 6)
            self.assertIn("[not-finite]", self.messages)

    def test_formats_lists_both_readers(self):
        self.assertRegex(self.meshc("formats").stdout, r"(?s)\.fbx .*\.gltf.*\.mqoz.*Assimp.*\.dae ")

    def test_every_sample_that_assimp_reads_compiles(self):
        samples = [path for path in sorted(ASSIMP_MODELS.rglob("*")) if "invalid" not in path.parts and path.is_file()]
        extensions = set(re.findall(r"\.\w+", self.meshc("formats").stdout))
        compiled = []
        for path in (path for path in samples if path.suffix.lower() in extensions):
            done = self.meshc("build", path, "-o", f"{len(compiled)}.meshpack", status=None)
            if done.returncode == 0:
                compiled.append(f"{len(compiled)}.meshpack")
                continue
            self.assertIn(f"{path}:", done.stderr)
            if "[gltf-extension]" in done.stderr or "[ply-truncated]" in done.stderr:
                continue
            theirs = subprocess.run(["assimp", "info", path, "-r"], capture_output=True).stdout
            self.assertFalse(re.search(rb"Faces: +[1-9]", theirs), done.stderr)
        self.assertGreater(len(compiled), 225)
        self.meshc("verify", *compiled)


class GlbTest(MeshcTest):
    def exported(self, model, *options, **more):
        """The pack, and the pack of its export, which the validator accepts."""
        first = self.build(model, *options, **more)
        self.meshc("export", "out.meshpack", "-o", "out.glb")
        self.assert_valid_glb("out.glb")
        return first, self.build(self.folder / "out.glb") if first.parts else None

    def test_a_flattened_instance_does_not_flatten_the_next(self):
        scene = Gltf()
        nodes = [dict(mesh=0, scale=[1, 0, 1]), dict(mesh=0, translation=[5, 0, 0])]
        scene.json |= dict(meshes=[dict(primitives=[scene.primitive()])], nodes=nodes)
        for pack in self.exported(scene.text(), name="a.gltf"):
            self.assert_near(volume(triangles_of(pack)), 8, 1e-4)

    def test_geometry_and_nodes_come_back(self):
        sheared = [cube("a", fields="scale 1 3 -1; translation 1 2 3"), cube("b", at=(4, 0, 0), fields="depth 1; rotation 20 30 40")]
        for model, name in ((TESTDATA / "locomotive.mqo", ""), (mqo(*sheared), "a.mqo"), (instanced_cubes(), "a.gltf")):
            first, second = self.exported(model, name=name)
            self.assert_near(volume(triangles_of(second)) / volume(triangles_of(first)), 1, 1e-4)
            self.assert_near(second.models[0].bounds[:2], first.models[0].bounds[:2], 1e-3)
            self.assertLessEqual({node.name for node in first.nodes}, {node.name for node in second.nodes})
        self.assertEqual(second.levels[0].vertex_count, first.levels[0].vertex_count)  # Shared meshes stay shared.

    def test_materials_and_textures_come_back(self):
        self.write("a.png", saved(gradient(16, 8)))
        model = textured('tex("a.png") dbls(1)', 'shader(1) col(1 0.5 0 0.5)', 'tex("a.png")').replace("M(2) UV(0 1 0 0 1 0 1 1)", "M(2)")
        for mode in ("embed", "external", "names"):
            first, second = self.exported(model, "--textures", mode)
            self.assertEqual(*({(m.name, m.diffuse, m.blend, m.flags) for m in pack.materials} for pack in (first, second)))
            self.assertEqual(mips_of(second)[0].convert("RGB").tobytes(), gradient(16, 8).tobytes())
            self.assertEqual(by_position(second, Semantic.UV), by_position(first, Semantic.UV))

    def test_unlit_material_comes_back_from_an_obj(self):
        self.build(mqo(cube(each="M(0)"), materials=['"sign" shader(1)']))
        for _ in range(2):  # The second replaces the first.
            self.meshc("export", "out.meshpack", "-o", "b.obj")
        self.build(self.folder / "b.obj")
        self.assertTrue(self.info()["materials"][0]["unlit"])

    def test_empty_pack(self):
        self.exported(mqo())

    def test_obj_gets_its_images_under_its_own_name(self):
        self.write("a.png", RED)
        self.build(textured('tex("a.png")'))
        self.meshc("export", "out.meshpack", "-o", "to/b.obj")
        self.assertEqual(self.files("to", "*"), ["b-0.png", "b.mtl", "b.obj"])
