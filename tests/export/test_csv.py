import csv
import io

import pytest
from msgspec.structs import replace

from pipeocr.export import export
from support.transcripts import saying, tabulating


def rows_of(*results):
    return list(csv.reader(io.StringIO(export("csv", results).decode(), newline="")))


def test_cells_come_back_in_place():
    rows = [["Item", "Note", "Price"], ['12" nails, boxed', "", "4,50"], ["", "茶", ""]]
    assert rows_of(tabulating(*rows)) == rows


def test_an_empty_line_parts_tables_and_a_page_with_none_adds_nothing():
    prose = replace(saying("no table here"), tables=())
    assert rows_of(prose, tabulating(["a", "b"]), prose, tabulating(["c", "d"])) == [
        ["a", "b"],
        [],
        ["c", "d"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "=1+1",
        "@SUM(A1)",
        "+A1",
        "-2+3",
        "-1-1",
        " =A1",
        "＝A1",
        "+44 20 7946 0958",
        "-cmd|'/C calc'!A0",
        "-1e5x",
    ],
)
def test_a_formula_stays_text(text):
    assert rows_of(tabulating([text])) == [["'" + text]]


@pytest.mark.parametrize(
    "text",
    [
        "-12.50",
        "+3",
        "-1,204.00",
        "-1.204,00",
        "-1 204,5",
        "-.5",
        "-4%",
        "-$12.50",
        "-3 €",
        "-1e-5",
        "-",
        "a=b",
    ],
)
def test_a_number_stays_a_number(text):
    assert rows_of(tabulating([text])) == [[text]]


def test_a_control_code_cannot_hide_a_formula():
    assert rows_of(tabulating(["\t=A1", "a\r=A1"])) == [["' =A1", "a =A1"]]


@pytest.mark.parametrize("text", ["x;=1+1;y", "x; @A1", 'x;"=1+1";y', "=1;+A1;-A2"])
def test_no_formula_appears_where_cells_are_parted_by_semicolons(text):
    (cells,) = csv.reader(io.StringIO(export("csv", [tabulating([text, "z"])]).decode()), delimiter=";")
    assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in cells)


def test_amounts_between_semicolons_are_left_alone():
    assert rows_of(tabulating(["4; -12.50;+3"])) == [["4; -12.50;+3"]]
