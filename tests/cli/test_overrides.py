"""Material overrides, from flags and from the settings file."""

import io
import itertools
import json
import random
import struct

import packfile
from PIL import Image
from scenes import Gltf
from support import MeshcTest, mqo, square, zipped

OPAQUE, MASKED, BLENDED = range(3)
DIFFUSE, NORMAL = range(2)
TWO_SIDED, UNLIT = 1, 2
POINT, LINEAR = 1, 2
X8R8G8B8, DXT1, DXT5 = 22, 0x31545844, 0x35545844
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
UVS = "UV(0 1 0 0 1 0 1 1)"


def png(color, side=4):
    memory = io.BytesIO()
    Image.new("RGBA" if len(color) == 4 else "RGB", (side, side), color).save(memory, "PNG")
    return memory.getvalue()


def panels(*materials, uvs=UVS):
    """A square for each line of a material."""
    return mqo(*(square(f"M({number}) {uvs}") for number in range(len(materials))), materials=materials)


def flags(*overrides):
    return [word for override in overrides for word in ("--material", override)]


def by_name(pack):
    return {material.name: material for material in pack.materials}


def texture_of(pack, material=0, role=DIFFUSE):
    (slot,) = (pack.slots[index] for index in pack.materials[material].slots if pack.slots[index].role == role)
    return pack.textures[slot.texture]


def first_texel(pack, material=0, role=DIFFUSE):
    """Of a 32-bit texture."""
    blue, green, red = pack.contents(texture_of(pack, material, role))[:3]
    return red, green, blue


class OverrideTest(MeshcTest):
    def build(self, model, *options, **more):
        """With 32-bit texels, which `first_texel` can read."""
        return super().build(model, "--texture-format", "32bit", *options, **more)


