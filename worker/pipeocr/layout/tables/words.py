"""Pours the words of a page between the lines of a table."""

import numpy as np

from pipeocr.values.text import SOME, Piece
from pipeocr.values.upright import UprightPage, word_boxes

from .lattice import Entry, Lattice


class Words:
    def __init__(self, lines: list[list[Piece]], page: UprightPage) -> None:
        pieces = [piece for line in lines for piece in sorted(line, key=lambda piece: piece.words.start)]
        self._words = [(piece, word) for piece in pieces for word in piece.own_words]
        self.boxes = word_boxes([line[0].line for line in lines], page)
        self._centres = (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    def pour(self, lattice: Lattice) -> None:
        """Give a lattice the words that are inside it, with its lean taken out of their boxes."""
        slack = SOME * (lattice.xs[-1] - lattice.xs[0]) * lattice.lean.any()
        y = self._centres[:, 1]
        numbers = np.flatnonzero((lattice.ys[0] - slack < y) & (y < lattice.ys[-1] + slack))
        drift = lattice.drift(self._centres[numbers])
        columns = np.searchsorted(lattice.xs, (self._centres[numbers] - drift)[:, 0]).tolist()
        boxes = (self.boxes[numbers] - np.tile(drift, 2)).tolist()
        found: dict[tuple[Piece, int], Entry] = {}
        for number, (left, top, right, bottom), column in zip(numbers.tolist(), boxes, columns, strict=True):
            piece, word = self._words[number]
            if entry := found.get((piece, column)):
                entry.text += " " + word.text
                entry.left, entry.right = min(entry.left, left), max(entry.right, right)
                entry.top, entry.bottom = min(entry.top, top), max(entry.bottom, bottom)
                entry.words.append(word)
            else:
                found[piece, column] = Entry(
                    left, top, right, bottom, piece.size, piece.em, word.text, piece.direction, [word]
                )
        lattice.entries = list(found.values())
        lattice.cut_to(lattice.xs, lattice.ys)
