"""Tesseract's twelve columns: a row for each page, block, paragraph, line and word."""

from pipeocr_protocol import Quad, Result

from .characters import one_line
from .shapes import bounds, words_of
from .writer import Writer

COLUMNS = "level page_num block_num par_num line_num word_num left top width height conf text"


class TsvWriter(Writer):
    def head(self) -> bytes:
        return ("\t".join(COLUMNS.split()) + "\n").encode()

    def render(self, result: Result) -> str:
        page = result.page + 1
        rows = [f"1\t{page}\t0\t0\t0\t0\t0\t0\t{result.width}\t{result.height}\t-1\t\n"]
        for b, block in enumerate(result.blocks, 1):
            rows.append(f"2\t{page}\t{b}\t0\t0\t0\t{_box(block.quad)}\t-1\t\n")
            rows.append(f"3\t{page}\t{b}\t1\t0\t0\t{_box(block.quad)}\t-1\t\n")
            for n, line in enumerate(block.lines, 1):
                rows.append(f"4\t{page}\t{b}\t1\t{n}\t0\t{_box(line.quad)}\t-1\t\n")
                rows += (
                    f"5\t{page}\t{b}\t1\t{n}\t{w}\t{_box(word.quad)}"
                    f"\t{word.confidence * 100:.6f}\t{one_line(word.text)}\n"
                    for w, word in enumerate(words_of(line), 1)
                )
        return "".join(rows)


def _box(quad: Quad) -> str:
    left, top, right, bottom = bounds(quad)
    return f"{left}\t{top}\t{right - left}\t{bottom - top}"
