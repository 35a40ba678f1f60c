"""These run only where the `training` dependency group is installed."""

import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("wordfreq")

from training.alphabet import ALPHABET  # noqa: E402
from training.fonts import Fonts  # noqa: E402
from training.train import Trainer  # noqa: E402

from pipeocr import bundles  # noqa: E402
from pipeocr.inference.loading import open_reader  # noqa: E402
from support.drawing import font  # noqa: E402
from training import lines  # noqa: E402


@pytest.fixture(scope="module")
def fonts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fonts")
    for face in ("sans", "bold", "italic", "mono"):
        shutil.copy(font(20, face).path, folder)
    return folder


@pytest.fixture(scope="module")
def work(models, fonts, tmp_path_factory):
    """After a tiny run."""
    folder = tmp_path_factory.mktemp("work")
    sizes = ["--shards=2", "--batches=3", "--updates=2", "--scored=20"]
    command = [sys.executable, "-m", "training", fonts, folder, *sizes]
    assert "all: " in subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    return folder


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_a_run_writes_a_reader_that_the_product_loads(work, precision):
    bundle = bundles.load(work / "bundle.json", precision=precision)
    assert bundle.reader.head.data == (work / "reader/head.onnx").read_bytes()
    assert open_reader(bundle).metadata["characters"] == "".join(ALPHABET[1:-1])


def test_the_shipped_reader_has_the_classes_that_training_has(models):
    assert open_reader(bundles.load()).metadata["characters"] == "".join(ALPHABET[1:-1])


def test_a_stop_changes_nothing(work, tmp_path):
    unbroken, stopped = tmp_path / "unbroken.pt", tmp_path / "stopped.pt"
    list(Trainer(work / "lines", unbroken, seed=1).run(3))
    next(Trainer(work / "lines", stopped, seed=1).run(3))
    assert len(list(Trainer(work / "lines", stopped, seed=1).run(3))) == 2
    torch.testing.assert_close(torch.load(stopped)["average"], torch.load(unbroken)["average"])


def test_a_seed_gives_the_same_lines(fonts):
    def drawn():
        random.seed(4)
        own = Fonts(fonts)
        return [(line.crop.tobytes(), line.label) for line in (lines.draw(own, 40) for _ in range(30))]

    assert drawn() == drawn()
