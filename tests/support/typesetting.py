"""Draws pages and notes each line as a faultless recogniser would report it, so layout is tested alone."""

import math

import numpy as np
from PIL import Image

from pipeocr.layout import arrange
from pipeocr_protocol import Line, Word

from .drawing import Sheet, box, font

WORDS = (
    "the of and a to in was that with for on by from after before under between because when every "
    "harbour winter timber garden market station river bridge copper window morning evening report record "
    "service account people water paper number value order cargo grain quiet bright simple small large "
    "north south opened carried followed measured village engine letter mountain kitchen weather"
)
CHINESE = (
    "今天 天气 城市 夜晚 安静 早上 学校 工作 市场 发展 经济 公司 产品 服务 技术 研究 "
    "问题 方法 时间 生活 文化 历史 社会 环境 管理 信息 系统 质量 生产 农业 交通 建设"
)


def phrase(random, count, face="sans"):
    chinese = face.startswith("cjk")
    return ("" if chinese else " ").join(random.choices((CHINESE if chinese else WORDS).split(), k=count))


def wrapped(text, width, size, face):
    """The lines of this text at this width. Chinese breaks anywhere."""
    space = " " if text.isascii() else ""
    lines = []
    for word in text.split() if space else text:
        if lines and font(size, face).getlength(lines[-1] + space + word) <= width:
            lines[-1] += space + word
        else:
            lines.append(word)
    return lines


class Proof(Sheet):
    def __init__(self, width, height, size=20, face="sans", paper="white"):
        super().__init__(width, height, paper)
        self.size, self.face = size, face
        self.lines = []

    def put(self, x, y, text, size=None, face=None, ink="black", align="left", stretch=0):
        """One line, with `stretch` added to each space. Returns its text."""
        size, face = size or self.size, face or self.face
        length = font(size, face).getlength
        x -= length(text) * {"left": 0, "centre": 0.5, "right": 1}[align]
        words, pad = [], 0.08 * size
        for word in text.split(" "):
            if word:
                left, top, right, bottom = self.write(x, y + size, word, size, face, ink, "ls")
                words.append(Word(word, 0.99, box(left - pad, top - pad, right + pad, bottom + pad)))
            x += length(word + " ") + stretch
        margin = 0.2 * size
        quad = box(words[0].quad[0][0] - margin, y, words[-1].quad[1][0] + margin, y + 1.35 * size)
        self.lines.append(Line(" ".join(word.text for word in words), 0.99, quad, tuple(words)))
        return self.lines[-1].text

    def put_down(self, x, y, text, size=None):
        """One line of vertical Chinese."""
        size = size or self.size
        for index, character in enumerate(text):
            self.write(x, y + (index + 0.88) * size, character, size, "cjk", anchor="ls")
        word = Word(text, 0.99, box(x, y, x + size, y + len(text) * size))
        quad = box(x - 0.2 * size, y - 0.2 * size, x + 1.2 * size, y + (len(text) + 0.2) * size)
        self.lines.append(Line(text, 0.99, quad, (word,), vertical=True))
        return text

    def paragraph(self, random, x, y, width, count, pitch=1.4, indent=0, justified=False, size=None):
        """`count` lines of prose, of which the last is short and ends a sentence. Returns their texts."""
        size = size or self.size
        length = font(size, self.face).getlength
        texts = []
        for row in range(count):
            inset = indent * size * (row == 0)
            last = row == count - 1
            room = (width - inset) * (0.55 if last else 1)
            text = wrapped(phrase(random, 40, self.face), room, size, self.face)[0]
            text = text.capitalize() if row == 0 else text
            text += ("." if text.isascii() else "。") * last
            stretch = (room - length(text)) / max(text.count(" "), 1) * (justified and not last)
            texts.append(self.put(x + inset, y + row * pitch * size, text, size, stretch=stretch))
        return texts

    def join_rows(self):
        """Report each row as one line, as a detector does when the gaps are narrow."""
        rows = {}
        for line in sorted(self.lines, key=lambda line: line.quad):
            rows.setdefault((line.quad[0][1], line.quad[3][1]), []).append(line)
        self.lines = [
            Line(
                " ".join(line.text for line in row),
                0.99,
                box(*row[0].quad[0], *row[-1].quad[2]),
                tuple(word for line in row for word in line.words),
            )
            for row in rows.values()
        ]

    def move(self, image, where):
        """Take this image for the page, on which each point has gone to `where(x, y)`."""

        def moved(quad):
            points = (where(x, y) for x, y in quad)
            return tuple((max(0, round(x)), max(0, round(y))) for x, y in points)

        self.image = image
        self.lines = [
            Line(
                line.text,
                line.confidence,
                moved(line.quad),
                tuple(Word(word.text, word.confidence, moved(word.quad)) for word in line.words),
                line.vertical,
            )
            for line in self.lines
        ]

    def turn(self, degrees):
        """Anticlockwise, so that `degrees` is also the rotation that sets the page upright."""
        old = self.image
        new = old.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=old.getpixel((0, 0)))
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

        def where(x, y):
            x, y = x - old.width / 2, y - old.height / 2
            return x * cos + y * sin + new.width / 2, y * cos - x * sin + new.height / 2

        self.move(new, where)

    def arranged(self, order="reading", rotation=0, tables=False, right_to_left=False, guard=None):
        pixels = np.asarray(self.image)[..., ::-1]
        settings = {"order": order, "rotation": rotation, "tables": tables, "right_to_left": right_to_left}
        return arrange(self.lines, pixels, guard=guard, **settings)

    def order(self, **settings):
        return [line.text for block in self.arranged(**settings).blocks for line in block.lines]

    def tables(self, **settings):
        return [cells_of(table) for table in self.arranged(tables=True, **settings).tables]


def cells_of(table):
    return [[cell.text for cell in row] for row in table.rows]
