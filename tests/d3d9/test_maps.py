"""Normal, specular and emissive maps, against the lighting equation and against `meshc preview`."""

import math

import scenes
from d3d9.scene_script import DIRECTIONAL, POINT, SUN, EveryWayTest, Light, light_terms, mixed, panel, placed, times
from d3d9.test_appearance import BEHIND, TURNED, matte, shaded
from d3d9.test_renderer import SceneTest
from d3d9.view import FRONT, add
from PIL import Image
from support import ball, mqo

TANGENTS = ("--layout", "tangent", "--texture-format", "32bit")
# In glTF, red leans the normal along U, which is +X on the panel, and green up the image, which is +Y.
NORMAL_TEXEL = (180, 200, 218)
LEANING = tuple(sign * (channel / 127.5 - 1) for sign, channel in zip((1, 1, -1), NORMAL_TEXEL))
LIGHTS = [
    SUN,
    Light((-1, 1, -1), (0.1, 0.2, 0.3), DIRECTIONAL, ambient=(0.1, 0, 0)),
    Light((1.5, 1, -2), (0.3, 0.2, 0.1), POINT, attenuation=2),
    Light((0, -3, 0.5), (1, 1, 1), POINT, ambient=(0, 0, 0.2)),  # It is behind the surface.
]
CENTER = (0, 0, 0)


def bumpy(**more):
    def material():
        shiny = dict(baseColorFactor=(0.2, 0.1, 0.05, 1), metallicFactor=1, roughnessFactor=0.6)
        return dict(normalTexture=dict(index=0, image="normal.png"), pbrMetallicRoughness=shiny, **more)

    return material


class MapTest(EveryWayTest):
    def setUp(self):
        super().setUp()
        Image.new("RGB", (4, 4), NORMAL_TEXEL).save(self.folder / "normal.png")
        halves = Image.new("RGB", (64, 64), (255, 0, 0))
        halves.paste((0, 102, 255), (32, 0, 64, 64))
        halves.save(self.folder / "halves.png")

    def test_a_normal_map_leans_the_normal_under_four_lights(self):
        self.camera(LIGHTS)
        material = self.add_panels(bumpy(doubleSided=True), *TANGENTS)
        x, y, z = LEANING
        cases = [
            (LEANING, self.every_way()),
            ((-x, y, z), self.every_way("mirrored", placed(scale=(-1, 1, 1)))),
            ((x, -y, z), self.every_way("from behind", TURNED)),
        ]
        tinted = self.every_way(tint=(0.5, 1, 1, 0.5))
        self.caps(2, 1)
        weak = self.every_way("without pixel shaders")
        self.play()
        self.assertGreater(min(light_terms(material, LEANING, lights=LIGHTS)[2]), 0.02)
        for normal, shots in cases:
            self.assert_all_show(shots, shaded(material, normal, lights=LIGHTS), tolerance=4)
        self.assert_all_show(tinted, mixed(BEHIND, times(shaded(material, LEANING, lights=LIGHTS), (0.5, 1, 1)), 0.5), tolerance=4)
        self.assert_all_show(weak, shaded(material, FRONT, lights=LIGHTS), tolerance=8)

    def test_every_layout_and_convention_gives_the_same_normal(self):
        with_binormal = "position:float3 normal:float3 blendweight:float1 blendindices:d3dcolor | texcoord:float2 tangent:float3 binormal:short4n"
        quantised = "position:short4n normal:ubyte4n blendweight:ubyte4n blendindices:ubyte4 texcoord:short2n tangent:ubyte4n"
        shots = []
        for options in (["--layout", with_binormal], ["--layout", with_binormal, "--flip-v"], ["--layout", quantised], ["--layout", "tangent", "--flip-v", "--flip-winding"]):
            static = self.add_pack(panel(bumpy()()), *options)
            skinned = self.add_pack(panel(bumpy()(), skinned=True), *options)
            for way, pack, fields in (("single", static, {}), ("character", skinned, dict(time=1)), ("cpu", skinned, dict(time=1))):
                self.actor(pack, **fields)
                shots.append(self.shot(way, options))
        self.play()
        self.assert_all_show(shots, shaded(self.packs[0].materials[0], LEANING), tolerance=5)

    def test_a_normal_map_without_tangents_is_left_out(self):
        self.actor(self.add_pack(panel(bumpy()())))
        shot = self.shot("single")
        self.play()
        self.assert_shows(shot, CENTER, shaded(self.packs[0].materials[0]))

    def test_an_emissive_map_glows_by_its_own_uvs(self):
        groups = []
        for uv_set in (0, 1):
            glowing = lambda: matte(emissiveFactor=(1, 1, 0.2), emissiveTexture=dict(index=0, image="halves.png", texCoord=uv_set))()  # noqa: E731
            material = self.add_panels(glowing, TEXCOORD_1=lambda u, v: (1 - u, v))
            groups.append(self.every_way(f"by set {uv_set}"))
        self.actor(self.add_pack(panel(glowing(), skinned=True, morphs=4, TEXCOORD_1=lambda u, v: (u, v))), time=1)
        groups[0].append(self.shot("character", "with four morphs"))
        self.play()
        factor, lit = self.packs[0].emissive_map_factor(0), add(*light_terms(material, FRONT)[:2])
        for shots, red_side in zip(groups, (-0.5, 0.5)):
            self.assert_all_show(shots, add(lit, times((1, 0, 0), factor)), (red_side, 0))
            self.assert_all_show(shots, add(lit, times((0, 0.4, 1), factor)), (-red_side, 0))

    def test_a_specular_map_scales_a_highlight_that_is_found_for_each_pixel(self):
        lamp = Light((0, 0, -3), (1, 1, 1), POINT)
        self.camera([lamp])
        self.write("model.mtl", "newmtl m\nKd 0 0 0\nKs 1 0.9 0.8\nNs 6\nillum 2\nmap_Ks halves.png\n")
        square = "mtllib model.mtl\nv -3 -3 0\nv 3 -3 0\nv 3 3 0\nv -3 3 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n"
        pack = self.add_pack(square, name="model.obj")
        self.actor(pack)
        shot = self.shot("single")
        self.play()
        for point, texel in (((-0.5, 0, 0), (1, 0, 0)), ((1, 1, 0), (0, 0.4, 1)), ((2.5, -2, 0), (0, 0.4, 1))):
            self.assert_shows(shot, point, times(light_terms(self.packs[pack].materials[0], FRONT, point, [lamp])[2], texel))


