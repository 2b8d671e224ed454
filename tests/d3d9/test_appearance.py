"""What an instance changes, and fog and back faces, for static, instanced, geomorphed and skinned models alike."""

import math
from types import SimpleNamespace

from d3d9.scene_script import (
    AMBIENT, CULL_BACK, CULL_FRONT, CULL_NONE, EVERY_MATERIAL, EYE, PERSPECTIVE, POINT, SIZE, SUN, EveryWayTest, Light, float_state,
    light_terms, mixed, panel, placed, product, times,
)  # fmt: skip
from d3d9.view import BACKGROUND, FRONT, add, dot, unit
from packfile import NONE
from PIL import Image
from support import cube, mqo

BEHIND = tuple(channel / 255 for channel in BACKGROUND)
TEXEL = (1, 0.6, 0.4)
TURNED = placed(scale=(-1, 1, -1))  # Half a turn about Y, which shows the panel's back.
FOGENABLE, FOGCOLOR, FOGSTART, FOGEND, FOGDENSITY, RANGEFOGENABLE, FOGVERTEXMODE = 28, 34, 36, 37, 38, 48, 140
FOGTABLEMODE = 35
FOG_EXP, FOG_EXP2, FOG_LINEAR = 1, 2, 3


def matte(color=(0.5, 0.6, 0.2, 1), image=None, **more):
    def material():
        texture = dict(baseColorTexture=dict(index=0, image=image)) if image else {}
        return dict(pbrMetallicRoughness=dict(baseColorFactor=color, metallicFactor=0, **texture), **more)

    return material


def shaded(material, normal=FRONT, texel=(1, 1, 1), **more):
    diffuse, ambient, specular = light_terms(material, normal, **more)
    lit = [min(channel, 1) for channel in add(add(diffuse, ambient), material.emissive)]
    return add(times(lit, texel), specular)


def colors(diffuse, emissive=(0, 0, 0, 0), specular=(0, 0, 0, 0), power=0):
    return SimpleNamespace(diffuse=diffuse, ambient=diffuse, specular=specular, emissive=emissive, power=power)


def numbers_of(material):
    return list(vars(material).values())


def shadow_matrix(light, plane):
    """D3DXMatrixShadow's documented formula."""
    return [[dot(plane, light) * (row == column) - plane[row] * light[column] for column in range(4)] for row in range(4)]


