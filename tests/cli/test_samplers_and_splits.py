"""The sections of pack version 1.1 in the reader, the tools that describe a pack, and the exports."""

import struct

from cli.test_export import ExportTest
from cli.test_gltf_materials import MaterialCase, glb_contents
from cli.test_versions import sections_of
from d3d9.pack_builder import D3DCOLOR, LINEAR, POINT, PackBuilder, encode
from packfile import NONE
from PIL import Image

OPAQUE, MASKED, BLENDED = range(3)
UNLIT = 2
RED, GREEN, HALF_GREEN = (1, 0, 0, 1), (0, 1, 0, 1), (0, 1, 0, 0.4)
UVS = [(0, 0), (1, 0), (1, 1), (0, 1)]
BACKGROUND = (52, 58, 70)


def vehicle(copies=(MASKED, BLENDED), hull_filter=LINEAR, texels=(RED, HALF_GREEN)):
    """Materials "wheel", "hull" and "seat" on a square each, then the copies of "hull", which is the source's fifth."""
    pack = PackBuilder()
    texture = pack.add_data("TEXR", encode(D3DCOLOR, texels), name=pack.name("atlas"), format=21, width=2, height=1, mip_count=1)
    for place, (name, blend) in enumerate([("wheel", OPAQUE), ("hull", OPAQUE), ("seat", OPAQUE), *(("hull", copy) for copy in copies)]):
        is_hull = name == "hull"
        fields = dict(name=pack.name(name), diffuse=(1, 1, 1, 1), blend=blend, alpha_reference=128, flags=UNLIT)
        material = pack.material(texture, wrap=(3, 3), **fields)
        pack.add("SMPL", filter=hull_filter if is_hull else LINEAR)
        pack.add("SPLT", source_number=4 if is_hull else NONE, first=1 if is_hull else NONE)
        left = place if blend == OPAQUE else 2 + blend
        pack.part(material, positions=[(left + u, 1 - v, 0) for u, v in UVS], uvs=UVS)
    return pack


class VehicleCase(ExportTest):
    def save(self, builder, name="out.meshpack"):
        return builder.write(self.folder / name, (0, 0, 0), (5, 1, 0))


class ReaderTest(VehicleCase):
    def test_bad_records_are_refused_by_their_rule(self):
        for tag, index, fields, words in (
            ("SMPL", 4, None, "sampler 0 is invalid: there must be one for each texture slot"),
            ("SMPL", 5, (LINEAR,), "one for each texture slot"),
            ("SMPL", 2, (0,), "sampler 2 is invalid: its filter is unknown"),
            ("SMPL", 2, (3,), "its filter is unknown"),
            ("SPLT", 4, None, "material split 0 is invalid: there must be one for each material"),
            ("SPLT", 5, (NONE, NONE), "one for each material"),
            ("SPLT", 3, (4, 4), "material split 3 is invalid: its first material comes after it"),
            ("SPLT", 3, (4, 1000), "comes after it"),
            ("SPLT", 3, (4, 0), "is not the first"),
            ("SPLT", 4, (4, 3), "is not the first"),
            ("SPLT", 4, (5, 1), "of the same source material"),
            ("EMIS", 0, (0, 0, 0), "emissive map 0 is invalid: there must be one for each material"),
            ("SUBS", 0, (4, 2), "subset range 0 is invalid: its materials do not exist"),
        ):
            with self.subTest(tag=tag, index=index, fields=fields):
                pack = vehicle()
                pack.sections[tag][index : index + 1] = [struct.pack(f"<{len(fields)}I", *fields)] if fields else []
                self.assertIn(words, self.meshc("verify", self.save(pack), status=1).stderr)


class InspectTest(VehicleCase):
    def test_info(self):
        self.save(vehicle(hull_filter=POINT))
        found = [(m["source_material"], m["split_from"], m["textures"][0]["filter"]) for m in self.info()["materials"]]
        whole = (None, None, "linear")
        self.assertEqual(found, [whole, (4, None, "point"), whole, (4, 1, "point"), (4, 1, "point")])
        text = self.meshc("info", "out.meshpack").stdout
        self.assertRegex(text, r"hull \(blended copy\) .* source material 4 +diffuse atlas \(point filter\)")
        self.assertRegex(text, r"seat .*unlit +diffuse atlas\n")

    def differences(self, first, second):
        return self.meshc("diff", self.save(first, "a.meshpack"), self.save(second, "b.meshpack"), status=1).stdout.splitlines()

    def test_a_changed_filter_is_a_difference(self):
        lines = self.differences(vehicle(), vehicle(hull_filter=POINT))
        self.assertEqual(len(lines), 3, lines)
        for line in lines:
            self.assertRegex(line, r'^material "hull".*and is .*point filter')

    def test_copies_pair_by_their_blend_class(self):
        lines = self.differences(vehicle(), vehicle(copies=[BLENDED]))
        self.assertEqual(len(lines), 2, lines)
        for line in lines:
            self.assertIn('material "hull" (masked copy) is only in the first', line)

    def test_preview_of_point_filtering_has_only_the_colours_of_texels(self):
        def colors(hull_filter):
            pack = vehicle(copies=[], hull_filter=hull_filter, texels=(RED, GREEN))
            pack.sections["PART"] = pack.sections["PART"][1:2]
            self.meshc("preview", self.save(pack), "-o", "a.png", "--size", 64, "--view", "front")
            with Image.open(self.folder / "a.png") as image:
                return set(image.convert("RGB").getdata()) - {BACKGROUND}

        self.assertEqual(colors(POINT), {(255, 0, 0), (0, 255, 0)})
        self.assertGreater(len(colors(LINEAR)), 4)


