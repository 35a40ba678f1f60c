"""Measures lines on the straightened page, and breaks them at every gap that might part two cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import chain

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pipeocr.values.geometry import Corners, to_quads
from pipeocr.values.page import Raster
from pipeocr.values.script import breadth
from pipeocr_protocol import Line, Rotation

from .boxes import Box
from .frame import PARALLEL, Frame, Values, fanning, reading_angle, spines
from .rules import ruled_gaps

# Gaps in ems. The first is more than a space, even a typewriter's. The second is the padding of a tight grid.
BROAD_GAP = 0.8
RULED_GAP = 0.33


class Course(Enum):
    """Which way a line runs on the straightened page."""

    ALONG = 0
    DOWN = 1
    UP = 2
    ASKEW = 3


@dataclass(slots=True, eq=False)
class Piece(Box):
    """Some or all of the words of one line."""

    # The width of two letters or one Chinese character. Distances along a line are judged by it.
    em: float
    text: str
    line: Line
    words: range
    course: Course
    after_rule: bool = False


@dataclass(frozen=True)
class Survey:
    frame: Frame
    # Whether the page is set in vertical lines.
    vertical: bool
    # The pieces of each line, from left to right.
    lines: list[list[Piece]]


def survey(lines: Sequence[Line], pixels: Raster, rotation: Rotation, right_to_left: bool) -> Survey:
    corners = corners_of(lines)
    upright = np.array([line.vertical for line in lines])
    corners[upright] = corners[upright][:, [1, 2, 3, 0]]
    centres, along, thickness = spines(corners)
    angle = reading_angle(centres, along, thickness, rotation)
    lengths = np.hypot(*along.T)
    leading = lengths * (along @ (np.cos(angle), np.sin(angle)) > 0.7 * lengths)
    vertical = bool(leading @ upright > leading.sum() / 2)
    frame = Frame.at(pixels, angle, right_to_left and not vertical)
    return Survey(frame, vertical, _pieces(lines, frame, frame.from_image(corners)))


def corners_of(lines: Sequence[Line]) -> Corners:
    numbers = chain.from_iterable(chain.from_iterable([line.quad for line in lines]))
    return np.fromiter(numbers, np.float64, 8 * len(lines)).reshape(-1, 4, 2)


def word_boxes(lines: Sequence[Line], frame: Frame) -> Values:
    """Left, top, right and bottom of every word. A line without words counts as one."""
    diagonals = [word.quad[0] + word.quad[2] for line in lines for word in line.words or (line,)]
    ends = frame.from_image(np.fromiter(chain.from_iterable(diagonals), np.float64).reshape(-1, 2, 2))
    return np.hstack([np.minimum(ends[:, 0], ends[:, 1]), np.maximum(ends[:, 0], ends[:, 1])])


def _pieces(lines: Sequence[Line], frame: Frame, corners: Corners) -> list[list[Piece]]:
    centres, along, thickness = spines(corners)
    run, rise = np.abs(along).T
    flat = rise <= np.tan(PARALLEL) * run
    slopes = np.where(flat, along[:, 1] / np.where(run > 0, along[:, 0], 1), 0)

    counts = np.array([len(line.words) or 1 for line in lines])
    firsts = np.cumsum(counts) - counts
    owner = np.repeat(np.arange(len(lines)), counts)
    left, top, right, bottom = word_boxes(lines, frame).T
    # The detector's margin varies, and ink is short where no letter rises or falls: each bounds the other.
    sizes = np.clip(np.maximum.reduceat(bottom - top, firsts), 0.6 * thickness, 0.8 * thickness)
    letters = np.array([breadth(line.text) for line in lines]) - counts + 1
    ems = 2 * np.add.reduceat(right - left, firsts) / np.maximum(letters, 1)
    # A few letters may all be thin ones.
    ems = np.clip(ems, np.where(letters < 10, 0.8, 0.6) * sizes, 1.7 * sizes)

    def middle(line: NDArray[np.intp], x: Values) -> Values:
        return np.asarray(centres[line, 1] + slopes[line] * (x - centres[line, 0]))

    # Gap n lies before word n. Words that go to and fro, as in text of two directions, are never parted.
    steps = np.diff(left + right, prepend=0)
    steps[firsts] = 0
    steady = flat & (np.maximum.reduceat(steps, firsts) * np.minimum.reduceat(steps, firsts) == 0)
    earlier = np.arange(len(owner)) - 1
    start, stop = np.minimum(right, right[earlier]), np.maximum(left, left[earlier])
    gaps = (stop - start) / ems[owner] * steady[owner]
    gaps[firsts] = 0
    ruled = gaps > RULED_GAP * np.minimum(sizes / ems, 1)[owner]
    if ruled.any():
        line = owner[ruled]
        places = [start[ruled], stop[ruled], middle(line, start[ruled]), sizes[line]]
        ruled[ruled] = ruled_gaps(frame, np.column_stack(places))
    begins = ruled | (gaps > BROAD_GAP)
    begins[firsts] = True

    at = np.flatnonzero(begins)
    line = owner[at]
    lefts, rights = np.minimum.reduceat(left, at), np.maximum.reduceat(right, at)
    x = (lefts + rights) / 2
    y = middle(line, x)
    slope, growth = fanning(centres[:, 1], along, thickness)
    y -= (slope + growth * y) * (x - x.mean())
    half = (
        np.where(flat, sizes, np.maximum(np.ptp(corners[..., 1], axis=1) - 0.3 * thickness, sizes))[line] / 2
    )
    courses = np.where(flat, 0, np.where(run > np.tan(PARALLEL) * rise, 3, np.where(along[:, 1] > 0, 1, 2)))

    found: list[list[Piece]] = [[] for _ in lines]
    kinds = list(Course)
    measures = np.column_stack([lefts, y - half, rights, y + half, sizes[line], ems[line]]).tolist()
    facts = np.column_stack(
        [line, at - firsts[line], np.diff(at, append=len(owner)), courses[line], ruled[at]]
    )
    for (x0, y0, x1, y1, size, em), (index, first, count, course, rule) in zip(
        measures, facts.tolist(), strict=True
    ):
        whole = lines[index]
        text = whole.text if count >= len(whole.words) else _text_of(whole, range(first, first + count))
        words = range(first, first + count)
        found[index].append(Piece(x0, y0, x1, y1, size, em, text, whole, words, kinds[course], bool(rule)))
    for pieces in found:
        if pieces[0].left > pieces[-1].left:
            rules = [piece.after_rule for piece in pieces[1:]]
            for piece, rule in zip(pieces, [*rules, False], strict=True):
                piece.after_rule = rule
            pieces.reverse()
    return found


def _text_of(line: Line, words: range) -> str:
    return " ".join([word.text for word in line.words[words.start : words.stop]])


def rejoined(pieces: list[Piece]) -> Piece:
    """Neighbouring pieces of one line as one again."""
    first, last = pieces[0], pieces[-1]
    if first is last:
        return first
    words = range(min(first.words.start, last.words.start), max(first.words.stop, last.words.stop))
    top, bottom = (first.top + last.top) / 2, (first.bottom + last.bottom) / 2
    text = _text_of(first.line, words)
    return Piece(
        first.left, top, last.right, bottom, first.size, first.em, text, first.line, words, first.course
    )


def as_lines(pieces: Sequence[Piece], frame: Frame) -> list[Line]:
    """Each piece as a line: the one that it came from, or the stretch of it that holds its words."""
    lines = [piece.line for piece in pieces]
    cut = [index for index, piece in enumerate(pieces) if len(piece.words) < len(piece.line.words)]
    if not cut:
        return lines
    corners = corners_of([lines[index] for index in cut])
    upright = np.array([lines[index].vertical for index in cut])
    corners[upright] = corners[upright][:, [1, 2, 3, 0]]
    a, b, c, d = corners.transpose(1, 0, 2)
    start, stop = frame.from_image((a + d) / 2)[:, :1], frame.from_image((b + c) / 2)[:, :1]
    # A margin of less than half the narrowest gap that is ever cut.
    ends = np.array([(p.left - 0.15 * p.em, p.right + 0.15 * p.em) for p in map(pieces.__getitem__, cut)])
    near, far = np.sort(np.clip((ends - start) / (stop - start), 0, 1)).T[..., None]
    corners = np.stack([a + near * (b - a), a + far * (b - a), d + far * (c - d), d + near * (c - d)], axis=1)
    corners[upright] = corners[upright][:, [3, 0, 1, 2]]
    for index, quad in zip(cut, to_quads(corners, *frame.pixels.shape[1::-1]), strict=True):
        piece = pieces[index]
        words = piece.line.words[piece.words.start : piece.words.stop]
        confidence = sum(word.confidence * len(word.text) for word in words) / sum(len(w.text) for w in words)
        lines[index] = replace(
            piece.line, text=piece.text, confidence=round(confidence, 4), quad=quad, words=words
        )
    return lines
