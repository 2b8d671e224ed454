"""Bones, weights and morphs from an MQO's .mqx file."""

import numpy as np
import posing
from packfile import Semantic
from support import CORPUS, CUBE_FACES, CUBE_POINTS, MeshcTest, by_position, corners_of, cube, mqo, mqo_object, zipped

INCLUDE = 'IncludeXml "model.mqx"'
# A bone is (id, name, parent, place, {vertex id: per cent}). Without uids, a vertex's id is its number plus 1.
LOW, HIGH = (1, 2, 5, 6), (3, 4, 7, 8)
SPINE = [(7, "head", 3, (0, 1, 0.5), dict.fromkeys(HIGH, 60)), (3, "hip", 0, (0, -1, 0), dict.fromkeys(LOW, 100) | dict.fromkeys(HIGH, 40))]


def mqx(bones=(), morphs=(), early=False):
    """`morphs` are (base, target). `early` writes the bones as the first versions of Metasequoia 4 did."""
    lines = []
    for number, name, parent, (x, y, z), weights in bones:
        if early:
            lines += [f'<Bone id="{number}" name="{name}" rtX="{x}" rtY="{y}" rtZ="{z}" tpX="0" tpY="9" tpZ="0"><P id="{parent}"/>']
            lines += [f'<W oi="1" vi="{vertex}" w="{weight}"/>' for vertex, weight in weights.items()] + ["</Bone>"]
        else:
            lines += [f'<Bone id="{number}" name="{name}" parent="{parent}" pos="{x},{y},{z}"><W obj="1">']
            lines += [f'<V v="{vertex}" w="{weight}"/>' for vertex, weight in weights.items()] + ["</W></Bone>"]
    tag = "BoneSet" if early else "BoneSet2"
    targets = [f'<TargetList base="{base}"><Target name="{target}" param="0"/></TargetList>' for base, target in morphs]
    return "\n".join([
        '<?xml version="1.0" encoding="UTF-8"?>', "<MetasequoiaDocument>",
        f'<Plugin.56A31D20.71F282AB name="Bone"><{tag}>', *lines, f"</{tag}></Plugin.56A31D20.71F282AB>",
        '<Plugin.56A31D20.C452C6DB name="Morph"><MorphSet>', *targets, "</MorphSet></Plugin.56A31D20.C452C6DB>",
        "</MetasequoiaDocument>", "",
    ])  # fmt: skip


def body(fields="", **more):
    return cube("body", fields="uid 1;" + fields, **more)