class ValueTest(OverrideTest):
    def test_names_with_any_signs(self):
        names = ["ns:hull", "a=b", "a,b", "窓ガラス", "[x]", "a:b=c", "other"]
        model = panels(*(f'"{name}"' for name in names))
        pack = self.build(model, *flags(*(f"{name}:unlit=true" for name in names[:-1]), "窓???:two-sided=true", "OTH*:unlit=false"))
        self.assertEqual([material.flags for material in pack.materials], [UNLIT] * 3 + [UNLIT | TWO_SIDED] + [UNLIT] * 2 + [0])
        self.assertEqual(self.messages, "")

    def test_switches_turn_off(self):
        pack = self.build(panels('"m" shader(1) dbls(1)'), *flags("m:unlit=false", "m:two-sided=false"))
        self.assertEqual(pack.materials[0].flags, 0)

    def test_colour_keeps_the_proportions_of_the_light(self):
        model = panels('"own" col(0 1 0 0.5) dif(0.8) amb(0.4) emi(0.2)', '"lamp" col(0 0 0 1) emi_col(0 0 1)')
        own, lamp = self.build(model, *flags("*:color=#ff3300")).materials
        self.assert_near((own.diffuse, own.vertex_tint), [(1, 0.2, 0, 0.5)] * 2)
        self.assert_near((own.ambient[:3], own.emissive[:3]), ((0.5, 0.1, 0), (0.25, 0.05, 0)))
        self.assert_near((lamp.ambient[:3], lamp.emissive[:3]), ((1, 0.2, 0), (0, 0, 1)))

    def test_a_colour_with_alpha_blends_a_material_that_its_file_calls_opaque(self):
        gltf = Gltf()
        gltf.json |= dict(nodes=[{"mesh": 0}], meshes=[{"primitives": [gltf.primitive() | {"material": 0}]}], materials=[{"name": "m"}])
        for color in ("#00ff0066", "0,1,0,0.4", "0 1 0 0.4"):
            (material,) = self.build(gltf.text(), *flags(f"m:color={color}"), name="model.gltf").materials
            self.assert_near(material.diffuse, (0, 1, 0, 0.4))
            self.assertEqual(material.blend, BLENDED)

    def test_a_blend_class_holds_whatever_the_alpha(self):
        self.write("solid.png", png(RED))
        self.write("misty.png", png((*RED, 160)))
        model = panels('"solid" tex("solid.png")', '"misty" tex("misty.png")', '"plain"', '"glass" col(1 1 1 0.7)')
        for word, blend in (("opaque", OPAQUE), ("masked", MASKED), ("blended", BLENDED)):
            self.assertEqual([material.blend for material in self.build(model, *flags(f"*:blend={word}")).materials], [blend] * 4)
        pack = self.build(model, *flags("*:blend=masked", "*:blend=auto"))
        self.assertEqual([material.blend for material in pack.materials], [OPAQUE, BLENDED, OPAQUE, BLENDED])

    def test_a_cutoff_alone_masks_all_but_a_translucent_colour(self):
        image = Image.new("RGBA", (4, 4), (*RED, 160))
        image.paste((*RED, 20), (0, 0, 2, 4))
        image.save(self.folder / "leaf.png")
        leaf, glass = self.build(panels('"leaf" tex("leaf.png")', '"glass" col(1 1 1 0.1)'), *flags("*:cutoff=0.25")).materials
        self.assertEqual((leaf.blend, leaf.alpha_reference, glass.blend), (MASKED, 64, BLENDED))

    def test_filter(self):
        self.write("a.png", png(RED))
        self.build(panels('"a" tex("a.png")', '"b" tex("a.png")'), *flags("*:filter=point", "b:filter=linear"))
        file = (self.folder / "out.meshpack").read_bytes()
        _, offset, _, count = struct.unpack_from("<4I", file, file.index(b"SMPL") + 4)
        self.assertEqual(struct.unpack_from(f"<{count}I", file, offset), (POINT, LINEAR))

    def test_format_and_size_for_materials_that_share_an_image(self):
        self.write("a.png", png(RED, side=32))
        model = panels(*(f'"{name}" tex("a.png")' for name in "abcd"))
        pack = self.build(model, "--max-texture-size", 16, *flags("a:format=dxt1", "b:format=dxt5", "b:max-size=8", "c:max-size=32"))
        textures = [texture_of(pack, material) for material in range(4)]
        self.assertEqual([(texture.format, texture.width) for texture in textures], [(DXT1, 16), (DXT5, 8), (X8R8G8B8, 32), (X8R8G8B8, 16)])

    def test_green_up_is_the_mirror_of_green_down(self):
        self.write("n.png", png((128, 204, 230)))
        overrides = flags("*:normal-map=n.png", "a:normal-green=up", "b:normal-green=down")
        pack = self.build(panels('"a"', '"b"'), "--layout", "tangent", *overrides)
        self.assert_near(sorted(first_texel(pack, material, NORMAL)[1] for material in range(2)), (51, 204), 2)

    def test_mistakes_say_what_is_expected(self):
        for text, expected in {
            "glass": "expected NAME:KEY=VALUE",
            ":blend=auto": "expected NAME:KEY=VALUE",
            "glass:unlit": "expected NAME:KEY=VALUE",
            "glass:colour=#ffffff": "unknown key 'colour'; the keys are texture, normal-map, .*max-size",
            "glass:blend=add": "one of auto, opaque, masked, blended",
            "glass:cutoff=128": "from 0 to 1",
            "glass:max-size=0": "whole number from 4",
            **{f"glass:color={color}": "#RRGGBB" for color in ("red", "#fff", "#ff00ff0", "#gg0000", "255,0,0", "1,1", "nan,0,0", "")},
        }.items():
            self.assertRegex(self.refused("", "--material", text, status=2), expected + r".*\[bad-option\]")

    def test_a_name_that_matches_nothing_gets_the_names_that_exist(self):
        self.build(panels('"hull"', '"glass"'), "--strict", *flags("glas:unlit=true", "glas:cutoff=0", "hul?:unlit=true"))
        self.assertRegex(self.messages, r'^[^\n]*note: no material matches "glas"; the names are "glass", "hull" \[unused-override\]\n$')


