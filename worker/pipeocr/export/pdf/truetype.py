"""A TrueType font of two empty frames, made here. It gives viewers something to measure and to select."""

import struct
from itertools import accumulate

from ..shapes import DESCENT

EM = 1000
BOTTOM = -round(DESCENT * EM)
TOP = EM + BOTTOM

# The glyphs, after the one that every font starts with.
SPACE, NARROW, WIDE = 1, 2, 3
# A space is thin so that it stays within the gap after its word.
ADVANCES = (0, 100, 500, 1000)
STROKE = 30


def font_file() -> bytes:
    glyphs = [b"", b"", _frame(ADVANCES[NARROW]), _frame(ADVANCES[WIDE])]
    count = len(glyphs)
    tables = {
        b"glyf": b"".join(glyphs),
        b"head": struct.pack(
            ">4I2H16x4h2H3h", 1 << 16, 1 << 16, 0, 0x5F0F3CF5, 3, EM, 0, BOTTOM, EM, TOP, 0, 1, 2, 1, 0
        ),
        b"hhea": struct.pack(">I3hH6h8xhH", 1 << 16, TOP, BOTTOM, 0, EM, 0, 0, EM, 1, 0, 0, 0, count),
        b"hmtx": b"".join(struct.pack(">Hh", advance, 0) for advance in ADVANCES),
        b"loca": struct.pack(f">{count + 1}I", *accumulate(map(len, glyphs), initial=0)),
        b"maxp": struct.pack(">I6H16x", 1 << 16, count, 8, 2, 0, 0, 1),
    }
    directory = struct.pack(">I4H", 1 << 16, len(tables), 64, 2, 16 * len(tables) - 64)
    offset = len(directory) + 16 * len(tables)
    body = b""
    for tag, table in tables.items():
        padded = table + bytes(-len(table) % 4)
        checksum = sum(word for (word,) in struct.iter_unpack(">I", padded)) & 0xFFFFFFFF
        directory += struct.pack(">4s3I", tag, checksum, offset + len(body), len(table))
        body += padded
    return directory + body


def _frame(width: int) -> bytes:
    """One rectangle drawn clockwise and a smaller one drawn back, each point as a step from the last."""
    inner_width, inner_height = width - 2 * STROKE, EM - 2 * STROKE
    across = (0, 0, width, 0, STROKE - width, inner_width, 0, -inner_width)
    up = (BOTTOM, EM, 0, -EM, STROKE, 0, inner_height, 0)
    on_curve = b"\1" * 8
    return struct.pack(">5h3H8s16h", 2, 0, BOTTOM, width, TOP, 3, 7, 0, on_curve, *across, *up)
