"""FBX meshes: which of them are drawn, at which level, and what their layers give each corner."""

import numpy as np
from fbx_case import FbxTest, corner_values, drawn_names, parts_of, points_of
from fbx_writer import WEDGE_POINTS, Scene, T, array, layer
from packfile import NONE, Semantic
from support import area_vector, triangles_of

# Two squares that meet at a right angle along the edge from point 1 to point 2. They face +Z and +X.
FOLD_POINTS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (1, 0, -1), (1, 1, -1)]
FOLD_FACES = [(0, 1, 2, 3), (1, 4, 5, 2)]
FOLD = dict(points=FOLD_POINTS, faces=FOLD_FACES)
FOLD_CORNERS = [(face, point) for face, points in enumerate(FOLD_FACES) for point in points]
# For each mapping, the entry of each corner.
ENTRIES = {
    "ByPolygonVertex": list(range(8)),
    "ByVertice": [point for _, point in FOLD_CORNERS],
    "ByVertex": [point for _, point in FOLD_CORNERS],
    "ByPolygon": [face for face, _ in FOLD_CORNERS],
    "AllSame": [0] * 8,
}


def rounded(pairs, digits=2):
    return {(position, tuple(round(number, digits) + 0.0 for number in value)) for position, value in pairs}


class VisibilityTest(FbxTest):
    def test_hidden_models(self):
        scene = Scene()
        hidden = scene.mesh("hidden", dict(Visibility=0.0))
        scene.mesh("grandchild", {}, scene.mesh("child", dict(Visibility=1.0), hidden))
        scene.mesh("shown under independent", {}, scene.mesh("shown independent", {"Visibility Inheritance": 0}, hidden))
        scene.mesh("shown faintly", dict(Visibility=0.25))
        scene.mesh("shown under a null", {}, scene.model("null", dict(Show=0)))
        for name, is_shown in (("shown by layer", 1), ("hidden by layer", 0)):
            display_layer = scene.add("CollectionExclusive", name, "DisplayLayer", dict(Show=is_shown))
            scene.connect(scene.mesh(name), display_layer)
        names = sorted(model.name for model in scene.objects if model.geometry)
        for pack in self.each_version(scene):
            self.assertEqual(drawn_names(pack), [name for name in names if name.startswith("shown")])
        self.assertEqual(drawn_names(self.compile(scene, "--include-hidden")), names)

    def test_lod_groups_are_levels_in_the_order_of_their_connections(self):
        scene = Scene()
        tree, rock = (scene.model(name, subtype="LodGroup") for name in ("tree", "rock"))
        far = scene.mesh("far", dict(Visibility=0.0), parent=None, faces=[(1, 2, 3)])
        near = scene.model("near", parent=tree)
        scene.mesh("trunk", parent=near)
        scene.mesh("leaves", {T: (0, 2, 0)}, near)
        scene.mesh("helper", dict(Visibility=0.0), near)
        scene.mesh("middle", dict(Visibility=0.0), tree)
        scene.connect(far, tree)
        scene.mesh("boulder", parent=rock)
        scene.mesh("pebble", parent=rock, faces=[(0, 2, 1), (1, 2, 3)])
        scene.mesh("ground")
        for pack in self.each_version(scene):
            levels = [drawn_names(pack, level) for level in range(len(pack.levels))]
            self.assertEqual(levels, [["boulder", "ground", "leaves", "trunk"], ["ground", "middle", "pebble"], ["far", "ground", "pebble"]])

    def test_hidden_lod_group_draws_nothing(self):
        scene = Scene()
        group = scene.model("group", dict(Visibility=0.0), subtype="LodGroup")
        scene.mesh("near", parent=group)
        scene.mesh("far", parent=group)
        scene.mesh("ground")
        pack = self.compile(scene)
        self.assertEqual([drawn_names(pack, level) for level in range(len(pack.levels))], [["ground"]])


