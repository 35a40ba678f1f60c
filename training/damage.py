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


def broken_type(ink: Ink, em: float) -> Ink:
    """Under-inked or over-exposed, so that hairlines and joins are gone."""
    ink = _blurred(ink, uniform(0.02, 0.04) * em)
    ink = ink * (1 + noise(ink, em / 9) * uniform(0.1, 0.3) + noise(ink, em * 1.5) * uniform(0, 0.12))
    stems = float(np.quantile(ink[::2, ::2][ink[::2, ::2] > 0.15], 0.8)) if ink.max() > 0.4 else 0.3
    return (ink > stems * uniform(0.5, 0.72)).astype(np.float32)


def clogged(ink: Ink, em: float) -> Ink:
    """A copy of a copy, whose strokes have spread until they touch."""
    ink = _blurred(ink, uniform(0.025, 0.045) * em)
    ink = ink * (1 + noise(ink, em / 8) * uniform(0.05, 0.3))
    return (ink > uniform(0.16, 0.36)).astype(np.float32)


def photo(ink: Ink, em: float) -> Ink:
    """Out of focus or shaken, then sharpened."""
    shaken = cv2.blur(ink, (1 + 2 * int(uniform(0, 0.08) * em), 1 + 2 * int(uniform(0, 0.06) * em)))
    ink = _blurred(shaken, uniform(0.015, 0.07) * em)
    gain = random.choice((0, uniform(0, 1.2)))
    return cv2.addWeighted(ink, 1 + gain, _blurred(ink, 0.1 * em), -gain, 0)


# With each one's share, and the least em that it leaves legible.
DAMAGE = {
    screen: (27, 0), scan: (17, 0), photocopy: (12, 18), fax: (8, 18), thermal: (7, 18), dot_matrix: (2, 26),
    worn_type: (6, 18), broken_type: (5, 26), clogged: (5, 26), photo: (13, 0),
}  # fmt: skip


def printed(ink: Ink, em: float, *, is_screen: bool) -> NDArray[np.uint8]:
    """Ink on paper."""
    paper = min(255, uniform(200, 330) if is_screen else uniform(120, 330))
    dark = random.choices((0, uniform(0, 0.35), uniform(0.3, 0.75)), (4, 5, 1))[0] * paper
    if not is_screen:
        ink = ink + noise(ink, random.choice((1, 1, 2))) * uniform(0, 0.07) * random.random()
        if random.random() < 0.3:  # shadows and stains
            ink = ink + noise(ink, em * uniform(1, 6)) * uniform(0, 0.1)
    pixels = ink * (dark - paper) + paper
    if random.random() < (0.22 if is_screen else 0.04):
        pixels = 255 - pixels
    image: NDArray[np.uint8] = np.clip(pixels, 0, 255).astype(np.uint8)
    if random.random() < (0.1 if is_screen else 0.4):
        data = cv2.imencode(
            ".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, random.randint(30 if em > 14 else 55, 92)]
        )[1]
        image = np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED), np.uint8)
    return image
