"""Scores tables and Markdown against their labels. docs/accuracy.md defines the measures."""

import re
import unicodedata
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import mean

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rapidfuzz import fuzz

MARKDOWN_KINDS = {"headings": {"heading"}, "items": {"list_item"}, "code": {"fence", "code_block"}}


def table_f1(documents):
    """From the found and the labelled tables of each document."""
    precisions, recalls = [], []
    for found, labelled in documents:
        ours = sum((_adjacent(_placed(table["rows"])) for table in found), Counter())
        theirs = sum((_adjacent(table["cells"]) for table in labelled), Counter())
        right = (ours & theirs).total()
        precisions.append(right / max(1, ours.total()))
        recalls.append(right / max(1, theirs.total()))
    precision, recall = mean(precisions), mean(recalls)
    return 200 * precision * recall / (precision + recall) if precision else 0


def markdown_counts(markdown, labels):
    """For each kind of block, how many are right and how many there are on both sides together."""
    tree = SyntaxTreeNode(MarkdownIt().enable("table").parse(markdown))
    counts = Counter(clean=labels["running"] not in _text(tree))
    for kind, types in MARKDOWN_KINDS.items():
        found = [_text(node) for node in tree.walk() if node.type in types]
        wrong = _unmatched(found, labels[kind])
        right = len(found) - len(wrong)
        if kind == "headings":
            wrong = _unmatched(wrong, labels["doubtful"])
        counts.update({(kind, "right"): right, (kind, "all"): right + len(wrong) + len(labels[kind])})
    return counts


def _placed(rows):
    return [cell | {"row": y, "column": x} for y, row in enumerate(rows) for x, cell in enumerate(row)]


def _adjacent(cells):
    """The texts of every two filled cells that follow one another, across or down."""
    filled = [cell for cell in cells if cell["text"].strip()]
    tracks = defaultdict(dict)
    for index, cell in enumerate(filled):
        for y in range(cell["row"], cell["row"] + cell.get("rows", 1)):
            for x in range(cell["column"], cell["column"] + cell.get("columns", 1)):
                tracks["across", y][x] = tracks["down", x][y] = index
    pairs = {
        (way, first, second)
        for (way, _), track in tracks.items()
        for (_, first), (_, second) in pairwise(sorted(track.items()))
        if first != second
    }
    texts = [re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell["text"])).lower() for cell in filled]
    return Counter((way, texts[first], texts[second]) for way, first, second in pairs)


def _text(node):
    kinds = {"text", "code_inline", *MARKDOWN_KINDS["code"]}
    return "".join(part.content for part in node.walk() if part.type in kinds)


def _unmatched(found, labelled):
    """Those that begin like none of the labelled ones. Each of these can match once."""
    free, left = list(map(_start, labelled)), []
    for text in found:
        match = next((start for start in free if fuzz.ratio(start, _start(text)) >= 85), None)
        if match is None:
            left.append(text)
        else:
            free.remove(match)
    return left


def _start(text):
    return re.sub(r"\W", "", text)[:30]
