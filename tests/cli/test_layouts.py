"""Vertex layouts, quantisation, tangents and conventions."""

import json
import math
import random
import struct
import subprocess

import packfile
from packfile import ELEMENT_TYPES, Semantic
from support import MeshcTest, ball, by_position, corners_of, cube, mqo, mqo_object, square, triangles_of, volume

PAINTED = mqo(square("M(0) UV(0 1 0 0 0.5 0 0.5 1) COL(4278190335 4278190335 4278190335 4278190335)"), materials=['"m" vcol(1)'])
BALL = mqo(ball(), materials=['"m"'])
# The largest error that each type may have, as a share of the range that it covers.
PRECISION = dict(d3dcolor=1 / 510, ubyte4=1 / 510, ubyte4n=1 / 510, udec3=1 / 2046, dec3n=1 / 2044, float16_2=2**-11, float16_4=2**-11)


def first_vertex(pack, stream=0):
    return pack.contents(pack.vertex_buffers[stream])[: pack.declarations[0].strides[stream]]


class SpecTest(MeshcTest):
    def shape(self, spec, *options):
        self.pack = self.build(PAINTED, "--layout", spec, *options)
        declaration = self.pack.declarations[0]
        return [element.offset for element in self.pack.elements[:-1]], declaration.strides[: declaration.stream_count], declaration.fvf

    def test_engines_structs_come_out_exactly(self):
        wide = "position:float3 normal0:float3 normal1=tangent:float3 normal2=binormal:float3 texcoord0=uv0+uv1:float4 color:d3dcolor"
        self.assertEqual(self.shape(wide), ([0, 12, 24, 36, 48, 64], (68,), 0))
        expected = struct.pack("<16f4B", 0, 0, 0, 0, 0, -1, 1, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 255, 255)
        self.assertEqual(first_vertex(self.pack), expected)

        gapped = "texcoord0:float4 position:float4 pad:20 color0:d3dcolor color1:d3dcolor texcoord1:float2"
        self.assertEqual(self.shape(gapped), ([0, 16, 52, 56, 60], (68,), 0))
        self.assertEqual(first_vertex(self.pack), struct.pack("<8f20x2I2f", 0, 1, 0, 1, 0, 0, 0, 1, 0xFFFF0000, 0xFFFFFFFF, 0, 0))
        self.assertEqual(self.shape("position:float4 normal:float3 texcoord:float2"), ([0, 16, 28], (36,), 0x4112))

    def test_presets_and_fvf_codes(self):
        self.assertEqual(self.shape("fixed"), ([0, 12, 24, 28], (36,), 0x152))
        self.assertEqual(self.shape("tangent")[1:], ((52,), 0))
        for profile in ("sm3", "sm2", "portable"):
            self.assertEqual(self.shape("compact", "--profile", profile)[1], (16,))
            self.meshc("verify", "out.meshpack", "--profile", profile)
        for code, stride in ((0x112, 32), (0x002, 12), (0x1118, 40), (0x70262, 36), (0x4082, 20)):
            self.assertEqual(self.shape(f"fvf:{code:#x}")[1:], ((stride,), code))

    def test_sixteen_streams_and_defaults(self):
        extras = ["blendweight:float4", "blendindices:ubyte4", "psize:float1", "position1:float3", "color3:float4", "fog:float1"]
        self.assertEqual(len(self.shape("|".join(["position:float3", *extras, *(f"texcoord{n}:float1" for n in range(9))]))[1]), 16)
        defaults = [struct.pack("<4f", 1, 0, 0, 0), bytes(4), struct.pack("<f", 1), bytes(12), struct.pack("<4f", 1, 1, 1, 1), bytes(4)]
        self.assertEqual([first_vertex(self.pack, stream) for stream in range(1, 7)], defaults)

    def test_bad_spec_points_at_the_word_and_names_the_rule(self):
        for spec, expected in (
            ("normal:flaot3", "word 2, 'normal:flaot3': .*float3"), ("position0:float2", "word 2, .*occurs once"),
            ("pad:6", "'pad:6': .*multiples of 4"), ("texcoord16:float2", "at most 15"), ("tessfactor:float1", "tessellator"),
            ("texcoord=uv0+normal:float4", "4 components"), ("color=paint:d3dcolor", "'paint' is not one of the sources"),
            ("pad:244", "MaxStreamStride"), ("|", "stream 2 has no element"), ("".join(f"|color{n}:float1" for n in range(16)), "MaxStreams"),
        ):  # fmt: skip
            self.assertRegex(self.refused(PAINTED, "--layout", "position:float3 " + spec, status=2), expected)
        for spec in ("normal:float3", "fvf:0x144", "fvf:0x113", "fvf:x", "fancy", ""):
            self.refused(PAINTED, "--layout", spec, status=2)

    def test_profiles_hold_types_and_streams(self):
        for spec, least in (("color:ubyte4", "sm2"), ("|color:d3dcolor", "sm2"), ("normal:short4n", "sm3"), ("normal:dec3n", "any")):
            order = ["portable", "sm2", "sm3", "any"]
            self.shape("position:float3 " + spec, "--profile", least)
            self.meshc("verify", "out.meshpack", "--profile", least)
            lower = order[order.index(least) - 1]
            self.assertIn("[past-profile]", self.meshc("verify", "out.meshpack", "--profile", lower, status=1).stderr)
            self.refused(PAINTED, "--layout", "position:float3 " + spec, "--profile", lower, status=2)
        self.shape("position:float3 normal:dec3n")
        self.assertIn("[rare-type]", self.messages)

    def test_cpp_compiles_and_agrees_with_its_own_elements(self):
        self.shape("texcoord1:short2n pad:8 position:float16_4 color:d3dcolor pad:4 | normal:dec3n")
        header = self.meshc("info", "out.meshpack", "--cpp").stdout
        self.assertIn("{0, 12, D3DDECLTYPE_FLOAT16_4, D3DDECLMETHOD_DEFAULT, D3DDECLUSAGE_POSITION, 0}", header)
        self.assertIn("float2 texcoord1 : TEXCOORD1;", header)
        checks = "static_assert(offsetof(VertexStream0, color0) == 20 && sizeof(VertexStream0) == 28, \"\");"
        subprocess.run(["x86_64-w64-mingw32-g++-posix", "-fsyntax-only", self.write("vertex.cpp", header + checks)], check=True)


