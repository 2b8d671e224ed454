"""What keeps textures from visible damage: the choice of format, colour under cut-outs, and normal maps."""

import numpy as np
from cli.test_blending import quads
from cli.test_textures import A8R8G8B8, DXT1, DXT5, X8R8G8B8, mips_of, saved, textured
from PIL import Image
from scipy.ndimage import map_coordinates
from support import MeshcTest, mqo, mqo_object

DIFFUSE, NORMAL, BUMP = range(3)


def painted(side):
    """Smooth colour with a fine grain, as a photograph has."""
    y, x = np.mgrid[:side, :side] / side
    grain = np.random.default_rng(1).normal(0, 4, (side, side, 1))
    return (np.dstack([120 + 80 * np.sin(9 * x), 60 + 120 * y, 90 + 50 * np.cos(7 * x * y)]) + grain).astype(np.uint8)


def confetti(side):
    return np.random.default_rng(2).integers(0, 256, (side, side, 3), np.uint8)


def to_normal_map(vectors):
    return np.rint((vectors / np.linalg.norm(vectors, axis=-1, keepdims=True) + 1) * 127.5).astype(np.uint8)


def vectors_of(mip):
    return np.array(mip)[..., :3] / 127.5 - 1


def bumps(side, slope):
    return to_normal_map(np.dstack([np.random.default_rng(4).uniform(-slope, slope, (side, side, 2)), np.ones((side, side))]))


class QualityTest(MeshcTest):
    def paint(self, texels):
        self.write("a.png", saved(Image.fromarray(texels)))


class FormatTest(QualityTest):
    def format_of(self, *objects, options=()):
        return self.build(mqo(*objects, materials=['"paint" tex("a.png")']), *options).textures[0].format

    def test_only_the_texels_that_the_model_uses_count(self):
        texels = painted(256)
        texels[:, 128:] = confetti(256)[:, 128:]
        self.paint(texels)
        self.assertEqual(self.format_of(quads((0, 0, 128, 256), side=256)), DXT1)
        self.assertEqual(self.format_of(quads((128, 0, 256, 256), side=256)), X8R8G8B8)
        self.assertEqual(self.format_of(quads((128, 0, 256, 256), side=256), options=("--texture-format", "dxt1")), DXT1)

    def test_texels_count_by_the_surface_that_they_cover(self):
        texels = painted(256)
        texels[:4, :4] = confetti(4)
        self.paint(texels)
        hull = quads((8, 8, 256, 256), side=256)
        for size, expected in ((0.01, DXT1), (0.5, X8R8G8B8)):
            corners = [(0, 0, 1), (0, size, 1), (size, size, 1), (size, 0, 1)]
            panel = mqo_object("panel", corners, [((0, 1, 2, 3), f"M(0) UV(0 0 0 {1 / 64} {1 / 64} {1 / 64} {1 / 64} 0)")])
            self.assertEqual(self.format_of(hull, panel), expected, size)

    def test_error_that_is_lost_in_fine_detail_shows_when_magnified(self):
        grain = np.random.default_rng(5).integers(-14, 15, (512, 512, 3))
        self.paint((128 + grain).astype(np.uint8))
        whole = quads((0, 0, 512, 512), side=512)
        self.assertEqual(self.format_of(whole), DXT1)
        self.assertEqual(self.format_of(quads((0, 0, 16, 16), side=512)), X8R8G8B8)
        self.assertEqual(self.format_of(whole, options=("--material", "*:filter=point")), X8R8G8B8)

    def test_palette_that_dxt_holds_exactly_is_compressed(self):
        self.paint(confetti(32).repeat(8, axis=0).repeat(8, axis=1))
        self.assertEqual(self.format_of(quads(*((x, 4.5, x, 4.5) for x in np.arange(4.5, 256, 8)), side=256)), DXT1)

    def test_palette_whose_sides_are_not_powers_of_two(self):
        for side in (9, 12, 150):
            self.paint(confetti(side))
            centers = np.arange(side) + 0.5
            model = mqo(quads(*((at, at, at, at) for at in centers), side=side), materials=['"paint" tex("a.png")'])
            stored = np.array(mips_of(self.build(model))[0], float)[..., :3]
            places = centers / side * len(stored) - 0.5
            filtered = np.transpose([map_coordinates(stored[..., channel], [places, places], order=1) for channel in range(3)])
            self.assertLessEqual(abs(filtered - confetti(side)[range(side), range(side)]).max(), 8, side)

    def test_point_filtered_image_is_enlarged_without_blur(self):
        self.paint(confetti(17))
        stored = np.array(mips_of(self.build(textured('tex("a.png")'), "--material", "*:filter=point"))[0])
        centers = ((np.arange(17) + 0.5) / 17 * 32).astype(int)
        self.assertEqual(stored[np.ix_(centers, centers)][..., :3].tolist(), confetti(17).tolist())