class MapPreviewTest(SceneTest):
    def setUp(self):
        super().setUp()
        bumps = Image.new("RGB", (64, 64))
        bumps.putdata([(128 + round(70 * math.sin(x * math.tau / 16)), 128 + round(70 * math.cos(y * math.tau / 32)), 210) for y in range(64) for x in range(64)])
        bumps.save(self.folder / "bumps.png")

    def test_meshview_shows_what_preview_does(self):
        model = mqo(ball(material=lambda ring, step: int(step % 6 == 0)), materials=['"a" tex("skin.png") bump("bumps.png") spc(0.6) power(20) dbls(1)', '"b" col(1 1 1 0)'])
        flat = self.preview(self.pack(model=model))
        for options in ([], ["--right-handed", "--flip-v"]):
            pack = self.pack(*TANGENTS, *options, model=model)
            self.assert_agree(self.show(pack), self.preview(pack), note=options)
        self.assertLess(self.agreement(flat, self.picture), 0.5)

    def test_specular_and_emissive_maps_too(self):
        self.build(mqo(ball(), materials=['"m"']))
        self.meshc("export", "out.meshpack", "-o", "ball.obj")
        pictures = []
        for maps in ("", "map_Ks skin.png\n", "map_Ks skin.png\nmap_Ke net.png\nKe 0.3 0.3 1\n"):
            self.write("ball.mtl", "newmtl m\nKd 0.3 0.3 0.3\nKs 1 1 1\nNs 3\nillum 2\n" + maps)
            pack = self.pack(model=self.folder / "ball.obj")
            pictures.append(self.preview(pack))
            self.assert_agree(self.show(pack), pictures[-1], note=maps)
        self.assertLess(max(self.agreement(*pictures[:2]), self.agreement(*pictures[1:])), 0.7)

    def test_a_skinned_model_too(self):
        self.build(scenes.tentacle(uvs=True), "--material", "*:normal-map=bumps.png", "--material", "*:two-sided=true", *TANGENTS, name="model.gltf")
        pack, moment = self.folder / "out.meshpack", ("--clip", "curl", "--time", 0.8)
        for keys in ("h", "s"):
            self.assert_agree(self.show(pack, *moment, "--keys", keys), self.preview(pack, *moment), note=keys)
