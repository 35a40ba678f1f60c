"""Draws receipt.png, for an invented shop. Run it with `uv run python examples/draw_receipt.py`."""

import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "tests"))

from support.drawing import Sheet  # noqa: E402

WIDTH, HEIGHT, LEFT, RIGHT = 520, 660, 60, 460
INK, FAINT, PAPER, TABLE = "#23262b", "#5b6068", "#fffdf7", "#dde3ea"
ITEMS = [("Sourdough loaf", 4.20), ("Cardamom bun", 3.10), ("Café crème", 2.90), ("Apricot jam", 5.45)]


def draw():
    sheet = Sheet(WIDTH, HEIGHT, TABLE)
    torn_edge = [(x, HEIGHT - 34 + 10 * (step % 2)) for step, x in enumerate(range(WIDTH - 30, 29, -10))]
    sheet.draw.polygon([(30, 24), (WIDTH - 30, 24), *torn_edge], PAPER)

    def centred(y, text, size, face="sans", ink=FAINT):
        sheet.write(WIDTH // 2, y, text, size, face, ink, anchor="ma")

    def row(y, label, amount, size=22, face="sans"):
        sheet.write(LEFT, y, label, size, face, INK)
        sheet.write(RIGHT, y, f"{amount:.2f}", size, face, INK, anchor="ra")

    def rule(y):
        sheet.draw.line([(LEFT, y), (RIGHT, y)], "#c9ccd1", 2)

    centred(58, "Harbour Lane Bakery", 32, "bold", INK)
    centred(106, "12 Harbour Lane, Port Ellery", 19)
    centred(134, "Receipt 0417, 14 March 2026", 19)
    rule(186)
    for index, (label, amount) in enumerate(ITEMS):
        row(210 + 38 * index, label, amount)
    rule(376)
    total = sum(amount for _, amount in ITEMS)
    row(396, "Total", total, 26, "bold")
    row(438, "Cash", 20)
    row(474, "Change", 20 - total)
    centred(556, "Thank you, come again!", 21)
    return sheet.image


if __name__ == "__main__":
    draw().quantize(64).save(HERE / "receipt.png", optimize=True)
