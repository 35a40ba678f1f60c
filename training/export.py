"""Writes a checkpoint as the reader's files, and the part of the manifest that pins them."""

import hashlib
import io
import json
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from pipeocr import bundles
from pipeocr.bundles import manifest
from pipeocr.bundles.int8.graph import RUNTIME
from pipeocr.bundles.int8.weights import round_weights

from . import trunk
from .alphabet import ALPHABET
from .network import Exported


def export(checkpoint: Path, folder: Path) -> None:
    """Into `folder`/reader, where a manifest in `folder` finds it."""
    spec = manifest.read(manifest.locate(bundles.DEFAULT_BUNDLE))
    assert spec.int8
    recognisers = {precision: bundles.load(precision=precision).recogniser for precision in ("int8", "fp32")}
    ranges = (manifest.BUILT_IN / spec.int8.recogniser.ranges).read_bytes()
    steps, zero = trunk.real_values(recognisers["fp32"].data, ranges)
    head = _in_onnx(Exported(checkpoint, torch.tensor(steps).repeat(trunk.ROWS), zero))
    trunks = {}
    for precision, recogniser in recognisers.items():
        graph, weights = trunk.without_weights(recogniser.data, steps, zero)
        trunks[recogniser.sha256] = _pinned(folder, f"reader/trunk-{precision}.onnx", graph) | {
            "weights": weights
        }
    part = {"reader": {"head": _pinned(folder, "reader/head.onnx", head), "trunks": trunks}}
    (folder / "reader/reader.json").write_text(json.dumps(part) + "\n")


def _pinned(folder: Path, path: str, data: bytes) -> dict[str, object]:
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_bytes(data)
    return {"path": path, "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}


def _in_onnx(head: Exported) -> bytes:
    """With no input of its own, since it is loaded together with a trunk."""
    with warnings.catch_warnings(action="ignore"):  # that this exporter is the older of PyTorch's two
        torch.onnx.export(
            head,
            (torch.zeros(1, 9, trunk.ROWS, trunk.CHANNELS),),
            file := io.BytesIO(),
            input_names=["features"],
            output_names=["probabilities", "peaks", "styles"],
            dynamic_axes={"features": {1: "steps"}},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    del model.graph.input[:]
    _round_matrices(model.graph)
    model.opset_import.append(helper.make_opsetid(RUNTIME, 1))
    helper.set_model_props(model, {"characters": "".join(ALPHABET[1:-1])})
    return bytes(model.SerializeToString())


def _round_matrices(graph: onnx.GraphProto) -> None:
    weights = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "MatMul":
            tensor = weights[node.input[1]]
            rounded, scales = round_weights(numpy_helper.to_array(tensor).T.astype(np.float64), paired=True)
            tensor.CopyFrom(numpy_helper.from_array(rounded.T, tensor.name))
            graph.initializer.append(
                numpy_helper.from_array(scales.astype(np.float32), f"{tensor.name}_scales")
            )
            node.op_type, node.domain = "DynamicQuantizeMatMul", RUNTIME
            node.input.append(f"{tensor.name}_scales")
