"""What happens to ink on its way to an image. Each function takes ink from 0 to 1, and the size of an em in pixels."""

import random
from collections.abc import Callable
from functools import cache
from random import uniform
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Ink = NDArray[Any]


@cache
def _noise_field() -> Ink:
    return np.random.default_rng(0).standard_normal((700, 6000), np.float32)


def noise(like: Ink, grain: float = 1) -> Ink:
    """Random values around 0 in blobs of about `grain` pixels."""
    field, (height, width) = _noise_field(), like.shape[:2]
    rows, columns = (height, width) if grain <= 1 else (int(height / grain) + 2, int(width / grain) + 2)
    top, left = random.randint(0, len(field) - rows), random.randint(0, field.shape[1] - columns)
    part = field[top : top + rows, left : left + columns]
    return part if grain <= 1 else cv2.resize(part, (width, height))


def _blurred(ink: Ink, sigma: float) -> Ink:
    return cv2.GaussianBlur(ink, (0, 0), max(sigma, 0.2))


def _hardened(ink: Ink, gain: float) -> Ink:
    """Thresholded, but never so high that the thin strokes all go."""
    return np.clip((ink - uniform(0.25, 0.52) * min(1, ink.max())) * gain + 0.5, 0, 1)


def _through(ink: Ink, across: float, down: float, change: Callable[[Ink], Ink], back: int) -> Ink:
    """`change`, done at a lower resolution."""
    height, width = ink.shape
    size = max(2, round(width * min(1, across))), max(2, round(height * min(1, down)))
    return cv2.resize(
        change(cv2.resize(ink, size, interpolation=cv2.INTER_AREA)), (width, height), interpolation=back
    )


def screen(ink: Ink, em: float) -> Ink:
    return cv2.pow(ink, uniform(0.65, 1.35))


def scan(ink: Ink, em: float) -> Ink:
    ink = _blurred(ink * (1 + noise(ink, em / 8) * uniform(0, 0.2)), uniform(0.01, 0.045) * em)
    return np.clip(ink * uniform(1, 1.6), 0, 1)


def photocopy(ink: Ink, em: float) -> Ink:
    """Black and white, with strokes that swell or break."""
    ink = _blurred(ink, uniform(0.01, 0.04) * em)
    ink = ink * (1 + noise(ink, em / 10) * uniform(0, 0.3)) + noise(ink) * uniform(0, 0.07)
    return _hardened(np.minimum(ink, 1), uniform(3, 25))


def fax(ink: Ink, em: float) -> Ink:
    across = uniform(18, 30) / em
    down = random.choice((across, uniform(12, 16) / em))
    rough = uniform(0, 0.25)
    return _through(
        ink,
        across,
        down,
        lambda low: _hardened(np.minimum(low * (1 + noise(low) * rough), 1), 50),
        cv2.INTER_NEAREST,
    )


def thermal(ink: Ink, em: float) -> Ink:
    """Coarse dots that fade in patches, with streaks where the head has failed."""
    dots = uniform(15, 26) / em
    ink = _through(ink, dots, dots, lambda low: _hardened(low, 30), cv2.INTER_LINEAR)
    streaks = np.where(
        noise(ink[:1], em / 18) > uniform(1.2, 2.8), np.float32(uniform(0, 0.5)), np.float32(1)
    )
    fading = 0.8 + noise(ink, em) * uniform(0, 0.3) + noise(ink, em / 12) * uniform(0, 0.3)
    return _blurred(ink * streaks * np.clip(fading, 0.15, 1), uniform(0.01, 0.03) * em)


def dot_matrix(ink: Ink, em: float) -> Ink:
    pitch = em / uniform(10, 13)
    ink = _through(
        ink, random.choice((1, 2)) / pitch, 1 / pitch, lambda low: _hardened(low, 6), cv2.INTER_NEAREST
    )
    rows, columns = (
        np.abs(np.sin((np.arange(side, dtype=np.float32) + 0.5) * np.pi * round(side / pitch) / side))
        for side in ink.shape
    )
    dotted = ink * rows[:, None] * columns ** random.choice((0.3, 1))
    return np.clip(_blurred(dotted, uniform(0.01, 0.03) * em) * (1.6 + noise(ink, em / 4) * 0.25), 0, 1)


