import hashlib
import json
import subprocess
import sys

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pipeocr import Engine, bundles
from pipeocr.bundles.int8 import derive
from pipeocr.bundles.int8.weights import round_weights
from support.drawing import page_of
from support.toolchains import ROOT, need

LINES = ("Invoice 2027-0142, 15% off", "Coffee and little else: 4.50")


@pytest.mark.parametrize("name", ["ppocrv6-small", "ppocrv6-tiny"])
def test_deriving_gives_the_pinned_bytes_however_onnx_would_write_them(more_models, name, monkeypatch):
    for writer in [found for found in dir(onnx.helper) if found.startswith(("make_", "set_"))]:
        monkeypatch.delattr(onnx.helper, writer)
    monkeypatch.delattr(onnx.numpy_helper, "from_array")
    monkeypatch.setattr(onnx.ModelProto, "SerializeToString", None)
    bundle = bundles.load(name, more_models, "fp32")
    for role, pin in json.loads((ROOT / f"models/int8/{name}.json").read_bytes())["int8"].items():
        derived = derive(getattr(bundle, role).data, (ROOT / "models" / pin["ranges"]).read_bytes())
        assert hashlib.sha256(derived).hexdigest() == pin["sha256"]


@settings(derandomize=True)
@given(arrays(np.float64, (3, 8), elements=st.floats(-100, 100)))
def test_no_pair_of_weights_can_saturate_sixteen_bits(rows):
    rounded, scales = round_weights(rows, paired=True)
    assert 255 * np.abs(rounded[:, ::2].astype(int) + rounded[:, 1::2]).max() <= 32767
    assert (np.abs(rounded * scales[:, None] - rows) <= scales[:, None] * 0.501).all()


@pytest.mark.parametrize("name", ["ppocrv6-small", "ppocrv6-tiny"])
@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_both_precisions_read(more_models, name, precision):
    with Engine(name, precision=precision) as engine:
        assert engine.read(page_of(*LINES)).text == "\n".join(LINES)
        assert engine.info.detector.precision == engine.info.recogniser.precision == precision


def test_a_processor_without_vnni_reads_the_same(engine, tmp_path):
    need("qemu-x86_64")
    page_of(*LINES, size=18, margin=8).save(tmp_path / "page.png")
    request = json.dumps({"image": {"path": str(tmp_path / "page.png")}})
    command = ["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-B", ROOT / "worker/ocr_worker.py"]
    reply = json.loads(
        subprocess.run(command, input=request, capture_output=True, text=True, check=True).stdout
    )
    theirs = [line for block in reply["result"]["blocks"] for line in block["lines"]]
    ours = engine.read(tmp_path / "page.png").lines
    assert [line["text"] for line in theirs] == [line.text for line in ours] == list(LINES)
    assert [line["confidence"] for line in theirs] == pytest.approx(
        [line.confidence for line in ours], abs=0.01
    )