class PrecisionTest(MeshcTest):
    def test_random_meshes_come_back_from_random_layouts(self):
        choose = random.Random(5)
        wide = [name for name, stored, _ in ELEMENT_TYPES if stored[0] in "34I"]
        narrow = [name for name, _, _ in ELEMENT_TYPES if name != "float1"]
        for case in range(48):
            size = 10 ** choose.uniform(-2, 3)
            points = [tuple(choose.uniform(0, size) for _ in range(3)) for _ in range(12)]
            faces = [(tuple(choose.sample(range(12), 3)), f"UV({' '.join(str(choose.uniform(-2, 2)) for _ in range(6))})") for _ in range(9)]
            # Blended, so that the triangles stay in order.
            model = mqo(mqo_object("o", points, faces, each="M(0)"), materials=['"m" col(1 1 1 0.5)'])
            types = dict(position=wide[case % len(wide)], normal=choose.choice(wide), texcoord=narrow[case % len(narrow)])
            words = choose.sample([f"{usage}:{kind}" for usage, kind in types.items()], 3)
            spec = "".join(word + choose.choice([" ", " | ", " pad:8 "]) for word in words) + "color:float1"
            options = choose.choice([[], ["--no-index"], ["--index", "32"]])
            exact, packed = self.build(model), self.build(model, "--layout", spec, *options)
            for semantic, kind, extent in zip((Semantic.POSITION, Semantic.NORMAL, Semantic.UV), types.values(), (size, 2, 4)):
                pairs = zip(corners_of(exact, semantic), corners_of(packed, semantic), strict=True)
                error = max(abs(x - y) for (_, a), (_, b) in pairs for x, y in zip(a, b))
                stated = next(attribute.error for attribute in packed.attributes if attribute.semantic == semantic)
                self.assertLessEqual(error, stated + 1e-6 * extent, spec)
                self.assertLessEqual(stated, extent * (1e-6 + PRECISION.get(kind, 0 if "float" in kind else 1 / 131068)), spec)

    def test_preset_widens_where_a_spec_warns(self):
        far = [(1000 + x, y, 0) for x, y in ((0, 0), (0, 0.01), (0.01, 0.01), (0.01, 0))]
        for model, spec, stride in (
            (mqo(square("UV(0 0 0 1 1 1 1 0)"), square("UV(0 0 0 1e5 1e5 1e5 1e5 0)")), "texcoord:float16_2", 20),
            (mqo(square(), mqo_object("detail", far, [(0, 1, 2, 3)])), "", 20),
        ):
            pack = self.build(model, "--layout", "compact")
            self.assertEqual((pack.declarations[0].strides[0], len(triangles_of(pack))), (stride, 4))
            self.assertIn("[layout-widened]", self.messages)
            self.build(model, "--layout", "position:float16_4 " + spec)
            self.assertRegex(self.messages, r"warning: .* is off by up to .*\[precision-lost\]")

    def test_parts_share_one_grid(self):
        pack = self.build(mqo(cube("a", 0.3, (0.7, 0.3, 0.3)), cube("b", 7, (8, 7, 7))), "--layout", "compact")
        first, second = (set(by_position(pack, Semantic.NORMAL, part)) for part in (0, 1))
        self.assertEqual(len(first & second), 1)

    def test_dedup_comes_after_rounding(self):
        faces = [((0, 1, 2), "UV(0 0 0 1 1 1)"), ((0, 2, 3), "UV(0.0001 0 1 1 1 0)")]
        model = mqo(mqo_object("o", [(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 0, 0)], faces))
        counts = [self.build(model, "--layout", f"position:float3 texcoord:{kind}").levels[0].vertex_count for kind in ("float2", "ubyte4n")]
        self.assertEqual(counts, [5, 4])


