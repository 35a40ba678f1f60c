"""Writes what follows a recogniser's convolutions: its small sequence model, and its large last layer."""

import numpy as np

from .encodings import Ranges, head_encodings
from .graph import Graph
from .layers import Layer, Network, attributes_of

LOGITS = "logits"


def write_tail(graph: Graph, network: Network, ranges: Ranges) -> dict[str, str]:
    """Returns the metadata that a reader of the logits needs. The sequence model stays in floating point."""
    pooling, *middle, product, shift, _softmax = network.tail
    _pool(graph, network.layers[-1].output, pooling.output[0])
    for node in middle:
        inputs = [network.constants.get(name, name) for name in node.input]
        graph.node(node.op_type, *inputs, output=node.output[0], **attributes_of(node))
    assert ranges.features
    source, target = head_encodings(ranges)
    evened = graph.node("Div", product.input[0], source.gains.astype(np.float32))
    rows = graph.node("Reshape", evened, [1, 1, -1, len(source.gains)])
    coded = graph.node("QuantizeLinear", rows, np.float32(source.scale), np.uint8(source.zero))
    graph.encodings |= {coded: source, LOGITS: target}
    graph.averages[coded] = np.array(ranges.features[2])
    weight, bias = (network.constants[node.input[1]].astype(np.float64) for node in (product, shift))
    graph.conv(Layer("conv", [coded], LOGITS, weight=weight.T[:, :, None, None], bias=bias))
    return {"classes": str(len(bias)), "logit_scale": repr(target.scale)}


def _pool(graph: Graph, features: str, output: str) -> None:
    """The original pools exactly three rows. A mean over all rows lets a crop be 32 pixels high as well as 48."""
    gains = graph.encodings[features].gains.astype(np.float32)
    pairs = graph.node(
        "Reshape", graph.node("DequantizeLinear", *graph.coded(features)), [1, 0, -1, 2, len(gains)]
    )
    steps = graph.node(
        "ReduceMean", graph.node("ReduceMean", pairs, axes=[3], keepdims=0), axes=[0, 1], keepdims=0
    )
    channels = graph.node("Transpose", graph.node("Mul", steps, gains), perm=[1, 0])
    graph.node("Reshape", channels, [1, len(gains), 1, -1], output=output)
