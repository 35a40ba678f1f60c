"""What a GPU is given, run here on the processor."""

import numpy as np
import onnx
import pytest

from pipeocr import Engine, Options, bundles
from pipeocr.inference import batched, loading, session
from pipeocr.inference.rewiring import rewired
from pipeocr_protocol import OcrError
from support.drawing import page_of

LINES = [
    "发票号码",
    "A line that is too long for one row of a batch is read in pieces, which are joined again",
    "4.50",
]


@pytest.fixture
def shapes(monkeypatch):
    """The inputs of each session, where `cuda` stands for the processor with small batches."""
    seen, run = {}, session.Session.run

    def recorded(self, tensor):
        seen.setdefault(self, []).append(tensor.shape)
        return run(self, tensor)

    monkeypatch.setattr(session.Session, "run", recorded)
    monkeypatch.setattr(session, "provider_named", lambda name: "CPUExecutionProvider")
    monkeypatch.setattr(loading, "wants_batches", lambda provider: True)
    monkeypatch.setattr(loading, "open_reader", lambda bundle: None)
    for name, value in {"SIDE": 384, "ROWS": 2}.items():
        monkeypatch.setattr(batched, name, value)
    return seen


def test_a_page_is_read_in_fp32_with_one_shape_for_each_model(models, shapes):
    with Engine(provider="cuda") as engine:
        assert engine.info.detector.precision == engine.info.recogniser.precision == "fp32"
        assert engine.read(page_of(*LINES, size=18, face="cjk")).text.splitlines() == LINES
        assert engine.read(page_of("1O5"), Options(allowlist="0123456789")).text == "105"
    assert [set(it) for it in shapes.values()] == [{(1, 384, 384, 3)}, {(2, 48, 768, 3)}]


def test_a_round_takes_few_runs_and_each_crop_gets_its_own_steps_back(models):
    profile, runs = bundles.load(models=models).profile, []

    def run(batch):
        runs.append(batch)
        classes = batch[:, 0, ::8, :1] + np.arange(6)
        chances = np.broadcast_to(np.float32([0.9, 0.1, 0, 0, 0, 0]), classes.shape)
        return np.zeros(profile.recognition.classes, np.float32), chances, classes

    crops = [np.full((48, 8 * 3 * shade), shade, np.uint8) for shade in range(1, 33)]
    read = batched.BatchedRecogniser(run, profile)(crops, 0)
    assert len(runs) == 2
    for crop, steps in zip(crops, read, strict=True):
        assert steps.classes[steps.probabilities.argmax(axis=1)].tolist() == [*crop[0, ::8], 128][:96]


def test_the_detectors_squares_are_joined_without_a_seam(monkeypatch):
    monkeypatch.setattr(batched, "SIDE", 256)
    detector = batched.BatchedDetector(lambda square: [square[None, ..., 0] / np.float32(255)])
    for shape in (32, 32), (256, 256), (288, 704):
        pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
        assert np.array_equal((detector(pixels) * 255).round(), pixels)


@pytest.mark.parametrize("opset", [7, 11, 18])
def test_a_rewired_model_normalises_its_input_and_gives_the_best_classes(opset):
    text = "g (float[n,3,1,w] x) => (float[n,3,w] y) { y = Reshape(x, to) }"
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : {opset}]> {text}')
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.int64([1, 3, -1]), "to"))
    data = rewired(model.SerializeToString(), (1, 1, 4, 3), (0, 0.5, 1), (1, 0.5, 2), best=2)
    pixels = np.uint8([51, 255, 0, 102]).repeat(3).reshape(1, 1, 4, 3)
    step, values, classes = session.Session(data, "recognise").run(pixels)
    assert step == pytest.approx([0.2, 1, 0, 0.4], abs=1e-6)
    assert values[0] == pytest.approx(np.array([[1, 0.4], [1, -0.2], [0, -0.3]]), abs=1e-6)
    assert classes[0].tolist() == [[1, 3]] * 3


@pytest.mark.parametrize("data", [b"", b"not a model", b"\x3a\xff"])
def test_bytes_that_are_not_a_model_cannot_be_rewired(data):
    with pytest.raises(OcrError, match="model_integrity_failed"):
        rewired(data, (1, 1, 4, 3), (0, 0, 0), (1, 1, 1))
