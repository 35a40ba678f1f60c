"""The glyphs that a PDF page holds as text, whether or not they show."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from pypdfium2 import raw

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Font, Glyph
from pipeocr.values.script import has_right_to_left

from .fonts import described
from .rendering import Canvas

_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_LINE_END_HYPHEN = 2  # what PDFium gives for one
_NO_WIDTH = 0.01  # in points
_MOST_CHARACTERS = 200_000  # a broadsheet has a tenth of that
_CAPITAL_HEIGHT = 0.7  # in ems


class TextObject(NamedTuple):
    """Glyphs that are drawn together: in one font and colour, and under one clip."""

    handle: Any
    is_painted: bool
    glyphs: list[Glyph]


class _Setting(NamedTuple):
    font: Font
    is_embedded: bool
    degrees: float
    size: float
    slant: float  # how far it leans forward, for each pixel of height


def text_objects(canvas: Canvas, guard: Guard) -> list[TextObject]:
    """None at all for a page with more characters than could be read on it."""
    with closing(canvas.page.get_textpage()) as text:
        if text.count_chars() > _MOST_CHARACTERS:
            return []
        objects = _Reader(text.raw, canvas).objects(text.count_chars(), guard)
    _measure_unscaled_fonts(objects)
    return objects


def reveal_blanks(handles: Sequence[Any]) -> None:
    """PDFium lists no text object that has no width, such as a lone space. Measured with an outline, it has one."""
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    for handle in handles:
        raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
        if right.value - left.value < _NO_WIDTH:
            mode = raw.FPDFTextObj_GetTextRenderMode(handle)
            raw.FPDFTextObj_SetTextRenderMode(handle, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_SetStrokeWidth(handle, 2 * _NO_WIDTH)
            raw.FPDFPageObj_Transform(handle, 1, 0, 0, 1, 0, 0)  # which measures it again
            raw.FPDFTextObj_SetTextRenderMode(handle, mode)


def address(handle: Any) -> int:
    return ctypes.addressof(handle.contents)


class _Reader:
    def __init__(self, text: Any, canvas: Canvas) -> None:
        self._text, self._to_pixels = text, canvas.to_pixels()[:, :2].ravel().tolist()
        self._fonts: dict[int, Font] = {}
        self._numbers, self._rectangle = [ctypes.c_double() for _ in range(4)], raw.FS_RECTF()

    def objects(self, count: int, guard: Guard) -> list[TextObject]:
        found: dict[int, tuple[TextObject, _Setting]] = {}
        follows_space = True
        for index, character in self._characters(count):
            handle = None if character.isspace() else raw.FPDFText_GetTextObject(self._text, index)
            if not handle:
                follows_space = True
                continue
            if (key := address(handle)) not in found:
                guard.checkpoint("decode")
                is_painted = raw.FPDFTextObj_GetTextRenderMode(handle) not in _UNPAINTED
                found[key] = TextObject(handle, is_painted, []), self._setting(handle, index)
            (_, _, glyphs), setting = found[key]
            glyph = self._glyph(index, character, setting, follows_space)
            if not math.isfinite(glyph.x + glyph.y + glyph.size + glyph.advance + sum(glyph.box)):
                continue
            if glyphs and _is_same_shape(glyphs[-1], glyph):
                glyph = _joined(glyphs.pop(), glyph)
            glyphs.append(glyph)
            follows_space = False
        return [item for item, _ in found.values() if item.glyphs]

    def _characters(self, count: int) -> Iterable[tuple[int, str]]:
        characters = list(enumerate(map(self._character, range(count))))
        if not has_right_to_left("".join(character for _, character in characters)):
            return characters
        # Word draws a space beneath many an Arabic letter, in the middle of its word.
        taken = {self._origin(index) for index, character in characters if not character.isspace()}
        return (it for it in characters if not it[1].isspace() or self._origin(it[0]) not in taken)

    def _origin(self, index: int) -> tuple[float, float]:
        x, y, _, _ = self._numbers
        raw.FPDFText_GetCharOrigin(self._text, index, x, y)
        return round(x.value, 1), round(y.value, 1)

    def _character(self, index: int) -> str:
        code = raw.FPDFText_GetUnicode(self._text, index)
        if code == _LINE_END_HYPHEN and raw.FPDFText_IsHyphen(self._text, index):
            return "-"
        # For a glyph with no meaning PDFium gives its code, which is often right if it is ASCII.
        if not 32 <= code < 127 and (code > 0x10FFFF or raw.FPDFText_HasUnicodeMapError(self._text, index)):
            return "\ufffd"
        return chr(code)

    def _glyph(self, index: int, character: str, setting: _Setting, follows_space: bool) -> Glyph:
        one, two, three, four = self._numbers
        raw.FPDFText_GetCharOrigin(self._text, index, one, two)
        x, y = self._point(one.value, two.value)
        raw.FPDFText_GetCharBox(self._text, index, one, two, three, four)
        box = self._box(one.value, three.value, two.value, four.value)
        raw.FPDFText_GetLooseCharBox(self._text, index, loose := self._rectangle)
        left, top, right, bottom = cell = self._box(loose.left, loose.bottom, loose.right, loose.top)
        font, is_embedded, degrees, size, slant = setting
        if degrees % 90:
            turn = math.radians(degrees)
            advance = (left + right - 2 * x) * math.cos(turn) + (top + bottom - 2 * y) * math.sin(turn)
        else:
            reaches, turns = (right - x, bottom - y, x - left, y - top), int(degrees) // 90
            advance = reaches[turns] - slant * reaches[turns - 1]
        is_undrawn = not is_embedded and min(box[2] - box[0], box[3] - box[1]) < size / 200
        return Glyph(
            character,
            font,
            x,
            y,
            degrees,
            size,
            advance,
            cell if is_undrawn else box,
            follows_space,
            is_undrawn,
        )

    def _setting(self, handle: Any, index: int) -> _Setting:
        font = raw.FPDFTextObj_GetFont(handle)
        if address(font) not in self._fonts:
            self._fonts[address(font)] = described(font, len(self._fonts))
        raw.FPDFText_GetMatrix(self._text, index, matrix := raw.FS_MATRIX())
        points = raw.FPDFText_GetFontSize(self._text, index)
        a, b, c, d, _, _ = self._to_pixels
        along_x, along_y = points * (matrix.a * a + matrix.b * c), points * (matrix.a * b + matrix.b * d)
        area = points**2 * abs((matrix.a * matrix.d - matrix.b * matrix.c) * (a * d - b * c))
        width = math.hypot(along_x, along_y)
        degrees = round(math.degrees(math.atan2(along_y, along_x)), 1) % 360 if math.isfinite(width) else 0
        is_embedded = bool(raw.FPDFFont_GetIsEmbedded(font))
        lean = matrix.a * matrix.c + matrix.b * matrix.d
        slant = abs(lean / (matrix.a * matrix.d - matrix.b * matrix.c)) if area else 0
        return _Setting(self._fonts[address(font)], is_embedded, degrees, area / width if width else 0, slant)

    def _point(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, e, f = self._to_pixels
        return x * a + y * c + e, x * b + y * d + f

    def _box(self, x0: float, y0: float, x1: float, y1: float) -> tuple[float, float, float, float]:
        a, b, c, d, e, f = self._to_pixels
        x0, y0, x1, y1 = x0 * a + y0 * c + e, x0 * b + y0 * d + f, x1 * a + y1 * c + e, x1 * b + y1 * d + f
        if x0 > x1:
            x0, x1 = x1, x0
        return (x0, y0, x1, y1) if y0 < y1 else (x0, y1, x1, y0)


def _is_same_shape(last: Glyph, glyph: Glyph) -> bool:
    """PDFium lists a ligature, a cluster or a surrogate pair character by character, all at one point."""
    return (last.x, last.y) == (glyph.x, glyph.y) and last.advance > 0 and glyph.advance > 0


def _joined(last: Glyph, glyph: Glyph) -> Glyph:
    text = last.text + " " * glyph.follows_space + glyph.text
    return last.merged(glyph)._replace(
        text=text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"),
        advance=max(last.advance, glyph.advance),
    )


def _measure_unscaled_fonts(objects: list[TextObject]) -> None:
    """A Type 3 font, which has no name, may be drawn at any scale. Its size is taken from its tallest letters."""
    tallest: dict[Font, float] = defaultdict(float)
    for glyph in (glyph for item in objects if not item.glyphs[0].font.name for glyph in item.glyphs):
        left, top, right, bottom = glyph.box
        height = right - left if glyph.degrees % 180 == 90 else bottom - top
        tallest[glyph.font] = max(tallest[glyph.font], height / glyph.size if glyph.size else 0)
    for _, _, glyphs in objects:
        scale = tallest.get(glyphs[0].font, _CAPITAL_HEIGHT) / _CAPITAL_HEIGHT
        if not 1 / 8 < scale < 3:
            glyphs[:] = [glyph._replace(size=glyph.size * scale) for glyph in glyphs]
