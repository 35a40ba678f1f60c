"""The few ONNX messages that an int8 model has, as protobuf bytes.

Manifests pin these bytes. Neither `onnx`'s helpers nor protobuf promise the same ones from release to release,
so they are written here. The numbers are those of onnx.proto, which never change.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
# For a value's type, or a list of them: the field of AttributeProto that holds it, and its AttributeType.
_ATTRIBUTES = {float: (2, 1), int: (3, 2), bytes: (4, 3)}
_LIST_ATTRIBUTES = {float: (7, 6), int: (8, 7)}
_IR_VERSION = 8

Scalar = int | float | str | bytes


def model(graph: bytes, opsets: Mapping[str, int], metadata: Mapping[str, str]) -> bytes:
    return message({1: _IR_VERSION, 7: graph, 8: _pairs(opsets), 14: _pairs(metadata)})


def graph(name: str, nodes: list[bytes], constants: list[bytes], input: bytes, output: bytes) -> bytes:
    return message({1: nodes, 2: name, 5: constants, 11: input, 12: output})


def node(op: str, inputs: list[str], output: str, domain: str, attributes: Mapping[str, Any]) -> bytes:
    listed = [_attribute(name, attributes[name]) for name in sorted(attributes)]
    return message({1: inputs, 2: output, 4: op, 5: listed, 7: domain or []})


def tensor(name: str, value: NDArray[Any]) -> bytes:
    data = value.astype(value.dtype.newbyteorder("<")).tobytes()
    return message({1: value.shape, 2: _ELEMENT_TYPES[value.dtype.name], 8: name, 9: data})


def byte_port(name: str, shape: Iterable[int | str]) -> bytes:
    """An input or output of unsigned bytes. A name in `shape` stands for any size."""
    sizes = [message({2 if isinstance(size, str) else 1: size}) for size in shape]
    tensor_type = message({1: _ELEMENT_TYPES["uint8"], 2: message({1: sizes})})
    return message({1: name, 2: message({1: tensor_type})})


def _attribute(name: str, value: Any) -> bytes:
    field, kind = _LIST_ATTRIBUTES[type(value[0])] if isinstance(value, list) else _ATTRIBUTES[type(value)]
    return message({1: name, field: value, 20: kind})


def _pairs(entries: Mapping[str, Scalar]) -> list[bytes]:
    return [message({1: key, 2: value}) for key, value in entries.items()]


def message(fields: Mapping[int, Scalar | Sequence[Scalar]]) -> bytes:
    return b"".join(
        _field(number, value)
        for number, given in fields.items()
        for value in ([given] if isinstance(given, Scalar) else given)
    )


def _field(number: int, value: Scalar) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % 2**64)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
