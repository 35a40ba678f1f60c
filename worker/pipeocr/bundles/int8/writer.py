"""Writes a whole int8 model, from its input of bytes to its output of bytes."""

import math
from dataclasses import replace

import numpy as np

from . import serialise
from .encodings import Encoding, Ranges
from .graph import RUNTIME, Graph
from .layers import Layer, Network
from .tail import LOGITS, write_tail


def write_model(network: Network, encodings: dict[str, Encoding], ranges: Ranges) -> bytes:
    averages = {
        layer.output: np.array(mean) for layer, mean in zip(network.layers, ranges.average, strict=True)
    }
    graph = Graph(encodings, averages, is_threaded=not network.tail)
    first, *others = network.layers
    graph.conv(_on_bytes(first, ranges, graph.encodings))
    unfolds = [layer for layer in others if layer.kind == "unfold"]
    for layer in others:
        if layer.kind != "unfold":
            getattr(graph, layer.kind)(layer)
        elif layer is unfolds[-1]:
            graph.unfold_twice(*unfolds)
    last, metadata = others[-1].output, dict(network.metadata)
    if network.tail:
        metadata |= write_tail(graph, network, ranges)
        output = serialise.byte_port(LOGITS, [1, 1, "steps", "classes"])
    else:
        output = serialise.byte_port(graph.spread(last), ["rows", 4, "columns", 4])
    image = serialise.byte_port(network.input, [1, "height", "width", 4])
    whole = serialise.graph("int8", graph.nodes, graph.constants, image, output)
    return serialise.model(whole, {"": network.opset, RUNTIME: 1}, metadata)


def _on_bytes(layer: Layer, ranges: Ranges, encodings: dict[str, Encoding]) -> Layer:
    """Fold the normalisation into the first layer, so that it reads pixels as they are."""
    mean, deviation = np.array(ranges.mean), np.array(ranges.deviation)
    zero = round(255 * ranges.mean[1])  # what the border is padded with
    encodings[layer.inputs[0]] = Encoding(1.0, zero, np.append(1 / (255 * deviation), 1.0))
    shifts = layer.weight * ((zero / 255 - mean) / deviation)[:, None, None]
    bias = layer.bias + [math.fsum(shift.ravel()) for shift in shifts]
    return replace(layer, weight=np.pad(layer.weight, ((0, 0), (0, 1), (0, 0), (0, 0))), bias=bias)
