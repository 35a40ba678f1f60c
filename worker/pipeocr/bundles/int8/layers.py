"""Reads an exported graph as the few kinds of layer that it was built from."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Floats = NDArray[np.float64]
Kind = Literal["conv", "unfold", "gelu", "add", "gate", "mean", "max_pool", "concat", "upsample", "sigmoid"]

_KINDS: dict[str, Kind] = {
    "Add": "add",
    "Mul": "gate",
    "ReduceMean": "mean",
    "GlobalAveragePool": "mean",
    "MaxPool": "max_pool",
    "Concat": "concat",
    "Sigmoid": "sigmoid",
}


@dataclass
class Layer:
    kind: Kind
    inputs: list[str]
    output: str
    attributes: dict[str, Any] = field(default_factory=dict)
    # For `conv` and `unfold` (a 2x2 transposed convolution). `weight` is out x in x rows x columns.
    weight: Floats = field(default_factory=lambda: np.empty(0))
    bias: Floats = field(default_factory=lambda: np.empty(0))
    # `unit` clamps to 0..1.
    clamp: Literal["relu", "unit"] | None = None


@dataclass
class Network:
    input: str
    layers: list[Layer]
    # What follows a recogniser's convolutions, from its pooling on. A detector has none.
    tail: list[onnx.NodeProto]
    constants: dict[str, NDArray[Any]]
    opset: int
    metadata: dict[str, str]


def read_network(model: onnx.ModelProto) -> Network:
    nodes, constants = _without_trivial_nodes(model.graph)
    pooling = next((at for at, node in enumerate(nodes) if node.op_type == "AveragePool"), len(nodes))
    readers = defaultdict(list)
    for node in nodes:
        for name in node.input:
            readers[name].append(node)
    layers: list[Layer] = []
    absorbed: set[str] = set()
    for node in nodes[:pooling]:
        if node.output[0] not in absorbed:
            layers.append(_read_layer(node, constants, readers, absorbed))
    opset = next(entry.version for entry in model.opset_import if not entry.domain)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    return Network(model.graph.input[0].name, layers, nodes[pooling:], constants, opset, metadata)


def attributes_of(node: onnx.NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


def _without_trivial_nodes(graph: onnx.GraphProto) -> tuple[list[onnx.NodeProto], dict[str, NDArray[Any]]]:
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    aliases: dict[str, str] = {}
    nodes = []
    for node in graph.node:
        node.input[:] = [aliases.get(name, name) for name in node.input]
        if node.op_type == "Identity":
            aliases[node.output[0]] = node.input[0]
        elif node.op_type == "Constant":
            constants[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
        else:
            nodes.append(node)
    return nodes, constants


def _read_layer(
    node: onnx.NodeProto,
    constants: dict[str, NDArray[Any]],
    readers: dict[str, list[onnx.NodeProto]],
    absorbed: set[str],
) -> Layer:
    """The layer that starts at `node`. The outputs of the other nodes that it covers go into `absorbed`."""
    source, output = node.input[0], node.output[0]
    if node.op_type in ("Conv", "ConvTranspose"):
        layer = _convolution(node, constants)
        while layer.clamp is None and len(following := readers[layer.output]) == 1:
            if not _fold(following[0], layer, constants):
                break
            layer.output = following[0].output[0]
            absorbed.add(layer.output)
        return layer
    if node.op_type == "Div":  # x / sqrt(2), erf, + 1, * x, * 0.5
        for expected in ("Erf", "Add", "Mul", "Mul"):
            (step,) = readers[output]
            if step.op_type != expected:
                raise ValueError("a division that is not part of a GELU")
            output = step.output[0]
            absorbed.add(output)
        return Layer("gelu", [source], output)
    if node.op_type == "Resize":
        return Layer("upsample", [source], output, {"factor": int(constants[node.input[2]][-1])})
    return Layer(_KINDS[node.op_type], list(node.input), output, attributes_of(node))


def _convolution(node: onnx.NodeProto, constants: dict[str, NDArray[Any]]) -> Layer:
    weight = constants[node.input[1]].astype(np.float64)
    kind: Kind = "conv"
    if node.op_type == "ConvTranspose":
        kind, weight = "unfold", weight.swapaxes(0, 1)
    bias = constants[node.input[2]].astype(np.float64) if len(node.input) > 2 else np.zeros(len(weight))
    return Layer(kind, [node.input[0]], node.output[0], attributes_of(node), weight, bias)


def _fold(node: onnx.NodeProto, layer: Layer, constants: dict[str, NDArray[Any]]) -> bool:
    """Make `node` part of the convolution before it, if it can be."""
    settings = attributes_of(node)
    gain: Floats = np.ones(1)
    if node.op_type == "Add" and node.input[1] in constants:
        shift = constants[node.input[1]].astype(np.float64).ravel()
    elif node.op_type == "BatchNormalization":
        gamma, beta, mean, variance = (constants[name].astype(np.float64) for name in node.input[1:])
        gain = gamma / np.sqrt(variance + settings["epsilon"])
        shift = beta - mean * gain
    elif node.op_type == "HardSigmoid":
        gain, shift, layer.clamp = np.full(1, settings["alpha"]), np.full(1, settings["beta"]), "unit"
    elif node.op_type == "Relu":
        shift, layer.clamp = np.zeros(1), "relu"
    else:
        return False
    layer.weight = layer.weight * gain[:, None, None, None]
    layer.bias = layer.bias * gain + shift
    return True
