"""The tables alone, with an empty line between one and the next."""

import csv
import io
import re

from pipeocr_protocol import Result, Table

from .characters import one_line
from .checks import refusal
from .writer import Writer

# Where a comma is the decimal sign, a spreadsheet parts cells at semicolons, so a formula may start after one.
# Those set up for East Asia also take the full-width signs.
FORMULA = re.compile(r'(?:^|(?<=;))[\s"]*[-+=@－＋＝＠][^;]*')
# A signed amount as any locale prints it, or the dashes that stand for no amount.
AMOUNT = re.compile(r"[-+] ?[$€£¥]? ?[.,]?\d+(?:[.,]\d+|[ '’]\d{3})*(?:[eE][-+]?\d+)? ?[%$€£¥]?|-+|\+")


class CsvWriter(Writer):
    def render(self, result: Result) -> str:
        if result.tables is None:
            raise refusal("csv needs results that were read with the option tables set to true")
        tables = "\r\n".join(filter(None, map(_table, result.tables)))
        return tables if self.is_empty or not tables else "\r\n" + tables


def _table(table: Table) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(one_line(cell.text)) for cell in row] for row in table.rows)
    return text.getvalue()


def _inert(text: str) -> str:
    """A leading apostrophe makes a spreadsheet take a cell as text."""
    return FORMULA.sub(lambda part: part[0] if AMOUNT.fullmatch(part[0].strip()) else "'" + part[0], text)
