"""Draws test images with fonts from the development dependencies, so that no system font is needed."""

import io
from functools import cache
from importlib.metadata import distribution

from PIL import Image, ImageDraw, ImageFont

FONTS = {
    "sans": ("matplotlib", "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"),
    "bold": ("matplotlib", "matplotlib/mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"),
    "italic": ("matplotlib", "matplotlib/mpl-data/fonts/ttf/STIXGeneralItalic.ttf"),
    "serif": ("matplotlib", "matplotlib/mpl-data/fonts/ttf/STIXGeneral.ttf"),
    "mono": ("matplotlib", "matplotlib/mpl-data/fonts/ttf/DejaVuSansMono.ttf"),
    "cjk": ("mplfonts", "mplfonts/fonts/NotoSansCJKsc-Regular.otf"),
    "cjk-serif": ("mplfonts", "mplfonts/fonts/NotoSerifCJKsc-Regular.otf"),
}


@cache
def font(size, face="sans"):
    package, path = FONTS[face]
    return ImageFont.truetype(str(distribution(package).locate_file(path)), size)


class Sheet:
    """A page to write on. `write` returns the box of the ink, so a test knows where its text is."""

    def __init__(self, width, height, paper="white", mode="RGB"):
        self.image = Image.new(mode, (width, height), paper)
        self.draw = ImageDraw.Draw(self.image)

    def write(self, x, y, text, size=28, face="sans", ink="black", anchor="la"):
        self.draw.text((x, y), text, ink, font(size, face), anchor=anchor)
        return self.draw.textbbox((x, y), text, font(size, face), anchor=anchor)


def page_of(*lines, size=28, face="sans", ink="black", paper="white", mode="RGB", margin=30):
    """An image just large enough for these lines."""
    pitch = round(size * 1.5)
    width = max(round(font(size, face).getlength(line)) for line in lines)
    sheet = Sheet(width + 2 * margin, pitch * len(lines) + 2 * margin, paper, mode)
    for row, line in enumerate(lines):
        sheet.write(margin, margin + row * pitch, line, size, face, ink)
    return sheet.image


def encoded(image, format="PNG", **settings):
    file = io.BytesIO()
    image.save(file, format, **settings)
    return file.getvalue()


def bounds(quad):
    xs, ys = zip(*quad, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def box(left, top, right, bottom):
    left, top, right, bottom = (max(0, round(side)) for side in (left, top, right, bottom))
    return (left, top), (right, top), (right, bottom), (left, bottom)
