"""Inputs like a game's vehicle mod: 72 small models that share 16 PNG atlases."""

import math
import random
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont  # type: ignore[import]
from shapes import Shape, moved, ridged_torus

# The width and height of each atlas, and the number of models that use it.
ATLASES = [
    (1024, 1024, 4), (2048, 2048, 9), (1024, 1024, 2), (2048, 1024, 5),
    (1024, 1024, 3), (2048, 2048, 6), (1024, 1024, 6), (1024, 1024, 1),
    (2048, 2048, 8), (1024, 1024, 4), (1024, 2048, 3), (1024, 1024, 5),
    (1536, 1536, 4), (2048, 2048, 7), (1024, 1024, 3), (1024, 1024, 2),
]  # fmt: skip

GLASS_ALPHA = 110
DARK = (28, 28, 30, 255)
LIGHT = (235, 235, 228, 255)


@dataclass(frozen=True)
class Panel:
    """A painted rectangle of an atlas, in texels."""

    left: int
    top: int
    width: int
    height: int


def divide(panel: Panel, depth: int, dice: random.Random) -> list[Panel]:
    """Cuts across the longer side, `depth` times over, and leaves a gap around each piece."""
    if depth == 0:
        gap = dice.randint(2, 9)
        return [Panel(panel.left + gap, panel.top + gap, panel.width - 2 * gap, panel.height - 2 * gap)]
    share = dice.uniform(0.35, 0.65)
    if panel.width > panel.height:
        first = replace(panel, width=round(panel.width * share))
        second = replace(panel, left=panel.left + first.width, width=panel.width - first.width)
    else:
        first = replace(panel, height=round(panel.height * share))
        second = replace(panel, top=panel.top + first.height, height=panel.height - first.height)
    return divide(first, depth - 1, dice) + divide(second, depth - 1, dice)


def paint(panel: Panel, color: NDArray[np.float64], dice: random.Random) -> Image.Image:
    """An opaque coat that is flat, shaded, or shaded and weathered with stains and grain."""
    noise = np.random.default_rng(dice.getrandbits(32))
    finish = dice.choice(["flat", "shaded", "weathered", "weathered"])
    light = np.zeros((panel.height, panel.width))
    if finish != "flat":
        light += np.linspace(dice.uniform(5, 25), -dice.uniform(5, 25), panel.height)[:, None]
    if finish == "weathered":
        stains = noise.normal(0, 5, (2 + panel.height // 24, 2 + panel.width // 12)).astype(np.float32)
        light += np.asarray(Image.fromarray(stains).resize((panel.width, panel.height), Image.BICUBIC))
        light += noise.normal(0, dice.uniform(0.5, 2.5), light.shape)
    texels = np.clip(np.rint(color + light[:, :, None]), 0, 255).astype(np.uint8)
    return Image.fromarray(texels).convert("RGBA")


def add_markings(image: Image.Image, stripe: tuple[int, ...], dice: random.Random) -> None:
    """Seams, rivets, a stripe and lettering, with soft edges as a paint program gives them."""
    draw = ImageDraw.Draw(image)
    if dice.random() < 0.3:
        top = dice.randrange(image.height)
        draw.rectangle((0, top, image.width, top + image.height // 8), fill=stripe)
    for x in range(dice.randint(20, 90), image.width, dice.randint(60, 140)):
        draw.line((x, 0, x, image.height), fill=DARK)
        for y in range(6, image.height, 14):
            draw.ellipse((x + 4, y, x + 6, y + 2), fill=DARK)
    if dice.random() < 0.5:
        letters = Image.new("L", (48, 12))
        ImageDraw.Draw(letters).text((0, 0), f"MK-{dice.randrange(10_000)}", 255, ImageFont.load_default())
        scale = dice.uniform(1, 2.5)
        letters = letters.resize((round(letters.width * scale), round(letters.height * scale)), Image.BILINEAR)
        image.paste(dice.choice([DARK, LIGHT]), (image.width // 8, image.height // 3), letters)


def add_window(image: Image.Image) -> None:
    pane = (image.width // 6, image.height // 5, image.width * 5 // 6, image.height * 3 // 5)
    ImageDraw.Draw(image).rounded_rectangle(pane, 8, fill=(60, 90, 105, GLASS_ALPHA), outline=DARK, width=3)


def add_grille(image: Image.Image) -> None:
    draw = ImageDraw.Draw(image)
    for y in range(8, image.height - 16, 18):
        for x in range(8, image.width - 16, 18):
            draw.ellipse((x, y, x + 11, y + 11), fill=(0, 0, 0, 0))


def make_atlas(width: int, height: int, has_alpha: bool, dice: random.Random) -> tuple[Image.Image, list[Panel]]:
    """A fifth of the atlas is unused. With alpha, that is clear, and the first panels have glass or cut-outs."""
    panels = divide(Panel(0, 0, width, height), 6, dice)
    dice.shuffle(panels)
    panels = panels[: len(panels) * 4 // 5]
    livery = np.array([dice.uniform(50, 200) for _ in range(3)])
    colors = [livery, livery, livery * 0.6, np.array([150.0, 152, 155]), np.array([58.0, 56, 54])]
    stripe = (*(dice.randrange(256) for _ in range(3)), 255)

    atlas = Image.new("RGBA", (width, height))
    for number, panel in enumerate(panels):
        image = paint(panel, dice.choice(colors), dice)
        add_markings(image, stripe, dice)
        if has_alpha and number < 3:
            add_window(image)
        elif has_alpha and number < 6:
            add_grille(image)
        atlas.paste(image, (panel.left, panel.top))
    return atlas if has_alpha else atlas.convert("RGB"), panels


def make_vehicle(atlas: Image.Image, panels: list[Panel], dice: random.Random) -> list[Shape]:
    """300 to 5,000 triangles, in pieces that each show one panel."""
    triangles = min(max(dice.lognormvariate(7.1, 0.7), 300), 5000)
    chosen = dice.sample(panels, dice.randint(12, 30))
    side = round(math.sqrt(triangles / len(chosen) / 2))
    pieces = []
    for number, panel in enumerate(chosen):
        piece = moved(ridged_torus(side, side), 40 * number)
        texels = (panel.left + 1, panel.top + 1) + piece.uvs * (panel.width - 2, panel.height - 2)
        pieces.append(replace(piece, uvs=texels / atlas.size))
    return pieces


def write_atlases(folder: Path) -> list[tuple[str, str, list[Shape]]]:
    """Also lists them in atlases.txt, from the folder above. Returns each model's name, texture and shapes."""
    dice = random.Random(1)
    (folder / "textures").mkdir(parents=True, exist_ok=True)
    models = []
    listing = ""
    for number, (width, height, model_count) in enumerate(ATLASES):
        name = f"vehicle{number:02}"
        texture = f"textures/{name}.png"
        atlas, panels = make_atlas(width, height, has_alpha=number % 4 < 2, dice=dice)
        atlas.save(folder / texture)
        listing += f"{folder.name}/{texture}\n"
        models += [(f"{name}_{variant}", texture, make_vehicle(atlas, panels, dice)) for variant in range(model_count)]
    (folder / "atlases.txt").write_text(listing)
    return models