class MqxTest(MeshcTest):
    def rigged(self, rig, *objects, options=()):
        self.write("model.mqx", rig)
        return self.build(mqo(INCLUDE, *(objects or [body()])), *options)

    def test_both_bone_formats_beside_the_model_or_in_its_archive(self):
        character = posing.from_pack(self.rigged(mqx(SPINE)))
        expected = (self.folder / "out.meshpack").read_bytes()
        named = {name: index for index, (name, _, _) in enumerate(character.nodes)}
        self.assertEqual(character.nodes[named["head"]][1], named["hip"])
        self.assert_near(list(character.frame(named["head"])[:3, 3]), (0, 1, 0.5))
        self.assert_near(list(character.shares("head")), list(0.6 * (character.points()[:, 1] > 0)))
        self.assertLess(posing.distance(character.points(), CUBE_POINTS), 1e-6)

        self.rigged(mqx(SPINE, early=True))
        self.assertEqual((self.folder / "out.meshpack").read_bytes(), expected)
        (self.folder / "model.mqx").unlink()
        self.build(zipped({"model.mqo": mqo(INCLUDE, body()), "model.mqx": mqx(SPINE)}), name="model.mqoz")
        self.assertEqual((self.folder / "out.meshpack").read_bytes(), expected)

    def test_weights_name_vertices_by_uid(self):
        uids = "\tvertexattr {\n\t\tuid {\n" + "".join(f"\t\t\t{uid}\n" for uid in range(18, 10, -1)) + "\t\t}\n\t}\n\tface"
        character = posing.from_pack(self.rigged(mqx([(1, "tip", 0, (0, 0, 0), {11: 100})]), body().replace("\tface", uids)))
        self.assertEqual({tuple(point) for point in character.points()[character.shares("tip") > 0]}, {CUBE_POINTS[7]})

    def test_identifiers_with_gaps_that_the_document_does_not_list(self):
        bones = [(1, "rest", 0, (0, 0, 0), dict.fromkeys((1, 2, 3, 4, 5, 6, 8), 100)), (2, "tip", 0, (0, 0, 0), {10: 100})]
        character = posing.from_pack(self.rigged(mqx(bones)))
        self.assertEqual({tuple(point) for point in character.points()[character.shares("tip") > 0]}, {CUBE_POINTS[7]})

    def test_the_four_largest_weights_are_kept_as_bytes_that_sum_to_255(self):
        bones = [(n, f"b{n}", 0, (n, 0, 0), dict.fromkeys(range(1, 9), weight)) for n, weight in enumerate((7, 30, 30, 3, 30, 7), 1)]
        pack = self.rigged(mqx(bones))
        self.assertRegex(self.messages, r'"body" .* 9 % .*\[weights-dropped\]')
        self.assertEqual({sum(round(255 * weight) for weight in weights) for weights in by_position(pack, Semantic.WEIGHTS).values()}, {255})
        character = posing.from_pack(pack)
        self.assert_near([character.shares(f"b{n}")[0] for n in range(1, 7)], [weight / 97 for weight in (7, 30, 30, 0, 30, 0)], 1 / 255)

    def test_mirrored_half_takes_the_opposite_bones(self):
        bones = [(1, "left", 0, (3, 0, 0), dict.fromkeys(LOW, 100)), (2, "right", 0, (-3, 0, 0), {}), (3, "neck", 0, (0, 2, 0), dict.fromkeys(HIGH, 100))]
        character = posing.from_pack(self.rigged(mqx(bones), body("mirror 1; mirror_axis 1", at=(3, 0, 0))))
        x, y, _ = character.points().T
        for name, expected in (("left", (x > 0) & (y < 0)), ("right", (x < 0) & (y < 0)), ("neck", y > 0)):
            self.assertEqual(list(character.shares(name)), list(expected), name)

    def test_patch_blends_weights_and_morphs_as_it_does_positions(self):
        tall = mqo_object("tall", [(x, 3 * y, z) for x, y, z in CUBE_POINTS], CUBE_FACES)
        character = posing.from_pack(self.rigged(mqx(SPINE, [("body", "tall")]), body("patch 3; segment 2"), tall))
        rest = character.points()
        self.assertGreater(len(rest), 20)
        self.assert_near(list(character.shares("head")), list(0.3 * (rest[:, 1] + 1)), 1 / 255)
        self.assertLess(np.abs(character.points(weights={0: 1}) - rest * (1, 3, 1)).max(), 1e-5)

    def test_morph_target_is_not_drawn_and_follows_a_mirror(self):
        pack = self.rigged(mqx(morphs=[("body", "far")]), body("mirror 1; mirror_axis 1", at=(2, 0, 0)), cube("far", at=(5, 1, 0)))
        self.assertEqual(([morph.name for morph in pack.morphs], len(corners_of(pack, Semantic.POSITION))), (["far"], 72))
        expected = [(side * (x + 5), y + 1, z) for x, y, z in CUBE_POINTS for side in (1, -1)]
        self.assertLess(posing.distance(posing.from_pack(pack).points(weights={0: 1}), expected), 1e-6)

    def test_bad_rigs(self):
        place, square = (0, 0, 0), mqo_object("flat", CUBE_POINTS[:4], CUBE_FACES[:1])
        for rig, cause in (
            (mqx([(1, "a", 2, place, {}), (2, "b", 1, place, {})]), 'bone "a" is its own ancestor'),
            (mqx([(1, "a", 0, place, {9: 100})]), 'bone "a" has a weight for vertex 9, which object "body" lacks'),
            (mqx(morphs=[("body", "flat")]), 'morph "flat" has 4 vertices, but its base "body" has 8'),
            (mqx([(1, "a", 0, place, {}), (1, "b", 0, place, {})]), "two bones have the id 1"),
            (mqx([(1, "a", 0, ("nan", 0, 0), {})]), "not three finite numbers"),
            (mqx(SPINE)[:200], "the XML is damaged"),
        ):
            self.write("model.mqx", rig)
            self.assertRegex(self.refused(mqo(INCLUDE, body(), square)), rf"model.mqx.*{cause}.*\[bad-rig\]")

    def test_missing_file_is_a_warning(self):
        self.assertEqual(len(self.build(mqo(INCLUDE, body())).parts), 1)
        self.assertRegex(self.messages, r"warning: .*model.mqx.*\[missing-mqx\]")

    def test_joints_and_weights_are_those_of_metasequoias_own_export(self):
        folder = CORPUS / "pairs/bone2"
        if not folder.exists():
            self.skipTest("the corpus is absent")
        ours, theirs = posing.from_pack(self.build(folder / "bone2.mqoz")), posing.from_gltf(folder / "bone2.glb")
        scale = np.ptp(ours.points()) / np.ptp(theirs.points())  # The export is in other units.
        distances, nearest = posing.cKDTree(scale * theirs.points()).query(ours.points())
        self.assertLess(distances.max(), 1e-3)
        bones = {node for mesh in theirs.meshes for node, _, _ in mesh.joints}
        self.assertGreater(len(bones), 1)
        named = {name: index for index, (name, _, _) in enumerate(ours.nodes)}
        for bone in bones:
            name, parent, _ = theirs.nodes[bone]
            self.assert_near(list(ours.frame(named[name])[:3, 3]), list(scale * theirs.frame(bone)[:3, 3]), 1e-3)
            self.assertEqual(ours.nodes[named[name]][1], None if parent is None else named[theirs.nodes[parent][0]])
            self.assert_near(ours.shares(name).tolist(), theirs.shares(name)[nearest].tolist(), 1 / 255)
