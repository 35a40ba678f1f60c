"""Draws the pages and lines that calibration measures: print, screens and photographed signs, from a seed."""

import random
import string
from functools import cache
from importlib.metadata import distribution

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

LATIN_FACES = [
    ("matplotlib", f"matplotlib/mpl-data/fonts/ttf/{name}.ttf")
    for name in (
        *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSansMono", "DejaVuSansMono-Bold"),
        *("DejaVuSerif", "DejaVuSerif-Bold", "STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic"),
    )
]
CJK_FACES = [("mplfonts", f"mplfonts/fonts/Noto{style}CJKsc-Regular.otf") for style in ("Sans", "Serif")]
# Common Chinese characters are the first level of GB 2312, and kana are two of its earlier rows.
CJK = "".join(
    bytes([row, cell]).decode("gb2312")
    for row in (0xA4, 0xA5, *range(0xB0, 0xD7))
    for cell in range(0xA1, 0xF3)
)
LETTERS = "eeeeeettttaaaaoooiiinnnsssrrrhhllddcumfpgwybvkxjqzéüñ"


@cache
def font(face: tuple[str, str], size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(distribution(face[0]).locate_file(face[1])), size)


def phrase(dice: random.Random, cjk: bool, words: int) -> str:
    def word() -> str:
        if dice.random() < 0.15:
            return "".join(dice.choices(string.digits * 3 + ".,-/:$%()", k=dice.randint(1, 8)))
        if cjk:
            return "".join(dice.choices(CJK, k=dice.randint(1, 5))) + dice.choice(["", "", "，", "。", "："])
        letters = "".join(dice.choices(LETTERS, k=dice.randint(1, 9)))
        return dice.choice([letters] * 3 + [letters.title(), letters.upper()]) + dice.choice(
            [""] * 8 + [*",.:"]
        )

    text = ("" if cjk else " ").join(word() for _ in range(words))
    return text.upper() if dice.random() < 0.2 else text


def colours(dice: random.Random) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Paper and ink."""
    if dice.random() < 0.45:
        return (dice.randint(235, 255),) * 3, (dice.choice([0, 0, 40, 110]),) * 3
    light = tuple(dice.randint(130, 255) for _ in range(3))
    dark = tuple(dice.randint(0, 110) for _ in range(3))
    return (light, dark) if dice.random() < 0.5 else (dark, light)


def worn(dice: random.Random, image: Image.Image, text_size: float) -> np.ndarray:
    """As a scanner, a fax or a camera would leave it."""
    pixels = np.asarray(image).astype(np.float32)
    noise = np.random.default_rng(dice.getrandbits(32))
    if dice.random() < 0.5:
        pixels = cv2.GaussianBlur(pixels, (0, 0), dice.uniform(0.01, 0.07) * text_size)
    if dice.random() < 0.3:
        pixels *= cv2.resize(noise.uniform(0.5, 1.1, (3, 4)).astype(np.float32), image.size)[..., None]
    if dice.random() < 0.5:
        pixels += noise.normal(0, dice.uniform(1, 12), pixels.shape[:2])[..., None]
    if dice.random() < 0.12:
        grey = pixels.mean(axis=2, keepdims=True)
        pixels = np.repeat(255.0 * (grey > (grey.min() + grey.max()) / 2), 3, axis=2)
    quality = [cv2.IMWRITE_JPEG_QUALITY, dice.choice([35, 70, 100, 100])]
    return cv2.imdecode(
        cv2.imencode(".jpg", pixels.clip(0, 255).astype(np.uint8), quality)[1], cv2.IMREAD_COLOR
    )


def line(dice: random.Random) -> np.ndarray:
    cjk = dice.random() < 0.3
    size = dice.choice([10, 12, 16, 24, 36, 48])
    face = font(dice.choice(CJK_FACES if cjk else LATIN_FACES), size)
    text = phrase(dice, cjk, dice.choice([1, 1, 2, 4, 7]))
    left, top, right, bottom = face.getbbox(text)
    margin = size * dice.uniform(0.05, 0.35)
    paper, ink = colours(dice)
    image = Image.new("RGB", (round(right - left + 2 * margin), round(bottom - top + 2 * margin)), paper)
    ImageDraw.Draw(image).text((margin - left, margin - top), text, ink, face)
    height = dice.choice([32, 48])
    steps = image.width * height / image.height * dice.uniform(0.7, 1.2) / 8
    return cv2.resize(worn(dice, image, size), (8 * max(4, round(steps)), height))


def page(dice: random.Random) -> np.ndarray:
    width, height = dice.choice([(640, 640), (480, 800), (800, 480), (640, 96), (160, 64)])
    paper, ink = colours(dice)
    image = Image.new("RGB", (width, height), paper)
    draw = ImageDraw.Draw(image)
    cluttered = dice.random() < 0.4
    for _ in range(60 if cluttered else dice.randint(0, 6)):
        x, y = dice.randrange(width), dice.randrange(height)
        box = (x, y, x + dice.choice([1, 8, 60, 300]), y + dice.choice([1, 8, 60, 300]))
        fill = dice.choice(colours(dice)) if cluttered else None
        dice.choice([draw.rectangle, draw.rectangle, draw.ellipse])(box, fill, ink)
    body, cjk, y = dice.choice([8, 10, 13, 18, 28]), dice.random() < 0.3, dice.uniform(0, 20)
    sparse = cluttered or dice.random() < 0.3
    while y < height:
        size = body * dice.choice([1] * 8 + [2, 4])
        face = font(dice.choice(CJK_FACES if cjk else LATIN_FACES), size)
        text = phrase(dice, cjk, dice.randint(1, 3 if sparse else 20))
        colour = dice.choice(colours(dice)) if cluttered else ink
        draw.text((dice.uniform(0, width * 0.7) if sparse else 20, y), text, colour, face)
        y += size * dice.uniform(1.1, 6 if sparse else 1.8)
    angle = dice.choice([0, 0, 0, 0, 90, 180, dice.uniform(-25, 25)])
    return worn(dice, image.rotate(angle, Image.Resampling.BICUBIC, fillcolor=paper), body)