class InstanceTest(FbxTest):
    def test_each_instance_has_its_own_materials_and_geometric_transform(self):
        scene = Scene()
        red, green = (scene.material(name, dict(DiffuseColor=color)) for name, color in (("red", (1, 0, 0)), ("green", (0, 1, 0))))
        first = scene.mesh("first", layers=[layer("Material", "ByPolygon", [0, 0, 0, 1])], materials=[red, green])
        scene.mesh("swapped", dict(GeometricTranslation=(5, 0, 0)), like=first, materials=[green, red])
        scene.mesh("one", like=first, materials=[green])
        expected = dict(first=dict(red=3, green=1), swapped=dict(green=3, red=1), one=dict(green=4))
        for pack in self.each_version(scene):
            for name, counts in expected.items():
                self.assertEqual({pack.materials[part.material].name: part.primitive_count for part in parts_of(pack, name)}, counts)
            self.assert_same_points(points_of(pack, "swapped"), np.add(WEDGE_POINTS, (5, 0, 0)))

    def test_instances_that_look_alike_share_their_vertices(self):
        scene = Scene()
        first = scene.mesh("first")
        for number in range(1, 4):
            scene.mesh(str(number), {T: (number, 0, 0)}, like=first)
        for pack in self.each_version(scene):
            self.assertEqual(len({(part.start_index, part.base_vertex, part.index_buffer) for part in pack.parts}), 1)
            self.assertGreaterEqual(sum(part.matrix != NONE for part in pack.parts), 3)
            self.assert_same_points(points_of(pack, "3"), np.add(WEDGE_POINTS, (3, 0, 0)))


