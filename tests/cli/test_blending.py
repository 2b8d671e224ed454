"""Classing each triangle as opaque, masked or blended, and splitting materials by class."""

import json
import random
from collections import Counter

import numpy as np
import packfile
from cli.test_textures import BLENDED, MASKED, OPAQUE, mips_of, saved
from PIL import Image, ImageDraw, ImageFilter
from support import MeshcTest, ball, mqo, mqo_object

SIDE = 64
HULL, GLASS, GRILLE = (32, 32, 64, 64), (0, 0, 32, 32), (32, 0, 64, 32)  # Left, top, right and bottom, in texels.


def atlas(side=SIDE):
    """The top left quarter is glass, the top right has bars with clear gaps, and the bottom half is opaque."""
    texels = np.full((side, side, 4), (90, 120, 60, 255), np.uint8)
    half = side // 2
    texels[:half, :half, 3] = 100
    texels[:half, half:, 3] = np.where(np.arange(half) // 2 % 4 == 1, 255, 0)
    return texels


def quads(*faces, name="quads", side=SIDE):
    """Unit squares in a row. Each is a rectangle of texels, or that and more attributes."""
    points, listed = [], []
    for number, face in enumerate(faces):
        (left, top, right, bottom), more = face if len(face) == 2 else (face, "M(0)")
        uvs = " ".join(str(value / side) for value in (left, bottom, left, top, right, top, right, bottom))
        points += [(2 * number + x, y, 0) for x, y in ((0, 0), (0, 1), (1, 1), (1, 0))]
        listed.append((range(4 * number, 4 * number + 4), f"{more} UV({uvs})"))
    return mqo_object(name, points, listed)


def classes_of(pack, level=0):
    counts = Counter()
    for part in pack.level_parts(pack.models[0], level):
        counts[pack.materials[part.material].blend] += len(pack.triangles(part))
    return dict(counts)


class AtlasTest(MeshcTest):
    def setUp(self):
        super().setUp()
        self.paint(atlas())

    def paint(self, texels):
        self.write("a.png", saved(Image.fromarray(texels)))

    def classes(self, *faces, fields=""):
        return classes_of(self.build(mqo(quads(*faces), materials=[f'"paint" tex("a.png") {fields}'])))

    def gltf(self, faces, wrap=10497, **material):
        """The same model as a glTF file, with these members in its material."""
        self.build(mqo(quads(*faces), materials=['"paint" tex("a.png")']), "--material", "*:blend=blended")
        self.meshc("export", "out.meshpack", "-o", "a.glb")
        glb = (self.folder / "a.glb").read_bytes()
        size = int.from_bytes(glb[12:16], "little")
        document = json.loads(glb[20 : 20 + size])
        self.write("a.bin", glb[28 + size :])
        document["buffers"][0]["uri"] = "a.bin"
        document["samplers"] = [{"wrapS": wrap, "wrapT": wrap}]
        document["materials"][0] |= material
        return self.build(json.dumps(document), name="a.gltf")


class ClassTest(AtlasTest):
    def test_each_triangle_takes_the_class_of_its_texels(self):
        self.assertEqual(self.classes(HULL, GLASS, HULL, GRILLE, HULL), {OPAQUE: 6, MASKED: 2, BLENDED: 2})
        for face, expected in ((HULL, OPAQUE), (GRILLE, MASKED), (GLASS, BLENDED)):
            self.assertEqual(self.classes(face), {expected: 2})

    def test_uvs_that_stray_a_little_into_glass_leave_a_panel_opaque(self):
        self.assertEqual(self.classes((0, 31.2, 24, 64)), {OPAQUE: 2})
        self.assertIn(BLENDED, self.classes((0, 28, 24, 64)))

    def test_small_pane_or_hole_inside_a_large_triangle_is_found(self):
        for alpha, size, expected in ((100, 5, BLENDED), (0, 1, MASKED)):
            texels = np.full((256, 256, 4), 255, np.uint8)
            texels[31 : 31 + size, 57 : 57 + size, 3] = alpha
            self.paint(texels)
            self.assertEqual(self.classes((0, 0, SIDE, SIDE)), {OPAQUE: 1, expected: 1})

    def test_face_on_one_texel_or_one_line(self):
        for face, expected in (
            ((5.5, 5.5, 5.5, 5.5), BLENDED), ((5, 32, 6, 33), OPAQUE), ((5, 31, 6, 32), BLENDED), ((40.5, 3.5, 40.5, 3.5), MASKED),
            ((0, 40, 64, 40), OPAQUE), ((5.5, 0, 5.5, 64), BLENDED), ((0, 0, 0, 0), BLENDED),
        ):  # fmt: skip
            self.assertEqual(self.classes(face), {expected: 2}, face)

    def test_soft_edges_of_a_cut_out_are_masked_beside_glass(self):
        texels = atlas()
        texels[:32, 32:, 3] = np.tile([0, 0, 0, 0, 60, 190, 255, 255, 255, 255, 190, 60, 0, 0, 0, 0], 2)
        self.paint(texels)
        self.assertEqual(self.classes(GRILLE, GLASS), {MASKED: 2, BLENDED: 2})

    def test_specks_of_translucency_in_a_cut_out_are_noise_but_a_patch_is_a_pane(self):
        texels = np.full((256, 256, 4), 255, np.uint8)
        texels[:, :40, 3] = 0
        texels[5::16, 50::16, 3] = 200
        self.paint(texels)
        self.assertEqual(self.classes((0, 0, SIDE, SIDE)), {MASKED: 2})
        texels[30:35, 70:75, 3] = 100
        self.paint(texels)
        self.assertEqual(self.classes((0, 0, SIDE, SIDE)), {MASKED: 1, BLENDED: 1})

    def test_overlapping_leaves_with_soft_edges_are_masked(self):
        for seed, blur in enumerate((0, 0.5, 0.5, 0.7, 0.9)):
            chance, leaves = random.Random(seed), Image.new("L", (1024, 1024))
            for _ in range(60):
                x, y = chance.randrange(1024), chance.randrange(1024)
                ImageDraw.Draw(leaves).ellipse((x, y, x + chance.randrange(60, 200), y + chance.randrange(40, 90)), 255)
            alpha = np.array(leaves.resize((512, 512), Image.BOX).filter(ImageFilter.GaussianBlur(blur)))
            self.paint(np.dstack([np.full((512, 512, 3), 80, np.uint8), alpha]))
            cells = [(x, y, x + 16, y + 16) for x in range(0, SIDE, 16) for y in range(0, SIDE, 16)]
            self.assertNotIn(BLENDED, self.classes((0, 0, SIDE, SIDE), *cells), seed)

    def test_small_window_on_a_mostly_clear_sheet_is_blended(self):
        texels = np.zeros((SIDE, SIDE, 4), np.uint8)
        texels[32:] = texels[4:10, 4:10] = 255
        texels[5:9, 5:9, 3] = texels[4:7, 20:23, 3] = 100
        self.paint(texels)
        self.assertEqual(self.classes((4, 4, 10, 10), (20, 4, 23, 7), HULL), {BLENDED: 4, OPAQUE: 2})

    def test_noise_in_nearly_opaque_alpha_needs_no_blending(self):
        texels = atlas()
        texels[..., 3] = np.random.default_rng(9).integers(240, 256, (SIDE, SIDE))
        self.paint(texels)
        self.assertNotIn(BLENDED, self.classes((0, 0, SIDE, SIDE)))

    def test_faint_wires_are_blended(self):
        texels = np.zeros((SIDE, SIDE, 4), np.uint8)
        texels[32:] = 255
        texels[2:30:6, :, 3] = 90
        self.paint(texels)
        self.assertEqual(self.classes((0, 0, SIDE, 30), HULL), {BLENDED: 2, OPAQUE: 2})

    def test_vertex_colors_and_the_material_count_too(self):
        solid, faint = 0xFFFFFFFF, 0x80FFFFFF
        faces = [(HULL, f"M(0) COL({solid} {solid} {solid} {solid})"), (HULL, f"M(0) COL({faint} {faint} {solid} {faint})")]
        self.assertEqual(self.classes(*faces, fields="vcol(1)"), {OPAQUE: 2, BLENDED: 2})
        self.assertEqual(self.classes(*faces, fields="vcol(0)"), {OPAQUE: 4})
        self.assertEqual(self.classes(HULL, GRILLE, fields="col(1 1 1 0.5)"), {BLENDED: 4})

    def test_declared_class_applies_to_the_triangles_that_are_not_opaque(self):
        for mode, expected in (("BLEND", {OPAQUE: 2, BLENDED: 4}), ("MASK", {OPAQUE: 2, MASKED: 4}), ("OPAQUE", {OPAQUE: 6})):
            self.assertEqual(classes_of(self.gltf([HULL, GLASS, GRILLE], alphaMode=mode)), expected)

    def test_wrap_modes(self):
        """Past the bottom right corner lies glass if the image repeats, and hull if it is mirrored or clamped."""
        repeat, mirror, clamp = 10497, 33648, 33071
        for face, by_wrap in (
            ((66, 66, 90, 90), {repeat: BLENDED, mirror: OPAQUE, clamp: OPAQUE}),
            ((-30, -30, -2, -2), {repeat: OPAQUE, mirror: BLENDED, clamp: BLENDED}),
            ((100, 100, 126, 126), {repeat: OPAQUE, mirror: BLENDED, clamp: OPAQUE}),
            ((-6e4, 34, 6e4, 62), {repeat: OPAQUE, mirror: OPAQUE, clamp: OPAQUE}),
            ((2, 34, 30, 6e7), {repeat: BLENDED, mirror: BLENDED, clamp: OPAQUE}),
        ):
            for wrap, expected in by_wrap.items():
                self.assertEqual(classes_of(self.gltf([face], wrap)), {expected: 2}, (face, wrap))

    def test_random_triangles_agree_with_a_count_of_their_texels(self):
        chance = random.Random(7)
        texels = np.full((50, 70, 4), 255, np.uint8)
        for _ in range(6):
            texels[chance.randrange(50), chance.randrange(70), 3] = 0
        self.paint(texels)
        holes = np.argwhere(np.tile(texels[..., 3], (3, 3)) == 0)[:, ::-1] + 0.5 - (70, 50)

        points, faces, expected = [], [], set()
        while len(faces) < 300:
            center = np.array([chance.uniform(-30, 100), chance.uniform(-20, 70)])
            corners = center + [(chance.uniform(-25, 25), chance.uniform(-25, 25)) for _ in range(3)]
            edges = np.roll(corners, -1, axis=0) - corners
            sides = np.array([(edge[0] * (holes - at)[:, 1] - edge[1] * (holes - at)[:, 0]) for edge, at in zip(edges, corners)])
            if abs(sides[:, 0].sum()) < 200:  # Twice the area.
                continue
            number = len(faces)
            points += [(number, 0, 0), (number, 1, 0), (number + 0.5, 0, 0)]
            faces.append((range(3 * number, 3 * number + 3), f"M(0) UV({' '.join(map(str, (corners / (70, 50)).ravel()))})"))
            if ((sides > 0).all(axis=0) | (sides < 0).all(axis=0)).any():
                expected.add(number)
        pack = self.build(mqo(mqo_object("many", points, faces), materials=['"paint" tex("a.png")']))
        (masked,) = [part for part in pack.parts if pack.materials[part.material].blend == MASKED]
        self.assertEqual({int(triangle[0][0]) for triangle in pack.triangle_positions(pack.models[0], masked)}, expected)
        self.assertGreater(len(expected), 30)

    def test_mips_keep_the_coverage_of_cut_outs_and_the_alpha_of_glass(self):
        texels = atlas(128)
        texels[:64, 64:, 3] = np.where(np.random.default_rng(3).random((64, 64)) < 0.25, 255, 0)
        texels[64:, :, 3] = 100
        self.paint(texels)
        for mip in mips_of(self.build(mqo(quads(GLASS, GRILLE), materials=['"paint" tex("a.png")'])))[2:4]:
            alpha, half = np.array(mip)[..., 3], mip.width // 2
            self.assertAlmostEqual((alpha[:half, half:] >= 128).mean(), 0.25, delta=0.07)
            self.assertEqual(set(alpha[:, :half].ravel()), {100})


class SplitTest(AtlasTest):
    MATERIALS = ['"unused"', '"paint" tex("a.png") col(1 0.5 0 1)', '"plain"']
    MODEL = mqo(quads((GLASS, "M(1)"), (HULL, "M(1)"), (HULL, "M(2)"), (GRILLE, "M(1)")), materials=MATERIALS)

    def test_copies_follow_the_sources_materials_and_record_their_number(self):
        whole = (packfile.NONE, packfile.NONE)
        for options, names, first in (((), ["paint", "plain"], 0), (("--keep-materials",), ["unused", "paint", "plain"], 1)):
            pack = self.build(self.MODEL, *options)
            self.assertEqual([material.name for material in pack.materials], [*names, "paint", "paint"])
            self.assertEqual([tuple(split) for split in pack.splits], [whole] * first + [(1, first), whole, (1, first), (1, first)])
            split = [material for material in pack.materials if material.name == "paint"]
            self.assertEqual([(each.blend, each.alpha_reference) for each in split], [(OPAQUE, 0), (MASKED, 128), (BLENDED, 0)])
            self.assertEqual({each.diffuse for each in split}, {split[0].diffuse})
            self.assertEqual((len(pack.textures), len(pack.slots), pack.minor_version), (1, 3, 1))
            self.assertEqual([pack.materials[part.material].blend for part in pack.parts], [OPAQUE, OPAQUE, MASKED, BLENDED])

    def test_pack_with_no_split_is_version_1_0(self):
        pack = self.build(mqo(quads(GLASS), materials=['"paint" tex("a.png")']))
        self.assertEqual((pack.minor_version, pack.splits, pack.samplers), (0, [], []))

    def test_each_model_of_a_bundle_has_its_own_copies(self):
        for name in "ab":
            self.write(f"{name}.mqo", self.MODEL)
        self.meshc("build", "a.mqo", "b.mqo", "--bundle", "-o", "all.meshpack")
        pack = packfile.read(self.folder / "all.meshpack")
        firsts = [{pack.splits[part.material].first for part in pack.level_parts(model)} - {packfile.NONE} for model in pack.models]
        self.assertEqual((firsts, len(pack.textures)), ([{0}, {4}], 1))

    def test_every_level_keeps_the_hull_opaque_and_the_window_blended(self):
        texels = np.full((256, 256, 4), 255, np.uint8)
        texels[96:160, 64:128, 3] = 100
        self.paint(texels)
        model = mqo(ball(16), materials=['"paint" tex("a.png")'])
        for kind in ("index", "vertex", "rebuilt"):
            pack = self.build(model, "--lod", "0.5,0.2,0.1", "--lod-kind", kind)
            for level in range(4):
                glass = Counter()
                area = Counter()
                for part in pack.level_parts(pack.models[0], level):
                    blend = pack.materials[part.material].blend
                    for uvs in np.array(pack.triangle_values(pack.models[0], part, packfile.Semantic.UV)):
                        size = abs(np.linalg.det(uvs[1:] - uvs[0]))
                        column, row = (uvs.mean(axis=0) * 256).astype(int) % 256
                        area[blend] += size
                        glass[blend] += size * (texels[row, column, 3] < 255)
                self.assertEqual(glass[OPAQUE], 0, (kind, level))
                self.assertAlmostEqual(area[BLENDED] / 2, 1 / 16, delta=0.015, msg=(kind, level))

    def test_masked_triangles_do_not_hinder_simplification(self):
        texels = np.full((SIDE, SIDE, 4), 255, np.uint8)
        texels[..., 3] = np.where(np.random.default_rng(8).random((SIDE, SIDE)) < 0.1, 0, 255)
        self.paint(texels)
        model = mqo(ball(12), materials=['"paint" tex("a.png")'])
        split, whole = (self.build(model, "--lod", "0.3,0.1", "--material", f"*:blend={blend}") for blend in ("auto", "masked"))
        self.assertEqual(set(classes_of(split)), {OPAQUE, MASKED})
        self.assertEqual([level.error for level in split.levels], [level.error for level in whole.levels])

    def test_authored_level_that_moves_a_face_onto_glass(self):
        self.write("far.mqo", mqo(quads(HULL, GLASS), materials=['"paint" tex("a.png")']))
        pack = self.build(mqo(quads(HULL, HULL), materials=['"paint" tex("a.png")']), "--lod-model", "far.mqo")
        self.assertEqual(classes_of(pack, 1), {OPAQUE: 2, BLENDED: 2})
