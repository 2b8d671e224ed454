"""What a pack cannot keep of an FBX file gets a warning that names it, and harmless data gets none."""

import numpy as np
from fbx_case import FbxTest
from fbx_writer import USER, WEDGE_FACES, Curve, Key, R, Scene, T, array, layer, line, record

VELOCITY = 0x10000000


def slide(scene, model, curve, **more):
    scene.take("slide", {(model, T): [curve, None, None]}, **more)


def add_skin(scene, model, *children):
    """Gives its one cluster."""
    return scene.cluster(scene.skin(model, *children), scene.model("bone"), {0: 1}, Transform=np.eye(4))


def add_material(scene, model):
    scene.connect(material := scene.material("paint"), model)
    return material


def add_other_geometry(scene, subtype):
    scene.add("Geometry", "", subtype, to=scene.model("other", subtype=subtype))


def add_layers(model, kind, row):
    model.geometry.children += [layer(kind, "AllSame", [(number / 10, *row)], number=number) for number in range(9)]


def add_velocity(scene, model):
    slide(scene, model, Curve([Key(0, 0, USER | VELOCITY, velocities=(0.5, 0.5)), Key(1, 1)]))


def add_two_layered_images(scene, model):
    stack = scene.add("LayeredTexture", "stack", to=add_material(scene, model), on="DiffuseColor")
    scene.texture("a.png", stack, None)
    scene.texture("b.png", stack, None)


def add_maps_that_need_nine_sets(scene, model):
    model.geometry.children += [layer("UV", "AllSame", [(number, 0)], number=number) for number in range(8)]
    material = add_material(scene, model)
    scene.texture("a.png", material)
    scene.texture("b.png", material, "EmissiveColor", dict(Scaling=(2, 2, 1)))


def limited(model, **properties):
    model.properties |= {"RotationActive": 1, "RotationMaxX": 1, "RotationMax": (30, 0, 0)} | properties


# Words of the warning, the name that it must give, and what to do to a scene that has the model "wedge".
LEFT_OUT = [
    ("NURBS", "other", lambda scene, model: add_other_geometry(scene, "NurbsSurface")),
    ("patches", "other", lambda scene, model: add_other_geometry(scene, "Patch")),
    ("splines", "other", lambda scene, model: add_other_geometry(scene, "NurbsCurve")),
    ("lines", "other", lambda scene, model: add_other_geometry(scene, "Line")),
    ("subdivision", "wedge", lambda scene, model: model.geometry.children.extend([record("Smoothness", 3), record("PreviewDivisionLevels", 2)])),
    ("hole", "wedge", lambda scene, model: model.geometry.children.append(layer("Hole", "ByPolygon", [0, 1, 0, 0]))),
    ("geometry cache", "wedge", lambda scene, model: scene.add("Deformer", "cache", "VertexCacheDeformer", to=model.geometry)),
    ("constraints", "aim", lambda scene, model: scene.add("Constraint", "aim", "Aim")),
    ("constraints", "wedge", lambda scene, model: scene.connect(scene.model("target"), model, "LookAtProperty")),
    ("limits", "wedge", lambda scene, model: limited(model, **{R: (45, 0, 0)})),
    ("limits", "wedge", lambda scene, model: (limited(model), scene.take("turn", {(model, R): [line(0, 45), None, None]}))),
    ("dual-quaternion", "wedge", lambda scene, model: add_skin(scene, model, record("SkinningType", "DualQuaternion"))),
    ("dual-quaternion", "wedge", lambda scene, model: add_skin(scene, model, record("SkinningType", "Blend"), array("BlendWeights", "d", [0.5]))),
    ("first skin", "wedge", lambda scene, model: (add_skin(scene, model), add_skin(scene, model))),
    ("additive", "wedge", lambda scene, model: add_skin(scene, model).children.append(record("Mode", "Additive"))),
    ("layered", "stack", add_two_layered_images),
    ("no image", "noise", lambda scene, model: scene.texture("", add_material(scene, model), name="noise")),
    ("animation layer", "layer1", lambda scene, model: slide(scene, model, line(0, 1), more_layers=[(dict(BlendMode=7), {(model, T): [1.0] * 3})])),
    ("velocities", "wedge", add_velocity),
    ("out of order", "wedge", lambda scene, model: slide(scene, model, Curve([Key(0, 0), Key(1, 1), Key(0.5, 2)]))),
    ("not finite", "wedge", lambda scene, model: slide(scene, model, line(0, float("nan"), 1))),
    ("visibility", "wedge", lambda scene, model: scene.take("blink", {(model, "Visibility"): line(1, 0)})),
    ("visibility", "wedge", lambda scene, model: scene.take("gone", {(model, "Visibility"): line(0, 0)})),
    ("material", "paint", lambda scene, model: scene.take("fade", {(add_material(scene, model), "DiffuseFactor"): line(1, 0)})),
    ("geometric", "wedge", lambda scene, model: scene.take("drift", {(model, "GeometricTranslation"): [line(0, 1), None, None]})),
    ("8 UV sets", "wedge", lambda scene, model: add_layers(model, "UV", (0,))),
    ("8 colour sets", "wedge", lambda scene, model: add_layers(model, "Color", (0, 0, 1))),
    ("tiling", "paint", add_maps_that_need_nine_sets),
]