class LayerTest(FbxTest):
    LAYOUT = ("--layout", "position:float3 normal:float3 color:float4 texcoord0:float2 texcoord1:float2")

    def values(self, pack, name, semantic, set_index=0):
        (part,) = parts_of(pack, name)
        return rounded(corner_values(pack, part, semantic, set_index))

    def test_every_mapping_directly_and_through_indices(self):
        tables = dict(
            UV=[(entry / 8, entry / 4) for entry in range(8)],
            Color=[(entry / 8, 0.5, 0.25, 1) for entry in range(8)],
            Normal=[(3, entry, 4) for entry in range(8)],
        )
        scene, entries = Scene(), {}
        for mapping, used in ENTRIES.items():
            count = max(used) + 1
            scene.mesh(f"{mapping} direct", layers=[layer(kind, mapping, rows[:count]) for kind, rows in tables.items()], **FOLD)
            scene.mesh(f"{mapping} indexed", layers=[layer(kind, mapping, rows, range(7, 7 - count, -1)) for kind, rows in tables.items()], **FOLD)
            entries |= {f"{mapping} direct": used, f"{mapping} indexed": [7 - entry for entry in used]}
        scene.mesh("no indices", layers=[layer(kind, "ByPolygonVertex", rows, reference="IndexToDirect") for kind, rows in tables.items()], **FOLD)
        scene.mesh("mislabelled", layers=[layer(kind, "ByPolygon", rows) for kind, rows in tables.items()], **FOLD)
        entries |= {"no indices": range(8), "mislabelled": range(8)}

        stored = {
            Semantic.UV: [(u, 1 - v) for u, v in tables["UV"]],
            Semantic.COLOR: tables["Color"],
            Semantic.NORMAL: [np.divide((x, y, -z), np.linalg.norm((x, y, z))) for x, y, z in tables["Normal"]],
        }
        for pack in self.each_version(scene, *self.LAYOUT):
            for name, used in entries.items():
                for semantic, rows in stored.items():
                    expected = rounded((FOLD_POINTS[point], rows[entry]) for (_, point), entry in zip(FOLD_CORNERS, used))
                    self.assertEqual(self.values(pack, name, semantic), expected, (name, semantic))

    def test_sets_are_in_the_order_of_their_numbers(self):
        scene = Scene()
        scene.mesh("fold", layers=[layer("UV", "AllSame", [(number, 1)], number=number) for number in (5, 2)], **FOLD)
        for pack in self.each_version(scene, *self.LAYOUT):
            self.assertEqual([{uv for _, uv in self.values(pack, "fold", Semantic.UV, number)} for number in (0, 1)], [{(2, 0)}, {(5, 0)}])

    def test_white_colours_and_unmapped_layers_are_dropped(self):
        files = {}
        for label, mapping, color in (("white", "AllSame", (1, 1, 1, 1)), ("unmapped", "NoMappingInformation", (1, 0, 0, 1)), ("red", "AllSame", (1, 0, 0, 1))):
            scene = Scene()
            scene.mesh("fold", layers=[layer("Color", mapping, [color])], **FOLD)
            files[label] = scene.binary()
        packs = {label: result.pack for label, result in self.compile_all(files).items()}
        self.assertEqual([label for label, pack in packs.items() if pack.values(pack.models[0], pack.parts[0], Semantic.COLOR)], ["red"])

    def test_missing_entries_keep_the_faces(self):
        scene = Scene()
        scene.mesh("short", layers=[layer("UV", "ByPolygonVertex", [(0.5, 0.5)] * 4)], **FOLD)
        scene.mesh("wild", layers=[layer("UV", "ByPolygonVertex", [(0.5, 0.5)], [0, 0, 0, 0, 99, -1, 0, 0])], **FOLD)
        scene.mesh("normals", layers=[layer("Normal", "ByPolygonVertex", [(0, 0, 1)] * 4)], **FOLD)
        pack = self.compile(scene, *self.LAYOUT)
        self.assertEqual(pack.levels[0].triangle_count, 12)
        for name in ("short", "wild"):
            self.assertRegex(self.messages, rf'warning: .*"{name}".*\[fbx-layer\]')
            self.assertLessEqual({(point, (0.5, 0.5)) for point in FOLD_POINTS[:4]}, self.values(pack, name, Semantic.UV))
        self.assert_near([np.linalg.norm(normal) for _, normal in self.values(pack, "normals", Semantic.NORMAL)][:6], [1] * 6, 0.02)

    def test_material_numbers(self):
        scene = Scene()
        materials = [scene.material(str(number), dict(DiffuseColor=(number, 0, 0))) for number in range(2)]
        cases = dict(
            same=([layer("Material", "AllSame", [1])], {"1": 4}),
            each=([layer("Material", "ByPolygon", [1, 0])], {"0": 2, "1": 2}),
            bad=([layer("Material", "ByPolygon", [-1, 7])], {"0": 4}),
            absent=([], {"0": 4}),
        )
        for name, (layers, _) in cases.items():
            scene.mesh(name, layers=layers, materials=materials, **FOLD)
        for pack in self.each_version(scene):
            for name, (_, counts) in cases.items():
                self.assertEqual({pack.materials[part.material].name: part.primitive_count for part in parts_of(pack, name)}, counts)

    def test_smoothing_groups_and_hard_edges(self):
        # The second list names the shared edge by its corner in the other face.
        edges, other_edges = array("Edges", "i", [0, 1, 2, 3, 4, 5, 6]), array("Edges", "i", [7, 0, 2, 3, 4, 5, 6])
        cases = {
            "smooth in one group": [layer("Smoothing", "ByPolygon", [2, 2])],
            "smooth by a shared bit": [layer("Smoothing", "ByPolygon", [3, 6])],
            "smooth by the top bit": [layer("Smoothing", "ByPolygon", [-(2**31), 1 - 2**31])],
            "hard between groups": [layer("Smoothing", "ByPolygon", [1, 2])],
            "hard in no group": [layer("Smoothing", "ByPolygon", [0, 0])],
            "smooth edge": [edges, layer("Smoothing", "ByEdge", [0, 1, 0, 0, 0, 0, 0])],
            "hard edge": [edges, layer("Smoothing", "ByEdge", [1, 0, 1, 1, 1, 1, 1])],
            "smooth edge of the other face": [other_edges, layer("Smoothing", "ByEdge", [1, 0, 0, 0, 0, 0, 0])],
            "hard edge of the other face": [other_edges, layer("Smoothing", "ByEdge", [0, 1, 1, 1, 1, 1, 1])],
            "hard by stored normals": [layer("Smoothing", "ByPolygon", [1, 1]), layer("Normal", "ByPolygon", [(0, 0, 1), (1, 0, 0)])],
        }
        scene = Scene()
        for name, layers in cases.items():
            scene.mesh(name, layers=layers, **FOLD)
        for pack in self.each_version(scene):
            for name in cases:
                normals = {normal for position, normal in self.values(pack, name, Semantic.NORMAL) if position in FOLD_POINTS[1:3]}
                self.assertEqual(normals, {(0.71, 0, -0.71)} if name.startswith("smooth") else {(0, 0, -1), (1, 0, 0)}, name)

    def test_concave_and_degenerate_polygons(self):
        scene = Scene()
        arrow = [(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0), (99, 99, 99)]
        scene.mesh("arrow", points=arrow, faces=[(0,), (0, 1), (0, 1, 2, 3)], layers=[layer("UV", "ByPolygon", [(1, 1), (2, 1), (3, 1)])])
        scene.mesh("empty", points=[], faces=[])
        pack = self.compile(scene, "--layout", "position:float3 texcoord:float2")
        self.assert_near([area_vector(triangle) for triangle in triangles_of(pack)], [(0, 0, -2)] * 2)
        self.assertEqual({uv for _, uv in self.values(pack, "arrow", Semantic.UV)}, {(3, 0)})
        self.assert_near(pack.models[0].bounds.max, (4, 3, 0))