def worn_type(ink: Ink, em: float) -> Ink:
    """Typewriters and old books: each letter takes a different amount of ink."""
    ink = _blurred(ink, uniform(0.02, 0.045) * em)
    ink = ink * (1.1 + noise(ink, em * 0.6) * uniform(0.1, 0.25) + noise(ink, em / 10) * uniform(0.05, 0.25))
    return _hardened(np.minimum(ink, 1), uniform(1.5, 5)) * (ink > 0.05)


def clogged(ink: Ink, em: float) -> Ink:
    """A copy of a copy, whose strokes have spread until they touch."""
    ink = _blurred(ink, uniform(0.025, 0.045) * em)
    ink = ink * (1 + noise(ink, em / 8) * uniform(0.05, 0.3))
    return (ink > uniform(0.16, 0.36)).astype(np.float32)


def photo(ink: Ink, em: float) -> Ink:
    """Out of focus or shaken, then sharpened."""
    shaken = cv2.blur(ink, (1 + 2 * int(uniform(0, 0.08) * em), 1 + 2 * int(uniform(0, 0.06) * em)))
    ink = _blurred(shaken, uniform(0.015, 0.055) * em)
    gain = uniform(0, 1.2)
    return cv2.addWeighted(ink, 1 + gain, _blurred(ink, 0.1 * em), -gain, 0)


# With each one's share, and the least em that it leaves legible.
DAMAGE = {
    screen: (36, 0), scan: (17, 0), photocopy: (11, 18), fax: (7, 18), thermal: (7, 18), dot_matrix: (2, 26),
    worn_type: (6, 18), clogged: (4, 26), photo: (10, 0),
}  # fmt: skip


def _stamped(pixels: Ink, ink: Ink, em: float) -> Ink:
    """Under a stamp in another colour, whose large letters are made from the line's own."""
    height, width = ink.shape
    centre = (uniform(0, width), height * uniform(0.3, 0.7))
    matrix = cv2.getRotationMatrix2D(centre, random.choice((-1, 1)) * uniform(5, 30), uniform(1.3, 2.4))
    stamp = cv2.warpAffine(np.clip(ink * 2.5 - 0.4, 0, 1), matrix, (width, height))
    x, run = round(uniform(0, width)), round(random.choice((uniform(-9, 9), uniform(-1, 1))) * em)
    cv2.line(stamp, (x, 0), (x + run, height), 1, 1 + int(em * uniform(0.05, 0.17)))
    # In blue, green and red: a red, a blue, a violet and a green.
    colour = np.array(
        random.choice(((60, 50, 225), (60, 50, 225), (200, 80, 40), (180, 60, 130), (70, 150, 40)))
    )
    cover, under = stamp[..., None] * uniform(0.5, 0.85), np.atleast_3d(pixels)
    stamped: Ink = under + cover * (colour * (under / 255 if random.random() < 0.6 else 1) - under)
    return stamped


def printed(ink: Ink, em: float, *, is_screen: bool) -> NDArray[np.uint8]:
    """Ink on paper, in grey or in colour."""
    paper: Any = min(255, uniform(215, 330) if is_screen else uniform(150, 310))
    dark: Any = random.choices((0, uniform(0, 0.35), uniform(0.3, 0.75)), (4, 5, 1))[0] * paper
    if not is_screen:
        ink = ink + noise(ink, random.choice((1, 1, 2))) * uniform(0, 0.07) * random.random()
        if random.random() < 0.3:  # shadows and stains
            ink = ink + noise(ink, em * uniform(1, 6)) * uniform(0, 0.1)
    pixels = ink * (dark - paper) + paper
    if random.random() < 0.25:
        tint = random.choice((40, 170))
        ends = [(paper - uniform(0, 35), min(dark + uniform(0, tint), paper * 0.8)) for _ in range(3)]
        pixels = cv2.merge([ink * (low - high) + high for high, low in ends])
    if random.random() < 0.025:
        pixels = _stamped(pixels, ink, em)
    if random.random() < (0.22 if is_screen else 0.04):
        pixels = 255 - pixels
    image: NDArray[np.uint8] = np.clip(pixels, 0, 255).astype(np.uint8)
    if random.random() < (0.1 if is_screen else 0.4):
        data = cv2.imencode(
            ".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, random.randint(30 if em > 14 else 55, 92)]
        )[1]
        image = np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED), np.uint8)
    return image
