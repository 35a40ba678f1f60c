"""The fonts in a folder, by family, and their glyphs."""

import math
import random
import re
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray
from PIL import ImageFont

# Scored on, and never trained on.
_HELD_OUT = re.compile(r"(Open Sans|Carlito|Inter|JetBrains Mono)\b|Noto Serif( Display)?$")
# Symbols, ornaments, hairlines and small capitals: their glyphs are not what their characters say.
_UNFIT = re.compile(
    r"(?i)math|symbol|D05|initial|keyboard|hairline|thin|caps|(?<!CJK )SC\b|smallc|dunh|unsl|outline|shadow|_K\b|_I\b"
    r"|guides|OCRB[EFXLS]|cmun(ui|ci|vi|u)|Dinaru|Pilgi|Headline|Half|OCRBold|OCRItalic|Serif Extra|Demi"
    r"|Clear Sans Medium|Spleen.(5|6|32)x|Braille|WenKai Mono|unifont_"
)
# Their one weight calls itself regular.
_HEAVY = re.compile(r"Anton|Alfa Slab|Black|Russo|Fatface|Lobster|Fjalla|League Gothic|Jua|Do Hyeon")
# Most print is in these, or in fonts of the same design.
_COMMON = re.compile(
    r"Liberation|DejaVu (Sans|Serif|Sans Mono)$|Nimbus|Noto Sans$|Roboto$|Noto Sans CJK|Nanum(Gothic|Myeongjo)$"
    r"|Noto Serif CJK SC|Fandol(Song|Hei)|AR PL Sungti|Arimo|Tinos|TeX ?Gyre ?(Heros|Termes|Cursor)$"
)
_RARE = re.compile(
    r"CMU|Latin Modern|ADF|Routed|Caveat|Patrick|Chorus|Z003|Comic|3270|GFS|OCRA|Spleen|Architects|Indie|Kalam|Shadows"
    r"|Gochi|Reenie|Nothing|Covered|Homemade|Script|Lobster|Pacifico|Aurore|Cursive|Sriracha|Pangolin|Mali|Itim|Gaegu"
    r"|Ma Shan|ZCOOL|Handjet|Pixelify|Tiny5|Black Han|Fatface|Alfa Slab|Syne"
)


@dataclass(frozen=True, eq=False)
class Face:
    path: str
    # Within a collection.
    index: int
    weight: int
    italic: bool
    monospaced: bool
    characters: frozenset[str] = field(repr=False)
    # How far to lean its glyphs, as a browser does when a family has no italic.
    slant: float = 0

    @property
    def bold(self) -> bool:
        return self.weight >= 600


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    faces: tuple[Face, ...]
    share: float

    def face(self, *, bold: bool, italic: bool) -> Face:
        """One in this style if there is one, and most often of the usual weight."""
        faces = [face for face in self.faces if face.bold == bold] or self.faces
        faces = [face for face in faces if face.italic == italic] or faces
        face = random.choices(faces, [4 if face.weight in (400, 700) else 1 for face in faces])[0]
        return _slanted(face) if italic and not face.italic else face


@cache
def _slanted(face: Face) -> Face:
    return replace(face, italic=True, slant=0.24)


class Glyph(NamedTuple):
    ink: NDArray[np.uint8]
    # From the pen's place on the baseline, in pixels.
    left: int
    top: int
    advance: float


