"""Writes a network as the reader's file, in int8, with the part of the manifest that pins it."""

import hashlib
import io
import json
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper
from torch import Tensor

from pipeocr import bundles
from pipeocr.bundles import manifest
from pipeocr.bundles.int8 import serialise
from pipeocr.bundles.int8.encodings import Encoding, Ranges, choose_encodings
from pipeocr.bundles.int8.graph import RUNTIME, Graph
from pipeocr.bundles.int8.layers import Layer, read_network
from pipeocr.bundles.int8.weights import round_weights
from pipeocr.inference.session import Session
from pipeocr.values.page import Raster

from .alphabet import ALPHABET, RARE_CLASS
from .lines import HEIGHT
from .network import FEATURES, GREY, RARE_FEATURES, SPREAD, Network
from .rare import RARE

# Of the crops' extremes. Clipping the rarest ones costs less than coarser steps for all the rest.
_QUANTILE = 0.995
# The long list is consulted at the steps where its class has this chance, and gives its few likeliest characters.
_CONSULTED, _LIKELIEST = 0.01, 3
_OPSET = 17


def export(network: Network, crops: Sequence[Raster], folder: Path) -> None:
    """Into `folder`/reader, where a manifest in `folder` finds it. The crops show what range each layer spans."""
    data = _in_int8(network.cpu().eval().requires_grad_(False), crops)
    (folder / "reader").mkdir(parents=True, exist_ok=True)
    (folder / "reader/reader.onnx").write_bytes(data)
    pin = {"path": "reader/reader.onnx", "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    recogniser = json.loads(manifest.locate(bundles.DEFAULT_BUNDLE).read_bytes())["recogniser"]["sha256"]
    part = {"reader": pin | {"recogniser": recogniser}}
    (folder / "reader/reader.json").write_text(json.dumps(part, indent=2) + "\n")


def _in_int8(network: Network, crops: Sequence[Raster]) -> bytes:
    model = _body_in_onnx(network)
    body = read_network(model)
    ranges = _measured(model, body.layers, crops)
    encodings = choose_encodings(body, ranges) | {body.input: Encoding(1 / SPREAD, GREY, np.ones(1))}
    averages = {layer.output: np.array(it) for layer, it in zip(body.layers, ranges.average, strict=True)}
    graph = Graph(encodings, averages, is_threaded=False)
    for layer in body.layers:
        getattr(graph, layer.kind)(layer)
    outputs = _write_heads(graph, network)
    pixels = serialise.byte_port(body.input, [1, HEIGHT, "width", 1])
    whole = serialise.graph("reader", graph.nodes, graph.constants, pixels, b"")
    metadata = {"characters": "".join(ALPHABET[1:-1]), "rare": "".join(RARE[1:])}
    written = onnx.load_from_string(serialise.model(whole, {"": _OPSET, RUNTIME: 1}, metadata))
    del written.graph.output[:]
    written.graph.output.extend(map(helper.make_empty_tensor_value_info, outputs))
    for node in written.graph.node:
        if node.op_type == "MatMulIntegerToFloat":
            node.domain = RUNTIME
        elif node.op_type == "TopK":
            node.output.append(outputs[-1])
    return bytes(written.SerializeToString())


def _body_in_onnx(network: Network) -> onnx.ModelProto:
    with warnings.catch_warnings(action="ignore"):  # that this exporter is the older of PyTorch's two
        torch.onnx.export(
            network.body,
            (torch.zeros(1, 1, HEIGHT, 64),),
            file := io.BytesIO(),
            input_names=["pixels"],
            output_names=["pairs", "rare"],
            dynamic_axes={"pixels": {3: "width"}},
            opset_version=_OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def _measured(model: onnx.ModelProto, layers: list[Layer], crops: Sequence[Raster]) -> Ranges:
    del model.graph.output[:]
    model.graph.output.extend(helper.make_empty_tensor_value_info(layer.output) for layer in layers)
    session = Session(model.SerializeToString(), "load")
    runs = (session.run((crop[None, None] - np.float32(GREY)) / SPREAD) for crop in crops)
    seen = [[[it.min((0, 2, 3)), it.max((0, 2, 3)), it.mean((0, 2, 3))] for it in run] for run in runs]
    ranges = Ranges((0, 0, 0), (1, 1, 1), [], [], [])
    for layer, statistics in zip(layers, zip(*seen, strict=True), strict=True):
        lows, highs, averages = np.swapaxes(statistics, 0, 1)
        low, high = np.quantile(lows, 1 - _QUANTILE, axis=0), np.quantile(highs, _QUANTILE, axis=0)
        if layer.output == "pairs":  # the same weights read both halves
            low, high = (
                np.tile(low.reshape(2, -1).min(axis=0), 2),
                np.tile(high.reshape(2, -1).max(axis=0), 2),
            )
        ranges.low.append(low.tolist())
        ranges.high.append(high.tolist())
        ranges.average.append(averages.mean(axis=0).tolist())
    return ranges


def _write_heads(graph: Graph, network: Network) -> list[str]:
    """Gives the names of the outputs, which `pipeocr.inference.reader` takes in this order."""

    def logits(rows: str, source: str, weight: Tensor, bias: Tensor) -> str:
        encoding = graph.encodings[source]
        exact: NDArray[np.float64] = weight.double().numpy() * encoding.steps[: weight.shape[1]]
        rounded, scales = round_weights(exact, paired=True)
        coded = np.float32(1), scales.astype(np.float32), np.uint8(encoding.zero), np.int8(0)
        return graph.node("MatMulIntegerToFloat", rows, rounded.T, *coded, bias.numpy())

    features = graph.node("Reshape", "pairs", [-1, FEATURES])
    chances = graph.node("Softmax", logits(features, "pairs", network.parts @ network.letters, network.bias))
    peaks = graph.node("ReduceMax", chances, axes=[0], keepdims=0)
    styles = graph.node("Sigmoid", logits(features, "pairs", network.styles.weight, network.styles.bias))
    is_rare = graph.node("Greater", graph.node("Gather", chances, RARE_CLASS, axis=1), np.float32(_CONSULTED))
    steps = graph.node("Reshape", graph.node("NonZero", is_rare), [-1])
    rows = graph.node(
        "Gather", graph.node("Reshape", "rare", [-1, RARE_FEATURES]), graph.node("Div", steps, 2)
    )
    listed = graph.node("Softmax", logits(rows, "rare", network.rare.weight, network.rare.bias))
    return [chances, peaks, styles, steps, graph.node("TopK", listed, [_LIKELIEST]), "likeliest"]
