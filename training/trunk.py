"""The first layers of the default recogniser, which the reader looks through."""

import msgspec
import numpy as np
import onnx
import onnx.parser
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from pipeocr.bundles.int8.encodings import Ranges, choose_encodings
from pipeocr.bundles.int8.layers import read_network

# The last block with 192 channels. Crops that are 24 pixels high leave three rows of it.
TAP = "Add.123"
CHANNELS, ROWS = 192, 3
FEATURES = CHANNELS * ROWS


def cut(recogniser: bytes) -> onnx.ModelProto:
    """The int8 or the original recogniser, as far as the tap."""
    model = onnx.load_from_string(recogniser)
    needed, nodes = {TAP}, []
    for node in reversed(model.graph.node):
        if needed.intersection(node.output):
            needed.update(node.input)
            nodes.append(node)
    weights = [tensor for tensor in model.graph.initializer if tensor.name in needed]
    output = helper.make_empty_tensor_value_info(TAP)
    graph = helper.make_graph(nodes[::-1], "trunk", model.graph.input, [output], weights)
    return helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)


def real_values(original: bytes, ranges: bytes) -> tuple[NDArray[np.float32], int]:
    """For the int8 tap: each channel's step, and the byte that stands for zero."""
    network = read_network(onnx.load_from_string(original))
    encoding = choose_encodings(network, msgspec.json.decode(ranges, type=Ranges))[TAP]
    return encoding.steps.astype(np.float32), encoding.zero


def without_weights(
    recogniser: bytes, steps: NDArray[np.float32], zero: int
) -> tuple[bytes, list[list[int]]]:
    """A graph from `pixels` to `features`, and the runs of the recogniser's bytes that complete it.

    Whatever the precision, it takes 1 x height x width x 4 bytes and gives real values.
    """
    trunk = cut(recogniser).graph
    given = trunk.input[0]
    if given.type.tensor_type.elem_type == onnx.TensorProto.UINT8:
        constants = {"trunk_zero": np.float32(zero), "trunk_steps": steps}
        before = f"{given.name} = Identity(pixels)"
        after = """trunk_codes = Transpose<perm = [0, 2, 1, 3]>(tap) trunk_floats = Cast<to = 1>(trunk_codes)
            trunk_centred = Sub(trunk_floats, trunk_zero) features = Mul(trunk_centred, trunk_steps)"""
    else:
        constants = {"trunk_colours": np.arange(3), "trunk_half": np.float32(127.5)}
        before = f"""trunk_planes = Transpose<perm = [0, 3, 1, 2]>(pixels)
            trunk_bytes = Gather<axis = 1>(trunk_planes, trunk_colours) trunk_floats = Cast<to = 1>(trunk_bytes)
            trunk_centred = Sub(trunk_floats, trunk_half) {given.name} = Div(trunk_centred, trunk_half)"""
        after = "features = Transpose<perm = [0, 3, 2, 1]>(tap)"
    graph = onnx.parser.parse_graph(f"trunk (uint8[1, height, width, 4] pixels) => () {{ {before} }}")
    graph.node.extend([*trunk.node, helper.make_node("Identity", [TAP], ["tap"])])
    graph.node.extend(onnx.parser.parse_graph(f"after () => () {{ {after} }}").node)
    graph.initializer.extend(
        numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()
    )
    return onnx.ModelProto(graph=graph).SerializeToString(), _places(trunk, recogniser)


def _places(trunk: onnx.GraphProto, recogniser: bytes) -> list[list[int]]:
    runs: list[list[int]] = []
    records = [onnx.GraphProto(initializer=[tensor]).SerializeToString() for tensor in trunk.initializer]
    for start, length in sorted((recogniser.index(record), len(record)) for record in records):
        if runs and runs[-1][1] == start:
            runs[-1][1] += length
        else:
            runs.append([start, start + length])
    return runs
