"""Draws tables of many kinds, and knows what is in each cell."""

import io
from dataclasses import dataclass, field
from itertools import accumulate
from random import Random

from PIL import Image, ImageFilter

from .drawing import encoded, font
from .typesetting import Proof, phrase, wrapped

STYLES = ("grid", "rows", "header", "plain", "columns", "stripes")


@dataclass
class Design:
    rows: list
    # grid: all rules; rows: one under each row; header: three; columns: none between the body's rows.
    style: str = "plain"
    aligns: list | None = None
    # The cells of the first row that span columns: the first column, and how many.
    spans: dict = field(default_factory=dict)
    # In ems.
    wrap: float = 14
    padding: tuple = (0.9, 0.35)
    centred: bool = False
    rule: str = "black"
    shaded: bool = False


def draw_table(proof, x, y, design):
    """Returns the right and the bottom."""
    size, face, style = proof.size, proof.face, design.style
    pad_x, pad_y = (size * side for side in design.padding)
    pitch = 1.3 * size
    cells = [[wrapped(text, design.wrap * size, size, face) for text in row] for row in design.rows]
    measured = cells[1:] if design.spans else cells
    widths = [
        max([size] + [font(size, face).getlength(line) for row in measured for line in row[column]])
        + 2 * pad_x
        for column in range(len(cells[0]))
    ]
    xs = list(accumulate(widths, initial=x))
    ys = list(accumulate((max(1, *map(len, row)) * pitch + 2 * pad_y for row in cells), initial=y))
    head = 2 if design.spans else 1

    def rule(*ends):
        proof.draw.line([round(end) for end in ends], design.rule, max(1, size // 18))

    for index, row in enumerate(cells):
        top, bottom = ys[index : index + 2]
        dark = design.shaded and index < head
        if dark or (style == "stripes" and index >= head and (index - head) % 2 == 0):
            proof.draw.rectangle((xs[0], top, xs[-1], bottom), "#24466e" if dark else "#e4e8ee")
        column = 0
        while column < len(row):
            span = design.spans.get(column, 1) if index == 0 else 1
            align = "centre" if span > 1 else design.aligns[column] if design.aligns else "left"
            left, right = xs[column], xs[column + span]
            at = {"left": left + pad_x, "centre": (left + right) / 2, "right": right - pad_x}[align]
            start = (top + bottom - len(row[column]) * pitch) / 2 if design.centred else top + pad_y
            for number, line in enumerate(row[column]):
                proof.put(at, start + number * pitch, line, ink="white" if dark else "black", align=align)
            if style in ("grid", "columns"):
                rule(left, top, left, bottom)
                rule(right, top, right, bottom)
            column += span
    for index, at in enumerate(ys):
        if style in ("grid", "rows") or (style in ("header", "columns") and index in (0, head, len(cells))):
            rule(xs[0], at, xs[-1], at)
    return xs[-1], ys[-1]


def random_design(random, style, face):
    def words(least, most):
        return phrase(random, random.randint(least, most), face).capitalize()

    kinds = {
        "name": lambda: words(1, 3),
        "note": lambda: words(2, 9),
        "count": lambda: str(random.randint(0, random.choice((9, 99, 9999)))),
        "amount": lambda: f"{random.uniform(-200, 5000):,.2f}",
        "share": lambda: f"{random.uniform(0, 100):.1f}%",
        "date": lambda: f"{random.randint(1990, 2030)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}",
        "code": lambda: f"{random.choice('ABEHKMRT')}{random.choice('ABEHKMRT')}-{random.randint(100, 999)}",
    }
    columns = [random.choice(("name", "name", "code", "date"))]
    columns += random.choices(list(kinds), (2, 2, 3, 3, 1, 1, 1), k=random.randint(1, 6))
    empty = random.choice((0, 0.1, 0.25)) * (len(columns) > 2)
    rows = [[words(1, 2) for _ in columns]]
    for _ in range(random.randint(3, 12)):
        rows.append(
            ["" if at and random.random() < empty else kinds[kind]() for at, kind in enumerate(columns)]
        )
    design = Design(rows, style, wrap=random.uniform(11, 18), centred=random.random() < 0.3)
    design.aligns = [
        random.choice(
            ("left", "left", "centre") if kind in ("name", "note") else ("right", "right", "centre", "left")
        )
        for kind in columns
    ]
    design.padding = random.uniform(0.25 if style == "grid" else 0.6, 1.6), random.uniform(0.05, 0.6)
    design.rule = random.choice(("black", "black", "#666", "#ccc"))
    design.shaded = style != "plain" and random.random() < 0.25
    if len(columns) > 3 and random.random() < 0.3:
        first = random.randint(1, len(columns) - 2)
        design.spans = {first: random.randint(2, min(3, len(columns) - first))}
        rows.insert(0, [words(1, 1) if at == first else "" for at in range(len(columns))])
    return design


def table_pages(seed, count):
    """Pages with `count` tables in all, each with the designs of those on it."""
    random = Random(seed)
    drawn = 0
    while drawn < count:
        face = random.choice(("sans", "sans", "serif", "serif", "mono", "cjk", "cjk-serif"))
        size = random.randint(14, 30)
        proof = Proof(130 * size, 150 * size, size, face)
        among_prose = random.random() < 0.5
        designs, right, y = [], 40 * size, 2 * size
        for _ in range(min(random.choice((1, 1, 2)), count - drawn)):
            if among_prose:
                y += (
                    len(proof.paragraph(random, 2 * size, y, 38 * size, random.randint(2, 4))) * 1.4 * size
                    + size
                )
            designs.append(random_design(random, STYLES[drawn % len(STYLES)], face))
            edge, y = draw_table(proof, 2 * size, y, designs[-1])
            right, y, drawn = max(right, edge), y + (1.5 if among_prose else 3) * size, drawn + 1
        if among_prose:
            y += len(proof.paragraph(random, 2 * size, y, 38 * size, 2)) * 1.4 * size + size
        proof.image = proof.image.crop((0, 0, round(right + 2 * size), round(y)))
        if random.random() < 0.35:
            proof.turn(random.uniform(-3, 3))
        if random.random() < 0.35:
            soft = proof.image.filter(ImageFilter.GaussianBlur(size / 40))
            proof.image = Image.open(io.BytesIO(encoded(soft, "JPEG", quality=random.randint(40, 80))))
        yield proof, designs


def cells_right(expected, found):
    """How many cells have exactly their text, in their own row and column of the best of the tables found."""
    return max(
        (
            sum(a == b for x, y in zip(expected, table, strict=False) for a, b in zip(x, y, strict=False))
            for table in found
        ),
        default=0,
    )
