"""A page's invisible text, as PDF operators in the pixels of its result, with y running down."""

import math
from collections.abc import Sequence

from pikepdf import Dictionary, Name, Object, Page, Pdf

from pipeocr_protocol import Line, Result

from ..characters import has_right_to_left
from ..shapes import DESCENT, Frame, frame_of, quarter_turn
from .font import Font, advance
from .runs import Run, drift, runs_by_row, text_of
from .streams import deflated

# The thresholds are in line heights, and follow from how Poppler rebuilds text from glyphs.
# It ends a line that strays half its height from level, and a word that strays at all.
MAX_DRIFT = 0.45
# It joins words that are closer than 0.15, even across a space.
MIN_GAP = 0.17
# The sine of 45 degrees.
SIDEWAYS = 0.707


class Layer:
    """Makes the operators for one page, and adds what they need to its resources."""

    def __init__(self, pdf: Pdf, font: Font, page: Page, result: Result) -> None:
        self._pdf, self._font, self._page = pdf, font, page
        self._extent = [-result.width, -result.height, 2 * result.width, 2 * result.height]
        self._font_name = self._resource(Name.Font, font.object)

    def operators(self, blocks: Sequence[Sequence[Line]], turn: int = 0) -> str:
        """`turn` is the clockwise turn with which these pixels will be shown."""
        # Poppler gives the paragraphs of a page whose text runs upwards last first.
        frame = frame_of([line for lines in blocks for line in lines])
        upwards = frame.on_page(*Frame.at(turn))[1] < -SIDEWAYS
        rows = [row for lines in blocks for row in runs_by_row(lines)]
        parts = []
        for row in rows:
            # It would also cut a slanted row into scraps.
            slanted = drift(row) > MAX_DRIFT * row[0].size and not has_right_to_left(text_of(row))
            shown = "".join(
                self._line(run, run.degrees if slanted else quarter_turn(run.degrees)) for run in row
            )
            parts.append(self._whole(text_of(row), shown, row[0]) if slanted and not upwards else shown)
        if upwards and rows:
            longest = max(rows, key=lambda row: len(text_of(row)))
            return self._whole("\n".join(map(text_of, rows)), "".join(parts), longest[0])
        return "".join(parts)

    def _line(self, run: Run, degrees: float) -> str:
        """Each word centred on its place in the line, stretched to its width and drawn at the given angle."""
        line, drawn = Frame.at(run.degrees), Frame.at(degrees)
        turn = _turn(drawn)
        size = run.size
        starts = [box.left for _, box in run.words[1:]]
        parts = [f"BT 3 Tr {self._font_name} {size:.2f} Tf"]
        for (text, box), following in zip(run.words, [*starts, math.inf], strict=True):
            width = max(1, box.width / 2, min(box.width, following - MIN_GAP * size - box.left))
            x, y = line.on_page(box.left + width / 2, run.middle)
            dx, dy = drawn.on_page(-width / 2, (0.5 - DESCENT) * size)
            stretch = max(0.01, 100 * width / (advance(text) * size))
            # PDFium sorts strings that start level with one another, as vertical columns do, from the left.
            strings = (text[:-1], text[-1] + " ") if abs(drawn.sin) > SIDEWAYS and text[1:] else (text + " ",)
            shown = " ".join(f"<{self._font.encode(string)}> Tj" for string in strings)
            parts.append(f"{turn} {x + dx:.1f} {y + dy:.1f} Tm {stretch:.2f} Tz {shown}")
        return "\n".join([*parts, "ET\n"])

    def _whole(self, text: str, operators: str, like: Run) -> str:
        """Poppler takes a span's ActualText in one piece. Within a form, PDFium still finds each word."""
        fonts = Dictionary(Font=Dictionary({self._font_name: self._font.object}))
        form = deflated(self._pdf, operators.encode(), Subtype=Name.Form, BBox=self._extent, Resources=fonts)
        name = self._resource(Name.XObject, form)
        # It gives that piece the size and the direction that are in force where the span ends.
        state = f"BT {self._font_name} {like.size:.2f} Tf {_turn(Frame.at(like.degrees))} 0 0 Tm ET"
        return f"/Span <</ActualText <feff{text.encode('utf-16-be').hex()}>>> BDC {name} Do {state} EMC\n"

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


def _turn(frame: Frame) -> str:
    """The part of a text matrix that stands glyphs upright in a frame."""
    return f"{frame.cos:.5f} {frame.sin:.5f} {frame.sin:.5f} {-frame.cos:.5f}"
