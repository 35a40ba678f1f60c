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
from training.network import Network, Strips  # noqa: E402
from training.rare import RARE  # noqa: E402
from training.train import Trainer  # noqa: E402

from pipeocr import bundles  # noqa: E402
from pipeocr.inference.loading import open_reader  # noqa: E402
from support.drawing import font  # noqa: E402
from training import lines, shards  # noqa: E402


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
    sizes = ["--shards=2", "--strips=3", "--batch=2", "--updates=2", "--scored=20"]
    command = [sys.executable, "-m", "training", fonts, folder, *sizes]
    assert "all: " in subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    return folder


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_a_run_writes_a_reader_that_the_product_loads(work, precision):
    bundle = bundles.load(work / "bundle.json", precision=precision)
    assert bundle.reader.data == (work / "reader/reader.onnx").read_bytes()
    assert open_reader(bundle).metadata["characters"] == "".join(ALPHABET[1:-1])


def test_the_shipped_reader_has_the_classes_that_training_has(models):
    assert open_reader(bundles.load()).metadata == {
        "characters": "".join(ALPHABET[1:-1]),
        "rare": "".join(RARE[1:]),
    }


def test_a_stop_changes_nothing(work, tmp_path):
    def trained(progresses, *, resumed=False):
        trainer = Trainer(seed=1, batch=2, room=3)
        trainer.add(shards.read(work / "lines/0000.npz"))
        if resumed:
            trainer.restore(tmp_path / "checkpoint.pt")
        for progress in progresses:
            trainer.update(progress)
        trainer.save(tmp_path / "checkpoint.pt")
        return trainer.network.state_dict()

    unbroken, _ = trained([0, 0.3, 0.6]), trained([0])
    torch.testing.assert_close(trained([0.3, 0.6], resumed=True), unbroken)


def test_a_line_is_read_in_a_strip_as_it_is_alone():
    torch.manual_seed(0)
    body, pixels = Network().body.eval(), torch.randn(1, 1, lines.HEIGHT, 60 * lines.STEP)
    numbers = torch.tensor([[1] * 14 + [0] * shards.GAP + [2] * 20 + [0] * shards.GAP + [3] * 14])
    together, alone = (
        body(pixels, Strips.of(numbers))[0],
        body(pixels[..., 20 * lines.STEP : 40 * lines.STEP])[0],
    )
    torch.testing.assert_close(together[..., 10:20], alone)


def test_a_seed_gives_the_same_lines(fonts):
    def drawn():
        random.seed(4)
        own = Fonts(fonts)
        return [(line.crop.tobytes(), line.label) for line in (lines.draw(own, 40) for _ in range(30))]

    assert drawn() == drawn()