class AppearanceTest(EveryWayTest):
    def setUp(self):
        super().setUp()
        Image.new("RGB", (4, 4), tuple(round(255 * channel) for channel in TEXEL)).save(self.folder / "plain.png")
        holed = Image.new("RGBA", (64, 64), (255, 153, 102, 255))
        holed.paste((0, 0, 0, 0), (0, 0, 32, 64))
        holed.save(self.folder / "holed.png")

    def test_tint_multiplies_the_lit_colour_and_its_alpha_fades(self):
        material = self.add_panels(matte(image="plain.png", emissiveFactor=(0.9, 0, 0)))  # Its red is past 1.
        tinted, faded = self.every_way(tint=(0.5, 1, 0.25, 1)), self.every_way(tint=(1, 0.5, 1, 0.4))
        brightened, gone = self.every_way(tint=(1, 1, 2, 1)), self.every_way(tint=(1, 1, 1, 0))
        self.caps(0, 0)
        tinted += self.every_way("without shaders", tint=(0.5, 1, 0.25, 1))[:3]
        self.play()
        own = shaded(material, texel=TEXEL)
        self.assert_all_show(tinted, times(own, (0.5, 1, 0.25)))
        self.assert_all_show(faded, mixed(BEHIND, times(own, (1, 0.5, 1)), 0.4))
        self.assert_all_show(brightened, times(own, (1, 1, 2)))
        self.assertEqual([(shot.draws, shot.covered()) for shot in gone], [(0, set())] * len(gone))

    def test_instances_of_one_call_keep_their_own_tints(self):
        pack = self.add_pack(panel(matte()()))
        tints = {-2.5: (1, 0, 0, 1), 0: (0, 1, 0, 1), 2.5: (1, 1, 2, 1)}
        for x, tint in tints.items():
            self.actor(pack, world=placed(x), tint=tint)
        shot = self.shot("array")
        self.play()
        self.assertEqual(shot.draws, 1)
        for x, tint in tints.items():
            self.assert_shows(shot, (x, 0), times(shaded(self.packs[pack].materials[0]), tint))

    def test_a_fading_model_hides_its_own_far_side(self):
        near_then_far = mqo(cube(at=(0, 0, 2), each="M(0)"), cube(each="M(1)"), materials=['"a" shader(1) col(1 0 0 1)', '"b" shader(1) col(0 1 0 1)'])
        self.actor(self.add_pack(near_then_far, name="model.mqo"), tint=(1, 1, 1, 0.5))
        shot = self.shot("single")
        self.play()
        self.assert_shows(shot, (0.3, 0.3), mixed(BEHIND, (1, 0, 0), 0.5))

    def test_an_opaque_material_ignores_its_alpha_as_it_fades(self):
        material = self.add_panels(matte(image="holed.png"), "--material", "*:blend=opaque", COLOR_0=lambda u, v: (1, 1, 1, 0.25))
        shots = self.every_way(tint=(1, 1, 1, 0.5), colors=(0, numbers_of(colors((0, 0, 0, 1)))))
        self.play()
        self.assertEqual(material.blend, 0)
        self.assert_all_show(shots, mixed(BEHIND, (0, 0, 0), 0.5), (-0.5, 0))

    def test_overrides_replace_colours_and_textures(self):
        textured = self.add_pack(panel(matte(image="plain.png")()))
        material = self.add_panels(matte())
        red, faint = colors((0.8, 0.1, 0.1, 1), emissive=(0, 0, 0.5, 0)), colors((0.8, 0.1, 0.1, 0.25))
        recolored, retextured = self.every_way(colors=(0, numbers_of(red))), self.every_way(texture=(EVERY_MATERIAL, textured))
        faded = self.every_way(colors=(0, numbers_of(faint)))
        self.actor(textured, texture=(0, -1))
        self.actor(textured, world=placed(2.5))
        bare = self.shot("array")
        self.play()
        self.assert_all_show(recolored, shaded(red))
        self.assert_all_show(retextured, shaded(material, texel=TEXEL))
        self.assert_all_show(faded, mixed(BEHIND, shaded(faint), 0.25))
        self.assert_shows(bare, (0, 0), shaded(material))
        self.assert_shows(bare, (2.5, 0), shaded(material, texel=TEXEL))

    def test_an_override_and_a_subset_cover_a_split_material_and_no_other(self):
        squares = [cube(name, 0.5, (x, 0, 0), each=each) for name, x, each in (("a", -2, "M(1)"), ("b", 0, "M(1) COL(" + "2164260863 " * 4 + ")"), ("c", 2, "M(2)"))]
        materials = ['"unused"', '"split" shader(1) vcol(1) col(1 1 1 1)', '"other" shader(1) col(0 0 1 1)']
        pack = self.add_pack(mqo(*squares, materials=materials), "--keep-materials", name="model.mqo")
        self.assertEqual(len(self.packs[pack].materials), 4)
        shots = []
        for way in ("single", "array", "list", "character"):
            for fields in (dict(colors=(1, numbers_of(colors((1, 0, 0, 1))))), dict(subset=1), dict(subset=0)):
                for y in (0, 2):
                    self.actor(pack, world=placed(y=y), **fields)
                shots.append(self.shot(way))
        self.play()
        places = [(x + 0.2, 0.2) for x in (-2, 0, 2)]
        for recolored, subset, unused in zip(*[iter(shots)] * 3):
            for place, expected in zip(places, ((1, 0, 0), mixed(BEHIND, (1, 0, 0), 0.5), (0, 0, 1))):
                self.assert_shows(recolored, place, expected)
            for place, expected in zip(places, ((1, 1, 1), mixed(BEHIND, (1, 1, 1), 0.5), BEHIND)):
                self.assert_shows(subset, place, expected)
            self.assertEqual(unused.covered(), set())

    def test_an_override_of_a_missing_material_is_an_error(self):
        pack, shots = self.add_pack(panel(matte()())), []
        for material in (NONE, 1):
            self.actor(pack, texture=(material, -1))
            shots.append(self.shot("array"))
        self.play()
        self.assertIn("find_material", shots[0].message)
        self.assertEqual(shots[1].message, "there is no material 1; the last is 0")

    def test_flat_colour_keeps_only_the_outline(self):
        for mode in ("MASK", "BLEND"):
            self.add_panels(matte((0.5, 0.6, 0.2, 0.8), "holed.png", alphaMode=mode, emissiveFactor=(0, 1, 0)))
            self.every_way(mode, flat=True, tint=(1, 0, 0.5, 1))
        solid = list(self.shots)
        self.add_panels(matte(image="plain.png"), COLOR_0=lambda u, v: (0, 1, 0))
        translucent = self.every_way(flat=True, tint=(1, 0, 0.5, 0.5))
        self.play()
        self.assert_all_show(solid, (1, 0, 0.5), (0.5, 0))
        self.assert_all_show(solid, BEHIND, (-0.5, 0))
        self.assert_all_show(translucent, mixed(BEHIND, (1, 0, 0.5), 0.5))

    def test_culling_can_be_overruled_and_a_back_face_is_lit_from_its_own_side(self):
        material = self.add_panels(matte())
        shown = self.every_way(cull=CULL_NONE) + self.every_way(world=TURNED, cull=CULL_FRONT) + self.every_way(world=placed(scale=(-1, 1, -1)), cull=CULL_NONE)
        hidden = self.every_way(cull=CULL_FRONT) + self.every_way(world=TURNED)
        self.add_panels(matte(doubleSided=True))
        shown += self.every_way(world=TURNED) + self.every_way("mirrored", world=placed(scale=(1, 1, -1)))
        hidden += self.every_way(world=TURNED, cull=CULL_BACK)
        self.caps(3, 3, streams=1)
        self.actor(self.static, world=TURNED)
        weak = self.shot("single")
        self.play()
        self.assert_all_show(shown, shaded(material))
        self.assert_all_show(hidden, BEHIND)
        self.assert_shows(weak, (0, 0), shaded(material, normal=(0, 0, 1)))

    def test_a_shadow_matrix_projects_the_model(self):
        self.add_panels(matte())
        tilted = (*unit((0.3, 0.1, -1)), 2.1)
        cases = [((-0.33, 0.41, -2, 0), (0, 0, -1, 2)), ((0.7, 0.2, -4, 1), tilted), ((0.1, -0.3, -6, 1), tilted)]
        shots = [self.every_way(str(light), product(placed(scale=(0.8, 0.8, 0.8)), shadow_matrix(light, plane)), flat=True) for light, plane in cases]
        self.play()
        for (light, plane), group in zip(cases, shots):
            expected = set()
            for x in range(SIZE):
                for y in range(SIZE):
                    # Follow the ray from this pixel's point of the plane towards the light, as far as Z = 0.
                    point = [x * 8 / SIZE - 4, 4 - y * 8 / SIZE]
                    point.append(-(dot(plane, point) + plane[3]) / plane[2])
                    ray = add(light, point, -light[3])
                    hit = add(point, ray, -point[2] / ray[2])
                    if abs(hit[1]) < 0.8 and min(abs(hit[0]), abs(hit[0] - 2)) < 0.8:
                        expected.add((x, y))
            self.assertGreater(len(expected), 300)
            for shot in group:
                self.assertLess(len(shot.covered() ^ expected), 0.05 * len(expected), shot.name)
            self.assertEqual(group[1].draws, 1)

    def test_table_fog_on_a_shadow_goes_by_its_depth(self):
        # Wine fogs a shader's vertices by their projected Z, and not W. A close near plane makes the two alike.
        self.camera(projection=[*PERSPECTIVE[:3], (0, 0, -0.01, 0)])
        self.add_panels(matte())
        for state, value in {FOGENABLE: 1, FOGCOLOR: 0xFF, FOGTABLEMODE: FOG_LINEAR, FOGSTART: float_state(2), FOGEND: float_state(12)}.items():
            self.say("state", state, value)
        shots = self.every_way(world=shadow_matrix((0, 0, -20, 1), (0, 0, -1, 2)), flat=True, tint=(1, 0, 0, 1))
        self.play()
        self.assert_all_show(shots, (0.5, 0, 0.5), tolerance=5)  # The plane lies at a depth of 7.

    def test_vertex_fog_from_the_states_or_from_the_scene(self):
        material = self.add_panels(matte(), "--layout", "compact")
        self.static = self.add_pack(panel(matte()()))
        far, color = placed(0, 2.5, 2), (0, 0, 1)
        cases = [
            (FOG_LINEAR, False, (10 - 7) / (10 - 2)),
            (FOG_LINEAR, True, (10 - math.dist(EYE, (0, 2.5, 2))) / (10 - 2)),
            (FOG_EXP, False, math.exp(-7 * 0.1)),
            (FOG_EXP2, False, math.exp(-((7 * 0.1) ** 2))),
        ]
        groups = []
        for mode, by_range, _ in cases:
            states = {FOGENABLE: 1, FOGCOLOR: 0xFF, FOGVERTEXMODE: mode, RANGEFOGENABLE: by_range}
            for state, value in (states | {FOGSTART: float_state(2), FOGEND: float_state(10), FOGDENSITY: float_state(0.1)}).items():
                self.say("state", state, value)
            groups.append(self.every_way("by the states", far))
        self.say("states-off")
        self.say("pure", True)
        for group, (mode, by_range, _) in zip(groups, cases):
            self.say("fog", mode, 0xFF, 2, 10, 0.1, by_range)
            group += self.every_way("by the scene", far)
        self.play()
        for group, (_, _, factor) in zip(groups, cases):
            self.assert_all_show(group, mixed(color, shaded(material), factor), (0, 2.5), 4)

    def test_vertex_colours_tint_the_ambient_light_of_the_scene_and_of_each_light(self):
        lamp = Light((0, 0, 9), (1, 1, 1), POINT, ambient=(0.6, 0.4, 0.8), attenuation=2)  # It is behind the panel.
        self.camera([Light((0, 0, 1), (1, 1, 1), ambient=(0.1, 0, 0)), lamp])
        material = self.add_panels(matte(emissiveFactor=(0, 0.01, 0)), COLOR_0=lambda u, v: (1, 0, 1))
        shots = self.every_way()
        self.play()
        ambient = times(add(add(AMBIENT, (0.1, 0, 0)), lamp.ambient, 0.5), material.ambient)
        self.assert_all_show(shots, add(times(ambient, (1, 0, 1)), material.emissive))

    def test_a_high_specular_power_is_kept(self):
        light = Light((0.15, 0, -1), (1, 1, 1))
        self.camera([light])
        self.add_panels(matte())
        sharp = colors((0, 0, 0, 1), specular=(1, 0.5, 0.25, 1), power=400)
        shots = self.every_way(world=placed(scale=(0.1, 0.1, 0.1)), colors=(0, numbers_of(sharp)), tint=(1, 1, 0.5, 1))
        self.play()
        self.assert_all_show(shots, times(shaded(sharp, lights=[light]), (1, 1, 0.5)), tolerance=5)

    def test_the_renderers_steps(self):
        pack = self.add_pack(panel(matte()()))
        material, diffuses = self.packs[pack].materials[0], {-2.5: (1, 0, 0, 1), 0: (0, 1, 0, 1)}
        for x, diffuse in diffuses.items():
            self.actor(pack, world=placed(x), tint=diffuse)
        changed = self.shot("steps")
        compact, shots = self.add_pack(panel(matte()()), "--layout", "compact"), []
        for way in ("copies", "released-plain", "released-instanced", "released-skinned"):
            self.actor(compact, tint=(1, 1, 1, 0.5))
            shots.append(self.shot(way))
        self.play()
        for x, diffuse in diffuses.items():
            self.assert_shows(changed, (x, 0), add(times(times(diffuse, SUN.color), [dot(FRONT, SUN.toward(None))] * 3), times(AMBIENT, material.ambient)))
        for shot in shots:
            self.assert_shows(shot, (0, 0), mixed(BEHIND, shaded(material), 0.5))

    def test_an_ambient_light_set_through_the_renderers_states_is_kept(self):
        self.camera([])
        plain, painted = self.add_pack(panel(matte()())), self.add_pack(panel(matte()(), COLOR_0=lambda u, v: (1, 0, 1)))
        for x, pack in ((-2.5, plain), (0, painted), (2.5, plain)):
            self.actor(pack, world=placed(x))
        shot = self.shot("yellow-ambient")
        self.play()
        for x, color in ((-2.5, (1, 1, 0)), (0, (1, 0, 0)), (2.5, (1, 1, 0))):
            self.assert_shows(shot, (x, 0), times(color, self.packs[plain].materials[0].ambient))
