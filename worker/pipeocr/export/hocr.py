"""hOCR 1.2, as XHTML, with the elements and properties that readers of Tesseract's expect."""

import math

from pipeocr_protocol import Block, Line, Quad, Result

from .characters import xml_text
from .shapes import DESCENT, Frame, bounds, direction, quarter_turn, words_of
from .writer import Writer

HEAD = b"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
 <head>
  <title>Recognised text</title>
  <meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
  <meta name="ocr-system" content="pipeocr"/>
  <meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_wconf ocrp_dir"/>
 </head>
 <body>
"""


class HocrWriter(Writer):
    def head(self) -> bytes:
        return HEAD

    def tail(self) -> bytes:
        return b" </body>\n</html>\n"

    def render(self, result: Result) -> str:
        page = self.pages_written + 1
        title = f"bbox 0 0 {result.width} {result.height}; ppageno {result.page}"
        if result.dpi:
            title += f"; scan_res {result.dpi[0]:.0f} {result.dpi[1]:.0f}"
        parts = [f'  <div class="ocr_page" id="page_{page}" title="{title}">']
        for b, block in enumerate(result.blocks, 1):
            box = _bbox(block.quad)
            way = ' dir="rtl"' if any(line.right_to_left for line in block.lines) else ""
            parts.append(f'   <div class="ocr_carea" id="block_{page}_{b}" title="{box}">')
            parts.append(f'    <p class="ocr_par" id="par_{page}_{b}" title="{box}"{_role(block)}{way}>')
            parts += (_line(line, f"{page}_{b}_{n}") for n, line in enumerate(block.lines, 1))
            parts.append("    </p>\n   </div>")
        parts.append("  </div>\n")
        return "\n".join(parts)


def _role(block: Block) -> str:
    """As attributes: hOCR's own classes for headers and the like would hide the text from most readers."""
    role = f' data-role="{xml_text(block.role)}"' if block.role else ""
    return role + (f' data-level="{block.level}"' if block.level else "")


def _line(line: Line, name: str) -> str:
    words = "".join(
        f'      <span class="ocrx_word" id="word_{name}_{w}" title="{_bbox(word.quad)};'
        f' x_wconf {word.confidence * 100:.0f}">{xml_text(word.text)}</span>\n'
        for w, word in enumerate(words_of(line), 1)
    )
    title = f"{_bbox(line.quad)}; {_lie(line)}"
    return f'     <span class="ocr_line" id="line_{name}" title="{title}">\n{words}     </span>'


def _lie(line: Line) -> str:
    """A turned line has an anticlockwise angle; any other, a baseline from its box's bottom left."""
    degrees = direction(line)
    if turn := -quarter_turn(degrees) % 360:
        return f"textangle {turn}"
    frame = Frame.at(degrees)
    level, box = frame.box(line.quad), bounds(line.quad)
    x, y = frame.on_page(level.left, level.bottom - DESCENT * level.height)
    gradient = math.tan(math.radians(degrees))
    return f"baseline {gradient:.3f} {round(y + gradient * (box.left - x) - box.bottom)}"


def _bbox(quad: Quad) -> str:
    left, top, right, bottom = bounds(quad)
    return f"bbox {left} {top} {right} {bottom}"