class TangentTest(MeshcTest):
    def test_frames_are_those_of_mikktspace(self):
        mirrored = ball(uv=lambda ring, step: (abs(step - 12) / 12 + 0.02 * ring, ring**2 / 144))
        for model, options in ((BALL, []), (mqo(mirrored, materials=['"m"']), []), (BALL, ["--smooth-angle", 5]), (BALL, ["--flip-v"])):
            pack = self.build(model, "--layout", "tangent", *options)
            flat = [[x for _, value in corners_of(pack, semantic) for x in value] for semantic in (Semantic.POSITION, Semantic.NORMAL, Semantic.UV, Semantic.TANGENT)]
            self.assert_near(flat[3], self.node("tangents.js", text=json.dumps(flat[:3])), 1e-4)

    def test_uvs_with_no_area_give_a_unit_frame(self):
        for attributes in ("", "UV(0 0 0 0 0 0 0 0)", "UV(0 0 1 1 2 2 3 3)"):
            pack = self.build(mqo(cube(each=attributes)), "--layout", "tangent")
            for (_, tangent), (_, normal) in zip(corners_of(pack, Semantic.TANGENT), corners_of(pack, Semantic.NORMAL)):
                self.assert_near((math.hypot(*tangent[:3]), abs(tangent[3]), sum(t * n for t, n in zip(tangent, normal))), (1, 1, 0))

    def test_mirrored_uvs_split_their_seam_with_opposite_signs(self):
        points = [(x, y, 0) for x in range(3) for y in range(2)]
        faces = [((0, 1, 3, 2), "UV(0 1 0 0 1 0 1 1)"), ((2, 3, 5, 4), "UV(1 1 1 0 0 0 0 1)")]
        pack = self.build(mqo(mqo_object("o", points, faces)), "--layout", "tangent")
        self.assertEqual(pack.levels[0].vertex_count, 8)
        self.assertEqual({tangent for point, tangent in corners_of(pack, Semantic.TANGENT) if point[0] == 1}, {(1, 0, 0, 1), (-1, 0, 0, -1)})


class ConventionTest(MeshcTest):
    MODEL = mqo(ball(), cube(at=(3, 0, 5), fields="translation 1 2 3; rotation 10 20 30"), materials=['"m"'])

    def test_stored_data_follows_each_flag(self):
        plain = self.build(self.MODEL)
        for flag, bit, sign, z, v in (("--right-handed", 1, -1, -1, 1), ("--flip-winding", 2, -1, 1, 1), ("--flip-v", 4, 1, 1, -1)):
            pack = self.build(self.MODEL, flag)
            self.assertEqual(pack.models[0].flags, bit)
            self.assert_near(volume(triangles_of(pack)), sign * volume(triangles_of(plain)))
            self.assert_near((pack.parts[1].bounds.center, pack.nodes[1].local[3]), ((3, 0, -5 * z), (1, 2, -3 * z)))
            self.assertEqual(by_position(pack, Semantic.UV)[0, 1, 0][1], 0 if v == 1 else 1)

    def test_our_own_tools_undo_them(self):
        for name, flags in (("plain", []), ("changed", ["--right-handed", "--flip-winding", "--flip-v"])):
            self.build(self.MODEL, "--layout", "tangent", *flags)
            self.meshc("export", "out.meshpack", "-o", name + ".glb")
            self.meshc("build", name + ".glb")
            (self.folder / "out.meshpack").rename(self.folder / f"{name}-direct.meshpack")
        self.assert_valid_glb("changed.glb")
        self.meshc("diff", "plain.meshpack", "changed.meshpack")
        lines = self.meshc("diff", "plain-direct.meshpack", "changed-direct.meshpack", status=1).stdout.splitlines()
        self.assertEqual(lines, ['model "model": conventions is only in the second'])
        self.assertEqual(packfile.read(self.folder / "changed.meshpack").models[0].flags, 0)
