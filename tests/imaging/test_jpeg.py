"""Damage that loses part of a JPEG is refused, and what cameras and scanners get wrong is not."""

import numpy as np
import pytest

from support.decoding import decode, failure
from support.drawing import encoded, page_of

PAGE = page_of(*(f"Ship {7919 * n} brought timber and salt" for n in range(12)), ink="navy")
END = b"\xff\xd9"
KINDS = pytest.mark.parametrize(
    ("mode", "settings"),
    [
        *((mode, {}) for mode in ("L", "RGB", "CMYK")),
        *(("RGB", {name: True}) for name in ("optimize", "progressive", "restart_marker_rows")),
    ],
)
DAMAGE = {
    "cut": lambda data, half: data[:half],
    "cut and closed": lambda data, half: data[:half] + END,
    "second half zeros": lambda data, half: data[:half] + bytes(len(data) - half),
    "zeros up to the end marker": lambda data, half: data[:half] + bytes(len(data) - half - 2) + END,
    "a sector of zeros": lambda data, half: data[:half] + bytes(512) + data[half + 512 :],
    "a part missing": lambda data, half: data[:half] + data[half + 2000 :],
}
IRREGULARITIES = {
    "no end marker": lambda data: data[:-2],
    "zeros before the end marker": lambda data: data[:-2] + bytes(900) + END,
    "bytes before the end marker": lambda data: data[:-2] + b"padding " * 5 + END,
    "bytes between segments": lambda data: data.replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1),
    "an unknown version": lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\3"),
    "no range of coefficients": lambda data: data.replace(b"\x11\x00\x3f\x00", b"\x11\x00\x00\x00", 1),
}


@KINDS
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_refused_even_after_a_harmless_irregularity(damage, mode, settings):
    whole = encoded(PAGE.convert(mode), "JPEG", **settings)
    for data in (whole, IRREGULARITIES["bytes between segments"](whole)):
        assert failure(DAMAGE[damage](data, len(data) // 2)).code == "invalid_image"


@KINDS
@pytest.mark.parametrize("irregularity", IRREGULARITIES)
def test_an_irregular_file_gives_the_same_pixels(irregularity, mode, settings):
    data = encoded(PAGE.convert(mode), "JPEG", **settings)
    assert np.array_equal(decode(IRREGULARITIES[irregularity](data)).pixels, decode(data).pixels)


@pytest.mark.parametrize("paper", ["white", (128, 128, 128)])
def test_a_blank_page_is_read_though_its_data_is_zeros_or_it_ends_in_grey(paper):
    data = encoded(page_of("Total", paper=paper, margin=400), "JPEG", optimize=True)
    assert bytes(200) in data
    assert (
        decode(data).pixels[-1, -1] == decode(data[:-2]).pixels[-1, -1] == (255 if paper == "white" else 128)
    )


def test_a_grey_page_that_is_saved_as_colour_is_grey_unless_it_has_colour_somewhere():
    picture = PAGE.convert("L").convert("RGB")
    assert decode(encoded(picture, "JPEG")).pixels.ndim == 2
    picture.paste("red", (300, picture.height - 12, 308, picture.height - 4))
    assert decode(encoded(picture, "JPEG")).pixels.ndim == 3


def test_endless_scans_are_refused():
    data = encoded(PAGE, "JPEG", progressive=True)
    assert "scans" in failure(data[:-2] + data[data.rindex(b"\xff\xda") : -2] * 600 + END).message