HARMLESS = {
    "camera": lambda scene, model: scene.connect(model, scene.model("camera", subtype="Camera"), "LookAtProperty"),
    "light": lambda scene, model: scene.add("NodeAttribute", "", "Light", to=scene.model("lamp", subtype="Light")),
    "no holes": lambda scene, model: model.geometry.children.append(layer("Hole", "ByPolygon", [0] * 4)),
    "no preview": lambda scene, model: model.geometry.children.extend([record("Smoothness", 0), record("PreviewDivisionLevels", 2)]),
    "inactive constraint": lambda scene, model: scene.add("Constraint", "aim", "Aim", dict(Active=0)),
    "within limits": lambda scene, model: limited(model, **{R: (20, 0, 0)}),
    "linear skin": lambda scene, model: add_skin(scene, model, record("SkinningType", "Linear")),
    "rigid skin": lambda scene, model: add_skin(scene, model, record("SkinningType", "Rigid")),
    "always visible": lambda scene, model: scene.take("still", {(model, "Visibility"): line(1, 1)}),
    "blinking null": lambda scene, model: scene.take("blink", {(scene.model("null"), "Visibility"): line(1, 0)}),
}


def changed_scene(change):
    scene = Scene()
    change(scene, scene.mesh("wedge"))
    return scene


class OmissionTest(FbxTest):
    def test_each_omission_is_named_once_and_keeps_the_mesh(self):
        results = self.compile_all({number: changed_scene(change).binary() for number, (_, _, change) in enumerate(LEFT_OUT)})
        for (words, name, _), (pack, messages, _) in zip(LEFT_OUT, results.values()):
            with self.subTest(words):
                (warning,) = [message for message in messages.splitlines() if message.endswith("[fbx-left-out]")]
                for expected in (": warning: left out ", words, f'"{name}"'):
                    self.assertIn(expected, warning)
                self.assertEqual(pack.levels[0].triangle_count, len(WEDGE_FACES))

    def test_harmless_data_gives_no_message(self):
        results = self.compile_all({label: changed_scene(change).binary() for label, change in HARMLESS.items()})
        self.assertEqual({label: result.messages for label, result in results.items() if result.messages}, {})

    def test_many_owners_share_one_warning(self):
        scene = Scene()
        scene.mesh("wedge")
        for name in "abcde":
            scene.model(name, subtype="Nurb")
        self.assertRegex(self.refused(scene.text(6100), "--strict", name="a.fbx"), r'NURBS.* "a", "b", "c", "d", "e"; .*\[fbx-left-out\]')
