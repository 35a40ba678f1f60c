"""A page's invisible text, as PDF operators in the pixels of its result, with y running down.

The glyphs always lie over their words. Most readers need no more, but Poppler (pdftotext, Evince, Okular)
ignores the order of the operators and rebuilds lines from level, evenly sized text. The spans are for it.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pikepdf import Dictionary, Name, Object, Page, Pdf

from pipeocr.values.script import has_right_to_left
from pipeocr_protocol import Block, Result

from ..shapes import DESCENT, Frame, main_direction, quarter_turn
from .font import Font, advance
from .streams import deflated
from .strings import TextString, drift, strings_by_row, text_of

# In font sizes. Poppler ends a line that strays 0.5 from level, and a word that strays at all.
MAX_DRIFT = 0.45
# It joins words that are closer than 0.15, even across a space.
MIN_GAP = 0.17
MAX_SPACES = 100


class Layer:
    """Makes the operators for one page, and adds what they need to its resources."""

    def __init__(self, pdf: Pdf, font: Font, page: Page, result: Result) -> None:
        self._pdf, self._font, self._page = pdf, font, page
        self._extent = [-result.width, -result.height, 2 * result.width, 2 * result.height]
        self._font_name = self._resource(Name.Font, font.object)

    def operators(self, blocks: Sequence[Block], turn: int = 0) -> str:
        """`turn` is the clockwise turn with which these pixels will be shown."""
        main = quarter_turn(main_direction([line for block in blocks for line in block.lines]))
        rows = [row for block in blocks for row in strings_by_row(block)]
        # Poppler gives the paragraphs of a page whose text runs upwards last first.
        if rows and (main + turn) % 360 == 270:
            shown = "".join(self._line(string, string.degrees) for row in rows for string in row)
            return self._whole("\n".join(map(text_of, rows)), shown, main, rows[0][0].size)
        return "".join(self._row(row, main) for row in rows)

    def _row(self, row: Sequence[TextString], main: int) -> str:
        text, size = text_of(row), row[0].size
        # Poppler cuts a slanted row into scraps, and a line across the others upsets the order of them all.
        is_level = drift(row) <= MAX_DRIFT * size and (quarter_turn(row[0].degrees) - main) % 360 == 0
        if is_level or has_right_to_left(text):  # which it would take backwards from a span
            lines = (self._line(string, quarter_turn(string.degrees)) for string in row)
            return "".join(
                line + bridge for line, bridge in zip(lines, [*self._bridges(row), ""], strict=True)
            )
        return self._whole(text, "".join(self._line(string, string.degrees) for string in row), main, size)

    def _line(self, string: TextString, degrees: float) -> str:
        """Each word centred on its place in the line, stretched to its width and drawn at the given angle."""
        line, drawn = Frame.at(string.degrees), Frame.at(degrees)
        turn = _turn(drawn)
        starts = [box.left for _, box in string.words[1:]]
        parts = [f"BT 3 Tr {self._font_name} {string.size:.2f} Tf"]
        for (text, box), following in zip(string.words, [*starts, math.inf], strict=True):
            width = max(1, box.width / 2, min(box.width, following - MIN_GAP * string.size - box.left))
            x, y = line.on_page(box.left + width / 2, string.middle)
            dx, dy = drawn.on_page(-width / 2, (0.5 - DESCENT) * string.size)
            stretch = max(0.01, 100 * width / (advance(text) * string.size))
            # PDFium sorts strings that start level with one another, as vertical columns do, from the left.
            is_sideways = abs(drawn.sin) > abs(drawn.cos)
            pieces = (text[:-1], text[-1] + " ") if is_sideways and text[1:] else (text + " ",)
            shown = " ".join(f"<{self._font.encode(piece)}> Tj" for piece in pieces)
            parts.append(f"{turn} {x + dx:.1f} {y + dy:.1f} Tm {stretch:.2f} Tz {shown}")
        return "\n".join([*parts, "ET\n"])

    def _bridges(self, row: Sequence[TextString]) -> Iterator[str]:
        """A stretched space for each gap in a row, or Poppler would read a receipt's columns downwards."""
        frame = Frame.at(quarter_turn(row[0].degrees))
        origin, _ = frame.of_page(*row[0].start)
        column = 0
        for string, following in pairwise(row):
            (left, y), (right, _) = frame.of_page(*string.end), frame.of_page(*following.start)
            column += len(text_of([string])) + 1
            if right - left < string.size:
                yield ""
                continue
            # It keeps two spaces or more as a word, and adds one on each side. Enough keep columns aligned.
            wanted = round((right - origin) / (advance("0") * row[0].size)) - column - 1
            spaces = max(2, min(MAX_SPACES, wanted))
            column += spaces + 1
            margin = MIN_GAP * string.size
            x, y = frame.on_page(left + margin, y + (0.5 - DESCENT) * string.size)
            stretch = 100 * (right - left - 2 * margin) / (advance(" ") * string.size)
            space = f"{_turn(frame)} {x:.1f} {y:.1f} Tm {stretch:.2f} Tz <{self._font.encode(' ')}> Tj"
            yield f"BT {_span(' ' * spaces, space)} ET\n"

    def _whole(self, text: str, operators: str, degrees: int, size: float) -> str:
        """Poppler takes a span in one piece. Within a form, PDFium still finds each word."""
        fonts = Dictionary(Font=Dictionary({self._font_name: self._font.object}))
        form = deflated(self._pdf, operators.encode(), Subtype=Name.Form, BBox=self._extent, Resources=fonts)
        # That piece gets the size and the direction that are in force where the span ends.
        state = f"BT {self._font_name} {size:.2f} Tf {_turn(Frame.at(degrees))} 0 0 Tm ET"
        return _span(text, f"{self._resource(Name.XObject, form)} Do {state}") + "\n"

    def _resource(self, kind: Name, resource: Object) -> str:
        """Other pages may share the resources, and an earlier layer may have left its own names there."""
        holder: Object = self._page.obj
        for key in (Name.Resources, kind):
            if not isinstance(holder.get(key), Dictionary):
                holder[key] = Dictionary()
            holder = holder[key]
        name = f"/Words{resource.objgen[0]}"
        while name in holder and holder[name].objgen != resource.objgen:
            name += "_"
        holder[name] = resource
        return name


def _span(text: str, operators: str) -> str:
    return f"/Span <</ActualText <feff{text.encode('utf-16-be').hex()}>>> BDC {operators} EMC"


def _turn(frame: Frame) -> str:
    """The part of a text matrix that stands glyphs upright in a frame."""
    return f"{frame.cos:.5f} {frame.sin:.5f} {frame.sin:.5f} {-frame.cos:.5f}"