class Fonts:
    def __init__(self, folder: Path, *, held_out: bool = False) -> None:
        found: dict[str, list[Face]] = {}
        for path in sorted(it for it in folder.rglob("*.[ot]t[fc]") if not _UNFIT.search(it.stem)):
            # Noto's collections hold Japanese forms first, and simplified Chinese ones third.
            for index in (0, 2) if "CJK" in path.stem and path.suffix == ".ttc" else (0,):
                name, face = _described(path, index)
                if face.weight >= 300 and not _UNFIT.search(name):
                    found.setdefault(name, []).append(face)
        every = [Family(name, tuple(faces), _share(name)) for name, faces in found.items()]
        self.families = [family for family in every if bool(_HELD_OUT.match(family.name)) == held_out]
        self._fallbacks = [family for family in every if not _HELD_OUT.match(family.name)]
        self._having: dict[tuple[str, bool | None, str], tuple[list[Family], list[float]]] = {}

    def family(self, characters: str, *, monospaced: bool | None = None, named: str = "") -> Family:
        """A family that has these characters. Raises IndexError if there is none."""
        key = (characters, monospaced, named)
        if key not in self._having:
            fit = _fitting(self.families, *key) or _fitting(self._fallbacks, *key)
            self._having[key] = fit, np.cumsum([family.share for family in fit]).tolist()
        fit, shares = self._having[key]
        return random.choices(fit, cum_weights=shares)[0]


def _fitting(families: list[Family], characters: str, monospaced: bool | None, named: str) -> list[Family]:
    return [
        family
        for family in families
        if family.faces[0].characters.issuperset(characters)
        and monospaced in (None, family.faces[0].monospaced)
        and re.search(named, family.name)
    ]


def _share(name: str) -> float:
    if _COMMON.match(name):
        return 10
    # Noto has two hundred families, each for one script.
    return (
        0.03
        if re.match(r"Noto (?!Serif$|Serif CJK|Sans Mono|Mono)", name)
        else 0.3
        if _RARE.search(name)
        else 1
    )


def _described(path: Path, index: int) -> tuple[str, Face]:
    with TTFont(path, lazy=True, fontNumber=index) as font:
        name = font["name"].getBestFamilyName()
        mapped = {chr(code) for table in font["cmap"].tables[:4] if table.isUnicode() for code in table.cmap}
        weight, italic = (
            font["OS/2"].usWeightClass,
            bool(font["post"].italicAngle or font["head"].macStyle & 2),
        )
        weight = max(weight, 700) if font["head"].macStyle & 1 or _HEAVY.search(name) else weight
    measure = _sized(str(path), index, 40, shaped=False).getlength
    monospaced = {"i", "M"} <= mapped and abs(measure("i") - measure("M")) <= 1
    if "б" in mapped and measure("б") > 34:  # an East Asian font, whose Greek and Cyrillic are as wide as Han
        mapped = {character for character in mapped if not "\u0370" <= character <= "\u04ff"}
    if "가" in mapped:  # many draw a won sign in its place
        mapped.discard("\\")
    return name, Face(str(path), index, weight, italic, monospaced, _shared(frozenset(mapped)))


@cache
def _shared(characters: frozenset[str]) -> frozenset[str]:
    return characters


@lru_cache(8000)
def _sized(path: str, index: int, size: int, *, shaped: bool) -> ImageFont.FreeTypeFont:
    layout = ImageFont.Layout.RAQM if shaped else ImageFont.Layout.BASIC
    return ImageFont.truetype(path, size, index, layout_engine=layout)


@lru_cache(1_500_000)
def glyph(face: Face, size: int, text: str) -> Glyph:
    """A character, or a word that needs shaping. Pasting these is ten times quicker than drawing a line."""
    font = _sized(face.path, face.index, size, shaped=len(text) > 1)
    mask, (left, top) = font.getmask2(text, "L", anchor="ls")
    ink = np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1])
    rows = np.flatnonzero(ink.any(axis=1))
    first, last = (int(rows[0]), int(rows[-1]) + 1) if len(rows) else (0, 0)
    ink, top = ink[first:last], top + first
    if face.slant and ink.size:
        lean = math.ceil(face.slant * len(ink))
        shear = np.array([[1, -face.slant, lean], [0, 1, 0]])
        ink = np.asarray(cv2.warpAffine(ink, shear, (ink.shape[1] + lean + 1, len(ink))), np.uint8)
        left -= lean + round(face.slant * top)
    return Glyph(ink, left, top, font.getlength(text))