class TextureTest(OverrideTest):
    def test_a_replaced_texture_is_not_missed(self):
        self.write("new.png", png(GREEN))
        pack = self.build(panels('"m" col(1 0 0 1) dif(1) tex("old.png") aplane("old.png")'), "--strict", *flags("m:texture=new.png"))
        self.assertEqual((first_texel(pack), pack.materials[0].diffuse), (GREEN, (1, 0, 0, 1)))

    def test_removal(self):
        for value in ("none", ""):
            pack = self.build(panels('"m" tex("old.png") bump("b.png")'), "--strict", *flags(f"m:texture={value}", f"m:normal-map={value}"))
            self.assertEqual(pack.slots, [])

    def test_a_first_texture_shows_its_own_colours(self):
        self.write("a.png", png(GREEN))
        model = mqo(*(square(f"{material} {UVS}") for material in ("M(0)", "M(1)", "M(2)", "")), materials=[f'"{name}" col(0.5 0 0 1)' for name in "abc"])
        pack = self.build(model, *flags("b:color=0,0,1", "*:texture=a.png", "c:texture=missing.png"))
        self.assert_near([material.diffuse[:3] for material in pack.materials], [(1, 1, 1), (0, 0, 1), (0.4, 0, 0), (1, 1, 1)])
        self.assertEqual(first_texel(pack, 3), GREEN)

    def test_no_uvs(self):
        self.write("a.png", png(GREEN))
        pack = self.build(panels('"m"', uvs=""), "--layout", "compact", *flags("*:texture=a.png"))
        self.assertRegex(self.messages, r'warning: material "m" has no UVs.*\[no-uvs\]')
        self.assertEqual(pack.slots, [])
        hidden = square("M(1)", fields="visible 0")
        self.build(mqo(square(f"M(0) {UVS}"), hidden, materials=['"m"', '"guide"']), "--strict", *flags("*:texture=a.png"))

    def test_the_order_of_the_search(self):
        self.write("settings/meshc.toml", "[[material]]\nmatch = '*'\ntexture = 'skins\\{model}.png'\n")
        folders = ["settings/skins", "mod/models/skins", "path/skins", "mod/skins", "tree/deep"]
        files = [self.write(f"{folder}/Tank.png", png((number, 0, 0))) for number, folder in enumerate(folders)]
        options = "--config", "settings/meshc.toml", "--texture-path", "path", "--texture-tree", "tree"
        for number, file in enumerate(files):
            pack = self.build(panels('"m"'), *options, name="mod/models/tank.mqo")
            self.assertEqual((first_texel(pack)[0], texture_of(pack).name), (number, "deep/Tank.png" if number == 4 else "skins/Tank.png"))
            file.unlink()

    def test_a_path_is_not_shortened(self):
        self.write("a.png", png(RED))
        pack = self.build(panels('"m" tex("a.png")'), *flags("m:texture=hd/a.png"))
        self.assertRegex(self.messages, r'"hd/a.png", which cannot be found.*\[missing-texture\]')
        self.assertEqual(pack.slots, [])

    def test_the_model_may_mean_another_file_by_the_same_path(self):
        self.write("a.png", png(RED))
        self.write("models/a.png", png(BLUE))
        pack = self.build(panels('"x"', '"y" tex("a.png")'), *flags("x:texture=a.png"), name="models/m.mqo")
        self.assertEqual((first_texel(pack, 0), first_texel(pack, 1)), (RED, BLUE))

    def test_an_image_in_the_models_archive(self):
        archive = zipped({"m.mqo": panels('"m"'), "m.png": png(BLUE)})
        self.assertEqual(first_texel(self.build(archive, *flags("*:texture={model}.png"), name="m.mqoz")), BLUE)

    def test_the_models_name_is_plain_text(self):
        for stem in ("{model}", "{0} %s", "戦車.v2", "none"):
            self.write(f"{stem}/{stem}.png", png(BLUE))
            pack = self.build(panels('"m"'), "--strict", *flags("*:texture={model}/{model}.png"), name=f"{stem}.mqo")
            self.assertEqual(texture_of(pack).name, f"{stem}/{stem}.png")

    def test_no_host_path_and_no_current_folder_in_the_pack(self):
        model = self.write("mod/models/tanks/a.mqo", panels('"m"'))
        image = self.write("mod/textures/a.png", png(RED))
        for written, name in (("textures/{model}.png", "textures/a.png"), ("../textures/{model}.png", "../textures/a.png"), (image, "a.png")):
            config = self.write("mod/meshc.toml", f"[[material]]\nmatch = '*'\ntexture = '{written}'\n")
            packs = set()
            for folder, options in itertools.product((".", "mod", "mod/models"), (("--config", config), flags(f"*:texture={written}"))):
                self.meshc("build", model, "-o", self.folder / "out.meshpack", "--strict", "--textures", "names", *options, cwd=self.folder / folder)
                packs.add((self.folder / "out.meshpack").read_bytes())
            self.assertEqual([packfile.Pack(file).textures[0].name for file in packs], [name])

    def test_level_models_take_the_main_models_name(self):
        self.write("model.png", png(GREEN))
        self.write("far.mqo", panels('"distant"'))
        pack = self.build(panels('"near"'), "--lod-model", "far.mqo", *flags("*:texture={model}.png", "distant:unlit=true"))
        self.assertEqual((first_texel(pack, 1), pack.materials[1].flags, self.messages), (GREEN, UNLIT, ""))