class RimTest(QualityTest):
    def test_filtering_meets_only_the_cut_outs_color_in_every_mip(self):
        y, x = np.mgrid[:256, :256]
        inside = (x - 20) ** 2 + (y - 130) ** 2 < 70**2  # It touches the left edge, so the right one is beside it too.
        self.paint(np.where(inside[..., None], (0, 200, 0, 255), (255, 255, 255, 0)).astype(np.uint8))
        for option, expected in (("auto", DXT5), ("32bit", A8R8G8B8)):
            pack = self.build(textured('tex("a.png")'), "--texture-format", option)
            self.assertEqual(pack.textures[0].format, expected)
            for mip in map(np.array, mips_of(pack)):
                near = sum(np.roll(mip[..., 3] > 8, (down, right), (0, 1)) for down in (-1, 0, 1) for right in (-1, 0, 1))
                self.assertLess(mip[near > 0][:, 0].max(initial=0), 16, (option, mip.shape))

    def test_material_that_ignores_alpha_keeps_the_colors_under_it(self):
        texels = np.dstack([confetti(8), np.eye(8, dtype=np.uint8) * 255])
        self.paint(texels)
        for override in ("*:blend=opaque", "*:cutoff=0"):
            stored = mips_of(self.build(textured('tex("a.png")'), "--material", override))[0]
            self.assertEqual(np.array(stored)[..., :3].tolist(), confetti(8).tolist(), override)


class NormalMapTest(QualityTest):
    def pack_of(self, texels, *options):
        self.paint(texels)
        return self.build(textured('bump("a.png")'), "--material", "*:normal-green=down", *options)

    def test_bump_image_is_a_normal_map_only_if_it_looks_like_one(self):
        self.assertEqual(self.pack_of(bumps(16, 0.5)).slots[0].role, NORMAL)
        self.assertRegex(self.messages, r'note: material "m0" has a normal map.*--layout tangent \[no-tangents\]')
        self.pack_of(bumps(16, 0.5), "--layout", "tangent")
        self.assertEqual(self.messages, "")
        self.assertEqual((self.pack_of(confetti(16)[..., 0]).slots[0].role, self.messages), (BUMP, ""))

    def test_mips_have_unit_length_and_alpha_is_only_data(self):
        gloss = np.tile(np.array([0, 250], np.uint8), (32, 16))
        pack = self.pack_of(np.dstack([bumps(32, 1.2), gloss]))
        mips = mips_of(pack)
        self.assertEqual((pack.materials[0].blend, pack.textures[0].flags), (0, 0))
        self.assertEqual(np.array(mips[0]).tolist(), np.dstack([bumps(32, 1.2), gloss]).tolist())
        mean = vectors_of(mips[0]).reshape(16, 2, 16, 2, 3).mean(axis=(1, 3))
        self.assertLess(abs(vectors_of(mips[1]) - mean / np.linalg.norm(mean, axis=-1, keepdims=True)).max(), 0.015)
        for mip in mips[1:]:
            self.assertLess(abs(np.linalg.norm(vectors_of(mip), axis=-1) - 1).max(), 0.015)
            self.assertEqual(set(np.array(mip)[..., 3].ravel()), {125})

    def test_dxt_is_used_only_where_it_bends_no_normal(self):
        self.assertEqual(self.pack_of(bumps(256, 0.1)).textures[0].format, X8R8G8B8)
        self.assertEqual(self.pack_of(bumps(256, 0)).textures[0].format, DXT1)

    def test_green_follows_the_way_that_v_grows(self):
        texels = bumps(8, 0.5)
        for green, options, is_flipped in (("down", (), False), ("up", (), True), ("down", ("--flip-v",), True), ("up", ("--flip-v",), False)):
            stored = np.array(mips_of(self.pack_of(texels, "--material", f"*:normal-green={green}", *options))[0])
            self.assertEqual(stored[..., 1].tolist(), (255 - texels[..., 1] if is_flipped else texels[..., 1]).tolist())

    def test_map_with_x_in_alpha_is_converted(self):
        plain = bumps(8, 0.5)
        self.paint(np.dstack([np.full((8, 8), 255), plain[..., 1], np.zeros((8, 8)), plain[..., 0]]).astype(np.uint8))
        pack = self.build(textured(""), "--material", "*:normal-map=a.png")
        self.assertEqual(pack.textures[0].format, X8R8G8B8)
        self.assertLessEqual(abs(np.array(mips_of(pack)[0], int)[..., :3] - plain).max(), 1)

    def test_replacement_for_a_bump_map_keeps_its_green_but_not_its_scale(self):
        self.paint(bumps(8, 0.5))
        self.write("a.mtl", "newmtl m\nmap_Bump -bm 0.1 a.png\n")
        model = "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
        stored = np.array(mips_of(self.build(model, "--material", "m:normal-map=a.png", name="a.obj"))[0])
        self.assertEqual(stored[..., 1].tolist(), (255 - bumps(8, 0.5)[..., 1]).tolist())

    def test_name_cannot_flip_green_and_says_so(self):
        self.pack_of(bumps(8, 0.5), "--material", "*:normal-green=up", "--textures", "names", "--layout", "tangent")
        self.assertIn("[normal-map-unchanged]", self.messages)
