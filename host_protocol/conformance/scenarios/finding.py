"""`find` gives the same matches and the same boxes in every host."""

import math
import re
from collections.abc import Sequence

from ..driver import Json
from ..trial import Trial

# The pages are set in a grid: each character is this wide, and each line this tall.
_WIDE, _TALL = 10, 20


def _quad(row: int, first: int, last: int) -> list[list[int]]:
    left, top, right, bottom = first * _WIDE, row * _TALL, last * _WIDE, (row + 1) * _TALL
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def _page(*blocks: Sequence[str], characters: bool = False, words: bool = True, **of_blocks: object) -> Json:
    def span(text: str, row: int, first: int) -> Json:
        return {"text": text, "confidence": 1, "quad": _quad(row, first, first + len(text))}

    def word(text: str, row: int, first: int) -> Json:
        parts = [span(character, row, first + at) for at, character in enumerate(text)]
        return span(text, row, first) | ({"characters": parts} if characters else {})

    def line(text: str, row: int) -> Json:
        found = re.finditer(r"\S+", text) if words else ()
        return span(text, row, 0) | {"words": [word(match[0], row, match.start()) for match in found]}

    rows = iter(range(50))
    made = [{"quad": _quad(0, 0, 1), "lines": [line(text, next(rows)) for text in block]} for block in blocks]
    size = {"page": 0, "page_count": 1, "width": 1000, "height": 1000, "dpi": None, "rotation": 0}
    return size | {"text": "", "warnings": [], "blocks": [block | of_blocks for block in made]}


def _finds(trial: Trial, page: Json, query: Json, *expected: Sequence[tuple[int, int, int]]) -> list[Json]:
    """Each expected match is a `(row, first, last)` for every line that it touches."""
    matches: list[Json] = trial.send("find", results=[page], **query).result()
    wanted = [[_quad(*part) for part in parts] for parts in expected]
    assert [match["quads"] for match in matches] == wanted, f"{query} gave {matches}"
    return matches


def a_string_is_found_across_words_and_lines(trial: Trial) -> None:
    page = _page(["Pay John Smith or John", "Smith (Jr.) today"], ["Don’t ask John"], ["Smith"])
    matches = _finds(
        trial,
        page,
        {"text": " john  SMITH"},
        [(0, 4, 14)],
        [(0, 18, 22), (1, 0, 5)],
        [(2, 10, 14), (3, 0, 5)],
    )
    assert [match["text"] for match in matches] == ["John Smith", "John Smith", "John\nSmith"]
    assert matches[0]["centre"] == [90, 10]
    _finds(trial, page, {"text": "(jr.)"}, [(1, 6, 11)])
    _finds(trial, page, {"text": "don't"}, [(2, 0, 5)])
    _finds(trial, page, {"text": "J.hn"})
    _finds(trial, _page(), {"text": "John"})
    trial.send("find", results=[page], text=" ").error("bad_argument")


def a_pattern_crosses_wrapped_lines_and_joins_no_numbers(trial: Trial) -> None:
    page = _page(["Card 4111 1111", "1111 1111 ends"], ["card 12"])
    _finds(trial, page, {"pattern": r"\d{4}( \d{4}){3}"}, [(0, 5, 14), (1, 0, 9)])
    _finds(trial, page, {"pattern": r"\d{5}"})
    _finds(trial, page, {"pattern": "card.*"}, [(2, 0, 7)])
    _finds(trial, page, {"pattern": "ends.*"}, [(1, 10, 14)])
    _finds(trial, page, {"pattern": r"z*|\s"})


def a_tables_row_ends_a_line(trial: Trial) -> None:
    page = _page(["Total", "4.50", "Cash", "5.00"], role="table", rows=[[0, 1], [2, 3]])
    _finds(trial, page, {"pattern": "Total .*"}, [(0, 0, 5), (1, 0, 4)])


def text_is_found_where_it_wraps_within_a_cell(trial: Trial) -> None:
    page = _page(["Title"], ["John", "Main", "Smith", "Street"])
    table = page["blocks"][1]
    table["rows"] = [[0, 1], [2, 3]]
    for index, line in enumerate(table["lines"]):
        left = 20 * (index % 2)
        line["quad"] = line["words"][0]["quad"] = _quad(1 + index // 2, left, left + len(line["text"]))
    _finds(trial, page, {"text": "main street"}, [(1, 20, 24), (2, 20, 26)])
    _finds(trial, page, {"pattern": r"John\s+Smith|Main"}, [(1, 0, 4), (2, 0, 5)], [(1, 20, 24)])
    _finds(trial, page, {"text": "John Street"})


def a_word_is_found_across_a_break(trial: Trial) -> None:
    page = _page(["a confi-", "dential and well-", "known 555-", "1234"])
    _finds(trial, page, {"text": "confidential"}, [(0, 2, 8), (1, 0, 7)])
    _finds(trial, page, {"text": "well-known"}, [(1, 12, 17), (2, 0, 5)])
    _finds(trial, page, {"pattern": r"\d+-\d+"}, [(2, 6, 10), (3, 0, 4)])
    _finds(trial, page, {"pattern": r"con\w+"}, [(0, 2, 8), (1, 0, 7)])
    _finds(trial, _page(["我住在北", "京市"], characters=True), {"text": "北京"}, [(0, 3, 4), (1, 0, 1)])


def a_box_is_as_fine_as_the_result_allows(trial: Trial) -> None:
    text, query = ["\U0001f600 id:\U00020000secret; x"], {"text": "secret"}
    _finds(trial, _page(text, characters=True), query, [(0, 6, 12)])
    _finds(trial, _page(text), query, [(0, 2, 13)])
    _finds(trial, _page(text, words=False), query, [(0, 0, 15)])


def a_box_follows_a_turned_line(trial: Trial) -> None:
    for degrees in (20, 90, 180):
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

        def turned(quad: list[list[int]], cos: float = cos, sin: float = sin) -> list[list[int]]:
            return [[round(500 + x * cos - y * sin), round(500 + x * sin + y * cos)] for x, y in quad]

        page = _page(["pay Johnathan Smith now"])
        for word in page["blocks"][0]["lines"][0]["words"]:
            word["quad"] = turned(word["quad"])
        (match,) = trial.send("find", results=[page], text="Johnathan Smith").result()
        assert max(map(math.dist, match["quads"][0], turned(_quad(0, 4, 19)))) <= 2, match
