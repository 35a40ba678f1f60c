"""Lines that are read together come out as they do alone."""

import numpy as np
import pytest

from pipeocr import Engine, Options
from pipeocr.recognition import rounds
from support.drawing import Sheet

TEXTS = [
    "Contents . . . . . . . . . 12",
    "x",
    "a@b.org",
    "7.50",
    "发票号码 42",
    "Привет, мир",
    "-",
    "rn m cl d 0O",
]


@pytest.fixture(scope="module")
def page():
    sheet = Sheet(900, 420, mode="L")
    for index, text in enumerate(TEXTS * 3):
        sheet.write(20 + 290 * (index // 8), 20 + 48 * (index % 8), text, 11 + index % 9, "cjk")
    noise = np.random.default_rng(0).normal(0, 8, (420, 900))
    return (np.asarray(sheet.image) + noise).clip(0, 255).astype(np.uint8)


def test_the_number_of_threads_changes_nothing(models, page, monkeypatch):
    monkeypatch.setattr(rounds, "_GROUP", 30)
    with Engine(threads=1) as one, Engine(threads=5) as five:
        five.read(page[:100].copy())
        assert one.read(page, Options(characters=True)) == five.read(page, Options(characters=True))


def test_a_line_does_not_depend_on_the_others_of_its_group(engine, page, monkeypatch):
    together = engine.read(page)
    monkeypatch.setattr(rounds, "_GROUP", 1)
    monkeypatch.setattr(rounds, "_INK", 1)
    alone = engine.read(page)
    assert "发票号码 42" in alone.text
    assert alone.text == together.text
    for ours, theirs in zip(alone.lines, together.lines, strict=True):
        assert [it.confidence for it in ours.words] == pytest.approx(
            [it.confidence for it in theirs.words], abs=1e-3
        )
        assert np.abs(np.subtract(*([it.quad for it in line.words] for line in (ours, theirs)))).max() <= 1
