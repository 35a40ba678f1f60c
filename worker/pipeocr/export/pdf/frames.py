"""The measures of frames.ttf: a font of two empty frames, which gives viewers something to measure and select.

`python -m pipeocr.export.pdf.frames` makes the file again. That alone needs fontTools.
"""

from pathlib import Path

from ..shapes import DESCENT

FILE = Path(__file__).with_suffix(".ttf")
EM = 1000
BOTTOM = -round(DESCENT * EM)
TOP = EM + BOTTOM

# The glyphs, after the one that every font starts with.
SPACE, NARROW, WIDE = 1, 2, 3
# A space is thin so that it stays within the gap after its word.
ADVANCES = (0, 100, 500, 1000)
STROKE = 30


def make(path: Path) -> None:
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    names = [".notdef", "space", "narrow", "wide"]
    pens = {name: TTGlyphPen(None) for name in names}
    for glyph in (NARROW, WIDE):
        pen = pens[names[glyph]]
        # One rectangle drawn clockwise, and a smaller one drawn back.
        for inset, order in ((0, 1), (STROKE, -1)):
            left, bottom, right, top = inset, BOTTOM + inset, ADVANCES[glyph] - inset, TOP - inset
            first, *others = [(left, bottom), (left, top), (right, top), (right, bottom)][::order]
            pen.moveTo(first)
            for corner in others:
                pen.lineTo(corner)
            pen.closePath()
    builder = FontBuilder(EM)
    builder.setupGlyphOrder(names)
    builder.setupGlyf({name: pen.glyph() for name, pen in pens.items()})
    builder.setupHorizontalMetrics(
        {name: (advance, 0) for name, advance in zip(names, ADVANCES, strict=True)}
    )
    builder.setupHorizontalHeader(ascent=TOP, descent=BOTTOM)
    builder.updateHead(created=0, modified=0)
    builder.save(path)


if __name__ == "__main__":
    make(FILE)