class SplitExportTest(VehicleCase):
    def assert_joined(self, pack):
        """The pack that an export builds has the source's three materials, and the hull's faces are together."""
        self.assertEqual([material.name for material in pack.materials[:3]], ["wheel", "hull", "seat"])
        model, lefts = pack.models[0], {}
        for part in pack.level_parts(model):
            for triangle in pack.triangle_positions(model, part):
                lefts.setdefault(pack.materials[part.material].name, set()).add(min(x for x, _, _ in triangle))
        self.assertEqual(lefts, dict(wheel={0}, hull={1, 3, 4}, seat={2}))

    def assert_only_the_hull_has_alpha(self, names):
        self.assertEqual(names, ["out-0-opaque.png", "out-0.png", "out-0-opaque.png"])
        for name, alpha in zip(names, (255, 102)):
            with Image.open(self.folder / name) as image:
                self.assertEqual(image.convert("RGBA").getpixel((1, 0)), (0, 255, 0, alpha))

    def test_x_has_the_sources_subsets(self):
        self.save(vehicle(hull_filter=POINT))
        self.assert_joined(self.read_back())
        self.assertEqual(self.codes, {"filter-left-out", "splits-joined"})
        self.assertEqual(self.messages.count('material "hull"'), 2)
        self.assert_only_the_hull_has_alpha([word for word in self.export_x().split('"') if word.endswith(".png")])

    def test_obj_has_the_sources_materials(self):
        self.save(vehicle())
        self.meshc("export", "out.meshpack", "-o", "out.obj")
        lines = (self.folder / "out.mtl").read_text().splitlines()
        self.assert_only_the_hull_has_alpha([line.split()[1] for line in lines if line.startswith("map_Kd")])
        self.assert_joined(self.build(self.folder / "out.obj", "--keep-materials"))

    def test_obj_names_a_lost_filter(self):
        messages = self.meshc("export", self.save(vehicle(hull_filter=POINT)), "-o", "out.obj").stderr
        self.assertRegex(messages, r'material "hull";.*\[filter-left-out\]')

    def test_glb_keeps_copies_and_filters(self):
        self.meshc("export", self.save(vehicle(hull_filter=POINT)), "-o", "out.glb")
        document, _ = glb_contents(self.folder / "out.glb")
        found = []
        for material in document["materials"]:
            texture = document["textures"][material["pbrMetallicRoughness"]["baseColorTexture"]["index"]]
            sampler = document["samplers"][texture["sampler"]]
            found.append((material["alphaMode"], sampler.get("magFilter"), sampler.get("minFilter")))
        plain, nearest = ("OPAQUE", None, None), (9728, 9986)
        self.assertEqual(found, [plain, ("OPAQUE", *nearest), plain, ("MASK", *nearest), ("BLEND", *nearest)])


class GltfSamplerTest(MaterialCase):
    def test_only_a_nearest_magnification_needs_the_new_section(self):
        self.scene.json["textures"][0]["sampler"] = 0
        for sampler, filters in ((dict(magFilter=9728), [POINT, LINEAR]), (dict(magFilter=9729, minFilter=9728), []), ({}, [])):
            self.scene.json["samplers"] = [sampler]
            self.material(pbrMetallicRoughness=dict(baseColorTexture=dict(index=0)), normalTexture=dict(index=1))
            self.assertEqual([record.filter for record in self.built.samplers], filters)
            self.assertEqual(self.built.minor_version, 1 if filters else 0)
            self.assertNotIn("gltf-left-out", self.messages)
            # Release 1.0 skips a section that it does not know, unless it is marked as required.
            required = {tag for tag, flags, _ in sections_of((self.folder / "out.meshpack").read_bytes()) if flags & 1}
            self.assertFalse(required & {b"SMPL", b"SPLT"})
