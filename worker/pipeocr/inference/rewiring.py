"""Gives a PP-OCR model the ends that suit a GPU: bytes of one fixed shape in, and only the likeliest classes out.

A model is a protocol buffer, so its fields can be copied, left out and added to without being understood.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pipeocr.bundles.int8.serialise import byte_port, message, node, tensor
from pipeocr_protocol import OcrError

# Field numbers from onnx.proto: of a model, of a graph, and of a node's outputs.
_GRAPH, _OPSETS, _NODES, _CONSTANTS, _INPUTS, _OUTPUTS, _MADE = 7, 8, 1, 5, 11, 12, 2
_FLOAT = 1


def rewired(
    model: bytes, shape: Sequence[int], mean: Sequence[float], deviation: Sequence[float], best: int = 0
) -> bytes:
    """It takes images x rows x columns x BGR, and normalises them itself.

    With `best`, a recogniser gives one step's probabilities, which show how many classes it has. Then come the
    `best` highest of every step, and their classes.
    """
    try:
        fields = list(_fields(memoryview(model)))
        graph = [field for number, value, _ in fields if number == _GRAPH for field in _fields(value)]
        given, made = [next(it for it in graph if it[0] == number) for number in (_INPUTS, _OUTPUTS)]
        pixels, output = (bytes(_values(port[1])[1]).decode() for port in (given, made))
        opsets = [_values(value) for number, value, _ in fields if number == _OPSETS]
        opset = next(it[2] for it in opsets if bytes(it.get(1, b"")) in (b"", b"ai.onnx"))
    except (LookupError, StopIteration, TypeError, ValueError):
        raise OcrError.of("model_integrity_failed", "load", "a model is not valid ONNX") from None
    scale = 1 / np.reshape(deviation, (3, 1, 1))
    constants = [
        tensor("rewired.scale", (scale / 255).astype(np.float32)),
        tensor("rewired.shift", (-scale * np.reshape(mean, (3, 1, 1))).astype(np.float32)),
    ]
    before = [
        node("Cast", ["rewired.bytes"], "rewired.floats", "", {"to": _FLOAT}),
        node("Transpose", ["rewired.floats"], "rewired.planes", "", {"perm": [0, 3, 1, 2]}),
        node("Mul", ["rewired.planes", "rewired.scale"], "rewired.scaled", "", {}),
        node("Add", ["rewired.scaled", "rewired.shift"], pixels, "", {}),
    ]
    after, outputs = [], [output]
    if best:
        outputs = ["rewired.step", "rewired.probabilities", "rewired.classes"]
        constants += [
            tensor("rewired.zero", np.array(0, np.int64)),
            tensor("rewired.k", np.array([best], np.int64)),
        ]
        # TopK's count was an attribute until opset 10.
        inputs, count = ([output], {"k": best}) if opset < 10 else ([output, "rewired.k"], {})
        after = [
            node("Gather", [output, "rewired.zero"], "rewired.steps", "", {"axis": 1}),
            node("Gather", ["rewired.steps", "rewired.zero"], outputs[0], "", {"axis": 0}),
            node("TopK", inputs, outputs[1], "", {"axis": 2, **count}) + message({_MADE: outputs[2]}),
        ]
    parts = [
        message({_NODES: before, _INPUTS: byte_port("rewired.bytes", shape)}),
        *(field[2] for field in graph if field is not given and field[0] != _OUTPUTS),
        message({_NODES: after, _CONSTANTS: constants, _OUTPUTS: [message({1: name}) for name in outputs]}),
    ]
    return b"".join(
        [*(whole for number, _, whole in fields if number != _GRAPH), message({_GRAPH: b"".join(parts)})]
    )


def _values(data: memoryview) -> dict[int, Any]:
    return {number: value for number, value, _ in _fields(data)}


def _fields(data: memoryview) -> Iterator[tuple[int, Any, Any]]:
    """Each one's number, its value, and all of its bytes. These messages hold only integers and strings of bytes."""
    start = 0
    while start < len(data):
        key, at = _varint(data, start)
        value, at = _varint(data, at)
        end = at + {0: 0, 2: value}[key & 7]
        yield key >> 3, data[at:end] if key & 7 else value, data[start:end]
        start = end


def _varint(data: memoryview, start: int) -> tuple[int, int]:
    end = start + 1
    while data[end - 1] >= 128:
        end += 1
    return sum((byte & 127) << 7 * index for index, byte in enumerate(data[start:end])), end