class SettingsFileTest(OverrideTest):
    def test_the_last_value_of_each_key_wins(self):
        names, patterns = ["aa", "ab", "ba"], {"*": "aa ab ba", "a?": "aa ab", "?a": "aa ba", "ab": "ab"}
        bits = {"two-sided": TWO_SIDED, "unlit": UNLIT}
        choose = random.Random(5).choice
        for _ in range(12):
            steps = [(choose(list(patterns)), choose(list(bits)), choose((True, False))) for _ in range(6)]
            tables = [f"match = '{pattern}'\n{key} = {json.dumps(value)}\n" for pattern, key, value in steps]
            rule = "[[rule]]\nmatch = '{}'\n[[rule.material]]\n{}".format
            skipped = rule("other.mqo", "match = '*'\nunlit = true\n")
            self.write("meshc.toml", rule("*.mqo", tables[2]) + "[[material]]\n".join(["", *tables[:2]]) + rule("model.*", tables[3]) + skipped)
            expected = dict.fromkeys(names, 0)
            for pattern, key, value in steps:
                for name in patterns[pattern].split():
                    expected[name] = expected[name] & ~bits[key] | bits[key] * value
            last = flags(*(f"{pattern}:{key}={value}" for pattern, key, value in steps[4:]))
            pack = self.build(panels(*(f'"{name}"' for name in names)), "--config", "meshc.toml", *last)
            self.assertEqual({name: material.flags for name, material in by_name(pack).items()}, expected)

    def test_lists_and_the_flags_text(self):
        self.write("settings/a.png", png(RED))
        rule = "[[rule]]\nmatch = '*'\n[[rule.material]]\nmatch = ['a', 'c']\ncolor = [1, 0.5, 0]\n"
        self.write("settings/meshc.toml", "material = ['b:texture=a.png']\n" + rule)
        pack = self.build(panels('"a"', '"b"', '"c"'), "--config", "settings/meshc.toml")
        self.assertEqual(([material.diffuse[1] for material in pack.materials], first_texel(pack, 1)), ([0.5, 1, 0.5], RED))

    def test_mistakes_have_their_line(self):
        for text, expected in {
            "[[material]]\nunlit = true": "1: .*needs a 'match'",
            "[material]\nmatch = '*'": r"1: .*\[\[material\]\]",
            "[[material]]\nmatch = '*'\ntwo_sided = true": "3: .*unknown key.*two-sided",
            "[[material]]\nmatch = '*'\nscale = 2": "3: .*above the table",
            "[[material]]\nmatch = '*'\ncolor = 0x0f4240": "3: .*#RRGGBB",
            "[[rule]]\nmatch = '*'\n[[rule.material]]\nmatch = '*'\nfilter = 'nearest'": "5: .*point, linear",
        }.items():
            self.write("meshc.toml", text)
            self.assertRegex(self.refused("", "--config", "meshc.toml", status=2), "^meshc.toml:" + expected)

    def test_a_batch_rebuilds_what_an_image_or_an_override_changes(self):
        for name in ("a", "sub/b"):
            self.write(f"models/{name}.mqo", panels('"m"'))
        self.write("textures/a.png", png(RED))
        self.write("meshc.toml", "texture-format = '32bit'\n[[material]]\nmatch = '*'\ntexture = 'textures/{model}.png'\n")

        def run(*options):
            return self.meshc("build", "models", "-o", "out", "--config", "meshc.toml", "--depfile", "out.d", *options).stdout

        self.assertIn("2 built, 0 up to date, 0 failed, 1 warning", run())
        self.assertIn("0 built", run())
        for color in (GREEN, BLUE):
            self.write("textures/b.png", png(color))
            self.assertIn("1 built, 1 up to date, 0 failed, 0 warnings", run())
            self.assertEqual(first_texel(packfile.read(self.folder / "out/sub/b.meshpack")), color)
        self.assertIn("textures/b.png", (self.folder / "out.d").read_text())
        self.assertIn("2 built", run(*flags("m:color=#ff0000")))
        self.assertIn("2 built", run(*flags("m:color=#ff000080")))

    def test_a_batch_notes_only_names_that_match_in_no_model(self):
        self.write("models/a.mqo", panels('"hull"'))
        self.write("models/b.mqo", panels('"glass"'))
        for output in (["out"], ["out"], ["all.meshpack", "--bundle"]):
            messages = self.meshc("build", "models", "-o", *output, *flags("glass:unlit=true", "hul:unlit=true")).stderr
            self.assertEqual(messages, 'meshc: note: no material matches "hul"; the names are "glass", "hull" [unused-override]\n')

    def test_watch_sees_an_image_appear(self):
        self.write("models/a.mqo", panels('"m"'))
        process = self.start("build", "models", "-o", "out", "--watch", *flags("*:texture=textures/{model}.png"))

        def next_round():
            return "".join(iter(process.stdout.readline, "Watching for changes; Ctrl-C stops.\n"))

        self.assertIn("1 warning", next_round())
        self.write("new/a.png", png(RED))
        (self.folder / "new").rename(self.folder / "textures")
        self.assertIn("1 built, 0 up to date, 0 failed, 0 warnings", next_round())


class CombinationTest(MeshcTest):
    def test_first_texture_of_an_opaque_gltf_material_brings_its_alpha(self):
        self.build(panels('"m"'))
        self.meshc("export", "out.meshpack", "-o", "a.glb")
        self.write("glass.png", png((*RED, 100)))
        self.assertEqual(self.build(self.folder / "a.glb", *flags("m:texture=glass.png")).materials[0].blend, BLENDED)

    def test_material_that_is_made_opaque_is_exported_so(self):
        self.build(panels('"m" col(1 1 1 0.5)'), *flags("m:blend=opaque"))
        self.meshc("export", "out.meshpack", "-o", "a.obj")
        self.assertIn("d 1", (self.folder / "a.mtl").read_text().splitlines())

    def test_path_in_a_settings_file_must_be_a_string(self):
        for value in ("false", '["a.png", "b.png"]'):
            self.write("meshc.toml", f'[[material]]\nmatch = "*"\ntexture = {value}\n')
            self.assertRegex(self.refused(panels('"m"'), "--config", "meshc.toml", status=2), "meshc.toml:3: .*expected a path")
